"""KC-GCN: k-clique candidates, labels on their influential users, and a graph convolutional network."""

import numpy as np

from detectcore.arrays import Ints
from detectcore.cache import stage
from detectcore.detectors import gcn
from detectcore.detectors.base import ATTACKER, UNLABELLED, Assessment, Task
from detectcore.errors import NeedsLabelsError
from detectcore.graph.cliques import candidates
from detectcore.graph.features import log_features
from detectcore.graph.weights import UserGraph, analysed_graph, user_graph
from detectcore.log.model import RatingLog
from detectcore.settings import Settings


def influential_users(log: RatingLog, settings: Settings) -> Ints:
    """The codes of the candidates whose mean similarity no neighbour beats, the highest first."""
    return candidates(user_graph(log, settings), settings.k).influential


def suggest(task: Task, n: int | None) -> Ints:
    users = candidates(analysed_graph(task.log, task.settings), task.settings.k).influential
    return users[task.labels[users] == UNLABELLED][: 50 if n is None else n]


def assess(task: Task) -> Assessment:
    graph = analysed_graph(task.log, task.settings)
    mask = candidates(graph, task.settings.k).mask
    is_attacker = task.labels[task.labelled] == ATTACKER
    if is_attacker.all() or not is_attacker.any() or not mask.any():
        raise NeedsLabelsError("KC-GCN needs at least one user labelled attacker and one labelled genuine.")
    network = _convolution(task.log, graph, task.settings.k)
    score = gcn.train_and_score(network, task.labelled, is_attacker, task.seed) * mask
    return Assessment(score, mask, lambda users: [f"Linked to {n} users." for n in graph.degree[users]])


@stage
def _convolution(log: RatingLog, graph: UserGraph, k: int) -> gcn.Convolution:
    features, mask = log_features(log, graph), candidates(graph, k).mask
    spread = np.maximum(features[mask].std(axis=0), 0.1)
    return gcn.convolution(graph.weights, (features - features[mask].mean(axis=0)) / spread)
