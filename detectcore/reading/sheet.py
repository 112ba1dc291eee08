"""Rows and columns as a file holds them, before any has a meaning."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Ints, offsets
from detectcore.kernels import map_each
from detectcore.log.cells import as_text, cell_text, take, text_frame
from detectcore.reading.headers import column_names, find_header

READING = "Reading the log"
SAMPLE_ROWS = 2000
MAX_COLUMNS = 5000
_SAMPLED_BLOCKS = 8
_PREVIEW_ROWS = 6


class Skipped(NamedTuple):
    line: int
    cause: str
    text: str


class Rows(NamedTuple):
    """A stretch of a file. Lines count from its own start."""

    table: pa.Table
    lines: Ints
    length: int
    """In lines."""
    damaged: Sequence[Skipped] = ()
    """Lines that could not be split into these columns. The table may hold them as they were written."""

    @classmethod
    def of(cls, table: pa.Table) -> Self:
        return cls(table, numbered(len(table)), len(table))

    def select(self, columns: list[str]) -> Self:
        return self._replace(table=self.table.select(columns))


Block = Callable[[list[str]], Rows]
"""Reads the named columns of one stretch."""


@dataclass(frozen=True, eq=False)
class Sheet:
    sample: pa.Table
    """Rows from all over the file, none of them empty, to recognise columns by."""
    blocks: Sequence[Block]
    has_header: bool = True
    from_spreadsheet: bool = False
    """Whether text may carry the guard against formulas."""
    from_workbook: bool = False
    notes: tuple[str, ...] = ()
    files: Mapping[int, str] = field(default_factory=lambda: {0: "the file"})
    """The name of each file, under the number of its first block."""

    @classmethod
    def of(cls, table: pa.Table, lines: Ints | None = None, **details: Any) -> Self:
        whole = Rows.of(table) if lines is None else Rows.of(table)._replace(lines=lines)
        return cls(sampled(table), [whole.select], **details)

    @classmethod
    def in_blocks(cls, blocks: Sequence[Block], columns: list[str], **details: Any) -> Self:
        return cls(
            sampled(concatenated([block(columns).table for block in spread(blocks)])), blocks, **details
        )

    @property
    def columns(self) -> list[str]:
        return list(self.sample.column_names)

    @property
    def preview(self) -> pd.DataFrame:
        return text_frame(self.sample[:_PREVIEW_ROWS])

    def column(self, given: str | int) -> str | None:
        """The column of this name, in any case, or at this position from 1."""
        names = self.columns
        alike = [name for name in names if name.casefold() == str(given).strip().casefold()]
        if isinstance(given, str) and alike:
            return given if given in names else alike[0]
        return names[int(given) - 1] if str(given).isdecimal() and 1 <= int(given) <= len(names) else None

    def load(self, columns: list[str], reduce: Callable[[pa.Table], pa.Table] = lambda table: table) -> Scan:
        """Every row of these columns. `reduce` sees each block before the next is read."""

        def read(block: Block) -> Rows:
            rows = block(columns)
            return rows._replace(table=reduce(rows.table))

        blocks = map_each(read, self.blocks, READING)
        starts = offsets(np.array([len(rows.lines) for rows in blocks]))
        lines, damaged, misshapen, file, above = [], [], [np.empty(0, np.int64)], -1, 0
        for number, rows in enumerate(blocks):
            if number in self.files:
                file, above = file + 1, 0
            lines.append(rows.lines + np.int32(above))
            if rows.damaged:
                damaged += [(line + above, *rest, file) for line, *rest in rows.damaged]
                among = np.isin(rows.lines, [each.line for each in rows.damaged])
                misshapen.append(starts[number] + np.flatnonzero(among))
            above += rows.length
        table, faulty = concatenated([rows.table for rows in blocks]), [*Skipped._fields, "file"]
        return Scan(
            self,
            table,
            np.concatenate(lines),
            starts,
            pd.DataFrame(damaged, columns=faulty),
            np.concatenate(misshapen),
        )


@dataclass(frozen=True, eq=False)
class Scan:
    """What one pass over a sheet found."""

    sheet: Sheet
    table: pa.Table
    lines: Ints
    """The line of its file on which each row starts."""
    starts: Ints
    """The first row of each block, and then the number of rows."""
    damaged: pd.DataFrame
    """line, cause, text, and the file's number in the sheet."""
    misshapen: Ints
    """The rows of `table` that are damaged."""

    @property
    def whole_bytes(self) -> float:
        """About what all the columns would take."""
        return float(self.sheet.sample.nbytes / max(1, len(self.sheet.sample)) * len(self.lines))

    def file_of(self, rows: Ints) -> Ints:
        return np.searchsorted(self.starts[list(self.sheet.files)], rows, side="right") - 1

    def again(
        self, rows: Ints | None, reduce: Callable[[pa.Table], pa.Table], columns: list[str]
    ) -> list[pa.Table]:
        """These ascending rows, or every row, from only the blocks that hold them."""
        cuts = self.starts if rows is None else np.searchsorted(rows, self.starts)

        def read(block: int) -> pa.Table:
            table = self.sheet.blocks[block](columns).table
            if rows is not None:
                table = take(table, rows[cuts[block] : cuts[block + 1]] - self.starts[block])
            return reduce(table)

        wanted = np.flatnonzero(np.diff(cuts)).tolist()
        return map_each(read, wanted, "Reading the file's rows") or [
            reduce(self.sheet.sample[:0].select(columns))
        ]


