"""Columns of ids, ratings and times become a RatingLog."""

from typing import Any

import numpy as np
import pandas as pd

from detectcore.arrays import Floats, Ints, mean_by
from detectcore.log.model import RatingLog


def build_log(
    user_ids: Any, item_ids: Any, rating: Floats, time: Floats | None, scale: tuple[float, float] = (1, 5)
) -> RatingLog:
    """A log from one text id, rating and time (seconds since 1970) for each row, in any order."""
    user, users = pd.factorize(pd.Index(user_ids, dtype="str"), sort=True)
    item, items = pd.factorize(pd.Index(item_ids, dtype="str"), sort=True)
    return coded_log(pd.Index(users), pd.Index(items), user, item, rating, time, scale)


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
    pair = user.astype(np.int64) * len(items) + item
    order = np.argsort(pair) if time is None else np.lexsort((time, pair))
    pair, rating = pair[order], np.asarray(rating, dtype=np.float64)[order]
    last = np.diff(pair, append=-1) != 0
    run = np.cumsum(last) - last
    row = order[last]
    latest = slice(None) if time is None else time[order] == time[row][run]
    return RatingLog(
        users=users,
        items=items,
        user=user[row].astype(np.int32),
        item=item[row].astype(np.int32),
        rating=mean_by(run[latest], rating[latest], len(row)),
        time=None if time is None else time[row].astype(np.float64),
        scale=(float(scale[0]), float(scale[1])),
        row=row,
    )
