"""The company that a rating keeps: the other ratings of its item that point the same way, nearest in time."""

import numpy as np

from detectcore.arrays import Floats, Ints
from detectcore.cache import stage
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.log.model import DAY, RatingLog

NEAREST = 16
"""A rating's company is this many ratings before it and after it, so the work is linear in the log."""
CROWD_DAYS = 3


@stage
def lockstep(log: RatingLog) -> tuple[Floats, Ints]:
    """For each user: how many further items an account in their company shares, on average and at most."""
    order = np.argsort(_timeline(log)[0])
    place = np.empty(len(log), dtype=np.int32)
    place[order] = np.arange(len(log), dtype=np.int32)
    user, vote = log.user[order], np.where(log.side == 0, -1, votes(log))[order]
    mean, most = np.zeros(log.n_users), np.zeros(log.n_users, dtype=np.int32)
    map_chunks(
        lambda start, stop: _count_meetings(start, stop, log.user_start, place, user, vote, mean, most),
        balanced_chunks(log.user_count),
        "Comparing each user with their co-raters",
    )
    return mean, most


def crowd(log: RatingLog) -> Ints:
    """For each rating: the other ratings of its item on its side within CROWD_DAYS of it."""
    keys, second = _timeline(log)
    order = np.argsort(keys)
    keys, reach = keys[order], int(min(CROWD_DAYS * DAY * second, _room(log) // 4))
    others = np.empty(len(log), dtype=np.int32)
    others[order] = np.searchsorted(keys, keys + reach, "right") - np.searchsorted(keys, keys - reach) - 1
    return others


def votes(log: RatingLog) -> Ints:
    """For each rating: a code below `3 * log.n_items` for its item and side."""
    return log.item * 3 + (log.side + 1)


def _room(log: RatingLog) -> int:
    return 2**62 // (3 * log.n_items)


def _timeline(log: RatingLog) -> tuple[Ints, float]:
    """One integer a rating that sorts by item, side, time and user, and its step for one second."""
    keys = votes(log).astype(np.int64) * _room(log) + log.user
    if log.time is None or log.period is None:
        return keys, 0.0
    first, last = log.period
    second = _room(log) / 2 / max(last - first, DAY)
    keys += ((log.time - first) * second).astype(np.int64)
    return keys, second


@kernel
def _count_meetings(
    start: int, stop: int, user_start: Ints, place: Ints, user: Ints, vote: Ints, mean: Floats, most: Ints
) -> None:
    met = np.zeros(len(mean), dtype=np.int32)
    for subject in range(start, stop):
        if user_start[subject + 1] - user_start[subject] < 2:
            continue
        meetings, repeats, highest = 0, 0, 0
        for step in (1, 0):  # count, then wipe the same entries
            for own in place[user_start[subject] : user_start[subject + 1]]:
                if vote[own] < 0:
                    continue
                for other in range(max(own - NEAREST, 0), min(own + NEAREST + 1, len(user))):
                    if vote[other] == vote[own] and other != own:
                        before = met[user[other]] * step
                        met[user[other]] = before + step
                        meetings, repeats, highest = meetings + step, repeats + before, max(highest, before)
        mean[subject], most[subject] = 2 * repeats / max(meetings, 1), highest
