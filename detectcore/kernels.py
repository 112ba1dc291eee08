"""Compiled loops, run on all cores.

Numba's own `parallel=True` can abort a threaded server, and its sums vary with the thread count. So kernels
release the GIL and run in a thread pool over chunks that do not depend on the machine.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

from detectcore.arrays import Floats, Ints
from detectcore.progress import report


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile once and cache on disk. The cache misses edits in other files, so keep callees beside it."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)


def balanced_chunks(work: Ints | Floats, pieces: int = 16) -> list[tuple[int, int]]:
    """Cut `range(len(work))` into at most `pieces` (start, stop) ranges of about equal total work."""
    total = np.cumsum(work)
    cuts = np.searchsorted(total, np.linspace(0, work.sum(), pieces + 1)[1:-1])
    return list(pairwise(sorted({0, *map(int, cuts), len(work)}))) or [(0, 0)]


def map_chunks[Value](
    function: Callable[[int, int], Value], chunks: Sequence[tuple[int, int]], step: str
) -> list[Value]:
    """Call `function(start, stop)` for each chunk on all cores, reporting progress as `step`."""
    if len(chunks) == 1:
        only = function(*chunks[0])
        report(step, 1.0)
        return [only]
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        results = []
        for result in pool.map(lambda chunk: function(*chunk), chunks):
            results.append(result)
            report(step, len(results) / len(chunks))
        return results
    finally:
        # A progress listener may raise to abandon the work, as the dashboard does when a slider moves.
        pool.shutdown(cancel_futures=True)


def map_each[Value](
    function: Callable[[Any], Value], parts: Sequence[Any] | NDArray[Any], step: str
) -> list[Value]:
    """`map_chunks` for work that is already in parts, such as NumPy and Arrow calls on columns."""
    return map_chunks(lambda at, _: function(parts[at]), list(pairwise(range(len(parts) + 1))), step)
