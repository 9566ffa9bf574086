"""The simulated clubs and their season."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from pitchwire.producers.listing import Listing
from pitchwire.producers.simulator.simulated_market import simulate_quotes
from pitchwire.producers.simulator.simulated_match import Club, SimulatedMatch
from pitchwire.records import Competition, Fixture, MatchRecord
from pitchwire.stages import Prize, Stage

_CLUB_NAMES = (
    "Amber Valley", "Beacon Hill", "Cedar Rovers", "Driftwood Town", "Ember Athletic",
    "Foxglove United", "Granite City", "Harbour Lights", "Ironbridge Albion", "Juniper Park",
    "Kestrel Wanderers", "Lantern Quay",
)  # fmt: skip
_RULES = Stage(
    name="League",
    prizes=(
        Prize(name="Champions", kind="title", first=1, last=1),
        Prize(name="Europe", kind="continental", first=2, last=3),
        Prize(name="Relegation", kind="relegation", first=-2, last=-1),
    ),
)
_OPENING_DAY = datetime(2025, 8, 16, 14, tzinfo=UTC)


def simulate_league(
    seed: int = 0, competition: str = "simulated-league"
) -> tuple[Competition, list[Listing]]:
    """Return `competition` and its listings: twelve clubs that meet twice.

    The season is deterministic for a given `seed`.
    """
    rng = random.Random(seed)
    clubs = [Club.sample(name, rng) for name in _CLUB_NAMES]
    listings = []
    for round_number, pairs in enumerate(_schedule_rounds(clubs), 1):
        for slot, (home, away) in enumerate(pairs):
            fixture = Fixture(
                competition=competition,
                match=f"r{round_number}-{slot + 1}",
                round=round_number,
                kickoff=_OPENING_DAY + timedelta(weeks=round_number - 1, minutes=5 * (slot // 2)),
                home=home.name,
                away=away.name,
                simulated=True,
            )
            events = partial(_simulate_match, fixture, home, away, rng.getrandbits(64))
            listings.append(Listing(fixture, events=events))
    return Competition(competition=competition, name="Simulated League", stages=(_RULES,)), listings


def _schedule_rounds(clubs: list[Club]) -> Iterator[list[tuple[Club, Club]]]:
    """Yield each round's pairings by the circle method: one club is fixed, the rest rotate."""
    fixed, *circle = clubs
    for round_index in range(2 * len(circle)):
        rotation = round_index % len(circle)
        order = [fixed, *circle[rotation:], *circle[:rotation]]
        pairs = [(order[i], order[-1 - i]) for i in range(len(order) // 2)]
        yield [(away, home) for home, away in pairs] if round_index % 2 else pairs


def _simulate_match(fixture: Fixture, home: Club, away: Club, seed: int) -> list[MatchRecord]:
    rng = random.Random(seed)
    records = SimulatedMatch(
        fixture, home.sample_match_style(rng), away.sample_match_style(rng), rng
    ).play()
    return [*simulate_quotes(fixture, home.quality - away.quality, records, rng), *records]
