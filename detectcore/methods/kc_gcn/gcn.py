"""The two-layer graph convolutional network of KC-GCN (eq. 10 to 12).

Each layer sees a user's own values beside their neighbourhood's. With the paper's self-loop alone, an
attacker who has many honest neighbours is averaged away.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from detectcore.arrays import Bools, Floats, Ints
from detectcore.progress import report

HIDDEN_UNITS = 16
EPOCHS = 200
LEARNING_RATE = 0.01
WEIGHT_DECAY = 5e-4
TRAINING_LINKS = 8_000


@dataclass(frozen=True)
class Convolution:
    matrix: sparse.csr_array[Any]
    """The paper's Ĉ: the weights with self-loops, normalised symmetrically."""
    inputs: Floats
    """Ĉ X beside X. No training step changes them."""


def convolution(weights: sparse.csr_array[Any], features: Floats) -> Convolution:
    """Weights count in units of their median, or the self-loops would drown them."""
    matrix = weights.astype(np.float32)
    matrix.data /= np.median(matrix.data)
    matrix = matrix + sparse.eye_array(matrix.shape[0], dtype=np.float32, format="csr")
    scale = matrix.sum(axis=1) ** -0.5
    matrix.data *= scale[matrix.indices] * np.repeat(scale, np.diff(matrix.indptr))
    features = features.astype(np.float32)
    return Convolution(matrix, np.hstack([matrix @ features, features]))


def attack_chances(graph: Convolution, nodes: Ints, is_attacker: Bools, weight: Floats, seed: int) -> Floats:
    """Train a network for each row of `weight`, which weighs the loss of `nodes`. Return networks × nodes.

    The networks train as one batch, on these nodes and their neighbours only: no others enter the loss.
    """
    import torch

    links = _thinned(graph.matrix[nodes], np.random.default_rng(seed))
    near = np.union1d(links.col, nodes)
    source, own, row = (
        torch.tensor(codes, dtype=torch.int64)
        for codes in (np.searchsorted(near, links.col), np.searchsorted(near, nodes), links.row)
    )
    inputs, link, target, share = (
        torch.tensor(values, dtype=torch.float32)
        for values in (graph.inputs[near].T, links.data, is_attacker, weight)
    )
    networks, generator = len(weight), torch.Generator().manual_seed(seed)
    first, second = (
        torch.nn.init.xavier_uniform_(torch.empty(shape), generator=generator).repeat(networks, 1, 1)
        for shape in ((HIDDEN_UNITS, len(inputs)), (2, HIDDEN_UNITS))
    )
    first_bias, second_bias = torch.zeros(networks, HIDDEN_UNITS, 1), torch.zeros(networks, 1)
    parameters = [values.requires_grad_() for values in (first, first_bias, second, second_bias)]
    optimiser = torch.optim.Adam(parameters, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    for epoch in range(EPOCHS):
        if epoch % 50 == 0:
            report("Training KC-GCN", epoch / EPOCHS)
        hidden = torch.addmm(first_bias.flatten(0, 1), first.flatten(0, 1), inputs).relu_()
        sent, kept = (second @ hidden.view(networks, HIDDEN_UNITS, -1)).unbind(1)
        logit = kept.index_select(1, own).index_add(1, row, sent.index_select(1, source) * link) + second_bias
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(
            logit, target.expand_as(logit), share, reduction="sum"
        ).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    trained = zip(*(values.detach().numpy() for values in parameters), strict=True)
    return np.array([_chances(graph, *layers) for layers in trained])


def _chances(graph: Convolution, first: Floats, first_bias: Floats, second: Floats, bias: Floats) -> Floats:
    sent, kept = second @ np.maximum(first @ graph.inputs.T + first_bias, 0)
    return np.asarray(special.expit(graph.matrix @ sent + kept + bias))


def _thinned(rows: sparse.csr_array[Any], random: np.random.Generator) -> sparse.coo_array[Any]:
    """Where the rows hold too many links to train on quickly, a sample of the longest, with the same sums."""
    links, length = rows.tocoo(), np.diff(rows.indptr)
    if rows.nnz <= TRAINING_LINKS:
        return links
    most = max(10, TRAINING_LINKS // len(length))
    # Each row's heavier links are likelier to stay: the first `most` arrivals of exponential clocks.
    order = np.lexsort((random.exponential(size=rows.nnz) / links.data, links.row))
    stay = order[np.arange(rows.nnz) - rows.indptr[links.row] < most]
    row, value = links.row[stay], links.data[stay]
    value = value * (rows.sum(axis=1) / np.bincount(row, value))[row]
    return sparse.coo_array((value, (row, links.col[stay])), shape=rows.shape)
