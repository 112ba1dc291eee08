"""From a number for each rating to one for each user, and from users to those who rate as they do."""

import numpy as np

from detectcore.arrays import Bools, Floats, Ints
from detectcore.cache import stage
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


@stage
def others_ratings(log: RatingLog) -> Floats:
    """For each user: the mean of others' ratings of their items, its distance from theirs, and the spread.

    Each item counts one more rating, at the log's mean.
    """
    return _others_ratings(log.user, log.user_count, log.item, log.item_count, log.rating)


def among_co_raters(log: RatingLog, values: Floats | Bools) -> Floats:
    """For each user: the mean over their items of the other raters' mean value, with one more at the mean."""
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


@kernel
def _others_ratings(user: Ints, user_count: Ints, item: Ints, item_count: Ints, rating: Floats) -> Floats:
    totals, found = np.zeros((len(item_count), 2)), np.zeros((3, len(user_count)), dtype=np.float32)
    for at in range(len(item)):
        totals[item[at], 0] += rating[at]
        totals[item[at], 1] += rating[at] ** 2
    totals += totals.sum(axis=0) / len(item)
    means = distances = spreads = 0.0
    for at in range(len(item)):
        own, count, same = user[at], item_count[item[at]], user[at] == user[at - 1]
        mean = (totals[item[at], 0] - rating[at]) / count
        variance = (totals[item[at], 1] - rating[at] ** 2) / count - mean**2
        means, distances = means * same + mean, distances * same + abs(rating[at] - mean)
        spreads = spreads * same + np.sqrt(max(variance, 0))
        found[0, own], found[1, own] = means / user_count[own], distances / user_count[own]
        found[2, own] = spreads / user_count[own]
    return found
