import logging
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import takewhile

import pytest

from pitchwire.errors import PitchwireError
from pitchwire.producers.feeds.odds_api import OddsApiPoller
from pitchwire.producers.feeds.odds_api_client import OddsApiClient
from pitchwire.records import Fixture, Odds, Result, RunningScore, Suspension
from tests.support.providers import make_odds_game, serve_http

API_KEY = "not-a-real-key"
KICKOFF = datetime(2024, 3, 2, 15, tzinfo=UTC)


class MockOddsApi:
    """A loopback Odds API server whose mock clock advances only while the poller waits."""

    def __init__(self, handler, minutes=-60):
        self.handler = handler
        self.minutes = minutes
        self.paths = []
        self.requests = []
        self.waits = []
        self.warnings = []

    def get_current_time(self):
        return KICKOFF + timedelta(minutes=self.minutes)

    def wait(self, seconds):
        self.waits.append(seconds)
        self.minutes += seconds / 60

    def handle_request(self, path, body):
        endpoint = path.partition("?")[0].rpartition("/")[2]
        self.paths.append(path)
        self.requests.append((endpoint, round(self.minutes)))
        status, content, headers = self.handler(endpoint, self.minutes)
        return status, content, headers | {"date": format_datetime(self.get_current_time())}

    def list_request_minutes(self, endpoint):
        return [
            minutes
            for requested_endpoint, minutes in self.requests
            if requested_endpoint == endpoint
        ]

    @contextmanager
    def start_polling(self, reserve=0, skew=timedelta(), scores_every=0, **options):
        with serve_http(self.handle_request) as url:
            client_options = {
                "url": url,
                "wait": self.wait,
                "clock": lambda: self.get_current_time() + skew,
            }
            client = OddsApiClient(
                "soccer_epl", API_KEY, self.warnings.append, "uk", reserve, **client_options
            )
            yield OddsApiPoller(client, scores_every=scores_every, **options).iter_polls()

    def run(self, until, **options):
        """Poll until minute `until`, and return (minute, record) pairs."""
        with self.start_polling(**options) as polls:
            timed_records = (
                (round(self.minutes), record) for batch in polls for record in [*batch, None]
            )
            return [
                pair for pair in takewhile(lambda pair: pair[0] < until, timed_records) if pair[1]
            ]


@contextmanager
def poll_scripted_api(*responses, **options):
    script = iter(responses)
    api = MockOddsApi(lambda *_: next(script), minutes=options.pop("minutes", -10))
    with api.start_polling(**options) as polls:
        yield polls, api


def make_game_updated_at(minutes, **fields):
    return make_odds_game(at=(KICKOFF + timedelta(minutes=minutes)).isoformat(), **fields)


def make_ok_response(*games, **headers):
    return 200, list(games), {f"x-requests-{name}": value for name, value in headers.items()}


def test_poll_yields_only_changed_records():
    updated_game = make_odds_game((1.9, 3.6, 4.2), "2024-03-02T12:01:00Z")
    with poll_scripted_api(
        make_ok_response(make_odds_game()),
        make_ok_response(make_odds_game()),
        make_ok_response(updated_game),
    ) as (polls, api):
        record_types = [[type(record) for record in next(polls)] for _ in range(3)]
    assert record_types == [[Fixture, Odds], [], [Odds]]
    assert api.paths[0] == (
        f"/v4/sports/soccer_epl/odds?regions=uk&markets=h2h&oddsFormat=decimal&apiKey={API_KEY}"
    )


def test_bookmaker_removed_in_play_is_suspended():
    live_game = make_odds_game(at="2024-03-02T15:30:00Z")
    with poll_scripted_api(
        make_ok_response(live_game), make_ok_response(live_game | {"bookmakers": []}), minutes=30
    ) as (polls, _):
        next(polls)
        assert [type(record) for record in next(polls)] == [Suspension]


