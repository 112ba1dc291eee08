"""Array types and the few array idioms that every part uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def offsets(counts: Ints | Bools) -> Ints:
    """Where each run starts, and the last one ends, when runs of these lengths lie end to end."""
    return np.cumulative_sum(counts, dtype=np.int64, include_initial=True)


def spans(starts: Ints, chosen: Ints) -> Ints:
    """Every position in the chosen runs, given the runs' `offsets`."""
    lengths = starts[chosen + 1] - starts[chosen]
    bounds = offsets(lengths)
    return np.repeat(starts[chosen] - bounds[:-1], lengths) + np.arange(bounds[-1])


def mean_by(key: Ints, values: Floats | Ints | Bools, size: int) -> Floats:
    """The mean of `values` for each key below `size`; 0 for a key that has none."""
    return np.bincount(key, values, size) / np.maximum(np.bincount(key, minlength=size), 1)


def sorted_by(order: Ints, key: Ints, size: int) -> Ints:
    """The positions `order`, stably sorted by their `key` (below `size`), in linear time."""
    # SciPy transposes with a counting sort.
    row = sparse.csr_array((order, key[order], np.array([0, len(order)], dtype=np.int32)), shape=(1, size))
    return np.asarray(row.tocsc().data)


def key_bits(count: int) -> int:
    """How wide the keys can be that `ordered` sorts in one pass, where there are so many."""
    return 63 - count.bit_length()


def ordered(keys: Ints) -> Ints:
    """The stable argsort of keys from 0 up. Sorting numbers that end in their position is much quicker.

    >>> ordered(np.array([2**62, 5, 0, 5])).tolist()
    [2, 1, 3, 0]
    """
    bits = key_bits(len(keys))
    packed = np.bitwise_and(keys, 2**bits - 1, dtype=np.int64)
    packed <<= 63 - bits
    packed |= np.arange(len(keys), dtype=np.int32)
    packed.sort()
    packed &= 2 ** (63 - bits) - 1
    order: Ints = packed.astype(np.int32)
    del packed
    if int(keys.max(initial=0)) >> bits:
        order = order[ordered(keys[order] >> bits)]
    return order
