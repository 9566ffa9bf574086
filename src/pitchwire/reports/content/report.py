"""The structure of a report, independent of its rendering."""

from collections.abc import Iterable, Sequence
from math import isnan
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from pitchwire.errors import InsufficientDataError

Point = tuple[float, float]


class NothingToReport(InsufficientDataError):
    """The team or the match has nothing on which to base a report."""


class Sentence(Struct, frozen=True):
    """A finding and its supporting metric."""

    team: str
    text: str
    figure: str
    value: float
    actions: int
    """How many actions, or matches, are behind the figure."""
    compared_with: float | None = None


class ReportShot(NamedTuple):
    """A shot or an own goal, for the side that it counts for."""

    side: int
    minute: str
    elapsed: float
    player: str | None
    made_by: str | None
    origin: str
    """Such as "from a corner"."""
    x: float
    y: float
    xg: float
    outcome: str

    @property
    def scored(self) -> bool:
        return self.outcome in ("goal", "own goal")


class MappedShot(NamedTuple):
    """What a shot map shows of a shot."""

    minute: str
    player: str | None
    x: float
    y: float
    xg: float
    scored: bool


class MoveExample(NamedTuple):
    """One phase of a move, with what is needed to find it on video."""

    move: int
    """The move's number in the report."""
    tactic: str
    competition: str
    match: str
    date: str
    opponent: str
    venue: str
    phase: int
    """Its `number` in the match's `phases` view."""
    period: int
    seconds: float
    """Its start, in seconds into the period."""
    clock: str
    outcome: str
    xg: float


class Grid(NamedTuple):
    """A table whose first `text_column_count` columns hold text, and the others numbers."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_column_count: int = 1


class ShotMap(NamedTuple):
    """Where shots were taken."""

    caption: str
    side: int
    chances: Sequence[MappedShot]


class Lanes(NamedTuple):
    """Entries into the final third: down the left, through the middle, and down the right."""

    caption: str
    side: int
    entries: Sequence[float]


class TeamShape(NamedTuple):
    """Players at the mean coordinates of their actions."""

    caption: str
    side: int
    players: Sequence[tuple[str, Point]]


class Moves(NamedTuple):
    """Numbered paths of the ball."""

    caption: str
    side: int
    paths: Sequence[Sequence[Point]]


class MoveExamples(NamedTuple):
    """A table of one move's best phases."""

    caption: str
    examples: Sequence[MoveExample]


class XgRace(NamedTuple):
    """Each side's cumulative xG. `breaks` and `length` are in minutes elapsed."""

    teams: tuple[str, str]
    chances: Sequence[ReportShot]
    breaks: Sequence[float]
    minutes: Sequence[tuple[float, str]]
    """The axis ticks, as minutes elapsed and label."""
    length: float


Exhibit = Grid | ShotMap | Lanes | TeamShape | Moves | MoveExamples | XgRace


class Section(NamedTuple):
    """A topic. Each row of exhibits is set side by side."""

    title: str
    sentences: Sequence[Sentence] = ()
    rows: Sequence[Sequence[Exhibit]] = ()
    beside: bool = False
    """The first row stands beside the sentences."""


class Report(NamedTuple):
    """A report. `gaps` state what it lacks and why, and `notes` are its footnotes."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    gaps: Sequence[str]
    notes: Sequence[str]

    def to_rows(self) -> list[dict[str, object]]:
        """Return a table row for each sentence."""
        return [
            {"section": section.title, **asdict(sentence)}
            for section in self.sections
            for sentence in section.sentences
        ]

    def list_move_examples(self) -> list[MoveExample]:
        """Return the phases that the report lists for its moves."""
        return [
            example
            for section in self.sections
            for row in section.rows
            for exhibit in row
            if isinstance(exhibit, MoveExamples)
            for example in exhibit.examples
        ]


def remove_empty_sections(sections: Iterable[Section]) -> list[Section]:
    """Drop the empty exhibits and sections of `sections`: a feed may lack names or positions."""

    def remove_empty_exhibits(section: Section) -> Section:
        rows = [[exhibit for exhibit in row if _has_content(exhibit)] for row in section.rows]
        return section._replace(rows=rows if any(rows) else ())

    return [
        section
        for section in map(remove_empty_exhibits, sections)
        if section.sentences or section.rows
    ]


def _has_content(exhibit: Exhibit) -> bool:
    match exhibit:
        case Grid(rows=[]) | TeamShape(players=[]) | Moves(paths=[]) | XgRace(chances=[]):
            return False
        case Lanes():
            return any(exhibit.entries)
        case ShotMap():
            return any(not isnan(shot.x) for shot in exhibit.chances)
    return True


def format_count(count: float, noun: str, plural: str = "") -> str:
    """Return `count` followed by `noun`, or by `plural` (default: `noun` + "s") unless it is 1.

    >>> format_count(1, "shot"), format_count(3.0, "match", "matches")
    ('1 shot', '3 matches')
    """
    return f"{count:.0f} {noun if round(count) == 1 else plural or noun + 's'}"
