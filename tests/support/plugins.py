"""A third-party processor, and a helper that installs it for a subprocess."""

import os
from pathlib import Path

import numpy as np

from pitchwire.processors.base import Processor
from pitchwire.processors.view import View

ROOT = Path(__file__).parents[2]


class GoalCount(View, frozen=True):
    """How many <b>goals</b> there have been."""

    channel = "match/{competition}/{match}/goal-count"

    goals: int
    scorers: list[dict[str, str | None]]


class Goals(Processor):
    """Counts with numpy, and fails on a match in which a player called Gremlin has an action."""

    views = (GoalCount,)

    def match_views(self, match):
        if any(action.player == "Gremlin" for action in match.actions):
            raise ZeroDivisionError("a gremlin")
        scorers = [{"player": incident.action.player} for incident in match.score.incidents]
        yield GoalCount(np.sum(match.goals), scorers)


def install_plugin(directory, target="tests.support.plugins:Goals"):
    """Write a distribution that registers `target`, and return the environment that finds it."""
    dist_info = Path(directory) / "site/goals-1.0.dist-info"
    dist_info.mkdir(parents=True, exist_ok=True)
    (dist_info / "METADATA").write_text("Metadata-Version: 2.1\nName: goals\nVersion: 1.0\n")
    (dist_info / "entry_points.txt").write_text(f"[pitchwire.processors]\ngoals = {target}\n")
    return {"PYTHONPATH": os.pathsep.join(map(str, [dist_info.parent, ROOT, ROOT / "src"]))}
