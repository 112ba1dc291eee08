"""What a question returns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln

from detectcore.arrays import Floats

# Concentrations of a beta distribution: how close to its usual share one crowd's own share lies.
VARIED, HONEST, ORDERED = 4, 10, 30
FANS = 0.4  # in log odds, how much likelier than other raters fans are to give each further step of praise
CLEAR, RESOUNDING = 4, 12  # ratios; past the second, an answer can say no more


class Answer(NamedTuple):
    ratio: float
    """The log-likelihood ratio of yes to no: 0 where the log cannot tell."""
    words: str


def fit(seen: ArrayLike, count: float, share: ArrayLike, concentration: float) -> Floats:
    """The beta-binomial log-likelihood of `seen` in `count`, up to a term that no share changes."""
    yes = concentration * np.clip(share, 1e-4, 1 - 1e-4)
    no = concentration - yes
    return np.asarray(betaln(np.add(seen, yes), np.subtract(count, seen) + no) - betaln(yes, no))
