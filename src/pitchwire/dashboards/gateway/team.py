"""The route of a team's views for a selection of its matches."""

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pitchwire.dashboards.gateway.services import GatewayServices, create_json_response, parse_query
from pitchwire.errors import PitchwireError
from pitchwire.football.selection import Selection
from pitchwire.queries.team import SelectedTeamViews, query_team_views


class _TeamQuery(Struct):
    competition: str
    team: str


def parse_selection(request: Request) -> Selection:
    """Return the selection in the query string of `request`. Raises a 400 for an invalid filter."""
    try:
        return parse_query(request, Selection)
    except PitchwireError as error:
        raise HTTPException(400, str(error)) from None


class TeamApi:
    """`/api/team`."""

    def __init__(self, services: GatewayServices) -> None:
        self._queue = services.as_of.study_queue
        self._repositories = services.as_of.repositories

    def create_routes(self) -> list[Route]:
        """Return the route of this API."""
        return [Route("/api/team", self.get_team)]

    async def get_team(self, request: Request) -> Response:
        """Respond with the requested team's views; 400 for a bad filter, 404 with no play."""
        params = parse_query(request, _TeamQuery)
        selection = parse_selection(request)

        def read_views() -> SelectedTeamViews | None:
            repository = self._repositories.open_competition(params.competition)
            return query_team_views(repository, params.team, selection)

        if views := await self._queue.run(request, read_views):
            return create_json_response(views)
        raise HTTPException(404, f"{params.team!r} have no such play in {params.competition!r}")
