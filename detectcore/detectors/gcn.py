"""The two-layer graph convolutional network of KC-GCN (eq. 10 to 12)."""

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


@dataclass(frozen=True)
class Convolution:
    """The graph with self-loops, normalised symmetrically: the paper's Ĉ."""

    matrix: "sparse.csr_array[Any]"
    features: Floats
    """Ĉ X, the first layer's input, which no training step changes."""


def convolution(weights: "sparse.csr_array[Any]", features: Floats) -> Convolution:
    unit = np.median(weights.data) if weights.nnz else 1.0
    looped = weights / unit + sparse.eye_array(weights.shape[0])
    scale = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    matrix = sparse.csr_array(scale @ looped @ scale).astype(np.float32)
    return Convolution(matrix, matrix @ features.astype(np.float32))


def train_and_score(graph: Convolution, labelled: Ints, is_attacker: Bools, seed: int) -> Floats:
    import torch

    report("Training KC-GCN")
    rows = graph.matrix[labelled]
    near = np.unique(rows.indices)
    mix, inputs = torch.tensor(rows[:, near].toarray()), torch.tensor(graph.features[near])
    generator = torch.Generator().manual_seed(seed)
    first, second = torch.empty(inputs.shape[1], HIDDEN_UNITS), torch.empty(HIDDEN_UNITS, 1)
    for layer in (first, second):
        torch.nn.init.xavier_uniform_(layer, generator=generator)
    parameters = [p.requires_grad_() for p in (first, torch.zeros(HIDDEN_UNITS), second, torch.zeros(1))]
    optimiser = torch.optim.Adam(parameters, LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    target = torch.tensor(is_attacker, dtype=torch.float32)
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        logit = (mix @ (torch.relu(inputs @ first + parameters[1]) @ second))[:, 0] + parameters[3]
        torch.nn.functional.binary_cross_entropy_with_logits(logit, target).backward()
        optimiser.step()
    w0, b0, w1, b1 = (p.detach().numpy() for p in parameters)
    return special.expit(graph.matrix @ (np.maximum(graph.features @ w0 + b0, 0) @ w1[:, 0]) + b1)
