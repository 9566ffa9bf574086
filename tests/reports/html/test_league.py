import re

from pitchwire.reports.html.league import render_league_report
from pitchwire.studies.league import league
from pitchwire.table import Table
from pitchwire.wire import encode_lines
from tests.support.formats import make_competition_rules, parse_result_lines
from tests.support.league_scenarios import MARKUP, build_split_season


def run_league_study(tmp_path, records):
    path = tmp_path / "season.jsonl"
    path.write_bytes(encode_lines(records))
    return league(path)


def extract_headings(html):
    return re.findall("<h3>(.*?)</h3>", html[html.index("<main>") :])


def test_league_report_shows_split_groups_and_rules(tmp_path):
    html = run_league_study(tmp_path, build_split_season()).report()
    assert extract_headings(html) == ["Championship", "Relegation group"]
    assert "points are halved" in html
    assert MARKUP not in html


def test_league_report_shows_group_tables_without_metrics(tmp_path):
    group_records = [
        *parse_result_lines("A 1-0 B", group="Group A"),
        *parse_result_lines("C 1-0 D", 1, group="Group B"),
    ]
    html = render_league_report(
        "",
        {},
        Table([]),
        run_league_study(tmp_path, [make_competition_rules(cup=True), *group_records]).table,
        {},
    )
    assert extract_headings(html) == ["Group A", "Group B"]
    assert "Assumed: 3 points" in html
