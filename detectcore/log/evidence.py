"""From a log's ratings back to the rows of its file. `log` comes from `read_log`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Ints
from detectcore.log.model import RatingLog
from detectcore.log.source import Source


def source_of(log: RatingLog) -> Source:
    if log.source is None:
        raise ValueError("The log was not read from a file.")
    return log.source


def rows_behind(log: RatingLog, positions: Ints) -> Ints:
    """The rows of these ratings and of their repeats, which would count again if left in the file."""
    source, rows = source_of(log), log.row[positions]
    return np.union1d(rows, source.repeat_rows[np.isin(source.repeat_of, rows)])


def rows_of_users(log: RatingLog, users: Ints) -> Ints:
    """Every row of these users: repeats, rows outside the period and skipped rows too."""
    source = source_of(log)
    theirs = pc.is_in(source.left_out_users, pa.array(log.users.take(users), pa.large_string()))
    return np.union1d(rows_behind(log, log.ratings_by(users)), source.left_out_rows[np.asarray(theirs)])
