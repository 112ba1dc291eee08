"""The rows that are no ratings, each with its cause."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Bools, Floats, Ints
from detectcore.errors import DetectcoreError
from detectcore.log.cells import as_text
from detectcore.reading.ids import Coded, are_rounded, plain
from detectcore.reading.options import ReadError, how_to
from detectcore.reading.sheet import Scan, Skipped

Fault = tuple[str, str, Ints]
"""A role, what is wrong with it, and in which rows."""
_SHOWN_CHARACTERS = 2000


def faults(
    user: Coded, item: Coded, rating: Floats, time: Floats | None, scale: tuple[float, float], legacy: bool
) -> Iterator[Fault]:
    for role, ids in (("user", user), ("item", item)):
        yield role, "is empty", ids.rows_with(np.asarray(pc.equal(ids.ids, "")))
        yield role, "id was rounded by a spreadsheet", ids.rows_with(are_rounded(ids.ids, in_full=not legacy))
    low, high = scale
    yield "rating", "is not a number", np.flatnonzero(np.isnan(rating))
    yield (
        "rating",
        f"is outside the scale {low:g} to {high:g}",
        np.flatnonzero((rating < low) | (rating > high)),
    )
    if time is not None:
        yield "time", "is not a date", np.flatnonzero(np.isnan(time))


def skip(scan: Scan, columns: Mapping[str, str], found: Iterator[Fault]) -> tuple[Bools, pd.DataFrame]:
    """Which rows are readable, and the others by their first fault. Empty rows are not worth a mention."""
    readable = np.ones(len(scan.lines), dtype=bool)
    readable[scan.misshapen] = False
    frames = [scan.damaged]
    for role, fault, rows in found:
        if len(rows := rows[readable[rows]]):
            readable[rows] = False
            frames.append(_described(scan, rows, role, columns[role], fault))
    skipped = pd.concat(frames).astype({"line": "int64", "cause": "str", "text": "str", "file": "int64"})
    skipped, kept = skipped.sort_values(["file", "line"], ignore_index=True), np.count_nonzero(readable)
    # Empty cells and unrated rows can be many. But when most rows are garbled, the file was misread.
    garbled = skipped[~skipped["cause"].str.contains("^no |scale")]
    if not kept or len(garbled) > kept:
        raise nothing_read(garbled if kept else skipped, columns)
    return readable, skipped[[*Skipped._fields, "file"]]


def _described(scan: Scan, rows: Ints, role: str, column: str, fault: str) -> pd.DataFrame:
    def describe(table: pa.Table) -> pa.Table:
        text = pc.binary_join_element_wise(
            *(as_text(cells).cast(pa.string()) for cells in table.columns), ", "
        )
        absent = pc.equal(plain(as_text(table[column]), scan.sheet.from_spreadsheet), "")
        cause = pc.if_else(absent, f"no {role}", f"the {role} {fault}")
        return pa.table({"cause": cause, "text": pc.utf8_slice_codeunits(text, 0, _SHOWN_CHARACTERS)})

    frame: pd.DataFrame = pa.concat_tables(scan.again(rows, describe, scan.sheet.columns)).to_pandas()
    frame = frame.assign(line=scan.lines[rows], file=scan.file_of(rows), role=role)
    return frame[frame["text"].str.contains(r"[^,\s]")]


def nothing_read(skipped: pd.DataFrame, columns: Mapping[str, str]) -> DetectcoreError:
    if skipped.empty:
        return DetectcoreError("The file has no rows of ratings. Export it again.")
    first = skipped[skipped["cause"] == skipped["cause"].mode()[0]].iloc[0]
    cause = (
        f"Most rows cannot be read. On line {first['line']:,} ({first['text'][:100]!r}): {first['cause']}."
    )
    role = first.get("role")
    if not isinstance(role, str) or "rounded" in first["cause"]:
        return DetectcoreError(f"{cause} Export the file again, with ids as text and cells in quotes.")
    if "scale" in first["cause"]:
        return ReadError(cause, "scale", f"Give the right scale with {how_to('scale', '1,10', (1, 10))}.")
    remedy = f"Choose another column with {how_to('columns', f'{role}=NAME', {role: 'NAME'})}"
    remedy += f", or do without times with {how_to('ignore_times')}." if role == "time" else "."
    return ReadError(f"{cause} The {role} was read from '{columns[role]}'.", "columns", remedy)
