"""Tell a ring from fans.

Fans of a series, and newcomers shown one list, also rate the same items far beyond chance. But they rate
them when and how everybody else does, outsiders rate those items together too, and fans share other items.
"""

from dataclasses import dataclass

import numpy as np

from detectcore.arrays import Bools, Floats, Ints, offsets
from detectcore.chance import share_surprise, surprise
from detectcore.graph.ring_search import FEWEST_MEMBERS, Candidate
from detectcore.log.model import RatingLog

_EVIDENCE_NEEDED, _EVIDENCE_NEEDED_A_VOTE, _CONTRAST_NEEDED = 14.0, 0.2, 6.5  # nats
_PRIOR_RATINGS = 4  # the weight of a broad habit beside the few ratings that bear on the case itself
_ALLOWANCE = 0.2  # nats a member by which any fans differ from other raters
_STRAY_VOTE = 3.0  # nats against a member for each vote far outside the ring's period


@dataclass(frozen=True)
class Vetted:
    members: Ints
    odds: Floats
    """For each member, the log odds that they took part."""
    ratings: Ints
    evidence: float
    """Nats against coincidence."""
    contrast: float
    """Nats by which the ring differs from the targets' other raters, more than fans would."""

    @property
    def strength(self) -> float:
        return self.evidence + self.contrast

    @property
    def margin(self) -> float:
        """Nats to spare in the test that the ring passes by less; below 0 it fails."""
        evidence_needed = _EVIDENCE_NEEDED + _EVIDENCE_NEEDED_A_VOTE * len(self.ratings)
        return min(self.evidence - evidence_needed, self.contrast - _CONTRAST_NEEDED)


