"""Records for tests and benchmarks: synthetic ones, and parts of the real season."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice

from msgspec.structs import replace

from harness.measure import SEASON_PATHS
from pitchwire.engine import ProcessorRegistry
from pitchwire.producers.pool import Pool
from pitchwire.producers.replay.arrival_times import schedule_records
from pitchwire.producers.simulator import simulate_league
from pitchwire.records import Action, Card, Clock, Fixture, Goal, Odds, Result, RunningScore
from pitchwire.testing import final_views

KICKOFF = datetime(2024, 8, 17, 14, tzinfo=UTC)
MATCH_KEY_FIELDS = {"competition": "league", "match": "m1"}


def make_fixture(**fields):
    return Fixture(
        **MATCH_KEY_FIELDS
        | {"kickoff": KICKOFF, "home": "Hill", "away": "Vale", "round": 1}
        | fields
    )


def make_action(seconds, **fields):
    defaults = {
        "id": f"a{seconds}",
        "period": 1,
        "side": "home",
        "type": "pass",
        "result": "success",
    }
    coordinates = {"x": 50.0, "y": 30.0, "end_x": 60.0, "end_y": 35.0}
    return Action(seconds=float(seconds), **MATCH_KEY_FIELDS | defaults | coordinates | fields)


def make_goal(seconds, **fields):
    return make_action(seconds, **{"type": "shot", "x": 95.0} | fields)


def make_clock(seconds, **fields):
    return Clock(seconds=float(seconds), **MATCH_KEY_FIELDS | {"period": 1} | fields)


def make_reported_goal(seconds, **fields):
    time_fields = {} if seconds is None else {"period": 1, "seconds": float(seconds)}
    return Goal(**MATCH_KEY_FIELDS | {"id": f"g{seconds}", "side": "home"} | time_fields | fields)


def make_card(seconds, **fields):
    defaults = {"id": f"c{seconds}", "side": "home", "colour": "red", "period": 1}
    return Card(seconds=float(seconds), **MATCH_KEY_FIELDS | defaults | fields)


def make_running_score(minutes, home, away, **fields):
    timestamp = KICKOFF + timedelta(minutes=minutes)
    return RunningScore(at=timestamp, home_goals=home, away_goals=away, **MATCH_KEY_FIELDS | fields)


def make_odds(minutes=-60, **fields):
    defaults = {"bookmaker": "A", "stage": "early", "home": 2.0, "draw": 3.5, "away": 4.0}
    return Odds(at=KICKOFF + timedelta(minutes=minutes), **MATCH_KEY_FIELDS | defaults | fields)


def make_result(home, away, **fields):
    return Result(home_goals=home, away_goals=away, **MATCH_KEY_FIELDS | fields)


def make_deletion(record):
    return replace(record, revision=record.revision + 1, deleted=True)


def replace_competition(records, competition):
    return [replace(record, competition=competition) for record in records]


def list_live_records(listing):
    return [record for _, record in schedule_records(listing.fixture, listing.records())]


@cache
def load_real_season():
    """Load the real season. The calling test must request the `data` fixture."""
    return Pool(SEASON_PATHS)


@cache
def load_simulated_season():
    return simulate_league()[1]


def _list_first_matches(listings, count, team):
    team_listings = (
        listing
        for listing in listings
        if team in (None, listing.fixture.home, listing.fixture.away)
    )
    return [list_live_records(listing) for listing in islice(team_listings, count)]


@cache
def load_real_matches(count, team=None):
    """Return the first `count` matches of the season or of `team`, as records in live order."""
    return _list_first_matches(load_real_season().listings, count, team)


@cache
def load_simulated_matches(count, team=None):
    return _list_first_matches(load_simulated_season(), count, team)


def flatten_matches(matches):
    return [record for match in matches for record in match]


def load_real_records(count, team=None):
    return flatten_matches(load_real_matches(count, team))


def compute_batch_views(records):
    return final_views(ProcessorRegistry(), records)
