"""Rows of the analyst's own file: the suspect ones, or all but those."""

from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from detectcore.arrays import Ints
from detectcore.cases.case import Case
from detectcore.cases.original import positions_in_file
from detectcore.detectors.result import Result
from detectcore.export.csv import write_csv
from detectcore.log.model import RatingLog


def write_suspect_ratings(result: Result, stream: IO[bytes]) -> None:
    _write_ratings(result, result.suspect_ratings, stream)


def write_case_ratings(result: Result, case: Case, stream: IO[bytes]) -> None:
    _write_ratings(result, positions_in_file(result, case), stream)


def write_log_without_ratings(result: Result, stream: IO[bytes]) -> None:
    rows, _ = _rows(result.log, result.suspect_ratings)
    _write_all_but(result.log, rows, stream)


def write_log_without_users(result: Result, stream: IO[bytes]) -> None:
    log, flagged = result.log, np.flatnonzero(result.flagged)
    rows, _ = _rows(log, log.ratings_by(flagged))
    if source := log.source:  # their ratings outside the chosen period are in the file too
        theirs = pc.is_in(source.outside_users, pa.array(log.users.take(flagged), pa.large_string()))
        rows = np.append(rows, source.outside_rows[np.asarray(theirs)])
    _write_all_but(log, rows, stream)


def _rows(log: RatingLog, positions: Ints) -> tuple[Ints, Ints]:
    """The file's rows for these ratings in file order, and the position that each belongs to.

    Earlier ratings of the same pair go too, or they would count again once the latest is removed.
    """
    if log.source is None:
        return positions, positions
    order = np.argsort(log.row[positions])
    rows, positions = log.row[positions][order], positions[order]
    repeated = np.isin(log.source.repeat_of, rows)
    positions = np.append(positions, positions[np.searchsorted(rows, log.source.repeat_of[repeated])])
    rows = np.append(rows, log.source.repeat_rows[repeated])
    order = np.argsort(rows)
    return rows[order], positions[order]


def _write_ratings(result: Result, positions: Ints, stream: IO[bytes]) -> None:
    log, source = result.log, result.log.source
    rows, positions = _rows(log, positions)
    table = source.take(rows) if source else _table(log).take(rows)
    original, number = table.column_names, result.group_number[log.user[positions]]
    added = {}
    if source and len(source.files) > 1:
        added["source_file"] = pa.array(source.file_of(rows), pa.string())
    if source:
        added["source_line"] = pa.array(source.lines[rows])
    added["suspect_group"] = pa.array(number, mask=number == 0)
    for place, (name, values) in enumerate(added.items()):
        while name in original:
            name += "_"
        table = table.add_column(place, name, values)
    write_csv(table, stream, as_written=original)


def _write_all_but(log: RatingLog, rows: Ints, stream: IO[bytes]) -> None:
    table = _table(log)
    kept = np.ones(len(table), dtype=bool)
    kept[rows] = False
    write_csv(table.filter(kept), stream, as_written=table.column_names)


def _table(log: RatingLog) -> pa.Table:
    return log.source.table if log.source else pa.Table.from_pandas(log.to_frame(), preserve_index=False)
