"""One match against its baseline, tick by tick: percentiles, alerts and the `style` view."""

from math import isnan
from typing import Literal

import numpy as np

from pitchwire.analytics.style.baseline import (
    PLAYER_SPAN,
    RECENT_SPAN,
    SO_FAR_SPAN,
    BaselineHistory,
    PlayerBaselines,
    PriorSource,
    TeamBaseline,
)
from pitchwire.analytics.style.changes import detect_changes
from pitchwire.analytics.style.drivers import (
    compute_root_difference,
    describe_drivers,
    find_agreeing_drivers,
    find_drivers,
)
from pitchwire.analytics.style.vectors import RECENT_MINUTES, RunningVectors
from pitchwire.analytics.types import HistorySource
from pitchwire.arrays import Floats
from pitchwire.football.clock import Tick
from pitchwire.football.competition.followed_seasons import TeamIdentity
from pitchwire.football.match import Match
from pitchwire.football.players import Player, list_players
from pitchwire.processors.style.views import (
    BaselineLabel,
    CalibrationLabel,
    ForcedDeviation,
    MatchStyle,
    PlayerDeviation,
    SideStyle,
    Span,
    SpanDeviation,
    StyleAlert,
    StylePoint,
)
from pitchwire.records import SIDES, Fixture
from pitchwire.timeline import Timeline

_SPAN_LABELS: dict[Span, str] = {"so_far": "so far", "recent": "over the last 15 minutes"}
_ALERT_PERCENTILES = 99.0, 99.5
"""By span. The recent one is stricter, as a match holds six separate quarters of an hour."""
_REARM_PERCENTILE = 90.0
"""After an alert, a side must come back under this on both spans before it can have another."""
_MIN_ALERT_MINUTE = 10.0
_MAX_PRIOR_SHARE = 0.25
"""A baseline with a smaller share of prior is labelled as the team's own."""
_PRIOR_LABELS = {
    "last_season": "their profile from last season",
    "earlier_season": "their profile from an earlier season",
    "model_profile": "their profile in the model's matches",
    "other_provider": "their profile in another provider's data",
    "league": "the league's average",
    "model": "the average of the model's matches",
}


