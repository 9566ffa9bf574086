import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchwire.producers.readers.score_parsing import parse_score, parse_score_columns


@pytest.mark.parametrize(
    ("score_text", "goals", "shootout", "half_time"),
    [
        ("2 – 1", (2, 1), None, None),
        ("2:1 (0:1)", (2, 1), None, (0, 1)),
        ("2-2 (2-0)", (2, 2), None, (2, 0)),
        ("2-1 a.e.t.", (2, 1), None, None),
        ("2-1 (aet)", (2, 1), None, None),
        ("3:2 n.V. (2:2, 1:0)", (3, 2), None, (1, 0)),
        ("1-1 (2-1 aet)", (2, 1), None, None),
        ("(4) 1–1 (3)", (1, 1), (4, 3), None),
        ("1 (4) - 1 (5)", (1, 1), (4, 5), None),
        ("1(4)-(5)1", (1, 1), (4, 5), None),
        ("1-1 (4-3)", (1, 1), (4, 3), None),
        ("1-1 (4-3p)", (1, 1), (4, 3), None),
        ("0-0 aet, pens 3-4", (0, 0), (3, 4), None),
        ("2-1 (a.e.t.) (2-4 on penalties)", (2, 1), (2, 4), None),
        ("4-2 pen. 1-1 a.e.t. (1-1, 0-1)", (1, 1), (4, 2), (0, 1)),
        ("1:1 (1:0), 5:4 i.E.", (1, 1), (5, 4), (1, 0)),
        ("1-0 (agg 3-2)", (1, 0), None, None),
        ("1-1 (pens)", (1, 1), None, None),
    ],
)
def test_score_parser_accepts_common_notations(score_text, goals, shootout, half_time):
    score = parse_score(score_text)
    assert (score.final[:2], score.final.shootout, score.half_time) == (goals, shootout, half_time)


@pytest.mark.parametrize("score_text", ["02-Jan", "2-1-2020", "4-3 pens", "300-0", "home win"])
def test_score_parser_reports_invalid_text(score_text):
    assert parse_score(score_text).unreadable == score_text


def test_score_parser_treats_kickoff_time_as_unplayed():
    assert parse_score("19:45") == parse_score("")


@given(st.text("0123456789-:()., pensaet", max_size=30))
def test_score_is_never_both_parsed_and_unreadable(score_text):
    for score in parse_score(score_text), parse_score_columns(score_text, "1"):
        assert not (score.final and score.unreadable)
