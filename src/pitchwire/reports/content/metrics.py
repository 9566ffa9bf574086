"""The reports' metrics, their phrases, and the significance test for a difference."""

from math import sqrt
from typing import NamedTuple

from pitchwire.analytics.statistics.splits import LANES, Tally
from pitchwire.percentages import round_percentages

MIN_SAMPLE_SIZE = 5
"""The minimum number of actions behind a comparison."""
MIN_Z_SCORE = 2.0
"""A difference of fewer standard errors gets no sentence."""
_MIN_RELATIVE_DIFFERENCE = 0.15
"""A smaller relative difference gets no sentence. Matches also vary by about this much."""
_XG_VARIANCE = 0.25
"""The variance that each unit of xG brings to a sum of it."""


class ReportMetric(NamedTuple):
    """A sum per match, or a ratio. `high_phrase` and `low_phrase` follow "They"."""

    label: str
    numerator: str
    noun: str
    """What is counted: the denominator, if there is one."""
    high_phrase: str = ""
    low_phrase: str = ""
    denominator: str = ""
    qualifier: str = ""
    """Describes the numerator, which `low_phrase` does not."""

    def format_unit(self, is_high: bool) -> str:
        """Return the noun for the metric's value, with its qualifier unless `is_high`."""
        return self.noun if is_high else f"{self.noun} {self.qualifier}".strip()

    @property
    def is_share(self) -> bool:
        return bool(self.denominator) and self.denominator != "pressing_actions"

    @property
    def is_xg(self) -> bool:
        return self.numerator.endswith("xg")

    def compute_value(self, tally: Tally, matches: float | None = None) -> float | None:
        """Return the metric of `tally`, dividing a sum by `matches`; None if the divisor is 0."""
        divisor = tally[self.denominator] if self.denominator else matches or tally["matches"]
        return tally[self.numerator] / divisor if divisor else None

    def format_value(self, value: float | None) -> str:
        """Format `value` at the metric's precision, or as a dash if it is None."""
        if value is None:
            return "–"
        if self.is_share:
            return f"{value:.0%}"
        is_integer = value >= 100 or (isinstance(value, int) and not self.denominator)
        return f"{value:.{2 if self.is_xg else 0 if is_integer else 1}f}"

    def format_tally(self, tally: Tally) -> str:
        """Format the metric of `tally`. A lane is rounded with the other two, as in its chart."""
        lane = self.numerator.removeprefix("their_")
        if lane not in LANES or not tally[self.denominator]:
            return self.format_value(self.compute_value(tally))
        prefix = self.numerator.removesuffix(lane)
        shares = [tally[prefix + name] / tally[self.denominator] for name in LANES]
        return f"{round_percentages(shares)[LANES.index(lane)]}%"

    def count_actions(self, tally: Tally) -> int:
        """Return the number of actions in `tally` on which the metric is based."""
        count_key = self.numerator.removesuffix("xg") + "shots" if self.is_xg else self.numerator
        return round(tally[self.denominator if self.is_share else count_key])

    def compute_expected(self, tally: Tally, baseline: Tally) -> float:
        """Return the numerator that `tally` would have at the rate of `baseline`."""
        exposure_key = self.denominator or "minutes"
        return (
            baseline[self.numerator] * tally[exposure_key] / baseline[exposure_key]
            if baseline[exposure_key]
            else 0.0
        )

    def compute_z_score(self, tally: Tally, baseline: Tally) -> float:
        """Return the z-score of `tally` against `baseline`; 0 for a small sample or difference."""
        expected = self.compute_expected(tally, baseline)
        exposure_key = self.denominator or "minutes"
        if not expected:
            return 0.0
        difference = tally[self.numerator] - expected
        rate = expected / tally[exposure_key]
        # Use the midpoint: a deficit is bounded by zero, and would otherwise rarely be significant.
        midpoint = expected + difference / 2
        scale = midpoint * (1 - midpoint / tally[exposure_key]) if self.is_share else midpoint
        # For a deficit, the sample size is the expected count.
        sample_size = self.count_actions(tally)
        if difference < 0 and not self.is_share:
            sample_size = round(
                self.count_actions(baseline) * tally[exposure_key] / baseline[exposure_key]
            )
        if (
            sample_size < MIN_SAMPLE_SIZE
            or abs(difference) <= _MIN_RELATIVE_DIFFERENCE * scale
            or scale <= 0
        ):
            return 0.0
        dispersion = (
            _XG_VARIANCE
            if self.is_xg
            else 1 + rate
            if self.denominator and not self.is_share
            else 1
        )
        variance = dispersion * scale + (_MIN_RELATIVE_DIFFERENCE * scale) ** 2 / max(
            tally["matches"], 1
        )
        return difference / sqrt(variance * (1 + tally[exposure_key] / baseline[exposure_key]))


