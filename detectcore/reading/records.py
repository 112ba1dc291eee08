"""JSON and JSON Lines become a Sheet."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from detectcore.errors import DetectcoreError, TooLargeError
from detectcore.kernels import map_each
from detectcore.log.cells import cell_text
from detectcore.reading.files import Bytes
from detectcore.reading.headers import column_names
from detectcore.reading.names import named_for
from detectcore.reading.sheet import (
    MAX_COLUMNS,
    READING,
    Rows,
    Sheet,
    Skipped,
    flattened,
    rows_sheet,
    text_column,
)
from detectcore.reading.stretches import stretches, text_of, text_start

_LARGE_BYTES = 1 << 24
_BATCH_ROWS = 20_000
_MAX_INNER_FIELDS = 50
_EMPTY_CELLS_A_VALUE = 50
_SPACE = re.compile(r"(?:[\s,]+|(?://|```).*)*")
# Numbers stay as written, so that a long id loses no digit.
_decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


class _Fields:
    """Spreads nested records over columns. Where their keys are data, such as dates, only the first are."""

    def __init__(self) -> None:
        self._inner: dict[str, set[str]] = defaultdict(set)

    def of(self, record: dict[str, Any]) -> Iterator[tuple[str, str]]:
        if len(self._inner) > MAX_COLUMNS:
            raise _too_many_fields(len(self._inner))
        for name, value in record.items():
            if not isinstance(value, dict):
                yield name, value if isinstance(value, str) else cell_text(value)
                continue
            known, rest = self._inner[name], {}
            for path, leaf in _leaves(value):
                if path in known or len(known) < _MAX_INNER_FIELDS:
                    known.add(path)
                    yield f"{name}.{path}", cell_text(leaf)
                else:
                    rest[path] = leaf
            if rest:
                yield name, cell_text(rest)


def read_json(data: Bytes) -> Sheet:
    start, fields = text_start(data), _Fields()
    if data.size > _LARGE_BYTES and sum(map(_is_record, data.read(start, 1 << 20).splitlines()[:3])) > 1:
        cut = stretches(data, start, lambda text: text.rfind(b"\n") + 1)
        schema = _schema(text_of(data, cut[0]))
        quick = map_each(lambda stretch: _regular_lines(text_of(data, stretch), schema), cut, READING)
        return _sheet(
            [rows or _lines(text_of(data, at), fields) for rows, at in zip(quick, cut, strict=True)]
        )
    text = text_of(data, (start, data.size))
    try:
        documents = list(_documents(text.decode()))
    except (json.JSONDecodeError, RecursionError) as error:
        rows = _lines(text, fields)
        if len(rows.lines) > len(rows.damaged):
            return _sheet([rows])
        if isinstance(error, RecursionError):
            raise
        raise DetectcoreError(
            f"The JSON is damaged at line {error.lineno:,}, column {error.colno:,} ({error.msg}). "
            "Export it again."
        ) from error
    if len(documents) > 1:  # records, or an API's pages, one after another
        found = [(line, record) for line, document in documents for record in _paged(document)]
        lines = np.array([line for line, _ in found], dtype=np.int32)
        return Sheet.of(_table((record for _, record in found), fields), lines)
    records = _records_in(documents[0][1] if documents else [])
    if records and all(isinstance(record, list) for record in records):
        if (width := max(map(len, records))) > MAX_COLUMNS:
            raise _too_many_fields(width)
        return rows_sheet(records, from_spreadsheet=False)
    return Sheet.of(_table(records, fields))


def _sheet(blocks: list[Rows]) -> Sheet:
    names = list(dict.fromkeys(name for rows in blocks for name in rows.table.column_names))
    if len(names) > MAX_COLUMNS:
        raise _too_many_fields(len(names))

    def load(rows: Rows, columns: list[str]) -> Rows:
        absent, held = pa.nulls(len(rows.table), pa.string()), set(rows.table.column_names)
        return rows._replace(
            table=pa.table({name: rows.table[name] if name in held else absent for name in columns})
        )

    return Sheet.in_blocks([partial(load, rows) for rows in blocks], names)


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    """Each value in the text, with the line on which it starts."""
    line, last, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, last = line + text.count("\n", last, start), start
        document, end = _decoder.raw_decode(text, start)
        yield line, document


def _paged(document: Any) -> list[Any]:
    """The records of an API's page. A lone record may hold a list too, but not one of ratings."""
    if isinstance(document, list):
        return document
    for value in document.values() if isinstance(document, dict) else ():
        listing = value and isinstance(value, list) and isinstance(value[0], dict)
        if listing and named_for("rating", list(value[0])) and not named_for("rating", list(document)):
            return list(value)
    return [document]


