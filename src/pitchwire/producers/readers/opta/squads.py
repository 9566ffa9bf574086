"""Line-ups from an F7 or MA1, or else from the line-up events of an F24 or MA3."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from pitchwire.football.clock import PERIOD_START_MINUTES
from pitchwire.producers.readers.lineup_records import (
    build_lineup,
    build_squad_member,
    build_substitution,
)
from pitchwire.producers.readers.number_parsing import parse_natural_number
from pitchwire.producers.readers.opta.documents import OptaMatchFeed, OptaPlayer, OptaTeamSheet
from pitchwire.producers.readers.opta.events import LINE_UP, OFF, ON, OptaEvent, TimedEvent
from pitchwire.records import Fixture, Lineup, Side, SquadMember, Substitution

_SQUAD = 30
_POSITION = 44
_RELATED_EVENT = 55
_SHIRT = 59
_BENCH = "Substitute"
_POSITIONS = {"1": "Goalkeeper", "2": "Defender", "3": "Midfielder", "4": "Forward"}
_MAX_PAIRING_SECONDS = 60


class OptaSquads:
    """Both sides' players, from a match's files with the latest first."""

    def __init__(
        self,
        fixture: Fixture,
        sides: Mapping[str, Side],
        feeds: Sequence[OptaMatchFeed],
        events: Sequence[OptaEvent] = (),
    ) -> None:
        self._fixture = fixture
        self._sides = sides
        self._feeds = feeds
        sheets = [_parse_team_sheet(event) for event in events if event.type_id == LINE_UP]
        sheets += [sheet for feed in reversed(feeds) for sheet in feed.live_data.line_up]
        self._sheets = {sheet.contestant_id: sheet for sheet in sheets if sheet.player}
        listed = {entry.player_id: entry for sheet in sheets for entry in sheet.player}
        names = {event.player_id: event.player_name for event in events if event.player_name}
        acting = {
            event.player_id: OptaPlayer(event.player_id) for event in events if event.player_id
        }
        self.players = {
            player_id: _build_member(entry, names.get(player_id))
            for player_id, entry in (acting | listed).items()
        }

    def iter_lineups(self) -> Iterator[Lineup]:
        """Yield the line-up of each side that has a team sheet."""
        for team, side in self._sides.items():
            if sheet := self._sheets.get(team):
                starters = [
                    self._get_member(player.player_id)
                    for player in sheet.player
                    if player.position != _BENCH
                ]
                bench = [
                    self._get_member(player.player_id)
                    for player in sheet.player
                    if player.position == _BENCH
                ]
                yield build_lineup(self._fixture, side, starters, bench, sheet.formation_used)

    def iter_substitutions(self, events: Sequence[TimedEvent]) -> Iterator[Substitution]:
        """Yield a substitution for each pair of off and on `events`, linked once complete."""
        on_events = [timed_event for timed_event in events if timed_event.event.type_id == ON]
        for off_event in (
            timed_event for timed_event in events if timed_event.event.type_id == OFF
        ):
            team = off_event.event.contestant_id
            related = off_event.event.qualifiers.get(_RELATED_EVENT)
            team_on_events = [
                timed_event for timed_event in on_events if timed_event.event.contestant_id == team
            ]
            candidates = [
                timed_event
                for timed_event in team_on_events
                if related and str(timed_event.event.event_id) == str(related)
            ]
            candidates += [
                timed_event
                for timed_event in team_on_events
                if _is_close_in_time(timed_event, off_event)
            ]
            if candidates:
                on_events.remove(candidates[0])
            if team and (off := off_event.event.player_id):
                yield self._build_substitution(
                    team, off_event[:2], off, candidates[0].event.player_id if candidates else None
                )

    def iter_listed_substitutions(self) -> Iterator[Substitution]:
        """Yield the substitutions listed in an F7 or MA1."""
        for entry in max((feed.live_data.substitute for feed in self._feeds), key=len):
            if (
                entry.contestant_id
                and entry.contestant_id in self._sides
                and entry.player_off_id
                and entry.period_id in PERIOD_START_MINUTES
            ):
                minute, second = (entry.time_min_sec or f"{entry.time_min - 1}:0").split(":")
                match_time = (
                    entry.period_id,
                    (int(minute) - PERIOD_START_MINUTES[entry.period_id]) * 60 + int(second),
                )
                yield self._build_substitution(
                    entry.contestant_id, match_time, entry.player_off_id, entry.player_on_id
                )

    def _build_substitution(
        self, team: str, match_time: tuple[int, float], off: str, on: str | None
    ) -> Substitution:
        # The outgoing player's id is the record's id, so every file yields the same record.
        coming_on = self._get_member(on) if on else None
        return build_substitution(
            self._fixture, off, self._sides[team], match_time, self._get_member(off), coming_on
        )

    def _get_member(self, player_id: str) -> SquadMember:
        return self.players.get(player_id) or build_squad_member(None, player_id)


def _is_close_in_time(event: TimedEvent, other: TimedEvent) -> bool:
    return (
        event.period == other.period and abs(event.seconds - other.seconds) <= _MAX_PAIRING_SECONDS
    )


def _build_member(player: OptaPlayer, name_in_events: str | None) -> SquadMember:
    full_name = f"{player.first_name or ''} {player.last_name or ''}"
    name = player.match_name or name_in_events or full_name
    return build_squad_member(
        name,
        player.player_id,
        full_name,
        player.shirt_number,
        player.sub_position or player.position,
    )


def _parse_team_sheet(event: OptaEvent) -> OptaTeamSheet:
    """Parse a line-up `event`, whose qualifiers are parallel lists with the starters first."""
    ids, shirts, positions = (
        str(event.qualifiers.get(key) or "").replace(",", " ").split()
        for key in (_SQUAD, _SHIRT, _POSITION)
    )
    rows = zip_longest(ids, shirts, positions, fillvalue="")
    players = [
        OptaPlayer(
            player,
            shirt_number=parse_natural_number(shirt),
            position=_POSITIONS.get(position) if index < 11 else _BENCH,
        )
        for index, (player, shirt, position) in enumerate(rows)
        if player
    ]
    return OptaTeamSheet(event.contestant_id, player=players)
