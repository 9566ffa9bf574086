"""The dates on which a season's rounds ended, for the forecast history."""

from collections import Counter
from datetime import UTC, date, timedelta
from typing import NamedTuple

from pitchwire.analytics.forecast.season_state import SeasonSnapshot

_DAY = timedelta(days=1)
_MAX_ROUNDS = 60


class RoundEnd(NamedTuple):
    """The first day by whose end the teams had played `round` matches on average."""

    round: int
    on: date
    matches: int

    @property
    def next_day(self) -> date:
        return self.on + _DAY


def list_round_ends(season: SeasonSnapshot) -> list[RoundEnd]:
    """Return the round ends of `season`, starting with round 0 before the first match.

    Rounds are counted by matches, as a postponed match leaves an official round open. A table's
    round is one match for every team. A knock-out's is any day of play.
    """
    if not (fixtures := season.fixtures):
        return []
    finished = [
        match.entry.fixture for match in season.matches if match.entry.progress == "finished"
    ]
    table_matches_by_day = Counter(fixture.kickoff.astimezone(UTC).date() for fixture in finished)
    legs = (knockout.leg for knockout in season.knockouts if knockout.leg.status == "finished")
    legs_by_day = Counter(leg.kickoff.astimezone(UTC).date() for leg in legs)
    teams = {
        team
        for match in season.matches
        for team in (match.entry.fixture.home, match.entry.fixture.away)
    }
    first_day = min(fixture.kickoff for fixture in fixtures).astimezone(UTC).date()
    ends = [RoundEnd(0, first_day - _DAY, 0)]
    matches_per_round = max(len(teams) // 2, 1)
    table_match_count = 0
    leg_count = 0
    days = sorted(table_matches_by_day | legs_by_day)
    is_over = not any(match.entry.is_remaining for match in season.matches)
    for day in days:
        completed_rounds = (
            table_match_count + table_matches_by_day[day]
        ) // matches_per_round - table_match_count // matches_per_round
        table_match_count = table_match_count + table_matches_by_day[day]
        leg_count = leg_count + legs_by_day[day]
        # A split may leave some teams idle, so that its last round is never full.
        is_last_split_day = (
            is_over
            and day == days[-1]
            and season.matches[-1:]
            and season.matches[-1].stage.kind == "split"
        )
        if completed_rounds or legs_by_day[day] or is_last_split_day:
            ends.append(
                RoundEnd(
                    ends[-1].round + max(completed_rounds, 1), day, table_match_count + leg_count
                )
            )
    return ends[:1] + ends[1:][-_MAX_ROUNDS:]
