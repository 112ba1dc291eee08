"""Rings: grow each burst into the accounts and votes that best explain it, with most members on most targets.

By chance, an account with n votes in a period casts a given one with probability 1 - exp(-n q), where q is
that vote's share of those from outside the ring. In a ring, each member casts it at its turnout. Evidence is
the log-likelihood ratio, less the cost of naming the members, the votes and the period.
"""

from functools import partial
from itertools import pairwise
from math import ceil, exp, expm1, lgamma, log, log1p
from typing import NamedTuple

import numpy as np

from detectcore.arrays import Floats, Ints, offsets
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.methods.auto.bursts import Bursts
from detectcore.methods.auto.candidate import FEWEST_MEMBERS, RING, Candidate
from detectcore.methods.auto.series import Series
from detectcore.methods.auto.votes import Votes
from detectcore.progress import one_step

TASTE = 0.6  # taken off each vote's evidence: shared tastes make any crowd's votes about twice as likely
MOST_VOTES = 2000  # an account with more in one period hits everything by chance
_LEAST_TURNOUT = 0.3  # below this a crowd is a pool, which has its own search
_LEAST_FIRST_TURNOUT = 0.08  # a burst's voters include bystanders, so at first few of them may share a target
# Blockbusters that all rate as cover would blur the real targets, and so would an obscure item that two
# members happen to share. So a target needs these shares of the best one's worth and of the usual voters.
_LEAST_WORTH, _AMPLE_WORTH_EACH, _LEAST_VOTERS = 0.3, 1.5, 0.55
# These bound the work, and a ring is found whole within them.
_SAMPLE, _MOST_TARGETS, _ROUNDS, _HOPELESS = 128, 48, 5, 30.0
_FIRST_ROUND_VOTES, _FEWEST_FIRST_TARGETS = 10_000, 6
_WAVES, _GOLDEN = (0, 1 / 256, 1 / 64, 1 / 16, 1 / 4, 1), 0.6180339887
_LEADING = 3  # a crowd is grown from its few most telling votes only, or a series is grown once an episode


class _Crowd(NamedTuple):
    members: Ints
    stride: int
    """Each member stands for this many, or a large ring's other members would pass for outsiders."""
    first: int
    last: int


class _Targets(NamedTuple):
    vote: Ints
    share: Floats
    """Of the votes from outside the crowd."""
    turnout: Floats


class _Scratch(NamedTuple):
    hits: Ints
    """All zero between uses."""
    touched: Ints


def search_rings(votes: Votes, bursts: Bursts, series: Series) -> list[Candidate]:
    """Many are versions of one ring. Bursts are grown in waves, each without what earlier ones explain."""
    # An order that is as good as random, and that the spelling of ids cannot change.
    activity = offsets(np.diff(votes.user_start)[votes.vote_user])
    lot = (activity[bursts.end] - activity[bursts.begin] + bursts.first) * _GOLDEN % 1
    found: dict[tuple[bytes, bytes], Candidate] = {}
    refused: set[tuple[bytes, bytes]] = set()
    for low, high in pairwise(_WAVES):
        wave = bursts.at((lot >= low) & (lot < high) & series.unexplained(votes, bursts))
        chunks = balanced_chunks(np.minimum(wave.end - wave.begin, _SAMPLE), 4 if high < 1 else 16)
        with one_step("Looking for rings", low):
            parts = map_chunks(partial(_grow_all, votes, wave), chunks, "Looking for rings")
        for evidence, crowd, targets in sorted(
            (row for part in parts for row in part), key=lambda row: -row[0]
        ):
            members, targets = np.sort(crowd.members), np.sort(targets)
            key = targets.tobytes(), members.tobytes()
            if key in refused or (key in found and found[key].evidence >= evidence):
                continue
            first, last = np.full(len(targets), crowd.first), np.full(len(targets), crowd.last)
            candidate = Candidate(RING, evidence, members, targets, first, last)
            if series.is_news(candidate):
                found[key] = candidate
            else:
                refused.add(key)
    return list(found.values())


