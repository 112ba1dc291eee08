"""Cells as text, and the guard that keeps a spreadsheet from running one as a formula."""

import json
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Ints

Cells = Any
"""An Arrow array or chunked array."""

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_RISKY = "-=+@'\t\r"
_RISKY_START = f"[{_RISKY}]"
# A spreadsheet that splits on semicolons or tabs loses track of the quotes, so a line break starts a cell.
_BREAK, _FORMULA = "[;\t\r\n]", "['\"]*[-=+@]"


def guard(cells: Cells, keep_numbers: bool = False) -> Cells:
    """Put `'` wherever a cell could start like a formula. `keep_numbers` spares text such as "-10".

    >>> guard(pa.array(["=1+1", "'a", "b", "ok;=1+1;x"])).to_pylist()
    ["'=1+1", "''a", 'b', "ok;'=1+1;x"]
    """
    if pc.any(pc.match_substring_regex(cells, _BREAK + _FORMULA)).as_py():
        cells = pc.replace_substring_regex(cells, f"({_BREAK})({_FORMULA})", r"\1'\2")
    starts = pc.binary_slice(cells.cast(pa.large_binary()), 0, 1)
    if not pc.any(pc.is_in(starts, pa.array(list(_RISKY), pa.large_binary()))).as_py():
        return cells
    guarded = pc.replace_substring_regex(cells, f"^({_RISKY_START})", r"'\1", max_replacements=1)
    return pc.if_else(matches(cells, rf"{NUMBER}|[-+]\d+,\d+"), cells, guarded) if keep_numbers else guarded


def unguard(cells: Cells) -> Cells:
    """The exact inverse of `guard`."""
    if not may_hold(cells, "'"):
        return cells
    if pc.any(pc.starts_with(cells, "'")).as_py():
        guarded = pc.match_substring_regex(cells, f"^'{_RISKY_START}")
        cells = pc.if_else(guarded, pc.utf8_slice_codeunits(cells, 1), cells)
    if pc.any(pc.match_substring_regex(cells, f"{_BREAK}'{_FORMULA}")).as_py():
        cells = pc.replace_substring_regex(cells, f"({_BREAK})'({_FORMULA})", r"\1\2")
    return cells


def may_hold(text: Cells, character: str) -> bool:
    """False only if no cell has this ASCII character. It is many times quicker than a search by cell."""
    buffers = (chunk.buffers()[2] or b"" for chunk in pa.chunked_array(text).chunks)
    return any(ord(character) in np.frombuffer(data, np.uint8) for data in buffers)


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def matches(text: Cells, pattern: str) -> Cells:
    """Whether each whole cell fits the pattern."""
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def as_text(cells: Cells) -> Cells:
    """Cells of any type as text, with "" for a missing one."""
    if pa.types.is_floating(cells.type):  # Arrow would write a long whole number with an exponent
        cells = pc.if_else(pc.is_nan(cells), None, cells.cast(pa.float64()))
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 2.0**53))
        digits = pc.if_else(whole, cells, None).cast(pa.int64()).cast(pa.string())
        cells = pc.coalesce(digits, cells.cast(pa.string()))
    elif not is_text(cells):
        try:
            cells = cells.cast(pa.large_string())
        except pa.ArrowException:  # lists, records and raw bytes
            cells = pa.array(map(cell_text, cells.to_pylist()), pa.large_string())
    return cells.fill_null("") if cells.null_count else cells


def cell_text(value: object) -> str:
    """One Python value as a file would spell it."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if (
        isinstance(value, float) and value.is_integer()
    ):  # a spreadsheet keeps 15 digits, and so shows longer ones
        return str(int(value)) if abs(value) < 1e15 else np.format_float_scientific(value, trim="-")
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)


def take(table: pa.Table, rows: Ints) -> pa.Table:
    """`table.take(rows)`, without the copy of whole columns that Arrow makes for it."""
    wanted, place = np.unique(rows, return_inverse=True)
    chosen = np.zeros(len(table), dtype=bool)
    chosen[wanted] = True
    return table.filter(chosen).take(place) if len(table) else table


def text_frame(table: pa.Table) -> pd.DataFrame:
    """A table as a frame of text, for showing."""
    return pd.DataFrame({name: pd.array(as_text(table[name]), dtype="str") for name in table.column_names})


def bytes_of(texts: pa.Array) -> tuple[Ints, Ints]:
    """For a kernel: all the bytes, and where each text starts and the last ends."""
    texts = texts.cast(pa.large_string()).fill_null("")
    _, bounds, data = texts.buffers()
    starts = np.frombuffer(bounds, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8), starts
