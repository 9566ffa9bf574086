"""Wyscout v2: match lists, event files, and the lists of teams and players that name them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec import defstruct
from msgspec.structs import replace

from pitchwire.errors import InvalidInputError
from pitchwire.producers.listing import Listing, Notes
from pitchwire.producers.options import Options
from pitchwire.producers.readers import files
from pitchwire.producers.readers.event_data import (
    UNKNOWN_TEAM,
    build_match_records,
    build_undated_fixture,
    infer_ended_periods,
    report_missing_match_list,
)
from pitchwire.producers.readers.lineup_records import build_squad_member
from pitchwire.producers.readers.wyscout.event_files import (
    EventSource,
    TeamOrPlayer,
    WyscoutMatchFile,
    extend_head_to_event,
    index_event_file,
    map_members_by_id,
    map_names_by_id,
)
from pitchwire.producers.readers.wyscout.events import (
    WyscoutEvent,
    compute_period_lengths,
    to_actions,
)
from pitchwire.producers.readers.wyscout.match_lists import WyscoutV2Match, infer_competition
from pitchwire.producers.readers.wyscout.round_ids import infer_stage_names
from pitchwire.producers.readers.wyscout.squads import build_squad_records
from pitchwire.records import (
    SIDES,
    Competition,
    Fixture,
    MatchRecord,
    SeasonRecord,
    Side,
    SquadMember,
)

_LEGEND_HEADERS = (b"event,subevent,event_label", b"Tag,Label,Description")
"""The headers of the data set's legends of event and tag numbers, which hold no matches."""
_API_RESPONSE = re.compile(rb'\{(?:[^[{]|\{[^[{}]*\})*?"(matches|teams|players)"\s*:\s*\[')
"""The API wraps a list in an object."""

T = TypeVar("T")


def claims(path: Path, head: bytes, options: Options) -> bool:
    """Return whether `path`, which starts with `head`, is a Wyscout v2 file."""
    head = extend_head_to_event(path, head).lstrip()
    if head.startswith(b"[") or _API_RESPONSE.match(head):
        markers = b'"eventSec"', b'"teamsData"', b'"wyId"', b'"dateutc"'
        return any(marker in head for marker in markers)
    if head.startswith(b"{"):
        return b'"eventSec"' in head or (b'"teamsData"' in head and b'"match"' not in head)
    return head.startswith(_LEGEND_HEADERS)


def read(paths: list[Path], options: Options, notes: Notes) -> Iterable[Listing | SeasonRecord]:
    """Yield the competitions and listings in `paths`."""
    data = _DataSet()
    for path in paths:
        with notes.capture_failures():
            data.add(path)
    unlisted = data.collect_unlisted(notes)
    for season in data.seasons.values():
        matches = list(season.values())
        competition = infer_competition(matches)
        stages = infer_stage_names(matches, competition.cup)
        yield competition
        for match in matches:
            try:
                yield data.build_listing(match, competition, stages.get(match.round_id))
            except ValueError as error:
                notes.skip(data.list_paths[match.wy_id], f"match {match.wy_id}", str(error))
    yield from report_missing_match_list("Wyscout", [path for path, _ in unlisted], notes)
    yield from (listing for _, listing in unlisted)