def test_rate_limits_and_server_errors_are_retried(caplog):
    caplog.set_level(logging.DEBUG)
    rate_limit_response = 429, {"error_code": "EXCEEDED_FREQ_LIMIT"}, {"retry-after": 7}
    error_responses = (
        (502, b"<html>", {}),
        (500, {"message": f"bad {API_KEY}"}, {}),
        (200, b"[{", {}),
    )
    with poll_scripted_api(
        rate_limit_response, *error_responses, make_ok_response(make_odds_game())
    ) as (polls, api):
        assert len(next(polls)) == 2
    retry_after, first_backoff, second_backoff, last_delay = api.waits
    assert (retry_after, last_delay) == (7, 60)
    assert 1 < first_backoff <= 1.5
    assert 2 < second_backoff <= 2.5
    assert API_KEY not in "".join(api.warnings) + caplog.text


@pytest.mark.parametrize(
    ("status", "code"),
    [(401, "OUT_OF_USAGE_CREDITS"), (429, "OUT_OF_USAGE_CREDITS"), (401, "INVALID_KEY")],
)
def test_auth_or_quota_error_stops_poller_and_redacts_key(status, code):
    error_response = status, {"error_code": code, "message": f"for {API_KEY}"}, {}
    with (
        poll_scripted_api(error_response) as (polls, _),
        pytest.raises(PitchwireError, match=code) as raised,
    ):
        next(polls)
    assert API_KEY not in str(raised.value)


def test_poller_stops_at_credit_reserve():
    responses = (
        make_ok_response(make_odds_game(), remaining=12, last=2),
        make_ok_response(make_odds_game(), remaining=10, last=2),
    )
    with poll_scripted_api(*responses, reserve=10) as (polls, api):
        assert [len(next(polls)), len(next(polls))] == [2, 0]
        with pytest.raises(PitchwireError, match="10 credits are left"):
            next(polls)
    assert len(api.paths) == 2


def test_week_without_matches_costs_fifteen_credits():
    api = MockOddsApi(lambda *_: make_ok_response(make_odds_game()), minutes=-20 * 1440)
    api.run(until=-13 * 1440)
    assert (len(api.list_request_minutes("odds")), api.list_request_minutes("scores")) == (15, [])


def test_earlier_kickoff_is_detected_without_credits():
    later_game = make_odds_game(commence_time="2024-03-09T15:00:00Z")
    api = MockOddsApi(
        lambda _, minutes: make_ok_response(later_game if minutes < -200 else make_odds_game()),
        minutes=-300,
    )
    api.run(until=-13)
    assert api.list_request_minutes("odds") == [-300, -15, -14, -13]


def test_response_missing_live_match_keeps_poll_interval():
    api = MockOddsApi(
        lambda _, minutes: (
            make_ok_response()
            if round(minutes) == 31
            else make_ok_response(make_game_updated_at(minutes))
        ),
        30,
    )
    timeline = [(minute, type(record)) for minute, record in api.run(until=33)]
    assert timeline == [(30, Fixture), (30, Odds), (31, Suspension), (32, Fixture), (32, Odds)]


def test_long_unlisted_match_is_polled_without_credits():
    api = MockOddsApi(
        lambda _, minutes: (
            make_ok_response()
            if 5.5 < minutes < 60
            else make_ok_response(make_game_updated_at(minutes))
        ),
        5,
    )
    api.run(until=62)
    assert api.list_request_minutes("odds") == [*range(5, 26), 61, 62]


@pytest.mark.parametrize("skew", [timedelta(), timedelta(hours=1)])
def test_stale_market_is_suspended(skew):
    api = MockOddsApi(
        lambda _, minutes: make_ok_response(
            make_game_updated_at(30 if minutes < 35.5 else minutes)
        ),
        30,
    )
    timeline = [(minute, type(record)) for minute, record in api.run(until=37, skew=skew)]
    assert timeline == [(30, Fixture), (30, Odds), (33, Suspension), (36, Odds)]


def test_completed_match_yields_result_and_ends_live_polling():
    scores = [{"name": "Fulham", "score": "1"}, {"name": "Manchester United", "score": "2"}]

    def handle_request(endpoint, minutes):
        if endpoint == "scores":
            return make_ok_response(make_odds_game(completed=minutes > 120, scores=scores))
        return (
            make_ok_response(make_game_updated_at(min(minutes, 112)))
            if minutes < 127
            else make_ok_response()
        )

    api = MockOddsApi(handle_request, 108)
    ((minute, result),) = [pair for pair in api.run(until=300) if type(pair[1]) is Result]
    assert (minute, result.home_goals, result.away_goals) == (125, 2, 1)
    assert api.list_request_minutes("scores") == [115, 125]
    assert api.list_request_minutes("odds")[-2:] == [125, 125 + 720]


