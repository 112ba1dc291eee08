"""The graph that GAGE and TP-GBF start from: accounts that rated items the same way in the same interval."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from detectcore.arrays import Floats, Ints
from detectcore.cache import stage
from detectcore.errors import TooLargeError
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.log.model import DAY, RatingLog

INTERVAL = 30 * DAY
FEWEST_SHARED = 2
"""TP-GBF's θ."""
MOST_LINKS = 30
"""Each account keeps its strongest. This is GAGE's group size."""
MOST_ACCOUNTS = 100_000
MOST_COMPARISONS = 2_000_000_000
_COMPARISONS_AT_ONCE = 3_000_000


@dataclass(frozen=True)
class Intervals:
    """A column for each item, interval and side. A log without times has one interval."""

    voters: sparse.csr_array[Any]
    """1 where the account voted. Lone votes, and accounts with too few to link, are left out."""
    tightness: Floats
    """The share of the item's ratings that fall here, times the share of the interval's that agree."""


@stage
def intervals(log: RatingLog) -> Intervals:
    time = np.zeros(len(log)) if log.time is None else log.time
    interval = _numbered(np.lexsort((time, log.item)), log.item, time)
    raters = np.bincount(interval)
    _, first, column, alike = np.unique(
        interval * 3 + log.side, return_index=True, return_inverse=True, return_counts=True
    )
    kept = (log.side != 0) & (alike[column] > 1)
    kept &= np.bincount(log.user, kept)[log.user] >= FEWEST_SHARED
    voters = sparse.csr_array(
        (np.ones(kept.sum()), (log.user[kept], column[kept])), (log.n_users, len(alike))
    )
    return Intervals(voters, (alike - 1) / log.item_count[log.item[first]] * alike / raters[interval[first]])


@kernel
def _numbered(order: Ints, item: Ints, time: Floats) -> Ints:
    """Each rating's interval. One opens with the item's first rating that the last one does not reach."""
    interval, number, opener = np.zeros(len(order), np.int64), 0, order[0]
    for rating in order:
        if item[rating] != item[opener] or time[rating] - time[opener] > INTERVAL:
            number, opener = number + 1, rating
        interval[rating] = number
    return interval


def links(voters: sparse.csr_array[Any], worth: Floats) -> sparse.csr_array[Any]:
    """Symmetric: the summed `worth` of the columns that two accounts share, if they share enough."""
    work = voters @ voters.sum(axis=0)
    if (accounts := np.count_nonzero(work)) > MOST_ACCOUNTS or work.sum() > MOST_COMPARISONS:
        raise TooLargeError(
            f"This baseline would make {work.sum():,.0f} comparisons among {accounts:,} accounts; its limits "
            f"are {MOST_COMPARISONS:,} and {MOST_ACCOUNTS:,}. Use a shorter period of the log."
        )
    # One product counts the shared columns in its real part, and sums their worth in the imaginary.
    others = sparse.csr_array((voters * (1 + 1j * worth)).T)

    def strongest(start: int, stop: int) -> sparse.csr_array[Any]:
        pairs = (voters[start:stop] @ others).tocoo()
        kept = (pairs.data.real >= FEWEST_SHARED) & (pairs.row + start != pairs.col)
        row, column, weight = pairs.row[kept], pairs.col[kept], pairs.data.imag[kept]
        order = np.lexsort((-weight, row))
        best = order[np.arange(len(row)) - np.searchsorted(row, row) < MOST_LINKS]
        return sparse.csr_array((weight[best], (row[best], column[best])), pairs.shape)

    chunks = balanced_chunks(work, 1 + int(work.sum()) // _COMPARISONS_AT_ONCE)
    chosen = sparse.csr_array(sparse.vstack(map_chunks(strongest, chunks, "Linking accounts")))
    return sparse.csr_array(chosen.maximum(chosen.T))
