"""Candidate groups and influential users (KC-GCN, algorithm 2)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from detectcore import wording
from detectcore.arrays import Bools, Ints
from detectcore.cache import stage
from detectcore.methods.kc_gcn.clique_search import covering_cliques, in_some_clique
from detectcore.methods.kc_gcn.percolation import percolate
from detectcore.methods.kc_gcn.weights import UserGraph

MAX_CLIQUE_PAIRS = 30_000_000


@dataclass(frozen=True)
class Candidates:
    """The users who are in some k-clique."""

    mask: Bools
    influential: Ints
    """Those whose mean similarity (UNNS) no neighbour beats, the highest first."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Communities:
    """The k-clique communities. They may overlap."""

    membership: sparse.csr_array[Any]
    """Communities × users."""
    notes: tuple[str, ...] = ()
    """Says so if the graph was too dense for an exact split."""

    def __len__(self) -> int:
        return self.membership.shape[0]

    @property
    def sizes(self) -> Ints:
        return np.diff(self.membership.indptr)

    def members(self, community: int) -> Ints:
        first, last = self.membership.indptr[community : community + 2]
        return self.membership.indices[first:last]


@stage
def candidates(graph: UserGraph, k: int) -> Candidates:
    mask, undecided = in_some_clique(graph.weights, k)
    note = (
        f"The search for cliques of {k} hit its limit and left out {wording.counted(undecided, 'account')} "
        "who may be in one. Lower k or raise θ to settle them."
    )
    return Candidates(mask, _influential(graph, mask), (note,) if undecided else ())


@stage
def communities(graph: UserGraph, k: int) -> Communities:
    """The graph's k-clique communities, those whose members are most similar to their neighbours first."""
    found = clique_communities(graph.weights, k, candidates(graph, k).mask)
    closeness = found.membership @ graph.similarity / found.sizes
    return Communities(found.membership[np.argsort(-closeness, kind="stable")], found.notes)


def clique_communities(links: sparse.csr_array[Any], k: int, inside: Bools | None = None) -> Communities:
    """Unions of k-cliques that reach each other through cliques sharing k-1 users (Palla et al. 2005).

    `links` is symmetric, with sorted rows and an empty diagonal. `inside` says who is in some k-clique, if
    that is known. Where an exact split would pass its budget, communities that touch are merged instead.

    >>> bow_tie = sparse.csr_array(([1] * 6, ([0, 0, 1, 2, 2, 3], [1, 2, 2, 3, 4, 4])), shape=(5, 5))
    >>> found = clique_communities(bow_tie + bow_tie.T, 3)
    >>> found.members(0).tolist(), found.members(1).tolist()
    ([0, 1, 2], [2, 3, 4])
    """
    n_users = links.shape[0]
    users = np.flatnonzero(in_some_clique(links, k)[0] if inside is None else inside)
    if not len(users):
        return Communities(sparse.csr_array((0, n_users), dtype=bool))
    among = sparse.csr_array((np.ones(links.nnz, dtype=bool), links.indices, links.indptr), links.shape)
    among = among[users][:, users]
    # Read-only like the cached graph, or Numba would compile the search a second time.
    among.indices.flags.writeable = among.indptr.flags.writeable = False
    community, member, exact = _split(among, k)
    membership = sparse.csr_array(
        (np.ones(len(member), dtype=bool), (community, users[member])), (community.max() + 1, n_users)
    )
    note = (
        f"The graph is too dense to split exactly into cliques at k = {k}, so some that touch show as "
        "one. Who is in a clique at all, and every score, is unaffected. Raise σ or θ for an exact split."
    )
    return Communities(membership[np.diff(membership.indptr) >= k], () if exact else (note,))


def _split(links: sparse.csr_array[Any], k: int) -> tuple[Ints, Ints, bool]:
    """(community, user) pairs, and whether they are exact, where every user is in some k-clique."""
    if k == 2:
        return connected_components(links, directed=False)[1], np.arange(links.shape[0]), True
    if k <= 4:
        return percolate(links, k)
    cliques = covering_cliques(links, k)
    if cliques is None or np.sum(np.bincount(cliques.indices) ** 2) > MAX_CLIQUE_PAIRS:
        return *percolate(links, 4)[:2], False  # each community lies within one of these
    community = connected_components(cliques @ cliques.T >= k - 1, directed=False)[1]
    return np.repeat(community, np.diff(cliques.indptr)), cliques.indices, True


def _influential(graph: UserGraph, mask: Bools) -> Ints:
    """Definition 6, except that neighbours who tie, as identical bots do, give one representative."""
    linked = graph.linked
    # Single precision, so that the order in which equal weights were summed breaks no tie.
    similarity = graph.similarity.astype(np.float32)
    best = np.maximum.reduceat(similarity[graph.weights.indices], graph.weights.indptr[linked])
    peaks = linked[mask[linked] & (similarity[linked] >= best)]
    tie = connected_components(graph.weights[peaks][:, peaks], directed=False)[1]
    peaks = peaks[np.unique(tie, return_index=True)[1]]
    return peaks[np.argsort(-similarity[peaks], kind="stable")]
