"""Schedules the release of fixtures and deductions, so that a replay has no look-ahead."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, time
from math import inf

from msgspec.structs import replace

from pitchwire.football.competition.stage_rules import CompetitionFormat
from pitchwire.records import Competition, Deduction, Fixture, Record, SeasonRecord
from pitchwire.stages import Stage

_Key = tuple[str, str]
"""A competition and a match."""


class ReplayCalendar:
    """Withholds records not known at the start. Call `release_after` as each match ends."""

    def __init__(self, fixtures: Sequence[Fixture], season_records: Sequence[SeasonRecord]) -> None:
        self._pending_fixtures: dict[_Key, tuple[Fixture, set[str]]] = {}
        self._dependents: defaultdict[_Key, list[_Key]] = defaultdict(list)
        self._pending_deductions = [
            record for record in season_records if _get_release_time(record) > -inf
        ]
        self._pending_deductions.sort(key=_get_release_time, reverse=True)
        self.initial_records: list[Record] = [
            record for record in season_records if _get_release_time(record) == -inf
        ]
        if not fixtures:
            self.initial_records += self.release_until(inf)
        rules = {
            record.competition: record
            for record in season_records
            if isinstance(record, Competition)
        }
        seasons = defaultdict(list)
        for fixture in sorted(fixtures, key=lambda fixture: fixture.kickoff):
            seasons[fixture.competition].append(fixture)
        for name, season in seasons.items():
            season_format = CompetitionFormat(rules.get(name) or Competition(competition=name))
            for fixture, prerequisites in _iter_prerequisites(season, season_format):
                self._add_fixture(replace(fixture, status="scheduled"), prerequisites)

    def release_after(self, match: Fixture) -> Iterator[Fixture]:
        """Yield the fixtures whose last prerequisite was `match`."""
        self._pending_fixtures.pop((match.competition, match.match), None)
        for key in self._dependents.pop((match.competition, match.match), ()):
            if key in self._pending_fixtures:
                fixture, prerequisites = self._pending_fixtures[key]
                prerequisites.remove(match.match)
                if not prerequisites:
                    yield fixture

    def release_until(self, timestamp: float) -> Iterator[SeasonRecord]:
        """Yield the deductions dated at or before the POSIX `timestamp`."""
        while (
            self._pending_deductions
            and _get_release_time(self._pending_deductions[-1]) <= timestamp
        ):
            yield self._pending_deductions.pop()

    def _add_fixture(self, fixture: Fixture, prerequisites: set[str]) -> None:
        if not prerequisites:
            self.initial_records.append(fixture)
            return
        self._pending_fixtures[fixture.competition, fixture.match] = fixture, prerequisites
        for match in prerequisites:
            self._dependents[fixture.competition, match].append(
                (fixture.competition, fixture.match)
            )


def to_match_day_revision(record: Fixture) -> Fixture:
    """Return `record` to send at kick-off, as a later revision if the match is called off.

    Every match is first announced as scheduled.
    """
    # Add two, since fault injection corrects the announcement with the next revision.
    return record if record.status == "scheduled" else replace(record, revision=record.revision + 2)


def _get_release_time(record: SeasonRecord) -> float:
    if isinstance(record, Deduction) and record.on:
        return datetime.combine(record.on, time(), UTC).timestamp()
    return -inf


def _iter_prerequisites(
    season: Iterable[Fixture], season_format: CompetitionFormat
) -> Iterator[tuple[Fixture, set[str]]]:
    """Yield each fixture of the date-ordered `season` with the matches that decide its teams.

    Those are its teams' earlier ties, and every match of any earlier table that they were in:
    qualification from one group can depend on the others.
    """
    tables: defaultdict[Stage, set[str]] = defaultdict(set)
    tables_by_team: defaultdict[str, set[Stage]] = defaultdict(set)
    ties: defaultdict[tuple[Stage | None, frozenset[str]], set[str]] = defaultdict(set)
    ties_by_team: defaultdict[str, set[tuple[Stage | None, frozenset[str]]]] = defaultdict(set)
    for fixture in season:
        stage = season_format.resolve_stage(fixture)
        teams = frozenset((fixture.home, fixture.away))
        tie_key = stage, teams
        prerequisites = {
            match_id
            for team in teams
            for tie in ties_by_team[team] - {tie_key}
            for match_id in ties[tie]
        }
        if not stage or stage.kind != "league":
            earlier_stages = {
                table_stage for team in teams for table_stage in tables_by_team[team]
            } - {stage}
            prerequisites.update(*(tables[table_stage] for table_stage in earlier_stages))
        if stage and stage.kind != "knockout":
            tables[stage].add(fixture.match)
            for team in teams:
                tables_by_team[team].add(stage)
        else:
            if stage and not stage.assumed and len(ties[tie_key]) >= stage.legs:
                prerequisites |= ties[tie_key]  # A replay would reveal a draw.
            ties[tie_key].add(fixture.match)
            for team in teams:
                ties_by_team[team].add(tie_key)
        yield fixture, prerequisites
