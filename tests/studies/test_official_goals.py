"""Goals that are counted from events say when the official scores differ."""

import pytest

import pitchwire
from harness.samples import make_action, make_clock, make_fixture, make_goal, make_result
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.numbers.processor import Numbers
from pitchwire.testing import MemoryRunner
from pitchwire.wire import encode_lines

RECORDS = [
    make_fixture(),
    make_goal(60, player="Ann"),
    make_action(90, side="away"),
    make_clock(2700, period=2, ended=True),
    make_result(2, 0),
]


@pytest.fixture
def path(tmp_path):
    records_path = tmp_path / "match.jsonl"
    records_path.write_bytes(encode_lines(RECORDS))
    return records_path


def test_teams_names_both_teams_of_missing_goal(path):
    table = pitchwire.teams(path)
    assert table.title == (
        "Totals. Goals are counted from events: Hill 1 scored (officially 2); "
        "Vale 1 conceded (officially 2)."
    )
    goals = [(row["goals"], row["official_goals"], row["official_goals_against"]) for row in table]
    assert goals == [(1, 2, 0), (0, 0, 2)]


def test_teams_gives_no_official_goals_for_game_state(path):
    table = pitchwire.teams(path, state="level")
    assert (table.title, table[0]["official_goals"]) == ("Totals", None)


def test_scout_has_footnote_on_missing_goal_and_debrief_does_not_repeat_it(path):
    footnote = "Except in results, goals are counted from events: 1 scored (officially 2)."
    assert footnote in pitchwire.scout(path, "Hill").content.notes
    assert "officially" not in pitchwire.debrief(path).report()


def test_team_view_counts_result_that_arrives_after_final_whistle():
    runner = MemoryRunner(ProcessorRegistry([Numbers]))
    for record in RECORDS:
        views = runner.apply([record]).final()
    assert views["team/league/Hill/numbers"]["official_goals"] == [2, 0]


@pytest.mark.slow
def test_teams_reports_goal_that_wyscout_lacks_for_manchester_city(season):
    table = pitchwire.teams(season)
    assert (table[0]["goals"], table[0]["official_goals"]) == (105, 106)
    assert "Manchester City 105 scored (officially 106)" in table.title
