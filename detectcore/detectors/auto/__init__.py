"""The default detector: rings with no labels, and a learner over behaviour once there are some."""

import numpy as np

from detectcore import wording
from detectcore.arrays import Ints
from detectcore.detectors.base import UNLABELLED, Assessment, Task
from detectcore.graph.rings import find_rings, member_reasons


def assess(task: Task) -> Assessment:
    log = task.log
    rings = find_rings(log, task.settings.direction)
    score, ring_of = np.zeros(log.n_users), np.full(log.n_users, -1)
    for number, ring in enumerate(rings):
        opinion = np.minimum(ring.confidence, ring.belonging)
        stronger = opinion > score[ring.members]
        score[ring.members[stronger]], ring_of[ring.members[stronger]] = opinion[stronger], number

    def explain(users: Ints) -> list[str]:
        return [
            member_reasons(log, rings[ring_of[user]], np.array([user]))[0]
            if ring_of[user] >= 0
            else f"In no ring; gave {wording.counted(log.user_count[user], 'rating')}."
            for user in users
        ]

    return Assessment(score, log.user_count > 0, explain, [ring for ring in rings if ring.confidence >= 0.5])


def suggest(task: Task, n: int | None) -> Ints:
    order = np.argsort(np.abs(assess(task).score - 0.5), kind="stable")
    return order[task.labels[order] == UNLABELLED][: 20 if n is None else n]
