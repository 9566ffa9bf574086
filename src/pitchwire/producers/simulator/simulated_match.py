"""Simulates one match, action by action."""

import math
import random
from datetime import UTC, datetime
from typing import NamedTuple

from pitchwire.football.clock import REGULATION_MINUTES, MatchClock
from pitchwire.records import (
    OTHER_SIDE,
    PITCH_LENGTH,
    PITCH_WIDTH,
    SIDES,
    Action,
    ActionResult,
    ActionType,
    Clock,
    Fixture,
    Lineup,
    MatchRecord,
    Period,
    Position,
    Result,
    Side,
    SquadMember,
)

Point = tuple[float, float]
_CENTRE = (PITCH_LENGTH / 2, PITCH_WIDTH / 2)
_SHIRTS = ((2, 5, 6, 3), (7, 4, 8, 11), (7, 9, 10, 11))
"""By third of the pitch, from the right flank to the left."""
_POSITIONS: dict[Position, tuple[int, ...]] = {
    "goalkeeper": (1,),
    "defender": (2, 5, 6, 3),
    "midfielder": (7, 4, 8, 11),
    "forward": (9, 10),
}


class Club(NamedTuple):
    """A simulated club's strength and style of passing."""

    name: str
    quality: float
    directness: float
    lateral_bias: float
    """Metres by which its passes drift to the left."""

    @classmethod
    def sample(cls, name: str, rng: random.Random) -> "Club":
        """Return a club called `name` with a strength and style sampled from `rng`."""
        return cls(name, rng.gauss(0, 0.6), rng.uniform(3, 9), rng.gauss(0, 1.5))

    def format_player_name(self, shirt: int) -> str:
        """Return the name of the player who wears `shirt`."""
        return f"{self.name.split()[0]} no. {shirt}"

    def sample_match_style(self, rng: random.Random) -> "Club":
        """Return the club, occasionally with a changed style so that style alerts occur."""
        if rng.random() < 0.12:
            return self._replace(directness=self.directness + 7, lateral_bias=rng.choice([-6, 6]))
        return self


