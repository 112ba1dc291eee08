"""Saved workspaces. Every method reads or commits at once, so tabs and processes can share one."""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Self

import pandas as pd
from platformdirs import user_data_path

from detectcore.errors import DetectcoreError
from detectcore.log.evidence import source_of
from detectcore.log.label_files import is_verdict
from detectcore.log.model import RatingLog
from detectcore.log.options import ReadOptions
from detectcore.settings import METHODS, Settings
from detectcore.workspace import database, history
from detectcore.workspace.files import (
    LogFile,
    StoredFile,
    file_digest,
    forget_logs,
    read_files,
    sharing_period,
    stored_copy,
)

_DATABASE = "workspace.sqlite"
_ID = re.compile(r"[0-9a-f]{12}")


def workspaces_folder() -> Path:
    home = os.environ.get("DETECTCORE_HOME") or user_data_path("detectcore", appauthor=False)
    return Path(home).expanduser().absolute() / "workspaces"


@dataclass(frozen=True)
class Workspace:
    """One investigation: a log, and all that the analyst has decided about it."""

    folder: Path

    @classmethod
    def create(cls, source: LogFile, options: ReadOptions | None = None, name: str | None = None) -> Self:
        """A new workspace with no labels. A file that cannot be read leaves nothing behind."""
        workspace = cls(workspaces_folder() / secrets.token_hex(6))
        try:
            with database.storage_errors(workspaces_folder(), writing=True):
                workspaces_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                workspace.folder.mkdir(mode=0o700)
                database.create(workspace._database)
            with stored_copy(source, options or ReadOptions(), workspace.folder) as file:
                read_files((file,))
                workspace._set_files((file,), name=name or file.name, created=time.time())
        except BaseException:
            shutil.rmtree(workspace.folder, ignore_errors=True)
            raise
        return workspace

    @classmethod
    def open(cls, id_or_name: str) -> Self:
        if _ID.fullmatch(id_or_name) and (folder := workspaces_folder() / id_or_name).is_dir():
            found = [workspace for workspace in [cls(folder)] if workspace.files]
        else:
            found = [workspace for workspace in cls.saved() if workspace.name == id_or_name]
        if not found:
            raise DetectcoreError(f"There is no saved workspace {id_or_name!r}. It may have been deleted.")
        if len(found) > 1:
            ids = ", ".join(workspace.id for workspace in found)
            raise DetectcoreError(f"Several workspaces are named {id_or_name!r}. Give an id: {ids}.")
        return found[0]

    @classmethod
    def saved(cls) -> list[Self]:
        """The workspaces that this version can open, the latest changed first."""
        return sorted(cls._scan()[0], key=lambda workspace: -workspace.modified)

    @classmethod
    def unreadable(cls) -> list[str]:
        """Why each of the others cannot be opened."""
        return cls._scan()[1]

    @classmethod
    def _scan(cls) -> tuple[list[Self], list[str]]:
        found, reasons = [], []
        for path in workspaces_folder().glob(f"*/{_DATABASE}"):
            try:
                if (workspace := cls(path.parent)).files:
                    found.append(workspace)
            except DetectcoreError as error:
                reasons.append(str(error))
        return found, reasons

    @classmethod
    def holding(cls, source: LogFile) -> list[Self]:
        """The saved workspaces that hold a file with exactly these bytes."""
        digest = file_digest(source)
        return [each for each in cls.saved() if any(file.digest == digest for file in each.files)]

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str:
        return str(self._fact("name"))

    @property
    def modified(self) -> float:
        """Seconds since 1970."""
        return self._database.stat().st_mtime

    def rename(self, name: str) -> None:
        if not name.strip():
            raise DetectcoreError("A workspace needs a name. Type one.")
        self._put("facts", name=name.strip())

    def delete(self) -> None:
        """Remove the labels, the history and the stored log."""
        files = self.files  # refuses a workspace of a newer version
        with database.storage_errors(self.folder, writing=True):
            for file in files:  # first, so that a crash cannot leave a log that nothing lists
                shutil.rmtree(file.path.parent, ignore_errors=True)
            shutil.rmtree(self.folder)
        forget_logs()

    # The log

    @property
    def files(self) -> tuple[StoredFile, ...]:
        """The first file, then those that extended it."""
        with self._transaction() as connection:
            return self._files(connection)

    def log(self) -> RatingLog:
        return read_files(self.files)

    def reread(self, options: ReadOptions) -> Self:
        """Read the latest file with other options, and return the workspace to carry on in.

        That is a new one if another column becomes the user: the labels would fall on strangers.
        """
        *earlier, latest = old = self.files
        files = sharing_period(*earlier, replace(latest, options=options))
        read_files(files)
        repointed = options.columns != latest.options.columns and (self.labels() or self.decisions())
        if repointed and _user_column(files[-1]) != _user_column(latest):
            return self.create(latest.path, options)
        self._set_files(files, expected=old)
        return self

    def add_file(
        self, source: LogFile, options: ReadOptions | None, flagged: Iterable[str] | None, extend: bool
    ) -> None:
        """Extend the log with a newer file, or replace it. Labels, settings and decisions stay.

        `flagged` is whom its method flags now, if known, to tell afterwards who is newly flagged.
        """
        old = self.files
        with stored_copy(source, options or ReadOptions(), self.folder) as file:
            files = sharing_period(*old, file) if extend else (file,)
            read_files(files)
            before = None if flagged is None else {self.method: sorted(flagged)}
            self._set_files(files, expected=old, flagged_before=before, spot_check=None)
        for dropped in () if extend else old:
            shutil.rmtree(dropped.path.parent, ignore_errors=True)

    def flagged_before(self, method: str) -> set[str] | None:
        """Whom this method flagged when the log was last replaced or extended; None if that is not known."""
        flagged = (self._fact("flagged_before") or {}).get(method)
        return None if flagged is None else set(flagged)

    # Method and settings

    @property
    def method(self) -> str:
        return str(self._fact("method") or METHODS[0])

    def set_method(self, method: str) -> None:
        if method not in METHODS:
            raise DetectcoreError(f"There is no method {method!r}: choose one of {', '.join(METHODS)}.")
        self._put("facts", method=method)

    @property
    def settings(self) -> Settings:
        return Settings(**self._entries("settings"))

    def set_settings(self, **changed: Any) -> None:
        """Write only these, so that another tab's change to a different one stays."""
        checked = Settings(**changed)
        self._put("settings", **{name: getattr(checked, name) for name in changed})

    # Labels, decisions and their history

    def labels(self) -> dict[str, bool]:
        """True for an attacker. Includes ids that the log lacks."""
        with self._transaction() as connection:
            return {user: value == "true" for user, value in connection.execute("SELECT * FROM labels")}

    def decisions(self) -> dict[str, Any]:
        """Each closed case's JSON document, by its key."""
        return self._entries("decisions")

    def set_labels(
        self,
        labels: Mapping[str, bool | None],
        source: str,
        note: str = "",
        decisions: Mapping[str, Any] | None = None,
    ) -> int | None:
        """Save labels and case decisions as one undoable step; None removes one.

        Returns the step's id once it is on the disk, or None if nothing changed.
        """
        verdicts = {user: _verdict(user, label) for user, label in labels.items()}
        edits = history.edits("labels", verdicts) | history.edits("decisions", decisions or {})
        with self._transaction(writing=True) as connection:
            return history.record(connection, edits, source, note)

    def undo(self, step: int) -> bool:
        """False if the step was undone already."""
        with self._transaction(writing=True) as connection:
            return history.undo(connection, step)

    def steps(self, limit: int = -1, offset: int = 0, undoable: bool = False) -> list[history.Step]:
        """The latest first. Their ids count up from 1 without gaps."""
        with self._transaction() as connection:
            return history.steps(connection, limit, offset, undoable)

    def label_changes(self, step: int | None = None, user: str | None = None) -> pd.DataFrame:
        """A row a change, the latest first: step, time, user, before, after, source, note."""
        with self._transaction() as connection:
            return history.label_changes(connection, step, user)

    def spot_check(self) -> Any:
        """The JSON document of the random sample under review, or None. A new log drops it."""
        return self._fact("spot_check")

    def set_spot_check(self, document: Any) -> None:
        self._put("facts", spot_check=document)

    @property
    def _database(self) -> Path:
        return self.folder / _DATABASE

    def _transaction(self, writing: bool = False) -> AbstractContextManager[Connection]:
        return database.transaction(self._database, writing)

    def _entries(self, table: str) -> dict[str, Any]:
        with self._transaction() as connection:
            return {key: json.loads(value) for key, value in connection.execute(f"SELECT * FROM {table}")}

    def _fact(self, key: str) -> Any:
        with self._transaction() as connection:
            row = connection.execute("SELECT value FROM facts WHERE key = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def _put(self, table: str, /, **values: Any) -> None:
        with self._transaction(writing=True) as connection:
            _write(connection, table, values)

    def _files(self, connection: Connection) -> tuple[StoredFile, ...]:
        rows = connection.execute("SELECT path, digest, options FROM files ORDER BY position")
        return tuple(
            StoredFile(self.folder / path, digest, ReadOptions.from_json(json.loads(options)))
            for path, digest, options in rows
        )

    def _set_files(
        self, files: tuple[StoredFile, ...], expected: tuple[StoredFile, ...] = (), **facts: Any
    ) -> None:
        rows = [
            (file.path.relative_to(self.folder).as_posix(), file.digest, json.dumps(file.options.to_json()))
            for file in files
        ]
        with self._transaction(writing=True) as connection:
            if self._files(connection) != expected:
                raise DetectcoreError("The log was changed from another tab meanwhile. Check it, then retry.")
            connection.execute("DELETE FROM files")
            connection.executemany("INSERT INTO files VALUES (NULL, ?, ?, ?)", rows)
            _write(connection, "facts", facts)


def _verdict(user: str, label: object) -> bool | None:
    if label is None:
        return None
    if not is_verdict(label):
        raise DetectcoreError(
            f"The label of {user!r} is {label!r}: use True (attacker), False (genuine) or None (no label)."
        )
    return bool(label)


def _write(connection: Connection, table: str, values: Mapping[str, Any]) -> None:
    rows = [(key, json.dumps(value)) for key, value in values.items()]
    connection.executemany(f"REPLACE INTO {table} VALUES (?, ?)", rows)


def _user_column(file: StoredFile) -> str:
    whole = replace(file, options=replace(file.options, period=None))
    return source_of(read_files((whole,))).roles["user"]
