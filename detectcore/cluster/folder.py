"""The files, as the workers read them: in shares of about equal size, all with the same options."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from detectcore.cluster.frames import empty_frame, frame_of, keyed_frame
from detectcore.errors import DetectcoreError
from detectcore.log.details import SELLER
from detectcore.log.evidence import source_of
from detectcore.log.model import RatingLog
from detectcore.reading.options import ReadOptions, period_seconds
from detectcore.reading.pieces import Piece, pieces, read_piece, settle
from detectcore.reading.sheet import spread
from detectcore.reading.side_tables import with_side_table

_MEASURED_RATINGS, _MOST_SELLERS = 20_000, 100
EMPTY_KEYED = pd.DataFrame({"user": [], "item": [], "rating": [], "time": []}).astype(
    {"user": "int64", "item": "int32"}
)


class Contents(NamedTuple):
    """What one piece held."""

    ratings: int
    skipped: int
    roles: tuple[str, ...]
    bytes: float
    """Of its ratings as a frame, with ids and optional columns."""
    largest_sellers: pd.Series[float]
    """About how many of its ratings each has."""


@dataclass(frozen=True)
class Folder:
    options: ReadOptions
    scale: tuple[float, float]
    tables: Mapping[str, Path]
    """The side tables, by kind."""

    @classmethod
    def opened(
        cls, path: Path, options: ReadOptions, tables: Mapping[str, Path], share_bytes: int
    ) -> tuple[Self, list[list[Piece]]]:
        """How to read the folder, and its shares. A worker runs this: the client need not see the files."""
        if not path.exists():
            raise DetectcoreError(f"The workers find no {path}. Each must see the folder under that path.")
        found = [piece for piece in pieces(path, share_bytes) if piece.path not in tables.values()]
        sizes = [piece.path.stat().st_size / piece.total for piece in found]
        settled = _settled(found, sizes, options)
        if options.period and settled.ignore_times:
            raise DetectcoreError("The log has no times, so it has no periods. Leave out --period.")
        starts = dict(zip(found, accumulate(sizes, initial=0.0), strict=False))
        shares = [list(share) for _, share in groupby(found, lambda piece: starts[piece] // share_bytes)]
        assert settled.scale
        return cls(settled, settled.scale, tables), shares

    def logs(self, share: Sequence[Piece]) -> Iterator[RatingLog]:
        for piece in share:
            if (log := read_piece(piece, self.options)) is None:
                continue
            for kind, table in self.tables.items():
                log = with_side_table(log, kind, table, self.options)
            if self.options.period and log.time is not None:
                first, last = period_seconds(self.options.period)
                log = log.keeping((log.time >= first) & (log.time <= last))
            yield log

    def keyed(self, share: Sequence[Piece]) -> tuple[pd.DataFrame, list[Contents]]:
        frames, contents = [EMPTY_KEYED], []
        for log in self.logs(share):
            frames.append(keyed_frame(log))
            some = frame_of(log, np.arange(0, len(log), len(log) // _MEASURED_RATINGS + 1), log.details)
            each = len(log) / max(len(some), 1)
            size = some.memory_usage(deep=True).sum() * each
            sellers = some.reindex(columns=[SELLER])[SELLER].value_counts().head(_MOST_SELLERS) * each
            contents.append(
                Contents(len(log), len(source_of(log).skipped), tuple(log.details), size, sellers)
            )
        return pd.concat(frames, ignore_index=True), contents

    def frame(self, share: Sequence[Piece], roles: Sequence[str]) -> pd.DataFrame:
        frames = (frame_of(log, np.arange(len(log)), roles) for log in self.logs(share))
        return pd.concat([empty_frame(roles), *frames], ignore_index=True)


def _settled(found: Sequence[Piece], sizes: Sequence[float], options: ReadOptions) -> ReadOptions:
    """From the largest file and a few others. One day's file may not show the scale or the order of dates."""
    if not found:
        raise DetectcoreError("The folder holds only side tables. Check the path.")
    answers, errors = [], []
    for piece in {each.path: each for each in (found[int(np.argmax(sizes))], *spread(found))}.values():
        try:
            answers.append(settle(piece, options))
        except DetectcoreError as error:
            errors.append(error.about(piece.path.name))
    if not answers:
        raise errors[0]
    ends = [end for answer in answers for end in answer.scale or ()]
    order = next(filter(None, (answer.date_order for answer in answers)), None)
    if len({answer.ignore_times for answer in answers}) > 1:
        raise DetectcoreError(
            "Some files have times and some have none, so they cannot be one log. Use --ignore-times."
        )
    return replace(answers[0], scale=(min(ends), max(ends)), date_order=order)
