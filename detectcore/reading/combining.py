"""The parts that several files gave become one RatingLog and its Source."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from detectcore.arrays import Floats, Ints, offsets
from detectcore.log.build import coded_log_with_repeats
from detectcore.log.cells import Cells, as_text, is_text, unguard
from detectcore.log.model import RatingLog
from detectcore.log.source import FileRead, Source
from detectcore.reading import details
from detectcore.reading.headers import column_names
from detectcore.reading.ids import joined
from detectcore.reading.options import ALL_ROLES, ReadError, ReadOptions, how_to, period_seconds
from detectcore.reading.rows import Part
from detectcore.reading.sheet import Scan, concatenated
from detectcore.wording import counted, listed, period

SWAP_HINT = " To swap them, use "
"""Starts the end of a note that is meant for the command line."""
_KEPT_TABLE_BYTES = 10**9


def combined(parts: list[Part], name: str, options: ReadOptions) -> RatingLog:
    scale = _shared_scale(parts)
    starts = offsets(np.array([len(part.scan.lines) for part in parts])).tolist()
    rows = _end_to_end([part.rows + start for part, start in zip(parts, starts, strict=False)])
    user, item = joined([part.user for part in parts]), joined([part.item for part in parts])
    rating = _end_to_end([part.rating for part in parts])
    time = None if parts[0].time is None else _end_to_end([part.time for part in parts])
    left_out_rows = [part.skipped_rows + start for part, start in zip(parts, starts, strict=False)]
    left_out_users = [part.skipped_users for part in parts]
    whole_period = None if time is None else (float(time.min()), float(time.max()))
    readable, inside = len(rows), _in_period(time, options)
    if time is not None and inside is not None:
        left_out_rows.append(np.delete(rows, inside))
        left_out_users.append(user.ids.take(np.delete(user.codes, inside)))
        rows, user, item = rows[inside], user.keeping(inside), item.keeping(inside)
        rating, time = rating[inside], time[inside]

    log, repeats, repeat_of = coded_log_with_repeats(
        user.names(), item.names(), user.codes, item.codes, rating, time, scale
    )
    kept, sizes, found = log.row if inside is None else inside[log.row], [len(p.rows) for p in parts], {}
    for role in dict.fromkeys(role for part in parts for role in part.details):
        detail = details.end_to_end([part.details.pop(role, None) for part in parts], sizes, role).keeping(
            kept
        )
        found[role] = detail if inside is None else details.trimmed(detail)

    roles = _shared_roles(parts)
    renamed = [_shared_names(part, roles) for part in parts]
    loaders = [
        partial(_written, part.scan, names, roles["rating"])
        for part, names in zip(parts, renamed, strict=True)
    ]
    load = partial(_table, loaders, starts)
    files = tuple(file for part, start in zip(parts, starts, strict=False) for file in _files(part, start))
    skipped = pd.concat([_skipped(part) for part in parts], ignore_index=True)
    source = Source(
        name=name,
        columns=tuple(dict.fromkeys(column for columns in renamed for column in columns)),
        roles=roles,
        load_table=load,
        load_rows=load if sum(part.scan.whole_bytes for part in parts) > _KEPT_TABLE_BYTES else None,
        lines=_end_to_end([part.scan.lines for part in parts]),
        skipped=skipped if len(files) > 1 else skipped.drop(columns="file"),
        repeat_rows=rows[repeats],
        repeat_of=rows[repeat_of],
        notes=tuple(
            f"{_name(part)}: {note}" if parts[1:] else note for part in parts for note in _notes(part)
        ),
        files=files,
        has_header=parts[0].scan.sheet.has_header,
        unreadable=dict(sum((Counter(part.unreadable) for part in parts), Counter[str]())),
        period=options.period,
        whole_period=whole_period,
        outside_period=readable - len(rows),
        left_out_rows=np.concatenate(left_out_rows),
        left_out_users=pa.concat_arrays(left_out_users),
    )
    return replace(
        log, row=log.row if len(rows) == starts[-1] else rows[log.row], source=source, details=found
    )


def _end_to_end(arrays: list[Any]) -> Any:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _name(part: Part) -> str:
    return listed(part.scan.sheet.files.values(), 1)


def _in_period(time: Floats | None, options: ReadOptions) -> Ints | None:
    """The places of the times in the chosen period, unless that is all of them."""
    if options.period is None:
        return None
    if time is None:
        raise ReadError("The log has no times, so it has no periods.", "period", "Leave out --period.")
    start, end = period_seconds(options.period)
    if not len(inside := np.flatnonzero((time >= start) & (time <= end))):
        cause = f"No rating falls in the chosen period. They were all given {period(time.min(), time.max())}."
        raise ReadError(cause, "period", "Widen --period.")
    return inside if len(inside) < len(time) else None


def _shared_scale(parts: list[Part]) -> tuple[float, float]:
    first = parts[0]
    for part in parts:
        if (part.time is None) != (first.time is None):
            timed, untimed = map(_name, (first, part) if part.time is None else (part, first))
            cause = f"{timed} has times and {untimed} has none, so they cannot be one log."
            raise ReadError(
                cause, "columns", f"Name its time column with --columns, or use {how_to('ignore_times')}."
            )
        if part.scale[1] != first.scale[1] or (part.scale[0] < 0) != (first.scale[0] < 0):
            ours, theirs = (f"from {low:g} to {high:g}" for low, high in (first.scale, part.scale))
            cause = f"{_name(first)} is rated {ours}, but {_name(part)} {theirs}."
            raise ReadError(cause, "scale", "If they share a scale, give it with --scale.")
    return min(part.scale[0] for part in parts), first.scale[1]


def _shared_roles(parts: list[Part]) -> dict[str, str]:
    """Each role's column goes by its name in the first file that has it, unless another role took that."""
    roles = dict(parts[0].roles.columns)
    for part in parts[1:]:
        for role, name in part.roles.columns.items():
            roles.setdefault(role, f"{name} ({role})" if name in roles.values() else name)
    return {role: roles[role] for role in ALL_ROLES if role in roles} | roles


