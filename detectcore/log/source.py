"""What a log remembers of its file: the evidence that detectors never read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from detectcore.arrays import Ints
from detectcore.log.cells import take


@dataclass(frozen=True, eq=False)
class FileRead:
    """How one of a log's files was read, under its own column names."""

    name: str
    first_row: int
    """In `Source.table`."""
    preview: pd.DataFrame
    roles: Mapping[str, str]
    order_assumed: bool
    """Whether no name told the user column from the item column."""
    date_order: str | None = None
    """The order in which its dates were read; None where they need none, as in ISO form."""


@dataclass(frozen=True, eq=False)
class SideTable:
    """How a table of accounts or of items was joined."""

    name: str
    preview: pd.DataFrame
    id_column: str
    roles: Mapping[str, str]
    """The column read for each optional role and link."""
    rows: int
    unmatched: int
    """Its ids that the log lacks."""
    missing: int
    """The log's ids that it lacks."""


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    columns: tuple[str, ...]
    roles: Mapping[str, str]
    """The column read as "user", "item", "rating" and, where there is one, "time"; then for each optional
    role and link that the log's own files hold, under its key in `RatingLog.details`."""
    load_table: Callable[[], pa.Table]
    lines: Ints
    """The line of the file (from 1) on which each row of `table` starts."""
    skipped: pd.DataFrame
    """A row for each line that is not a rating: line, cause, text."""
    repeat_rows: Ints
    """Rows of `table` that do not count, because their user rated their item again."""
    repeat_of: Ints
    """For each of `repeat_rows`, the row that counts in its place."""
    notes: tuple[str, ...] = ()
    """What the reader assumed, in plain words."""
    files: tuple[FileRead, ...] = ()
    has_header: bool = True
    side_tables: Mapping[str, SideTable] = field(default_factory=dict)
    """Under "accounts" and "items"."""
    unreadable: Mapping[str, int] = field(default_factory=dict)
    """For each optional role and link that has some, the values that could not be read."""
    load_rows: Callable[[Ints, Sequence[str] | None], pa.Table] | None = None
    """Reads ascending rows, and at least these columns, where `table` is too large to keep."""
    period: tuple[str | None, str | None] | None = None
    """The chosen period."""
    whole_period: tuple[float, float] | None = None
    """The first and the last rating's time, whatever period was chosen."""
    outside_period: int = 0
    """How many ratings the chosen period left out."""
    left_out_rows: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int32))
    """Rows of `table` that were skipped or fall outside the chosen period."""
    left_out_users: pa.Array = field(default_factory=lambda: pa.array([], pa.large_string()))
    """The user id of each of `left_out_rows`."""

    @cached_property
    def table(self) -> pa.Table:
        """Every row below the header, skipped ones too, with all columns as written. Loaded when needed."""
        return self.load_table()

    @property
    def other_columns(self) -> list[str]:
        """All but the user, item, rating and time. Those with an optional role are among them."""
        main = [self.roles.get(role) for role in ("user", "item", "rating", "time")]
        return [column for column in self.columns if column not in main]

    def take(self, rows: Ints, columns: Sequence[str] | None = None) -> pa.Table:
        """These rows of `table`."""
        if self.load_rows is None or "table" in vars(self):
            table = self.table
        else:
            wanted, rows = np.unique(rows, return_inverse=True)
            table = self.load_rows(wanted, columns)
        return take(table if columns is None else table.select(list(columns)), rows)

    def file_of(self, rows: Ints) -> list[str]:
        """The name of the file that each row came from."""
        names, starts = [file.name for file in self.files], [file.first_row for file in self.files]
        return list(np.array(names, dtype=object)[np.searchsorted(starts, rows, side="right") - 1])
