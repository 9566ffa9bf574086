"""The types of the style views. Pairs are [home, away], and lists of shares go by prototype id."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from pitchwire.analytics.model import ModelLabel
from pitchwire.analytics.style.baseline import PriorSource
from pitchwire.analytics.style.drivers import Drivers
from pitchwire.analytics.style.types import StyleChange
from pitchwire.analytics.types import HistorySource, TimelinePoint
from pitchwire.processors.view import Priority, View
from pitchwire.records import Side

Span = Literal["so_far", "recent"]


class BaselineLabel(Struct, frozen=True):
    """The baseline that a side is compared with."""

    source: Literal["team", PriorSource]
    """`team`, unless a quarter or more of the baseline is `borrowed`."""
    text: str
    """An English description of the baseline."""
    matches: int
    """The number of the team's earlier matches in it."""
    borrowed: float
    """The share of it that comes from a prior, from 0 to 1."""
    actions_per_match: int | None
    """The team's mean atomic actions in those matches; null if there are none."""
    history: list[HistorySource] = []
    """The followed competitions that the baseline depends on."""


class SpanDeviation(Drivers, frozen=True):
    """A side's deviation from its baseline, scaled to the same number of actions."""

    percentile: float | None
    """The deviation's percentile among earlier matches; null under 15 actions or uncalibrated."""
    actions: int
    """The number of atomic actions in the span."""
    text: str
    """An English description of the drivers."""


class ForcedDeviation(Drivers, frozen=True):
    """The opponents' deviation, where it agrees with what this side has forced on others."""

    as_usual: float | None
    """The cosine between the two. While it is null, this is all of the opponents' deviation."""
    text: str
    """An English description of the drivers."""


class PlayerDeviation(Struct, frozen=True):
    """A player's deviation from their own baseline, which requires 150 earlier actions."""

    player: str
    """The player's name."""
    percentile: float
    """The deviation's percentile among earlier matches."""
    actions: int
    """The number of the player's atomic actions in this match."""
    text: str
    """An English description of the drivers."""
    player_id: str | None = None
    """The source's id for the player; null if it has none."""


class SideStyle(Struct, frozen=True):
    """One side, over the match and its last 15 minutes, with its three most unusual players."""

    team: str
    """The team's name."""
    baseline: BaselineLabel
    """What the side is compared with."""
    so_far: SpanDeviation
    """The deviation since kick-off."""
    recent: SpanDeviation
    """The deviation over the last 15 minutes."""
    forcing: ForcedDeviation
    """The deviation that it forces on its opponents."""
    players: list[PlayerDeviation]
    """Up to three players, most unusual first."""


class StyleAlert(Drivers, frozen=True):
    """A side was unusually far from its baseline."""

    elapsed: float
    """Minutes played, added time included."""
    period: int
    """The period, from 1."""
    minute: str
    """The match minute, such as "45+2"."""
    side: Side
    """The side that deviated."""
    team: str
    """Its team's name."""
    span: Span
    """Whether it covers the match so far or the last 15 minutes."""
    percentile: float
    """The deviation's percentile among earlier matches."""
    headline: str
    """A short English summary."""
    text: str
    """The headline, followed by the drivers."""


class StylePoint(TimelinePoint, frozen=True):
    """Each side's percentiles at a minute."""

    so_far: list[float | None]
    """Since kick-off; null with too few actions or no calibration."""
    recent: list[float | None]
    """Over the last 15 minutes; null likewise."""


class CalibrationLabel(Struct, frozen=True):
    """The state of the percentile calibration."""

    ready: bool
    """Whether percentiles are given."""
    matches: int
    """The number of own or followed matches that it uses."""


class MatchStyle(View, frozen=True):
    """How far each side is from its usual style, up to the last whole `minute`."""

    channel = "match/{competition}/{match}/style"
    priority = Priority.HIGH

    minute: str
    """The match minute up to which actions are counted."""
    model: ModelLabel
    """The provenance of the style model."""
    calibration: CalibrationLabel
    """The state of the percentile calibration."""
    home: SideStyle
    """The home side's deviations."""
    away: SideStyle
    """The away side's deviations."""
    alerts: list[StyleAlert]
    """The alerts so far, in order."""
    timeline: Sequence[StylePoint]
    """The percentiles at each minute."""
    changes: list[StyleChange]
    """The changes after substitutions, goals and red cards, in order."""


class DefensiveStyle(Struct, frozen=True):
    """How opponents play against the team, compared with their other matches."""

    actions_per_match: float
    """Opponents' atomic actions per match against the team."""
    against: list[float]
    """Opponents' shares against the team, per 10,000 actions."""
    elsewhere: list[float]
    """Their shares against other teams, per 10,000 actions."""
    signature: Drivers
    """Per match against the team, and per match against others."""


class Neighbour(Struct, frozen=True, omit_defaults=True):
    """One of the three teams at the least `distance`, or players with the highest `score`."""

    distance: float
    """The Hellinger distance between their shares."""
    team: str
    """The similar team, or the similar player's latest team."""
    player: str | None = None
    """The similar player's name; omitted for a team."""
    player_id: str | None = None
    """The source's id for the player; omitted if there is none."""
    score: float | None = None
    """The ranking score, as `pitchwire style similar` gives it; omitted for a team."""
    similarity: float | None = None
    """The cosine similarity: 1 for the same style, 0 for unrelated; omitted for a team."""


class PlayerStyle(Struct, frozen=True):
    """A player's style in the competition, for all `teams`."""

    player: str
    """The player's name."""
    matches: int
    """The number of matches."""
    minutes: int
    """Minutes played, for all `teams`."""
    actions_per_90: float
    """Atomic actions per 90 minutes."""
    profile: list[float]
    """Each prototype's share, per 1,000 actions."""
    nearest: list[Neighbour]
    """The three most similar players; empty for a player with too few actions."""
    teams: list[str]
    """The teams that the player has played for."""
    minutes_for_team: int
    """Minutes played for this view's team."""
    player_id: str | None = None
    """The source's id for the player; null if it has none."""


class TeamStyle(View, frozen=True):
    """A team's style in its played matches."""

    channel = "team/{competition}/{team}/style"
    priority = Priority.LOW

    team: str
    """The team's name."""
    matches: int
    """The number of played matches."""
    model: dict[Literal["fitted_on"], str]
    """A description of the model's training matches."""
    actions_per_match: float
    """Atomic actions per match."""
    profile: list[float]
    """Each prototype's share, per 10,000 actions."""
    league: list[float]
    """The league's shares, per 10,000 actions."""
    signature: Drivers
    """The team's counts per match, and the average team's."""
    defence: DefensiveStyle
    """How opponents play against it."""
    nearest: list[Neighbour]
    """The three most similar teams."""
    players: list[PlayerStyle]
    """Its players, by minutes played for it, descending."""
