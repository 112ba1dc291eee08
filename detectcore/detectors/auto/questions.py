"""Which labels would teach `auto` most."""

import numpy as np
from scipy.special import ndtr

from detectcore.arrays import Floats, Ints
from detectcore.detectors.auto.learner import Lesson, likeness
from detectcore.detectors.auto.ring_opinion import RingOpinion
from detectcore.detectors.base import UNLABELLED
from detectcore.log.model import RatingLog

_SHORTLIST, _POOL = 1000, 600
_MOST_PLANNED = 300
_WORTH_ASKING = 0.2
_SHARP = 0.5
_TEMP = 1.0


def ring_questions(opinion: RingOpinion, labels: Ints) -> Ints:
    """Members whose answer would settle the most doubtful verdicts, those first."""
    users, worth = [np.empty(0, dtype=np.int64)], [np.empty(0)]
    for number, (ring, confidence) in enumerate(zip(opinion.rings, opinion.confidence, strict=True)):
        is_open = (labels[ring.members] == UNLABELLED) & (opinion.ring_of[ring.members] == number)
        belonging = ring.belonging[is_open]
        if len(belonging):
            # Any member's answer settles their own belonging; the surest member's settles the ring.
            settled = confidence * np.minimum(belonging, 1 - belonging)
            settled[belonging.argmax()] += min(confidence, 1 - confidence) * belonging.sum()
            users.append(ring.members[is_open])
            worth.append(settled)
    settled = np.concatenate(worth)
    return np.concatenate(users)[np.argsort(-settled, kind="stable")[: (settled >= _WORTH_ASKING).sum()]]


def learner_questions(log: RatingLog, lesson: Lesson, open_users: Ints, n: int, seed: int) -> Ints:
    """Up to `n` of `open_users`: doubtful ones who stand for many others, and unlike each other."""
    random = np.random.default_rng([seed, len(lesson.examples)])
    nearest_line = open_users[_least(np.abs(lesson.lean[open_users]), max(n, _SHORTLIST))]
    drawn = random.choice(open_users, min(_SHORTLIST, len(open_users)), replace=False)
    users = np.union1d(nearest_line[:_SHORTLIST], drawn)
    if not len(users):
        return users
    known = likeness(log, users, lesson.examples)
    explained = known @ lesson.precision.astype(np.float32)
    variance = np.maximum(likeness(log, users[:1], users[:1]).item() - (explained * known).sum(axis=1), 1e-6)
    doubt = ndtr(-np.abs(lesson.lean[users]) / np.sqrt(variance) / _SHARP)
    pool = _least(random.exponential(size=len(users)) ** _TEMP / (doubt + 1e-9), _POOL)
    covariance = likeness(log, users[pool], users[pool]) - explained[pool] @ known[pool].T
    planned = users[pool][_most_telling(covariance, doubt[pool], lesson.noise, min(n, _MOST_PLANNED))]
    return np.concatenate((planned, nearest_line[~np.isin(nearest_line, planned)]))[:n]


def _least(values: Floats, count: int) -> Ints:
    chosen = np.argpartition(values, count)[:count] if count < len(values) else np.arange(len(values))
    return chosen[np.argsort(values[chosen], kind="stable")]


def _most_telling(covariance: Floats, doubt: Floats, noise: float, count: int) -> list[int]:
    """Pick one at a time the user whose answer removes most doubt, given that the earlier ones are answered."""
    doubt, chosen = doubt.astype(np.float32), []
    for _ in range(min(count, len(doubt))):
        uncertainty = np.diag(covariance) + noise
        gain = doubt * (np.square(covariance) @ doubt) / uncertainty
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        covariance = covariance - np.outer(covariance[best], covariance[best] / uncertainty[best])
    return chosen
