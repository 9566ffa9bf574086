"""A match's players, and each one's time on the pitch."""

from typing import NamedTuple

from pitchwire.football.match import Match
from pitchwire.football.selection import StateIntervals
from pitchwire.records import SIDES, Position, Side, SquadMember


class Player(NamedTuple):
    """Someone who has acted in a match."""

    side: int
    key: str
    """The provider and its id; or else the name, which holds only within a team."""
    name: str
    id: str | None
    full_name: str | None
    position: Position | None = None


class Stint(NamedTuple):
    """A player's time on the pitch, in minutes elapsed, up to the match's last point."""

    start: float
    end: float
    minutes: float
    """As the provider gives them, or else from `start` to `end`."""
    has_left: bool
    """They were taken off or sent off, or never came on."""

    def compute_minutes_in(self, intervals: StateIntervals | None) -> float:
        """Return the minutes played within `intervals`; all of them if that is None."""
        return self.minutes * (intervals.compute_overlap(self.start, self.end) if intervals else 1)


def list_players(match: Match) -> tuple[Player, ...]:
    """Return the players of `match`, indexed by their codes in its columns."""
    inputs = len(match.columns.identities), *match.lineups.sheets
    return match.cache.get(Player, inputs, lambda: _build_players(match))


def _build_players(match: Match) -> tuple[Player, ...]:
    members: dict[tuple[int, str], SquadMember] = {}
    for side, sheet in match.lineups.sheets.items():
        for member in sheet.starters + sheet.bench:
            members[SIDES.index(side), member.player] = member
            members[SIDES.index(side), member.player_id or member.player] = member

    def build_player(side: int, name: str | None, player_id: str | None) -> Player:
        key = f"{match.fixture.source or ''}\n{player_id}" if player_id else name or ""
        member = members.get((side, player_id or key)) or members.get((side, name or ""))
        if not member or (player_id and member.player_id not in (None, player_id)):
            member = SquadMember(player=player_id or key)
        name = name or member.player
        return Player(side, key, name, player_id, member.full_name, member.position)

    return tuple(build_player(*identity) for identity in match.columns.identities)


class _PlayerIndex:
    """Values looked up by player id where both entries have one, and otherwise by name."""

    def __init__(self) -> None:
        self._by_id: dict[tuple[Side, str | None], float] = {}
        self._by_name: dict[tuple[Side, str | None], tuple[str | None, float]] = {}

    def put(self, side: Side, name: str | None, player_id: str | None, value: float) -> None:
        self._by_id[side, player_id] = value
        self._by_name[side, name] = (player_id, value)

    def get(self, player: Player) -> float | None:
        side = SIDES[player.side]
        if player.id and (side, player.id) in self._by_id:
            return self._by_id[side, player.id]
        other_id, value = self._by_name.get((side, player.name), (None, None))
        return None if player.id and other_id else value


class _ReportedTimes(NamedTuple):
    """What the records say of a player's time on the pitch, in minutes; None where nothing."""

    entry: float | None
    exit: float | None
    has_bench_card: bool
    minutes: float | None


def compute_stints(match: Match) -> list[Stint]:
    """Return each player's stint in `match`, from line-ups or else the span of their actions."""
    columns = match.columns
    length = match.points[-1].elapsed
    stints = []
    for code, (entry, exit_time, has_bench_card, minutes) in enumerate(_list_times(match)):
        has_left = exit_time is not None
        if entry is None:
            first_row, last_row = columns.get_row_range(code)
            start = length * first_row / len(columns)
            end = length * last_row / len(columns)
            has_left |= has_bench_card
        else:
            start = min(entry, length)
            end = length if exit_time is None else min(exit_time, length)
        stints.append(Stint(start, end, minutes or max(end - start, 1), has_left))
    return stints


def _list_times(match: Match) -> list[_ReportedTimes]:
    players = list_players(match)
    inputs = players, *match.lineups.sheets, len(match.appearances), match.timed_event_key
    return match.cache.get(_ReportedTimes, inputs, lambda: _collect_times(match, players))


def _collect_times(match: Match, players: tuple[Player, ...]) -> list[_ReportedTimes]:
    clock = match.clock
    reported_minutes = _PlayerIndex()
    entry_times = _PlayerIndex()
    exit_times = _PlayerIndex()
    bench_card_times = _PlayerIndex()
    for appearance in match.appearances:
        reported_minutes.put(
            appearance.side, appearance.player, appearance.player_id, appearance.minutes
        )
    for side, sheet in match.lineups.sheets.items():
        for member in sheet.starters:
            entry_times.put(side, member.player, member.player_id, 0)
    for substitution in match.lineups.substitutions:
        elapsed = clock.compute_elapsed(substitution.period, substitution.seconds)
        entry_times.put(substitution.side, substitution.on, substitution.on_id, elapsed)
        exit_times.put(substitution.side, substitution.off, substitution.off_id, elapsed)
    for kind, side, card, bench in match.score.incidents:
        if bench or kind == "red_card":
            elapsed = clock.compute_elapsed(card.period, card.seconds)
            (bench_card_times if bench else exit_times).put(
                side, card.player, card.player_id, elapsed
            )
    return [
        _ReportedTimes(
            entry_times.get(player),
            exit_times.get(player),
            bench_card_times.get(player) is not None,
            reported_minutes.get(player),
        )
        for player in players
    ]
