"""From a number for each rating to one for each user, and from users to those who rate as they do."""

import numpy as np

from detectcore.arrays import Bools, Floats, Ints
from detectcore.kernels import kernel
from detectcore.log.model import RatingLog


def user_mean(log: RatingLog, values: Floats | Ints | Bools) -> Floats:
    """For each user, the mean of their ratings' values; 0 for one who has none."""
    return _user_means(log.user_start, values.astype(float, copy=False))


def user_most(log: RatingLog, values: Floats | Ints) -> Floats:
    """For each user, the largest of their ratings' values; 0 for one who has none."""
    most = np.where(log.user_count > 0, -np.inf, 0.0)
    np.maximum.at(most, log.user, values.astype(float, copy=False))
    return most


def among_others(log: RatingLog, values: Floats) -> Floats:
    """For each rating: the mean value of its item's other ratings, and of one more at the log's mean."""
    means: Floats = (np.bincount(log.item, values) + values.mean(dtype=float))[log.item]
    means -= values
    means /= log.item_count[log.item]
    return means


def among_co_raters(log: RatingLog, values: Floats | Bools) -> Floats:
    """For each user: the mean over their items of the other raters' mean value, as in `among_others`."""
    values = values.astype(np.float32, copy=False)
    return _company_means(log.user, log.user_count, log.item, log.item_count, values)


def among_like_minded(log: RatingLog, values: Floats | Bools) -> Floats:
    """As `among_co_raters`, but of those who rated the item on the same side of the scale."""
    values = values.astype(np.float32, copy=False)
    return _company_means(log.user, log.user_count, log.vote, np.diff(log.vote_start), values)


@kernel
def _user_means(user_start: Ints, values: Floats) -> Floats:
    means = np.zeros(len(user_start) - 1)
    for user in range(len(means)):
        start, stop = user_start[user], user_start[user + 1]
        for rating in range(start, stop):
            means[user] += values[rating]
        means[user] /= max(stop - start, 1)
    return means


@kernel
def _company_means(user: Ints, user_count: Ints, key: Ints, key_count: Ints, values: Floats) -> Floats:
    # One flat loop, since the processor cannot foresee where a short history ends.
    totals, means = np.zeros(len(key_count)), np.zeros(len(values), dtype=np.float32)
    for rating in range(len(key)):
        totals[key[rating]] += values[user[rating]]
    totals += totals.sum() / len(key)
    total = 0.0
    for rating in range(len(key)):
        own = user[rating]
        total *= own == user[rating - 1]
        total += (totals[key[rating]] - values[own]) / key_count[key[rating]]
        means[own] = total / user_count[own]
    return means
