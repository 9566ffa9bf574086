import sqlite3
from contextlib import closing

import pytest

from pitchwire.errors import PitchwireError
from pitchwire.state.batch import ViewProgress, WriteBatch
from pitchwire.state.sqlite import SqliteStore
from pitchwire.state.store import StoreUnavailableError
from tests.support.stores import (
    WRITE_BATCH,
)


def test_sqlite_persists_head_and_progress(tmp_path):
    path = tmp_path / "store.db"
    with closing(SqliteStore(path)) as store:
        assert store.load_pending_progress("fingerprint-a") == {}
        store.write(WRITE_BATCH)
        head = store.read_head()
    with closing(SqliteStore(path)) as store:
        assert store.read_head() == head
        assert store.load_pending_progress("fingerprint-a") == {"a/b": ViewProgress.PAST_UP_TO_DATE}


def test_sqlite_rejects_second_writer(tmp_path):
    path = tmp_path / "store.db"
    with closing(SqliteStore(path)) as store:
        store.write(WRITE_BATCH)
        with pytest.raises(StoreUnavailableError, match="another `pitchwire serve`"):
            SqliteStore(path)


def test_full_sqlite_reports_error_until_space_is_available():
    store = SqliteStore()
    store._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreUnavailableError, match="full"):
        store.save_setting("large", bytes(10**5))
    assert "full" in store._write_error
    store._db.execute("PRAGMA max_page_count = 1000")
    assert store.check_writable() is None


def test_sqlite_rejects_newer_format(tmp_path):
    sqlite3.connect(tmp_path / "newer.db").execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(PitchwireError, match="unsupported store format 2"):
        SqliteStore(tmp_path / "newer.db")


def test_sqlite_rejects_non_database_file(tmp_path):
    (tmp_path / "text.db").write_text("not a database, but long enough to be looked at" * 5)
    with pytest.raises(PitchwireError, match=r"text\.db: file is not a database"):
        SqliteStore(tmp_path / "text.db")


def test_sqlite_persists_stale_views_after_fingerprint_change():
    store = SqliteStore()
    store.load_pending_progress("fingerprint-b")
    store.write(WriteBatch(progress={"c": ViewProgress.UP_TO_DATE, "d": ViewProgress.UP_TO_DATE}))
    assert store.load_pending_progress("fingerprint-b") == {}
    assert store.load_pending_progress("fingerprint-a") == dict.fromkeys("cd", ViewProgress.STALE)
    store.write(WriteBatch(progress={"c": ViewProgress.UP_TO_DATE}))
    assert store.load_pending_progress("fingerprint-a") == {"d": ViewProgress.STALE}


def test_sqlite_store_rejects_unsupported_library_version(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 22, 0))
    with pytest.raises(PitchwireError, match=r"SQLite version 3\.22\.0 \(expected 3\.24\.0"):
        SqliteStore()


def test_sqlite_store_avoids_returning_clause(tmp_path):
    statements = []
    with closing(SqliteStore(tmp_path / "pitchwire.db")) as store:
        store._db.set_trace_callback(statements.append)
        store.write(WRITE_BATCH)
    assert statements
    assert not [statement for statement in statements if "RETURNING" in statement]


def test_sqlite_store_enables_full_fsync(tmp_path):
    with closing(SqliteStore(tmp_path / "pitchwire.db")) as store:
        assert store._db.execute("PRAGMA fullfsync").fetchone() == (1,)
