"""Line-ups from StatsBomb's events. Its line-up files add the nicknames and the bench."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from pitchwire.producers.readers.event_data import Id, OptionalName
from pitchwire.producers.readers.lineup_records import (
    SquadRecord,
    build_lineup,
    build_squad_member,
    build_substitution,
)
from pitchwire.producers.readers.statsbomb.events import StatsBombEvent
from pitchwire.records import Fixture, Side, SquadMember


class _Player(Struct, gc=False):
    player_id: Id
    player_name: OptionalName = None
    player_nickname: OptionalName = None
    jersey_number: int | None = None


class StatsBombSquad(Struct, gc=False):
    """A team in a line-up file."""

    lineup: list[_Player]
    team_id: int | None = None


def select_lineup_events(events: Sequence[StatsBombEvent]) -> list[StatsBombEvent]:
    """Return the line-up and substitution `events`, which are all that this module needs."""
    return [event for event in events if event.tactics or event.substitution]


def build_members(
    events: Sequence[StatsBombEvent], squads: Sequence[StatsBombSquad]
) -> dict[int, SquadMember]:
    """Return the players in `events` and `squads` by id, under their nicknames if they have any."""
    listed = {entry.player_id: entry for squad in squads for entry in squad.lineup}
    starts = [event.tactics.lineup for event in reversed(events) if event.tactics]
    starters = {entry.player.id: entry for eleven in starts for entry in eleven}
    names = {player_id: entry.player_name for player_id, entry in listed.items()}
    names |= {player_id: entry.player.name for player_id, entry in starters.items()}
    substitutes = [event.substitution.replacement for event in events if event.substitution]
    names |= {entry.id: entry.name for entry in substitutes if entry}
    names |= {event.player.id: event.player.name for event in events if event.player}
    member_by_id = {}
    for player_id, name in names.items():
        entry = listed.get(player_id) or _Player(player_id)
        starter = starters.get(player_id)
        shirt = entry.jersey_number or (starter and starter.jersey_number) or None
        position = starter.position.name if starter and starter.position else None
        member_by_id[player_id] = build_squad_member(
            entry.player_nickname or name, str(player_id), name, shirt, position
        )
    return member_by_id


def build_squad_records(
    events: Sequence[StatsBombEvent],
    squads: Sequence[StatsBombSquad],
    fixture: Fixture,
    sides: Mapping[int, Side],
    players: Mapping[int, SquadMember],
) -> list[SquadRecord]:
    """Return the line-ups and substitutions of `fixture`, from `events` and `squads`."""
    changes = [event for event in events if event.substitution]
    # A team's later tactics are changes of shape.
    starts = {event.team.id: event.tactics for event in reversed(events) if event.tactics}
    records: list[SquadRecord] = []
    for team, side in sides.items():
        if tactics := starts.get(team):
            starters = {starter.player.id: players[starter.player.id] for starter in tactics.lineup}
            squad = [
                player.player_id
                for team_squad in squads
                if team_squad.team_id == team
                for player in team_squad.lineup
            ]
            squad += filter(
                None, (_get_substitute_id(change) for change in changes if change.team.id == team)
            )
            bench = [
                players[player_id]
                for player_id in dict.fromkeys(squad)
                if player_id not in starters
            ]
            records.append(
                build_lineup(fixture, side, [*starters.values()], bench, tactics.formation)
            )
    for event in changes:
        if event.player:
            off = players[event.player.id]
            on = players.get(_get_substitute_id(event))
            match_time = event.period, event.seconds
            records.append(
                build_substitution(fixture, event.id, sides[event.team.id], match_time, off, on)
            )
    return records


def _get_substitute_id(event: StatsBombEvent) -> int:
    """Return the substitute's id, or 0 if there is none."""
    replacement = event.substitution.replacement if event.substitution else None
    return replacement.id if replacement else 0
