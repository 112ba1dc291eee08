"""Columns of ids, ratings and times become a RatingLog."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from detectcore.arrays import Floats, Ints, mean_by, offsets
from detectcore.log.ids import coded
from detectcore.log.model import RatingLog


def build_log(
    user_ids: Any, item_ids: Any, rating: Floats, time: Floats | None, scale: tuple[float, float] = (1, 5)
) -> RatingLog:
    """A log from one text id, rating and time (seconds since 1970) for each row, in any order."""
    user, item = (coded(pa.array(pd.Index(ids, dtype="str"))) for ids in (user_ids, item_ids))
    return coded_log(user.index(), item.index(), user.codes, item.codes, rating, time, scale)


def coded_log(
    users: "pd.Index[str]",
    items: "pd.Index[str]",
    user: Ints,
    item: Ints,
    rating: Floats,
    time: Floats | None,
    scale: tuple[float, float],
) -> RatingLog:
    """A log from codes into the sorted `users` and `items`; its `row` points back into the arguments.

    Of a repeated pair the latest rating counts, or the mean where times tie or are absent.
    """
    return coded_log_with_repeats(users, items, user, item, rating, time, scale)[0]


def coded_log_with_repeats(
    users: "pd.Index[str]",
    items: "pd.Index[str]",
    user: Ints,
    item: Ints,
    rating: Floats,
    time: Floats | None,
    scale: tuple[float, float],
) -> tuple[RatingLog, Ints, Ints]:
    """As `coded_log`, with the rows that do not count and, for each, the row that counts in its place."""
    row, user, item = _by_user_and_item(np.asarray(user), np.asarray(item), len(users), len(items))
    rating = np.asarray(rating, dtype=np.float64)[row]
    time = None if time is None else np.asarray(time, dtype=np.float64)[row]
    again = np.flatnonzero((user[1:] == user[:-1]) & (item[1:] == item[:-1]))
    repeats = repeat_of = row[:0]
    if len(again):
        places = np.union1d(again, again + 1)
        first = ~np.isin(places, again + 1)
        pair = np.cumsum(first) - 1
        moment = np.zeros(len(places)) if time is None else time[places]
        # Sorting by rating too keeps the mean, to its last digit, independent of row order.
        order = np.lexsort((row[places], rating[places], moment, pair))
        places, moment, last = places[order], moment[order], np.append(first[1:], True)
        latest, counts = moment == moment[last][pair], places[last]
        rating[counts] = mean_by(pair[latest], rating[places[latest]], len(counts))
        repeats, repeat_of = row[places[~last]], row[counts[pair[~last]]]
        kept = np.ones(len(row), dtype=bool)
        kept[places[~last]] = False
        row, user, item, rating = row[kept], user[kept], item[kept], rating[kept]
        time = None if time is None else time[kept]
    log = RatingLog(users, items, user, item, rating, time, (float(scale[0]), float(scale[1])), row)
    return log, repeats, repeat_of


def _by_user_and_item(user: Ints, item: Ints, n_users: int, n_items: int) -> tuple[Ints, Ints, Ints]:
    """The rows in order of user and item, and their users and items."""
    # Sorting numbers that carry their row is several times quicker than argsort.
    keys = user.astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(user), dtype=np.int32)
    keys.sort()
    row = keys.astype(np.int32)
    keys >>= 32
    starts = offsets(np.bincount(keys, minlength=n_users)).astype(np.int32)
    matrix = sparse.csr_array((row, item[row].astype(np.int32, copy=False), starts), shape=(n_users, n_items))
    matrix.sort_indices()
    return matrix.data, keys.astype(np.int32), matrix.indices
