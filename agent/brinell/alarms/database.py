"""Versioned SQLite files in the state directory."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from brinell.errors import BrinellError

BUSY_SECONDS = 5.0


def open_database(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Open or create `path`. Its format version is the number of migrations it has had."""
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=BUSY_SECONDS)
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > len(migrations):
            raise BrinellError(
                f"{path} has format {version}, and this Brinell reads up to "
                f"{len(migrations)}: upgrade Brinell"
            )
        # Unlike a write-ahead log, a rollback journal needs no free space just to open.
        database.execute("PRAGMA journal_mode = TRUNCATE")
        database.execute("PRAGMA synchronous = FULL")
        database.execute("PRAGMA foreign_keys = ON")
        for number, script in enumerate(migrations[version:], version + 1):
            database.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT")
        return database


def query(path: Path, sql: str, *values: object) -> list[Any]:
    """Read on a connection of its own, so that any thread may ask."""
    with explained(path), closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as database:
        return database.execute(sql, values).fetchall()


def claim_directory(directory: Path) -> sqlite3.Connection:
    """Keep other agents out until the result is closed or this process dies."""
    with explained(directory):
        directory.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(directory / "lock", timeout=1)
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise BrinellError(f"state_dir: another agent is using {directory}") from error
        return lock


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise BrinellError(f"state_dir: cannot use {path}: {error}") from error
