"""A quote whose implied probabilities are far from 100% is rejected from any source."""

from datetime import timedelta

from harness.samples import KICKOFF, make_fixture, make_odds
from pitchwire.producers.pool import Pool
from pitchwire.studies.odds import odds as odds_study
from pitchwire.testing import MemoryRunner
from pitchwire.wire import encode_lines
from tests.support.formats import LEAGUE_PROCESSORS
from tests.support.tables import write_text_lines


def test_impossible_book_is_skipped_in_records_and_tables(tmp_path):
    invalid_quote = make_odds(bookmaker="typo", home=20.0)
    (path := tmp_path / "a.jsonl").write_bytes(
        encode_lines([make_fixture(), make_odds(), invalid_quote])
    )
    day = (KICKOFF + timedelta(7)).date()
    header = "Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A,BWH,BWD,BWA"
    table_path = write_text_lines(tmp_path / "b.csv", header, f"{day},A,B,1,0,2,3.5,4,20,3.5,4")
    for pool in map(Pool, (path, table_path)):
        assert [row["bookmakers"] for row in odds_study(pool).matches] == [1]
        assert "impossible book" in pool.notes.lines()[0]


def test_engine_rejects_impossible_book():
    invalid_quote = make_odds(bookmaker="typo", home=20.0)
    (rejection,) = (
        MemoryRunner(LEAGUE_PROCESSORS).apply([make_fixture(), make_odds(), invalid_quote]).rejected
    )
    assert "impossible book" in rejection.reason
