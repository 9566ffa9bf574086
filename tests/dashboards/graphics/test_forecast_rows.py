"""The prize that the forecast graphic selects for each team."""

import msgspec
from msgspec.structs import replace

from harness.samples import make_fixture, make_result
from pitchwire.dashboards.graphics.branding import Branding
from pitchwire.dashboards.graphics.registry import GRAPHICS
from pitchwire.dashboards.graphics.scene import Scene
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.league.processor import League
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.stages import Prize, Stage
from pitchwire.testing import final_views
from tests.support.formats import make_competition_rules, parse_result_lines
from tests.support.league_scenarios import build_last_day_records


def build_forecast_rows(records, match="m1"):
    views = final_views(ProcessorRegistry([League, Scoreboard]), records)
    league_views = {name: views.get(f"league/league/{name}") for name in ("forecast", "stakes")}
    scene = msgspec.convert(
        league_views | {"summary": views[f"match/league/{match}/summary"]}, Scene, str_keys=True
    )
    brandings = [Branding(name=name) for name in (scene.summary.home, scene.summary.away)]
    return GRAPHICS["forecast"].build_rows(scene, scene.summary, brandings)


def test_forecast_rows_use_each_teams_prize_and_outcomes():
    fen, moor = build_forecast_rows(build_last_day_records(), "m2")
    assert (fen.prize, moor.prize) == ("Relegation", "Champions")
    assert (fen.if_loss, moor.if_loss) == (">99%", "<1%")
    assert int(moor.if_win.rstrip("%")) > 100 * moor.chance


def test_cumulative_prize_is_labelled_or_better_or_worse():
    prizes = (
        Prize(name="Champions", kind="title", first=1, last=1),
        Prize(name="Europe", kind="continental", first=2, last=2),
        Prize(name="Relegation play-off", kind="playoff", first=-2, last=-2),
        Prize(name="Relegation", kind="relegation", first=-1, last=-1),
    )
    earlier_results = parse_result_lines(
        "Hill 2-0 Fen, Vale 2-0 Fen, Moor 2-0 Fen, Hill 2-0 Vale, Hill 2-0 Moor", -4
    )

    def get_labels(*stage_prizes):
        stage = Stage(name="League", legs=1, prizes=stage_prizes)
        return [
            row.prize
            for row in build_forecast_rows(
                [make_competition_rules(stage), *earlier_results, make_fixture(home="Moor")]
            )
        ]

    assert get_labels(*prizes[:2]) == ["Europe or better"] * 2
    assert get_labels(*prizes[2:]) == ["Relegation play-off or worse"] * 2


def test_forecast_row_shows_rank_when_no_prize_is_at_stake():
    _, vale = build_forecast_rows(
        [
            make_competition_rules(Stage(name="League", legs=1)),
            *build_last_day_records()[1:],
            make_result(0, 9, match="m2"),
        ]
    )
    assert vale.prize == "Finish 2nd"
    assert (vale.if_win, vale.if_draw, vale.if_loss) == (">99%", "<1%", "<1%")


def test_forecast_rows_of_finished_season_are_certain():
    hill, vale = build_forecast_rows(
        [*build_last_day_records(), make_result(1, 0), make_result(0, 0, match="m2")]
    )
    assert (hill.prize, hill.now, hill.if_win, hill.points) == ("Champions", "certain", "", 7)
    assert (vale.prize, vale.now) == ("Finish 3rd", "certain")


def test_one_simulated_match_marks_forecast_rows_as_simulated():
    simulated_fixture = replace(parse_result_lines("Fen - Hill", 1)[0], simulated=True)
    assert [
        row.simulated for row in build_forecast_rows([*build_last_day_records(), simulated_fixture])
    ] == [True, True]


def test_single_match_has_no_forecast_rows():
    assert build_forecast_rows([make_fixture()]) == []


def test_cup_forecast_rows_show_trophy_and_elimination():
    semi_finals = parse_result_lines("Hill 2-0 Vale, Moor - Fen", stage="Semi-finals")
    hill, vale = build_forecast_rows([make_competition_rules(cup=True), *semi_finals], "w0")
    assert (hill.prize, vale.prize, vale.now) == ("Winner", "Final", "out")
    assert [
        row.prize
        for row in build_forecast_rows([make_competition_rules(cup=True), *semi_finals], "w1")
    ] == ["Winner", "Winner"]
