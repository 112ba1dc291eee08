"""How unlikely a count is, as the natural log of a likelihood ratio."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from detectcore.arrays import Floats

NOTABLE = 3.0
"""Odds of 20 to 1."""


def surprise(seen: ArrayLike, expected: ArrayLike) -> Floats:
    """For a Poisson count above its expectation; 0 at or below it."""
    seen, expected = np.asarray(seen, dtype=float), np.asarray(expected, dtype=float)
    return np.where(seen > expected, special.kl_div(seen, expected), 0.0)


def share_surprise(seen: ArrayLike, count: ArrayLike, rate: ArrayLike) -> Floats:
    """For `seen` out of `count` above the binomial `rate`; 0 at or below it."""
    seen, expected = np.asarray(seen, dtype=float), np.multiply(count, rate)
    ratio = special.rel_entr(seen, expected) + special.rel_entr(np.subtract(count, seen), count - expected)
    return np.where(seen > expected, ratio, 0.0)