class Vetting:
    """The whole log's habits, to weigh many candidates against."""

    def __init__(self, log: RatingLog, tick: Ints, picks_evenly: Bools) -> None:
        self.log, self.tick, self.picks_evenly = log, tick, picks_evenly
        self.share_before = offsets(np.bincount(tick)) / len(log)
        self.values, counts = np.unique(log.stars, return_counts=True)
        self.value_share = counts / len(log)

    def vet(self, candidate: Candidate, side: int) -> Vetted | None:
        """The candidate without its bystanders; None if it is no more than fans."""
        log = self.log
        ratings = log.ratings_of(candidate.targets)
        raters, rater, rated = np.unique(log.user[ratings], return_inverse=True, return_counts=True)
        tick, value = self.tick[ratings], np.searchsorted(self.values, log.stars[ratings])
        on_side = side * (self.values - 3) >= 1
        odds = np.full(len(raters), -np.inf)
        odds[np.searchsorted(raters, candidate.members)] = candidate.odds
        votes = on_side[value] & (tick >= candidate.first) & (tick <= candidate.last) & (odds[rater] > 0)
        if not votes.any():
            return None

        early, late = np.sort(tick[votes])[[votes.sum() // 4, -1 - votes.sum() // 4]]
        stray = np.abs(tick - (early + late) / 2) > 2 * (late - early) + 2
        unlikeness = self._unlikeness(value[votes], rater[votes], on_side) + _STRAY_VOTE * stray[votes]
        odds -= np.bincount(rater[votes], unlikeness, len(raters))
        member = odds > 0
        votes &= member[rater]
        members = raters[member]
        if len(members) < FEWEST_MEMBERS or stray[votes].all():
            return None

        first, last = tick[votes & ~stray].min(), tick[votes & ~stray].max()
        during, traffic = (tick >= first) & (tick <= last), np.diff(self.share_before[[first, last + 1]])[0]
        elsewhere = log.ratings_by(members)
        elsewhere = elsewhere[~np.isin(log.item[elsewhere], candidate.targets)]
        habit = self._shares(np.searchsorted(self.values, log.stars[elsewhere]), self.value_share)
        favourite = np.arange(len(self.values)) == np.bincount(value[votes]).argmax()
        suspect = (rated >= 2 if len(candidate.targets) > 1 else self.picks_evenly[raters])[rater]
        contrast = max(
            _contrast(during & alike[value], suspect, traffic, self._usual(alike, habit))
            for alike in (favourite, on_side)
        )
        # One member's votes are not independent, so they count as one.
        hits = votes.sum() / len(members)
        contrast = contrast / hits - len(members) * _ALLOWANCE
        if contrast <= 0:
            return None
        # Votes just like the ring's may be its allies' or its cover, so they are no sign of fans.
        allied = np.bincount(rater, favourite[value], len(raters))[~member]
        kinship = self._relatedness(raters[~member], rated[~member], allied, len(candidate.targets))
        unlike = elsewhere[log.stars[elsewhere] != self.values[favourite]]
        kinship += np.log1p(self._shared_taste(log.item[elsewhere], log.item[unlike], len(members)))

        others = self._shares(value[~votes], self.value_share)
        usual = max(shares[favourite].sum() / shares[on_side].sum() for shares in (habit, others))
        unanimity = float(share_surprise(favourite[value[votes]].sum(), votes.sum(), usual)) * min(
            1, 3 / hits
        )
        return Vetted(
            members,
            odds[member] - self._outlives_ring(members, first, last),
            ratings[votes],
            candidate.evidence + unanimity,
            contrast - len(members) * kinship,
        )

    def _shares(self, value: Ints, prior: Floats) -> Floats:
        counts = np.bincount(value, minlength=len(self.values)) + 4 * _PRIOR_RATINGS * prior
        return np.asarray(counts / counts.sum())

    def _usual(self, alike: Bools, habit: Floats) -> float:
        """How often these values are given, by everyone or, if oftener, by the members elsewhere."""
        return float(max(self.value_share[alike].sum(), habit[alike].sum()))

    def _unlikeness(self, value: Ints, rater: Ints, on_side: Bools) -> Floats:
        """For each vote, nats by which its value is rarer among the other members than in the log."""
        usual = self.value_share[value] / self.value_share[on_side].sum()
        _, own, own_count = np.unique(rater * len(on_side) + value, return_inverse=True, return_counts=True)
        alike, others = np.bincount(value)[value] - own_count[own], len(value) - np.bincount(rater)[rater]
        return np.maximum(np.log(usual * (others + 1) / (alike + usual)), 0)

    def _outlives_ring(self, members: Ints, first: int, last: int) -> Floats:
        """Nats against each member with a life outside the period, when few other members have one."""
        tick, margin = self.tick[self.log.ratings_by(members)], last - first + 1
        outside = (tick < first - margin) | (tick > last + margin)
        lived = np.logical_or.reduceat(outside, offsets(self.log.user_count[members])[:-1])
        return np.asarray(lived * max(np.log(len(members) / (2 * max(lived.sum(), 1) - 1.5)), 0))

    def _relatedness(self, outsiders: Ints, rated: Ints, allied: Floats, n_targets: int) -> float:
        """The log of how much oftener than chance outsiders rate two of the targets."""
        share = rated.sum() / n_targets / len(self.log)
        chance = -np.expm1(-(self.log.user_count[outsiders] - 1) * share)
        seen, expected = (rated * (rated - 1)).sum() / 2, (rated * chance).sum() * (n_targets - 1) / 2
        seen -= (allied * (allied - 1)).sum() / 2
        expected *= 1 - (allied.sum() / max(rated.sum(), 1)) ** 2
        return max(float(np.log((seen + 2) / (expected + 2))), 0)

    def _shared_taste(self, other_items: Ints, rated_otherwise: Ints, size: int) -> float:
        """Nats a member of improbable overlap among the members' other ratings."""
        log = self.log
        items, seen = np.unique(other_items, return_counts=True)
        # Cover ratings are often drawn evenly, and then coincide on obscure items.
        share = np.maximum((log.item_count[items] - seen + 1) / len(log), 1 / log.n_items)
        expected = -size * np.expm1(-share * len(other_items) / size)
        return float(
            np.maximum(surprise(seen - 1, expected) - 3, 0)[np.isin(items, rated_otherwise)].sum() / size
        )


def _contrast(alike: Bools, suspect: Bools, traffic: float, usual: float) -> float:
    """Nats by which the suspects gave the ring's vote oftener than the targets' other raters.

    Suspects rated several targets or, where there is one, pick their items evenly. They are chosen without
    looking at times or values, so choosing the members cannot inflate this.
    """
    rate = ((alike & ~suspect).sum() + _PRIOR_RATINGS * traffic * usual) / ((~suspect).sum() + _PRIOR_RATINGS)
    return float(share_surprise((alike & suspect).sum(), suspect.sum(), rate))
