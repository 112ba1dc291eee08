"""Array types and the few array idioms that every part uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def offsets(counts: Ints) -> Ints:
    """Where each run starts, and the last one ends, when runs of these lengths lie end to end."""
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def spans(starts: Ints, chosen: Ints) -> Ints:
    """Every position in the chosen runs, given the runs' `offsets`."""
    lengths = starts[chosen + 1] - starts[chosen]
    bounds = offsets(lengths)
    return np.repeat(starts[chosen] - bounds[:-1], lengths) + np.arange(bounds[-1])


def mean_by(key: Ints, values: Floats | Ints | Bools, size: int) -> Floats:
    """The mean of `values` for each key below `size`; 0 for a key that has none."""
    return np.bincount(key, values, size) / np.maximum(np.bincount(key, minlength=size), 1)
