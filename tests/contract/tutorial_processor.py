from collections.abc import Iterator

from pitchwire.football.match import Change, Match
from pitchwire.processors.base import Processor
from pitchwire.processors.view import View


class CornerCount(View, frozen=True):
    """The corners that each side has taken."""

    channel = "match/{competition}/{match}/corners"

    home: int
    away: int


class Corners(Processor):
    """Counts corners as they are taken."""

    views = (CornerCount,)
    wakes_on = Change.PLAY

    def match_views(self, match: Match) -> Iterator[CornerCount]:
        sides = [action.side for action in match.actions if action.type.startswith("corner")]
        yield CornerCount(home=sides.count("home"), away=sides.count("away"))