def _record(line: bytes) -> dict[str, Any] | None:
    try:
        record = _decoder.decode(line.decode(errors="replace").strip().removesuffix(","))
    except json.JSONDecodeError, RecursionError:
        return None
    return record if isinstance(record, dict) else None


def _is_record(line: bytes) -> bool:
    return _record(line) is not None


def _schema(text: bytes) -> pa.Schema:
    """The types of the first records. Arrow is held to them, since on its own it makes a column of any key,
    follows any nesting until it crashes, and drops the zones of times."""

    def spelt(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_struct(kind):
            return pa.struct([(field.name, spelt(field.type)) for field in list(kind)[:_MAX_INNER_FIELDS]])
        return pa.list_(spelt(kind.value_type)) if pa.types.is_list(kind) else kind

    lines = [line for line in text.splitlines()[:1000] if line.count(b"{") + line.count(b"[") < 50]
    try:
        return pa.schema(spelt(pa.infer_type(list(map(json.loads, lines)))))
    except pa.ArrowException, ValueError, TypeError, OverflowError:
        return pa.schema([])


def _regular_lines(text: bytes, schema: pa.Schema) -> Rows | None:
    """Arrow's quick reading of JSON Lines, unless it refuses them or would lose digits or line numbers."""
    try:
        table = pyarrow.json.read_json(
            pa.py_buffer(text),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    table = flattened(table)
    floats = (column for column in table.columns if pa.types.is_floating(column.type))
    rounded = any((pc.max(pc.abs(column)).as_py() or 0) >= 2**53 for column in floats)
    return Rows.of(table) if len(table) == text.count(b"\n", 0, -1) + 1 and not rounded else None


def _lines(text: bytes, fields: _Fields) -> Rows:
    numbers: list[int] = []
    damaged: list[Skipped] = []
    lines = text.splitlines()

    def records() -> Iterator[dict[str, Any]]:
        for number, line in enumerate(lines, 1):
            if (record := _record(line)) is not None:
                numbers.append(number)
                yield record
            elif line.strip(b"[] \t"):
                damaged.append(
                    Skipped(number, "not a JSON record", line[:2000].decode(errors="replace").strip())
                )

    table = _table(records(), fields)
    return Rows(table, np.array(numbers, dtype=np.int32), len(lines), damaged)


def _records_in(document: Any) -> list[Any]:
    """The document's list of records, wherever an API's answer or pandas has put it."""
    if not isinstance(document, dict):
        return list(document)
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    if len(values) > 1 and all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in values[0]):
            return [{name: cells.get(key) for name, cells in document.items()} for key in values[0]]
        if values[0].keys() == values[1].keys():
            return values
    if len(values) > 1 and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    lists = [_records_in(value) for value in values if isinstance(value, dict)]
    lists = [found for found in lists if len(found) > 1]
    lists += [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return max(lists, key=len, default=[document])


def _leaves(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    waiting = [("", record)]
    for prefix, inner in waiting:
        for name, value in inner.items():
            if isinstance(value, dict):
                waiting.append((f"{prefix}{name}.", value))
            else:
                yield prefix + name, value


def _table(records: Iterable[Any], fields: _Fields) -> pa.Table:
    rows, batches = (dict(fields.of(record)) if isinstance(record, dict) else {} for record in records), []
    seen: set[str] = set()
    count = values = 0
    while batch := list(islice(rows, _BATCH_ROWS)):
        names = list(dict.fromkeys(name for row in batch for name in row)) or ["column 1"]
        seen, count, values = seen | set(names), count + len(batch), values + sum(map(len, batch))
        if len(seen) > MAX_COLUMNS or len(seen) * count > max(10**6, _EMPTY_CELLS_A_VALUE * values):
            raise _too_many_fields(len(seen))
        columns = [text_column([row.get(name) for row in batch]) for name in names]
        batches.append(pa.table(columns, column_names(text_column(list(names)).to_pylist())))
    return pa.concat_tables(batches, promote_options="default") if batches else pa.table({})


def _too_many_fields(count: int) -> TooLargeError:
    return TooLargeError(
        f"The records have {count:,} or more different fields. "
        "Give each rating a record of its own, with the same fields as the others."
    )
