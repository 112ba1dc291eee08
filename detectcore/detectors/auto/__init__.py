"""The default detector: rings with no labels, and a learner over behaviour once there are some."""

import numpy as np
from scipy.special import expit

from detectcore.arrays import Ints
from detectcore.detectors.auto.learner import learn
from detectcore.detectors.auto.questions import learner_questions, ring_questions
from detectcore.detectors.auto.reasons import Evidence
from detectcore.detectors.auto.ring_opinion import ring_opinion
from detectcore.detectors.auto.support import accusations, support_notes
from detectcore.detectors.base import UNLABELLED, Assessment, Task
from detectcore.graph.rings import find_rings

_BATCH = 20
_STEEPNESS = 4


def assess(task: Task) -> Assessment:
    """A user reaches 0.5 as a ring's member, or when the labels support the learner. The rest are ranked."""
    log, labels = task.log, task.labels
    opinion = ring_opinion(find_rings(log, task.settings.direction), labels)
    lesson = learn(log, labels, task.seed)
    accused = accusations(task, lesson.lean, opinion.in_ring)
    chance = expit(_STEEPNESS * lesson.lean.astype(float))
    assessed = log.user_count > 0
    return Assessment(
        score=np.maximum(np.where(accused, chance, chance / (1 + chance)), opinion.score) * assessed,
        assessed=assessed,
        explain=Evidence(log, labels, opinion, lesson, accused).explain,
        groups=[ring for ring, sure in zip(opinion.rings, opinion.confidence, strict=True) if sure >= 0.5],
        notes=support_notes(labels, accused, opinion.in_ring),
    )


def suggest(task: Task, n: int | None) -> Ints:
    """Members of doubtful rings, for up to half of the batch; then the users who teach the learner most."""
    log, n = task.log, _BATCH if n is None else n
    opinion = ring_opinion(find_rings(log, task.settings.direction), task.labels)
    about_rings = ring_questions(opinion, task.labels)[: (n + 1) // 2]
    is_open = (task.labels == UNLABELLED) & (log.user_count > 0)
    is_open[about_rings] = False
    lesson = learn(log, task.labels, task.seed)
    others = learner_questions(log, lesson, np.flatnonzero(is_open), n - len(about_rings), task.seed)
    return np.concatenate((about_rings, others))
