"""Copies of a log with more ratings or fewer. Newcomers get ids and cells that look like everyone else's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from detectcore.arrays import Bools, Ints
from detectcore.attacks.cells import details_with
from detectcore.attacks.habits import NewRatings
from detectcore.attacks.ids import unused_ids
from detectcore.log.model import RatingLog

Pattern = tuple[RatingLog, list[str]]
"""A log with an honest pattern in it, and the items involved."""


class Extended(NamedTuple):
    log: RatingLog
    user_code: Ints
    """The new code of each old one, and of each code past the last."""
    item_code: Ints
    added: Ints
    """The positions of the added ratings."""


def joined(parts: Sequence[NewRatings]) -> NewRatings:
    return NewRatings(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def extended(
    log: RatingLog, more: NewRatings, random: Generator, cells: pd.DataFrame | None = None
) -> Extended:
    """The log and these ratings, with no source file. Of a repeated pair, the first stays.

    `cells` sets optional columns, by role, for the rows of `more` in its index. The rest are made up.
    """
    users, user_code = _with_newcomers(log.users, more.user, random)
    items, item_code = _with_newcomers(log.items, more.item, random)
    old = user_code[log.user] * len(items) + item_code[log.item]
    new, chosen = np.unique(user_code[more.user] * len(items) + item_code[more.item], return_index=True)
    place = np.searchsorted(old, new)
    fresh = old[np.minimum(place, len(old) - 1)] != new
    place, chosen = place[fresh], chosen[fresh]
    user, item = np.divmod(np.insert(old, place, new[fresh]), len(items))
    given = (pd.DataFrame() if cells is None else cells).reindex(chosen)
    copy = RatingLog(
        users=users,
        items=items,
        user=user.astype(np.int32),
        item=item.astype(np.int32),
        rating=np.insert(log.rating, place, more.rating[chosen]),
        time=None if log.time is None else np.insert(log.time, place, more.time[chosen]),
        scale=log.scale,
        row=np.arange(len(user)),
        details=details_with(log, place, NewRatings._make(column[chosen] for column in more), given, random),
    )
    return Extended(copy, user_code, item_code, place + np.arange(len(place)))


def with_ratings(
    log: RatingLog, more: NewRatings, items: Ints, random: Generator, cells: pd.DataFrame | None = None
) -> Pattern:
    copy = extended(log, more, random, cells)
    return copy.log, list(copy.log.items.take(np.unique(copy.item_code[items])))


def subset(log: RatingLog, kept: Bools | Ints) -> RatingLog:
    """These ratings, in ascending position, without the users and items that are left with none."""
    log = log.keeping(kept)
    users, items = log.user_count > 0, log.item_count > 0
    user, item = (np.cumsum(has, dtype=np.int32) - 1 for has in (users, items))
    return replace(
        log, users=log.users[users], items=log.items[items], user=user[log.user], item=item[log.item]
    )


def _with_newcomers(ids: pd.Index[str], codes: Ints, random: Generator) -> tuple[pd.Index[str], Ints]:
    count = int(codes.max(initial=0)) + 1 - len(ids)
    if count <= 0:
        return ids, np.arange(len(ids))
    names = pd.Index(sorted(unused_ids(ids, count, random)), dtype="str")
    order = np.insert(np.arange(len(ids)), ids.searchsorted(names), len(ids) + np.arange(count))
    code = np.empty_like(order)
    code[order] = np.arange(len(order))
    random.shuffle(code[len(ids) :])  # or a group's members would have neighbouring ids
    return ids.append(names).take(order), code