def _shared_names(part: Part, roles: Mapping[str, str]) -> list[str]:
    shared = {name: roles[role] for role, name in reversed(part.roles.columns.items())}
    taken = set(shared.values())
    return column_names(
        [shared.get(name, f"{name} (other)" if name in taken else name) for name in part.scan.sheet.columns]
    )


def _files(part: Part, start: int) -> list[FileRead]:
    roles, sheet = part.roles, part.scan.sheet
    read = sheet.preview, roles.columns, roles.order_assumed, part.date_order
    return [
        FileRead(name, start + int(part.scan.starts[block]), *read) for block, name in sheet.files.items()
    ]


def _skipped(part: Part) -> pd.DataFrame:
    names = np.array(list(part.scan.sheet.files.values()), dtype=object)
    return part.skipped.assign(file=names[part.skipped["file"]])


def _written(
    scan: Scan, names: list[str], rating: str, rows: Ints | None, wanted: Sequence[str] | None
) -> list[pa.Table]:
    """These rows and columns, or all, with their cells as the file spelt them."""
    # The rating keeps the rows of a file that has none of the columns.
    own = {
        name: each
        for name, each in zip(names, scan.sheet.columns, strict=True)
        if wanted is None or name in (*wanted, rating)
    }

    def cells(column: Cells, name: str) -> Cells:
        # Whole numbers become floats where one is missing, and a long one would be written with an exponent.
        if is_text(column) or (pa.types.is_float64(column.type) and name != rating):
            text = as_text(column)
            return (unguard(text) if scan.sheet.from_spreadsheet else text).cast(pa.large_string())
        return column

    return scan.again(
        rows,
        lambda table: pa.table({name: cells(table[each], name) for name, each in own.items()}),
        list(own.values()),
    )


def _table(
    loaders: list[Any], starts: list[int], rows: Ints | None = None, columns: Sequence[str] | None = None
) -> pa.Table:
    """`rows` ascend."""
    tables = [
        table
        for load, start, stop in zip(loaders, starts, starts[1:], strict=False)
        for table in load(None if rows is None else rows[(rows >= start) & (rows < stop)] - start, columns)
    ]
    return concatenated(tables)


def _notes(part: Part) -> list[str]:
    notes = [*part.scan.sheet.notes, *part.roles.notes]
    if part.roles.order_assumed:
        user, item = (part.roles.columns[role] for role in ("user", "item"))
        places = [part.scan.sheet.columns.index(name) + 1 for name in (item, user)]
        users, items = len(part.user.ids), len(part.item.ids)
        doubt = " With so many more items than accounts, that looks wrong." if items > 10 * users else ""
        notes.insert(
            0,
            (
                f"No column name says which is the user, so the reader assumed: '{user}' holds "
                f"{counted(users, 'account')} and '{item}' {counted(items, 'item')}.{doubt}"
                f"{SWAP_HINT}--columns user={places[0]},item={places[1]}."
            ),
        )
    return notes
