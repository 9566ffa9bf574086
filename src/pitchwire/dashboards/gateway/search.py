"""Finds teams, players and matches by name, so that no page has to load them all."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pitchwire.channels import join_channel
from pitchwire.dashboards.gateway.services import GatewayServices, create_json_response, parse_query
from pitchwire.name_similarity import is_informal_name, to_slug

_MAX_RESULTS_PER_KIND = 6
"""The limit on the teams, on the players and on the matches of a response."""
_ASCII_REPLACEMENTS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae"}
)
"""Letters that Unicode does not split into a plain one and its accent."""
_TEAM_SEPARATORS = {"v", "vs"}

SearchResult = dict[str, Any]
_ClubMatcher = Callable[[list[str], str], bool]
"""Returns whether a query's tokens name a club."""


class _SearchQuery(Struct):
    q: Annotated[str, Meta(max_length=100)]


class SearchApi:
    """The route behind the dashboard's search box."""

    def __init__(self, services: GatewayServices) -> None:
        self._store = services.store

    def create_routes(self) -> list[Route]:
        """Return the route of this API."""
        return [Route("/api/search", self.search)]

    def search(self, request: Request) -> Response:
        """Respond with the teams, players and matches that match the query `q` of `request`."""
        tokens = _split_tokens(parse_query(request, _SearchQuery).q)
        overviews = sorted(
            self._read_views("competition/*") if tokens else (),
            key=lambda overview: overview["season"] or "",
            reverse=True,
        )
        players = [
            player
            for overview in overviews
            for player in self._search_players(overview["competition"], tokens)
        ]
        players.sort(key=lambda player: -player["minutes"])
        # A looser rule is only a fallback, or "mane" would list Manchester's clubs first.
        for is_match in _is_name_match, _is_short_name_match, _is_informal_match:
            teams, matches = self._search_clubs(overviews, tokens, is_match)
            if teams or players or matches:
                break
        results = {"teams": teams, "players": players, "matches": _sort_by_relevance(matches)}
        return create_json_response(
            {kind: items[:_MAX_RESULTS_PER_KIND] for kind, items in results.items()}
        )

    def _search_players(self, competition: str, tokens: list[str]) -> list[SearchResult]:
        return [
            {"competition": competition, "team": view["team"]}
            | {field: player[field] for field in ("player", "player_id", "minutes")}
            for view in self._read_views(f"{join_channel('team', competition)}/*/numbers")
            for player in view["players"]
            # A view that an earlier version stored has no `full_name` until it is recomputed.
            if _is_name_match(tokens, player["player"])
            or _is_name_match(tokens, player.get("full_name") or "")
        ]

    def _search_clubs(
        self, overviews: list[SearchResult], tokens: list[str], is_match: _ClubMatcher
    ) -> tuple[list[SearchResult], list[SearchResult]]:
        """Return the teams and the matches in `overviews` that `tokens` name."""
        teams: list[SearchResult] = []
        matches: list[SearchResult] = []
        for overview in overviews:
            competition = overview["competition"]
            clubs = overview["teams"]
            teams += [
                {"competition": competition, "team": club}
                for club in clubs
                if is_match(tokens, club)
            ]
            matches += self._search_matches(competition, clubs, tokens, is_match)
        return teams, matches

    def _search_matches(
        self, competition: str, clubs: list[str], tokens: list[str], is_match: _ClubMatcher
    ) -> list[SearchResult]:
        # A number is a year, unless it is in a name such as "Schalke 04".
        club_tokens = {token for club in clubs for token in _split_tokens(club)}
        years = [token for token in tokens if token.isdigit() and token not in club_tokens]
        name_tokens = [token for token in tokens if token not in {*_TEAM_SEPARATORS, *years}]
        # Most competitions have no such club, and their summaries need not be read.
        if not (pairings := _find_pairings(name_tokens, clubs, is_match)):
            return []
        return [
            summary
            for summary in self._read_views(f"{join_channel('match', competition)}/*/summary")
            if frozenset((summary["home"], summary["away"])) in pairings
            and all(summary["kickoff"].startswith(year) for year in years)
        ]

    def _read_views(self, pattern: str) -> Iterator[SearchResult]:
        stored_views = self._store.read_views(self._store.find_channels([pattern]))
        return (msgspec.json.decode(published.view) for published in stored_views if published.view)


def _split_tokens(text: str) -> list[str]:
    return [token for token in to_slug(text).translate(_ASCII_REPLACEMENTS).split("-") if token]


def _is_name_match(tokens: Iterable[str], name: str) -> bool:
    """Return whether each of `tokens` is a prefix of a token of `name`.

    If one is, another may instead match an initial of `name`.

    >>> [
    ...     _is_name_match(_split_tokens(typed), "M. Ødegaard")
    ...     for typed in ("ODEG", "martin ode", "martin", "gaard")
    ... ]
    [True, True, False, False]
    """
    name_tokens = _split_tokens(name)
    is_prefix_by_token = {
        token: any(name_token.startswith(token) for name_token in name_tokens) for token in tokens
    }
    return any(is_prefix_by_token.values()) and all(
        is_prefix or token[0] in name_tokens for token, is_prefix in is_prefix_by_token.items()
    )


def _is_informal_match(tokens: list[str], club: str) -> bool:
    """Return whether `tokens` match `club` by prefixes, or are a shorter or longer name for it."""
    return _is_name_match(tokens, club) or is_informal_name(" ".join(tokens), club)


def _is_short_name_match(tokens: list[str], club: str) -> bool:
    """Like `_is_informal_match`, but reject extra `tokens`, which could name a second club."""
    return len(tokens) <= len(_split_tokens(club)) and _is_informal_match(tokens, club)


def _find_pairings(
    tokens: list[str], clubs: list[str], is_match: _ClubMatcher
) -> set[frozenset[str]]:
    """Return the pairs of `clubs` that `tokens` name: one club with any other, or else two."""

    def find_clubs(name_tokens: list[str]) -> list[str]:
        return [club for club in clubs if is_match(name_tokens, club)]

    # "man city" names one club, so Manchester United v Leicester City is not a result.
    if tokens and (named_clubs := find_clubs(tokens)):
        return set(map(frozenset, product(named_clubs, clubs)))
    return {
        frozenset(pair)
        for index in range(1, len(tokens))
        if (first_clubs := find_clubs(tokens[:index]))
        for pair in product(first_clubs, find_clubs(tokens[index:]))
    }


def _sort_by_relevance(matches: list[SearchResult]) -> list[SearchResult]:
    """Order `matches`: the next one, then started ones from the latest, then later ones."""
    ordered = sorted(matches, key=lambda summary: summary["kickoff"])
    upcoming = [summary for summary in ordered if summary["status"] == "scheduled"]
    started = [summary for summary in reversed(ordered) if summary["status"] != "scheduled"]
    return [*upcoming[:1], *started, *upcoming[1:]]
