"""An optional column becomes a Detail. A value that cannot be read links no one, and costs no rating."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Bools, Ints
from detectcore.log.cells import Cells, as_text, is_text, matches
from detectcore.log.details import EMAIL, GAP, IP, SIGNUP, TEXT, VERIFIED, Detail
from detectcore.reading.ids import are_rounded, coded, plain, read_ids
from detectcore.reading.options import ReadError, ReadOptions
from detectcore.reading.times import YEAR_1975, read_times

_BYTE = r"0*(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_IPV4 = rf"{_BYTE}(?:\.{_BYTE}){{3}}"
_IPV6 = r"(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|(?:[0-9a-f]{1,4}:){0,6}[0-9a-f]{0,4}::(?:[0-9a-f]{1,4}:?){0,7}"
ADDRESS = rf"(?i)\[?(?:(?:::ffff:)?{_IPV4}|{_IPV6})(?:[\]%/,; ].*|:\d+)?"
"""It may have a port, a zone, or the proxies that follow it."""
MAIL = r"(?:[^@]+@|@)?[^@\s]+\.[^@\s.\d][^@\s]+"
"""A mailbox, or only its domain."""
YES = r"true|t|yes|y|1|1[.,]0|x|verified(?:[ _](?:purchase|buyer))?|wahr|vrai|verdadero|ja|oui|sí"
NO = r"false|f|no|n|0|0[.,]0|unverified|not[ _]verified|falsch|faux|falso|nein|non"
_NOTHING = ["", "-", "--", "?", r"\N", "null", "(null)", "nil", "none", "nan", "nat", "na", "n/a", "#n/a"]
_NOTHING += ["<na>", "unknown", "undefined"]
_BLANKS = pa.array(
    {spelt for word in _NOTHING for spelt in (word, word.upper(), word.title())} | {"NaN", "NaT"}
)
_TEXT_START, _TEXT_END = 350, 150


def excerpts(cells: Cells) -> Cells:
    """Reviews as their wording is compared: of a long one the start and the end, where templates show."""
    text = pc.ascii_trim_whitespace(as_text(cells))
    if (pc.max(pc.binary_length(text)).as_py() or 0) <= _TEXT_START + _TEXT_END:
        return text
    start, end = pc.utf8_slice_codeunits(text, 0, _TEXT_START), pc.utf8_slice_codeunits(text, -_TEXT_END)
    joined = pc.binary_join_element_wise(start, end, pa.scalar(GAP, text.type))
    return pc.if_else(pc.less(pc.binary_length(joined), pc.binary_length(text)), joined, text)


def read_detail(role: str, cells: Cells, options: ReadOptions, from_spreadsheet: bool) -> tuple[Detail, int]:
    """The column, and how many of its cells could not be read."""
    if role == TEXT:
        text = cells.cast(pa.large_string())
        return Detail(np.where(_are_blank(text), -1, np.arange(len(text), dtype=np.int32)), text), 0
    if role == SIGNUP:
        return _signups(cells, options)
    written = read_ids(cells, from_spreadsheet)
    blank = _are_blank(written.ids)
    if role == VERIFIED:
        yes, no = (np.asarray(matches(written.ids, f"(?i){words}")) for words in (YES, NO))
        readable = yes | no
        detail = Detail(np.where(readable, yes, -1).astype(np.int32), pa.chunked_array([[False, True]]))
    else:
        pattern = {IP: ADDRESS, EMAIL: MAIL}.get(role)
        readable = np.asarray(matches(written.ids, pattern)) if pattern else ~are_rounded(written.ids)
        detail = _only(written.ids, readable & ~blank)
    return detail.keeping(written.codes), len(written.rows_with(~readable & ~blank))


def end_to_end(parts: Sequence[Detail | None], sizes: Sequence[int], role: str) -> Detail:
    """One column from those of several files, of which some may lack it."""
    if len(parts) == 1 and parts[0]:
        return parts[0]
    codes, chunks, start = [], [], 0
    for part, size in zip(parts, sizes, strict=True):
        codes.append(
            np.full(size, -1, np.int32) if part is None else np.where(part.codes < 0, -1, part.codes + start)
        )
        if part is not None:
            chunks.extend(part.values.chunks)
            start += len(part.values)
    values = pa.chunked_array(chunks)
    if role == TEXT:
        return Detail(np.concatenate(codes), values)
    return through(_sorted(values), np.concatenate(codes))


def through(detail: Detail, places: Ints) -> Detail:
    """`detail.keeping(places)`, where a place of -1 has no value."""
    return Detail(np.append(detail.codes, np.int32(-1))[places], detail.values)


def trimmed(detail: Detail) -> Detail:
    """Without the values that no rating has."""
    used = np.zeros(len(detail.values) + 1, dtype=bool)
    used[detail.codes] = True
    return through(_only(detail.values, used[:-1]), detail.codes)


def _only(values: Cells, kept: Bools) -> Detail:
    """A code for each of the values, or -1 if it is not kept."""
    codes = np.where(kept, np.cumsum(kept, dtype=np.int32) - 1, -1)
    return Detail(codes, pa.chunked_array(values if kept.all() else values.filter(kept)))


def _sorted(values: Cells) -> Detail:
    if is_text(values):
        distinct, codes = coded(values)
    else:
        codes, distinct = pd.factorize(np.asarray(values), sort=True)
    return Detail(codes.astype(np.int32), pa.chunked_array([distinct]))


def _are_blank(text: Cells) -> Bools:
    short = np.asarray(pc.less_equal(pc.binary_length(text), 12))  # or every review would be hashed
    blank = np.zeros(len(text), dtype=bool)
    blank[short] = pc.is_in(pc.utf8_trim_whitespace(text.filter(short)), _BLANKS)
    return blank


def _signups(cells: Cells, options: ReadOptions) -> tuple[Detail, int]:
    """Their own dates settle their order if they can, since they often come from another system."""
    try:
        seconds = read_times(cells, None, options.zones).seconds
    except ReadError:
        seconds = read_times(cells, options.date_order, options.zones).seconds
    seconds[seconds < YEAR_1975] = np.nan
    missing = plain(as_text(cells.filter(np.isnan(seconds))), from_spreadsheet=False)
    return _sorted(pa.array(seconds)), int(np.count_nonzero(~_are_blank(missing)))
