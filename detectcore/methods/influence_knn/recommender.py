"""The user-based Pearson recommender on which influence and DegSim are measured, as compiled loops.

Ratings come as `Rows`: a row a user with their items, or a row an item with its raters.
"""

from typing import Any

import numpy as np
from scipy import sparse

from detectcore.arrays import Floats, Ints, mean_by
from detectcore.kernels import kernel
from detectcore.log.model import RatingLog

FULL_OVERLAP = 50
"""Similarity is scaled down for two users who rated fewer items in common than this."""
SHIFT = 0.5
"""A prediction has shifted when it moves by this many stars."""
_ROUNDING = 1e-9

Rows = tuple[Ints, Ints, Floats]
"""Where each row starts, then each entry's column and deviation."""


def rows(matrix: sparse.csr_array[Any] | sparse.csc_array[Any]) -> Rows:
    # Always the same types, read-only, so that each kernel compiles once.
    start, column = matrix.indptr.astype(np.int64), np.asarray(matrix.indices, np.int32).view()
    values = np.asarray(matrix.data, np.float64).view()
    column.flags.writeable = values.flags.writeable = False
    return start, column, values


def deviations(log: RatingLog, newcomers: RatingLog | None) -> sparse.csr_array[Any]:
    """Each rating less its user's mean, in stars: a row for each of the log's users, then each newcomer."""
    parts = [
        part.matrix(part.stars - mean_by(part.user, part.stars, part.n_users)[part.user])
        for part in (log, newcomers)
        if part is not None
    ]
    return sparse.csr_array(sparse.vstack(parts, format="csr"))


@kernel
def _similarities(
    user: int, itself: int, by_user: Rows, by_item: Rows, sums: Floats, others: Ints, similarity: Floats
) -> int:
    """Fill `others` and `similarity` with the raters who correlate with `user`, and count them."""
    user_start, items, own_deviation = by_user
    item_start, raters, their_deviation = by_item
    met = 0
    for position in range(user_start[user], user_start[user + 1]):
        item, x = items[position], own_deviation[position]
        for entry in range(item_start[item], item_start[item + 1]):
            other, y = raters[entry], their_deviation[entry]
            if sums[other, 0] == 0:
                others[met] = other
                met += 1
            sums[other, 0] += 1
            sums[other, 1] += x * x
            sums[other, 2] += y * y
            sums[other, 3] += x * y
    found = 0
    for index in range(met):
        other = others[index]
        n, own_spread, their_spread = sums[other, 0], sums[other, 1], sums[other, 2]
        if other != itself and min(own_spread, their_spread) > _ROUNDING**2:
            pearson = sums[other, 3] / np.sqrt(own_spread * their_spread)
            others[found] = other
            # Rounded, so that equal similarities tie whatever the order of summing.
            similarity[found] = np.rint(pearson * min(1.0, n / FULL_OVERLAP) / _ROUNDING) * _ROUNDING
            found += 1
        for column in range(4):
            sums[other, column] = 0
    return found


@kernel
def top_similarity(users: Ints, column_of: Ints, by_user: Rows, by_item: Rows, size: int, k: int) -> Floats:
    """Each user's mean similarity to the `k` most similar of the `size` raters in `by_item`.

    `column_of` gives each user's own place among those raters, or -1.
    """
    sums, others, similarity = np.zeros((size, 4)), np.empty(size, np.int64), np.empty(size)
    means = np.zeros(len(users))
    for index, user in enumerate(users):
        found = _similarities(user, column_of[user], by_user, by_item, sums, others, similarity)
        rivals = size - (column_of[user] >= 0)
        wanted, positive, total = min(k, rivals), 0, 0.0
        for value in similarity[:found]:
            positive += value > 0
            total += max(value, 0.0)
        # Everyone who was not found has similarity 0, and ranks between the positive and the negative.
        taken = wanted if positive > wanted else wanted - (rivals - found)
        if positive > wanted or taken > positive:
            total = np.sort(similarity[:found])[found - taken :].sum()
        means[index] = total / max(wanted, 1)
    return means


