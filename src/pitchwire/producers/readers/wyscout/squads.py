"""Line-ups from a Wyscout match list, which times a substitution only to the minute."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from pitchwire.football.clock import PERIOD_START_MINUTES, get_moment
from pitchwire.producers.readers.lineup_records import (
    SquadRecord,
    build_lineup,
    build_squad_member,
    build_substitution,
    compute_appearances,
)
from pitchwire.producers.readers.number_parsing import parse_natural_number
from pitchwire.producers.readers.wyscout.match_lists import WyscoutFormation, WyscoutV2Match
from pitchwire.records import (
    SHOOTOUT,
    Action,
    Fixture,
    MatchRecord,
    Side,
    SquadMember,
    Substitution,
)

_CARDS = ("yellow_card", "red_card")
_TOLERANCE_SECONDS = 120
"""The maximum error of a listed minute. A card further from it was shown on the bench."""


def build_squad_records(
    match: WyscoutV2Match,
    fixture: Fixture,
    players: Mapping[int, SquadMember],
    actions: Sequence[Action],
    lengths: Mapping[int, float],
) -> list[MatchRecord]:
    """Return the line-ups and substitutions of `match` and, once it is played, its appearances."""
    sheets = {team.side: team.formation for team in match.teams_data.values() if team.formation}
    periods = sorted({1, 2, *lengths} - {SHOOTOUT})
    listed = [
        record
        for side, sheet in sheets.items()
        for record in _iter_listed_records(sheet, fixture, side, players, periods)
    ]
    substitutions = [record for record in listed if isinstance(record, Substitution)]
    actions_by_player: dict[str | None, list[Action]] = {
        player_id: [] for change in substitutions for player_id in (change.off_id, change.on_id)
    }
    for action in [action for action in actions if action.player_id in actions_by_player]:
        actions_by_player[action.player_id].append(action)
    records: list[MatchRecord] = [
        _estimate_substitution_time(record, actions_by_player, lengths)
        if isinstance(record, Substitution)
        else record
        for record in listed
    ]
    if match.is_played:
        sent_off: dict[str | None, float] = {
            str(entry.player_id): minute
            for sheet in sheets.values()
            for entry in sheet.lineup + sheet.bench
            if (minute := parse_natural_number(str(entry.red_cards)))
        }
        records += compute_appearances(listed, sent_off, extra_time=3 in lengths)
    return records


def _iter_listed_records(
    sheet: WyscoutFormation,
    fixture: Fixture,
    side: Side,
    players: Mapping[int, SquadMember],
    periods: list[int],
) -> Iterator[SquadRecord]:
    shirt_numbers = {entry.player_id: entry.shirt_number for entry in sheet.lineup + sheet.bench}

    def resolve_member(player_id: int) -> SquadMember:
        squad_member = players.get(player_id) or build_squad_member(None, str(player_id))
        number = shirt_numbers.get(player_id)
        return (
            replace(squad_member, number=number) if number and 0 < number < 1000 else squad_member
        )

    starters = [resolve_member(entry.player_id) for entry in sheet.lineup if entry.player_id]
    if starters:
        bench = [resolve_member(entry.player_id) for entry in sheet.bench if entry.player_id]
        yield build_lineup(fixture, side, starters, bench)
    for change in sheet.substitutions if isinstance(sheet.substitutions, list) else []:
        off = change.player_out
        on = change.player_in
        period = max(
            (candidate for candidate in periods if PERIOD_START_MINUTES[candidate] < change.minute),
            default=1,
        )
        match_time = period, (change.minute - PERIOD_START_MINUTES[period]) * 60
        if off:  # The id 0 means no player.
            record_id = f"{off}-{on}"
            yield build_substitution(
                fixture,
                record_id,
                side,
                match_time,
                resolve_member(off),
                resolve_member(on) if on else None,
            )


def _estimate_substitution_time(
    change: Substitution, actions: Mapping[str | None, list[Action]], lengths: Mapping[int, float]
) -> Substitution:
    """Time `change` half-way through its minute, or as near as the two players' `actions` allow."""
    period = change.period
    # A change at the interval is listed in the first minute after it.
    seconds = min(change.seconds - 30, lengths.get(period, 0.0)) if change.seconds > 60 else 0.0
    early = (period, seconds - _TOLERANCE_SECONDS)
    late = (period, seconds + _TOLERANCE_SECONDS)
    incoming_actions = actions[change.on_id] if change.on_id else []
    incoming_times = (
        get_moment(action)
        for action in incoming_actions
        if action.result not in _CARDS or get_moment(action) > early
    )
    first = next(incoming_times, (SHOOTOUT, 0.0))
    outgoing_actions = reversed(actions[change.off_id])
    outgoing_times = (
        get_moment(action)
        for action in outgoing_actions
        if action.result not in _CARDS or get_moment(action) < late
    )
    # An action after the substitute's first was credited to the wrong player.
    last = next((match_time for match_time in outgoing_times if match_time <= first), (1, 0.0))
    period, seconds = min(max((period, seconds), last), first)
    return replace(change, period=period, seconds=seconds)
