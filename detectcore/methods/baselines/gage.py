"""A reconstruction of GAGE (Zhang, Qu, Xu and Wang 2020). docs/baselines.md says which parts are ours."""

from typing import Any

import numpy as np
from scipy import sparse

from detectcore.arrays import Floats, Ints
from detectcore.cache import stage
from detectcore.log.model import RatingLog
from detectcore.methods.baselines import candidate_groups, co_voting
from detectcore.methods.baselines.candidate_groups import Candidates
from detectcore.methods.contract import Assessment, Task
from detectcore.progress import report

RETURN, IN_OUT = 7, 0.2
"""Node2vec's p and q."""
GROUP_SIZE = 30
_MOST_GROUPS = 1_000  # k-means costs accounts times groups
_WALKS, _STEPS, _CONTEXT, _DIMENSIONS = 5, 20, 3, 64


def assess(task: Task) -> Assessment:
    return candidate_groups.assessment(_candidates(task.log, task.seed), "GAGE")


def suggest(task: Task, n: int | None) -> Ints:
    return candidate_groups.most_suspect(task, assess(task).score, n)


@stage
def _candidates(log: RatingLog, seed: int) -> Candidates:
    from sklearn.cluster import AgglomerativeClustering, KMeans

    found = co_voting.intervals(log)
    graph = co_voting.links(found.voters, found.tightness**2)
    linked = group = np.empty(0, dtype=int)
    if graph.nnz:
        # Walks along the weaker half of the links blur a small group into the crowd.
        graph = sparse.csr_array(graph * (graph >= np.median(graph.data)))
        linked = np.flatnonzero(np.diff(graph.indptr))
        points = embedding(walks(graph[linked][:, linked], np.random.default_rng(seed)), seed)
        report("Clustering accounts")
        wanted = max(1, min(log.n_users // GROUP_SIZE, len(linked) // candidate_groups.FEWEST_MEMBERS))
        group = KMeans(min(wanted, _MOST_GROUPS), random_state=seed).fit_predict(points)
    members = candidate_groups.membership(linked, group, log.n_users)
    # The root evens out the skew, or Ward's split would set apart the one tightest group and no other.
    suspicion = np.cbrt(candidate_groups.cohesion(members, graph) * np.log(members.sum(axis=1)))
    if len(suspicion) < 2:
        return Candidates(members, suspicion, suspicion > 0)
    clusters = AgglomerativeClustering(2, linkage="ward").fit_predict(suspicion[:, None])
    return Candidates(members, suspicion, candidate_groups.upper_cluster(clusters, suspicion))


def walks(graph: sparse.csr_array[Any], random: np.random.Generator) -> Ints:
    """Steps × walks. A step is drawn by weight, and accepted in proportion to Node2vec's bias."""
    total = np.append(0, np.cumsum(graph.data))

    def step(nodes: Ints) -> Ints:
        first, end = graph.indptr[nodes], graph.indptr[nodes + 1]
        drawn = np.searchsorted(total, random.uniform(total[first], total[end])) - 1
        return np.asarray(graph.indices[drawn.clip(first, end - 1)])

    path = np.empty((_STEPS, _WALKS * graph.shape[0]), dtype=np.int32)
    path[0] = np.tile(np.arange(graph.shape[0]), _WALKS)
    path[1] = step(path[0])
    for done in range(2, _STEPS):
        report("Walking the graph", done / _STEPS)
        waiting = np.arange(path.shape[1])
        while len(waiting):
            before, here = path[done - 2 : done, waiting]
            path[done, waiting] = drawn = step(here)
            bias = np.select([drawn == before, graph[before, drawn] > 0], [1 / RETURN, 1], 1 / IN_OUT)
            waiting = waiting[random.uniform(0, 1 / IN_OUT, len(waiting)) > bias]
    return path


def embedding(path: Ints, seed: int) -> Floats:
    """Unit vectors that factorise the walks' pointwise mutual information, as skip-gram does implicitly."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    near = np.hstack([[path[:-gap].ravel(), path[gap:].ravel()] for gap in range(1, _CONTEXT + 1)])
    met = sparse.csr_array((np.ones(2 * near.shape[1]), tuple(np.hstack([near, near[::-1]])))).tocoo()
    visits = met.sum(axis=1)
    met.data = np.log(met.data * visits.sum() / (visits[met.row] * visits[met.col])).clip(0)
    vectors, strengths, _ = randomized_svd(met.tocsr(), _DIMENSIONS, n_iter=3, random_state=seed)
    return np.asarray(normalize(vectors * np.sqrt(strengths)))
