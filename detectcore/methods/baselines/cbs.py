"""Catch the Black Sheep (Zhang et al. 2015): suspicion spreads from known attackers through their items."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from detectcore import wording
from detectcore.arrays import Floats, Ints, mean_by
from detectcore.cache import stage
from detectcore.errors import NeedsLabelsError
from detectcore.log.model import RatingLog
from detectcore.methods.baselines.candidate_groups import most_suspect
from detectcore.methods.contract import ATTACKER, UNLABELLED, Assessment, Task
from detectcore.methods.result import Result
from detectcore.methods.shared_targets import votes_with
from detectcore.progress import report

DAMPING = 0.85
_ROUNDS = 40  # leaves an error under 0.2% of an attacker's suspicion
_FEWEST_SHARED = 2


@dataclass(frozen=True)
class Spread:
    suspicion: Floats
    """What reaches each user; for a labelled one, less what comes straight back from their own label."""
    shared: Ints
    """How many of the labelled attackers' common targets each user rated as they did."""
    typical: float
    line: float
    """The median and the upper quartile among the unlabelled users whom any suspicion reaches."""


def assess(task: Task) -> Assessment:
    if not (task.labels == ATTACKER).any():
        raise NeedsLabelsError(
            "cbs spreads suspicion from known attackers, and this log has none labelled: label at least one "
            "attacker, or use auto, which needs no labels."
        )
    log, found = task.log, spread(task.log, task.labels)
    score = found.suspicion / (found.suspicion + found.line)
    # Suspicion reaches everyone who happens to rate an attacker's filler, so alone it only ranks.
    score = np.where(found.shared >= _FEWEST_SHARED, score, score / 2)

    def explain(users: Ints) -> list[str]:
        return [
            f"Gave the same top or bottom rating as several labelled attackers to "
            f"{wording.counted(found.shared[user], 'item')} of the {log.user_count[user]:,} they rated. The "
            f"suspicion that reaches them through shared items is {found.suspicion[user]:.2g}, where a "
            f"labelled attacker has 1 and a typical account {found.typical:.2g}."
            for user in users
        ]

    note = (
        f"cbs flags only accounts that share {_FEWEST_SHARED} targets with at least 2 labelled attackers, "
        "so it finds no campaign in which fewer are labelled, and none with a single target."
    )
    return Assessment(score, log.user_count > 0, explain, notes=[note])


def suggest(task: Task, n: int | None) -> Ints:
    """The most suspect users. Until an attacker is labelled, those who disagree most with everyone (WDA)."""
    if (task.labels == ATTACKER).any():
        return most_suspect(task, assess(task).score, n)
    log = task.log
    gap = np.abs(log.stars - log.item_mean[log.item])
    return most_suspect(task, np.bincount(log.user, gap / log.item_count[log.item], log.n_users), n)


def told(result: Result, n_attackers: int) -> Result:
    """As in the paper, flag the most suspect users up to a known number of attackers, labelled ones included.

    Only an experiment knows that number. The scores become ranks, with the threshold after the last attacker.
    """
    labels, threshold = result.task.labels, result.settings.threshold
    users = np.flatnonzero(labels == UNLABELLED)
    users = users[np.argsort(-spread(result.task.log, labels).suspicion[users], kind="stable")]
    wanted = int(np.clip(n_attackers - (labels == ATTACKER).sum(), 0, len(users)))
    score = result.assessment.score.copy()
    score[users[:wanted]] = np.linspace(1, threshold, wanted)
    score[users[wanted:]] = np.linspace(threshold, 0, len(users) - wanted + 1)[1:]
    return replace(result, assessment=replace(result.assessment, score=score))


@stage
def spread(log: RatingLog, labels: Ints) -> Spread:
    """Users labelled attackers stay at 1, and users labelled genuine at 0."""
    to_users, to_items = _transitions(log)
    attacker, unlabelled = labels == ATTACKER, labels == UNLABELLED
    held = attacker.astype(np.float32)
    for done in range(_ROUNDS):
        report("Spreading suspicion", done / _ROUNDS)
        arriving = DAMPING * (to_users @ (to_items.T @ held))
        held = np.where(unlabelled, arriving, held)
    echo = DAMPING * np.bincount(log.user, to_users.data * to_items.data, log.n_users)
    suspicion = np.maximum(arriving - echo * attacker, 0)

    reached = suspicion[unlabelled & (suspicion > 0)]
    typical, line = np.quantile(reached, [0.5, 0.75]).tolist() if len(reached) else (0, 1)
    return Spread(suspicion, votes_with(log, np.flatnonzero(attacker)), typical, line)


@stage
def _transitions(log: RatingLog) -> tuple[sparse.csr_array[Any], sparse.csr_array[Any]]:
    """The edge weights as users × items arrays: summing to 1 for each user, and for each item.

    As in SDLib, a weight is not first divided by its user's and its item's totals. That sends suspicion down
    the most obscure fillers, and away from the targets.
    """
    stars = log.stars
    means = mean_by(log.user, stars, log.n_users)[log.user], log.item_mean[log.item], stars.mean()
    weight = 1 + sum(np.abs(stars - mean) / mean for mean in means)
    to_users, to_items = (
        log.matrix((weight / np.bincount(owner, weight)[owner]).astype(np.float32))
        for owner in (log.user, log.item)
    )
    return to_users, to_items