class DeviationTracker:
    """Tracks a match against a cached baseline. Discard it when earlier matches change."""

    def __init__(self, fixture: Fixture, history: BaselineHistory) -> None:
        self._fixture = fixture
        self._style = history.model.style
        self._teams = (fixture.home, fixture.away)
        count = history.count_before(fixture)
        # First, as it iterates over earlier matches, and the history is fastest in order.
        self._scale = history.build_percentile_scale(fixture, count)
        self._baseline = history.compute_baseline(fixture)
        self._conceded_tendencies = [
            compute_root_difference(*history.compute_conceded_shares(fixture, team))
            for team in TeamIdentity.from_fixture(fixture)
        ]
        self._model_label = history.model.fitted_on.build_label(fixture)
        self._timeline = Timeline[StylePoint]()
        self._alerts: list[StyleAlert] = []
        self._is_armed = [True, True]
        self._baseline_labels = [*map(_build_baseline_label, self._baseline.sides)]
        self._last_spans: list[tuple[Floats, list[float]]] = []
        """For each span at the last tick: the sides' vectors, and their numbers of actions."""
        self._players: tuple[Player, ...] = ()
        self._player_baselines = self._baseline.compute_player_baselines(self._players)
        self._player_deviations: dict[int, PlayerDeviation] = {}
        """By code. One holds until its player acts again."""

    def build_view(self, match: Match, running: RunningVectors) -> MatchStyle:
        """Return the style view of `match` from its up-to-date `running` vectors."""
        self._advance(match.ticks, running)
        last_point = self._timeline[-1]
        players = self._find_unusual_players(match, running)
        (so_far, totals), (recent, recent_totals) = self._last_spans
        home, away = (
            SideStyle(
                self._teams[side],
                self._baseline_labels[side],
                self._build_span(side, so_far[side], totals[side], last_point.so_far[side]),
                self._build_span(side, recent[side], recent_totals[side], last_point.recent[side]),
                self._build_forced_deviation(side, so_far[1 - side], totals[1 - side]),
                players[side],
            )
            for side in (0, 1)
        )
        scale = CalibrationLabel(self._scale.is_ready, self._scale.match_count)
        style_changes = detect_changes(self._style, match, running)
        return MatchStyle(
            last_point.minute,
            self._model_label,
            scale,
            home,
            away,
            self._alerts,
            self._timeline,
            style_changes,
        )

    def _advance(self, ticks: list[Tick], running: RunningVectors) -> None:
        start = len(self._timeline) + 1
        if not (ticks := ticks[start - 1 :]):
            return
        vectors = running.by_tick[start:], running.compute_recent(start)
        percentiles = []
        self._last_spans = []
        for span in SO_FAR_SPAN, RECENT_SPAN:
            deviations = self._baseline.compute_deviations(vectors[span], running.elapsed[start:])
            percentiles.append(self._scale.compute_percentiles(span, deviations).tolist())
            self._last_spans.append((vectors[span][-1], deviations.actions[-1].tolist()))
        for index, (tick, *pairs) in enumerate(zip(ticks, *percentiles, strict=True)):
            so_far, recent = ([*map(_round_percentile, pair)] for pair in pairs)
            if tick.elapsed <= RECENT_MINUTES:  # Until then the two spans are one.
                recent = so_far
            point = StylePoint(tick.elapsed, tick.period, tick.minute, so_far, recent)
            self._timeline.extend([point])
            for side in 0, 1:
                if (alert_span := self._update_alert_state(point, side)) is not None:
                    self._emit_alert(point, side, alert_span, vectors[alert_span][index, side])

    def _update_alert_state(self, point: StylePoint, side: int) -> int | None:
        """Re-arm `side` if `point` allows it. Return the span on which it has an alert, if any."""
        percentiles = point.so_far[side], point.recent[side]
        if not self._is_armed[side]:
            self._is_armed[side] = all(
                percentile is not None and percentile < _REARM_PERCENTILE
                for percentile in percentiles
            )
        elif point.elapsed >= _MIN_ALERT_MINUTE:
            for span, percentile in enumerate(percentiles):
                if percentile is not None and percentile >= _ALERT_PERCENTILES[span]:
                    return span
        return None

    def _emit_alert(self, point: StylePoint, side: int, span: int, vector: Floats) -> None:
        name = list(_SPAN_LABELS)[span]
        baseline = self._baseline.sides[side]
        team = self._teams[side]
        percentile = getattr(point, name)[side]
        top_drivers = find_drivers(self._style, vector, baseline.shares, 3, scale=vector.sum())
        baseline_name = (
            "their usual style"
            if baseline.prior_share < _MAX_PRIOR_SHARE
            else "their provisional baseline"
        )
        headline = f"{team} are far from {baseline_name} {_SPAN_LABELS[name]}"
        self._is_armed[side] = False
        text = f"{headline}: {describe_drivers(self._style, top_drivers)}."
        time_fields = point.elapsed, point.period, point.minute
        self._alerts.append(
            StyleAlert(
                top_drivers.more,
                top_drivers.less,
                *time_fields,
                SIDES[side],
                team,
                name,
                percentile,
                headline,
                text,
            )
        )

    def _build_span(
        self, side: int, vector: Floats, actions: float, percentile: float | None
    ) -> SpanDeviation:
        shares = self._baseline.sides[side].shares
        top_drivers = find_drivers(self._style, vector, shares, 3, scale=actions)
        description = describe_drivers(self._style, top_drivers)
        return SpanDeviation(
            top_drivers.more, top_drivers.less, percentile, int(actions), description
        )

    def _build_forced_deviation(
        self, side: int, opponent_vector: Floats, actions: float
    ) -> ForcedDeviation:
        shares = self._baseline.sides[1 - side].shares
        top_drivers, cosine = find_agreeing_drivers(
            self._style, opponent_vector, shares, actions, self._conceded_tendencies[side], 2
        )
        description = describe_drivers(self._style, top_drivers)
        return ForcedDeviation(
            top_drivers.more, top_drivers.less, cosine and round(cosine, 3), description
        )

    def _update_player_baselines(self, players: tuple[Player, ...]) -> PlayerBaselines:
        if players[: len(self._players)] != self._players:  # A team sheet has named them.
            self._players = ()
            self._player_deviations.clear()
        if new_players := players[len(self._players) :]:
            known = (values[: len(self._players)] for values in self._player_baselines)
            added = self._baseline.compute_player_baselines(new_players)
            self._player_baselines = PlayerBaselines(
                *map(np.concatenate, zip(known, added, strict=True))
            )
            self._players = players
        return self._player_baselines

    def _find_unusual_players(
        self, match: Match, running: RunningVectors
    ) -> list[list[PlayerDeviation]]:
        """Return each side's three players who are furthest from their baselines."""
        furthest: list[list[PlayerDeviation]] = [[], []]
        vectors = running.players
        players = list_players(match)[: len(vectors)]  # A later shot may bring more.
        baselines = self._update_player_baselines(players)
        deviations = baselines.compute_deviations(vectors)
        percentiles = self._scale.compute_percentiles(PLAYER_SPAN, deviations).tolist()
        counts = deviations.actions.tolist()
        ranking = sorted(
            (-round(percentile * 1e6), code)
            for code, percentile in enumerate(percentiles)
            if not isnan(percentile)
        )
        for _, code in ranking:
            player = players[code]
            if len(furthest[player.side]) == 3:
                continue
            deviation = self._player_deviations.get(code)
            if not deviation or deviation.actions != counts[code]:
                top_drivers = find_drivers(
                    self._style, vectors[code], baselines.shares[code], 1, scale=counts[code]
                )
                deviation = self._player_deviations[code] = PlayerDeviation(
                    player.name,
                    round(percentiles[code], 1),
                    int(counts[code]),
                    describe_drivers(self._style, top_drivers),
                    player.id,
                )
            furthest[player.side].append(deviation)
        return furthest


def _round_percentile(percentile: float) -> float | None:
    return None if isnan(percentile) else round(percentile * 10) / 10


def _build_baseline_label(baseline: TeamBaseline) -> BaselineLabel:
    matches = baseline.matches
    is_established = baseline.prior_share < _MAX_PRIOR_SHARE
    own_text = f"their {matches} earlier matches" if matches > 1 else "their one earlier match"
    has_single_source = [source.matches for source in baseline.concurrent_sources] == [matches]
    own_text += (
        f" in {baseline.concurrent_sources[0].competition}"
        if has_single_source
        else _format_sources(baseline.concurrent_sources)
    )
    prior_source = _PRIOR_LABELS[baseline.prior_source] + _format_sources(baseline.prior_sources)
    text = (
        own_text
        if is_established
        else f"{own_text} and {prior_source}"
        if matches
        else prior_source
    )
    actions_per_match = round(baseline.actions / matches) if matches else None
    prior_share = round(baseline.prior_share, 3)
    source: Literal["team", PriorSource] = "team" if is_established else baseline.prior_source
    return BaselineLabel(
        source,
        text,
        matches,
        prior_share,
        actions_per_match,
        baseline.concurrent_sources + baseline.prior_sources,
    )


def _format_sources(sources: list[HistorySource]) -> str:
    parts = ", ".join(f"{source.matches} in {source.competition}" for source in sources)
    return parts and f" ({parts})"
