"""Which users to review, and what to show about them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from detectcore.arrays import Ints, mean_by
from detectcore.cache import stage
from detectcore.dashboard.shared.session import Session
from detectcore.log.model import RatingLog, timestamps
from detectcore.methods.contract import UNLABELLED
from detectcore.methods.result import Result
from detectcore.methods.run import make_task, suggest
from detectcore.settings import Settings

DOUBT = 0.8
"""How far the method's own score must lie from a label for the label to be pointed out."""


def asked_for(session: Session) -> list[str]:
    """The users that the method asks about. The list changes on training, never on labelling."""
    run = session.run()
    if not session.declared.influential:
        return run.suggested(None)
    # The first batch stays listed once labelled, so that a label can be corrected where it was given.
    return list(dict.fromkeys([*_first_batch(run.log, run.method, run.settings), *run.suggested(None)]))


@stage
def _first_batch(log: RatingLog, method: str, settings: Settings) -> list[str]:
    return suggest(log, method, n=None, settings=settings)


def influential(session: Session) -> Ints:
    task = make_task(session.log, session.run().labels, session.settings, 0)
    return np.asarray(session.declared.load().influential(task))


def codes_of(log: RatingLog, users: Iterable[str]) -> Ints:
    """Without the ids that the log lacks."""
    codes = log.user_codes(users)
    return codes[codes >= 0]


def absent(log: RatingLog, users: Sequence[str]) -> list[str]:
    return [user for user, code in zip(users, log.user_codes(users), strict=True) if code < 0]


def doubted(result: Result) -> Ints:
    """The labelled users whose label the method's own score contradicts, the furthest first."""
    labels, assessment = result.task.labels, result.assessment
    users = np.flatnonzero((labels != UNLABELLED) & assessment.assessed)
    distance = np.abs(assessment.score[users] - labels[users])
    order = np.argsort(-distance, kind="stable")
    return np.asarray(users[order[distance[order] >= DOUBT]])


def activity(log: RatingLog, users: Ints) -> dict[str, Any]:
    """Columns for these users: how much they rated, how highly and when."""
    positions, counts = log.ratings_by(users), log.user_count[users]
    row = np.repeat(np.arange(len(users)), counts)
    columns: dict[str, Any] = {"ratings": counts, "mean": mean_by(row, log.rating[positions], len(users))}
    if log.time is not None:
        starts = np.cumsum(counts) - counts
        columns["first"] = timestamps(np.minimum.reduceat(log.time[positions], starts))
        columns["last"] = timestamps(np.maximum.reduceat(log.time[positions], starts))
    return columns


def label_names(labels: Iterable[bool | None]) -> pd.Series[str]:
    names = {True: "attacker", False: "genuine", None: None}
    return pd.Series([names[label] for label in labels], dtype="str")
