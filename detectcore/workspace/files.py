"""A workspace's own copies of its source files."""

import hashlib
import io
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, cast

import xxhash

from detectcore.errors import DetectcoreError
from detectcore.export.files import private
from detectcore.progress import report
from detectcore.reading.files import files_in
from detectcore.reading.options import SIDE_KEYS, ReadOptions
from detectcore.workspace.database import storage_errors

RATINGS, RUN = "ratings", "run"
COPY_FOLDERS = "[0-9a-f]" * 8


@dataclass(frozen=True)
class InFolder:
    """One of a folder's files."""

    folder: Path
    path: Path

    @property
    def partitions(self) -> list[str]:
        """The folders above it that hold a column's value, as in `item=17/part-0.parquet`."""
        return [name for name in self.path.relative_to(self.folder).parent.parts if "=" in name]

    def __fspath__(self) -> str:
        return str(self.path)


LogFile = str | os.PathLike[str] | IO[bytes]
"""A path, or a binary file object with a `name`, such as an upload."""


@dataclass(frozen=True)
class StoredFile:
    path: Path
    """The copy; or, for a file with partitions, a folder that holds it below them."""
    digest: str
    options: ReadOptions
    kind: str = RATINGS
    """Or a side table, "accounts" or "items"; or the RUN of which the ratings are an extract."""
    added: float | None = None
    """Seconds since 1970, if known."""

    @property
    def name(self) -> str:
        return self.path.name

    def read_with(self, **options: Any) -> StoredFile:
        return replace(self, options=replace(self.options, **options))


Files = tuple[StoredFile, ...]
"""All that makes one log. Two workspaces never have equal ones."""


def rating_files(files: Iterable[StoredFile]) -> Files:
    return tuple(file for file in files if file.kind == RATINGS)


def side_tables(files: Iterable[StoredFile]) -> dict[str, StoredFile]:
    return {file.kind: file for file in files if file.kind in SIDE_KEYS}


def with_options(files: Iterable[StoredFile], **options: Any) -> Files:
    """For the options that hold for the whole log, such as the period."""
    return tuple(file.read_with(**options) if file.kind == RATINGS else file for file in files)


def overlaid(options: ReadOptions, given: ReadOptions) -> ReadOptions:
    """`options`, except where `given` says something."""
    chosen = {name: value for name, value in given.keywords().items() if value}
    chosen["columns"] = {**(options.columns or {}), **(given.columns or {})}
    chosen["links"] = (*options.links, *given.links)
    return replace(options, **chosen)


def files_of(source: LogFile) -> list[LogFile]:
    if isinstance(source, str | os.PathLike) and (folder := Path(source).expanduser()).is_dir():
        return [InFolder(folder, path) for path in files_in(folder)]
    return [source]


def file_digest(source: LogFile, partitions: Sequence[str] = ()) -> str:
    state = xxhash.xxh3_128(os.fsencode("/".join(partitions or _partitions(source))))
    with _opened(source) as stream:
        return str(hashlib.file_digest(cast(Any, stream), cast(Any, lambda: state)).hexdigest())


def named_bytes(data: Any, name: str) -> IO[bytes]:
    file = io.BytesIO(data)
    file.name = name
    return file


def stored_copy(source: LogFile, options: ReadOptions, folder: Path, kind: str = RATINGS) -> StoredFile:
    """Copy the file under `folder`, inside `StoredLog.changing`, which removes a copy that is not kept."""
    given = os.fspath(source) if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    # An upload's name comes from the browser, so it must not choose where the copy goes.
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", str(given))[-1]).strip(". ")
    name = name.encode(errors="replace")[-200:].decode(errors="ignore")
    path = folder / secrets.token_hex(4) / (name or kind)
    partitions = _partitions(source)
    place = path.joinpath(*partitions, path.name) if partitions else path
    report("Saving a copy of the file")
    with _opened(source) as stream, storage_errors(folder, writing=True):
        path.parent.mkdir(mode=0o700)
        place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(place, "xb", opener=private) as copy:
            shutil.copyfileobj(stream, copy)
            copy.flush()
            os.fsync(copy.fileno())
    return StoredFile(path, file_digest(place, partitions), options, kind, time.time())


def _partitions(source: LogFile) -> list[str]:
    return source.partitions if isinstance(source, InFolder) else []


@contextmanager
def _opened(source: LogFile) -> Iterator[IO[bytes]]:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "seek"):
            raise DetectcoreError(
                f"A workspace keeps a file, not a {type(source).__name__}. Save it, and give the path."
            )
        source.seek(0)
        yield source
        source.seek(0)
        return
    try:
        stream = Path(source).expanduser().open("rb")
    except OSError as error:
        raise DetectcoreError(
            f"{os.fspath(source)} cannot be opened: {error.strerror}. Check the path."
        ) from error
    with stream:
        yield stream
