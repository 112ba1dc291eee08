"""A reconstruction of TP-GBF (Cai and Zhang 2021). docs/baselines.md says which parts are ours."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from detectcore.arrays import Floats, Ints
from detectcore.cache import stage
from detectcore.kernels import balanced_chunks, map_chunks
from detectcore.log.model import RatingLog
from detectcore.methods.baselines import candidate_groups, co_voting
from detectcore.methods.baselines.candidate_groups import Candidates
from detectcore.methods.contract import Assessment, Task

REACH = 1.0
"""The potential's σ."""
_CLOSE = (
    0.8  # of either account's strongest link; along weaker ones, a whole group would climb to a busy rater
)


def assess(task: Task) -> Assessment:
    return candidate_groups.assessment(_candidates(task.log, task.seed), "TP-GBF")


def suggest(task: Task, n: int | None) -> Ints:
    return candidate_groups.most_suspect(task, assess(task).score, n)


@stage
def _candidates(log: RatingLog, seed: int) -> Candidates:
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import scale

    found = co_voting.intervals(log)
    graph = collusion(co_voting.links(found.voters, np.ones(len(found.tightness))))
    members = candidate_groups.membership(np.arange(log.n_users), basins(graph), log.n_users)
    features = np.column_stack([candidate_groups.cohesion(members, graph), _tightness(members, found)])
    suspicion = np.sqrt(features.prod(axis=1))
    if len(np.unique(features, axis=0)) < 2:
        return Candidates(members, suspicion, suspicion > 0)
    clusters = KMeans(2, n_init=10, random_state=seed).fit_predict(scale(features))
    return Candidates(members, suspicion, candidate_groups.upper_cluster(clusters, suspicion))


def collusion(shared: sparse.csr_array[Any]) -> sparse.csr_array[Any]:
    """0 to 1 for each link: the geometric mean of direct collusion (votes) and indirect (partners)."""
    linked = (shared > 0).astype(float)
    circle = linked + sparse.eye_array(shared.shape[0], format="csr")
    pairs = shared.tocoo()
    size = circle.sum(axis=1)

    def in_common(start: int, stop: int) -> Floats:
        return np.asarray((circle[pairs.row[start:stop]] * circle[pairs.col[start:stop]]).sum(axis=1))

    common = np.concatenate(map_chunks(in_common, balanced_chunks(size[pairs.row], 64), "Comparing partners"))
    indirect = common / (size[pairs.row] + size[pairs.col] - common)
    direct = pairs.data / (pairs.data + co_voting.FEWEST_SHARED)
    return sparse.csr_array((np.sqrt(direct * indirect), pairs.coords), shared.shape)


def basins(graph: sparse.csr_array[Any]) -> Ints:
    """Each account joins its closest partner of higher potential, so that a group forms around each peak."""
    pairs, strongest = graph.tocoo(), graph.max(axis=1).toarray()
    close = pairs.data >= _CLOSE * np.maximum(strongest[pairs.row], strongest[pairs.col])
    potential = np.bincount(pairs.row, close * np.exp(-np.square(1 / pairs.data / REACH)), graph.shape[0])
    height = potential.argsort(kind="stable").argsort()
    upward = np.flatnonzero(close & (height[pairs.col] > height[pairs.row]))
    upward = upward[np.argsort(-pairs.data[upward], kind="stable")]
    taken = upward[np.unique(pairs.row[upward], return_index=True)[1]]
    steps = sparse.coo_array((np.ones(len(taken)), (pairs.row[taken], pairs.col[taken])), graph.shape)
    return np.asarray(connected_components(steps, directed=False)[1])


def _tightness(members: sparse.csr_array[Any], found: co_voting.Intervals) -> Floats:
    """For each group, the mean tightness of the votes that two of its members share."""
    pairs = members @ found.voters
    pairs.data *= pairs.data - 1
    return np.asarray(pairs @ found.tightness / np.maximum(pairs.sum(axis=1), 1))
