"""The markers of an export file, and its verification."""

import gzip
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.samples import make_action, make_fixture, make_goal
from pitchwire.errors import PitchwireError
from pitchwire.producers.export_files import check_export_target, verify_export_file
from pitchwire.producers.pool import Pool
from pitchwire.state.export_format import ExportVerifier, InvalidExportError, add_markers
from pitchwire.state.sqlite import SqliteStore
from pitchwire.wire import decode_message, encode_lines

RECORDS = [make_fixture(home="Köln"), make_action(1), make_goal(70)]
EXPORT = b"".join(add_markers([encode_lines(RECORDS)]))


def verify_bytes(*parts):
    verifier = ExportVerifier()
    for part in parts:
        verifier.add_bytes(part)
    verifier.finish()
    return verifier


def test_verify_export_file_rejects_every_truncation(tmp_path):
    path = tmp_path / "backup.jsonl"
    for length in range(len(EXPORT) - 1):
        path.write_bytes(EXPORT[:length])
        with pytest.raises(PitchwireError, match=r"truncated|not an export"):
            verify_export_file(path)


@given(st.integers(0, len(EXPORT)))
def test_verifier_accepts_any_split(index):
    verifier = verify_bytes(EXPORT[:index], EXPORT[index:])
    assert (verifier.is_verified, verifier.record_count) == (True, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (EXPORT.replace(b"Vale", b"Dale"), "SHA-256 differs"),
        (EXPORT.replace(encode_lines([make_action(1)]), b""), r"2 lines \(expected 3\)"),
        (b"".join(EXPORT.splitlines(True)[2:]), r"2 lines \(expected 3\)"),
        (b"".join(EXPORT.splitlines(True)[:2]) + EXPORT, "truncated"),
        (EXPORT.replace(b'"version":1', b'"version":2'), "unsupported export version 2"),
        (b'{"version": 1, "kind": "export_start"}\n' + encode_lines(RECORDS), "truncated"),
    ],
    ids=["modified", "no line", "no start", "first truncated", "newer version", "reordered keys"],
)
def test_verifier_rejects_invalid_export(content, message):
    with pytest.raises(InvalidExportError, match=message):
        verify_bytes(content)


def test_verifier_reports_lines_outside_markers_as_unverified():
    assert verify_bytes(EXPORT, EXPORT).is_verified
    assert not verify_bytes(EXPORT, encode_lines([make_action(2)])).is_verified
    assert not verify_bytes(encode_lines(RECORDS)).is_verified


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r", " \n\n"])
def test_verify_export_file_accepts_resaved_export(tmp_path, encoding, newline):
    path = tmp_path / "backup.jsonl"
    path.write_bytes(newline.join(EXPORT.decode().splitlines()).encode(encoding))
    assert verify_export_file(path).is_verified


def test_verify_export_file_rejects_long_line_in_bounded_memory(tmp_path):
    path = tmp_path / "backup.jsonl.gz"
    path.write_bytes(gzip.compress(b"x" * 2**20) * 3072)
    tracemalloc.start()
    try:
        with pytest.raises(PitchwireError, match="line 1 is longer than"):
            verify_export_file(path)
        assert tracemalloc.get_traced_memory()[1] < 32 * 2**20
    finally:
        tracemalloc.stop()


def test_decode_message_skips_markers_and_byte_order_mark():
    assert decode_message(EXPORT.decode().encode("utf-8-sig")) == (RECORDS, [])


def test_pool_reads_export(tmp_path):
    path = tmp_path / "backup.jsonl"
    path.write_bytes(EXPORT)
    pool = Pool([path])
    assert (pool.listings[0].records(), pool.notes.lines()) == (RECORDS, [])


def test_pool_warns_of_truncated_export(tmp_path):
    path = tmp_path / "backup.jsonl"
    path.write_bytes(b"".join(EXPORT.splitlines(True)[:3]))
    pool = Pool([path])
    assert pool.listings[0].records() == RECORDS[:2]
    assert pool.notes.lines() == [
        f"{path}: the export is truncated: no end marker follows its 2 lines"
    ]


def test_check_export_target_protects_other_files(tmp_path):
    SqliteStore(tmp_path / "pitchwire.db").close()
    (tmp_path / "write").write_text("a-token\n")
    for name in ("pitchwire.db", "pitchwire.db-wal", "write", ""):
        with pytest.raises(PitchwireError, match="not an export"):
            check_export_target(tmp_path / name)
    (tmp_path / "last-night").write_bytes(EXPORT)
    check_export_target(tmp_path / "last-night")
