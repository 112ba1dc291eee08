"""Sorting a table on the server. The browser holds one page, and would sort only that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from detectcore.arrays import Ints
from detectcore.progress import report

Rows = Callable[[Any], pd.DataFrame]
"""From a slice of a table's rows, or an array of their positions, to those rows."""
Columns = Mapping[str, Callable[[], Any]]
"""Quick ways to some whole columns, or to values that sort as they do."""

_ROWS_AT_ONCE = 50_000
_SAMPLE = 50


@dataclass
class Sorting:
    """What one table of one tab is sorted by."""

    column: str | None = None
    descending: bool = False
    _sorted: tuple[Any, Ints] | None = field(default=None, repr=False)

    @staticmethod
    def of(key: str) -> Sorting:
        sorting: Sorting = st.session_state.setdefault(f"{key}-sorting", Sorting())
        return sorting

    def cycle(self, column: str, highest_first: bool) -> None:
        """A click on a header: one way, then the other, then the table's own order again."""
        if column != self.column:
            self.column, self.descending = column, highest_first
        elif self.descending == highest_first:
            self.descending = not highest_first
        else:
            self.column = self._sorted = None

    def page(self, rows: Rows, total: int, page: slice, quick: Columns) -> pd.DataFrame:
        if self.column is None or not total:
            return rows(page)
        sample = rows(np.linspace(0, total - 1, min(total, _SAMPLE)).astype(int))
        if self.column not in sample:
            return rows(page)
        # A long table is sorted again only once it is seen to have changed.
        state = self.column, self.descending, total, sample.to_csv(index=False)
        if total <= _ROWS_AT_ONCE / 10 or self._sorted is None or self._sorted[0] != state:
            whole = quick[self.column]() if self.column in quick else _column(rows, total, self.column)
            self._sorted = state, sorted_positions(whole, self.descending)
        return rows(self._sorted[1][page])


def sorted_positions(values: Any, descending: bool) -> Ints:
    """Ties keep their order, blanks come last, and a file's numbers, which are held as text, sort as numbers.

    >>> sorted_positions(["9", None, "10", "", "9"], descending=True).tolist()
    [2, 0, 4, 1, 3]
    """
    column = pd.Series(values).reset_index(drop=True)
    if pd.api.types.is_string_dtype(column.dtype):
        column = column.astype("str").replace("", None)
        if column.dropna().str.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?").all():
            column = column.astype(float)
    return column.sort_values(ascending=not descending, kind="stable").index.to_numpy()


def _column(rows: Rows, total: int, name: str) -> Any:
    parts = []
    for start in range(0, total, _ROWS_AT_ONCE):
        report("Sorting the table", start / total)
        parts.append(rows(slice(start, min(start + _ROWS_AT_ONCE, total)))[name].copy())
    return pd.concat(parts)
