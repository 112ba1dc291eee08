"""Split one seller's raters into a farm and its customers, by expectation-maximisation.

Each kind of trace adds the log of how much likelier an account's value is among the rest of the farm than
among customers. So weak traces add up, and a kind that this farm does not share counts for nothing.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from detectcore.arrays import Bools, Floats, Ints
from detectcore.log import traces
from detectcore.log.details import SIGNUP, TEXT, VERIFIED
from detectcore.methods.auto.candidate import FARM, LONGEST_RUSH
from detectcore.methods.auto.crowd import AGAINST, MILD, STANCES, Crowd, stances
from detectcore.methods.auto.farms.ties import TELLING, Sharing, Ties
from detectcore.methods.auto.farms.wordings import CLAUSE, PASSAGE, SENTENCE, Wordings
from detectcore.methods.auto.histories import Histories
from detectcore.signals.sharing import YOUNG, account_age

FEWEST_ACCOUNTS = 8  # fewer may be one family
_ROUNDS = 8
_SLIP = 0.01  # the share of a farm that may lack any mark of it
_DISSENT = 0.15  # the most of a farm's ratings that are middling or go the other way
# People with one complaint echo and quote each other. Words tie a farm only where this many reviews share a
# whole passage, and they are this share of those with any of its phrases.
_FEWEST_COPIES, _COPIED = 25, 0.3
_SLOGAN = 14  # steps
_TIE = 1.0  # the least that a member's own traces must add: looking like the farm is not enough
_CAUTION = 1.0  # off the log odds, since a false accusation is worse than a miss
_MOST_EVIDENCE_EACH = 4.0


class Mixture:
    """Arrays run over every rating of the seller's items."""

    def __init__(
        self, histories: Histories, items: Ints, ties: Sequence[Ties], honest_sharing: Mapping[str, float]
    ) -> None:
        self.histories, self.log, self.honest_sharing = histories, histories.log, honest_sharing
        self.ratings = self.log.ratings_of(items)
        self.step = histories.timeline.step[self.ratings]
        _, self.rater, rated = np.unique(self.log.user[self.ratings], return_inverse=True, return_counts=True)
        self.weight, self.size = 1 / rated[self.rater], len(rated)
        self.sharings = [each.among(self.ratings, self.weight) for each in ties]
        self.wordings = Wordings(self.log, self.ratings, self.weight) if TEXT in self.log.details else None

    def farms(self, aim: int) -> list[Crowd]:
        """Those that push or sink these items. Each kind of trace is tried as a start, then all together."""
        stance = stances(self.log, self.ratings, aim)
        live = [self._one_sided(sharing, stance) for sharing in self.sharings]
        starts = [start * (stance >= MILD) for start in self._first_guesses(live, aim)]
        found, free = [], np.ones(len(stance), dtype=bool)
        for start in [*sorted(starts, key=lambda start: -start.sum()), np.max(starts, axis=0)]:
            if start @ free > start.sum() / 2 and (crowd := self._grown(start * free, live, aim, stance)):
                found.append(crowd)
                free &= ~np.isin(self.ratings, crowd.accused)
        return found

    def _grown(self, part: Floats, live: Sequence[Bools], aim: int, stance: Ints) -> Crowd | None:
        for _ in range(_ROUNDS):
            if (size := float(part @ self.weight)) < FEWEST_ACCOUNTS - 1:
                return None
            first, last = self._window(part)
            during = (self.step >= first) & (self.step <= last)
            ratios = self._value_ratios(part, live)
            # Words that spread in days are a slogan, and those of an item's whole life its own vocabulary.
            if self.wordings and (self.log.time is None or _SLOGAN <= last - first < LONGEST_RUSH):
                written = self.wordings.likeness(part, aim)
                copied, echoed = (np.count_nonzero(written[during] >= least) for least in (PASSAGE, CLAUSE))
                if copied >= max(_FEWEST_COPIES, _COPIED * echoed):
                    ratios.append(self._likeness(part, written))
            table = np.reshape(ratios, (-1, len(part)))
            tied, lacking = table.clip(min=0).sum(axis=0), table.clip(max=0).sum(axis=0)
            blind = (
                logit(min(size / self.size, 1 - _SLIP)) + tied + lacking + self._likeness(part, during * 1)
            )
            odds = (
                blind
                + self._likeness(part, stance)
                + sum(self._likeness(part, each) for each in self._marks())
            )
            possible = (tied > _TIE) & during
            part = expit(odds) * np.where(possible, 1, 1 - (odds > 0) / 2) * (stance > AGAINST)
        member = possible & (odds > _CAUTION) & (stance > AGAINST)
        if len(np.unique(self.rater[member])) < FEWEST_ACCOUNTS:
            return None
        evidence = float(np.minimum(tied, _MOST_EVIDENCE_EACH)[member] @ self.weight[member])
        hit = np.isin(self.log.item[self.ratings], self.log.item[self.ratings[member]])
        raters, rater = np.unique(self.log.user[self.ratings[hit]], return_inverse=True)
        took_part, final = np.zeros(len(raters)), np.full(len(raters), -np.inf)
        np.maximum.at(took_part, rater, (expit(blind) * possible)[hit])
        np.maximum.at(final, rater, np.where(member, odds - _CAUTION, -np.inf)[hit])
        target = np.zeros(len(rater), dtype=int)  # the seller's items are one target
        places = (self.ratings[hit], target, target + aim, np.array([first]), np.array([last]), during[hit])
        return Crowd(self.histories, FARM, evidence, *places, raters, rater, took_part, final)

    def _one_sided(self, sharing: Sharing, stance: Ints) -> Bools:
        """For each value: could it be the farm's? A shop's own tablet has the usual mix of stars."""
        dissent = np.bincount(sharing.value, (stance < MILD) * self.weight)
        allowed = _DISSENT * sharing.accounts
        return np.asarray((dissent <= allowed + np.sqrt(allowed)) & (sharing.code >= 0))

    def _first_guesses(self, live: Sequence[Bools], aim: int) -> Iterator[Floats]:
        """For each kind, the ratings with a telling trace, if there are far more than households explain."""
        for sharing, ok in zip(self.sharings, live, strict=True):
            has = (sharing.telling(self.size) & ok)[sharing.value]
            explained = self.honest_sharing[sharing.kind] * self.size / max(float(has @ self.weight), 1)
            yield has * (1 - explained) * (explained < 1 / TELLING)
        if self.wordings:
            written = self.wordings.likeness(np.ones(len(self.ratings)), aim)
            yield (written >= SENTENCE) * float((written == PASSAGE).sum() >= _FEWEST_COPIES)

    def _window(self, part: Floats) -> tuple[int, int]:
        step = self.step[part >= min(0.5, float(part.max()))]
        early, late = np.percentile(step, [25, 75])
        near = step[np.abs(step - (early + late) / 2) <= 1.5 * (late - early) + 2]
        gap = 2 * np.ptp(near) // len(near)
        return max(near.min() - gap, 0), min(near.max() + gap, self.histories.timeline.n_steps - 1)

    def _value_ratios(self, part: Floats, live: Sequence[Bools]) -> list[Floats]:
        """For each kind of trace: what each rating's value adds to its log odds, or takes away."""
        inside = part * self.weight
        size, ratios = inside.sum(), {}
        for sharing, ok in zip(self.sharings, live, strict=True):
            value, expected = sharing.value, sharing.usual * size
            own_account = np.unique(self.rater * len(ok) + value, return_inverse=True)[1]
            others = np.bincount(value, inside)[value] - np.bincount(own_account, inside)[own_account]
            excess = np.maximum(others - (expected + 2 * np.sqrt(expected) + 0.5)[value], 0) * ok[value]
            untied = max(1 - inside @ (excess / np.maximum(others, 0.5)) / size, _SLIP)
            households = self.honest_sharing[sharing.kind] * np.clip(sharing.accounts - 1, 0, 3) / self.size
            ratios[sharing.kind] = np.log(untied + excess / size / (sharing.usual + households)[value])
        for narrow, wide in traces.WITHIN.items():
            if narrow in ratios:
                ratios[wide] = np.maximum(
                    ratios[wide], np.where((inner := ratios.pop(narrow)) > 0, inner, -np.inf)
                )
        return list(ratios.values())

    def _marks(self) -> list[Ints]:
        """What farms' accounts often are, and so are many customers: new, used once, not verified."""
        log, ratings = self.log, self.ratings
        marks = [log.user_count[log.user[ratings]] * self.weight < 1.01]
        if VERIFIED in log.details:
            marks.append(log.details[VERIFIED].at(ratings).fill_null(True).to_numpy())
        if SIGNUP in log.details and log.time is not None:
            marks.append(account_age(log, ratings) < YOUNG)
        return [mark.astype(int) for mark in marks]

    def _likeness(self, part: Floats, classes: Ints) -> Floats:
        """The log of how much commoner each rating's class is in the farm than among the customers."""
        counts = [np.bincount(classes, side * self.weight, len(STANCES)) for side in (part, 1 - part)]
        everyone = (counts[0] + counts[1] + 0.5) / (self.size + 2)
        farm, customers = ((count + everyone) / (count.sum() + 1) for count in counts)
        return np.asarray(np.log(farm / customers)[classes])
