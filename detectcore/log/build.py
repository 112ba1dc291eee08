"""Columns of ids, ratings and times become a RatingLog."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from detectcore.arrays import Floats, Ints, mean_by, ordered
from detectcore.log.details import Detail
from detectcore.log.model import RatingLog


def coded_log(
    users: pd.Index[str],
    items: pd.Index[str],
    user: Ints,
    item: Ints,
    rating: Floats,
    time: Floats | None,
    scale: tuple[float, float],
    details: Mapping[str, Detail] | None = None,
) -> RatingLog:
    """A log from codes into the sorted `users` and `items`; its `row` points back into the arguments.

    Of a repeated pair the latest rating counts, or the mean where times tie or are absent.
    `details` have a code for each row of the arguments.
    """
    log = coded_log_with_repeats(users, items, user, item, rating, time, scale)[0]
    return replace(log, details={role: detail.keeping(log.row) for role, detail in (details or {}).items()})


def coded_log_with_repeats(
    users: pd.Index[str],
    items: pd.Index[str],
    user: Ints,
    item: Ints,
    rating: Floats,
    time: Floats | None,
    scale: tuple[float, float],
) -> tuple[RatingLog, Ints, Ints]:
    """As `coded_log`, with the rows that do not count and, for each, the row that counts in its place."""
    row = ordered(np.asarray(user, np.int64) * len(items) + item)
    user, item = np.asarray(user, np.int32)[row], np.asarray(item, np.int32)[row]
    again = np.flatnonzero((user[1:] == user[:-1]) & (item[1:] == item[:-1])) + 1
    rating = np.ascontiguousarray(rating, dtype=np.float64)
    time = None if time is None else np.ascontiguousarray(time, dtype=np.float64)

    is_again, repeated = np.zeros((2, len(row)), dtype=bool)
    is_again[again] = repeated[again] = repeated[again - 1] = True
    places = np.flatnonzero(repeated)
    first, rows = ~is_again[places], row[places]
    pair, moment = np.cumsum(first) - 1, np.zeros(len(rows)) if time is None else time[rows]
    latest = np.flatnonzero(moment == np.maximum.reduceat(moment, np.flatnonzero(first))[pair])
    # Sorting by rating too keeps the mean, to its last digit, independent of row order.
    latest = latest[np.lexsort((rating[rows[latest]], pair[latest]))]
    counting = rows[latest[np.diff(pair[latest], append=len(rows)) > 0]]
    replaced = rows != counting[pair]
    if len(again):
        row[places[first]] = counting
        row, user, item = row[~is_again], user[~is_again], item[~is_again]
    kept_rating = rating[row]
    means = mean_by(pair[latest], rating[rows[latest]], len(counting))
    kept_rating[places[first] - np.searchsorted(again, places[first])] = means
    time = None if time is None else time[row]
    log = RatingLog(users, items, user, item, kept_rating, time, (float(scale[0]), float(scale[1])), row)
    return log, rows[replaced], counting[pair[replaced]]
