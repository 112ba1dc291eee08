"""The weighted user graph of KC-GCN (algorithm 1 of the paper; see docs/kc-gcn.md)."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from detectcore.arrays import Floats, Ints, offsets
from detectcore.cache import stage
from detectcore.errors import TooLargeError
from detectcore.kernels import balanced_chunks, kernel, map_chunks
from detectcore.log.model import RatingLog
from detectcore.log.twins import as_analysed
from detectcore.methods.kc_gcn.pairs import synchronous_pairs
from detectcore.progress import Listener, listening
from detectcore.settings import Settings, settings_or_defaults

MAX_LOOKUPS = 20_000_000_000
MAX_LINKS = 20_000_000
_REMEDY = "Raise similarity needed (θ, theta) or synchrony needed (σ, sigma)."
_SEARCH_COST = 16  # a binary search, in steps of a plain scan


@dataclass(frozen=True, eq=False, repr=False)
class UserGraph:
    """Every user of the log is a node, linked or not. A user's means over no neighbours are 0."""

    users: pd.Index[str]
    weights: sparse.csr_array[Any]
    """Symmetric, in the order of `users`: the similarity US of each linked pair (eq. 5)."""
    synchrony: Floats
    """UNNRS: each user's mean URS with their neighbours (eq. 8)."""
    overlap: Floats
    """UNNPS: each user's mean USPS with their neighbours (eq. 9)."""
    similarity: Floats
    """UNNS: each user's mean US with their neighbours (eq. 6)."""
    digest: Hashable
    """Names the log and the settings, so that later stages can be cached by graph."""

    def __repr__(self) -> str:
        return f"<UserGraph: {self.n_links:,} links among {len(self.linked):,} users>"

    @property
    def degree(self) -> Ints:
        return np.diff(self.weights.indptr)

    @property
    def linked(self) -> Ints:
        """The users who have a link."""
        return np.flatnonzero(self.degree)

    @property
    def n_links(self) -> int:
        return self.weights.nnz // 2


def user_graph(
    log: RatingLog, settings: Settings | None = None, progress: Listener | None = None
) -> UserGraph:
    """Link the users whose synchrony exceeds `settings.sigma` and whose similarity exceeds `settings.theta`.

    The cost grows with the square of the ratings that one item gets in one window. Past the limits in
    docs/kc-gcn.md it raises TooLargeError, which names the setting to change. The log must have times.
    """
    settings = settings_or_defaults(settings)
    with listening(progress):
        return analysed_graph(as_analysed(log, settings), settings)


def analysed_graph(log: RatingLog, settings: Settings) -> UserGraph:
    """`user_graph` of a log whose twin listings are dealt with already."""
    return _graph(log, settings.window, settings.delta, settings.sigma, settings.direction, settings.theta)


@stage
def _graph(
    log: RatingLog, window: float, delta: float, sigma: float, direction: str, theta: float
) -> UserGraph:
    pairs = synchronous_pairs(log, window, delta, sigma, direction)
    arrays = pairs.start, pairs.partner, pairs.shared, pairs.synchrony, log.user_count
    overlap = np.zeros(len(pairs.partner))
    work = _bound_overlaps(*arrays, theta, overlap)
    if work.sum() > MAX_LOOKUPS:
        raise TooLargeError(
            f"Weighing the graph would take {work.sum():,} look-ups; the limit is {MAX_LOOKUPS:,}. " + _REMEDY
        )

    def weigh(first: int, last: int) -> None:
        _count_overlaps(first, last, *arrays, log.user_start, log.item, log.n_items, theta, overlap)

    map_chunks(weigh, balanced_chunks(work), "Weighing links")
    if (links := np.count_nonzero(overlap)) > MAX_LINKS:
        raise TooLargeError(f"The graph would have {links:,} links; the limit is {MAX_LINKS:,}. {_REMEDY}")
    totals = _totals(pairs.start, pairs.partner, pairs.synchrony, overlap)
    start = offsets(totals[:, 0].astype(np.int64)).astype(np.int32)
    weight, neighbour = _both_ways(pairs.start, pairs.partner, pairs.synchrony, overlap, start)
    weights = sparse.csr_array((weight, neighbour, start), shape=(log.n_users, log.n_users))
    synchrony, mean_overlap, similarity = totals[:, 1:].T / np.maximum(totals[:, 0], 1)
    digest = log.digest, window, delta, sigma, direction, theta
    return UserGraph(log.users, weights, synchrony, mean_overlap, similarity, digest)


