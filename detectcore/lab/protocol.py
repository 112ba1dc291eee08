"""One method on one attacked log, given only what an analyst could have given it."""

from dataclasses import dataclass

import numpy as np

from detectcore.attacks.plant import Planted
from detectcore.detectors.base import UNLABELLED
from detectcore.detectors.result import Result
from detectcore.detectors.run import detect, suggest
from detectcore.lab.metrics import Metrics, evaluate
from detectcore.settings import Settings

NEEDS_LABELS = ("kc-gcn", "cbs")
MOST_LABELS = 100
_MORE_LABELS = 10


@dataclass(frozen=True, eq=False)
class Trial:
    result: Result
    metrics: Metrics


def run_trial(
    planted: Planted,
    method: str,
    settings: Settings | None = None,
    n_labels: int | None = None,
    seed: int = 0,
) -> Trial:
    """Run a method and score it on the users whose labels it was not given.

    It gets the true labels of `n_labels` users that `suggest` asks for. Unset, a method that needs labels
    gets all it asks for and the others get none. CBS alone is told how many attackers there are, as in its
    paper. Raises the method's DetectcoreError if it cannot run.
    """
    labels = asked_labels(planted, method, settings, n_labels, seed)
    result = detect(planted.log, method, labels, settings, seed)
    flagged = None
    if method == "cbs":
        unlabelled = result.task.labels == UNLABELLED
        ranked = np.flatnonzero(unlabelled & (result.score > 0))
        ranked = ranked[np.argsort(-result.score[ranked], kind="stable")]
        flagged = np.zeros(planted.log.n_users, dtype=bool)
        flagged[ranked[: (planted.is_attacker & unlabelled).sum()]] = True
    return Trial(result, evaluate(result, planted.attackers, flagged))


def asked_labels(
    planted: Planted,
    method: str,
    settings: Settings | None = None,
    n_labels: int | None = None,
    seed: int = 0,
) -> dict[str, bool]:
    """The answers for the users that the method asks about, round after round as an analyst would give."""
    attackers = set(planted.attackers)
    labels: dict[str, bool] = {}

    def answer(n: int | None, room: int) -> bool:
        asked = suggest(planted.log, method, labels, n, settings, seed)[:room]
        labels.update({user: user in attackers for user in asked})
        return bool(asked)

    if n_labels is not None:
        while (room := n_labels - len(labels)) > 0 and answer(min(room, _MORE_LABELS), room):
            pass
    elif method in NEEDS_LABELS:
        answer(None, MOST_LABELS)
        # With answers of one kind only the method cannot run, and asks for more.
        while (
            len(set(labels.values())) < 2
            and (room := MOST_LABELS - len(labels))
            and answer(_MORE_LABELS, room)
        ):
            pass
    return labels
