"""Each user's behaviour as numbers on one scale, whatever the log's size, rating scale and time span."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from detectcore.arrays import Bools, Floats, Ints
from detectcore.cache import stage
from detectcore.kernels import map_each
from detectcore.log.model import RatingLog
from detectcore.signals.averages import among_co_raters
from detectcore.signals.behaviour import SHARING, behaviour, behaviour_names
from detectcore.signals.sharing import causes

_STEPS = 30  # to a standard deviation, so that a byte holds four either way
_SPARE_BITS = 12  # of a float32; without them, values that agree to three figures tie
_SAMPLE = 200_000
_BLOCK = 1 << 17
_HOUSEHOLD = 4


def standing(values: Floats, among: Floats) -> Floats:
    """Where each value stands among the others, 0 to 1; ties share the middle of their range."""
    if not len(among):
        return np.full(len(values), 0.5)
    lowest = among.min()

    def level(numbers: Floats) -> Ints:
        # The bits of positive floats ascend as they do, so ranks need counting and no sort.
        bits: Ints = np.maximum(numbers - lowest, 0, dtype=np.float32).view(np.int32)
        return bits >> _SPARE_BITS

    counts = np.bincount(level(among[:: len(among) // _SAMPLE + 1]))
    ranks = np.append((np.cumsum(counts) - counts / 2) / counts.sum(), 1).astype(np.float32)
    return _in_blocks(
        lambda block: ranks.take(level(block), mode="clip"), values, np.empty(len(values), np.float32)
    )


def standardised(values: Floats) -> Floats:
    mean, spread = _mean_and_spread(values)
    return (values - mean) / spread


def profiles(log: RatingLog, users: Ints | slice) -> Floats:
    """A row a user: their standing in each of `behaviour_names`, then their co-raters', all standardised."""
    return _packed_profiles(log)[:, users].T * np.float32(1 / _STEPS)


@stage
def vote_matrix(log: RatingLog) -> sparse.csr_array[Any]:
    """Users × (item, side) with rows of length 1, so that the product of two rows is their cosine.

    A farm's accounts each rate another of the seller's items. So those who are `tied` get a second such part,
    of (seller, side).
    """
    weights = np.maximum(log.user_count, 1).astype(np.float32) ** -0.5
    shape = (log.n_users, 3 * log.n_items)
    votes = sparse.csr_array((weights[log.user], log.vote, log.user_start.astype(np.int32)), shape=shape)
    if not len(ratings := log.ratings_by(np.flatnonzero(tied(log)))):
        return votes
    user, cause = np.divmod(
        np.unique(log.user[ratings] * np.int64(shape[1]) + causes(log)[ratings]), shape[1]
    )
    weights = np.bincount(user)[user].astype(np.float32) ** -0.5
    return sparse.hstack([votes, sparse.csr_array((weights, (user, cause)), shape=shape)], format="csr")


def tied(log: RatingLog) -> Bools:
    """The users who share a trace with more like-minded accounts than a household has."""
    found = np.zeros(log.n_users, dtype=bool)
    for name in SHARING.keys() & behaviour_names(log):
        found |= behaviour(log, name) >= _HOUSEHOLD
    return found


@stage
def _packed_profiles(log: RatingLog) -> NDArray[np.int8]:
    names = behaviour_names(log)
    columns = np.empty((2, len(names), log.n_users), dtype=np.int8)

    def measure(number: int) -> None:
        measured = behaviour(log, names[number])
        own = standing(measured, measured)
        for part, values in enumerate((own, among_co_raters(log, own))):
            _pack(values, columns[part, number])

    map_each(measure, range(len(names)), "Measuring behaviour")
    return columns.reshape(-1, log.n_users)


def _pack(values: Floats, into: NDArray[np.int8]) -> None:
    mean, spread = _mean_and_spread(values)
    _in_blocks(lambda block: np.rint((block - mean) / spread * _STEPS).clip(-127, 127), values, into)


def _mean_and_spread(values: Floats) -> tuple[float, float]:
    sample = values[:: len(values) // _SAMPLE + 1]
    # The floor keeps rounding noise in a constant column from being blown up.
    return float(sample.mean()), max(float(sample.std()), 1e-3)


def _in_blocks(formula: Callable[[Floats], Floats], values: Floats, into: NDArray[Any]) -> NDArray[Any]:
    """The formula's temporaries then stay in the processor's cache."""
    for start in range(0, len(values), _BLOCK):
        into[start : start + _BLOCK] = formula(values[start : start + _BLOCK])
    return into