def simulate_match_with_goal(endpoint, minutes):
    """Return the API response for a match whose odds change in minute 32 and score in 33."""
    scores = [
        {"name": "Fulham", "score": "0"},
        {"name": "Manchester United", "score": str(int(minutes > 32.5))},
    ]
    if endpoint == "scores":
        return make_ok_response(make_odds_game(completed=minutes > 113, scores=scores))
    prices = (1.3, 5.5, 11) if minutes > 31.5 else (2, 3.5, 4)
    return (
        make_ok_response(make_game_updated_at(min(minutes, 112), prices=prices))
        if minutes < 127
        else make_ok_response()
    )


def test_market_move_triggers_score_request_within_credit_budget():
    api = MockOddsApi(simulate_match_with_goal, -20)
    timed_records = api.run(until=300, scores_every=300)
    scores = {
        minute: record.home_goals
        for minute, record in timed_records
        if type(record) is RunningScore
    }
    assert [(minute, scores[minute]) for minute in scores if 25 < minute < 40] == [
        (30, 0),
        (32, 0),
        (33, 1),
        (38, 1),
    ]
    assert (min(scores), type(timed_records[-1][1])) == (0, Result)
    assert sum(1 + ("daysFrom" in path) for path in api.paths if "/scores" in path) == 27


@pytest.mark.parametrize(("outage_end", "days_from"), [(300, 1), (2000, 2)])
def test_result_is_requested_after_outage_at_full_time(outage_end, days_from):
    def handle_request(endpoint, minutes):
        is_down = 100 < minutes < outage_end
        return (503, {}, {}) if is_down else simulate_match_with_goal(endpoint, minutes)

    api = MockOddsApi(handle_request, 98)
    api.wait = lambda seconds: MockOddsApi.wait(api, max(seconds, 3600 if api.minutes > 100 else 0))
    results = [record for _, record in api.run(until=outage_end + 100) if type(record) is Result]
    assert [(result.home_goals, result.away_goals) for result in results] == [(1, 0)]
    assert f"daysFrom={days_from}" in [path for path in api.paths if "/scores" in path][-1]


def test_lost_state_is_recovered_with_one_successful_scores_request():
    scores = [{"name": "Fulham", "score": "1"}, {"name": "Manchester United", "score": "2"}]
    games = [make_odds_game(id=name, completed=True, scores=scores) for name in ("open", "stored")]

    def handle_request(endpoint, minutes):
        if endpoint != "scores":
            return make_ok_response()
        return (503, {}, {}) if minutes < 400 else make_ok_response(*games)

    api = MockOddsApi(handle_request, 300)
    timed_records = api.run(until=2000, is_result_missing=lambda fixture: fixture.match == "open")
    assert [(type(record), record.match) for _, record in timed_records] == [
        (Fixture, "open"),
        (Result, "open"),
    ]
    assert api.list_request_minutes("scores") == [300, 300 + 720]


def test_overdue_result_is_requested_at_doubling_intervals():
    api = MockOddsApi(
        lambda endpoint, minutes: (
            make_ok_response(make_game_updated_at(0)) if minutes < 100 else make_ok_response()
        ),
        98,
    )
    api.run(until=5 * 1440, interval=600)
    overdue_times = [minutes for minutes in api.list_request_minutes("scores") if minutes > 240]
    assert [round(minutes / 240) for minutes in overdue_times] == [1, 2, 5, 9]


def test_odds_polling_continues_when_other_endpoints_fail():
    api = MockOddsApi(
        lambda endpoint, _: (
            make_ok_response(make_odds_game()) if endpoint == "odds" else (404, {}, {})
        ),
        -80,
    )
    api.run(until=-14)
    assert (api.list_request_minutes("odds"), len(api.warnings)) == ([-80, -15, -14], 1)
