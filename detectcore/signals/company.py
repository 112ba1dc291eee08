"""The company that a rating keeps: the other ratings of its item, nearest in time."""

import numpy as np

from detectcore.arrays import Floats, Ints
from detectcore.cache import stage
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.log.model import DAY, RatingLog

NEAREST = 16
"""A rating's company is this many like ratings before it and after it, so the work is linear in the log."""
CROWD_DAYS = 3


@stage
def lockstep(log: RatingLog) -> tuple[Floats, Ints]:
    """For each user: how many further items an account in their company shares, on average and at most."""
    order, starts = log.by_vote, log.vote_start
    place = np.empty(len(log), dtype=np.int32)
    place[order] = np.arange(len(log), dtype=np.int32)
    place[log.side == 0] = -1
    # Who rated only once cannot be met again.
    voter = np.where((log.user_count > 1)[log.user], log.user, np.int32(-1))[order]
    votes = (log.user_start, log.vote, place, starts, voter)
    mean, most = np.zeros(log.n_users, dtype=np.float32), np.zeros(log.n_users, dtype=np.int32)
    map_chunks(
        lambda start, stop: _count_meetings(start, stop, *votes, mean, most),
        balanced_chunks(log.user_count),
        "Comparing each account with its co-raters",
    )
    return mean, most


def crowd(log: RatingLog) -> Ints:
    """For each rating: the other ratings of its item on its side within CROWD_DAYS of it."""
    before, through = _around(log, log.by_vote, log.vote_start, CROWD_DAYS * DAY)
    return np.asarray(through - before - 1)


def earlier(log: RatingLog) -> Floats:
    """For each rating: how many of its item's came before it. Those of the same moment count half."""
    before, through = _around(log, log.by_item_and_time, log.item_start, 0.0)
    return np.asarray((before + through) / 2)


def _around(log: RatingLog, order: Ints, starts: Ints, reach: float) -> Ints:
    """For each rating: how many of its run are over `reach` earlier, and how many at most that much later."""
    assert log.time is not None
    counts = np.empty((len(log), 2), dtype=np.int32)
    _count_around(order, starts, log.time[order], reach, counts)
    return counts.T


@kernel
def _count_around(order: Ints, starts: Ints, time: Floats, reach: float, counts: Ints) -> None:
    for run in range(len(starts) - 1):
        low = high = first = starts[run]
        for own in range(first, starts[run + 1]):
            while time[low] < time[own] - reach:
                low += 1
            while high < starts[run + 1] and time[high] <= time[own] + reach:
                high += 1
            counts[order[own], 0], counts[order[own], 1] = low - first, high - first


@kernel
def _count_meetings(
    start: int,
    stop: int,
    user_start: Ints,
    vote: Ints,
    place: Ints,
    vote_start: Ints,
    voter: Ints,
    mean: Floats,
    most: Ints,
) -> None:
    # A count starts from the position of the subject's first rating, so earlier ones never need wiping.
    met = np.zeros(len(mean), dtype=np.int32)
    for subject in range(start, stop):
        zero, end = user_start[subject], user_start[subject + 1]
        if end - zero < 2:
            continue
        meetings, repeats, highest = 0, 0, 0
        for own in range(zero, end):
            if place[own] < 0:
                continue
            low = max(place[own] - NEAREST, vote_start[vote[own]])
            high = min(place[own] + NEAREST + 1, vote_start[vote[own] + 1])
            for other in voter[low:high]:
                if other >= 0 and other != subject:
                    before = max(met[other] - zero, 0)
                    met[other] = zero + before + 1
                    repeats, highest = repeats + before, max(highest, before)
            meetings += high - low - 1
        mean[subject], most[subject] = 2 * repeats / max(meetings, 1), highest
