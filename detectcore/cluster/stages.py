"""The order of the work: read, screen in parts, then judge in a round or two of batches."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed
from distributed import Client

from detectcore.arrays import Ints
from detectcore.cluster import batches, farm_screen, screen
from detectcore.cluster.folder import EMPTY_KEYED, Folder
from detectcore.cluster.frames import account_keys, empty_frame
from detectcore.cluster.portions import Portion, Question, joined, judged
from detectcore.cluster.sizes import Sizes
from detectcore.cluster.tasks import dealt, end_to_end, held, results, shuffled, task
from detectcore.errors import DetectcoreError
from detectcore.reading.options import ReadOptions
from detectcore.settings import Settings
from detectcore.wording import counted
from detectcore.workspace.stored_run import StoredRun

_ROUNDS = 2
_INCIDENT_SHARE = 0.05  # of the log may be fetched for incidents, which flag no one


class Stages:
    """Making one reads the files. The client holds only counts, suspect items and the extract."""

    def __init__(
        self, client: Client, path: Path, options: ReadOptions, tables: Mapping[str, Path], sizes: Sizes
    ) -> None:
        self.client, self.sizes = client, sizes
        opening = task(Folder.opened, path, options, tables, sizes.file_bytes)
        [(self.folder, self.shares)] = self._computed("Opening the files", [opening])
        read = held(client, "Reading the files", [task(self.folder.keyed, share) for share in self.shares])
        self.keyed = [each[0] for each in read]
        self.contents = list(chain(*results(client, [each[1] for each in read])))
        self.rows = sum(each.ratings for each in self.contents)
        if not self.rows:
            raise DetectcoreError(f"No rating in {path} falls in the chosen period. Widen --period.")
        self.roles = list(dict.fromkeys(role for each in self.contents for role in each.roles))
        width = sum(each.bytes for each in self.contents) / self.rows
        self.room = min(sizes.ratings, int(sizes.frame_bytes / width))
        skipped = sum(each.skipped for each in self.contents)
        self.notes = [f"Skipped {counted(skipped, 'row')}; detectcore inspect FILE says why."] * bool(skipped)

    def detect(self, labels: Mapping[str, bool], settings: Settings, seed: int) -> StoredRun:
        question = Question(self.folder.scale, labels, settings, seed)
        portions, whole_ratings = (self._in_parts if self.rows > self.room / 2 else self._whole)(question)
        log, found, incidents = joined(portions, self.folder.scale)
        return StoredRun(log, replace(found, notes=[*self.notes, *found.notes]), whole_ratings, incidents)

    def _whole(self, question: Question) -> tuple[list[Portion], int]:
        """A log that is no larger than a batch's background needs no screen."""
        frame = task(end_to_end, [task(self.folder.frame, share, self.roles) for share in self.shares])
        [portion] = self._computed("Judging the log", [task(judged, frame, None, question, True)])
        return [portion], portion.judged_ratings

    def _in_parts(self, question: Question) -> tuple[list[Portion], int]:
        by_account, ties, incidents, whole_ratings = self._screened()
        ties = np.concatenate([ties, _stars(self._farms())])
        load = self._loads(by_account, np.union1d(ties, incidents))
        spent = load[incidents].clip(upper=self.room // 2).cumsum()
        incidents = incidents[spent <= max(self.room, _INCIDENT_SHARE * self.rows)]
        ties = np.concatenate([ties, np.column_stack((incidents, incidents))])
        portions: list[Portion] = []
        sampled: set[int] = set()
        for number in range(1, _ROUNDS + 1):
            planned = batches.plan(ties, load, self.room)
            sampled.update(planned.index[planned["share"] < 1])
            portions += (latest := self._judged(by_account, planned, question, number))
            if number == _ROUNDS or not (waiting := [keys for each in latest for keys in each.unsettled]):
                break
            ties = _stars(waiting)
            load = self._loads(by_account, np.unique(ties))
        self.notes.append("Incidents are listed for the suspect items only.")
        if sampled:
            many = counted(len(sampled), "suspect item")
            self.notes.append(f"For {many}, only a sample of the raters could be judged: there are too many.")
        return portions, whole_ratings

    def _screened(self) -> tuple[list[Delayed], Ints, Ints, int]:
        """The log by account, the tied items, the items with the strongest incidents, and the log's size."""
        client, count = self.client, ceil(self.rows / self.sizes.ratings)
        parts = shuffled(self.keyed, EMPTY_KEYED, "item", count)
        parts = held(client, "Looking for bursts", [task(screen.marked, p, self.folder.scale) for p in parts])
        del self.keyed  # the workers let go of each stage once nothing refers to it
        incidents, sizes = zip(*results(client, [each[1:] for each in parts]), strict=True)
        parts = shuffled([each[0] for each in parts], screen.MARKED, "user", count)
        parts = held(client, "Sorting the log by account", parts)
        pairs = shuffled(
            [task(screen.pairs, part, sum(sizes)) for part in parts], screen.PAIRS, "pair", count
        )
        ties = self._computed("Looking for shared votes", [task(screen.ties, p, sum(sizes)) for p in pairs])
        strongest = pd.concat(incidents).nlargest(screen.MOST_INCIDENTS, "strength")["item"].to_numpy()
        return parts, np.concatenate(ties), strongest, sum(sizes)

    def _farms(self) -> list[Ints]:
        """The items of each seller whose raters share traces."""
        if not farm_screen.has_traces(self.roles):
            return []
        sold = pd.concat([each.largest_sellers for each in self.contents]).groupby(level=0).sum()
        giants = sold.index[sold > self.room / 2]
        frames = [task(self.folder.frame, share, self.roles) for share in self.shares]
        frames = [task(farm_screen.with_subjects, frame, giants) for frame in frames]
        empty = farm_screen.with_subjects(empty_frame(self.roles), giants)
        parts = shuffled(frames, empty, farm_screen.SUBJECT, ceil(self.rows / self.room))
        found = [task(farm_screen.suspect_sellers, part, self.folder.scale) for part in parts]
        return list(chain(*self._computed("Looking for farms", found)))

    def _loads(self, by_account: Sequence[Delayed], items: Ints) -> pd.Series[int]:
        wanted = delayed(items)
        parts = [task(batches.loads, part, wanted) for part in by_account]
        load: pd.Series[int] = pd.concat(self._computed("Planning the batches", parts))
        return load.groupby(level=0).sum()

    def _judged(
        self, by_account: Sequence[Delayed], planned: pd.DataFrame, question: Question, number: int
    ) -> list[Portion]:
        items = [rows.index.to_numpy() for _, rows in planned.groupby("batch")] or [np.empty(0, dtype=int)]
        labelled = account_keys(pd.Index(list(question.labels), dtype="str"))
        background = batches.Background(self.room / 2 / self.rows, labelled)
        plan, again = delayed(planned), " again" * (number > 1)
        roster = task(end_to_end, [task(batches.roster, part, plan) for part in by_account])
        read = [task(batches.fetched, s, self.folder, self.roles, roster, background) for s in self.shares]
        read = held(self.client, f"Fetching the suspects' histories{again}", read)
        usual = task(end_to_end, [each[1] for each in read])
        parts = dealt(
            [each[0] for each in read], empty_frame(self.roles).assign(batch=0), "batch", len(items)
        )
        portions = [
            task(judged, task(end_to_end, [part, usual]), its_items, question, number == _ROUNDS)
            for part, its_items in zip(parts, items, strict=True)
        ]
        return self._computed(f"Judging the suspects{again}", portions)

    def _computed(self, step: str, tasks: list[Delayed]) -> list[Any]:
        return results(self.client, held(self.client, step, tasks))


def _stars(families: Iterable[Ints]) -> Ints:
    """Ties from each family's first item to all its items."""
    ties = [(family[0], item) for family in families for item in family]
    return np.array(ties, dtype=np.int64).reshape(-1, 2)
