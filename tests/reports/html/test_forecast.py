import re
from html import unescape

from harness.samples import make_result
from pitchwire.reports.html.forecast import render_forecast_report
from pitchwire.stages import Prize, Stage
from pitchwire.studies.forecast import forecast
from pitchwire.wire import encode_lines
from tests.support.formats import make_competition_rules
from tests.support.league_scenarios import MARKUP, build_last_day_records


def run_study_and_render(tmp_path, records):
    path = tmp_path / "season.jsonl"
    path.write_bytes(encode_lines(records))
    study = forecast(path)
    html = render_forecast_report(study.competitions)
    return study, html[html.index("<main>") :]


def test_forecast_report_matches_command_output(tmp_path):
    study, html = run_study_and_render(tmp_path, build_last_day_records())
    expected_titles = [
        "How it will end",
        "Final places",
        "What is at stake",
        "The races",
        "How open it is",
    ]
    assert re.findall("<h2>(.*?)</h2>", html) == expected_titles
    (printed_table,) = study.iter_display_tables()
    cells = re.findall("<td[^>]*>(.*?)</td>", html[: html.index("</table>")])
    assert list(map(unescape, cells)) == [
        str(row[key]) for row in printed_table for key in printed_table.shown
    ]
    assert study.competitions[0].forecast.basis.words in html
    assert MARKUP not in html


def test_forecast_report_of_finished_season_includes_races(tmp_path):
    _, html = run_study_and_render(
        tmp_path, [*build_last_day_records(), make_result(1, 0), make_result(0, 0, match="m2")]
    )
    assert re.findall("<h2>(.*?)</h2>", html) == ["How it ended", "The races", "How open it is"]


def test_report_and_tables_label_cumulative_prizes(tmp_path):
    prizes = (
        Prize(name="Champions", kind="title", first=1, last=1),
        Prize(name="Europe", kind="continental", first=2, last=2),
        Prize(name="Relegation play-off", kind="playoff", first=-2, last=-2),
        Prize(name="Relegation", kind="relegation", first=-1, last=-1),
    )
    competition = make_competition_rules(Stage(name="League", legs=1, prizes=prizes))
    study, html = run_study_and_render(tmp_path, [competition, *build_last_day_records()[1:]])
    expected = ["Champions", "Europe or better", "Relegation play-off or worse", "Relegation"]
    for table in *study.iter_display_tables(), *study.iter_history_display_tables():
        assert table.columns[-4:] == expected
    assert list(study.teams[0]["prizes"]) == [prize.name for prize in prizes]
    assert list(study.teams[0]["prize_labels"].values()) == expected
    for text in html, "\n".join(study.stakes.lines()):
        assert set(re.findall("Relegation play-off.{9}", text)) == {expected[2]}
