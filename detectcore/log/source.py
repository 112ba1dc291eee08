"""What a log remembers of its file: the evidence that detectors never read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import pyarrow as pa

from detectcore.arrays import Ints


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    columns: tuple[str, ...]
    roles: Mapping[str, str]
    """The column read as "user", "item", "rating" and, where there is one, "time"."""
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

    @cached_property
    def table(self) -> pa.Table:
        """Every data row with all its columns, as written, in file order. Loaded when first needed."""
        return self.load_table()

    @property
    def other_columns(self) -> list[str]:
        return [column for column in self.columns if column not in self.roles.values()]