@kernel
def weighted_shifts(
    users: Ints, by_user: Rows, by_item: Rows, n_members: int, item_weight: Floats, k: int
) -> Floats:
    """For each row of `by_user`: the total weight of the predictions for `users` that it shifts.

    A member (a row below `n_members`) shifts a prediction by leaving, when the first rater outside the `k`
    neighbours takes their place. A newcomer shifts it by joining alone, and pushes the last neighbour out.
    `item_weight` has a row for members and a row for newcomers.
    """
    user_start, items, deviation = by_user
    size, n_items = len(user_start) - 1, item_weight.shape[1]
    sums, others, similarity = np.zeros((size, 4)), np.empty(size, np.int64), np.empty(size)
    shifts, similarity_of = np.zeros(size), np.zeros(size)
    filled, touched = np.zeros(n_items, np.int16), np.empty(n_items, np.int64)
    # For each item, (similarity, similarity × deviation) of: all neighbours, the last one, the reserve.
    votes = np.zeros((n_items, 6))
    voted = np.empty(min(len(items), n_items * k), np.int32)
    closed = k + 1
    for user in users:
        found = _similarities(user, user, by_user, by_item, sums, others, similarity)
        friends = np.flatnonzero(similarity[:found] > 0)
        similarity_of[others[friends]] = similarity[friends]
        is_member = others[friends] < n_members
        members = _most_similar_first(others[friends[is_member]], similarity[friends[is_member]])
        own = items[user_start[user] : user_start[user + 1]]
        filled[own] = closed + 1
        n_voted = n_touched = 0
        for other in members:
            weight = similarity_of[other]
            for position in range(user_start[other], user_start[other + 1]):
                item = items[position]
                place = filled[item]
                if place >= closed:
                    continue
                filled[item] = place + 1
                vote = weight * deviation[position]
                if place == 0:
                    touched[n_touched] = item
                    n_touched += 1
                if place < k:
                    votes[item, 0] += weight
                    votes[item, 1] += vote
                    voted[n_voted] = position
                    n_voted += 1
                if place >= k - 1:
                    column = 2 if place < k else 4
                    votes[item, column], votes[item, column + 1] = weight, vote
        index = 0
        for other in members:
            weight = similarity_of[other]
            while index < n_voted and user_start[other] <= voted[index] < user_start[other + 1]:
                item, vote = items[voted[index]], weight * deviation[voted[index]]
                if _shifted(votes[item, 0], votes[item, 1], votes[item, 4] - weight, votes[item, 5] - vote):
                    shifts[other] += item_weight[0, item]
                index += 1
        for other in others[friends[~is_member]]:
            weight = similarity_of[other]
            for position in range(user_start[other], user_start[other + 1]):
                item, vote = items[position], weight * deviation[position]
                if (
                    weight > votes[item, 2]
                    and filled[item] <= closed
                    and _shifted(
                        votes[item, 0], votes[item, 1], weight - votes[item, 2], vote - votes[item, 3]
                    )
                ):
                    shifts[other] += item_weight[1, item]
        filled[own] = 0
        for item in touched[:n_touched]:
            filled[item] = 0
            for column in range(6):
                votes[item, column] = 0
    return shifts


@kernel
def _most_similar_first(users: Ints, similarity: Floats) -> Ints:
    """Ties go to the lower code. Sorting one packed key is several times quicker than an argsort."""
    keys = np.empty(len(users), np.int64)
    for index, user in enumerate(users):
        keys[index] = (-round(similarity[index] / _ROUNDING) << 32) + user
    keys.sort()
    return keys & 0xFFFFFFFF


@kernel
def _shifted(weight: float, vote: float, weight_change: float, vote_change: float) -> bool:
    """With no neighbour, the prediction is the user's own mean: a deviation of 0."""
    before = vote / weight if weight > 0 else 0.0
    after = (vote + vote_change) / (weight + weight_change) if weight + weight_change > _ROUNDING / 2 else 0.0
    return abs(after - before) >= SHIFT - _ROUNDING
