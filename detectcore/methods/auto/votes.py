"""Votes, the traces that every log has: high or low ratings of one item, indexed by time."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from detectcore.arrays import Bools, Floats, Ints, offsets, ordered
from detectcore.kernels import kernel
from detectcore.log.model import DAY, PUSH, RatingLog

_FEWEST_STEPS = 128  # a short log is cut finer than days, or it would have no bursts
_PRIOR_VOTES = 4  # the weight of the log's mix of high and low beside a user's own


class Votes(NamedTuple):
    """A vote's code is `RatingLog.vote`. Within each user and each code, votes are in time order."""

    user_start: Ints
    user_vote: Ints
    user_step: Ints
    vote_start: Ints
    vote_user: Ints
    vote_step: Ints
    vote_rating: Ints
    """Its position in the log."""
    cast_before: Ints
    """How many votes came before each step, and after the last one."""
    visits_before: Ints
    """The same for the users who voted in a step."""
    reach: Floats
    """Users × (low, high): `Timeline.reach`, times how much oftener than the log the user votes that way."""


class Timeline:
    """A log with its time cut into steps: days, or less in a short log. A log without times has one step."""

    def __init__(self, log: RatingLog) -> None:
        self.log, self.step = log, np.zeros(len(log), dtype=np.int32)
        if log.time is not None and log.period is not None:
            first, last = log.period
            self.step = ((log.time - first) / np.clip((last - first) / _FEWEST_STEPS, 1, DAY)).astype(
                np.int32
            )
        self.rated_before = offsets(np.bincount(self.step))
        self.n_steps = len(self.rated_before) - 1

    @cached_property
    def by_user(self) -> Ints:
        """Positions ordered by user and then step."""
        return ordered(self.log.user * np.int64(self.n_steps) + self.step)

    @cached_property
    def user_step(self) -> Ints:
        """The steps in the order of `by_user`."""
        return self.step[self.by_user]

    @cached_property
    def vote_step(self) -> Ints:
        """The steps in the order of `RatingLog.by_vote`."""
        return self.step[self.log.by_vote]

    @cached_property
    def visits_before(self) -> Ints:
        return offsets(_visits(self.log.user, self.user_step, self.n_steps))

    @cached_property
    def reach(self) -> Floats:
        """For each user, the draws by popularity that it takes to find each of their different items.

        Whoever has rated the popular items already is the likelier to rate a rare one.
        """
        log = self.log
        count, items = np.unique(log.item_count, return_counts=True)
        draws = np.geomspace(1, len(log) + 1, 64)
        found = -np.expm1(-np.outer(draws, count / len(log))) @ items
        rated = np.arange(log.user_count.max() + 1)
        return (np.interp(rated, found, draws) / np.maximum(rated, 1)).astype(np.float32)[log.user_count]

    def traffic(self, first: Ints, last: Ints) -> Ints:
        """How many ratings the log has from each first step to each last."""
        return np.asarray(self.rated_before[last + 1] - self.rated_before[first])

    def present(self, first: Ints, last: Ints) -> Ints:
        """At most how many users rated from each first step to each last."""
        return np.asarray(self.visits_before[last + 1] - self.visits_before[first]).clip(1, self.log.n_users)

    def activity(self, users: Ints, first: Ints, last: Ints) -> Ints:
        """How many ratings each user gave from their first step to their last."""
        return _between(self.log.user_start, self.user_step, users, first, last)

    def rated(self, items: Ints, first: Ints, last: Ints) -> Ints:
        """How many ratings each item got from its first step to its last."""
        spells = np.broadcast_arrays(3 * items + np.arange(3)[:, None], first, last)
        counts = _between(self.log.vote_start, self.vote_step, *(each.flatten() for each in spells))
        return np.asarray(counts.reshape(3, -1).sum(axis=0))

    def total(self, users: Ints, amounts: Floats) -> Floats:
        """For each user, the sum of the amounts for their ratings' steps."""
        return _totals(self.log.user_start, self.user_step, users, amounts)

    def votes(self, counted: Bools) -> Votes:
        """The ratings that this mask marks, as votes."""
        log, total = self.log, int(np.count_nonzero(counted))
        vote_start, vote_rating, vote_step = _kept(
            counted, total, log.vote_start, log.by_vote, self.vote_step
        )
        user_start, user_rating, user_step = _kept(
            counted, total, log.user_start, self.by_user, self.user_step
        )
        user_vote, highs = log.vote[user_rating], np.diff(vote_start)[PUSH + 1 :: 3].sum()
        usual = (np.array([total - highs, highs]) + 1) / (total + 2)
        return Votes(
            user_start=user_start,
            user_vote=user_vote,
            user_step=user_step,
            vote_start=vote_start,
            vote_user=log.user[vote_rating],
            vote_step=vote_step,
            vote_rating=vote_rating,
            cast_before=offsets(np.bincount(user_step, minlength=self.n_steps)),
            visits_before=self.visits_before,
            reach=_reach_by_side(user_start, user_vote, usual, self.reach),
        )


