"""What the repositories read, and that their caches never change an answer."""

from copy import copy

import pytest
from msgspec import to_builtins
from msgspec.structs import replace

import pitchwire
from harness.samples import flatten_matches, load_real_matches, load_real_season, make_deletion
from pitchwire import testing
from pitchwire.engine import ProcessorRegistry
from pitchwire.football.selection import Selection
from pitchwire.processors.numbers.processor import Numbers
from pitchwire.processors.settings import Settings
from pitchwire.processors.style.processor import Style
from pitchwire.processors.summary.processors import Scoreboard
from pitchwire.processors.tactics.processor import Tactics
from pitchwire.queries.store_repository import StoreRepositories
from pitchwire.queries.team import query_team_views
from pitchwire.records import Fixture

LEAGUE = "england-2017-18"
TEAM = "Liverpool"


class CancelledError(Exception):
    pass


@pytest.fixture
def matches(data):
    """Four matches from a provider whose xG needs calibration, so each depends on the earlier."""
    return [
        [replace(record, source="other") if type(record) is Fixture else record for record in match]
        for match in load_real_matches(4, TEAM)
    ]


def store_matches(matches, processors=(Numbers, Style, Tactics)):
    """Return a runner that has stored `matches`, and the list of the match ids read after that."""
    runner = testing.MemoryRunner(ProcessorRegistry(processors)).apply(flatten_matches(matches))
    runner.final()
    read_ids = []
    read_records = runner.store.read_records
    runner.store.read_records = lambda competition, match: (
        read_ids.append(match) or read_records(competition, match)
    )
    return runner, read_ids


def open_store(runner, checkpoint=lambda: None):
    return StoreRepositories(runner.store, Settings(), checkpoint)


def query_page(repositories, **selection):
    repository = repositories.open_competition(LEAGUE)
    return to_builtins(query_team_views(repository, TEAM, Selection(**selection)))


def delete_first_shot(runner, match):
    shots = (record for record in match if getattr(record, "type", "") == "shot")
    runner.apply([make_deletion(next(shot for shot in shots if shot.side == "away"))])


def test_store_repository_reads_no_records_when_summaries_are_stored(matches):
    runner, read_ids = store_matches(matches)
    assert len(query_page(open_store(runner), last=3)["matches"]) == 3
    assert not any(read_ids)


def test_store_repository_without_summaries_rebuilds_only_changed_matches(matches):
    expected = query_page(open_store(store_matches(matches)[0]))
    runner, read_ids = store_matches(matches[:3], [Scoreboard])
    repositories = open_store(runner)
    query_page(repositories)
    runner.apply(matches[3])
    read_ids.clear()
    assert query_page(repositories) == expected
    assert set(filter(None, read_ids)) == {expected["matches"][3]}


@pytest.mark.parametrize("selection", [{}, {"state": "level"}])
def test_store_repository_applies_correction_before_engine_updates_summaries(matches, selection):
    runner, _ = store_matches(matches)
    repositories = open_store(runner)
    before = query_page(repositories, **selection)
    delete_first_shot(runner, matches[0])
    after = query_page(repositories, **selection)
    assert after != before
    runner.final()
    assert after == query_page(open_store(runner), **selection)


def test_store_repository_discards_caches_after_drop(matches):
    runner, _ = store_matches(matches[:1], [Scoreboard])
    repositories = open_store(runner)
    before = query_page(repositories)["numbers"]["totals"]["shots"]
    runner.store.drop(LEAGUE)
    runner.restart()
    runner.apply(record for record in matches[0] if getattr(record, "type", "") != "shot")
    assert query_page(repositories)["numbers"]["totals"]["shots"] < before


def test_store_repository_resumes_after_cancellation(matches):
    runner, read_ids = store_matches(matches, [Scoreboard])

    def cancel_after_two_matches():
        if is_cancelling and len([*filter(None, read_ids)]) == 2:
            raise CancelledError

    is_cancelling = True
    repositories = open_store(runner, cancel_after_two_matches)
    with pytest.raises(CancelledError):
        query_page(repositories)
    is_cancelling = False
    page = query_page(repositories)
    assert [*filter(None, read_ids)] == page["matches"]
    assert page == query_page(open_store(runner))


def test_scout_reads_only_selected_files_once(data):
    pool = copy(load_real_season())
    pool.listings = [copy(listing) for listing in pool.listings[:30]]
    read_ids = []
    for listing in pool.listings:
        listing.events = lambda load=listing.events, match=listing.fixture.match: (
            read_ids.append(match) or load()
        )
    pitchwire.scout(pool, TEAM, "Arsenal", last=1)
    assert read_ids == [listing.fixture.match for listing in pool.listings[20:]]
