"""The accounts that share a trace, such as a device, and also rate the same seller the same way."""

import numpy as np

from detectcore.arrays import Floats, Ints, offsets, sorted_by
from detectcore.cache import stage
from detectcore.kernels import kernel
from detectcore.log import traces
from detectcore.log.details import SELLER, SIGNUP
from detectcore.log.model import DAY, RatingLog

YOUNG = 30 * DAY
"""An account that rates sooner than this after signing up."""
BEYOND_CHANCE = 5
"""Sharing counts at this many times what chance gives, so that carriers and placeholders need no list."""
_LUCKIEST = 0.01  # and where chance would bring that many together at most about this often
_ON_THE_SPOT = 2 * DAY  # who signs up to write a review shares that day with all who review then


@stage
def subjects(log: RatingLog) -> Ints:
    """For each item, the item that stands for its seller; itself where that is unknown or most of the log."""
    subject = np.arange(log.n_items, dtype=np.int32)
    if SELLER in log.details:
        seller = np.full(log.n_items, -1, dtype=log.details[SELLER].codes.dtype)
        np.maximum.at(seller, log.item, log.details[SELLER].codes)
        _, first, same = np.unique(seller, return_index=True, return_inverse=True)
        known = (seller >= 0) & (np.bincount(same, log.item_count) < len(log) / 2)[same]
        subject[known] = first[same[known]]
    return subject


@stage
def causes(log: RatingLog) -> Ints:
    """For each rating: a code below `3 * n_items` for its seller, or failing that its item, and its side."""
    return subjects(log)[log.item] * 3 + (log.side + 1)


def account_age(log: RatingLog, ratings: Ints | slice = slice(None)) -> Floats:
    """For each rating: the seconds since its account signed up; NaN where that is unknown."""
    if SIGNUP not in log.details or log.time is None:
        return np.full(len(log.user[ratings]), np.nan)
    return log.time[ratings] - numbers(log, SIGNUP, ratings)


def numbers(log: RatingLog, role: str, ratings: Ints | slice = slice(None)) -> Floats:
    """For each rating: its value in a column of times or booleans; NaN for an empty cell."""
    codes = log.details[role].codes[ratings]
    found = np.full(len(codes), np.nan)
    found[codes >= 0] = log.details[role].values.to_numpy()[codes[codes >= 0]]
    return found


def shared_codes(log: RatingLog, kind: str) -> Ints:
    """As `traces.codes`, without the sign-up days that only repeat when the rating was given."""
    if kind != traces.SIGNUP_DAY or log.time is None:
        return traces.codes(log, kind)
    return np.where(account_age(log) < _ON_THE_SPOT, -1, traces.codes(log, kind))


def sharers(log: RatingLog, kind: str) -> Ints:
    """For each user: the most other accounts that share one trace of this kind and one of their `causes`.

    Middling ratings serve no cause. The cost is linear, however many accounts share a value.
    """
    codes, cause = shared_codes(log, kind), causes(log)
    uses = np.bincount(codes + 1)
    uses[0] = 0
    shared = np.flatnonzero((uses > 1)[codes + 1] & (log.side != 0)).astype(np.int32)
    order = sorted_by(shared, codes, len(uses))
    counts = np.bincount(codes[shared])
    usual = np.bincount(cause) / max(int(np.count_nonzero(log.side)), 1)
    most = np.zeros(log.n_users, dtype=np.int32)
    _count_sharers(offsets(counts[counts > 0]), log.user[order], cause[order], usual, most)
    return most


@kernel
def _count_sharers(starts: Ints, user: Ints, cause: Ints, usual: Floats, most: Ints) -> None:
    """Each run holds one trace's ratings, in order of user."""
    accounts, latest = np.zeros(len(usual), dtype=np.int32), np.full(len(usual), -1, dtype=np.int32)
    for run in range(len(starts) - 1):
        start, stop = starts[run], starts[run + 1]
        for at in range(start, stop):
            accounts[cause[at]] += latest[cause[at]] != user[at]
            latest[cause[at]] = user[at]
        for at in range(start, stop):
            others, expected = accounts[cause[at]] - 1, (stop - start - 1) * usual[cause[at]]
            if others > most[user[at]] and others >= BEYOND_CHANCE * expected:
                # Chernoff's bound on the tail of a Poisson count.
                luck = np.exp(others - expected - others * np.log(others / expected))
                most[user[at]] = others if luck <= _LUCKIEST else most[user[at]]
        for at in range(start, stop):
            accounts[cause[at]], latest[cause[at]] = 0, -1
