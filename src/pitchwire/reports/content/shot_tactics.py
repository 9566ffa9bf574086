"""The scouting report's tactics: the moves that bring a team its shots."""

from collections.abc import Mapping

from pitchwire.analytics.tactics.types import PhaseLink, TacticsUsed, TacticUse
from pitchwire.football.clock import format_clock
from pitchwire.records import Fixture
from pitchwire.reports.content.footnotes import format_date
from pitchwire.reports.content.report import (
    MoveExample,
    MoveExamples,
    Moves,
    Section,
    Sentence,
    format_count,
)

_MAX_TACTICS = 3
_MIN_SHOTS = 2


def build_tactics_section(
    team: str, usage: TacticsUsed | None, fixtures: Mapping[str, Fixture]
) -> Section:
    """Build the section on the tactics of `team` in `usage` that brought most shots.

    `fixtures` has the matches of their examples, by id.
    """
    tactics = usage.tactics[:_MAX_TACTICS] if usage else []
    tactics = [tactic for tactic in tactics if tactic.shots >= _MIN_SHOTS]
    sentences = []
    example_lists = []
    for number, tactic in enumerate(tactics, 1):
        examples = [
            _build_example(team, number, tactic, link, fixtures[link.match])
            for link in tactic.examples or ()
        ]
        players = ", ".join(f"{player.player} ({player.phases})" for player in tactic.players or ())
        text = (
            f"({number}) {tactic.name}: {format_count(tactic.phases, 'time')}, for {tactic.shots} "
            f"shots and {format_count(tactic.goals or 0, 'goal')}."
        )
        text += f" Most often in it: {players}." if players else ""
        best = examples[0]
        text += f" The best was at {best.clock} against {best.opponent}, {best.date}."
        sentences.append(Sentence(team, text, "Shots", tactic.shots, tactic.phases))
        example_lists.append(MoveExamples(f"({number}) Its best", examples))
    paths = [tactic.path or [] for tactic in tactics]
    pitch = Moves("A typical example of each, attacking to the right", 0, paths)
    return Section(
        "The moves that bring them shots", sentences, [[pitch], example_lists], beside=True
    )


def _build_example(
    team: str, number: int, tactic: TacticUse, link: PhaseLink, fixture: Fixture
) -> MoveExample:
    return MoveExample(
        move=number,
        tactic=tactic.name,
        competition=fixture.competition,
        match=link.match,
        date=format_date(fixture.kickoff),
        opponent=link.opponent,
        venue="neutral" if fixture.neutral else "home" if fixture.home == team else "away",
        phase=link.number,
        period=link.period,
        seconds=link.start,
        clock=format_clock(link.period, link.start),
        outcome=link.outcome,
        xg=link.xg,
    )
