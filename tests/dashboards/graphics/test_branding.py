"""The default short names of the two teams on air."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pitchwire.dashboards.graphics.branding import Branding, BrandingStore
from pitchwire.dashboards.graphics.graphics_state import GraphicsSettings
from pitchwire.state.sqlite import SqliteStore

TEAM_NAMES = st.text("HhAaBß12 .", min_size=1, max_size=8)


def get_short_names(teams, custom_brandings=(), league=()):
    with closing(SqliteStore()) as store:
        brandings = BrandingStore(GraphicsSettings(store))
        for team, branding in zip(teams, custom_brandings, strict=False):
            brandings.save_branding(team, branding)
        return [branding.short for branding in brandings.resolve_match_branding(teams, league)]


@pytest.mark.parametrize(
    ("teams", "expected"),
    [
        (["Hackney A", "Hackney B"], ["HACA", "HACB"]),
        (["Hackney", "Hackney B"], ["HAC", "HACB"]),
        (["Hackney U18", "Hackney U19"], ["HAC18", "HAC19"]),
        (["Real Madrid", "Real Mallorca"], ["RMAD", "RMAL"]),
        (["Hackney", "hackney"], ["HAC1", "HAC2"]),
        (["Manchester City", "Manchester United"], ["MCI", "MUN"]),
    ],
)
def test_default_short_names_distinguish_similar_teams(teams, expected):
    assert get_short_names(teams) == expected


def test_default_short_name_avoids_opponents_custom_name():
    assert get_short_names(["Hill", "Vale"], [Branding(short="val")]) == ["val", "VALV"]


@given(
    teams=st.lists(TEAM_NAMES, min_size=2, max_size=2, unique=True),
    home=st.builds(Branding, name=st.just("") | TEAM_NAMES, short=st.just("") | TEAM_NAMES),
    away=st.builds(Branding, name=st.just("") | TEAM_NAMES),
    league=st.lists(TEAM_NAMES, max_size=3),
)
def test_default_short_name_never_equals_the_opponents(teams, home, away, league):
    home_short, away_short = get_short_names(teams, [home, away], league)
    assert home_short.casefold() != away_short.casefold()
