"""The types of the basic views. Pairs are [home, away]."""

from datetime import datetime
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from pitchwire.football.clock import ClockSource
from pitchwire.football.match import Status
from pitchwire.football.reconciliation.source_scores import SourceScore
from pitchwire.processors.view import View
from pitchwire.records import Action, ActionResult, ActionType, Fixture, Settled, Side


class SummaryIncident(Struct, frozen=True):
    """A goal or a card."""

    kind: Literal["goal", "yellow_card", "red_card"]
    """A second yellow is a `red_card`."""
    side: Side
    """For a goal, the one that it counts for."""
    player: str | None
    """The player's name; null if unknown."""
    own_goal: bool
    """Whether it is an own goal."""
    penalty: bool
    """Whether the goal was a penalty."""
    id: str
    """The id of its record."""
    period: int
    """The period, from 1."""
    seconds: float
    """Seconds into the period."""
    minute: str
    """The match minute, such as "45+2"."""
    elapsed: float
    """Minutes played, added time included."""
    player_id: str | None
    """The source's id for the player; null if it has none."""
    bench: bool
    """The card was for someone off the pitch, so the side is not a player down."""
    timed: bool = True
    """False if no record gives its time, so that the four time fields are estimates."""
    by_hand: bool = False
    """Whether an operator entered or edited it."""


class SummarySubstitution(Struct, frozen=True):
    """A substitution."""

    side: Side
    """The side that made it."""
    off: str
    """The name of the player who left."""
    on: str | None
    """The name of the replacement; null if none is known."""
    off_id: str | None
    """The source's id for `off`; null if it has none."""
    on_id: str | None
    """The source's id for `on`; null if it has none."""
    period: int
    """The period, from 1."""
    seconds: float
    """Seconds into the period."""
    minute: str
    """The match minute, such as "45+2"."""
    elapsed: float
    """Minutes played, added time included."""


class TieState(Struct, frozen=True):
    """The knock-out tie that a match is a leg of."""

    leg: int
    """This match's leg, from 1."""
    legs: int
    """The number of legs in the tie."""
    aggregate: tuple[int, int] | None
    """With this match's goals so far. Null in a first leg, or while an earlier one has no score."""
    away_goals: bool
    """Whether away goals decide a level aggregate."""
    through: Side | None
    """The side that advances; null until this match has decided the tie."""


class Summary(View, frozen=True):
    """The fixture, score, goals and cards, and the clock to the minute."""

    channel = "match/{competition}/{match}/summary"

    competition: str
    """The competition's id."""
    match: str
    """The match's id."""
    home: str
    """The home team's name."""
    away: str
    """The away team's name."""
    kickoff: datetime
    """The kick-off time."""
    round: int | None
    """The round number; null if unknown."""
    round_inferred: bool
    """Whether `round` was inferred, and not given by the source."""
    simulated: bool
    """Whether the match is simulated."""
    source: str | None
    """The data provider; null if unknown."""
    stage: str | None
    """The stage's name; null if the fixture has none."""
    group: str | None
    """The group's name; null outside a group."""
    neutral: bool
    """Whether the venue is neutral."""
    home_id: str | None
    """The source's id for the home team; null if it has none."""
    away_id: str | None
    """The source's id for the away team; null if it has none."""
    status: Status
    """`closed` is over with no final score: the match is known only from its odds, or its feed
    died. It counts in no table."""
    minute: str | None
    """The match minute, such as "45+2"; null before the clock's first tick."""
    periods: dict[int, float]
    """The seconds played, by period."""
    score: list[int] | None
    """`official` with the operator's corrections to it, or `counted` until there is a result. Null
    before kick-off, or if only prices are known."""
    official: list[int] | None
    """The score in the result record; null until there is one."""
    counted: list[int] | None
    """The score counted from goal events; null if the match has no live coverage."""
    scores_differ: bool
    """Whether `official` and `counted` are both known and differ."""
    awarded: bool
    """Whether the result was awarded."""
    shootout: list[int] | None
    """The penalty shoot-out score; null if there is none."""
    tie: TieState | None
    """The knock-out tie; null if the match is not part of one."""
    incidents: list[SummaryIncident]
    """The goals and cards, in order."""
    substitutions: list[SummarySubstitution]
    """The substitutions, in order."""
    settled: Settled | None = None
    """The outcome of normal time that a market has paid out on. It gives no score."""
    clock: ClockSource = "feed"
    """The source of `minute`. An `estimate` is derived from the kick-off time."""
    by_hand: bool = False
    """An operator's override changes `score`."""
    sources: tuple[SourceScore, ...] = ()
    """Each source's own score, if any of them differs from `score`. Otherwise it is empty."""


