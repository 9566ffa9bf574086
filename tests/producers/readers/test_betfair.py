import bz2
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchwire import wire
from pitchwire.engine import ProcessorRegistry
from pitchwire.errors import PitchwireError
from pitchwire.processors.odds.processor import OddsEntropy
from pitchwire.producers.entity_resolution.listing_revisions import select_latest_revisions
from pitchwire.producers.pool import Pool
from pitchwire.producers.readers.betfair.stream import MarketStream
from pitchwire.records import Fixture, Odds, Suspension
from pitchwire.state.ledger import load_match
from pitchwire.testing import final_views

HOME = 11
AWAY = 22
DRAW = 58805
START_MILLISECONDS = 1_900_000_000_000
TRADED_PRICES = [{"id": HOME, "ltp": 2}, {"id": AWAY, "ltp": 5}, {"id": DRAW, "ltp": 3.4}]


def make_definition(**fields):
    names = [(DRAW, 3, "The Draw"), (AWAY, 2, "Bury"), (HOME, 1, "Ayr")]
    return {
        "eventId": "7",
        "eventTypeId": "1",
        "marketType": "MATCH_ODDS",
        "marketTime": "2030-03-17T17:00:00.000Z",
        "status": "OPEN",
        "inPlay": False,
        "runners": [
            {"id": runner_id, "sortPriority": priority, "name": name}
            for runner_id, priority, name in names
        ],
    } | fields


def make_message(second, rc=None, market="1.1", **fields):
    change = {"id": market, "rc": rc, **fields}
    return json.dumps({"op": "mcm", "pt": START_MILLISECONDS + second * 1000, "mc": [change]})


OPENING_MESSAGE = make_message(0, TRADED_PRICES, marketDefinition=make_definition())


def parse_lines(*lines):
    skipped = []
    stream = MarketStream(skipped.append)
    return [record for line in lines for record in stream.parse_line(line, skipped.append)], skipped


def compute_home_price(*changes):
    lines = (
        make_message(second, [{"id": HOME, **change}]) for second, change in enumerate(changes, 1)
    )
    return parse_lines(OPENING_MESSAGE, *lines)[0][-1].home


def compute_midpoint(back, lay):
    return pytest.approx(2 / (1 / back + 1 / lay))


def test_runners_are_identified_by_priority_and_updated_by_delta():
    (fixture, first, second), skipped = parse_lines(
        OPENING_MESSAGE, make_message(1, [{"id": AWAY, "ltp": 5.5}])
    )
    assert (fixture.home, fixture.away, skipped) == ("Ayr", "Bury", [])
    assert (first.stage, first.home, first.draw, first.away) == ("early", 2, 3.4, 5)
    assert (second.home, second.draw, second.away) == (2, 3.4, 5.5)


def test_removed_price_falls_back_to_next_best():
    ladder = {"atb": [[1.9, 5], [2.02, 9], [1.98, 3]], "atl": [[2.2, 1], [2.06, 4]]}
    assert compute_home_price(ladder) == compute_midpoint(2.02, 2.06)
    assert compute_home_price(ladder, {"atb": [[2.02, 0]]}) == compute_midpoint(1.98, 2.06)


@pytest.mark.parametrize(("back", "lay", "level"), [("atb", "atl", []), ("batb", "batl", [0])])
def test_empty_ladder_update_is_ignored(back, lay, level):
    ladder = {back: [[*level, 2.02, 9]], lay: [[*level, 2.06, 4]]}
    assert compute_home_price(ladder, {back: [], lay: []}) == compute_midpoint(2.02, 2.06)


@pytest.mark.parametrize(("back", "lay"), [("batb", "batl"), ("bdatb", "bdatl")])
def test_removed_level_is_not_parsed_as_zero_price(back, lay):
    levels = {back: [[1, 2.0, 7], [0, 2.04, 3]], lay: [[0, 2.1, 2]]}
    assert compute_home_price(levels) == compute_midpoint(2.04, 2.1)
    assert compute_home_price(levels, {back: [[0, 1.96, 7], [1, 0, 0]]}) == compute_midpoint(
        1.96, 2.1
    )
    assert compute_home_price(levels, {lay: [[0, 0, 0]]}) == 2


def test_wide_spread_falls_back_to_last_traded_price():
    assert compute_home_price({"atb": [[1.5, 5]], "atl": [[3, 5]], "ltp": 2.1}) == 2.1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (make_message(1, TRADED_PRICES[:2], img=True), "nor a narrow spread"),
        (make_message(1, [{"id": HOME, "ltp": 1}]), "outside the range"),
        (make_message(1, [{"id": HOME, "ltp": 1.1}]), "too far from a 100% book"),
        (make_message(1, [{"id": HOME, "atb": [[2]]}]), "malformed"),
        (make_message(1, marketDefinition=make_definition(eventId="8")), "as another market type"),
        (make_message(1, TRADED_PRICES)[:-9], "not a stream message"),
    ],
)
def test_stream_skips_invalid_quote_and_continues(line, cause):
    records, skipped = parse_lines(
        OPENING_MESSAGE, line, "", make_message(2, [{"id": HOME, "ltp": 2.1}, *TRADED_PRICES[1:]])
    )
    assert [record.home for record in records[1:]] == [2, 2.1]
    assert len(skipped) == 1
    assert cause in skipped[0]


