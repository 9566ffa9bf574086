"""The result types of tactic recognition, which the views include."""

from msgspec import Struct

from pitchwire.analytics.types import PhaseOutcome


class TacticPlayer(Struct, frozen=True, gc=False):
    """A player who is often involved in a tactic."""

    player: str
    """The player's name."""
    player_id: str | None
    """The source's id for the player; null if it has none."""
    phases: int
    """The number of the tactic's phases that involved the player."""


class PhaseLink(Struct, frozen=True, gc=False):
    """A reference to a phase of a match."""

    match: str
    """The match's id."""
    opponent: str
    """Of the team whose view this is."""
    number: int
    """Its `number` in the match's `phases` view."""
    period: int
    """The period, from 1."""
    start: float
    """The time of the first action, in seconds into the period."""
    end: float
    """The time of the last action, in seconds into the period."""
    minute: str
    """The match minute of its goal or last shot, or else of its start."""
    outcome: PhaseOutcome
    """How the phase ended."""
    xg: float
    """The total xG of its shots."""


class TacticUse(Struct, frozen=True, omit_defaults=True):
    """How often a tactic was used. Only a team's view has the fields from `path` on."""

    rank: int
    """The tactic's rank; 1 is the best."""
    name: str
    """A generated description of the tactic."""
    phases: int
    """The number of phases recognised as this tactic."""
    shots: int
    """The number of shots in those phases."""
    habit: float
    """Its baseline share of the catalogue's phases."""
    expected: float
    """`habit` times the number of the team's phases here, to a tenth."""
    path: list[tuple[float, float]] | None = None
    """The medoid phase's path, as (x, y) in metres."""
    patterns: list[str] | None = None
    """Descriptions of its best sequential patterns."""
    players: list[TacticPlayer] | None = None
    """The three who had a part in most of its phases. A conceded tactic has none."""
    examples: list[PhaseLink] | None = None
    """Its five best phases: goals first, and then by xG and threat."""
    goals: int | None = None
    """The number of goals in its phases, including opponents' own goals."""


class TacticsUsed(Struct, frozen=True):
    """A team's `top` tactics; in a match, then any other that it used."""

    phases: int
    """Of three actions or more, as no shorter one is a tactic."""
    unrecognised: int
    """The number of `phases` that match no tactic."""
    top: int
    """The number of best tactics that are listed even if unused."""
    tactics: list[TacticUse]
    """The usage of each tactic: in a match by rank, and in a team's view by `shots`."""
