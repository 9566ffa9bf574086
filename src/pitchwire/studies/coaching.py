"""The reports for a coach: on a team before playing it, and on a match during or after it."""

import re
from dataclasses import dataclass
from math import inf
from typing import Any

from pitchwire.analytics.model import Model
from pitchwire.errors import (
    InsufficientDataError,
    InvalidArgumentError,
    NotFoundError,
    format_parameter,
)
from pitchwire.football.clock import PERIOD_START_MINUTES, REGULATION_MINUTES
from pitchwire.football.selection import Selection
from pitchwire.processors.model import load_model
from pitchwire.producers.listing import Listing
from pitchwire.producers.pool import Pool, Source, as_pool
from pitchwire.queries.file_repository import FileRepository
from pitchwire.queries.match_loader import has_been_played
from pitchwire.reports.content.debriefing import build_debriefing_report
from pitchwire.reports.content.report import Report
from pitchwire.reports.content.scouting import build_scouting_report
from pitchwire.reports.html.briefing import render_briefing_page
from pitchwire.studies.lookup import find_by_name
from pitchwire.studies.matches import select_matches
from pitchwire.studies.phases import build_provenance
from pitchwire.table import Row, Table


@dataclass(kw_only=True, repr=False)
class Briefing(Table):
    """A coaching report as a table: one row per sentence, with its supporting metric."""

    content: Report

    @classmethod
    def from_report(cls, report: Report, made_with: Row) -> "Briefing":
        """Create the table of `report`, with `made_with` as its provenance."""
        title = f"{report.title}: {report.subtitle}"
        return cls(report.to_rows(), title, ("section", "text"), made_with, content=report)

    @property
    def moves(self) -> Table:
        """A row for each phase that a scouting report lists for its moves, by match and clock."""
        rows = [example._asdict() for example in self.content.list_move_examples()]
        visible_columns = ("move", "date", "opponent", "venue", "clock", "outcome", "xg")
        return Table(rows, self.title, visible_columns, self.made_with)

    def report(self) -> str:
        """Return the report as an HTML page."""
        return render_briefing_page(self.content)


def scout(
    source: Source,
    team: str,
    versus: str | None = None,
    *,
    model: Model | None = None,
    **selection: Any,
) -> Briefing:
    """Return the scouting report on `team`, compared with the user's own team `versus` if given.

    `source` is the files or a `Pool`. `model` replaces the default xT and xG model, and `selection`
    filters the matches. Raises `PitchwireError` if a name is unknown or ambiguous, or `team` has no
    finished match.
    """
    model = model or load_model()
    selected = select_matches(source, Selection(**selection), has_been_played)
    teams = selected.resolve_team(team), selected.resolve_team(versus) if versus else None
    report = build_scouting_report(FileRepository(selected.pool, model), *teams, selected.selection)
    return Briefing.from_report(report, build_provenance(model, selected.selection))


def debrief(
    source: Source,
    match: str | None = None,
    at: str | int | None = None,
    *,
    model: Model | None = None,
) -> Briefing:
    """Return the report on `match`, in its latest state or as of `at`.

    `source` is the files or a `Pool`. `match` is an id or "HOME v AWAY", and is optional if there
    is only one. `at` is "half-time" or a minute, such as 60 or "45+2". `model` replaces the default
    xT and xG model. Raises `PitchwireError` if `at` is invalid, or the match is not found or has no
    events.
    """
    model = model or load_model()
    moment = None if at is None else _parse_moment(str(at))
    pool = as_pool(source, rounds=False)
    report = build_debriefing_report(
        FileRepository(pool, model), find_listing(pool, match).fixture, moment
    )
    return Briefing.from_report(report, build_provenance(model))


def find_listing(pool: Pool, name: str | None) -> Listing:
    """Find the match of `pool` that `name` identifies: an id, "HOME v AWAY", or teams and a date.

    `name` may be None if there is only one. Raises `PitchwireError` unless exactly one matches.
    """
    listings = [listing for listing in pool.listings if not listing.fixture.deleted]
    if name is None:
        listings = [listing for listing in listings if listing.events] or listings
        if len(listings) > 1:
            raise InvalidArgumentError(
                f"these files contain {len(listings)} matches: select one with "
                f"{format_parameter('match')}"
            )
    elif with_id := [listing for listing in listings if listing.fixture.match == str(name)]:
        by_competition = {f"{name} {listing.fixture.competition}": listing for listing in with_id}
        listings = [find_by_name("match", str(name), by_competition)]
    else:
        listings = [_find_listing_by_description(str(name), listings)]
    if not listings:
        raise InsufficientDataError("these files contain no match")
    return listings[0]


def _find_listing_by_description(name: str, listings: list[Listing]) -> Listing:
    def format_label(listing: Listing, *teams: str) -> str:
        fixture = listing.fixture
        return f"{' v '.join(teams)} {fixture.kickoff.date()} {fixture.competition} {fixture.match}"

    if not (parts := re.fullmatch(r"(.+?) vs?\.? (.+?)( \d{4}-\d\d-\d\d)?", name)):
        return find_by_name(
            "match",
            name,
            {
                format_label(listing, listing.fixture.home, listing.fixture.away): listing
                for listing in listings
            },
        )
    teams = {
        team: team for listing in listings for team in (listing.fixture.home, listing.fixture.away)
    }
    home, away = (find_by_name("team", part, teams) for part in parts.group(1, 2))
    meetings = [
        listing
        for listing in listings
        if (listing.fixture.home, listing.fixture.away) == (home, away)
    ]
    if not meetings:
        raise NotFoundError(
            f"these files contain no match {home} v {away} (the home team comes first)"
        )
    labels = {format_label(listing, home, away): listing for listing in meetings}
    return find_by_name("match", f"{home} v {away}{parts[3] or ''}", labels)


def _parse_moment(text: str) -> tuple[int, float]:
    """Parse `text` into a period and the seconds into it.

    >>> _parse_moment("half-time"), _parse_moment("45+2"), _parse_moment("60")
    ((1, inf), (1, 2820.0), (2, 900.0))
    """
    if text.lower().replace("-", "") in ("halftime", "ht"):
        return 1, inf
    if parts := re.fullmatch(r"(\d{1,3})(?:\+(\d{1,2}))?", text):
        for period, start in PERIOD_START_MINUTES.items():
            if 0 < (period_minutes := int(parts[1]) - start) <= REGULATION_MINUTES[period]:
                return period, 60.0 * (period_minutes + int(parts[2] or 0))
    raise InvalidArgumentError(
        f"{format_parameter('at', text)}: expected half-time, or a minute such as 60 or 90+2"
    )
