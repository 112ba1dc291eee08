"""The SQLite file of a workspace: its schema, and transactions that either commit or say why not."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from detectcore.errors import DetectcoreError

SCHEMA_VERSION = 1
_BUSY_SECONDS = 30
# Every value, before and after is JSON.
_SCHEMA = f"""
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
CREATE INDEX changes_by_key ON changes (subject, key, step);
PRAGMA user_version = {SCHEMA_VERSION};
"""


def create(path: Path) -> None:
    path.touch(mode=0o600, exist_ok=False)  # SQLite gives its journal the same permissions
    with storage_errors(path.parent, writing=True), closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN; {_SCHEMA} COMMIT;")


@contextmanager
def transaction(path: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """One consistent view of the file. What is written is on the disk when the block ends."""
    if not path.exists():
        raise DetectcoreError("This workspace no longer exists. Open a log on the Data page.")
    address = f"{path.absolute().as_uri()}?mode=rw"
    with (
        storage_errors(path.parent, writing),
        closing(sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, uri=True)) as connection,
    ):
        connection.execute("PRAGMA synchronous = EXTRA")
        # A writer takes the lock before it reads, so that it never acts on what another is changing.
        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > SCHEMA_VERSION:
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
        raise DetectcoreError(
            f"Nothing was saved: {cause}. Check that {folder} is writable and its disk has room, "
            "then try again."
            if writing
            else f"The workspace in {folder} cannot be read: {cause}. Check its permissions, or restore it."
        ) from error
