"""Whatever was handed in becomes Sheets. The format is told from the content, never from the name."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import pandas as pd
import pyarrow as pa

from detectcore.errors import DetectcoreError, EmptyFileError, TooLargeError
from detectcore.log.cells import cell_text
from detectcore.reading import files
from detectcore.reading.decoding import FORMATS, as_utf8
from detectcore.reading.delimited import read_delimited
from detectcore.reading.headers import column_names
from detectcore.reading.parquet import read_parquet
from detectcore.reading.records import read_json
from detectcore.reading.sheet import Sheet, flattened
from detectcore.reading.workbooks import workbook_sheets

Readable = files.File | pd.DataFrame
Sheets = Iterator[tuple[str, Sheet | DetectcoreError]]

_MAX_PARTS = 30
_JSON_START = re.compile(rb'\s*(?:(?://|```).*\s+)*(\{\s*["}]|\[\s*[\[{\]])')


def name_of(source: Readable) -> str:
    return "the table" if isinstance(source, pd.DataFrame) else files.file_name(source)


def read_sheets(source: Readable, encoding: str | None = None) -> Sheets:
    """Each table in the source under its name there: one, except in a workbook or a zip."""
    if isinstance(source, pd.DataFrame):
        return iter([("", _frame_sheet(source))])
    return sheets_in(files.bytes_of(source), encoding)


def tried[Value](
    sheets: Sheets, read: Callable[[Sheet], Value]
) -> tuple[dict[str, Value], list[DetectcoreError]]:
    """What `read` makes of each sheet that it can read, and why it cannot read the others."""
    found, errors = {}, []
    for name, sheet in sheets:
        try:
            if isinstance(sheet, DetectcoreError):
                raise sheet
            found[name] = read(sheet)
        except TooLargeError:
            raise
        except DetectcoreError as error:
            errors.append(error)
    if not found and not errors:
        raise DetectcoreError("The zip file holds no data. Export it again.")
    return found, errors


def one_table[Value](source: Readable, read: Callable[[Sheet], Value], encoding: str | None = None) -> Value:
    """What `read` makes of the first sheet that it can read."""
    found, errors = tried(read_sheets(source, encoding), read)
    if not found:
        raise errors[0]
    return next(iter(found.values()))


def sheets_in(data: files.Bytes, encoding: str | None, name: str = "", depth: int = 0) -> Sheets:
    try:
        start = data.read(0, 8)
        zipped = files.zip_contents(data) if start.startswith(b"PK\x03\x04") else None
        if depth > 2:
            raise DetectcoreError("The file is packed several times over. Unpack it first.")
        if start.startswith(b"\x1f\x8b"):
            yield from sheets_in(files.gunzipped(data), encoding, name, depth + 1)
        elif start.startswith(b"\xd0\xcf\x11\xe0") or {"xl/workbook.xml", "content.xml"} & set(zipped or ()):
            yield from islice(workbook_sheets(data, zipped or []), _MAX_PARTS)
        elif zipped is not None:
            for member in zipped[:_MAX_PARTS]:
                yield from sheets_in(files.unzipped(data, member), encoding, member, depth + 1)
        else:
            yield name, read_parquet(data) if start.startswith(b"PAR1\x15") else _text_sheet(data, encoding)
    except TooLargeError:
        raise
    except DetectcoreError as error:
        yield name, error


def _text_sheet(data: files.Bytes, encoding: str | None) -> Sheet:
    data, notes = as_utf8(data, encoding)
    head = data.read(0, 1 << 16).removeprefix(codecs.BOM_UTF8)
    if not head.strip() and all(not piece.removeprefix(codecs.BOM_UTF8).strip() for piece in data.pieces()):
        raise EmptyFileError("The file is empty. Export it again.")
    try:
        return replace(read_json(data) if _JSON_START.match(head) else read_delimited(data), notes=notes)
    except RecursionError as error:
        raise DetectcoreError(f"The file is too deeply nested to read. {FORMATS}") from error


def _frame_sheet(frame: pd.DataFrame) -> Sheet:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    has_header = not pd.api.types.is_integer_dtype(frame.columns)
    names = column_names(list(frame.columns) if has_header else [""] * frame.shape[1])
    columns = [_frame_column(column.copy()) for _, column in frame.items()]
    return Sheet.of(flattened(pa.table(columns, names=names)), has_header=has_header)


def _frame_column(column: pd.Series[str]) -> pa.Array:
    try:
        cells = pa.array(column, from_pandas=True)
        if not isinstance(cells.type, pa.BaseExtensionType):
            return cells
    except pa.ArrowException, OverflowError, TypeError:
        pass  # mixed types, or numbers too long for Arrow
    return pa.array(map(cell_text, column.astype(object).where(column.notna(), None)), pa.large_string())
