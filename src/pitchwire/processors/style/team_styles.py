"""Each team's style over the season so far, in a form that lets a page compare any two."""

from collections import defaultdict

from pitchwire.analytics.model import Model
from pitchwire.analytics.stepwise import Work
from pitchwire.analytics.style.careers import build_careers
from pitchwire.analytics.style.drivers import (
    AVERAGE_PRECISION,
    compute_hellinger_distance,
    find_drivers,
)
from pitchwire.analytics.style.neighbours import SimilarityRanker
from pitchwire.analytics.style.style_history import StyleHistory, normalize_shares
from pitchwire.arrays import Floats
from pitchwire.processors.style.views import DefensiveStyle, Neighbour, PlayerStyle, TeamStyle

_NEIGHBOUR_COUNT = 3
_PLAYERS_PER_STEP = 64
"""Players in a step."""


def compute_team_views(model: Model, history: StyleHistory) -> Work[list[TeamStyle]]:
    """Compute the style view of each team in `history`, yielding between steps."""
    profiles = {}
    views = []
    for team in history.teams:
        profiles[team] = history.compute_profile(team)
        yield
    squads = yield from _compute_player_styles(model, history)
    league = history.compute_league_average()
    for team, profile in profiles.items():
        against, elsewhere = history.compute_defence(team)
        forced = find_drivers(model.style, against, elsewhere, 5, AVERAGE_PRECISION)
        conceded = round(profile.conceded_per_match, 1)
        distances = sorted(
            (round(compute_hellinger_distance(profile.vector, other_profile.vector), 4), other)
            for other, other_profile in profiles.items()
            if other != team
        )
        view = TeamStyle(
            team=team,
            matches=profile.matches,
            model={"fitted_on": model.fitted_on.summary},
            actions_per_match=round(profile.actions_per_match, 2),
            profile=_to_scaled_shares(profile.vector),
            league=_to_scaled_shares(league),
            signature=find_drivers(model.style, profile.per_match, league, 5, AVERAGE_PRECISION),
            defence=DefensiveStyle(
                conceded, _to_scaled_shares(against), _to_scaled_shares(elsewhere), forced
            ),
            nearest=[Neighbour(*other) for other in distances[:_NEIGHBOUR_COUNT]],
            players=sorted(
                squads[team], key=lambda player: (-player.minutes_for_team, player.player)
            ),
        )
        views.append(view)
        yield
    return views


def _compute_player_styles(
    model: Model, history: StyleHistory
) -> Work[dict[str, list[PlayerStyle]]]:
    squads: dict[str, list[PlayerStyle]] = defaultdict(list)
    careers = build_careers(history.summaries)
    # Reading `actions` sums each career, which the ranker would otherwise do in one step.
    for index, career in enumerate(careers):
        if career.actions and not index % _PLAYERS_PER_STEP:
            yield
    ranker = SimilarityRanker(model.style.mixtures, careers)
    yield from ranker.fit()
    for index, career in enumerate(careers):
        if not index % _PLAYERS_PER_STEP:
            yield
            rankings = ranker.iter_rankings(
                careers[index : index + _PLAYERS_PER_STEP], _NEIGHBOUR_COUNT
            )
        ranking = next(rankings)
        nearest = [
            Neighbour(
                round(compute_hellinger_distance(career.total, other.total), 4),
                other.team,
                other.name,
                other.id,
                round(score, 4),
                round(similarity, 4),
            )
            for other, score, similarity in ranking
        ]
        for team, minutes in career.teams.items():
            style = PlayerStyle(
                player=career.name,
                matches=len(career.matches),
                minutes=round(career.minutes),
                actions_per_90=round(float(career.per_90.sum()), 2),
                profile=_to_scaled_shares(career.total, 1000),
                nearest=nearest,
                teams=list(career.teams),
                minutes_for_team=round(minutes),
                player_id=career.id,
            )
            squads[team].append(style)
    return squads


def _to_scaled_shares(vector: Floats, total: int = 10_000) -> list[float]:
    """Scale `vector` to `total`, precisely enough for a page to derive the commands' counts."""
    parts: list[float] = (normalize_shares(vector) * total).round(2).tolist()
    return parts
