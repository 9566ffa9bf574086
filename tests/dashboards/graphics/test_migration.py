"""The scenes and views that earlier releases stored open with every value intact."""

from contextlib import closing

import msgspec
import pytest

from pitchwire.dashboards.graphics.migration import load_views
from pitchwire.dashboards.graphics.scene import Scene
from pitchwire.state.sqlite import SqliteStore
from tests.support.json_assertions import assert_contains
from tests.support.released import read_released_file


@pytest.fixture
def store_0_1_0(tmp_path):
    path = tmp_path / "pitchwire.db"
    path.write_bytes(read_released_file("pitchwire.db"))
    with closing(SqliteStore(path)) as store:
        yield store


def assert_loads_intact(stored):
    assert stored["summary"]
    loaded = msgspec.json.decode(msgspec.json.encode(load_views(stored, Scene)))
    assert_contains(loaded, stored)


def test_load_views_migrates_scene_frozen_by_0_1_0(store_0_1_0):
    assert_loads_intact(msgspec.json.decode(store_0_1_0.read_setting("graphics/1/frozen")))


@pytest.mark.parametrize("match_id", ["r1-1", "r1-2"])
def test_load_views_migrates_views_stored_by_0_1_0(store_0_1_0, match_id):
    views = store_0_1_0.read_competition_views("released")
    names = "summary", "live", "odds", "momentum", "phases", "style"
    channels = {name: f"match/released/{match_id}/{name}" for name in names}
    channels["table"] = "league/released/table"
    assert_loads_intact({name: msgspec.json.decode(views[key]) for name, key in channels.items()})


def test_load_views_opens_scene_frozen_by_0_2_0():
    stored = msgspec.json.decode(read_released_file("frozen-scene-0.2.0.json"))
    scene = load_views(stored, Scene)
    assert stored.pop("outdated") == []
    assert_loads_intact(stored)
    assert scene == load_views(stored, Scene)


@pytest.mark.parametrize("invalid_view", [{}, [], 7, "text", {"rows": [3]}])
def test_load_views_omits_only_the_invalid_view(invalid_view):
    stored = msgspec.json.decode(read_released_file("frozen-scene-0.2.0.json"))
    expected = msgspec.structs.replace(load_views(stored, Scene), table=None)
    assert load_views(stored | {"table": invalid_view}, Scene) == expected
