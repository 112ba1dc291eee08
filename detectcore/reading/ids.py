"""A column of ids becomes codes into the sorted ids."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Bools, Ints, key_bits, offsets, ordered
from detectcore.kernels import kernel
from detectcore.log.cells import Cells, as_text, bytes_of, matches, may_hold, unguard

GROUPED_NUMBER = "[1-9][0-9]{0,2}(?:[,.'’ \xa0\u202f][0-9]{3})+"
_SPREADSHEET_DIGITS = 15
_SAMPLE_ROWS = 20_000
_PLACES = 64  # bytes of an id that the quick sort reads


class Coded(NamedTuple):
    ids: pa.Array
    """Distinct text, sorted."""
    codes: Ints
    """Each row's place in `ids`."""

    def names(self) -> pd.Index[str]:
        return pd.Index(pd.array(self.ids, dtype="str"))

    def rows_with(self, chosen: Bools) -> Ints:
        """The rows whose id is among the chosen ones."""
        return np.flatnonzero(chosen[self.codes]) if chosen.any() else np.empty(0, dtype=np.int64)

    def keeping(self, rows: Ints | Bools) -> Coded:
        """Only these rows, and only the ids that they use."""
        codes = self.codes[rows]
        used = np.zeros(len(self.ids), dtype=bool)
        used[codes] = True
        return Coded(self.ids.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[codes])

    def renamed(self, ids: Cells) -> Coded:
        """The same rows with each id replaced by its counterpart in `ids`, which may repeat."""
        merged = coded(ids)
        return Coded(merged.ids, merged.codes[self.codes])


def distinct(cells: Cells) -> tuple[pa.Array, Ints]:
    """The distinct cells as text, in no order, and each row's place among them."""
    if cells.null_count or not (pa.types.is_integer(cells.type) or pa.types.is_float64(cells.type)):
        cells = as_text(cells)
    encoded = pa.chunked_array(pc.dictionary_encode(cells)).combine_chunks()
    return as_text(encoded.dictionary).cast(pa.large_string()), encoded.indices.to_numpy()


