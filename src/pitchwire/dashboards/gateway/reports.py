"""The coaching reports, computed from the store's match summaries."""

from collections.abc import Callable
from math import inf
from typing import Literal
from urllib.parse import quote, urlencode

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from pitchwire.dashboards.gateway.services import GatewayServices, create_json_response, parse_query
from pitchwire.dashboards.gateway.team import parse_selection
from pitchwire.records import PeriodNumber, Seconds
from pitchwire.reports.content.debriefing import build_debriefing_report
from pitchwire.reports.content.report import MoveExample, NothingToReport, Report
from pitchwire.reports.content.scouting import build_scouting_report
from pitchwire.reports.html.briefing import render_briefing_page


class _ReportQuery(Struct, kw_only=True):
    competition: str
    format: Literal["html", "json"] = "html"


class _ScoutQuery(_ReportQuery, kw_only=True):
    team: str
    versus: str | None = None


class _DebriefQuery(_ReportQuery, kw_only=True):
    match: str
    period: PeriodNumber | None = None
    seconds: Seconds | None = None


class ReportsApi:
    """The routes under `/api/report`."""

    def __init__(self, services: GatewayServices) -> None:
        self._repositories = services.as_of.repositories
        self._queue = services.as_of.study_queue

    def create_routes(self) -> list[Route]:
        """Return the routes of this API."""
        return [
            Route("/api/report/scout", self.get_scouting_report),
            Route("/api/report/debrief", self.get_debriefing_report),
        ]

    async def get_scouting_report(self, request: Request) -> Response:
        """Respond with the requested scouting report; 400 for a bad filter, 404 with no data."""
        params = parse_query(request, _ScoutQuery)
        selection = parse_selection(request)

        def build_report() -> Report:
            repository = self._repositories.open_competition(params.competition)
            teams = repository.list_teams()
            for name in filter(None, (params.team, params.versus, selection.opponent)):
                if name not in teams:
                    raise NothingToReport(f"{params.competition!r} has no team {name!r}")
            return build_scouting_report(repository, params.team, params.versus or None, selection)

        return await self._build_response(request, params, build_report)

    async def get_debriefing_report(self, request: Request) -> Response:
        """Respond with the match report for `request`; 400 for a bad time, 404 with no data."""
        params = parse_query(request, _DebriefQuery)
        if params.seconds is not None and not params.period:
            raise HTTPException(400, "`seconds` needs a `period`")
        seconds = inf if params.seconds is None else params.seconds

        def build_report() -> Report:
            repository = self._repositories.open_competition(params.competition)
            if not (fixture := repository.find_fixture(params.match)):
                raise NothingToReport(f"{params.competition!r} has no match {params.match!r}")
            cutoff = (params.period, seconds) if params.period else None
            return build_debriefing_report(repository, fixture, cutoff)

        return await self._build_response(request, params, build_report)

    async def _build_response(
        self, request: Request, params: _ReportQuery, build_report: Callable[[], Report]
    ) -> Response:
        try:
            report = await self._queue.run(request, build_report)
        except NothingToReport as error:
            raise HTTPException(404, str(error)) from None
        if params.format == "html":
            return HTMLResponse(render_briefing_page(report, _build_move_url))
        text_fields = {
            name: getattr(report, name) for name in ("title", "subtitle", "gaps", "notes")
        }
        moves = [
            example._asdict() | {"url": _build_move_url(example)}
            for example in report.list_move_examples()
        ]
        return create_json_response(text_fields | {"sentences": report.to_rows(), "moves": moves})


def _build_move_url(example: MoveExample) -> str:
    """Return the dashboard's URL of `example`. It is relative, as a proxy may add a path prefix."""
    segments = "/".join(quote(name, safe="") for name in (example.competition, example.match))
    query = urlencode({"phase": example.phase, "tactic": example.tactic})
    return f"../../#/match/{segments}?{query}"
