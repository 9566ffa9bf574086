"""Simulated bookmakers, who price the remaining goals and suspend trading after each."""

import math
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal

from pitchwire.records import Action, Fixture, MatchRecord, Odds, Period, Suspension

_BOOKMAKERS = ("Simulated A", "Simulated B")
_MARGIN = 1.05
_SUSPENSION_DURATION = timedelta(seconds=45)


def simulate_quotes(
    fixture: Fixture,
    quality_difference: float,
    match_records: list[MatchRecord],
    rng: random.Random,
) -> Iterator[Odds | Suspension]:
    """Yield quotes and suspensions for `fixture`, following the goals in `match_records`."""
    # Imported here because it loads numba, which most commands do not need.
    from pitchwire.analytics.pricing.chain import compute_poisson_probabilities

    starts = {record.period: record.start for record in match_records if isinstance(record, Period)}
    goals = [
        (starts[record.period] + timedelta(seconds=record.seconds), record.scorer)
        for record in match_records
        if isinstance(record, Action) and record.scorer
    ]

    def build_quote(
        bookmaker: str, stage: Literal["early", "inplay"], at: datetime, remaining_share: float
    ) -> Odds:
        lead = sum(1 if side == "home" else -1 for goal_time, side in goals if goal_time <= at)
        rate_factor = math.exp(0.1 + 0.35 * quality_difference + rng.gauss(0, 0.03))
        probabilities = compute_poisson_probabilities(
            (1.3 * rate_factor * remaining_share, 1.3 / rate_factor * remaining_share), lead
        )
        home, draw, away = (
            max(round(1 / (_MARGIN * max(probability, 0.002)), 2), 1.01)
            for probability in probabilities
        )
        return Odds(
            competition=fixture.competition,
            match=fixture.match,
            bookmaker=bookmaker,
            stage=stage,
            at=at,
            home=home,
            draw=draw,
            away=away,
        )

    for bookmaker in _BOOKMAKERS:
        yield build_quote(bookmaker, "early", fixture.kickoff - timedelta(hours=1), 1)
        for goal_time, _ in goals:
            at = goal_time + timedelta(seconds=2)
            yield Suspension(
                competition=fixture.competition, match=fixture.match, bookmaker=bookmaker, at=at
            )
        for minute in range(90):
            at = starts[1 + minute // 45] + timedelta(minutes=minute % 45 + rng.random())
            if not any(
                goal_time <= at < goal_time + _SUSPENSION_DURATION for goal_time, _ in goals
            ):
                yield build_quote(bookmaker, "inplay", at, (94 - minute) / 95)
