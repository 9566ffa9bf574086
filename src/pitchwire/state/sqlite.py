"""The embedded runner's store: one SQLite file, or memory."""

import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from pitchwire.errors import UnsupportedVersionError
from pitchwire.records import WHOLE_SEASON
from pitchwire.state.batch import (
    BEFORE_ANY_KICKOFF,
    HistoryCursor,
    PlayedChange,
    StoredSummary,
    ViewProgress,
    ViewUpdate,
    WriteBatch,
)
from pitchwire.state.manifest import Manifest, SnapshotStore
from pitchwire.state.store import (
    FORMAT_VERSION,
    MAX_RETAINED_REJECTIONS,
    Chunk,
    Head,
    StoredUpdate,
    StoreUnavailableError,
    check_format,
)
from pitchwire.wire import Rejection

MIN_SQLITE_VERSION = (3, 24, 0)
"""The first with upserts. RETURNING would need 3.35, and RHEL 9 and Debian 11 ship 3.34."""

_SCHEMA = f"""
BEGIN;
CREATE TABLE head (epoch TEXT NOT NULL, seq INTEGER NOT NULL);
CREATE TABLE competitions (competition TEXT PRIMARY KEY, settled INTEGER NOT NULL);
CREATE TABLE matches (competition TEXT, match TEXT, chunks INTEGER,
                      PRIMARY KEY (competition, match));
CREATE TABLE chunks (competition TEXT, match TEXT, number INTEGER, chunk BLOB NOT NULL,
                     PRIMARY KEY (competition, match, number));
CREATE TABLE views (channel TEXT PRIMARY KEY, competition TEXT, seq INTEGER, at REAL, view BLOB);
CREATE INDEX views_by_competition ON views (competition);
CREATE TABLE rejections (number INTEGER PRIMARY KEY, rejection BLOB NOT NULL);
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
INSERT INTO head VALUES ('%s', 0);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# Early stores of this format lack these tables. Recomputing their views fills them.
_ADDED_TABLES = """
CREATE TABLE IF NOT EXISTS changes (competition TEXT, number INTEGER, match TEXT, kickoff REAL,
                                    at REAL, PRIMARY KEY (competition, number)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS watches (competition TEXT PRIMARY KEY, watch BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS summaries (competition TEXT, match TEXT, chunks INTEGER, at REAL,
                                      summary BLOB NOT NULL, PRIMARY KEY (competition, match));
CREATE TABLE IF NOT EXISTS learned (competition TEXT, name TEXT, value BLOB NOT NULL,
                                    PRIMARY KEY (competition, name));
"""


class SqliteStore(SnapshotStore):
    """A store in a file, or with no path in memory."""

    def __init__(self, path: Path | None = None, *, shared: bool = False) -> None:
        """Unless `shared`, the file is locked: two engines must never write to one store."""
        if sqlite3.sqlite_version_info < MIN_SQLITE_VERSION:
            actual, minimum = (
                ".".join(map(str, version))
                for version in (sqlite3.sqlite_version_info, MIN_SQLITE_VERSION)
            )
            raise UnsupportedVersionError(
                f"unsupported SQLite version {actual} (expected {minimum} or later)"
            )
        self._name = str(path or ":memory:")
        self._lock = threading.Lock()
        self._write_error: str | None = None
        with self._lock_connection():
            self._db = sqlite3.connect(self._name, timeout=1, check_same_thread=False)
            self._db.execute(f"PRAGMA locking_mode = {'NORMAL' if shared else 'EXCLUSIVE'}")
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = FULL")
            # On macOS, a plain fsync leaves the commit in the drive's volatile cache.
            self._db.execute("PRAGMA fullfsync = ON")
            (format_version,) = self._db.execute("PRAGMA user_version").fetchone()
            if format_version:
                check_format(format_version, self._name)
            else:
                self._db.executescript(_SCHEMA % secrets.token_hex(6))
            self._db.executescript(_ADDED_TABLES)
            if not (shared or self._db.execute("PRAGMA auto_vacuum").fetchone()[0]):
                # Lets a drop shrink the file. VACUUM rewrites it, which fails on a full disk; freed
                # pages are then reused, but the file does not shrink.
                with suppress(sqlite3.OperationalError):
                    self._db.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def write(self, write_batch: WriteBatch) -> list[StoredUpdate]:
        """Commit `write_batch` durably in one transaction, and return its numbered updates."""
        now = time.time()
        with self._open_transaction():
            for (competition, match), records in write_batch.accepted.items():
                self._append_chunk(competition, match, Chunk.from_records(records, now))
            if write_batch.rejected:
                self._insert_rejections(write_batch.rejected)
            self._db.executemany(
                "REPLACE INTO competitions VALUES (?, ?)", write_batch.progress.items()
            )
            if write_batch.changes or write_batch.history_cursors:
                self._write_history(write_batch, now)
            if write_batch.summaries or write_batch.learned_state:
                self._write_caches(write_batch, now)
            return self._write_updates(write_batch, now)

    def drop(self, competition: str) -> list[StoredUpdate]:
        """Delete `competition`, log that for its dependents, and return the views' deletions."""
        now = time.time()
        matches = {WHOLE_SEASON, *self.list_matches(competition)}
        write_batch = WriteBatch(
            updates=[
                ViewUpdate(competition, name, None) for name in self.list_channels(competition)
            ],
            changes=[(competition, PlayedChange(match, BEFORE_ANY_KICKOFF)) for match in matches],
        )
        with self._open_transaction():
            for table in ("chunks", "matches", "competitions", "watches", "summaries", "learned"):
                self._db.execute(f"DELETE FROM {table} WHERE competition = ?", (competition,))
            self._write_history(write_batch, now)
            published = self._write_updates(write_batch, now)
        # The drop is already committed, so a failure to shrink the file is ignored.
        with suppress(StoreUnavailableError), self._lock_connection():
            self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")
        return published

    def load_pending_progress(self, fingerprint: str) -> dict[str, ViewProgress]:
        """Return the competitions with background tasks left: all, if `fingerprint` has changed."""
        if self.read_setting("fingerprint") != fingerprint.encode():
            with self._lock_connection(), self._db:
                self._db.execute("UPDATE competitions SET settled = 0")
            self.save_setting("fingerprint", fingerprint.encode())
        rows = self._fetch_rows("SELECT competition, settled FROM competitions WHERE settled != 1")
        return {name: ViewProgress(progress) for name, progress in rows}

    def read_head(self) -> Head:
        return Head(*self._fetch_rows("SELECT epoch, seq FROM head")[0])

    def list_competitions(self) -> list[str]:
        return self._fetch_column("SELECT competition FROM competitions ORDER BY 1")

    def list_matches(self, competition: str) -> dict[str, int]:
        return dict(
            self._fetch_rows("SELECT match, chunks FROM matches WHERE competition = ?", competition)
        )

    def read_chunks(self, competition: str, match: str, start: int = 0) -> list[Chunk]:
        query = """SELECT chunk FROM chunks
                   WHERE competition = ? AND match = ? AND number > ? ORDER BY number"""
        return [Chunk(chunk) for chunk in self._fetch_column(query, competition, match, start)]

    def read_changes(self, competition: str, start: int = 0) -> list[PlayedChange]:
        query = """SELECT match, kickoff, at FROM changes
                   WHERE competition = ? AND number > ? ORDER BY number"""
        return [PlayedChange(*row) for row in self._fetch_rows(query, competition, start)]

    def read_summaries(self, competition: str) -> dict[str, StoredSummary]:
        query = """SELECT match, chunks, at, summary
                   FROM summaries JOIN matches USING (competition, match, chunks)
                   WHERE competition = ?"""
        return {match: StoredSummary(*row) for match, *row in self._fetch_rows(query, competition)}

    def read_learned_state(self, competition: str) -> dict[str, bytes]:
        query = "SELECT name, value FROM learned WHERE competition = ?"
        return dict(self._fetch_rows(query, competition))

    def read_history_cursors(self) -> dict[str, HistoryCursor]:
        rows = self._fetch_rows("SELECT competition, watch FROM watches")
        return {name: msgspec.json.decode(cursor, type=HistoryCursor) for name, cursor in rows}

    def list_channels(self, competition: str) -> list[str]:
        return self._fetch_column("SELECT channel FROM views WHERE competition = ?", competition)

    def read_views(self, names: Sequence[str]) -> list[StoredUpdate]:
        query = "SELECT seq, at, channel, view FROM views WHERE channel = ?"
        return [StoredUpdate(*row) for name in names for row in self._fetch_rows(query, name)]

    def read_rejections(self, limit: int) -> tuple[int, list[Rejection]]:
        query = "SELECT number, rejection FROM rejections ORDER BY number DESC LIMIT ?"
        rows = self._fetch_rows(query, max(limit, 1))
        latest = [msgspec.json.decode(text, type=Rejection) for _, text in rows[:limit]]
        return rows[0][0] if rows else 0, latest

    def read_setting(self, name: str) -> bytes | None:
        return next(
            iter(self._fetch_column("SELECT value FROM settings WHERE name = ?", name)), None
        )

    def list_setting_names(self) -> list[str]:
        return self._fetch_column("SELECT name FROM settings")

    def read_settings(self, prefix: str) -> dict[str, bytes]:
        return dict(
            self._fetch_rows("SELECT name, value FROM settings WHERE instr(name, ?) = 1", prefix)
        )

    def read_manifest(self) -> Manifest:
        # One statement, so that it is atomic.
        query = """SELECT competition, match, chunks,
                          (SELECT max(number) FROM changes WHERE competition = matches.competition)
                   FROM matches"""
        chunk_counts: dict[str, dict[str, int]] = {}
        change_counts = {}
        for competition, match, chunk_count, change_count in self._fetch_rows(query):
            chunk_counts.setdefault(competition, {})[match] = chunk_count
            change_counts[competition] = change_count or 0
        return Manifest(self.read_head().epoch, chunk_counts, change_counts)

    def save_setting(self, name: str, value: bytes) -> None:
        with self._open_transaction():
            self._db.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def swap_settings(
        self, expected: Mapping[str, bytes | None], values: Mapping[str, bytes]
    ) -> bool:
        query = "SELECT (SELECT value FROM settings WHERE name = ?)"
        with self._open_transaction():
            self._db.execute("BEGIN IMMEDIATE")  # Replays in other processes share their file.
            if any(
                self._db.execute(query, (name,)).fetchone() != (old,)
                for name, old in expected.items()
            ):
                return False
            self._db.executemany("REPLACE INTO settings VALUES (?, ?)", values.items())
        return True

    def measure_size(self, competition: str) -> int:
        query = """SELECT (SELECT total(length(chunk)) FROM chunks WHERE competition = ?1)
                        + (SELECT total(length(view)) FROM views WHERE competition = ?1)
                        + (SELECT total(length(summary)) FROM summaries WHERE competition = ?1)
                        + (SELECT total(length(value)) FROM learned WHERE competition = ?1)"""
        return int(self._fetch_column(query, competition)[0])

    def check_writable(self) -> str | None:
        if self._write_error:  # Probe, as an unready gateway may receive no writes.
            with suppress(StoreUnavailableError):
                self.save_setting("last-probe", str(time.time()).encode())
        return self._write_error

    def _append_chunk(self, competition: str, match: str, chunk: Chunk) -> None:
        increment = """INSERT INTO matches VALUES (?, ?, 1)
                       ON CONFLICT (competition, match) DO UPDATE SET chunks = chunks + 1"""
        self._db.execute(increment, (competition, match))
        query = "SELECT chunks FROM matches WHERE competition = ? AND match = ?"
        (number,) = self._db.execute(query, (competition, match)).fetchone()
        self._db.execute(
            "INSERT INTO chunks VALUES (?, ?, ?, ?)", (competition, match, number, chunk)
        )

    def _write_history(self, write_batch: WriteBatch, now: float) -> None:
        statement = """INSERT INTO changes
                 SELECT :name, coalesce(max(number), 0) + 1, :match, :kickoff, :at
                 FROM changes WHERE competition = :name"""
        changes = (
            change._asdict() | {"name": name, "at": now} for name, change in write_batch.changes
        )
        self._db.executemany(statement, changes)
        cursors = (
            (name, msgspec.json.encode(cursor))
            for name, cursor in write_batch.history_cursors.items()
        )
        self._db.executemany("REPLACE INTO watches VALUES (?, ?)", cursors)

    def _write_caches(self, write_batch: WriteBatch, now: float) -> None:
        statement = """REPLACE INTO summaries SELECT competition, match, chunks, ?, ?
                       FROM matches WHERE competition = ? AND match = ?"""
        summaries = ((now, summary, *key) for key, summary in write_batch.summaries.items())
        self._db.executemany(statement, summaries)
        values = ((*key, value) for key, value in write_batch.learned_state.items())
        self._db.executemany("REPLACE INTO learned VALUES (?, ?, ?)", values)

    def _insert_rejections(self, rejections: list[Rejection]) -> None:
        rows = [(msgspec.json.encode(rejection),) for rejection in rejections]
        self._db.executemany("INSERT INTO rejections (rejection) VALUES (?)", rows)
        trim = "DELETE FROM rejections WHERE number <= (SELECT max(number) FROM rejections) - ?"
        self._db.execute(trim, (MAX_RETAINED_REJECTIONS,))

    def _write_updates(self, write_batch: WriteBatch, now: float) -> list[StoredUpdate]:
        updates = write_batch.updates
        published = []
        self._db.execute("UPDATE head SET seq = seq + ?", (len(updates),))
        (last_seq,) = self._db.execute("SELECT seq FROM head").fetchone()
        for seq, update in enumerate(updates, last_seq - len(updates) + 1):
            competition, channel, view, correction = update
            if view is None:
                self._db.execute("DELETE FROM views WHERE channel = ?", (channel,))
            else:
                row = (channel, competition, seq, now, view)
                self._db.execute("REPLACE INTO views VALUES (?, ?, ?, ?, ?)", row)
            published.append(StoredUpdate(seq, now, channel, view, correction))
        return published

    def _fetch_rows(self, query: str, *values: object) -> list[Any]:
        with self._lock_connection():
            return self._db.execute(query, values).fetchall()

    def _fetch_column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self._fetch_rows(query, *values)]

    @contextmanager
    def _open_transaction(self) -> Iterator[None]:
        try:
            with self._lock_connection(), self._db:
                yield
        except StoreUnavailableError as error:
            self._write_error = str(error)
            raise
        self._write_error = None

    @contextmanager
    def _lock_connection(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            hint = " (is another `pitchwire serve` using it?)" if "locked" in str(error) else ""
            raise StoreUnavailableError(f"{self._name}: {error}{hint}") from error
