"""The kernels against their slow twins."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detectcore.log.model import DAY
from detectcore.methods.auto import ring_search
from detectcore.methods.auto.bursts import find_bursts
from detectcore.methods.auto.votes import Timeline
from tests.logs import build_log
from tests.methods.auto import slow_search

RATING = st.tuples(st.integers(0, 30), st.integers(0, 25), st.integers(1, 5), st.integers(0, 200))


@st.composite
def scenes(draw):
    """Any ratings, and some accounts that mostly push two items and sink a third within ten days."""
    rows, start = draw(st.lists(RATING, min_size=30, max_size=150)), draw(st.integers(0, 190))
    for user in draw(st.sets(st.integers(20, 45), min_size=4, max_size=10)):
        for item, rating in draw(st.sets(st.sampled_from([(25, 5), (26, 4), (27, 1)]), min_size=2)):
            rows.append((user, item, rating, start + draw(st.integers(0, 9))))
    user, item, rating, day = np.array(list({row[:2]: row for row in rows}.values())).T
    timeline = Timeline(build_log(user.astype(str), item.astype(str), rating.astype(float), day * DAY))
    log = timeline.log
    casts = np.column_stack([log.user, log.vote, timeline.step])[log.side != 0]
    return timeline, timeline.votes(log.side != 0), list(map(tuple, casts.tolist()))


@given(scenes(), st.integers(0, 127), st.integers(0, 60))
def test_the_timeline_s_indexes_count_as_the_ratings_do(scene, first, length):
    timeline, votes, casts = scene
    log, during = timeline.log, (timeline.step >= first) & (timeline.step <= first + length)
    for count, owner in ((timeline.activity, log.user), (timeline.rated, log.item)):
        codes = np.unique(owner)
        found = count(codes, np.full(len(codes), first), np.full(len(codes), first + length))
        assert found.tolist() == [np.sum(during & (owner == code)) for code in codes]
    assert timeline.visits_before[-1] == len(set(zip(log.user, timeline.step, strict=True)))
    user = np.repeat(np.arange(log.n_users), np.diff(votes.user_start))
    vote = np.repeat(np.arange(3 * log.n_items), np.diff(votes.vote_start))
    assert sorted(zip(user, votes.user_vote, votes.user_step, strict=True)) == sorted(casts)
    assert sorted(zip(votes.vote_user, vote, votes.vote_step, strict=True)) == sorted(casts)


@settings(max_examples=60, deadline=None)
@given(scenes())
def test_bursts_are_those_of_the_slow_search(scene):
    timeline, votes, casts = scene
    found = find_bursts(votes)
    rows = np.column_stack([found.vote, found.first, found.last, found.end - found.begin])
    assert set(map(tuple, rows.tolist())) == slow_search.bursts(casts, timeline.n_steps)


@settings(max_examples=60, deadline=None)
@given(scenes())
def test_a_round_of_growth_is_that_of_the_slow_search(scene):
    timeline, votes, casts = scene
    seeds, n_items = find_bursts(votes), timeline.log.n_items
    scratch = ring_search._Scratch(np.zeros(200, dtype=np.int32), np.empty(200, dtype=np.int32))
    for _, begin, end, first, last, _ in zip(*seeds, strict=True):
        crowd = ring_search._Crowd(votes.vote_user[begin:end].copy(), 1, int(first), int(last))
        targets = ring_search._choose_targets(votes, crowd, False, scratch)
        expected = slow_search.targets(casts, votes.reach, set(crowd.members), first, last, n_items)
        assert set(targets.vote) == set(expected)
        for vote, share, turnout in zip(*targets, strict=True):
            assert (share, turnout) == pytest.approx(expected[vote])
        grown, evidence = ring_search._choose_members(votes, crowd, targets, scratch)
        members, slow_evidence = slow_search.ring(
            casts,
            votes.reach,
            expected,
            end - begin,
            first,
            last,
            timeline.present,
            n_items,
            timeline.n_steps,
        )
        assert (set(grown.members), evidence) == (members, pytest.approx(slow_evidence, abs=1e-3))
        assert not scratch.hits.any()
