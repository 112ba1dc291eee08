"""Plant attacks in a copy of any log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from detectcore.arrays import Bools, Ints
from detectcore.attacks.attack import Attack
from detectcore.attacks.cells import cells_at
from detectcore.attacks.columns import with_columns
from detectcore.attacks.extend import extended, joined
from detectcore.attacks.planter import Planter
from detectcore.attacks.ties import tied_cells
from detectcore.errors import DetectcoreError, TooLargeError
from detectcore.log.details import SELLER
from detectcore.log.model import RatingLog

MAX_ACCOUNTS = 100_000
MAX_RATINGS = 20_000_000


@dataclass(frozen=True)
class PlantedGroup:
    members: list[str]
    targets: list[str]
    direction: str
    """The attack's own; its rivals are rated the opposite way."""
    period: tuple[float, float] | None
    """The first and the last rating of a target, in seconds since 1970."""
    attack: Attack
    sellers: list[str] = field(default_factory=list)
    """Of the targets, where the log has sellers."""
    ties: Mapping[str, list[str]] = field(default_factory=dict)
    """The members who bear each tie."""


@dataclass(frozen=True, eq=False)
class Planted:
    """An attacked log and its answers. Hand a detector `log` alone."""

    log: RatingLog
    groups: tuple[PlantedGroup, ...]
    added: Ints
    """The positions in `log` of the attackers' ratings."""

    @cached_property
    def attackers(self) -> list[str]:
        return sorted(member for group in self.groups for member in group.members)

    @cached_property
    def is_attacker(self) -> Bools:
        """For each user code of `log`."""
        return np.bincount(self.log.user_codes(self.attackers), minlength=self.log.n_users) > 0

    def lifts(self, by: str = SELLER) -> pd.Series[float]:
        """For each "seller" or "item" that attackers rated: the stars that they added to its mean.

        NaN where nobody else rated it.
        """
        log = self.log
        key, ids = (log.item, log.items) if by == "item" else (log.details[by].codes, log.details[by].values)
        rated = np.flatnonzero(np.isin(key, key[self.added]) & (key >= 0))
        stars = pd.Series(log.stars[rated])
        honest = stars.mask(np.isin(rated, self.added))
        lift = stars.groupby(key[rated]).mean() - honest.groupby(key[rated]).mean()
        return lift.set_axis(pd.Index(np.asarray(ids.take(lift.index.to_numpy())), name=by)).rename("lift")


def plant(log: RatingLog, attack: Attack | Sequence[Attack], seed: int = 0) -> Planted:
    """A copy of the log with one attack or several in it. Real users keep their ids and ratings.

    An attack with ties or sellers, such as a farm, first gives the copy the optional columns that it lacks.
    """
    attacks = [attack] if isinstance(attack, Attack) else list(attack)
    if not attacks:
        return Planted(log, (), np.empty(0, dtype=np.int64))
    _check_size(log, attacks)
    if any(one.needs_columns for one in attacks):
        log = with_columns(log, seed)
    planter = Planter(log, seed)
    plans = [(one, *planter.group(one, number)) for one in attacks for number in range(one.groups)]
    ratings = [joined(parts) for _, *parts in plans]
    ties = [
        tied_cells(log, one, own, len(votes.user), planter.random)
        for (one, votes, _), own in zip(plans, ratings, strict=True)
    ]
    cells = pd.concat([cells for cells, _ in ties], ignore_index=True)
    copy = extended(log, joined(ratings), planter.random, cells)

    def ids(users: Ints) -> list[str]:
        return list(copy.log.users.take(np.unique(copy.user_code[users])))

    groups = []
    for (one, votes, _), (_, bearers) in zip(plans, ties, strict=True):
        targets = np.unique(copy.item_code[votes.item])
        sold = set(cells_at(copy.log, SELLER, copy.log.ratings_of(targets)) if SELLER in log.details else ())
        groups.append(
            PlantedGroup(
                members=ids(votes.user),
                targets=list(copy.log.items.take(targets)),
                direction=one.direction,
                period=None if log.time is None else (float(votes.time.min()), float(votes.time.max())),
                attack=one,
                sellers=sorted(sold - {None}),
                ties={tie: ids(users) for tie, users in bearers.items()},
            )
        )
    return Planted(copy.log, tuple(groups), copy.added)


def _check_size(log: RatingLog, attacks: list[Attack]) -> None:
    if not len(log):
        raise DetectcoreError("The log has no ratings, so there is nothing to attack.")
    accounts = ratings = 0
    for attack in attacks:
        count = attack.filler_count(log.n_items)
        accounts += attack.groups * attack.size
        each = attack.targets_each + (len(log) // log.n_users if count is None else count)
        ratings += attack.groups * attack.size * each
        if attack.size * attack.n_targets > 10 * MAX_RATINGS:
            raise TooLargeError("That attack has too many targets for so many accounts. Use fewer of either.")
    if accounts > MAX_ACCOUNTS or ratings > MAX_RATINGS:
        raise TooLargeError(
            f"That attack has {accounts:,} accounts and {ratings:,} ratings; the limits are {MAX_ACCOUNTS:,} "
            f"and {MAX_RATINGS:,}. Use fewer accounts, or give the fillers as a count or as typical."
        )
