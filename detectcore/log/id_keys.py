"""Sorting millions of ids by turning the start of each into a number.

Each character position gets only as many values as occur there, so a shared prefix costs nothing and a
digit costs under four bits. The number and the row share 64 bits, which NumPy sorts with vector instructions.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from detectcore.arrays import Ints, offsets
from detectcore.kernels import kernel
from detectcore.log.threads import gathered, sort_in_place

_POSITIONS = 128
_ENDED = 0  # sorts before every byte; byte b is symbol b + 1


def rank_by_start(text: pa.ChunkedArray) -> tuple[Ints, Ints, bool]:
    """Each row's rank, a row of each rank, and whether rows of equal rank are sure to have equal text."""
    chunks = [chunk for chunk in text.chunks if len(chunk)]
    seen = np.zeros((_POSITIONS + 1, 257), dtype=np.bool_)
    for chunk in chunks:
        _note_symbols(*_bytes_of(chunk), seen)
    seen[:, _ENDED] = np.logical_or.accumulate(seen[:, _ENDED])
    row_bits = len(text).bit_length()
    sizes = seen[:_POSITIONS].sum(axis=1)
    used = int(np.searchsorted(np.cumsum(np.log2(sizes)), 63.99 - row_bits))
    place_values = np.cumprod([1, *sizes[:used][::-1]])
    worth = np.maximum(np.cumsum(seen[:used], axis=1) - 1, 0) * place_values[-2::-1, None]
    worth, exact = worth.astype(np.uint64), not seen[used:, 1:].any()

    keys = np.empty(len(text), dtype=np.uint64)
    for chunk, start in zip(chunks, offsets(np.array(list(map(len, chunks)))), strict=False):
        _add_worth(*_bytes_of(chunk), worth, keys[start:])
    if place_values[-1] <= len(text):  # so few numbers that a table of them all beats sorting
        examples = np.full(place_values[-1], -1, dtype=np.int32)
        _note_rows(keys, examples)
        ranks = gathered(np.cumsum(examples >= 0, dtype=np.int32) - 1, keys.view(np.int64))
        return ranks, examples[examples >= 0], exact
    _append_rows(keys, np.uint64(row_bits))
    sort_in_place(keys)
    ranks, examples = np.empty(len(keys), dtype=np.int32), np.empty(len(keys), dtype=np.int32)
    return ranks, examples[: _rank_keys(keys, np.uint64(row_bits), ranks, examples)], exact


def _bytes_of(chunk: pa.Array) -> tuple[Ints, NDArray[np.uint8]]:
    chunk = chunk.cast(pa.large_string())
    _, bounds, data = chunk.buffers()
    arrays = (
        np.frombuffer(bounds, np.int64, len(chunk) + 1, 8 * chunk.offset),
        np.frombuffer(data or b"", np.uint8),
    )
    for array in arrays:
        array.flags.writeable = False  # or Numba compiles again for writable ones
    return arrays


# The kernels index with unsigned numbers, which Numba need not check for being negative.


@kernel
def _note_symbols(bounds: Ints, data: NDArray[np.uint8], seen: NDArray[np.bool_]) -> None:
    for row in range(len(bounds) - 1):
        start = np.uint64(bounds[row])
        length = bounds[row + 1] - bounds[row]
        for position in range(min(length, len(seen))):
            seen[position, data[start + np.uint64(position)] + 1] = True
        if length < len(seen):
            seen[length, _ENDED] = True


@kernel
def _add_worth(bounds: Ints, data: NDArray[np.uint8], worth: NDArray[Any], keys: NDArray[Any]) -> None:
    for row in range(len(bounds) - 1):
        start, key = np.uint64(bounds[row]), np.uint64(0)
        for position in range(min(bounds[row + 1] - bounds[row], len(worth))):
            key += worth[position, data[start + np.uint64(position)] + 1]
        keys[row] = key


@kernel
def _note_rows(keys: NDArray[Any], examples: Ints) -> None:
    for row in range(len(keys)):
        examples[keys[row]] = row


@kernel
def _append_rows(keys: NDArray[Any], row_bits: Any) -> None:
    for row in range(len(keys)):
        keys[row] = keys[row] << row_bits | np.uint64(row)


@kernel
def _rank_keys(keys: NDArray[Any], row_bits: Any, ranks: Ints, examples: Ints) -> int:
    rank, previous = 0, keys[0] >> row_bits
    for key in keys:
        start = key >> row_bits
        row = key - (start << row_bits)
        rank += start != previous
        ranks[row], examples[rank], previous = rank, row, start
    return rank + 1
