"""Plant attacks in a copy of any log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from detectcore.arrays import Bools, Ints, offsets
from detectcore.attacks.attack import Attack
from detectcore.attacks.extend import Ratings, extended, joined
from detectcore.attacks.fillers import bandwagon_items, fillers
from detectcore.attacks.habits import Habits
from detectcore.errors import DetectcoreError, TooLargeError
from detectcore.log.model import DAY, NUKE, PUSH, RatingLog

MAX_ACCOUNTS = 100_000
MAX_RATINGS = 20_000_000
_MIXED = ("ran", "ave", "aop", "goat")
_POPULARITY = {"unpopular": (0, 0.5), "popular": (0.95, 1), "any": (0, 1)}
_AGED_BY = 30 * DAY


@dataclass(frozen=True)
class PlantedGroup:
    members: list[str]
    targets: list[str]
    direction: str
    period: tuple[float, float] | None
    """The first and the last rating of a target, in seconds since 1970."""
    attack: Attack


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


def plant(log: RatingLog, attack: Attack | Sequence[Attack], seed: int = 0) -> Planted:
    """A copy of the log with one attack or several in it. Real users keep their ids and ratings."""
    attacks = [attack] if isinstance(attack, Attack) else list(attack)
    if not attacks:
        return Planted(log, (), np.empty(0, dtype=np.int64))
    _check_size(log, attacks)
    planter = Planter(log, seed)
    plans = [(one, *planter.group(one, number)) for one in attacks for number in range(one.groups)]
    copy = extended(log, joined([part for _, *parts in plans for part in parts]), planter.random)
    groups = (
        PlantedGroup(
            members=list(copy.log.users.take(np.unique(copy.user_code[votes.user]))),
            targets=list(log.items.take(np.unique(votes.item))),
            direction=one.direction,
            period=None if log.time is None else (float(votes.time.min()), float(votes.time.max())),
            attack=one,
        )
        for one, votes, _ in plans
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
    if accounts > MAX_ACCOUNTS or ratings > MAX_RATINGS:
        raise TooLargeError(
            f"That attack has {accounts:,} accounts and {ratings:,} ratings; the limits are {MAX_ACCOUNTS:,} "
            f"and {MAX_RATINGS:,}. Use fewer accounts, or give the fillers as a count or as typical."
        )


class Planter:
    """Draws one group after another, and remembers which accounts and targets are taken."""

    def __init__(self, log: RatingLog, seed: int = 0) -> None:
        self.log, self.habits, self.random = log, Habits(log), np.random.default_rng(seed)
        self.next_code = log.n_users
        self.hijacked = np.zeros(log.n_users, dtype=bool)
        self.attacked = np.zeros(log.n_items, dtype=bool)

    def profiles(self, attack: Attack) -> Ratings:
        """The attack's ratings alone, with no copy of the log, sorted by account (from 0) and item."""
        drawn = joined([part for number in range(attack.groups) for part in self.group(attack, number)])
        account = np.unique(drawn.user, return_inverse=True)[1]
        chosen = np.unique(account * self.log.n_items + drawn.item, return_index=True)[1]
        return Ratings(account[chosen], drawn.item[chosen], drawn.rating[chosen], drawn.time[chosen])

    def group(self, attack: Attack, number: int) -> tuple[Ratings, Ratings]:
        """One group's ratings of its targets, and of everything else."""
        if attack.model == "mixed":
            attack = replace(attack, model=_MIXED[number % len(_MIXED)])
        habits, random, size = self.habits, self.random, attack.size
        side = PUSH if attack.direction == "push" else NUKE
        start, length = habits.campaign(attack.days, random, 0 if attack.accounts == "new" else 2 * _AGED_BY)
        targets = self._targets(attack, start)
        members = self._members(attack, targets, start)
        count, aged = attack.filler_count(len(habits.items_by_age)), attack.accounts == "aged"
        if aged or count is None:
            donors = self._donors(size, start - _AGED_BY if aged else np.inf)
        counts = self.log.user_count[donors] if count is None else np.full(size, count)

        selected = (
            np.setdiff1d(bandwagon_items(habits, side), targets)
            if attack.model == "bandwagon"
            else targets[:0]
        )
        extremes = np.column_stack(
            [
                random.permuted(np.tile(targets, (size, 1)), axis=1)[:, : attack.targets_each],
                np.tile(selected, (size, 1)),
            ]
        )
        each = extremes.shape[1]
        owner = np.repeat(np.arange(size), counts + each)
        times = habits.sessions(counts + each, start, length, random)
        times = times[np.argsort(owner + random.random(len(owner)))]  # no fixed place in a session
        is_extreme = np.arange(len(owner)) - offsets(counts + each)[owner] < each
        rating = np.full(len(owner), habits.extreme(side, steps_short=int(attack.model == "goat")))
        item = np.zeros(len(owner), dtype=np.int64)
        item[is_extreme] = extremes.ravel()
        if counts.any():
            if aged:
                times[~is_extreme] = habits.timelines(donors, counts, random)
            item[~is_extreme], rating[~is_extreme] = fillers(
                habits, attack, side, np.append(targets, selected), counts, times[~is_extreme], random
            )
        on_target = np.isin(item, targets)
        votes, disguise = (
            Ratings(members[owner[chosen]], item[chosen], rating[chosen], times[chosen])
            for chosen in (on_target & is_extreme, ~on_target)
        )
        return votes, disguise

    def _targets(self, attack: Attack, start: float) -> Ints:
        if isinstance(attack.targets, tuple):
            codes = self.log.item_codes(attack.targets)
            if codes.min() < 0:
                raise DetectcoreError(f"The log has no item {attack.targets[codes.argmin()]!r} to attack.")
            return np.unique(codes)
        rated, needed = self.habits.items_by_age, attack.n_targets
        if len(rated) < needed:
            raise DetectcoreError(f"The log has too few items for {needed} targets: ask for {len(rated)}.")
        least, most = _POPULARITY[attack.popularity]
        popularity = self.habits.popularity[rated]
        suitable, free = (popularity >= least) & (popularity < most), ~self.attacked[rated]
        # In a small catalogue the suitable items run out: take the nearest in popularity, then share.
        if (shortfall := needed - (suitable & free).sum()) > 0:
            distance = np.abs(popularity - (least + most) / 2) + ~free
            suitable[:] = False
            suitable[np.argsort(distance, kind="stable")[:needed]] = True
        pool = rated[suitable if shortfall > 0 else suitable & free]
        targets = self.random.choice(self.habits.on_sale(pool, start, needed), needed, replace=False)
        self.attacked[targets] = True
        return targets

    def _members(self, attack: Attack, targets: Ints, start: float) -> Ints:
        if attack.accounts != "hijacked":
            self.next_code += attack.size
            return np.arange(self.next_code - attack.size, self.next_code)
        free = ~self.hijacked & (self.log.user_count > 0)
        free[self.log.user[self.log.ratings_of(targets)]] = False
        if free.sum() < attack.size:
            raise DetectcoreError("The log has too few users to hijack: ask for fewer or smaller groups.")
        members = self.random.choice(self._oldest(free, start, attack.size), attack.size, replace=False)
        self.hijacked[members] = True
        return members

    def _donors(self, size: int, joined_by: float) -> Ints:
        """Real users whose number of ratings, and for aged accounts whose timeline, the members copy."""
        return self.random.choice(self._oldest(self.log.user_count > 0, joined_by, size), size)

    def _oldest(self, allowed: Bools, joined_by: float, needed: int) -> Ints:
        """The allowed users who had rated something by then; the next ones too if needed."""
        users = np.flatnonzero(allowed)
        first = self.habits.user_first[users]
        early = first <= joined_by
        return users[early if early.sum() >= needed else np.argsort(first, kind="stable")[:needed]]