def coded(cells: Cells) -> Coded:
    drawn = np.zeros(len(cells), dtype=bool)
    drawn[:: len(cells) // _SAMPLE_ROWS + 1] = True
    sample = cells.filter(drawn)
    # Hashing saves sorting the repeats, but with many different ids it takes longer than that.
    if len(pc.unique(as_text(sample))) < 0.95 * len(sample) or len(cells) < _SAMPLE_ROWS:
        text, codes = distinct(cells)
        ids, rank = _sorted(text)
        return Coded(ids, rank[codes])
    return _sorted(pa.chunked_array(as_text(cells)).cast(pa.large_string()).combine_chunks())


def _sorted(text: pa.Array) -> Coded:
    # NumPy sorts numbers twenty times as fast as Arrow sorts text, so Arrow only settles the ties.
    keys = _beginnings(*bytes_of(text), key_bits(len(text)))
    order = ordered(keys)
    text, keys = text.take(order), keys[order]
    first = _unlike_the_last(text)
    tied = first[1:] & (keys[1:] == keys[:-1])
    if tied.any():
        run = offsets(keys[1:] != keys[:-1])
        unsettled = np.flatnonzero(np.isin(run, run[1:][tied], kind="table"))
        settled = np.arange(len(text), dtype=np.int32)
        settled[unsettled] = unsettled[pc.sort_indices(text.take(unsettled))]
        text, order = text.take(settled), order[settled]
        first = _unlike_the_last(text)
    codes = np.empty(len(text), dtype=np.int32)
    codes[order] = np.cumsum(first, dtype=np.int32) - 1
    return Coded(text.filter(first), codes)


def _unlike_the_last(text: pa.Array) -> Bools:
    unlike = np.ones(len(text), dtype=bool)
    unlike[1:] = pc.not_equal(text[1:], text[:-1])
    return unlike


@kernel
def _beginnings(data: Ints, starts: Ints, bits: int) -> Ints:
    """Numbers of so many bits that ascend as the texts do. Each place is a digit of the bytes found there."""
    digit = np.zeros((_PLACES, 257), dtype=np.int64)  # 0 stands for a text that has ended
    for text in range(len(starts) - 1):
        own = data[starts[text] : starts[text + 1]]
        for place in range(min(len(own) + 1, _PLACES)):
            digit[place, own[place] + 1 if place < len(own) else 0] = 1
    base, places, room = np.ones(_PLACES, dtype=np.int64), 0, 1 << bits
    while places < _PLACES and 0 < digit[places].sum() <= room:
        base[places] = digit[places].sum()
        digit[places] = np.cumsum(digit[places]) - digit[places]
        room, places = room // base[places], places + 1
    keys = np.empty(len(starts) - 1, dtype=np.int64)
    for text in range(len(keys)):
        own, key = data[starts[text] : starts[text + 1]], 0
        for place in range(places):
            key = key * base[place] + (digit[place, own[place] + 1] if place < len(own) else 0)
        keys[text] = key
    return keys


def joined(parts: list[Coded]) -> Coded:
    """The parts' rows, end to end."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(part.ids) for part in parts[:-1])])
    codes = np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=True)])
    ids = pa.concat_arrays([part.ids for part in parts])
    return Coded(ids, codes).renamed(ids)


def plain(text: Cells, from_spreadsheet: bool) -> Cells:
    """Text without what saving and typing add to it: spaces around it, and guards against spreadsheets."""
    if pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.ascii_trim(text, " \t\r\n\0")
    else:
        text = pc.utf8_normalize(pc.utf8_trim(text, " \t\r\n\0\xa0\u3000\ufeff\u200b"), "NFC")
    if not from_spreadsheet:
        return text
    if pc.any(pc.starts_with(text, '="')).as_py():
        text = pc.replace_substring_regex(text, '^="([^"]*)"$', r"\1")
    return unguard(text)


def read_ids(cells: Cells, from_spreadsheet: bool) -> Coded:
    written = coded(cells)
    ids = written.ids
    if not (bare := plain(ids, from_spreadsheet)).equals(ids):
        ids = bare
    if len(ids) > 1 and all(pc.all(matches(part, r"\d+\.0|")).as_py() for part in (ids[-2:], ids)):
        ids = pc.utf8_slice_codeunits(ids, 0, -2)  # pandas writes whole numbers so when one is missing
    return written if ids is written.ids else written.renamed(ids)


def are_rounded(ids: pa.Array, in_full: bool = True) -> Bools:
    """Long numbers that a spreadsheet cut to a few digits, so that different ids became one.

    Without `in_full`, only those written with an exponent.
    """
    rounded = np.zeros(len(ids), dtype=bool)
    if may_hold(ids, "+"):
        rounded |= np.asarray(matches(ids, r"\d(?:[.,]\d+)?[eE]\+\d\d"))
    if not in_full:
        return rounded
    # Written out in full, they show by all ending in zeros. One in ten would by chance.
    long = np.flatnonzero(pc.greater(pc.binary_length(ids), _SPREADSHEET_DIGITS))
    cut = rf"[1-9]\d{{{_SPREADSHEET_DIGITS - 1}}}0+"
    if len(long) >= 6 and all(pc.all(matches(ids.take(some), cut)).as_py() for some in (long[:20], long)):
        rounded[long] = True
    return rounded


def grouped_example(ids: pa.Array) -> str | None:
    """An id such as "12,345", if a sample of the ids are all numbers written with thousands separators."""
    sample = ids[:: max(1, len(ids) // 100)]
    grouped = sample.filter(matches(sample, GROUPED_NUMBER))
    if len(grouped) and pc.all(matches(sample, rf"{GROUPED_NUMBER}|\d{{1,3}}")).as_py():
        return str(grouped[0].as_py())
    return None
