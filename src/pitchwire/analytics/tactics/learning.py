"""Each team's own and conceded tactics, learnt from its earlier matches a few times a season."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from pitchwire.analytics.learned_state import LearnedState
from pitchwire.analytics.stepwise import StepwiseJob, Work
from pitchwire.analytics.tactics.catalogue import Repertoire
from pitchwire.analytics.tactics.clustering import (
    PhaseSample,
    cluster_phases,
)
from pitchwire.analytics.tactics.playbook import Playbook, SidePlay
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings

T = TypeVar("T")

TRAINING_WINDOW = 12
"""The maximum number of training matches, and the interval between retrainings."""
_EARLY_MATCH_COUNTS = (6, 3, 0)
"""The match counts at which tactics are trained before the first full window."""


def select_training_matches(plays: Sequence[T]) -> Sequence[T]:
    """Return the slice of a team's `plays` so far on which its tactics are trained.

    >>> [select_training_matches(range(played)) for played in (2, 5, 11, 35)]
    [range(0, 0), range(0, 3), range(0, 6), range(12, 24)]
    """
    count = len(plays) // TRAINING_WINDOW * TRAINING_WINDOW or next(
        threshold for threshold in _EARLY_MATCH_COUNTS if threshold <= len(plays)
    )
    return plays[max(count - TRAINING_WINDOW, 0) : count]


class TacticsLearner:
    """Computes in short steps what `pitchwire tactics` would find in some matches."""

    def __init__(
        self, plays: Sequence[SidePlay], conceded: bool, state: LearnedState, name: str
    ) -> None:
        """The result is stored in `state` under `name`, and read from there if it is current."""
        self.plays = plays
        settings = TacticsSettings(conceded=conceded)
        key = name, [play.digest for play in plays]
        self._job = StepwiseJob(partial(_learn_playbook, plays, settings, state, key))
        if repertoire := state.get(*key, Repertoire):
            self._job.result = Playbook(repertoire, settings)

    @property
    def playbook(self) -> Playbook | None:
        """The playbook, which has no patterns; None until the phases are clustered."""
        return self._job.result

    def run_step(self) -> None:
        """Run the next step, if there is one."""
        self._job.step()


def _learn_playbook(
    plays: Sequence[SidePlay],
    settings: TacticsSettings,
    state: LearnedState,
    key: tuple[str, list[int]],
) -> Work[Playbook]:
    sample = PhaseSample.from_samples([play.sample for play in plays])
    clustering = yield from cluster_phases(sample, len(plays), settings)
    state.put(*key, clustering.repertoire)
    return Playbook(clustering.repertoire, settings)