class SheetPlayer(Struct, frozen=True):
    """A player on a team sheet."""

    player: str
    """The player's name."""
    player_id: str | None
    """The source's id for the player; null if it has none."""
    full_name: str | None
    """The full name; null if unknown."""
    number: int | None
    """The shirt number; null if unknown."""
    position: str | None
    """The playing position; null if unknown."""


class TeamSheet(Struct, frozen=True):
    """A side's line-up at kick-off."""

    formation: str | None
    """The formation; null if unknown."""
    starters: list[SheetPlayer]
    """The starting players."""
    bench: list[SheetPlayer]
    """The substitutes."""


class MatchLineups(View, frozen=True):
    """The team sheets. The substitutions are in the summary."""

    channel = "match/{competition}/{match}/lineups"

    home: TeamSheet | None
    """The home side's sheet; null if none was received."""
    away: TeamSheet | None
    """The away side's sheet; null if none was received."""


class PathAction(Struct, frozen=True, gc=False):
    """An action of the phase in progress."""

    type: ActionType
    """The SPADL action type."""
    result: ActionResult
    """The SPADL action result."""
    player: str | None
    """The player's name; null if unknown."""
    seconds: float
    """Seconds into the period."""
    x: float | None
    """The start, in metres from the side's own goal line; null if unknown."""
    y: float | None
    """The start, in metres from the side's right touchline; null if unknown."""
    end_x: float | None
    """The end, measured as `x`; null if unknown."""
    end_y: float | None
    """The end, measured as `y`; null if unknown."""


_MAX_PATH_LENGTH = 40
_get_path_fields = attrgetter(*PathAction.__struct_fields__)


class CurrentPhase(Struct, frozen=True):
    """The phase in progress."""

    number: int
    """The phase's index in the match, from 0."""
    side: Side
    """The side in possession."""
    period: int
    """The period, from 1."""
    start: float
    """The time of its first action, in seconds into the period."""
    length: int
    """The number of actions so far."""
    path: list[PathAction]
    """Its last 40 actions."""

    @classmethod
    def from_actions(cls, number: int, actions: list[Action]) -> "CurrentPhase":
        """Build the phase with index `number` from its `actions`, which must not be empty."""
        first = actions[0]
        path = [PathAction(*_get_path_fields(action)) for action in actions[-_MAX_PATH_LENGTH:]]
        return cls(number, first.side, first.period, first.seconds, len(actions), path)


class LiveState(View, frozen=True):
    """The clock, the score and the phase in progress, after every action."""

    channel = "match/{competition}/{match}/live"

    status: Status
    """The match's status, as in the summary."""
    period: int
    """The current period; 0 before kick-off."""
    seconds: float
    """Seconds into the period."""
    minute: str | None
    """The match minute, such as "45+2"; null before kick-off."""
    added: int | None
    """The announced added time, in minutes."""
    score: list[int] | None
    """The score; null before kick-off, or if only prices are known."""
    actions: int
    """The number of actions so far."""
    phases: int
    """How many there have been with three actions or more, a set piece, a shot or a goal."""
    phase: CurrentPhase | None
    """The phase in progress; null if there is none."""
    clock: ClockSource = "feed"
    """The source of the clock. An `estimate` is derived from the kick-off time."""
    at: datetime | None = None
    """When an estimate or the operator's clock read `seconds`. It runs on from then."""
    stopped: bool = False
    """Whether the clock is paused within a period."""


class CompetitionOverview(View, frozen=True):
    """A competition's name and teams, and how many of its matches have each status."""

    channel = "competition/{competition}"

    competition: str
    """The competition's id."""
    name: str
    """The display name, which defaults to the id."""
    country: str | None
    """The country; null if unknown."""
    season: str | None
    """The season's label; null if unknown."""
    cup: bool
    """Whether the competition is a cup."""
    simulated: bool
    """Whether any of its matches is simulated."""
    teams: list[str]
    """The teams' names, sorted."""
    matches: dict[Status, int]
    """The number of matches, by status."""
    waiting_for_fixture: tuple[str, ...]
    """Matches whose records are stored, and will show once their fixture comes."""


FIXTURE_FIELDS = set(Summary.__struct_fields__) & set(Fixture.__struct_fields__) - {
    "status",
    "by_hand",
}
"""The fields that a summary repeats from its fixture."""
