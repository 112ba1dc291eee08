"""A log at a glance, and searching it."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Bools, Ints
from detectcore.cache import stage
from detectcore.log.cells import Cells, as_text
from detectcore.log.model import DAY, RatingLog, timestamps

_MOST_BARS = 400
_SPANS = {"hour": DAY / 24, "day": DAY, "week": 7 * DAY, "4 weeks": 28 * DAY, "year": 365.25 * DAY}


@stage
def volume(log: RatingLog) -> tuple[str, pd.DataFrame]:
    """The span that gives a readable chart, and the `ratings` in each span from its `start`."""
    assert log.time is not None and log.period is not None
    first, last = log.period
    name = next((name for name, span in _SPANS.items() if last - first <= _MOST_BARS * span), "year")
    origin = first // DAY * DAY
    counts = np.bincount(((log.time - origin) / _SPANS[name]).astype(np.int64))
    return name, pd.DataFrame(
        {"start": timestamps(origin + _SPANS[name] * np.arange(len(counts))), "ratings": counts}
    )


@stage
def rating_counts(log: RatingLog) -> pd.Series[int]:
    """How often each rating was given, to one decimal."""
    return pd.Series(log.rating.round(1)).value_counts().sort_index()


@stage
def newest_first(log: RatingLog) -> Ints:
    """Positions; by user if the log has no times."""
    return (np.arange(len(log)) if log.time is None else np.argsort(-log.time)).astype(np.int32)


def search(log: RatingLog, words: str, lowest: float, highest: float) -> Ints:
    """The positions, newest first, of ratings in this range whose ids or other columns hold the words."""
    wanted = (log.rating >= lowest) & (log.rating <= highest)
    if words:
        found = (
            _holding(pa.array(log.users), words)[log.user] | _holding(pa.array(log.items), words)[log.item]
        )
        for column in log.source.other_columns if log.source else ():
            assert log.source is not None
            found |= _holding(log.source.table[column], words)[log.row]
        wanted &= found
    order = newest_first(log)
    return order if wanted.all() else order[wanted[order]]


def _holding(cells: Cells, words: str) -> Bools:
    return np.asarray(pc.match_substring(as_text(cells), words, ignore_case=True))
