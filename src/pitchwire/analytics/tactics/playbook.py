"""The frequency, main players and example phases of each of a team's tactics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pitchwire.analytics.tactics.catalogue import UNRECOGNISED, Repertoire
from pitchwire.analytics.tactics.clustering import PhaseSample
from pitchwire.analytics.tactics.descriptions import describe_pattern
from pitchwire.analytics.tactics.tactics_settings import TacticsSettings
from pitchwire.analytics.tactics.types import PhaseLink, TacticPlayer, TacticsUsed, TacticUse
from pitchwire.analytics.valuation import ValuedActions, to_phase_columns
from pitchwire.arrays import Indices
from pitchwire.football.match import Match
from pitchwire.football.players import Player, list_players
from pitchwire.football.selection import StateIntervals
from pitchwire.packing import compute_digest, encode_value
from pitchwire.records import SIDES, Fixture

_MAX_PLAYERS = 3
_MAX_EXAMPLES = 5
_TRAINING_FIELDS = ("start_kind", "shots", "start", "end", "directness")


class SidePlay(NamedTuple):
    """One side's clusterable phases in one match."""

    fixture: Fixture
    side: int
    sample: PhaseSample
    players: tuple[Player, ...]
    involved: NDArray[np.bool_]
    """Phases × players."""
    digest: int
    """A hash of the training inputs. It excludes xG, whose level depends on other matches."""

    @classmethod
    def from_match(
        cls,
        match: Match,
        valued_actions: ValuedActions,
        side: int,
        settings: TacticsSettings,
        intervals: StateIntervals | None = None,
    ) -> "SidePlay":
        """Collect the phases of `side` in `match` that began in `intervals`, if given."""
        sample = PhaseSample.from_actions(valued_actions, side, settings, intervals)
        columns = match.columns
        numbers = sample.phases["number"]
        players = list_players(match)
        rows = np.isin(columns.phase, numbers) & (columns.side == side) & (columns.player >= 0)
        involved = np.zeros((len(numbers), len(players)), np.bool_)
        involved[numbers.searchsorted(columns.phase[rows]), columns.player[rows]] = True
        training_inputs: list[NDArray[Any]] = [*sample.paths, sample.itemsets]
        training_inputs += [sample.phases[name] for name in _TRAINING_FIELDS]
        digest = compute_digest(encode_value((match.fixture, side, training_inputs)))
        return cls(match.fixture, side, sample, players, involved, digest)


def find_top_players(plays: Sequence[SidePlay], members: Indices) -> list[TacticPlayer]:
    """Return the players most involved in `members`, indices into the joined `plays`."""
    counts: Counter[str] = Counter()
    latest: dict[str, Player] = {}
    for play, phase_indices in zip(plays, _split_by_match(plays, members), strict=True):
        phase_counts = play.involved[phase_indices].sum(axis=0)
        for code in np.flatnonzero(phase_counts).tolist():
            player = latest[play.players[code].key] = play.players[code]
            counts[player.key] += phase_counts.item(code)
    top_players = sorted(counts.items(), key=lambda item: (-item[1], latest[item[0]].name))[
        :_MAX_PLAYERS
    ]
    return [TacticPlayer(latest[key].name, latest[key].id, count) for key, count in top_players]


def _split_by_match(plays: Sequence[SidePlay], members: Indices) -> list[Indices]:
    starts = np.cumsum([0, *(len(play.involved) for play in plays[:-1])])
    parts = np.split(members, members.searchsorted(starts[1:]))
    return [part - start for part, start in zip(parts, starts, strict=True)]


@dataclass(eq=False)
class Playbook:
    """The tactics of a team, or those that it concedes."""

    repertoire: Repertoire
    settings: TacticsSettings

    @cached_property
    def _baselines(self) -> list[tuple[int, str, float, float]]:
        """Each tactic's rank and name, and its habit both rounded and exact."""
        return [
            (rank, tactic.name, round(tactic.habit, 4), tactic.habit)
            for rank, tactic in enumerate(self.repertoire.tactics, 1)
        ]

    def build_usage(self, phase_counts: list[int], shot_counts: list[int]) -> TacticsUsed:
        """Return the top tactics, then any other used, from counts that are indexed by rank."""
        total = sum(phase_counts)
        top = self.settings.top
        uses = [
            # Several times as fast as `round` with digits, which a match calls 10,000 times.
            TacticUse(rank, name, count, shot_counts[rank], share, round(habit * total * 10) / 10)
            for rank, name, share, habit in self._baselines
            if (count := phase_counts[rank]) or rank <= top
        ]
        return TacticsUsed(total, phase_counts[UNRECOGNISED], top, uses)

    def describe_usage(self, plays: Sequence[SidePlay], ranks: Indices) -> TacticsUsed:
        """Return the tactics with most shots in `plays`, whose phases have `ranks`.

        Each has its path, patterns, players and examples.
        """
        phases = np.concatenate([play.sample.phases for play in plays])
        owners = [play for play in plays for _ in range(len(play.involved))]
        phase_counts = np.bincount(ranks, minlength=len(self.repertoire.tactics) + 1).tolist()
        shot_counts = np.bincount(ranks, phases["shots"], len(phase_counts)).astype(int).tolist()
        usage = self.build_usage(phase_counts, shot_counts)
        conceded = self.settings.conceded
        uses = []
        # A catalogue was ranked on other matches than these.
        for use in sorted(usage.tactics, key=lambda use: -use.shots)[: usage.top]:
            tactic = self.repertoire.tactics[use.rank - 1]
            members = np.flatnonzero(ranks == use.rank)
            order = np.lexsort([-phases[name][members] for name in ("threat", "xg", "goals")])
            best = members[order[:_MAX_EXAMPLES]]
            example_columns = to_phase_columns(phases[best])
            examples = [
                PhaseLink(
                    play.fixture.match,
                    play.fixture.get_team(SIDES[play.side ^ (not conceded)]),
                    *(example_columns[name][index] for name in PhaseLink.__struct_fields__[2:]),
                )
                for index, play in enumerate(map(owners.__getitem__, best.tolist()))
            ]
            pattern_descriptions = [describe_pattern(pattern.steps) for pattern in tactic.patterns]
            players = [] if conceded else find_top_players(plays, members)
            uses.append(
                replace(
                    use,
                    path=tactic.path,
                    patterns=pattern_descriptions,
                    players=players,
                    examples=examples,
                    goals=int(phases["goals"][members].sum()),
                )
            )
        return replace(usage, tactics=uses)
