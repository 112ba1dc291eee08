"""The result of a run on a whole log, kept beside an extract of that log.

A method judges each group against all the other ratings, so it is never run on the extract.
"""

import io
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from detectcore.arrays import Ints
from detectcore.errors import DetectcoreError
from detectcore.log.model import RatingLog
from detectcore.methods.contract import UNLABELLED, Assessment
from detectcore.methods.groups import EvidencePart, Group, SharedTrace
from detectcore.methods.incidents import incident_table
from detectcore.methods.registry import DEFAULT
from detectcore.methods.result import Result
from detectcore.methods.run import detect, make_task, suggest
from detectcore.settings import Settings
from detectcore.wording import counted
from detectcore.workspace.files import RUN, Files
from detectcore.workspace.held import held, read_files

_ASKED = 20
_UNSUSPECTED = "The run on the whole log stored nothing against this account."
_TABLE_FORMAT: dict[str, Any] = {"orient": "table", "index": False, "date_unit": "us", "double_precision": 15}


@dataclass(frozen=True, eq=False, repr=False)
class ExtractResult(Result):
    whole_incidents: pd.DataFrame = field(kw_only=True)

    @cached_property
    def incidents(self) -> pd.DataFrame:
        return self.whole_incidents

    @cached_property
    def coverage(self) -> str:
        return (
            f"{self.method} ran on the whole log; this extract holds {counted(self.log.n_users, 'account')}."
        )

    @cached_property
    def items(self) -> pd.DataFrame:
        """Without ranks, which would be among the extract's items only."""
        table = super().items
        return table.assign(**{rank: table[rank].where(table[rank] < 0) for rank in ("rank", "rank_without")})


@dataclass(frozen=True, eq=False)
class StoredRun:
    log: RatingLog
    """The extract, with twin listings merged as they were in the whole log."""
    assessment: Assessment
    whole_ratings: int
    incidents: pd.DataFrame | None = None

    @property
    def notice(self) -> str:
        return (
            f"This is an extract: {len(self.log):,} of {counted(self.whole_ratings, 'rating')}, those that "
            "bear on the cases. Scores and cases come from the run on the whole log, and a label changes "
            "only its own account's verdict. Charts, comparisons and cleaned logs cover the extract alone."
        )

    def result(self, labels: Mapping[str, bool] | None = None, settings: Settings | None = None) -> Result:
        labels, log = dict(labels or {}), self.log
        task = make_task(log, labels, replace(settings or Settings(), merge_twins=False), 0)
        assessment = replace(self.assessment, notes=[self.notice, *self.assessment.notes])
        incidents = incident_table(log.keeping(np.arange(1))) if self.incidents is None else self.incidents
        return ExtractResult(log, DEFAULT.name, labels, task, assessment, whole_incidents=incidents)

    def to_json(self, stored: RatingLog) -> dict[str, Any]:
        """For `stored`, which has the same ratings in the same order, but may number its ids differently."""
        log, found = self.log, self.assessment
        users, items = stored.user_codes(log.users), stored.item_codes(log.items)
        groups = [*found.groups, *found.leads]
        explained = np.unique(np.concatenate([np.flatnonzero(found.score), *(g.members for g in groups)]))
        explained = explained[users[explained] >= 0]

        def recoded(group: Group) -> dict[str, Any]:
            if (users[group.members] < 0).any() or (items[group.targets] < 0).any():
                raise ValueError("The extract has no rating of one of a group's members or targets.")
            facts = asdict(replace(group, members=users[group.members], targets=items[group.targets]))
            return {each.name: facts[each.name] for each in fields(Group)}

        return {
            "log": stored.digest,
            "whole_ratings": self.whole_ratings,
            "users": users[explained],
            "scores": found.score[explained],
            "reasons": found.explain(explained),
            "unassessed": users[~found.assessed & (users >= 0)],
            "groups": list(map(recoded, found.groups)),
            "leads": list(map(recoded, found.leads)),
            "notes": list(found.notes),
            "incidents": None if self.incidents is None else self.incidents.to_json(**_TABLE_FORMAT),
        }

    @classmethod
    def from_json(cls, document: Mapping[str, Any], log: RatingLog) -> StoredRun:
        if document["log"] != log.digest:  # its codes would point at other accounts
            raise DetectcoreError("This extract no longer reads as it was saved. Run the whole log again.")
        score, assessed = np.zeros(log.n_users), np.ones(log.n_users, dtype=bool)
        score[document["users"]], assessed[document["unassessed"]] = document["scores"], False
        reasons = dict(zip(document["users"], document["reasons"], strict=True))
        assessment = Assessment(
            score,
            assessed,
            lambda users: [reasons.get(user, _UNSUSPECTED) for user in users.tolist()],
            groups=list(map(_group, document["groups"])),
            leads=list(map(_group, document["leads"])),
            notes=document["notes"],
        )
        incidents = document["incidents"] and _incidents(document["incidents"])
        return cls(log, assessment, document["whole_ratings"], incidents)


def stored_run(files: Files) -> StoredRun | None:
    """None unless these files are an extract."""
    results = held(files).results
    for file in files:
        if file.kind == RUN and StoredRun not in results:
            log = read_files(files)
            results[StoredRun] = StoredRun.from_json(json.loads(file.path.read_bytes()), log)
    return results.get(StoredRun)


def result_of(
    files: Files, method: str, labels: Mapping[str, bool], settings: Settings, seed: int = 0
) -> Result:
    """Run the method on a workspace's log. An extract gives its stored result instead."""
    if (run := stored_run(files)) is None:
        return detect(read_files(files), method, labels, settings, seed)
    require_stored_choices(method, settings)
    return run.result(labels, settings)


def suggestions_of(
    files: Files, method: str, labels: Mapping[str, bool], n: int | None, settings: Settings, seed: int = 0
) -> list[str]:
    """The users to label next. In an extract, those whose stored scores are nearest the threshold."""
    if stored_run(files) is None:
        return suggest(read_files(files), method, labels, n, settings, seed)
    result = result_of(files, method, labels, settings)
    users = np.flatnonzero((result.task.labels == UNLABELLED) & (result.score > 0))
    nearest = users[np.argsort(np.abs(result.score[users] - settings.threshold), kind="stable")]
    return list(result.log.users.take(nearest[: _ASKED if n is None else n]))


def require_stored_choices(method: str, settings: Settings) -> None:
    """An extract's result allows only another threshold."""
    retrained = any(getattr(settings, name) != getattr(Settings(), name) for name in DEFAULT.own_settings)
    if method != DEFAULT.name or settings.merge_twins or retrained:
        raise DetectcoreError(
            f"This workspace is an extract, which holds the result of {DEFAULT.title} on the whole log. "
            "Another method or setting would misjudge it: run that on the whole log."
        )


def _incidents(text: str) -> pd.DataFrame:
    table = pd.read_json(io.StringIO(text), orient="table")
    return table.astype(dict.fromkeys(("start", "end"), "datetime64[us, UTC]"))


def _group(document: Mapping[str, Any]) -> Group:
    def arrays(facts: Mapping[str, Any]) -> dict[str, Any]:
        codes: dict[str, Ints] = {
            name: np.array(facts[name], dtype=np.int64)
            for name in facts.keys() & {"members", "targets", "ratings"}
        }
        return {**facts, **codes}

    parts: dict[str, Any] = {
        "evidence": tuple(EvidencePart(**part) for part in document["evidence"]),
        "traces": tuple(SharedTrace(**arrays(trace)) for trace in document["traces"]),
    }
    return Group(**arrays(document) | parts)
