"""The result types of style change detection, which the views include."""

from typing import Literal

from pitchwire.analytics.style.drivers import Drivers
from pitchwire.records import Side

ChangeCause = Literal["substitution", "goal", "red_card"]


class StyleChange(Drivers, frozen=True):
    """A side played differently after a substitution, a goal or a red card.

    It compares the next 10 minutes with the 15 before, and comes once they are up. `usual` is what
    the side did before, in as many actions. A change of an ordinary size is not listed.
    """

    elapsed: float
    """The minutes played at the cause, added time included."""
    period: int
    """The period of the cause, from 1."""
    minute: str
    """The match minute of the cause."""
    cause: ChangeCause
    """The kind of event that preceded the change."""
    side: Side
    """The side whose play changed."""
    team: str
    """The name of that side's team."""
    actions_before: int
    """Its atomic actions in the 15 minutes before."""
    actions_after: int
    """Its atomic actions in the 10 minutes after."""
    headline: str
    """A short English summary."""
    text: str
    """The headline, followed by the drivers."""
