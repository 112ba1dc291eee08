"""The one CSV writer: UTF-8, with no cell that a spreadsheet would run as a formula."""

from collections.abc import Collection, Mapping
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from detectcore.log.cells import Cells, as_text, guard

_ROWS_AT_ONCE = 1 << 18


def write_csv(table: pd.DataFrame | pa.Table, stream: IO[bytes], as_written: Collection[str] = ()) -> None:
    """Write a header and the rows. Lists are joined with "; ", and times are ISO 8601.

    `as_written` names columns of a file's own text, in which a cell such as -10 is a number.
    """
    if isinstance(table, pd.DataFrame):
        table = pa.Table.from_pandas(table, preserve_index=False)
    names = guard(pa.array(table.column_names, pa.string())).to_pylist()
    for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        rows = table.slice(start, _ROWS_AT_ONCE)
        cells = [
            _cells(column, name in as_written)
            for name, column in zip(rows.column_names, rows.columns, strict=True)
        ]
        pyarrow.csv.write_csv(
            pa.table(cells, names), stream, pyarrow.csv.WriteOptions(include_header=start == 0)
        )


def write_labels(labels: Mapping[str, bool], stream: IO[bytes]) -> None:
    """The label file that `read_labels` reads."""
    users = sorted(labels)
    verdicts = ["attacker" if labels[user] else "genuine" for user in users]
    write_csv(pa.table({"user": users, "label": verdicts}), stream)


def _cells(column: Cells, as_written: bool) -> Cells:
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return column
    if pa.types.is_timestamp(kind):
        return _times(column)
    if pa.types.is_list(kind) and pa.types.is_string(kind.value_type):
        column = pc.binary_join(column, "; ")
    return guard(as_text(column), keep_numbers=as_written)


def _times(column: Cells) -> Cells:
    """Arrow would need the system's zone files to write a zone, even UTC. pandas brings its own."""
    zone, utc = column.type.tz, column.cast(pa.timestamp(column.type.unit))
    seconds = utc.cast(pa.timestamp("s"), safe=False)
    utc = seconds if seconds.cast(utc.type).equals(utc) else utc
    if zone is None:
        return utc
    if zone == "UTC":
        return pc.binary_join_element_wise(utc.cast(pa.string()), "Z", "")
    return pa.array(utc.to_pandas().dt.tz_localize("UTC").dt.tz_convert(zone).astype("str"))