@kernel
def _grow_all(votes: Votes, bursts: Bursts, start: int, stop: int) -> list[tuple[float, _Crowd, Ints]]:
    size = max(len(votes.vote_start), len(votes.user_start))
    scratch = _Scratch(np.zeros(size, dtype=np.int32), np.empty(size, dtype=np.int32))
    found: list[tuple[float, _Crowd, Ints]] = []
    for seed in range(start, stop):
        stride = (bursts.end[seed] - bursts.begin[seed] + _SAMPLE - 1) // _SAMPLE
        voters = votes.vote_user[bursts.begin[seed] : bursts.end[seed] : stride].copy()
        crowd, best = _Crowd(voters, stride, bursts.first[seed], bursts.last[seed]), -np.inf
        earlier = len(found)
        for turn in range(_ROUNDS):
            targets = _choose_targets(votes, crowd, turn == 0, scratch)
            if len(targets.vote) < 2 or not (turn or (targets.vote[:_LEADING] == bursts.vote[seed]).any()):
                break
            crowd, evidence = _choose_members(votes, crowd, targets, scratch)
            if len(crowd.members) < FEWEST_MEMBERS - 1 or evidence <= best or evidence < -_HOPELESS:
                break
            if turn:  # the first turn's evidence is too kind: see _outside_share
                best = evidence
                if evidence > 0 and len(crowd.members) >= FEWEST_MEMBERS:
                    if len(found) > earlier:
                        found.pop()
                    found.append((evidence, crowd, targets.vote))
            margin = (crowd.last - crowd.first) // 3 + 1
            last = min(crowd.last + margin, len(votes.cast_before) - 2)
            crowd = _Crowd(crowd.members, 1, max(crowd.first - margin, 0), last)
    return found


