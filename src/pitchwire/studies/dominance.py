"""How entropy relates to the final table: ranks, champions, and leagues with dominant teams."""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from statistics import fmean

from pitchwire.analytics.league.measures import EntropyMethod
from pitchwire.analytics.odds.consensus import compute_mean_entropy
from pitchwire.errors import PitchwireError
from pitchwire.producers.pool import Pool
from pitchwire.studies.seasons import StudiedLeague, load_league_seasons
from pitchwire.table import Row, Table

MIN_DOMINANT_PROBABILITY = 0.6
"""A team is dominant if its mean market win probability over the season reaches this."""

Positions = dict[tuple[str, str], int]
"""By competition and team."""


def compute_final_positions(pool: Pool) -> Positions:
    """Return each team's position in the completed league seasons of `pool`."""
    try:
        league_seasons = load_league_seasons(pool, EntropyMethod())
    except PitchwireError as error:
        pool.notes.warnings.append(f"there are no final positions: {error}")
        return {}
    return {
        (season.competition, standing.team): standing.position
        for season in filter(_is_complete, league_seasons)
        for standing in season.compute_standings()
    }


def _is_complete(season: StudiedLeague) -> bool:
    """Return whether `season` is complete, with equal match counts within each group."""
    played = {(row.stage, row.group, row.played) for row in season.compute_standings()}
    return season.league.is_complete and len(played) == len({entry[:2] for entry in played})


def build_rank_rows(teams: Table, matches: Table, positions: Positions) -> list[Row]:
    """Return the rows of `teams` that have prices in `matches`, ordered by final `positions`."""
    win_probabilities = defaultdict(list)
    for match in matches:
        if match["bookmakers"]:
            for side in "home", "away":
                win_probabilities[match["competition"], match[side]].append(match[f"p_{side}"])
    rows = [
        team | {"position": positions[key], "win_probability": fmean(win_probabilities[key])}
        for team in teams
        if (key := (team["competition"], team["team"])) in positions and key in win_probabilities
    ]
    for row in rows:
        row["dominant"] = row["win_probability"] >= MIN_DOMINANT_PROBABILITY
    return sorted(rows, key=itemgetter("competition", "position"))


def build_champion_rows(ranked: Table, matches: Table) -> list[Row]:
    """Return a row for each season in `ranked` with a champion, from the entropy of `matches`."""
    by_season = defaultdict(list)
    for match in matches:
        by_season[match["competition"]].append(match)
    tables = (list(teams) for _, teams in groupby(ranked, itemgetter("competition")))
    return [
        _build_champion_row(table, by_season[table[0]["competition"]])
        for table in tables
        if table[0]["position"] == 1
    ]


def _build_champion_row(table: list[Row], matches: list[Row]) -> Row:
    champion = table[0]
    dominant = {team["team"] for team in table if team["dominant"]}
    other_matches = (
        match for match in matches if dominant.isdisjoint((match["home"], match["away"]))
    )
    return {
        **{key: champion[key] for key in ("competition", "league", "country", "season")},
        "teams": len(table),
        "champion": champion["team"],
        "champion_entropy": champion["entropy"],
        "champion_rank": 1 + sum(team["entropy"] < champion["entropy"] for team in table),
        "dominant_teams": len(dominant),
        "entropy": compute_mean_entropy(match["entropy"] for match in matches)[1],
        "entropy_of_the_rest": compute_mean_entropy(match["entropy"] for match in other_matches)[1],
    }
