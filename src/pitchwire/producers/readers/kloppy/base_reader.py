"""One match through kloppy. A provider's subclass adds what kloppy leaves out."""

import warnings
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any, ClassVar

from pitchwire import wire
from pitchwire.errors import ConfigurationError, InvalidInputError, PitchwireError
from pitchwire.name_normalization import normalize_name
from pitchwire.producers.leagues import resolve_competition
from pitchwire.producers.listing import UNDATED, Listing
from pitchwire.producers.readers import files
from pitchwire.producers.readers.event_data import (
    build_match_records,
    infer_ended_periods,
    parse_round,
)
from pitchwire.producers.readers.kloppy.events import to_actions
from pitchwire.producers.readers.lineup_records import (
    SquadRecord,
    build_lineup,
    build_squad_member,
    build_substitution,
    compute_appearances,
    find_red_card_minutes,
)
from pitchwire.producers.readers.score_parsing import FinalScore
from pitchwire.records import (
    Action,
    Competition,
    Fixture,
    Lineup,
    MatchRecord,
    Result,
    Side,
    SquadMember,
)


class KloppyMatch:
    """Reads one match from its files by role, and the lists that all matches share."""

    provider: ClassVar[str]
    loader: ClassVar[str]
    roles: ClassVar[Mapping[str, bytes]]
    """For each of a match's files, the loader's argument and a pattern found near its start."""
    list_roles: ClassVar[Mapping[str, bytes]] = {}
    """The same for JSON lists that describe many matches."""
    has_ids: ClassVar[bool] = True

    def __init__(self, paths: Mapping[str, Path], lists: Mapping[str, list[Any]]) -> None:
        self.paths = paths
        self.lists = lists
        self.path = paths["event_data"]

    def read(self) -> tuple[Competition, Listing]:
        """Return the match's competition and listing. Raises PitchwireError if it is invalid."""
        try:
            competition = self.build_competition()
            fixture = self.build_fixture(competition)
            result = self.build_result(fixture)
            records = self._build_records(fixture, result)
            # kloppy bounds none of its values, and making a record does not check them.
            lines = wire.encode_lines([competition, fixture, *filter(None, [result]), *records])
            if rejections := wire.decode_lines(lines)[1]:
                raise ValueError(rejections[0].reason)
        except PitchwireError:
            raise
        except Exception as error:  # kloppy lets its parsers' errors through, of whatever type
            cause = f"kloppy cannot read it as a match of {self.provider}: {_describe_error(error)}"
            raise InvalidInputError(f"{self.path}: {cause}") from error
        return competition, Listing(fixture, [result] if result else [], events=records.copy)

    @cached_property
    def contents(self) -> dict[str, bytes]:
        contents = {}
        for role, path in self.paths.items():
            with files.opened(path) as file:
                content = files.read_all(file)
            contents[role] = content if b"<" in content[:8] else files.as_utf8(content)
        return contents

    @cached_property
    def dataset(self) -> Any:
        module, function = self.loader.split(".")
        try:
            load = getattr(import_module(f"kloppy.{module}"), function)
        except ImportError:
            advice = f"{self.provider} files require kloppy: pip install kloppy"
            raise ConfigurationError(f"{self.path}: {advice}") from None
        inputs = {role: BytesIO(content) for role, content in self.prepare_inputs().items()}
        with warnings.catch_warnings(action="ignore"):
            return load(**inputs, coordinates="kloppy")

    def prepare_inputs(self) -> dict[str, bytes]:
        """Return the file contents to pass to kloppy's loader, by argument name."""
        return self.contents

    def build_competition(self) -> Competition:
        """Return the match's competition, by default a cup named after the provider."""
        return resolve_competition(self.provider, None, cup=True)

    def map_team_sides(self) -> Mapping[str, Side]:
        """Return the side of each team id."""
        return {str(team.team_id): team.ground.value for team in self.dataset.metadata.teams}

    def build_fixture(self, competition: Competition) -> Fixture:
        """Return the match's fixture in `competition`."""
        metadata = self.dataset.metadata
        sides = self.map_team_sides()
        away, home = sorted(metadata.teams, key=lambda team: sides[str(team.team_id)])
        kickoff = self._find_period_starts().get(1) or metadata.date or UNDATED
        return Fixture(
            competition=competition.competition,
            match=str(metadata.game_id or self.path.name.partition(".")[0] or "match")[:200],
            kickoff=kickoff.replace(tzinfo=kickoff.tzinfo or UTC).astimezone(UTC),
            home=(normalize_name(home.name or "") or f"Team {home.team_id}")[:200],
            away=(normalize_name(away.name or "") or f"Team {away.team_id}")[:200],
            round=parse_round(metadata.game_week, competition),
            source=self.provider,
            home_id=str(home.team_id)[:200] if self.has_ids else None,
            away_id=str(away.team_id)[:200] if self.has_ids else None,
        )

    def build_result(self, fixture: Fixture) -> Result | None:
        """Return the result of `fixture`, or None while in play, when a file also has a score."""
        score = self.dataset.metadata.score
        if not score or not all(str(goals).isdecimal() for goals in (score.home, score.away)):
            return None
        last_period = self.dataset.metadata.periods[-1]
        is_over = last_period.end_timestamp is not None and last_period.id not in (1, 3)
        return FinalScore(int(score.home), int(score.away)).to_result(fixture) if is_over else None

    def list_ended_periods(self, lengths: Mapping[int, float]) -> list[int]:
        """Return the periods of `lengths` that are over, in a match without a result."""
        periods = self.dataset.metadata.periods
        return [period.id for period in periods if period.end_timestamp is not None]

    def extract_tags(self, event: Any) -> set[str]:
        """Return the qualifiers that the provider gives `event`, and kloppy omits."""
        return set()

    def compute_seconds(self, event: Any) -> float:
        """Return the seconds from the start of its period to `event`."""
        return float(min(max(event.timestamp.total_seconds(), 0), 7200))

    def build_member(self, player: Any) -> SquadMember:
        """Convert kloppy's `player` to a squad member."""
        position = player.starting_position
        return build_squad_member(
            str(player),
            str(player.player_id) if self.has_ids else None,
            self.format_full_name(player),
            int(player.jersey_no) if str(player.jersey_no).isdecimal() else None,
            position.name if position else None,
        )

    def list_players(self, team: Any) -> list[Any]:
        """Return the players of `team`."""
        return list(team.players)

    def format_full_name(self, player: Any) -> str:
        """Return the first and last names of `player`."""
        return f"{player.first_name or ''} {player.last_name or ''}"

    def build_squad_records(
        self, fixture: Fixture, actions: list[Action], lengths: Mapping[int, float], is_over: bool
    ) -> list[MatchRecord]:
        """Return the line-ups and substitutions of `fixture`, and its appearances if `is_over`."""
        lineup_records = list(self._iter_lineup_records(fixture))
        has_appearances = is_over and any(isinstance(record, Lineup) for record in lineup_records)
        return [
            *lineup_records,
            *(
                compute_appearances(lineup_records, find_red_card_minutes(actions), 3 in lengths)
                if has_appearances
                else ()
            ),
        ]

    def _iter_lineup_records(self, fixture: Fixture) -> Iterator[SquadRecord]:
        sides = self.map_team_sides()
        for team in self.dataset.metadata.teams:
            starters = [
                self.build_member(player) for player in self.list_players(team) if player.starting
            ]
            bench = [
                self.build_member(player)
                for player in self.list_players(team)
                if not player.starting
            ]
            if 0 < len(starters) <= 11:
                formation = getattr(team.starting_formation, "value", None)
                yield build_lineup(fixture, sides[str(team.team_id)], starters, bench, formation)
        for event in self.dataset.events:
            if event.event_type.name == "SUBSTITUTION" and event.player:
                off = event.player
                on = event.replacement_player
                side = sides[str(off.team.team_id)]
                match_time = (event.period.id, self.compute_seconds(event))
                record_id = str(event.event_id)
                coming_on = self.build_member(on) if on else None
                yield build_substitution(
                    fixture, record_id, side, match_time, self.build_member(off), coming_on
                )

    def _find_period_starts(self) -> dict[int, datetime]:
        starts = {period.id: period.start_timestamp for period in self.dataset.metadata.periods}
        dated = {
            period: start
            for period, start in starts.items()
            if isinstance(start, datetime) and start.tzinfo
        }
        return {period: start.astimezone(UTC) for period, start in dated.items()}

    def _build_records(self, fixture: Fixture, result: Result | None) -> list[MatchRecord]:
        actions = to_actions(
            self.dataset,
            fixture,
            self.compute_seconds,
            self.map_team_sides(),
            self.build_member,
            self.extract_tags,
        )
        lengths = {action.period: action.seconds for action in actions}
        ended = (
            infer_ended_periods(lengths, result.status == "played")
            if result
            else self.list_ended_periods(lengths)
        )
        is_over = 2 in ended and max(lengths, default=0) in ended
        squads = self.build_squad_records(fixture, actions, lengths, is_over)
        return build_match_records(
            fixture, actions, lengths, ended, self._find_period_starts(), squads
        )


def _describe_error(error: Exception) -> str:
    """Return a one-line cause for an `error` that kloppy raised.

    >>> _describe_error(KeyError("teams"))
    "'teams' is missing"
    """
    if isinstance(error, KeyError):
        return f"{error!s:.200} is missing"
    if isinstance(error, TypeError | AttributeError | LookupError | NameError | StopIteration):
        return "a required element is missing or empty"
    return " ".join(str(error).split())[:300] or "the file is malformed"