def test_suspension_lasts_until_next_price_change():
    def make_status_message(second, status, rc=None):
        return make_message(
            second, rc, marketDefinition=make_definition(inPlay=True, status=status)
        )

    price_change = [{"id": HOME, "ltp": 2.1}]
    lines = (
        make_status_message(1, "OPEN", TRADED_PRICES),
        make_status_message(2, "SUSPENDED", price_change),
        make_status_message(3, "OPEN"),
    )
    records, _ = parse_lines(
        OPENING_MESSAGE, *lines, make_message(4, price_change), make_status_message(5, "CLOSED")
    )
    timeline = [
        (getattr(record, "stage", "suspended"), record.at.timestamp() - START_MILLISECONDS / 1000)
        for record in records[1:]
    ]
    stages = ["early", "closing", "inplay", "suspended", "inplay", "suspended"]
    assert timeline == list(zip(stages, [0, 0, 1, 2, 4, 5], strict=True))


IN_PLAY_MESSAGE = make_message(1, TRADED_PRICES, marketDefinition=make_definition(inPlay=True))


def test_delayed_prices_are_stored_but_not_quoted():
    delayed_message = json.loads(make_message(5, [{"id": HOME, "ltp": 2.1}])) | {"status": 503}
    lines = json.dumps(delayed_message), make_message(9, [{"id": AWAY, "ltp": 4.8}])
    (_, _, suspension, quote), warnings = parse_lines(IN_PLAY_MESSAGE, *lines)
    assert type(suspension) is Suspension
    assert suspension.at.timestamp() == START_MILLISECONDS / 1000 + 5
    assert quote.home == 2.1
    assert quote.away == 4.8
    assert quote.at.timestamp() == START_MILLISECONDS / 1000 + 9
    assert ["delayed" in line for line in warnings] == [True, True, False]


@pytest.mark.parametrize(("is_closed", "last_record_type"), [(True, Suspension), (False, Odds)])
def test_closed_connection_suspends_in_play_markets(is_closed, last_record_type):
    status = {"op": "status", "statusCode": "FAILURE", "connectionClosed": is_closed}
    records, warnings = parse_lines(IN_PLAY_MESSAGE, json.dumps(status | {"errorCode": "TIMEOUT"}))
    assert type(records[-1]) is last_record_type
    assert warnings == ["Betfair reports a failure: TIMEOUT"]


@pytest.mark.parametrize(
    ("winner", "outcome"), [(HOME, "home"), (AWAY, "away"), (DRAW, "draw"), (None, "void")]
)
def test_closed_market_is_settled_on_winner(winner, outcome):
    closed_definition = make_definition(status="CLOSED")
    for runner in closed_definition["runners"]:
        runner["status"] = "WINNER" if runner["id"] == winner else "LOSER" if winner else "REMOVED"
    suspension_message = make_message(2, marketDefinition=make_definition(status="SUSPENDED"))
    records, _ = parse_lines(
        IN_PLAY_MESSAGE, suspension_message, make_message(2, marketDefinition=closed_definition)
    )
    assert load_match(select_latest_revisions(records)).market_outcome == outcome


def test_delayed_app_key_logs_warning():
    assert "delayed key" in parse_lines('{"op":"mcm","ct":"SUB_IMAGE","conflateMs":180000}')[1][0]


def test_changed_kickoff_revises_fixture():
    revised_definition = make_definition(marketTime="2030-03-17T19:00:00.000Z", version=9)
    first, _, second = parse_lines(
        OPENING_MESSAGE, make_message(1, marketDefinition=revised_definition)
    )[0]
    assert (second.kickoff.hour, second.revision) == (19, 9)
    assert first.revision < second.revision


@pytest.mark.parametrize("definition_fields", [{"marketType": "HALF_TIME"}, {"eventTypeId": "4"}])
def test_other_markets_and_heartbeats_are_ignored(definition_fields):
    heartbeat = '{"op":"mcm","pt":5,"ct":"HEARTBEAT"}'
    assert parse_lines(
        make_message(0, TRADED_PRICES, marketDefinition=make_definition(**definition_fields)),
        heartbeat,
    ) == ([], [])