@kernel
def _choose_targets(votes: Votes, crowd: _Crowd, is_burst: bool, scratch: _Scratch) -> _Targets:
    """The votes that the members cast improbably often, the most telling first."""
    size, cost = len(crowd.members), _naming_a_vote(votes)
    fewest = max(2, ceil(size * (_LEAST_FIRST_TURNOUT if is_burst else _LEAST_TURNOUT)))
    vote, voters, activity = _common_votes(votes, crowd, fewest, scratch)
    share, gain = np.empty(len(vote)), np.zeros(len(vote))
    for place, seen in enumerate(voters):
        draws = activity[vote[place] % 3 // 2]
        if _surprise(seen, size, _usual_share(votes, crowd, vote[place], seen) * draws) > cost:
            share[place] = _outside_share(votes, crowd, vote[place], seen, is_burst)
            gain[place] = _surprise(seen, size, share[place] * draws)
    best = np.flatnonzero(gain > cost)
    best = best[np.argsort(vote[best])]
    best = best[np.argsort(-gain[best], kind="mergesort")[:_MOST_TARGETS]]
    vote, voters, share, turnout = vote[best], voters[best], share[best], (voters[best] + 1) / (size + 2)
    worth = gain[best] / turnout
    kept = np.argsort(-worth, kind="mergesort")
    if is_burst:
        kept = kept[: _affordable(votes, crowd, vote[kept])]
    elif len(kept):
        telling = worth >= min(_LEAST_WORTH * worth.max(), _AMPLE_WORTH_EACH * size)
        kept = kept[(telling & (voters >= _LEAST_VOTERS * voters.mean()))[kept]]
    return _Targets(vote[kept], share[kept], turnout[kept])


@kernel
def _common_votes(votes: Votes, crowd: _Crowd, fewest: int, scratch: _Scratch) -> tuple[Ints, Ints, Floats]:
    """The votes that `fewest` members or more cast, how many did, and the members' draws on each side."""
    (hits, touched), n_touched, activity = scratch, 0, np.zeros(2)
    begins, ends = _activities(votes, crowd, crowd.members)
    for place, user in enumerate(crowd.members):
        if ends[place] - begins[place] > MOST_VOTES:
            ends[place] = begins[place]
        activity[0] += (ends[place] - begins[place]) * votes.reach[user, 0]
        activity[1] += (ends[place] - begins[place]) * votes.reach[user, 1]
    cast = _laid_end_to_end(votes.user_vote, begins, ends)
    for vote in cast:
        hits[vote] += 1
        touched[n_touched] = vote
        n_touched += hits[vote] == fewest
    common, voters = touched[:n_touched].copy(), hits[touched[:n_touched]]
    for vote in cast:
        hits[vote] = 0
    return common, voters, activity


@kernel
def _laid_end_to_end(values: Ints, begins: Ints, ends: Ints) -> Ints:
    joined, count = np.empty((ends - begins).sum(), dtype=np.uint32), 0
    for run in range(len(begins)):
        own, into = values[begins[run] : ends[run]], joined[count:]
        for at in range(len(own)):
            into[at] = own[at]
        count += len(own)
    return joined


@kernel
def _activities(votes: Votes, crowd: _Crowd, users: Ints) -> tuple[Ints, Ints]:
    """The range of each account's votes in the crowd's period. Fetched together, for the cache."""
    begins, ends, step = votes.user_start[users], votes.user_start[users + 1], votes.user_step
    if crowd.first > 0 or crowd.last < len(votes.cast_before) - 2:
        for place in range(len(users)):
            begins[place] = _first_from(step, begins[place], ends[place], crowd.first)
            ends[place] = _first_from(step, begins[place], ends[place], crowd.last + 1)
    return begins, ends


@kernel
def _usual_share(votes: Votes, crowd: _Crowd, vote: int, seen: int) -> float:
    outside = max(votes.vote_start[vote + 1] - votes.vote_start[vote] - seen * crowd.stride, 0)
    return float((outside + 0.5 * crowd.stride) / votes.cast_before[-1])


@kernel
def _outside_share(votes: Votes, crowd: _Crowd, vote: int, seen: int, is_burst: bool) -> float:
    """The vote's share of those from outside the crowd: in the whole log, or the period if that is more."""
    usual = _usual_share(votes, crowd, vote, seen)
    begin, end = _during(votes.vote_start, votes.vote_step, vote, crowd)
    outside = max(end - begin - seen * crowd.stride, 0)
    traffic = votes.cast_before[crowd.last + 1] - votes.cast_before[crowd.first]
    # Beside one burst's voters, a ring's other members count as outsiders, so trust the usual share more.
    return float(max(usual, (outside + 2) / (traffic + 2 / usual) if is_burst else (outside - 1) / traffic))


@kernel
def _affordable(votes: Votes, crowd: _Crowd, targets: Ints) -> int:
    """How many of the targets to try first. The most telling are enough to find the first members."""
    work = 0
    for place, vote in enumerate(targets):
        begin, end = _during(votes.vote_start, votes.vote_step, vote, crowd)
        work += end - begin
        if work > _FIRST_ROUND_VOTES and place >= _FEWEST_FIRST_TARGETS:
            return place
    return len(targets)


@kernel
def _choose_members(
    votes: Votes, crowd: _Crowd, targets: _Targets, scratch: _Scratch
) -> tuple[_Crowd, float]:
    """The accounts likelier in the ring than not, in the steps that their votes span, and the evidence."""
    voters = _repeat_voters(votes, crowd, targets.vote, scratch)
    odds, first, last = _odds(votes, crowd, targets, voters, scratch.hits)
    inside = odds + log(min(len(crowd.members) * crowd.stride / _present(votes, crowd), 1)) > 0
    if not inside.any():
        return _Crowd(voters[inside], 1, crowd.first, crowd.last), -np.inf
    crowd = _Crowd(voters[inside], 1, int(first[inside].min()), int(last[inside].max()))
    size, n_targets = len(crowd.members), len(targets.vote)
    naming = size * (1 + log(max(_present(votes, crowd) / size, 1)))
    naming += n_targets * _naming_a_vote(votes) - lgamma(n_targets + 1)
    naming += 2 * log((len(votes.cast_before) - 1) / (crowd.last - crowd.first + 1))
    return crowd, float(odds[inside].sum()) - naming


@kernel
def _repeat_voters(votes: Votes, crowd: _Crowd, targets: Ints, scratch: _Scratch) -> Ints:
    """Those who cast two or more of the targets in the period. Leaves every voter's count in the scratch."""
    (hits, touched), n_touched = scratch, 0
    for vote in targets:
        begin, end = _during(votes.vote_start, votes.vote_step, vote, crowd)
        for voter in votes.vote_user[begin:end]:
            user = np.uint32(voter)  # an unsigned index needs no check for counting from the end
            hits[user] += 1
            touched[n_touched] = user
            n_touched += hits[user] == 2
    return touched[:n_touched]


@kernel
def _odds(
    votes: Votes, crowd: _Crowd, targets: _Targets, voters: Ints, hits: Ints
) -> tuple[Floats, Ints, Ints]:
    """Each voter's log-likelihood ratio for ring against chance, first step and last. Wipes `hits`."""
    draws, odds, side = np.empty((len(voters), 2)), np.empty(len(voters)), targets.vote % 3 // 2
    begins, ends = _activities(votes, crowd, voters)
    absent, low, high = (
        np.log1p(-targets.turnout).sum(),
        targets.share[side == 0].sum(),
        targets.share[side == 1].sum(),
    )
    for place, user in enumerate(voters):
        cast = ends[place] - begins[place]
        draws[place, 0], draws[place, 1] = cast * votes.reach[user, 0], cast * votes.reach[user, 1]
        absent_by_chance = min(draws[place, 0] * low + draws[place, 1] * high, len(targets.vote))
        odds[place] = absent + absent_by_chance if cast <= MOST_VOTES else -np.inf
        hits[user] = -1 - place
    first, last = np.full(len(voters), crowd.last), np.full(len(voters), crowd.first)
    repeated = np.empty(len(voters) + 1, dtype=np.int32)
    for vote, share, turnout in zip(targets.vote, targets.share, targets.turnout):  # noqa: B905
        attendance = log(turnout / (1 - turnout)) - TASTE
        begin, end = _during(votes.vote_start, votes.vote_step, vote, crowd)
        n_repeated = 0
        for cast in range(begin, end):
            user = np.uint32(votes.vote_user[np.uint32(cast)])
            repeated[n_repeated] = cast
            n_repeated += hits[user] < 0
            hits[user] = min(hits[user], 0)
        for cast in repeated[:n_repeated]:
            place, step = -1 - hits[votes.vote_user[cast]], votes.vote_step[cast]
            odds[place] += attendance - log(expm1(draws[place, vote % 3 // 2] * share))
            first[place], last[place] = min(first[place], step), max(last[place], step)
    for user in voters:
        hits[user] = 0
    return odds, first, last


@kernel
def _naming_a_vote(votes: Votes) -> float:
    return log(len(votes.vote_start) / 3)


@kernel
def _present(votes: Votes, crowd: _Crowd) -> int:
    """At most how many accounts were active in the period."""
    return int(min(votes.visits_before[crowd.last + 1] - votes.visits_before[crowd.first], len(votes.reach)))


@kernel
def _surprise(seen: int, size: int, expected_draws: float) -> float:
    """The binomial log-likelihood ratio for `seen` of `size` accounts hitting a vote with these draws."""
    chance, missed = 1 - exp(-expected_draws / size), size - seen
    if seen <= chance * size:
        return 0.0
    return seen * log(seen / size / chance) + (
        missed * (log(missed / size) - log1p(-chance)) if missed else 0
    )


@kernel
def _during(starts: Ints, step: Ints, owner: int, crowd: _Crowd) -> tuple[int, int]:
    """The range of an account's or a code's votes in the crowd's period."""
    begin = _first_from(step, starts[owner], starts[owner + 1], crowd.first)
    return begin, _first_from(step, begin, starts[owner + 1], crowd.last + 1)


@kernel
def _first_from(step: Ints, low: int, high: int, limit: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        if step[middle] < limit:
            low = middle + 1
        else:
            high = middle
    return low
