"""NumPy and Arrow calls side by side. `kernels` does this for compiled loops, but loads Numba."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from detectcore.arrays import Ints

Part = TypeVar("Part")
Value = TypeVar("Value")
_BLOCK_ROWS = 1 << 17  # a block's temporary arrays stay in the processor's cache


def on_all_cores(function: Callable[[Part], Value], parts: Iterable[Part]) -> list[Value]:
    parts = list(parts)
    if len(parts) < 2:
        return list(map(function, parts))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, parts))


def in_blocks(function: Callable[[slice], Value], rows: int) -> list[Value]:
    starts = range(0, rows, _BLOCK_ROWS)
    return on_all_cores(function, (slice(start, min(start + _BLOCK_ROWS, rows)) for start in starts))


def gathered(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """`values[rows]`."""
    found = np.empty(len(rows), dtype=values.dtype)
    in_blocks(lambda block: values.take(rows[block], out=found[block], mode="clip"), len(rows))
    return found


def sort_in_place(keys: NDArray[Any]) -> None:
    parts = [keys]
    if len(keys) > _BLOCK_ROWS:
        keys.partition(len(keys) // 2)
        parts = np.split(keys, [len(keys) // 2])
    on_all_cores(np.ndarray.sort, parts)