_ENTRIES = "entries into the final third"
METRICS = {
    metric.numerator: metric
    for metric in (
        ReportMetric("Passes", "passes", "passes", "keep the ball", "see little of the ball"),
        ReportMetric(
            "Passes completed",
            "completed",
            "passes",
            "",
            "give the ball away",
            "passes",
            "completed",
        ),
        ReportMetric(
            "Passes played long",
            "long_passes",
            "open-play passes",
            "play long",
            "keep it short",
            "open_passes",
            "played long",
        ),
        ReportMetric(
            "Goal kicks sent long",
            "long_goal_kicks",
            "goal kicks",
            "go long from the keeper",
            "play out from the keeper",
            "goal_kicks",
            "sent long",
        ),
        ReportMetric(
            "Balls lost near own goal",
            "their_high_regains",
            "balls lost",
            "lose the ball near their own goal",
            "keep the ball safe near their own goal",
        ),
        ReportMetric("xG", "xg", "xG", "make plenty of chances", "make few chances"),
        ReportMetric("Shots", "shots", "shots"),
        ReportMetric("On target", "on_target", "shots on target"),
        ReportMetric(
            "Box entries",
            "box_entries",
            "entries",
            "get into the box",
            "struggle to get into the box",
        ),
        ReportMetric(
            "Entries down the left",
            "left",
            _ENTRIES,
            "attack down the left",
            "",
            "final_third_entries",
        ),
        ReportMetric(
            "Entries through the middle",
            "middle",
            _ENTRIES,
            "attack through the middle",
            "",
            "final_third_entries",
        ),
        ReportMetric(
            "Entries down the right",
            "right",
            _ENTRIES,
            "attack down the right",
            "",
            "final_third_entries",
        ),
        ReportMetric("Crosses", "crosses", "crosses", "cross a lot"),
        ReportMetric(
            "Shots from outside the box",
            "far_shots",
            "shots",
            "shoot from distance",
            "work it into the box before shooting",
            "shots",
            "from outside it",
        ),
        ReportMetric("Shots on the break", "break_shots", "shots", "hit teams on the break"),
        ReportMetric(
            "Passes per challenge (PPDA)",
            "their_deep_passes",
            "passes allowed per challenge",
            "sit off",
            "press hard",
            "pressing_actions",
        ),
        ReportMetric(
            "High regains", "high_regains", "high regains", "win it high", "win little high up"
        ),
        ReportMetric(
            "Shots after winning it high",
            "regain_shots",
            "such shots",
            "strike quickly after winning it high",
        ),
        ReportMetric("Fouls", "fouls", "fouls", "give away fouls"),
        ReportMetric(
            "xG against", "their_xg", "xG against", "give up plenty of chances", "give up little"
        ),
        ReportMetric("Shots against", "their_shots", "shots against"),
        ReportMetric(
            "Box entries against", "their_box_entries", "entries", "let teams into their box"
        ),
        ReportMetric(
            "Entries down their right",
            "their_left",
            "opponents' entries",
            "let teams in down their right",
            "",
            "their_final_third_entries",
        ),
        ReportMetric(
            "Entries through their middle",
            "their_middle",
            "opponents' entries",
            "let teams in through the middle",
            "",
            "their_final_third_entries",
        ),
        ReportMetric(
            "Entries down their left",
            "their_right",
            "opponents' entries",
            "let teams in down their left",
            "",
            "their_final_third_entries",
        ),
        ReportMetric(
            "Crosses against", "their_crosses", "crosses against", "allow a lot of crosses"
        ),
        ReportMetric(
            "Shots against on the break",
            "their_break_shots",
            "shots against",
            "get caught on the break",
            "are seldom caught on the break",
        ),
        ReportMetric("Corners", "corners", "corners"),
        ReportMetric(
            "Corners played short", "short_corners", "corners", "play corners short", "", "corners"
        ),
        ReportMetric(
            "Set-piece shots",
            "set_piece_shots",
            "shots",
            "threaten from set pieces",
            "make little of set pieces",
        ),
        ReportMetric("Set-piece xG, with penalties", "set_piece_xg", "xG"),
        ReportMetric(
            "Set-piece shots against",
            "their_set_piece_shots",
            "shots against",
            "give up shots from set pieces",
            "give up little from set pieces",
        ),
        ReportMetric("Set-piece xG against", "their_set_piece_xg", "xG against"),
    )
}
