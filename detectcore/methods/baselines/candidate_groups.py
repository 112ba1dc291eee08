"""What GAGE and TP-GBF end with: candidate groups, each judged as a whole."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from detectcore import wording
from detectcore.arrays import Bools, Floats, Ints
from detectcore.methods.baselines.co_voting import MOST_LINKS
from detectcore.methods.contract import UNLABELLED, Assessment, Task

FEWEST_MEMBERS = 3
_ASKED_FOR = 20


@dataclass(frozen=True)
class Candidates:
    members: sparse.csr_array[Any]
    """Groups × accounts. An account is in one group at most."""
    suspicion: Floats
    """For each group, from 0 up."""
    attacking: Bools


def membership(users: Ints, group: Ints, n_users: int) -> sparse.csr_array[Any]:
    """Groups × accounts, without the groups that are too small to judge."""
    kept = np.bincount(group)[group] >= FEWEST_MEMBERS
    names, row = np.unique(group[kept], return_inverse=True)
    return sparse.csr_array((np.ones(len(row)), (row, users[kept])), (len(names), n_users))


def cohesion(members: sparse.csr_array[Any], graph: sparse.csr_array[Any]) -> Floats:
    """For each group, the mean weight of the links that its members could have with each other."""
    size = np.diff(members.indptr)
    return np.asarray(((members @ graph) * members).sum(axis=1) / (size * np.minimum(size - 1, MOST_LINKS)))


def upper_cluster(clusters: Ints, suspicion: Floats) -> Bools:
    """Of two clusters of groups, the one that is more suspicious on average."""
    return np.asarray(clusters == np.argmax(np.bincount(clusters, suspicion) / np.bincount(clusters)))


def assessment(found: Candidates, title: str) -> Assessment:
    """Members of attacking groups score over 0.5 and other members under it, each in order of suspicion."""
    size = np.diff(found.members.indptr)
    group = (np.arange(1, len(size) + 1) @ found.members).astype(int) - 1
    rank = (found.suspicion.argsort(kind="stable").argsort() + 1) / (len(size) + 1)

    def explain(users: Ints) -> list[str]:
        typical = np.median(found.suspicion) if len(size) else 0
        return [
            f"In a candidate group of {wording.counted(size[number], 'account')} with a suspicion of "
            f"{found.suspicion[number]:.2g}, where the median of {len(size):,} groups is {typical:.2g}."
            if number >= 0
            else f"Not assessed: in no candidate group of {FEWEST_MEMBERS} or more accounts."
            for number in group[users]
        ]

    note = (
        f"This is a reconstruction of {title} from its published steps. It assumes that there is an attack, "
        "so it flags the most suspicious groups of any log, honest or not. Use it for comparison only."
    )
    return Assessment((rank + found.attacking) / 2 @ found.members, group >= 0, explain, notes=[note])


def most_suspect(task: Task, promise: Floats | Ints, n: int | None) -> Ints:
    """The unlabelled accounts with the highest `promise`."""
    users = np.flatnonzero(task.labels == UNLABELLED)
    return users[np.argsort(-promise[users], kind="stable")[: _ASKED_FOR if n is None else n]]
