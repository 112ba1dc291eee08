"""Where the searches start: each vote's whole life, and each spell in which it was oftener cast."""

from math import log
from typing import Any, NamedTuple

import numpy as np

from detectcore.arrays import Bools, Floats, Ints
from detectcore.kernels import kernel
from detectcore.methods.auto.votes import Votes

FEWEST_VOTERS = 3
_LEAST_SURPRISE = 3.0  # low, since a burst is only a place to look


class Bursts(NamedTuple):
    vote: Ints
    begin: Ints
    end: Ints
    """Its voters are `Votes.vote_user[begin:end]`."""
    first: Ints
    last: Ints
    surprise: Floats
    """0 for a whole life."""

    def at(self, chosen: Ints | Bools) -> Bursts:
        return Bursts._make(column[chosen] for column in self)


def find_bursts(votes: Votes) -> Bursts:
    """Spells of 4, 16, 64... steps, which overlap by half. Ordered by vote."""
    places, surprise = _bursts(votes)
    vote, begin, end, first, last = places.T.copy()
    return Bursts(vote, begin, end, first, last, surprise)


@kernel
def _bursts(votes: Votes) -> tuple[Ints, Floats]:
    n_steps, step, cast_before = len(votes.cast_before) - 1, votes.vote_step, votes.cast_before
    places: list[tuple[Any, ...]] = [(0, 0, 0, 0, 0)]  # Numba cannot make an array of an empty list
    surprises = [0.0]
    for vote in np.flatnonzero(np.diff(votes.vote_start) >= FEWEST_VOTERS):
        begin, end = votes.vote_start[vote], votes.vote_start[vote + 1]
        places.append((vote, begin, end, 0, n_steps - 1))
        surprises.append(0.0)
        share, half = (end - begin) / cast_before[-1], 2
        while 4 * half <= n_steps:
            at, until, first = begin, begin, -half
            while at < end:
                first = max(first + half, (step[at] // half - 1) * half)
                last = min(first + 2 * half, n_steps) - 1
                while at < end and step[at] < first:
                    at += 1
                while until < end and step[until] <= last:
                    until += 1
                seen = until - at
                if seen >= FEWEST_VOTERS:
                    expected = share * (cast_before[last + 1] - cast_before[first])
                    surprise = seen * log(seen / expected) - seen + expected
                    if seen >= 2 * expected and surprise > _LEAST_SURPRISE:
                        places.append((vote, at, until, first, last))
                        surprises.append(surprise)
            half *= 4
    return np.array(places)[1:], np.array(surprises)[1:]
