"""Predictability from pre-match prices: by match, team and season (after Yue, 2016)."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec.structs import asdict

from pitchwire.analytics.odds.consensus import aggregate_by_team, compute_mean_entropy
from pitchwire.analytics.odds.types import Consensus, TeamEntropy
from pitchwire.analytics.pricing.margin import MARGINS, Margin
from pitchwire.errors import InsufficientDataError, InvalidArgumentError
from pitchwire.football.selection import Selection
from pitchwire.producers.leagues import find_competition_league, split_competition_id
from pitchwire.producers.pool import Pool, Source, as_pool
from pitchwire.records import Competition, Fixture
from pitchwire.studies.matches import SelectedMatches, select_matches
from pitchwire.studies.quote_matrix import QuoteMatrix, Stage
from pitchwire.table import Row, Table

_PROBABILITY_COLUMNS = ("p_home", "p_draw", "p_away")


def odds(
    source: Source, *, margin: Margin = "proportional", stage: Stage = "early", **selection: Any
) -> "OddsStudy":
    """Return the pre-match entropy of every match in `source`, as lazily computed tables.

    `margin` is the method of removing the bookmakers' margin, `stage` is "early" or "closing", and
    `selection` filters the matches. Raises `PitchwireError` if an argument is invalid.
    """
    if margin not in MARGINS:
        raise InvalidArgumentError(f"margin must be {' or '.join(MARGINS)}, not {margin!r}")
    if stage not in ("early", "closing"):
        raise InvalidArgumentError(f"stage must be early or closing, not {stage!r}")
    (match_selection := Selection(**selection)).reject_filters(["state"], "to pre-match prices")
    if not match_selection.active_filters:  # Selection would cost more than the entropy.
        return OddsStudy(as_pool(source, rounds=False), margin, stage)
    selected = select_matches(source, match_selection, None)
    return OddsStudy(selected.pool, margin, stage, selected)


class OddsStudy:
    """Tables of pre-match entropy: in bits, and None where there are no prices."""

    def __init__(
        self, pool: Pool, margin: Margin, stage: Stage, selected: SelectedMatches | None = None
    ) -> None:
        self._pool = pool
        self._selected = selected
        self._provenance: Row = {"margin": margin, "stage": stage}
        listings = [listing for listing in pool.listings if not listing.fixture.deleted]
        if selected:
            self._provenance |= selected.selection.active_filters
            listings = [listing for listing in listings if listing.fixture in selected.sides]
        self._fixtures = [listing.fixture for listing in listings]
        quotes = QuoteMatrix.from_listings(listings, stage)
        self._markets = quotes.compute_consensus(margin)
        self._closing = quotes.closing.tolist()
        self._entropies = [market.entropy for market in self._markets]
        self._indices_by_competition: defaultdict[str, list[int]] = defaultdict(list)
        for index, fixture in enumerate(self._fixtures):
            self._indices_by_competition[fixture.competition].append(index)

    @cached_property
    def matches(self) -> Table:
        """The bookmakers' mean entropy, probabilities and overround, and their disagreement."""
        self._reject_filters(["venue"], "to whole matches or seasons, but only to teams")
        rows = list(map(_build_match_row, self._fixtures, self._markets, self._closing))
        visible_columns = (
            "competition",
            "date",
            "home",
            "away",
            "bookmakers",
            "entropy",
            *_PROBABILITY_COLUMNS,
            "overround",
        )
        return self._create_table("Entropy by match", rows, visible_columns)

    @cached_property
    def teams(self) -> Table:
        """Each team's mean over its matches: within a season, the least predictable first."""
        rows = [
            season | asdict(row)
            for season in self._iter_season_labels()
            for row in self._compute_team_entropies(season)
        ]
        visible_columns = ("competition", "team", "priced_matches", "entropy")
        return self._create_table("Entropy by team", rows, visible_columns)

    @cached_property
    def seasons(self) -> Table:
        """Each competition's mean over its matches."""
        self._reject_filters(["venue"], "to whole matches or seasons, but only to teams")
        rows = []
        for season in self._iter_season_labels():
            indices = self._indices_by_competition[season["competition"]]
            priced_count, bits = compute_mean_entropy(map(self._entropies.__getitem__, indices))
            counts = {"matches": len(indices), "priced_matches": priced_count}
            closing_count = sum(map(self._closing.__getitem__, indices))
            rows.append(season | counts | {"at_closing_prices": closing_count, "entropy": bits})
        visible_columns = ("competition", "matches", "priced_matches", "entropy")
        return self._create_table("Entropy by season", rows, visible_columns)

    @cached_property
    def ranks(self) -> Table:
        """The teams of each complete league season, with their final positions."""
        from pitchwire.studies.dominance import build_rank_rows, compute_final_positions

        self._reject_filters(["last", "venue", "opponent"], "to final positions")
        rows = build_rank_rows(self.teams, self.matches, compute_final_positions(self._pool))
        visible_columns = ("competition", "position", "team", "win_probability", "entropy")
        return self._create_table("Entropy and final position", rows, visible_columns)

    @cached_property
    def champions(self) -> Table:
        """Each complete league season's champion, and how many teams dominated it."""
        from pitchwire.studies.dominance import build_champion_rows

        rows = build_champion_rows(self.ranks, self.matches)
        visible_columns = (
            "competition",
            "champion",
            "champion_entropy",
            "champion_rank",
            "dominant_teams",
        )
        return self._create_table(
            "Champions", rows, (*visible_columns, "entropy", "entropy_of_the_rest")
        )

    def report(self) -> str:
        """Return a self-contained HTML page with the map, the trend and the teams.

        Raises `PitchwireError` if no match has prices.
        """
        from pitchwire.reports.html.odds import render_odds_report

        if not any(market.quotes for market in self._markets):
            raise InsufficientDataError(
                f"no match has {self._provenance['stage']} prices to report on"
            )
        return render_odds_report(self.seasons, self.teams, self.ranks, self.champions)

    def _reject_filters(self, filter_names: list[str], context: str) -> None:
        if self._selected:
            self._selected.selection.reject_filters(filter_names, context)

    def _iter_season_labels(self) -> Iterator[Row]:
        rules = {
            record.competition: record
            for record in self._pool.season_records
            if isinstance(record, Competition)
        }
        for name in sorted(self._indices_by_competition):
            stem, season = split_competition_id(name)
            known_league = find_competition_league(name)
            season_rules = rules.get(name)
            yield {
                "competition": name,
                "league": (season_rules and season_rules.name) or stem,
                "country": season_rules and season_rules.country,
                "division": known_league and known_league.division,
                "season": (season_rules and season_rules.season) or season,
            }

    def _compute_team_entropies(self, season: Row) -> list[TeamEntropy]:
        indices = self._indices_by_competition[season["competition"]]
        rows = aggregate_by_team(
            (*self._get_selected_teams(self._fixtures[i]), self._entropies[i]) for i in indices
        )
        return [row for row in rows if row.team]

    def _get_selected_teams(self, fixture: Fixture) -> tuple[str, str]:
        """Return the home and away teams of `fixture`, with "" for a side that is not selected."""
        sides = self._selected.sides[fixture] if self._selected else (0, 1)
        return fixture.home if 0 in sides else "", fixture.away if 1 in sides else ""

    @cached_property
    def _prices_used(self) -> str:
        closing = sum(self._closing)
        priced = sum(bits is not None for bits in self._entropies)
        if 0 < closing < priced:
            return f"early prices, or closing ones for the {closing} of {priced} with no other"
        return f"{'closing' if closing else self._provenance['stage']} prices"

    def _create_table(self, title: str, rows: list[Row], visible_columns: tuple[str, ...]) -> Table:
        title += f", in bits ({self._prices_used}, {self._provenance['margin']} margin)"
        if any(fixture.simulated for fixture in self._fixtures):
            title += ", with simulated matches"
        return Table(rows, title, visible_columns, dict(self._provenance))


def _build_match_row(fixture: Fixture, market: Consensus, is_closing: bool) -> Row:
    return {
        "competition": fixture.competition,
        "match": fixture.match,
        "date": fixture.kickoff.date().isoformat(),
        "home": fixture.home,
        "away": fixture.away,
        "bookmakers": market.quotes,
        "prices": ("closing" if is_closing else "early") if market.quotes else None,
        "entropy": market.entropy,
        **dict(zip(_PROBABILITY_COLUMNS, market.probabilities or (None,) * 3, strict=True)),
        "overround": market.overround,
        "disagreement": market.disagreement,
    }