class _DataSet:
    """The contents of the files, indexed by Wyscout's ids."""

    def __init__(self) -> None:
        self.seasons: dict[tuple[int, int], dict[int, WyscoutV2Match]] = defaultdict(dict)
        self.list_paths: dict[int, Path] = {}
        self.events: dict[int, EventSource] = {}
        self.teams: dict[int, str] = {}
        self.players: dict[int, SquadMember] = {}
        self._ids_with_sides: set[int] = set()

    def add(self, path: Path) -> None:
        head = extend_head_to_event(path, files.read_head(path)).lstrip()
        if b'"eventSec"' in head:
            self.events |= index_event_file(path, head)
        elif b'"teamsData"' in head or b'"dateutc"' in head:
            for match in _load_entries(path, head, WyscoutV2Match):
                self._add_match(match, path)
        elif b'"officialName"' in head:
            self.teams |= map_names_by_id(_load_entries(path, head, TeamOrPlayer))
        elif b'"foot"' in head:
            self.players |= map_members_by_id(_load_entries(path, head, TeamOrPlayer))

    def collect_unlisted(self, notes: Notes) -> list[tuple[Path, Listing]]:
        """Add the matches that event files describe, and return those that no file lists."""
        unlisted = []
        for match_id in [
            match_id for match_id in self.events if match_id not in self._ids_with_sides
        ]:
            with notes.capture_failures():
                source = self.events[match_id]
                file = source.read()
                if file.match:
                    self._add_match(replace(file.match, wy_id=match_id), source.path)
                elif match_id not in self.list_paths:
                    unlisted.append(
                        (source.path, self._build_undated_listing(match_id, source, file))
                    )
        return unlisted

    def build_listing(
        self, match: WyscoutV2Match, competition: Competition, stage: str | None
    ) -> Listing:
        fixture = match.to_fixture(competition, stage)
        listing = Listing(fixture, [result] if (result := match.to_result(fixture)) else [])
        if source := self.events.get(match.wy_id):
            listing.events = partial(self._load_match_records, source, fixture, match.sides, match)
        return listing

    def _add_match(self, match: WyscoutV2Match, path: Path) -> None:
        if match.sides or match.wy_id not in self._ids_with_sides:
            self.seasons[match.competition_id, match.season_id][match.wy_id] = match
            self.list_paths[match.wy_id] = path
        if match.sides:
            self._ids_with_sides.add(match.wy_id)

    def _build_undated_listing(
        self, match: int, source: EventSource, file: WyscoutMatchFile[WyscoutEvent]
    ) -> Listing:
        file_team_names = file.map_team_names()
        teams = list(dict.fromkeys([*file_team_names, *(event.team_id for event in file.events)]))
        if len(teams) != 2:
            raise InvalidInputError(f"{source.path}: match {match} has {len(teams)} teams, not 2")
        names = {team: (self.teams | file_team_names).get(team, f"Team {team}") for team in teams}
        fixture = build_undated_fixture("Wyscout", str(match), names)
        sides = dict(zip(teams, SIDES, strict=True))
        return Listing(
            fixture, events=partial(self._load_match_records, source, fixture, sides, None)
        )

    def _load_match_records(
        self,
        source: EventSource,
        fixture: Fixture,
        sides: dict[int, Side],
        match: WyscoutV2Match | None,
    ) -> list[MatchRecord]:
        file = source.read()
        players = file.build_members() or self.players
        if not players:
            ids = {event.player_id for event in file.events} - {0}
            players = {player: build_squad_member(None, str(player)) for player in ids}
        if match and not sides:  # Its label names the home team first.
            labelled = dict(zip(match.team_names, SIDES, strict=True))
            names = self.teams | file.map_team_names()
            sides = {team: labelled[name] for team, name in names.items() if name in labelled}
            if unknown := {event.team_id for event in file.events} - sides.keys():
                cause = f"cannot determine the side of team {min(unknown)}; include teams.json"
                raise InvalidInputError(f"{source.path}: {cause}")
        try:
            actions = to_actions(file.events, fixture, sides, players)
        except KeyError as team:
            cause = UNKNOWN_TEAM.format(team, fixture.match)
            raise InvalidInputError(f"{source.path}: {cause}") from None
        lengths = compute_period_lengths(file.events)
        squads = build_squad_records(match, fixture, players, actions, lengths) if match else []
        ended = infer_ended_periods(lengths, match.is_played if match else None)
        return build_match_records(fixture, actions, lengths, ended, squads=squads)


def _load_entries(path: Path, head: bytes, entry_type: type[T]) -> list[T]:
    """Load a list, an API response that wraps one, or a response about a single match."""
    list_type: type[list[T]] = list[entry_type]  # type: ignore[valid-type]
    if response_match := _API_RESPONSE.match(head):
        key = response_match[1].decode()
        entries: list[T] = getattr(
            files.load_json(path, defstruct("Reply", [(key, list_type)])), key
        )
        return entries
    return (
        files.load_json(path, list_type)
        if head.startswith(b"[")
        else [files.load_json(path, entry_type)]
    )
