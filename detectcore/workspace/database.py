"""The SQLite file of a workspace: its schema, and transactions that either commit or say why not."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from detectcore.errors import DetectcoreError
from detectcore.workspace import migration

SCHEMA_VERSION = 2
_BUSY_SECONDS = 30
# Every value, before, after and snapshot is JSON.
_SCHEMA_1 = """
CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE labels (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE decisions (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    position INTEGER PRIMARY KEY, path TEXT NOT NULL, digest TEXT NOT NULL, options TEXT NOT NULL
);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, source TEXT NOT NULL, note TEXT NOT NULL,
    undoes INTEGER UNIQUE REFERENCES steps
);
CREATE TABLE changes (
    step INTEGER NOT NULL REFERENCES steps, subject TEXT NOT NULL, key TEXT NOT NULL, before TEXT, after TEXT,
    PRIMARY KEY (step, subject, key)
) WITHOUT ROWID;
CREATE INDEX changes_by_key ON changes (subject, key, step)
"""
_SCHEMA_2 = """
ALTER TABLE files ADD COLUMN kind TEXT NOT NULL DEFAULT 'ratings';
ALTER TABLE files ADD COLUMN added REAL;
ALTER TABLE steps ADD COLUMN author TEXT NOT NULL DEFAULT '';
CREATE TABLE lines (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE runs (id INTEGER PRIMARY KEY, time REAL NOT NULL, author TEXT NOT NULL, log TEXT NOT NULL);
CREATE TABLE cases (
    id INTEGER PRIMARY KEY, snapshot TEXT NOT NULL, keys BLOB NOT NULL, earlier_keys BLOB,
    fingerprint TEXT NOT NULL, found INTEGER NOT NULL, first_run INTEGER NOT NULL, last_run INTEGER NOT NULL,
    by_hand INTEGER NOT NULL, split_from INTEGER, merged_into INTEGER, assignee TEXT NOT NULL
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, case_id INTEGER NOT NULL REFERENCES cases, run INTEGER NOT NULL,
    time REAL NOT NULL, author TEXT NOT NULL, event TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX events_by_case ON events (case_id);
CREATE TABLE actions (
    sequence INTEGER PRIMARY KEY, case_id INTEGER NOT NULL REFERENCES cases, action TEXT NOT NULL,
    subject_kind TEXT NOT NULL, subject TEXT NOT NULL, item TEXT NOT NULL, reason TEXT NOT NULL,
    note TEXT NOT NULL, author TEXT NOT NULL, time REAL NOT NULL, reverses INTEGER REFERENCES actions,
    standing INTEGER NOT NULL
);
CREATE INDEX standing_by_case ON actions (case_id) WHERE standing;
CREATE INDEX standing_by_subject ON actions (subject, item) WHERE standing
"""


class StorageError(DetectcoreError):
    """The disk would not be read or written."""


def create(path: Path) -> None:
    path.touch(mode=0o600, exist_ok=False)  # SQLite gives its journal the same permissions
    with storage_errors(path.parent, writing=True), closing(_connect(path)) as connection:
        connection.executescript(f"BEGIN; {_SCHEMA_1}; {_SCHEMA_2}; PRAGMA user_version = 2; COMMIT;")


@contextmanager
def transaction(path: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """One consistent view of the file. What is written is on the disk when the block ends."""
    if not path.exists():
        raise DetectcoreError("This workspace no longer exists. Open a log on the Data page.")
    with storage_errors(path.parent, writing), closing(_connect(path)) as connection:
        if _version(connection) == 1:
            with storage_errors(path.parent, writing=True):
                _upgrade(connection)
        # A writer takes the lock before it reads, so that it never acts on what another is changing.
        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        if (version := _version(connection)) > SCHEMA_VERSION:
            raise DetectcoreError(
                f"The workspace {path.parent.name} was saved by a newer detectcore (format {version}; this "
                f"one reads {SCHEMA_VERSION}). Upgrade detectcore to open it."
            )
        yield connection
        connection.execute("COMMIT")


@contextmanager
def storage_errors(folder: Path, writing: bool) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(
            f"Nothing was saved: {cause}. Check that {folder} is writable and its disk has room, "
            "then try again."
            if writing
            else f"The workspace in {folder} cannot be read: {cause}. Check its permissions, or restore it."
        ) from error


def _connect(path: Path) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(address, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
    connection.execute("PRAGMA synchronous = EXTRA")
    connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the disk's own cache
    return connection


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(connection: sqlite3.Connection) -> None:
    """One transaction, so a kill leaves the workspace as it was."""
    connection.execute("BEGIN IMMEDIATE")
    if _version(connection) == 1:  # unless another process got there first
        for statement in _SCHEMA_2.split(";"):
            connection.execute(statement)
        migration.from_schema_1(connection)
        connection.execute("PRAGMA user_version = 2")
    connection.execute("COMMIT")
