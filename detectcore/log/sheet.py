"""Rows and columns as a file holds them, before any has a meaning."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from detectcore.arrays import Ints
from detectcore.log.cells import text_frame
from detectcore.log.names import is_known_name

SAMPLE_ROWS = 2000
_PREVIEW_ROWS = 6
_VALUE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*|true|false", re.IGNORECASE)


class Skipped(NamedTuple):
    line: int
    cause: str
    text: str


@dataclass(frozen=True, eq=False)
class Sheet:
    sample: pa.Table
    """Rows from all over the file, to recognise columns by."""
    load: Callable[[list[str]], pa.Table]
    """Every row of the named columns."""
    lines: Ints
    has_header: bool = True
    from_spreadsheet: bool = False
    """Whether text may carry the guard against formulas."""
    damaged: Sequence[Skipped] = ()
    """Lines that could not be split into these columns."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: pa.Table, lines: Ints | None = None, **details: Any) -> Self:
        step = max(1, len(table) // SAMPLE_ROWS)
        # Taking batch by batch spares Arrow from joining whole columns first.
        batches = [batch.take(np.arange(0, len(batch), step)) for batch in table.to_batches()]
        lines = numbered(len(table)) if lines is None else lines
        return cls(pa.Table.from_batches(batches, table.schema), table.select, lines, **details)

    @property
    def columns(self) -> list[str]:
        return list(self.sample.column_names)

    @property
    def preview(self) -> pd.DataFrame:
        return text_frame(self.sample[:_PREVIEW_ROWS])


def numbered(count: int, first: int = 1) -> Ints:
    return np.arange(first, first + count, dtype=np.int32)


def find_header(rows: Sequence[Sequence[str]]) -> int | None:
    """Which of a file's first rows names the columns. Titles and empty rows may stand above it."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    widths = [len(row) for row in filled if len(row) > 1]
    usual = np.median(widths) if widths else 1
    header, most = None, -1
    for index, row in enumerate(filled):
        if len(row) < usual:
            continue
        known, has_values = sum(map(is_known_name, row)), any(map(_VALUE.fullmatch, row))
        if has_values and known < min(3, len(row)):
            if header is not None or len(row) > 2 or not known:
                break
        elif known > most:
            header, most = index, known
    else:  # words all the way down, as in thumbs or labels: only known names mark a header
        return header if most > 0 else None
    return header


def column_names(header: Sequence[object]) -> list[str]:
    """
    >>> column_names(["a", "", "a"])
    ['a', 'column 2', 'a (3)']
    """
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)
