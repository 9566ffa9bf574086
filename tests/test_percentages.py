"""The parts of one whole are rounded together, wherever they are shown."""

import re

from hypothesis import given
from hypothesis import strategies as st

from pitchwire.analytics.statistics.splits import LANES, Tally
from pitchwire.percentages import round_percentages
from pitchwire.processors.forecast.formatting import (
    format_prize_probability,
    round_position_percentages,
)
from pitchwire.processors.forecast.views import SeasonForecast, TeamForecast
from pitchwire.reports.content.metrics import METRICS
from pitchwire.reports.content.report import Lanes
from pitchwire.reports.html.charts import render_svg_exhibit

POSITIONS = [0.456, 0.277, 0.267], [0.277, 0.366, 0.357], [0.267, 0.357, 0.376]
"""The pages' probabilities.test.js expects the same results from JavaScript."""


def make_team(name, positions):
    prizes = {"Title": positions[0], "Europe": sum(positions[:2])}
    return TeamForecast(name, None, None, None, positions, (1, 3), prizes, {}, None, 1, 1)


FORECAST = SeasonForecast("league", False, None, teams=[*map(make_team, "ABC", POSITIONS)])


@given(st.lists(st.integers(0, 500), min_size=1, max_size=24).filter(any))
def test_round_percentages_sums_to_100_and_moves_each_share_by_under_one_point(counts):
    shares = [count / sum(counts) for count in counts]
    percentages = round_percentages(shares)
    assert sum(percentages) == 100
    for share, percentage in zip(shares, percentages, strict=True):
        assert abs(percentage - 100 * share) < 1


def test_format_prize_probability_rounds_together_only_a_prize_that_one_team_wins():
    def format_column(prize):
        return [format_prize_probability(FORECAST, team, prize) for team in FORECAST.teams]

    assert format_column("Title") == ["45%", "28%", "27%"]
    assert format_column("Europe") == ["73%", "64%", "62%"]


def test_round_position_percentages_sums_to_100_and_starts_with_title_percentage():
    rows = [round_position_percentages(FORECAST, team) for team in FORECAST.teams]
    assert rows == [[45, 28, 27], [28, 36, 36], [27, 36, 37]]


def test_lane_chart_and_lane_metrics_show_same_percentages():
    chart = str(render_svg_exhibit(Lanes("Entries", 0, [10, 10, 10])))
    tally = Tally(float, {f"their_{lane}": 10 for lane in LANES}, their_final_third_entries=30)
    assert re.findall(r"\d+%", chart) == ["34%", "33%", "33%"]
    assert [METRICS[f"their_{lane}"].format_tally(tally) for lane in LANES] == ["34%", "33%", "33%"]
