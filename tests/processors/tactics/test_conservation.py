"""Goals, shots, xG, corners and penalties have the same totals in every view."""

from collections import Counter, defaultdict

import pytest

from harness.measure import SEASON_PATHS
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.summary.processors import Live, Scoreboard
from pitchwire.processors.tactics.momentum import Momentum
from pitchwire.processors.tactics.processor import Tactics
from pitchwire.producers.pool import Pool
from pitchwire.records import SHOOTOUT, SHOTS, SIDES, Action
from pitchwire.studies.analyze import analyze

KINDS = "goals", "shots", "corners", "penalties"


def count_in_records(listing, side):
    actions = [
        record
        for record in listing.events()
        if type(record) is Action and record.period != SHOOTOUT
    ]
    side_actions = [action for action in actions if action.side == side]
    return Counter(
        goals=sum(action.scorer == side for action in actions),
        shots=sum(action.type in SHOTS for action in side_actions),
        corners=sum(action.type.startswith("corner") for action in side_actions),
        penalties=sum(action.type == "shot_penalty" for action in side_actions),
    )


def count_in_phases(log, side):
    phase_indices = [index for index, phase_side in enumerate(log["side"]) if phase_side == side]
    starts = Counter(log["start_kind"][index] for index in phase_indices)
    counts = Counter(
        goals=sum(log["outcome"][index] == "goal" for index in phase_indices),
        shots=sum(log["shots"][index] for index in phase_indices),
        corners=starts["corner"],
        penalties=starts["penalty"],
    )
    return counts, sum(log["xg"][index] for index in phase_indices)


@pytest.mark.parametrize("provider", ["wyscout", "statsbomb"])
@pytest.mark.slow
def test_view_totals_equal_record_totals(data, provider):
    pool = Pool(SEASON_PATHS[:2] if provider == "wyscout" else data / "statsbomb")
    listings = {listing.fixture.match: listing for listing in pool.listings if listing.events}
    rows = analyze(pool, full=True, suite=ProcessorRegistry([Scoreboard, Live, Momentum, Tactics]))
    totals = defaultdict(Counter)
    xg = Counter()
    teams = {}
    for row in rows:
        teams |= row.get("season_views", {})
        if row["match"] not in listings:
            continue
        log = row["views"]["phases"]
        momentum = row["views"]["momentum"]
        assert row["phases"] == len(log["side"])
        for index, side in enumerate(SIDES):
            counts, phase_xg = count_in_phases(log, side)
            shots = [shot for shot in momentum["shots"] if shot["side"] == side]
            assert counts == count_in_records(listings[row["match"]], side), row["match"]
            assert len(shots) == counts["shots"]
            # Each value is rounded to three decimals.
            total = pytest.approx(momentum["timeline"][-1]["xg"][index], abs=0.01)
            assert phase_xg == total
            assert sum(shot["xg"] for shot in shots) == total
            channel = f"team/{row['competition']}/{row[side]}/tactics"
            totals[channel] += counts
            xg[channel] += momentum["xg"][index]
    assert len(totals) >= 20
    for channel, counts in totals.items():
        view = teams[channel]
        starts = teams[channel]["starts"]
        view_totals = (
            view["goals"],
            view["shots"],
            starts["corner"]["phases"],
            starts["penalty"]["phases"],
        )
        assert view_totals == tuple(counts[kind] for kind in KINDS), channel
        assert view["xg"] == pytest.approx(xg[channel], abs=0.02)
