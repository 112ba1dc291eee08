"""The way back from a case to the analyst's own file."""

import numpy as np
import pandas as pd

from detectcore.arrays import Ints
from detectcore.log.cells import text_frame
from detectcore.log.details import LINK, SIGNUP
from detectcore.log.model import RatingLog, timestamps
from detectcore.log.twins import main_listing
from detectcore.methods.result import Result

_OWN_COLUMNS = "user", "item", "rating", "item_mean", "time"


def listings(result: Result) -> Ints:
    """For each item of the file, the item that the method saw in its place."""
    return main_listing(result.log) if result.settings.merge_twins else np.arange(result.log.n_items)


def positions_of_pairs(log: RatingLog, users: Ints, items: Ints) -> Ints:
    """The position of each user's rating of an item; -1 where there is none, or a code is -1."""
    theirs = log.ratings_by(np.unique(users[users >= 0]))
    pairs = np.append(log.user[theirs].astype(np.int64) * log.n_items + log.item[theirs], -1)
    wanted = users.astype(np.int64) * log.n_items + items
    place = np.searchsorted(pairs[:-1], wanted)
    return np.where((pairs[place] == wanted) & (users >= 0) & (items >= 0), np.append(theirs, -1)[place], -1)


def as_analysed_positions(log: RatingLog, analysed: RatingLog, positions: Ints) -> Ints:
    """For positions in a file's log: those of the ratings that the method sees in their place."""
    if analysed is log:
        return positions
    return positions_of_pairs(analysed, log.user[positions], main_listing(log)[log.item[positions]])


def positions_in_file(result: Result, ratings: Ints) -> Ints:
    """Ratings of the analysed log as positions in `result.log`, with their copies under twin listings."""
    positions = result.log.ratings_by(np.unique(result.task.log.user[ratings]))
    return positions[np.isin(as_analysed_positions(result.log, result.task.log, positions), ratings)]


def other_columns(log: RatingLog, positions: Ints, unread_only: bool = False) -> pd.DataFrame:
    """The file's columns beyond the main four, as text, a row for each of these ratings."""
    names = log.source.other_columns if log.source else []
    if log.source and unread_only:
        names = [name for name in names if name not in log.source.roles.values()]
    if log.source is None or not names:
        return pd.DataFrame(index=range(len(positions)))
    return text_frame(log.source.take(log.row[positions], names))


def column_of(log: RatingLog, role: str) -> str:
    """The name under which `rating_rows` shows an optional column."""
    name = log.source.roles.get(role) if log.source else None
    return f"{name} (file)" if name in _OWN_COLUMNS else name or role.removeprefix(LINK)


def rating_rows(log: RatingLog, positions: Ints) -> pd.DataFrame:
    """`log.to_frame` of these ratings, with each item's mean and the other columns, side tables too."""
    rows, mean = log.to_frame(positions), log.item_mean[log.item[positions]]
    rows.insert(3, "item_mean", log.scale[0] + (mean - 1) / 4 * (log.scale[1] - log.scale[0]))
    # A large Parquet file takes seconds to give up a few cells, so there the log's own copy is shown.
    is_large = log.source is not None and log.source.load_rows is not None
    others = other_columns(log, positions, unread_only=is_large).rename(
        columns={name: f"{name} (file)" for name in _OWN_COLUMNS}
    )
    for role, detail in log.details.items():
        if (name := column_of(log, role)) not in (*others, *rows):
            values = detail.at(positions).to_pandas()
            others[name] = timestamps(values.to_numpy(float)) if role == SIGNUP else values
    return pd.concat([rows, others], axis=1)


def in_time_order(log: RatingLog, positions: Ints) -> Ints:
    return positions if log.time is None else positions[np.argsort(log.time[positions], kind="stable")]
