"""Each crowd once, with its answers and the odds that it is a campaign."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from detectcore.log.model import RatingLog
from detectcore.methods.auto.candidate import FARM, Candidate
from detectcore.methods.auto.crowd import Crowd, gather
from detectcore.methods.auto.farms.search import search_farms
from detectcore.methods.auto.farms.shared import shared_traces
from detectcore.methods.auto.farms.ties import all_ties
from detectcore.methods.auto.histories import Histories
from detectcore.methods.auto.searches import beyond_chance
from detectcore.methods.auto.vetting.answer import Answer
from detectcore.methods.auto.vetting.weighing import ask, weigh
from detectcore.methods.auto.votes import Timeline
from detectcore.progress import report

_SAME = 0.7  # a candidate with this much of its votes and members in a crowd is a version of it
_OVERLAP = 0.3  # and a crowd with this much of its ratings in a stronger one adds nothing


class Judged(NamedTuple):
    crowd: Crowd
    answers: list[Answer]
    odds: float


def judged_crowds(log: RatingLog) -> list[Judged]:
    """The likeliest campaign first."""
    versions = []
    for crowd in _crowds(Histories(Timeline(log))):
        answers = ask(crowd)
        versions.append(Judged(crowd, answers, weigh([crowd], [answers])[0]))
    distinct, taken = [], np.zeros(len(log), dtype=bool)
    for version in sorted(
        versions, key=lambda version: (version.odds <= 0, version.crowd.kind != FARM, -version.crowd.evidence)
    ):
        if taken[version.crowd.accused].mean() < _OVERLAP:
            taken[version.crowd.accused] = True
            distinct.append(version)
    odds = weigh([each.crowd for each in distinct], [each.answers for each in distinct])
    return [distinct[number]._replace(odds=odds[number]) for number in np.argsort(-odds, kind="stable")]


def _crowds(histories: Histories) -> Iterator[Crowd]:
    ties = all_ties(histories.log)
    farms = list(search_farms(histories, ties))
    yield from farms
    for farm in farms:  # or a smear would make a series' fans look contradicted
        histories.discredited[farm.accused] = True
    candidates, known = beyond_chance(histories), _Known()
    for number, candidate in enumerate(candidates):
        if not known.has(candidate):
            report("Asking whether honest people could have done it", number / len(candidates))
            crowd = gather(histories, candidate)
            known.add(candidate, crowd)
            if crowd:
                yield replace(crowd, traces=shared_traces(crowd, ties))


class _Known:
    """The crowds gathered so far, since a series of 60 episodes gives hundreds of versions of one."""

    def __init__(self) -> None:
        self.by_vote: dict[int, list[tuple[set[int], set[int], int]]] = {}

    def add(self, candidate: Candidate, crowd: Crowd | None) -> None:
        votes, members = set(candidate.votes.tolist()), set(candidate.members.tolist())
        if crowd:
            members.update(crowd.participants.tolist())
        for vote in votes:
            self.by_vote.setdefault(vote, []).append((votes, members, _span(candidate)))

    def has(self, candidate: Candidate) -> bool:
        votes, members = (
            candidate.votes.tolist(),
            candidate.members[:: len(candidate.members) // 16 + 1].tolist(),
        )
        return any(
            len(its_votes.intersection(votes)) >= _SAME * len(votes)
            and len(its_members.intersection(members)) >= _SAME * len(members)
            and 4 * _span(candidate) >= its_span  # a much shorter one may be a ring hidden among fans
            for its_votes, its_members, its_span in self.by_vote.get(votes[len(votes) // 2], ())
        )


def _span(candidate: Candidate) -> int:
    return int(candidate.last.max() - candidate.first.min() + 1)
