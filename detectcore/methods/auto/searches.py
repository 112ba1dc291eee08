"""Is it coincidence? Run the searches on the log, and on a shuffle of it to see what they find in nothing."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from detectcore.log.model import NUKE, RatingLog
from detectcore.methods.auto.bursts import find_bursts
from detectcore.methods.auto.candidate import Candidate
from detectcore.methods.auto.cover_search import search_cover
from detectcore.methods.auto.histories import Histories
from detectcore.methods.auto.pool_search import search_pools
from detectcore.methods.auto.ring_search import search_rings
from detectcore.methods.auto.series import Series
from detectcore.methods.auto.votes import Timeline
from detectcore.progress import one_step

_ERAS = 16  # items change hands only within one, so the shuffle keeps what was popular when
_SHUFFLED_RATINGS = 100_000
_WORTH_A_SECOND_PASS = 0.9


def beyond_chance(histories: Histories) -> list[Candidate]:
    """The candidates that beat the best of their kind in the shuffle, with their evidence net of it.

    The strongest come first. Many are versions of one crowd.
    """
    noise: dict[str, float] = defaultdict(float)
    with one_step("Measuring what chance produces", 0):
        for candidate in _search(Histories(Timeline(_shuffled(histories.timeline)))):
            noise[candidate.kind] = max(noise[candidate.kind], candidate.evidence / len(candidate.votes))
    found = (
        candidate._replace(evidence=candidate.evidence - noise[candidate.kind] * len(candidate.votes))
        for candidate in _search(histories)
    )
    return sorted((each for each in found if each.evidence > 0), key=lambda each: -each.evidence)


def _search(histories: Histories) -> list[Candidate]:
    timeline, log = histories.timeline, histories.log
    one_sided = log.side != 0
    votes = timeline.votes(one_sided)
    bursts = find_bursts(votes)
    series = Series(log)
    found = search_rings(votes, bursts, series) + search_cover(votes, histories.picks_evenly)
    found += search_pools(votes, bursts, timeline, series.unexplained(votes, bursts))
    # Where many ratings are high, a ring on popular items shows only among the very highest.
    if (
        strong := one_sided & (log.extreme | (log.side == NUKE))
    ).sum() < _WORTH_A_SECOND_PASS * one_sided.sum():
        votes = timeline.votes(strong)
        found += search_rings(votes, find_bursts(votes), series) + search_cover(votes, histories.picks_evenly)
    return found


def _shuffled(timeline: Timeline) -> RatingLog:
    log, random = timeline.log, np.random.default_rng(0)
    kept = log.ratings_by(np.flatnonzero(random.random(log.n_users) < _SHUFFLED_RATINGS / len(log)))
    kept = kept[np.argsort(timeline.step[kept], kind="stable")]
    era = timeline.rated_before[timeline.step[kept]] * _ERAS // len(log)
    donor = kept[np.lexsort((random.random(len(kept)), era))]
    order = np.unique(log.user[kept] * np.int64(log.n_items) + log.item[donor], return_index=True)[1]
    sample = log.keeping(kept[order])
    return replace(sample, item=log.item[donor[order]], details={})
