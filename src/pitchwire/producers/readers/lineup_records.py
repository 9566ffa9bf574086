"""Team sheets and substitutions as records, and the minutes played that follow from them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from pitchwire.football.clock import PERIOD_START_MINUTES, REGULATION_MINUTES
from pitchwire.name_normalization import normalize_name
from pitchwire.records import (
    Action,
    Appearance,
    Fixture,
    Lineup,
    Position,
    Side,
    SquadMember,
    Substitution,
)

SquadRecord = Lineup | Substitution

_POSITIONS: dict[str, Position] = {
    "goalkeeper": "goalkeeper",
    "midfield": "midfielder",
    "defender|back": "defender",
    "forward|striker|attacker|wing": "forward",
}


@lru_cache(maxsize=2**13)  # A season names the same players in every match.
def build_squad_member(
    name: str | None,
    player_id: str | None,
    full_name: str | None = None,
    number: int | None = None,
    position: str | None = None,
) -> SquadMember:
    """Return a player with the normalized `name`, or named after `player_id` if it is empty.

    >>> build_squad_member(" H. Kane", "7", "Harry  Kane", position="Left Wing Back")
    SquadMember(player='H. Kane', player_id='7', full_name='Harry Kane', number=None, \
position='defender')
    """
    name = normalize_name(name or "") or f"Player {player_id}"
    full_name = normalize_name(full_name or "")
    roles = (
        role for pattern, role in _POSITIONS.items() if re.search(pattern, position or "", re.I)
    )
    return SquadMember(
        player=name[:200],
        player_id=player_id[:200] if player_id else None,
        full_name=full_name[:200] if full_name not in ("", name) else None,
        number=number if number and 0 < number < 1000 else None,
        position=next(roles, None),
    )


def build_lineup(
    fixture: Fixture,
    side: Side,
    starters: Sequence[SquadMember],
    bench: Sequence[SquadMember],
    formation: object = None,
) -> Lineup:
    """Return the line-up of `side`. `formation` is in the source's notation: 433 or "4-3-3"."""
    lines = re.findall(r"\d", str(formation).partition(" ")[0])
    return Lineup(
        competition=fixture.competition,
        match=fixture.match,
        side=side,
        starters=tuple(starters[:11]),
        bench=tuple([*starters[11:], *bench][:40]),
        formation="-".join(lines) if 1 < len(lines) <= 10 else None,
    )


def build_substitution(
    fixture: Fixture,
    record_id: str,
    side: Side,
    moment: tuple[int, float],
    off: SquadMember,
    on: SquadMember | None,
) -> Substitution:
    """Return a substitution. `record_id` must be stable across deliveries of the match."""
    return Substitution(
        competition=fixture.competition,
        match=fixture.match,
        id=record_id[:200],
        period=moment[0],
        seconds=min(max(float(moment[1]), 0.0), 7200.0),
        side=side,
        off=off.player,
        off_id=off.player_id,
        on=on.player if on else None,
        on_id=on.player_id if on else None,
    )


def find_red_card_minutes(actions: Iterable[Action]) -> dict[str | None, float]:
    """Return the minute of each red card in `actions`, by player id or else name."""
    cards = [action for action in actions if action.result == "red_card"]
    return {card.player_id or card.player: _compute_clock_minute(card) for card in reversed(cards)}


def compute_appearances(
    squads: Sequence[SquadRecord], sent_off: Mapping[str | None, float], extra_time: bool
) -> Iterator[Appearance]:
    """Yield each player's minutes from `squads` and `sent_off`, out of 90 or 120.

    A player who comes on in added time is credited with one minute.
    """
    came_on: dict[tuple[str, str | None], tuple[SquadRecord, float]] = {}
    went_off = dict(sent_off)
    for record in squads:
        if isinstance(record, Lineup):
            came_on |= {
                (starter.player, starter.player_id): (record, 0) for starter in record.starters
            }
            continue
        player = record.off_id or record.off
        minute = _compute_clock_minute(record)
        went_off[player] = min(minute, went_off.get(player, minute))
        if record.on:
            came_on.setdefault((record.on, record.on_id), (record, minute))
    full_time = 120 if extra_time else 90
    for (name, player_id), (record, on_minute) in came_on.items():
        off_minute = min(went_off.get(player_id or name, full_time), full_time)
        yield Appearance(
            competition=record.competition,
            match=record.match,
            side=record.side,
            player=name,
            player_id=player_id,
            minutes=round(max(off_minute - on_minute, 1.0), 1),
        )


def _compute_clock_minute(record: Action | Substitution) -> float:
    """Return the match clock's minute for `record`, excluding added time."""
    return PERIOD_START_MINUTES[record.period] + min(
        record.seconds / 60, REGULATION_MINUTES[record.period]
    )