def spread[Value](blocks: Sequence[Value]) -> list[Value]:
    """A few of the blocks, from the first to the last."""
    return [blocks[at] for at in np.unique(np.linspace(0, len(blocks) - 1, _SAMPLED_BLOCKS).astype(int))]


def sampled(table: pa.Table) -> pa.Table:
    drawn = np.random.default_rng(0).choice(len(table), min(len(table), SAMPLE_ROWS), replace=False)
    sample = take(table, np.union1d(drawn, np.arange(min(len(table), 2 * _PREVIEW_ROWS))))
    filled = np.zeros(len(sample), dtype=bool)
    for cells in sample.columns:
        filled |= np.asarray(pc.match_substring_regex(as_text(cells), r"\S"))
    return sample.filter(filled)


def concatenated(tables: list[pa.Table]) -> pa.Table:
    """The tables end to end. A column whose type differs among them becomes text."""
    kinds = defaultdict(set)
    for schema in {table.schema for table in tables}:
        for column in schema:
            kinds[column.name].add(column.type)
    mixed = {name for name, found in kinds.items() if len(found - {pa.null()}) > 1}

    def evened(table: pa.Table) -> pa.Table:
        for name in mixed.intersection(table.column_names):
            table = table.set_column(
                table.column_names.index(name), name, as_text(table[name]).cast(pa.large_string())
            )
        return table

    return pa.concat_tables(map(evened, tables), promote_options="default")


def rows_sheet(rows: list[list[Any]], from_spreadsheet: bool) -> Sheet:
    """A Sheet from lists of cells, which may start with titles and a header."""
    header = find_header([list(map(cell_text, row)) for row in rows[:200]])
    start, width = 0 if header is None else header + 1, max(map(len, rows), default=0)
    given = [] if header is None else list(map(cell_text, rows[header]))
    names = column_names(text_column(given + [""] * (width - len(given))).to_pylist())
    cells = [[cell_text(row[at]) if at < len(row) else "" for row in rows[start:]] for at in range(width)]
    table, lines = pa.table(list(map(text_column, cells)), names), numbered(len(rows) - start, start + 1)
    return Sheet.of(table, lines, has_header=header is not None, from_spreadsheet=from_spreadsheet)


def text_column(cells: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(cells, pa.string())
    except UnicodeEncodeError:  # half an emoji, where an export cut a review short
        return pa.array([cell and cell.encode(errors="replace") for cell in cells], pa.string())


def flattened(table: pa.Table) -> pa.Table:
    """Give each field of a nested record a column of its own, and every column a type that can be sliced."""
    while any(pa.types.is_struct(column.type) for column in table.schema):
        table = table.flatten()
    plain = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    columns = [cells.cast(plain[cells.type]) if cells.type in plain else cells for cells in table.columns]
    return pa.table(columns, column_names(table.column_names))


def numbered(count: int, first: int = 1) -> Ints:
    return np.arange(first, first + count, dtype=np.int32)
