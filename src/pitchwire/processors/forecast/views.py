"""The types of the forecast's views. A probability is a share of the runs, from 0 to 1."""

from datetime import date

from msgspec import Struct, field

from pitchwire.analytics.forecast.types import ForecastPrize, MatchStakes
from pitchwire.analytics.types import HistorySource
from pitchwire.processors.view import Priority, View


class TeamForecast(Struct, frozen=True):
    """One team's season forecast."""

    team: str
    """The team's name."""
    group: str | None
    """Its group, to which `positions` then refers; null outside a group stage."""
    points: float | None
    """Expected in the final table. Null for a team that is in none."""
    points_range: tuple[int, int] | None
    """The central 90% interval of its points; null for a team in no table."""
    positions: list[float]
    """The chance of each place, from first. Empty for a team that is in no table."""
    possible: tuple[int, int] | None
    """The best and the worst place that the points still to be played for leave open."""
    prizes: dict[str, float]
    """The chance of each prize, by name."""
    certain: dict[str, bool]
    """The mathematically decided prizes: true if secured, false if impossible.

    For any other, a probability of 0 or 1 means only that no run had the other outcome.
    """
    tiers: list[float] | None
    """Its chances of each of `tier_names`. Null outside a league."""
    attack: float
    """The goals that it is rated to score, as a multiple of the average."""
    defence: float
    """Likewise, the goals that it concedes."""


class ForecastBasis(Struct, frozen=True):
    """The inputs and assumptions of a forecast."""

    runs: int
    """The number of simulated seasons."""
    results: int
    """The number of the competition's played matches used for the ratings."""
    priced: int
    """The number of its matches whose prices were used for the ratings."""
    history: list[HistorySource]
    """The followed competitions behind the ratings, with the most matches of any team in each."""
    to_play: int
    """The number of table matches that each run simulates."""
    in_play: int
    """The number of matches in play."""
    unlisted: int
    """Those to play that have no fixture, and come from the format."""
    assumed: bool
    """The rules are the usual ones, and not known to be this competition's."""
    words: str
    """An English summary of the basis, including any other assumptions."""


class SeasonForecast(View, frozen=True):
    """The season forecast, updated at each goal, red card and match minute."""

    channel = "league/{competition}/forecast"
    priority = Priority.HIGH

    competition: str
    """The competition's id."""
    simulated: bool
    """Whether any input match is simulated."""
    unavailable: str | None
    """Why there is no forecast, if so. The rest is then empty."""
    basis: ForecastBasis | None = None
    """The inputs and assumptions; null if the forecast is unavailable."""
    provisional: bool = False
    """A match is in play."""
    finished: bool = False
    """Nothing is left to play."""
    prizes: list[ForecastPrize] = field(default_factory=list)
    """Those of the final table from the top, then those of earlier tables, then the rounds."""
    teams: list[TeamForecast] = field(default_factory=list)
    """By expected place, group by group; in a knock-out, by how far they are expected to go."""
    tier_names: list[str] = field(default_factory=list)
    """The labels of each team's `tiers`; empty outside a league."""
    title_entropy: float | None = None
    """Of who wins the title or comes first, in bits: 0 once it is settled, and 1 for two level
    rivals. Null if the forecast stops short of a winner."""
    relegation_entropy: float | None = None
    """Of which set of teams goes down, in bits. Null if the rules relegate nobody."""


class SeasonStakes(View, frozen=True):
    """The matches in play and each team's next, with the most at stake first."""

    channel = "league/{competition}/stakes"
    priority = Priority.HIGH

    competition: str
    """The competition's id."""
    simulated: bool
    """Whether any input match is simulated."""
    matches: list[MatchStakes]
    """The matches, by `bits` descending."""


class PastForecast(Struct, frozen=True):
    """The forecast as it could have been made then. Lists are in the order of `teams`."""

    round: int
    """The teams had played this many matches on average. 0 is before the first."""
    on: date
    """The day of the last match that it knew; for round 0, the day before the first."""
    matches: int
    """The number of matches played by then."""
    points: list[float | None]
    """Each team's expected points; null for a team in no table."""
    prizes: dict[str, list[float]]
    """By name, as in the forecast's `prizes`."""
    title_entropy: float | None
    """As in the forecast, in bits; null if it stops short of a winner."""
    relegation_entropy: float | None
    """As in the forecast, in bits; null if nobody is relegated."""


class ForecastHistory(View, frozen=True):
    """The forecast after each round. No point uses a later result, price or pairing."""

    channel = "league/{competition}/forecast-history"
    priority = Priority.LOW

    competition: str
    """The competition's id."""
    simulated: bool
    """Whether any input match is simulated."""
    runs: int
    """Of each point: fewer than the forecast's own, so the last may differ a little from that."""
    teams: list[str]
    """The teams' names, sorted."""
    rounds: list[PastForecast]
    """The points of the history, oldest first."""


def format_probability(probability: float, certain: bool | None) -> str:
    """Format `probability`; only `certain` can make it read as certain or impossible.

    >>> [format_probability(*each) for each in ((1, True), (1, None), (0.314, None), (0, None))]
    ['certain', '>99%', '31%', '<1%']
    """
    if certain is not None:
        return "certain" if certain else "-"
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"
