"""How many of the flagged are attackers? Judge a random sample of them."""

import time
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import scipy  # its statistics load when first used

from detectcore.arrays import Ints
from detectcore.errors import DetectcoreError
from detectcore.methods.contract import UNLABELLED
from detectcore.methods.result import Result

_TAIL = 0.025  # a 95% interval


@dataclass(frozen=True)
class Estimate:
    attackers: int
    genuine: int
    unsure: int
    low: float
    high: float

    @property
    def judged(self) -> int:
        return self.attackers + self.genuine + self.unsure

    @property
    def precision(self) -> float:
        """An account that the analyst could not call does not count as an attacker."""
        return self.attackers / self.judged


@dataclass(frozen=True)
class SpotCheck:
    """A sample of the list as it stood when drawn, so that answers which change the list leave it valid."""

    method: str
    threshold: float
    time: float
    population: int
    sample: list[str]
    """In random order, so that any beginning of it is a random sample too."""
    answers: list[bool | None] = field(default_factory=list)
    """For the first of `sample`, so that easy accounts cannot be picked out. None is unsure. They stay as
    given, whatever label or decision comes later."""

    @property
    def next_user(self) -> str | None:
        return next(iter(self.sample[len(self.answers) :]), None)

    def answered(self, answer: bool | None) -> Self:
        """With `next_user` judged."""
        return replace(self, answers=[*self.answers, answer])

    def estimate(self) -> Estimate | None:
        return estimate_of(self.answers, self.population) if self.answers else None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**stored)


def estimate_of(answers: Sequence[bool | None], population: int) -> Estimate:
    """The exact interval for sampling without replacement. Unsure answers widen it both ways."""
    size, attackers, unsure = len(answers), answers.count(True), answers.count(None)
    counts, law = range(population + 1), scipy.stats.hypergeom
    low = bisect_left(
        counts, True, key=lambda real: bool(law.sf(attackers - 1, population, real, size) > _TAIL)
    )
    high = bisect_left(
        counts, True, key=lambda real: bool(law.cdf(attackers + unsure, population, real, size) <= _TAIL)
    )
    return Estimate(attackers, answers.count(False), unsure, low / population, (high - 1) / population)


def flagged_by_method(result: Result) -> Ints:
    """The flagged users who have no label: the method's own claims."""
    return np.flatnonzero(result.flagged & (result.task.labels == UNLABELLED))


def draw(result: Result, size: int, seed: int | None = None) -> SpotCheck:
    population = flagged_by_method(result)
    if not len(population):
        raise DetectcoreError("There is no one to sample: every flagged account already has your label.")
    sample = np.random.default_rng(seed).permutation(population)[:size]
    users = list(result.log.users.take(sample))
    return SpotCheck(result.method, result.settings.threshold, time.time(), len(population), users)