class SimulatedMatch:
    """Simulates a fixture between two clubs, producing its periods, actions and result."""

    def __init__(self, fixture: Fixture, home: Club, away: Club, rng: random.Random) -> None:
        self._fixture = fixture
        self._rng = rng
        self._clubs: dict[Side, Club] = {"home": home, "away": away}
        self._goals: dict[Side, int] = {"home": 0, "away": 0}
        self._records: list[MatchRecord] = []
        self._period = 1
        self._seconds = 0.0
        self._side: Side = "home"
        self._ball: Point = _CENTRE
        self._restart: ActionType | None = None

    def play(self) -> list[MatchRecord]:
        """Simulate the match and return its records."""
        competition = self._fixture.competition
        match = self._fixture.match
        clock = MatchClock(self._fixture.kickoff.timestamp())
        for period in (1, 2):
            added = self._rng.randint(period, 3 * period)
            length = (REGULATION_MINUTES[period] + added) * 60.0
            start = datetime.fromtimestamp(clock.compute_period_start(period), UTC)
            self._records.append(
                Period(competition=competition, match=match, period=period, start=start)
            )
            self._simulate_half(period, length)
            self._records += [
                Clock(
                    competition=competition, match=match, period=period, seconds=2700, added=added
                ),
                Clock(
                    competition=competition, match=match, period=period, seconds=length, ended=True
                ),
            ]
            clock.advance_to(period, length)
        home, away = self._goals.values()
        result = Result(competition=competition, match=match, home_goals=home, away_goals=away)
        return [*map(self._build_lineup, SIDES), *self._records, result]

    def _build_lineup(self, side: Side) -> Lineup:
        starters = tuple(
            SquadMember(
                player=self._clubs[side].format_player_name(shirt), number=shirt, position=position
            )
            for position, shirts in _POSITIONS.items()
            for shirt in shirts
        )
        competition = self._fixture.competition
        match = self._fixture.match
        return Lineup(competition=competition, match=match, side=side, starters=starters)

    def _simulate_half(self, period: int, length: float) -> None:
        self._period = period
        self._seconds = 1.0
        self._ball = _CENTRE
        self._restart = None
        self._side = "home" if period == 1 else "away"
        while self._seconds < length - 10:
            x, y = self._ball
            roll = self._rng.random()
            if self._restart:
                self._simulate_pass(self._restart)
            elif x > 80 and abs(y - PITCH_WIDTH / 2) < 18 and roll < (x - 78) / 55:
                self._simulate_shot()
            elif x > 80 and abs(y - PITCH_WIDTH / 2) > 20 and roll < 0.35:
                self._simulate_pass("cross")
            else:
                self._simulate_foul() if roll > 0.975 else self._simulate_pass("pass")

    def _simulate_pass(self, kind: ActionType) -> None:
        club = self._clubs[self._side]
        gauss = self._rng.gauss
        x, y = self._ball
        if kind in ("cross", "corner_crossed"):
            target = (gauss(96, 4), gauss(PITCH_WIDTH / 2, 7))
            success_probability = 0.3
        else:
            forward = gauss(35 if kind == "goalkick" else club.directness * (1.6 - x / 70), 12)
            target = x + forward, y + gauss(club.lateral_bias + (PITCH_WIDTH / 2 - y) / 4, 14)
            success_probability = 0.96 + 0.03 * club.quality - max(forward, 0) / 150 - x / 800
        end = _clamp_to_pitch(*target)
        self._restart = None
        is_complete = end == target and self._rng.random() < success_probability
        self._record_action(kind, "success" if is_complete else "fail", end)
        self._ball = _clamp_to_pitch(end[0] + gauss(1.5, 2.5), end[1] + gauss(0, 2))
        if not is_complete:
            self._simulate_turnover(end, is_out=end != target)

    def _simulate_turnover(self, position: Point, is_out: bool) -> None:
        self._side = OTHER_SIDE[self._side]
        self._ball = (PITCH_LENGTH - position[0], PITCH_WIDTH - position[1])
        if is_out and position[0] == PITCH_LENGTH:
            self._stop_play("goalkick", (5.5, PITCH_WIDTH / 2), 22)
        elif is_out:
            self._stop_play("throw_in", self._ball, 14)
        elif self._rng.random() < 0.5:
            self._record_action("interception", "success", self._ball)

    def _simulate_shot(self) -> None:
        distance = math.dist(self._ball, (PITCH_LENGTH, PITCH_WIDTH / 2))
        advantage = 0.2 * self._clubs[self._side].quality + 0.12 * (self._side == "home")
        is_goal = self._rng.random() < 0.62 * math.exp(advantage - distance / 8)
        self._record_action(
            "shot", "success" if is_goal else "fail", (PITCH_LENGTH, self._rng.uniform(31, 37))
        )
        if is_goal:
            self._goals[self._side] += 1
            self._side = OTHER_SIDE[self._side]
            self._stop_play("pass", _CENTRE, 55)
        elif self._rng.random() < 0.3:
            self._stop_play(
                "corner_crossed", (PITCH_LENGTH, self._rng.choice([0, PITCH_WIDTH])), 28
            )
        else:
            self._simulate_turnover((PITCH_LENGTH, PITCH_WIDTH / 2), is_out=True)

    def _simulate_foul(self) -> None:
        side = self._side
        ball = self._ball
        roll = self._rng.random()
        self._side = OTHER_SIDE[side]
        self._ball = (PITCH_LENGTH - ball[0], PITCH_WIDTH - ball[1])
        self._record_action(
            "foul", "red_card" if roll < 0.006 else "yellow_card" if roll < 0.14 else "fail"
        )
        self._side = side
        self._stop_play("freekick_short", ball, 26)

    def _stop_play(self, restart: ActionType, position: Point, seconds: float) -> None:
        self._restart = restart
        self._ball = position
        self._seconds += seconds

    def _record_action(
        self, kind: ActionType, result: ActionResult, end: Point | None = None
    ) -> None:
        x, y = self._ball
        end_x, end_y = end or self._ball
        line = _SHIRTS[min(int(3 * x / PITCH_LENGTH), 2)]
        shirt = 1 if x < 8 else line[min(int(4 * y / PITCH_WIDTH), 3)]
        action = Action(
            competition=self._fixture.competition,
            match=self._fixture.match,
            id=f"a{len(self._records)}",
            period=self._period,
            seconds=round(self._seconds, 1),
            side=self._side,
            player=self._clubs[self._side].format_player_name(shirt),
            type=kind,
            result=result,
            x=round(x, 1),
            y=round(y, 1),
            end_x=round(end_x, 1),
            end_y=round(end_y, 1),
        )
        self._records.append(action)
        self._seconds += self._rng.uniform(1.5, 4.5)


def _clamp_to_pitch(x: float, y: float) -> Point:
    return min(max(x, 0.0), PITCH_LENGTH), min(max(y, 0.0), PITCH_WIDTH)
