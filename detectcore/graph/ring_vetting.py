"""Tell a ring from fans.

Fans of a series, and newcomers shown one list, also rate the same items far beyond chance. But they rate
them when and how everybody else does, outsiders rate those items together too, and fans share other items.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from detectcore.arrays import Bools, Floats, Ints, offsets
from detectcore.graph.groups import surprise
from detectcore.graph.ring_search import FEWEST_MEMBERS, Candidate
from detectcore.log.model import RatingLog

_PRIOR_RATERS = 4  # the weight of the whole log's habits beside those of the targets' other raters
_ALLOWANCE = 0.5  # nats a member by which any fans differ from other raters
_STRAY_VOTE = 3.0  # nats against a member for each vote far outside the ring's period


@dataclass(frozen=True)
class Vetted:
    members: Ints
    odds: Floats
    ratings: Ints
    evidence: float
    """Nats against coincidence."""
    contrast: float
    """Nats by which the ring differs from the targets' other raters, more than fans would."""
    dbg: dict

    @property
    def strength(self) -> float:
        return self.evidence + self.contrast

    @property
    def margin(self) -> float:
        return min(self.evidence - 8 - 0.4 * len(self.ratings), self.contrast - 4)


class Vetting:
    """The whole log's habits, to weigh many candidates against."""

    def __init__(self, log: RatingLog, tick: Ints) -> None:
        self.log, self.tick = log, tick
        self.share_before = offsets(np.bincount(tick)) / len(log)
        self.values, counts = np.unique(log.rating, return_counts=True)
        self.value_share = counts / len(log)

    def vet(self, candidate: Candidate, side: int) -> Vetted | None:
        """The candidate without its bystanders; None if it is no more than fans."""
        log = self.log
        ratings = log.ratings_of(candidate.targets)
        raters, rater, rated = np.unique(log.user[ratings], return_inverse=True, return_counts=True)
        tick = self.tick[ratings]
        odds = np.full(len(raters), -np.inf)
        odds[np.searchsorted(raters, candidate.members)] = candidate.odds
        one_sided = log.side[ratings] == side
        votes = one_sided & (tick >= candidate.first) & (tick <= candidate.last) & (odds[rater] > 0)

        early, late = np.quantile(tick[votes], (0.25, 0.75))
        stray = np.abs(tick - (early + late) / 2) > 2 * (late - early) + 2
        likeness = self._value_likeness(ratings[votes], rater[votes], side) - _STRAY_VOTE * stray[votes]
        odds += np.bincount(rater[votes], likeness, len(raters))
        member = odds > 0
        votes &= member[rater]
        size = int(member.sum())
        if size < FEWEST_MEMBERS:
            return None

        first, last = tick[votes & ~stray].min(), tick[votes & ~stray].max()
        in_period = (tick >= first) & (tick <= last)
        usual = self.share_before[last + 1] - self.share_before[first]
        given, times_given = np.unique(log.rating[ratings[votes]], return_counts=True)
        favourite = given[times_given.argmax()]
        contrast = max(
            _contrast(in_period & alike, rated[rater] >= 2, usual * self.value_share[like].sum())
            for alike, like in (
                (log.rating[ratings] == favourite, self.values == favourite),
                (one_sided, self._on_side(side)),
            )
        )
        # One member's votes are not independent, so they count as one.
        contrast = contrast * size / votes.sum() - size * _ALLOWANCE
        self.dbg = dict(F=contrast + size * _ALLOWANCE, days=last-first, hits=votes.sum()/size)
        if contrast <= 0:
            return None
        kinship = self._relatedness(raters[~member], rated[~member], len(candidate.targets))
        self.dbg['lift']=kinship
        kinship += np.log1p(self._shared_taste(raters[member], candidate.targets))
        self.dbg['taste']=kinship-self.dbg['lift']
        odds = odds[member] + self._history_likeness(raters[member], first, last)
        return Vetted(raters[member], odds, ratings[votes], candidate.evidence, contrast - size * kinship / 2, self.dbg)

    def _on_side(self, side: int) -> Bools:
        low, high = self.log.scale
        return np.asarray(side * (self.values - (low + high) / 2) >= (high - low) / 4)

    def _value_likeness(self, ratings: Ints, rater: Ints, side: int) -> Floats:
        """For each vote, the log ratio of its value's share among the other members to that in the log."""
        value = np.searchsorted(self.values, self.log.rating[ratings])
        usual = self.value_share[value] / self.value_share[self._on_side(side)].sum()
        _, own, own_count = np.unique(rater * len(self.values) + value, return_inverse=True, return_counts=True)
        others = len(value) - np.bincount(rater)[rater]
        # Only against a member: that a user gave the usual value is no reason to accuse them.
        return np.minimum(np.log((np.bincount(value)[value] - own_count[own] + usual) / (others + 1) / usual), 0)

    def _history_likeness(self, members: Ints, first: int, last: int) -> Floats:
        """Against a member with a life outside the period, when the other members have none."""
        log = self.log
        tick, margin = self.tick[log.ratings_by(members)], last - first + 1
        outside = (tick < first - margin) | (tick > last + margin)
        lived = np.logical_or.reduceat(outside, offsets(log.user_count[members])[:-1])
        return np.where(lived, np.minimum(np.log(2 * (lived.sum() - 0.75) / len(members) + 2 * ~lived), 0), 0) if lived.any() else np.zeros(len(members))

    def _relatedness(self, outsiders: Ints, rated: Ints, n_targets: int) -> float:
        """The log of how much oftener than chance outsiders rate two of the targets."""
        share = rated.sum() / n_targets / len(self.log)
        chance = -np.expm1(-(self.log.user_count[outsiders] - 1) * share)
        seen, expected = (rated * (rated - 1)).sum() / 2, (rated * chance).sum() * (n_targets - 1) / 2
        return max(float(np.log((seen + 2) / (expected + 2))), 0)

    def _shared_taste(self, members: Ints, targets: Ints) -> float:
        """Nats a member of improbable overlap among the members' other ratings."""
        log = self.log
        others = log.item[log.ratings_by(members)]
        others = others[~np.isin(others, targets)]
        items, seen = np.unique(others, return_counts=True)
        draws = len(others) / len(members) * (log.item_count[items] - seen + 1) / len(log)
        return float(np.maximum(surprise(seen - 1, -len(members) * np.expm1(-draws)) - 3, 0).sum() / len(members))


def _contrast(alike: Bools, repeat: Bools, usual: float) -> float:
    """Nats by which those who rated several targets gave the ring's vote oftener than those who rated one.

    Both sets are chosen without looking at times or values, so choosing the members cannot inflate this.
    """
    rate = ((alike & ~repeat).sum() + _PRIOR_RATERS * usual) / ((~repeat).sum() + _PRIOR_RATERS)
    seen, count = (alike & repeat).sum(), repeat.sum()
    if seen <= count * rate:
        return 0.0
    return float(special.rel_entr([seen, count - seen], [count * rate, count * (1 - rate)]).sum())
