"""Small synthetic leagues, and unoptimised reference implementations of the league measures."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
from scipy.special import digamma, gamma

from pitchwire.records import Action, Fixture, Result

FIRST_KICKOFF = datetime(2030, 8, 3, 15, tzinfo=UTC)


def make_round_fixture(match, round_number, home, away, **fields):
    fields = {
        "round": round_number,
        "kickoff": FIRST_KICKOFF + timedelta(weeks=round_number - 1),
    } | fields
    return Fixture(competition="c", match=match, home=home, away=away, **fields)


def make_played_match(
    match, round_number, home, away, home_goals, away_goals, status="played", **fields
):
    score = {"home_goals": home_goals, "away_goals": away_goals, "status": status}
    return [
        make_round_fixture(match, round_number, home, away, **fields),
        Result(competition="c", match=match, **score),
    ]


def make_league_action(match, seconds, side="home", type="shot"):
    """Return a successful action of `type`, which by default is a goal."""
    action_fields = {"side": side, "type": type, "result": "success"}
    return Action(
        competition="c", match=match, id=f"a{seconds}", period=1, seconds=seconds, **action_fields
    )


def make_round_robin(teams=6, cycles=2, seed=0, **fields):
    """Return a full season's records in order, scheduled by the circle method."""
    rng = random.Random(seed)
    rotation = [f"Team {n:02}" for n in range(teams)]
    rotation += [None] * (teams % 2)
    records = []
    for round_number in range(1, cycles * (len(rotation) - 1) + 1):
        for slot in range(len(rotation) // 2):
            cycle_index = (round_number - 1) // (len(rotation) - 1)
            pair = (rotation[slot], rotation[-1 - slot])[:: (-1) ** cycle_index]
            if all(pair):
                score = rng.randrange(5), rng.randrange(3)
                records += make_played_match(
                    f"m{round_number}-{slot}", round_number, *pair, *score, **fields
                )
        rotation.insert(1, rotation.pop())
    return records


def compute_reference_entropy(p, alpha):
    p = p[p > 0]
    return -np.sum(p ** (1 - alpha) * (np.log(p) + digamma(1) - digamma(1 - alpha))) / gamma(
        alpha + 1
    )


def compute_reference_information(p, alpha):
    q = p[p > 0] / np.outer(p.sum(axis=1), p.sum(axis=0))[p > 0]
    terms = p[p > 0] * q**-alpha * (np.log(q) + digamma(1) - digamma(1 - alpha))
    return terms.sum() / gamma(alpha + 1)


def compute_reference_measures(goals, alpha):
    if not goals.any():
        return [np.nan] * 4
    p = goals / goals.sum()
    return [
        compute_reference_entropy(p, 0),
        compute_reference_information(p, 0),
        compute_reference_entropy(p, alpha),
        compute_reference_information(p, alpha),
    ]
