"""StatsBomb: match lists, event files and line-ups, as a tree or a few loose files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from pathlib import Path

from pitchwire.errors import InvalidInputError, PitchwireError
from pitchwire.producers.listing import Listing, Notes
from pitchwire.producers.options import Options
from pitchwire.producers.readers import files
from pitchwire.producers.readers.event_data import (
    UNKNOWN_TEAM,
    build_match_records,
    build_undated_fixture,
    parse_result_status,
    report_missing_match_list,
)
from pitchwire.producers.readers.lineup_records import compute_appearances, find_red_card_minutes
from pitchwire.producers.readers.score_parsing import FinalScore
from pitchwire.producers.readers.statsbomb.events import (
    StatsBombEvent,
    compute_period_lengths,
    to_actions,
)
from pitchwire.producers.readers.statsbomb.match_lists import StatsBombMatch, infer_competition
from pitchwire.producers.readers.statsbomb.squads import (
    StatsBombSquad,
    build_members,
    build_squad_records,
    select_lineup_events,
)
from pitchwire.records import (
    SHOOTOUT,
    SIDES,
    Action,
    Competition,
    Fixture,
    MatchRecord,
    SeasonRecord,
    Side,
)

_FILE_MARKERS = {
    "events": b'"possession_team"',
    "matches": b'"home_team_id"',
    "lineups": b'"player_name"',
    "competitions": b'"competition_gender"',
    "frames": b'"visible_area"',
}


def claims(path: Path, head: bytes, options: Options) -> bool:
    """Return whether `head` starts a StatsBomb file."""
    return _detect_file_kind(head) is not None


def read(paths: list[Path], options: Options, notes: Notes) -> Iterable[Listing | SeasonRecord]:
    """Yield the competitions and listings in `paths`."""
    data = _DataSet()
    for path in paths:
        with notes.capture_failures():
            data.add(path)
    for season in data.seasons.values():
        competition = infer_competition(list(season.values()))
        yield competition
        for match in season.values():
            try:
                yield data.build_listing(match, competition)
            except ValueError as error:
                notes.skip(
                    data.list_paths[str(match.match_id)], f"match {match.match_id}", str(error)
                )
    unlisted = {
        match_id: path
        for match_id, path in data.event_paths.items()
        if match_id not in data.list_paths
    }
    yield from report_missing_match_list("StatsBomb", list(unlisted.values()), notes)
    for match_id, path in unlisted.items():
        with notes.capture_failures():
            yield data.build_undated_listing(match_id, path)


class _DataSet:
    """The files by match. Only its file name identifies the match of an event or line-up file."""

    def __init__(self) -> None:
        self.seasons: dict[object, dict[int, StatsBombMatch]] = defaultdict(dict)
        self.list_paths: dict[str, Path] = {}
        self.event_paths: dict[str, Path] = {}
        self.lineup_paths: dict[str, Path] = {}

    def add(self, path: Path) -> None:
        kind = _detect_file_kind(files.read_head(path))
        stem = path.name.partition(".")[0][:200] or "match"
        numbers = re.findall(r"\d{4,}", stem)
        match_id = numbers[0] if len(numbers) == 1 else stem
        if kind == "events":
            if (first_path := self.event_paths.setdefault(match_id, path)) != path:
                raise InvalidInputError(
                    f"{path}: match {match_id} was already read from {first_path}"
                )
        elif kind == "lineups":
            self.lineup_paths[match_id] = path
        elif kind == "matches":
            for match in files.load_json(path, list[StatsBombMatch]):
                self.seasons[match.competition, match.season][match.match_id] = match
                self.list_paths[str(match.match_id)] = path

    def build_listing(self, match: StatsBombMatch, competition: Competition) -> Listing:
        fixture = match.to_fixture(competition)
        status = parse_result_status(match.play_status) or "played"
        listing = self._build_event_listing(fixture, [match.home_team.id, match.away_team.id])
        home = match.home_score
        away = match.away_score
        if home is not None and away is not None and fixture.status == "scheduled":
            shootout = None if match.is_table_match else _count_shootout_goals(listing)
            listing.facts.append(FinalScore(home, away, status, shootout).to_result(fixture))
        return listing

    def build_undated_listing(self, match: str, path: Path) -> Listing:
        # The file opens with the two Starting XI events, the home side's first.
        teams = {event.team.id: event.team.name for event in _load_events(path)}
        if len(teams) != 2:
            raise InvalidInputError(f"{path}: expected events of exactly two teams")
        return self._build_event_listing(
            build_undated_fixture("StatsBomb", match, teams), list(teams)
        )

    def _build_event_listing(self, fixture: Fixture, teams: list[int]) -> Listing:
        if not (path := self.event_paths.get(fixture.match)):
            return Listing(fixture)
        sides = dict(zip(teams, SIDES, strict=True))
        lineups = self.lineup_paths.get(fixture.match)
        return Listing(fixture, events=partial(_load_match_records, path, lineups, fixture, sides))


def _detect_file_kind(head: bytes) -> str | None:
    if not head.lstrip().startswith(b"["):
        return None
    return next((kind for kind, marker in _FILE_MARKERS.items() if marker in head), None)


def _count_shootout_goals(listing: Listing) -> tuple[int, int] | None:
    """Count the shoot-out score from the events, since the match lists omit it."""
    try:
        records = listing.events() if listing.events else []
    except PitchwireError:
        return None  # The failure is reported when the match itself is read.
    kicks = [
        record.scorer
        for record in records
        if isinstance(record, Action) and record.period == SHOOTOUT
    ]
    return (kicks.count("home"), kicks.count("away")) if kicks else None


def _load_events(path: Path) -> list[StatsBombEvent]:
    return sorted(files.load_json(path, list[StatsBombEvent]), key=attrgetter("index"))


def _load_match_records(
    path: Path, lineups: Path | None, fixture: Fixture, sides: dict[int, Side]
) -> list[MatchRecord]:
    events = _load_events(path)
    squads = files.load_json(lineups, list[StatsBombSquad]) if lineups else []
    lineup_events = select_lineup_events(events)
    players = build_members(lineup_events, squads)
    try:
        actions = to_actions(events, fixture, sides, players)
        lineup_records = build_squad_records(lineup_events, squads, fixture, sides, players)
    except KeyError as team:
        raise InvalidInputError(f"{path}: {UNKNOWN_TEAM.format(team, fixture.match)}") from None
    lengths, ended = compute_period_lengths(events)
    appearance_records = (
        compute_appearances(lineup_records, find_red_card_minutes(actions), 3 in lengths)
        if 2 in ended
        else ()
    )
    return build_match_records(
        fixture, actions, lengths, ended, squads=[*lineup_records, *appearance_records]
    )