NUMBER_STRATEGY = st.sampled_from([0, -1, 1, 2, 2.02, 2.04, 1000, 1e300])
LADDER_STRATEGY = st.lists(st.lists(NUMBER_STRATEGY, min_size=1, max_size=3), max_size=3)
RUNNER_CHANGE_STRATEGY = st.fixed_dictionaries(
    {"id": st.sampled_from([HOME, AWAY, 5])},
    optional={
        "ltp": NUMBER_STRATEGY,
        "atb": LADDER_STRATEGY,
        "atl": LADDER_STRATEGY,
        "batb": LADDER_STRATEGY,
    },
)


@given(st.lists(RUNNER_CHANGE_STRATEGY, max_size=8))
def test_arbitrary_prices_yield_valid_records(changes):
    records, _ = parse_lines(
        OPENING_MESSAGE, *(make_message(second, [change]) for second, change in enumerate(changes))
    )
    assert wire.decode_lines(wire.encode_lines(records)) == (records, [])


def test_reader_merges_files_and_selects_most_active_market(tmp_path):
    inactive_market = make_message(
        0, [{"id": HOME, "ltp": 2.2}, *TRADED_PRICES[1:]], "1.0", marketDefinition=make_definition()
    )
    later_messages = [
        make_message(second, [{"id": AWAY, "ltp": 5 + second / 10}]) for second in (1, 2)
    ]
    (tmp_path / "b.bz2").write_bytes(
        bz2.compress(f"{inactive_market}\n{OPENING_MESSAGE}\n".encode())
    )
    (tmp_path / "a").write_text("\r\n".join(later_messages), "utf-16")
    (tmp_path / "again.json").write_text("\n".join(later_messages), "utf-8-sig")
    pool = Pool(tmp_path)
    [listing] = pool.listings
    assert [(quote.home, quote.away) for quote in listing.facts] == [(2, 5), (2, 5.1), (2, 5.2)]
    assert pool.notes.lines() + pool.notes.failures == []


def test_reader_detects_stream_with_sorted_keys(tmp_path):
    image = json.loads(OPENING_MESSAGE)
    image["mc"] += [{"id": "1.2", "marketDefinition": make_definition(marketType="HALF_TIME")}] * 40
    (tmp_path / "stream").write_text(json.dumps(image, sort_keys=True))
    assert [type(record) for record in Pool(tmp_path / "stream").records()] == [Fixture, Odds]


def test_sample_yields_in_play_timeline_on_wall_clock_axis(data):
    pool = Pool(data / "betfair/football-basic-sample.bz2")
    [listing] = pool.listings
    assert (listing.fixture.home, listing.fixture.away) == ("Middlesbrough", "Man City")
    views = final_views(ProcessorRegistry([OddsEntropy]), list(pool.records()))
    timeline = views["match/betfair/28202626/odds-timeline"]
    entropies = [point["entropy"] for point in timeline["market"]["timeline"] if point["entropy"]]
    assert (timeline["axis"], len(entropies)) == ("wall", 104)
    assert entropies[0] < 1 < 1.55 < max(entropies)
    assert [round(suspension["start"]) for suspension in timeline["suspensions"]] == [
        44,
        83,
        92,
        112,
    ]
    assert timeline["suspensions"][-1]["end"] is None
    match = load_match(listing.records())
    assert (match.status, match.market_outcome) == ("closed", "draw")


def test_sample_joins_football_data_fixture(data):
    pool = Pool([data / "betfair/football-basic-sample.bz2", data / "football-data/1617/E0.csv"])
    [joined_listing] = [
        listing for listing in pool.listings if Suspension in map(type, listing.facts)
    ]
    assert len(pool.listings) == 380
    assert {record.competition for record in joined_listing.records()} == {"england-2016-17"}
    assert joined_listing.fixture.kickoff.strftime("%H:%M") == "13:05"
    assert joined_listing.prices


def test_reader_parses_recorded_stream_without_team_names(data):
    pool = Pool(data / "betfair/1.242971311.bz2")
    record_types = [type(record) for record in pool.records()]
    assert (record_types.count(Fixture), record_types.count(Odds)) == (140, 229)
    assert "has no team names" in pool.notes.lines()[0]


@pytest.fixture
def create_archive(tmp_path):
    (tmp_path / "in/BASIC/7").mkdir(parents=True)
    (tmp_path / "in/BASIC/7/1.1.bz2").write_bytes(
        bz2.compress(f"{OPENING_MESSAGE}\nnonsense".encode())
    )
    return lambda archive_format: shutil.make_archive(
        tmp_path / "data", archive_format, tmp_path / "in", "BASIC"
    )


@pytest.mark.parametrize("archive_format", ["tar", "gztar"])
def test_historical_tar_archive_is_read_without_extraction(create_archive, archive_format):
    pool = Pool(create_archive(archive_format))
    assert [type(record) for record in pool.listings[0].records()] == [Fixture, Odds]
    assert "BASIC/7/1.1.bz2, line 2" in pool.notes.lines()[0]


def test_zip_archive_is_rejected_with_hint(create_archive):
    with pytest.raises(PitchwireError, match="extract it"):
        Pool(create_archive("zip"))
