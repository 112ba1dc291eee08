"""A case in one log: a campaign, lead, incident or selection, as the ratings that someone must judge."""

from bisect import bisect_left
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from detectcore import wording
from detectcore.arrays import Ints
from detectcore.log.model import BOTH, DAY, DIRECTION_NAMES, NUKE, PUSH, RatingLog
from detectcore.methods.groups import Group
from detectcore.methods.result import Result
from detectcore.methods.tables import incident_ratings

HOUR = 3600.0
CAMPAIGN, LEAD, INCIDENT, SELECTION = KINDS = "campaign", "lead", "incident", "selection"
SIDES = {name: side for side, name in DIRECTION_NAMES.items()}
MOVES = {PUSH: "pushed up", NUKE: "pulled down", BOTH: "pushed up or pulled down"}


@dataclass(frozen=True, eq=False)
class Case(Group):
    log: RatingLog
    """The analysed log, into which `ratings` point."""
    kind: str

    @property
    def member_ids(self) -> list[str]:
        return self.log.users.take(self.members).tolist()

    @property
    def target_ids(self) -> list[str]:
        return self.log.items.take(self.targets).tolist()

    @property
    def span(self) -> tuple[float, float] | None:
        """Its first and last rating's time, if the log has times."""
        start, end = self.period(self.log)
        return None if np.isnan(start) else (start, end)

    def only(self, ratings: Ints) -> Case:
        """The part of the case that these of its ratings make, with the whole case's evidence."""
        members, targets = np.unique(self.log.user[ratings]), np.unique(self.log.item[ratings])
        return replace(self, members=members, targets=targets, ratings=ratings)


def headline(
    kind: str, accounts: int, side: int, items: int, span: tuple[float, float] | None, item: str = ""
) -> str:
    """It holds no text from the log but `item`, which stands in place of the count of items."""
    verb = MOVES[side]
    if kind in (INCIDENT, SELECTION):
        verb = {PUSH: "gave high ratings to", NUKE: "gave low ratings to", BOTH: "rated"}[side]
    when = f" within {_duration(span[1] - span[0])}" if span else ""
    return f"{wording.counted(accounts, 'account')} {verb} {item or wording.counted(items, 'item')}{when}"


def group_cases(log: RatingLog, groups: list[Group], kind: str) -> list[Case]:
    return [Case(**_facts(group), log=log, kind=kind) for group in groups]


def incident_cases(result: Result) -> list[Case]:
    """A case for each row of `result.incidents`."""
    log, table = result.task.log, result.incidents
    rows = zip(
        incident_ratings(log, table), table["direction"], table["strength"], table["reason"], strict=True
    )
    return [
        Case(
            log.user[ratings],
            log.item[ratings[:1]],
            SIDES[direction],
            ratings,
            strength,
            reason,
            log,
            INCIDENT,
        )
        for ratings, direction, strength, reason in rows
    ]


def selection(log: RatingLog, ratings: Ints, reason: str) -> Case:
    """A case of any ratings that the analyst chose."""
    ratings = np.unique(ratings)
    sides = set(log.side[ratings].tolist()) - {0}
    side = sides.pop() if len(sides) == 1 else BOTH
    members, targets = np.unique(log.user[ratings]), np.unique(log.item[ratings])
    return Case(members, targets, side, ratings, np.nan, reason, log, SELECTION)


def code_of(ids: pd.Index[str], name: str) -> int | None:
    """One id's code. Ids are sorted, so a binary search spares a pass over millions of them."""
    place = bisect_left(ids, name)
    return place if place < len(ids) and ids[place] == name else None


def joined(parts: list[Ints]) -> Ints:
    """Arrays of positions or codes end to end; there may be none."""
    return np.concatenate([np.empty(0, dtype=np.int64), *parts])


def _facts(group: Group) -> dict[str, Any]:
    return {field.name: getattr(group, field.name) for field in fields(Group)}


def _duration(seconds: float) -> str:
    """Rounded up. Equal times may be a date alone, which says no more than "a day"."""
    if 0 < seconds < DAY:
        return wording.counted(np.ceil(seconds / HOUR), "hour")
    return wording.counted(seconds // DAY + 1, "day")