@kernel
def _bound_overlaps(
    start: Ints, partner: Ints, shared: Ints, synchrony: Floats, rated: Ints, theta: float, overlap: Floats
) -> Ints:
    """Put the most that USPS could be in `overlap`, if that passes theta. Return each user's work."""
    work = np.zeros(len(rated), dtype=np.int64)
    for user in range(len(rated)):
        for pair in range(start[user], start[user + 1]):
            theirs = rated[partner[pair]]
            most = shared[pair] / max(max(rated[user], theirs) - shared[pair], 1)
            if synchrony[pair] * most > theta:
                overlap[pair] = most
                work[user] += min(theirs, _SEARCH_COST * rated[user])
    return work


@kernel
def _count_overlaps(
    first: int,
    last: int,
    start: Ints,
    partner: Ints,
    shared: Ints,
    synchrony: Floats,
    rated: Ints,
    user_start: Ints,
    item: Ints,
    n_items: int,
    theta: float,
    overlap: Floats,
) -> None:
    """Replace each bound in `overlap` by USPS (eq. 4), or by 0 where the pair falls short of theta."""
    is_mine = np.zeros(n_items, dtype=np.uint8)
    for user in range(first, last):
        if start[user] == start[user + 1]:
            continue
        mine = item[user_start[user] : user_start[user + 1]]
        for i in mine:
            is_mine[i] = 1
        for pair in range(start[user], start[user + 1]):
            if overlap[pair] == 0:
                continue
            theirs = item[user_start[partner[pair]] : user_start[partner[pair] + 1]]
            both = 0
            if len(theirs) > _SEARCH_COST * len(mine):
                for i in mine:
                    both += _holds(theirs, i)
            else:
                for i in theirs:
                    both += is_mine[np.uint32(i)]
            value = shared[pair] / max(rated[user] + len(theirs) - both - shared[pair], 1)
            overlap[pair] = value if synchrony[pair] * value > theta else 0
        for i in mine:
            is_mine[i] = 0


@kernel
def _holds(ascending: Ints, value: int) -> bool:
    low, high = 0, len(ascending) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return bool(ascending[low] == value)


@kernel
def _totals(start: Ints, partner: Ints, synchrony: Floats, overlap: Floats) -> Floats:
    """For each user: their links, and the sums of URS, USPS and US over them."""
    totals = np.zeros((len(start) - 1, 4))
    for user in range(len(totals)):
        for pair in range(start[user], start[user + 1]):
            if overlap[pair]:
                for end in (user, np.int64(partner[pair])):
                    totals[end, 0] += 1
                    totals[end, 1] += synchrony[pair]
                    totals[end, 2] += overlap[pair]
                    totals[end, 3] += synchrony[pair] * overlap[pair]
    return totals


@kernel
def _both_ways(
    start: Ints, partner: Ints, synchrony: Floats, overlap: Floats, row_start: Ints
) -> tuple[Floats, Ints]:
    """The symmetric rows of US. Mirroring twice leaves each row's neighbours ascending, with no sort."""
    weight, neighbour = np.empty(row_start[-1]), np.empty(row_start[-1], dtype=np.int32)
    free = row_start[:-1].copy()
    for user in range(len(free)):
        for pair in range(start[user], start[user + 1]):
            if overlap[pair]:
                slot = free[partner[pair]]
                weight[slot], neighbour[slot] = synchrony[pair] * overlap[pair], user
                free[partner[pair]] += 1
    for user in range(len(free)):
        for earlier in range(row_start[user], free[user]):
            slot = free[neighbour[earlier]]
            weight[slot], neighbour[slot] = weight[earlier], user
            free[neighbour[earlier]] += 1
    return weight, neighbour
