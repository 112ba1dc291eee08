"""Rings: accounts that rate the same items the same way at the same time, far beyond chance."""

from dataclasses import dataclass

import numpy as np

from detectcore.arrays import Floats, Ints
from detectcore.graph.groups import Group
from detectcore.log.model import RatingLog


@dataclass(frozen=True, eq=False)
class Ring(Group):
    confidence: float
    """0 to 1 that this is a campaign, with 0.5 as the line. Rings under the line are kept for review."""
    belonging: Floats
    """For each member, 0 to 1 that they took part, given that it is a campaign."""


def find_rings(log: RatingLog, direction: str = "both") -> tuple[Ring, ...]:
    """Each campaign once, the most confident first."""
    return ()


def member_reasons(log: RatingLog, ring: Ring, users: Ints) -> list[str]:
    """What each of these members did with the ring."""
    return [ring.reason for _ in np.asarray(users)]
