"""A plug-in that reads the attributes of `Match` and `Processor` that the tutorial lists."""

from pitchwire.football.match import Change
from pitchwire.processors.base import Processor
from pitchwire.processors.view import View


class AttributeView(View, frozen=True):
    """The documented attributes that exist at run time."""

    channel = "match/{competition}/{match}/attributes"

    names: list[str]
    action_count: int


class AttributeProbe(Processor):
    """Publishes an `AttributeView` for each match."""

    views = (AttributeView,)
    wakes_on = Change.PLAY

    def match_views(self, match):
        match_names = ["actions", "quotes", "score", "phases", "clock", "columns", "memo"]
        names = [name for name in match_names if hasattr(match, name)]
        names += [name for name in ("settings", "behind") if hasattr(self, name)]
        yield AttributeView(names=names, action_count=len(match.actions))
