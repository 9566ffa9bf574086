"""The result types of the market and the in-play model, which the views include."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from pitchwire.analytics.types import TimelinePoint
from pitchwire.records import Side

QuoteState = Literal["open", "prematch", "suspended", "stale", "ahead", "closed"]


class BookmakerQuote(Struct, frozen=True, gc=False):
    """A bookmaker's latest quote or suspension."""

    bookmaker: str
    """The bookmaker's name."""
    state: QuoteState
    """The state of this bookmaker's market."""
    at: datetime
    """The time of the record."""
    stage: str | None = None
    """The stage of `prices`; null if the bookmaker has given none."""
    prices: list[float] | None = None
    """The last decimal prices; null if the bookmaker has given none."""
    probabilities: list[float] | None = None
    """The probabilities without the margin; null without prices."""
    overround: float | None = None
    """The sum of the implied probabilities, less 1; null without prices."""
    entropy: float | None = None
    """The entropy of `probabilities`, in bits; null without prices."""


class Consensus(Struct, frozen=True, gc=False):
    """The mean of some bookmakers' quotes. Its metrics are null if there are none."""

    quotes: int = 0
    """The number of quotes."""
    probabilities: list[float] | None = None
    """The mean probabilities, without the margin."""
    overround: float | None = None
    """The mean overround."""
    entropy: float | None = None
    """The mean of their entropies (Yue, 2016), not the entropy of their mean."""
    disagreement: float | None = None
    """The Jensen–Shannon divergence among them, in bits: the gap between those two."""


class MarketState(Consensus, frozen=True, kw_only=True):
    """The consensus of the quotes that are current, and every bookmaker's last."""

    state: QuoteState
    """The state of the market as a whole: `open` if any bookmaker is."""
    bookmakers: list[BookmakerQuote]
    """Each bookmaker's latest record."""


class Swing(Struct, frozen=True):
    """The effect of a goal or a red card on the model's probabilities."""

    kind: str
    """`goal` or `red_card`."""
    side: Side
    """The side that the goal counts for, or that received the card."""
    id: str
    """The id of its record."""
    period: int
    """The period, from 1."""
    seconds: float
    """Seconds into the period."""
    minute: str
    """The match minute, such as "45+2"."""
    before: list[float]
    """The probabilities just before it."""
    after: list[float]
    """The probabilities just after it."""
    entropy: float
    """The entropy of `after`, in bits."""
    bits: float
    """The change in entropy: negative for a goal that settles a match."""


class ChanceThrough(Struct, frozen=True):
    """The in-play model's chance that each side wins the tie, extra time and penalties included."""

    probabilities: list[float]
    """Home and away."""
    entropy: float
    """From 0 to 1 bit."""


class MarketPoint(Struct, frozen=True, gc=False):
    """The market at one instant."""

    elapsed: float
    """Minutes played; on the wall axis, minutes since kick-off."""
    period: int | None
    """The period, from 1; null on the wall axis."""
    minute: str | None
    """The match minute, such as "45+2"; null on the wall axis."""
    state: QuoteState
    """The state of the market."""
    entropy: float | None
    """The consensus entropy, in bits; null unless the market is open."""
    probabilities: list[float] | None
    """The consensus probabilities; null unless the market is open."""


class ModelPoint(TimelinePoint, frozen=True):
    """The model at a minute, or just after what moved it."""

    entropy: float
    """The entropy of `probabilities`, in bits."""
    probabilities: list[float]
    """The model's probabilities."""
    between_minutes: bool
    """It follows a goal or a red card, or a result that the events do not account for."""


class SuspendedSpell(Struct, frozen=True):
    """An interval in which no bookmaker was open."""

    start: float
    """Its start on the timeline's axis, in minutes."""
    end: float | None
    """Its end on the timeline's axis, in minutes; null while it lasts."""
    since: datetime = field(name="from")
    """Its wall-clock start."""
    until: datetime | None
    """Its wall-clock end; null while it lasts."""


class TeamEntropy(Struct, frozen=True):
    """The mean pre-match entropy of a team's priced matches."""

    team: str
    """The team's name."""
    matches: int
    """The number of its finished matches."""
    priced_matches: int
    """The number of those with pre-match prices."""
    entropy: float | None
    """Their mean entropy, in bits; null if none is priced."""