def per_step(first: Ints, last: Ints, amount: Floats, n_steps: int) -> Floats:
    """For each step, the sum of the amounts whose windows include it."""
    return np.cumsum(
        np.bincount(first, amount, n_steps + 1) - np.bincount(last + 1, amount, n_steps + 1), dtype=float
    )


@kernel
def _between(starts: Ints, step: Ints, owners: Ints, first: Ints, last: Ints) -> Ints:
    """How many of each owner's steps, which ascend, lie from its first to its last."""
    counts = np.empty(len(owners), dtype=np.int64)
    for place, owner in enumerate(owners):
        own = step[starts[owner] : starts[owner + 1]]
        counts[place] = np.searchsorted(own, last[place] + 1) - np.searchsorted(own, first[place])
    return counts


@kernel
def _totals(starts: Ints, step: Ints, users: Ints, amounts: Floats) -> Floats:
    totals = np.empty(len(users))
    for place, user in enumerate(users):
        total = 0.0
        for each in step[starts[user] : starts[user + 1]]:
            total += amounts[np.uint32(each)]
        totals[place] = total
    return totals


@kernel
def _visits(user: Ints, step: Ints, n_steps: int) -> Ints:
    """How many users rated in each step."""
    visits = np.zeros(n_steps, dtype=np.int64)
    for at in range(len(user)):
        visits[step[at]] += (at == 0) | (user[at] != user[at - 1]) | (step[at] != step[at - 1])
    return visits


@kernel
def _kept(counted: Bools, total: int, starts: Ints, order: Ints, step: Ints) -> tuple[Ints, Ints, Ints]:
    """The runs' starts, positions and steps, with only the `total` ratings that are counted."""
    kept_starts, count = np.zeros(len(starts), dtype=np.int32), 0
    positions, steps = np.empty(total + 1, dtype=np.int32), np.empty(total + 1, dtype=np.int32)
    for run in range(len(starts) - 1):
        for at in range(starts[run], starts[run + 1]):
            positions[count], steps[count] = order[at], step[at]
            count += counted[order[at]]
        kept_starts[run + 1] = count
    return kept_starts, positions[:total], steps[:total]


@kernel
def _reach_by_side(user_start: Ints, user_vote: Ints, usual: Floats, reach: Floats) -> Floats:
    by_side = np.empty((len(reach), 2), dtype=np.float32)
    for user in range(len(reach)):
        count, highs = user_start[user + 1] - user_start[user], 0
        for at in range(user_start[user], user_start[user + 1]):
            highs += user_vote[at] % 3 // 2
        by_side[user, 0] = reach[user] * ((count - highs) / usual[0] + _PRIOR_VOTES) / (count + _PRIOR_VOTES)
        by_side[user, 1] = reach[user] * (highs / usual[1] + _PRIOR_VOTES) / (count + _PRIOR_VOTES)
    return by_side
