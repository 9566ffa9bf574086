"""Selects the matches that count in a competition's tables, and assigns stages and rounds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from pitchwire.football.competition.league_match import (
    CountedMatch,
    LeagueMatch,
    deduplicate_meetings,
    describe_conflicts,
)
from pitchwire.football.competition.rounds import assign_season_rounds
from pitchwire.football.competition.stage_rules import CompetitionFormat
from pitchwire.records import Competition, Fixture
from pitchwire.stages import Stage

Pairing = tuple[str, str]
MatchDelta = tuple[CountedMatch, int]
"""A match to add (1) or retract (-1)."""


class CountedMatches:
    """Tracks the latest entry of each match. The result is independent of update order."""

    def __init__(self, rules: Competition) -> None:
        self.format = CompetitionFormat(rules)
        self._pairings: dict[str, Pairing] = {}
        self._meetings: defaultdict[Pairing, dict[str, LeagueMatch]] = defaultdict(dict)
        self._changed: set[Pairing] = set()
        self._distinct_entries: dict[Pairing, list[tuple[LeagueMatch, Stage]]] = {}
        self._counted: dict[Pairing, list[CountedMatch]] = {}
        self._conflicts: dict[Pairing, list[str]] = {}
        self._first_stage: Stage | None = None
        self._uses_listed_rounds = True
        """Whether every match so far has its round, and all are of one stage."""
        self._round_cache: tuple[list[Fixture], dict[str, int]] = [], {}

    def __iter__(self) -> Iterator[CountedMatch]:
        """Iterate over the counted matches, as of the last `collect_deltas`."""
        return chain.from_iterable(self._counted.values())

    @property
    def conflicts(self) -> Iterator[str]:
        return chain.from_iterable(self._conflicts.values())

    def set_rules(self, rules: Competition) -> None:
        """Use `rules`. If they differ, every match is counted again."""
        if rules is not self.format.rules and rules != self.format.rules:
            self.format = CompetitionFormat(rules)
            self._round_cache = ([], {})
            self._first_stage = None
            self._uses_listed_rounds = True
            self._changed.update(self._meetings)

    def put_match(self, entry: LeagueMatch) -> None:
        """Add `entry`, replacing any earlier entry of its match."""
        fixture = entry.fixture
        self.remove_match(fixture.match)
        pairing = self._pairings[fixture.match] = fixture.home, fixture.away
        self._meetings[pairing][fixture.match] = entry
        self._changed.add(pairing)

    def remove_match(self, match_id: str) -> None:
        """Remove the entry of `match_id`, if there is one."""
        if pairing := self._pairings.pop(match_id, None):
            del self._meetings[pairing][match_id]
            self._changed.add(pairing)

    def collect_deltas(self) -> list[MatchDelta]:
        """Return the changes since the last call, retractions first."""
        if not self._changed:
            return []
        pairings = self._changed
        self._changed = set()
        for pairing in pairings:
            self._distinct_entries[pairing] = list(self._iter_distinct_entries(pairing))
        if not self._uses_listed_rounds and self._recompute_rounds():
            pairings = set(self._distinct_entries)
        retractions: list[MatchDelta] = []
        additions: list[MatchDelta] = []
        for pairing in pairings:
            previous = self._counted.get(pairing, ())
            current = self._counted[pairing] = [
                CountedMatch(entry, stage, self._get_round(entry, stage))
                for entry, stage in self._distinct_entries[pairing]
            ]
            retractions += [(counted, -1) for counted in previous if counted not in current]
            additions += [(counted, 1) for counted in current if counted not in previous]
        return retractions + additions

    def _iter_distinct_entries(self, pairing: Pairing) -> Iterator[tuple[LeagueMatch, Stage]]:
        stages: dict[Stage, list[LeagueMatch]] = {}
        for entry in self._meetings[pairing].values():
            if (stage := self.format.resolve_stage(entry.fixture)) and stage.kind != "knockout":
                stages.setdefault(stage, []).append(entry)
                self._first_stage = self._first_stage or stage
                self._uses_listed_rounds &= bool(entry.fixture.round) and stage is self._first_stage
        self._conflicts.pop(pairing, None)
        for stage, meetings in stages.items():
            distinct_entries = deduplicate_meetings(meetings)
            if len(distinct_entries) < len(meetings):
                self._conflicts.setdefault(pairing, []).extend(
                    describe_conflicts(meetings, distinct_entries)
                )
            yield from ((entry, stage) for entry in distinct_entries)

    def _recompute_rounds(self) -> bool:
        """Return whether the fixtures have changed, as a new one can move any other's round."""
        entries = (
            entry
            for pairing_entries in self._distinct_entries.values()
            for entry, _ in pairing_entries
        )
        fixtures = [entry.fixture for entry in entries if entry.progress != "void"]
        if fixtures == self._round_cache[0]:
            return False
        self._round_cache = fixtures, assign_season_rounds(fixtures, self.format)
        return True

    def _get_round(self, entry: LeagueMatch, stage: Stage) -> int:
        if entry.progress == "void" or stage.kind == "groups":
            return 0
        if self._uses_listed_rounds:
            return entry.fixture.round or 0
        return self._round_cache[1].get(entry.fixture.match, 0)
