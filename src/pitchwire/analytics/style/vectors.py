"""A match's running style vectors, and the summary that is stored once it is over."""

from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pitchwire.arrays import Floats
from pitchwire.football.match import Match
from pitchwire.football.players import Player, compute_stints, list_players
from pitchwire.football.selection import StateIntervals
from pitchwire.packing import compute_digest, encode_value
from pitchwire.records import Fixture

if TYPE_CHECKING:
    from pitchwire.analytics.style.action_vectors import PrototypeScorer

RECENT_MINUTES = 15.0
"""The length of the recent span."""
_SPARE_TICKS = 20
CHECKPOINT_MINUTES = np.array([5.0, 15, 30, 45, 60, 75, 90])
"""The minutes at which a played match's vectors are stored, to calibrate later ones."""


class RunningVectors:
    """The sides' and the players' vectors in one match, tick by tick."""

    def __init__(self, scorer: "PrototypeScorer", intervals: StateIntervals | None = None) -> None:
        """If `intervals` is given, count only the actions within them."""
        self._scorer = scorer
        self._intervals = intervals
        self._row_count = 0
        self.by_tick = self._buffer = np.zeros((1, 2, scorer.prototype_count))
        """Each side's vector at kick-off, and then at each tick."""
        self.elapsed = np.zeros(1)
        # The spare last row is where the columns' code for an unnamed player, -1, lands.
        self._players = np.zeros((1, scorer.prototype_count))

    @property
    def players(self) -> Floats:
        """Each player's vector at the last tick, by the columns' codes."""
        return self._players[:-1]

    def advance(self, match: Match) -> "RunningVectors":
        """Extend the vectors to the last tick of `match`, and return `self`."""
        from pitchwire.analytics.style.atoms import extract_atoms  # numba is slow to import

        processed_count = len(self.by_tick) - 1
        if not (ticks := match.ticks[processed_count:]):
            return self
        stops = np.array([tick.stop for tick in ticks])
        atoms = extract_atoms(match.columns, self._row_count, ticks[-1].stop)
        self._row_count = ticks[-1].stop
        atoms = atoms[self._intervals.rows[atoms["row"]]] if self._intervals else atoms
        if len(self._buffer) <= len(match.ticks):  # Over-allocate, as a copy is 400 KB.
            self._buffer = _pad_rows(
                self.by_tick, len(match.ticks) + 1 + _SPARE_TICKS * bool(processed_count)
            )
        self.by_tick = self._buffer[: len(match.ticks) + 1]
        if len(self._players) != (row_count := len(match.columns.players) + 1):
            self._players = _pad_rows(self.players, row_count)
        tick_indices = processed_count + 1 + stops.searchsorted(atoms["row"], "right")
        rows = tick_indices * 2 + atoms["side"]
        by_tick = self.by_tick.reshape(-1, self._scorer.prototype_count)
        self._scorer.accumulate(
            atoms, rows, by_tick, atoms["player"].astype(np.intp), self._players
        )
        # Much faster than `cumsum` on this axis.
        for previous, current in pairwise(self.by_tick[processed_count:]):
            current += previous
        self.elapsed = np.concatenate((self.elapsed, [tick.elapsed for tick in ticks]))
        return self

    def compute_recent(self, start: int) -> Floats:
        """Return each side's vector over the last 15 minutes, for `by_tick[start:]`."""
        window_starts = self.elapsed[1:].searchsorted(
            self.elapsed[start:] - (RECENT_MINUTES - 1e-6), "right"
        )
        vectors: Floats = self.by_tick[start:] - self.by_tick.take(window_starts, axis=0)
        return vectors


def _pad_rows(array: Floats, length: int) -> Floats:
    padded = np.zeros((length, *array.shape[1:]))
    padded[: len(array)] = array
    return padded


class MatchVectors(NamedTuple):
    """The style summary of a played match."""

    fixture: Fixture
    spans: NDArray[np.floating]
    """Each side's vector between the checkpoints that were reached, and from there to the end."""
    players: tuple[Player, ...]
    minutes: tuple[float, ...]
    vectors: NDArray[np.floating]
    digest: int
    """A hash of the full match's summary."""

    @classmethod
    def from_match(
        cls, match: Match, running: RunningVectors, precision: type[np.floating] = np.float16
    ) -> "MatchVectors":
        """Summarize `match` from its `running` vectors.

        The default `precision` is enough for a baseline, and limits a season's summaries to 10 MB.
        """

        def convert_vectors() -> tuple[NDArray[np.floating], NDArray[np.floating], int]:
            reached = CHECKPOINT_MINUTES[
                : CHECKPOINT_MINUTES.searchsorted(running.elapsed[-1], "right")
            ]
            tick_indices = [0, *np.searchsorted(running.elapsed, reached), -1]
            spans = _to_precision(np.diff(running.by_tick[tick_indices], axis=0), precision)
            vectors = _to_precision(running.players, precision)
            return spans, vectors, compute_digest(encode_value((spans, vectors)))

        # Records that follow the whistle, such as each player's minutes, change no vector.
        key = cls, running, len(running.elapsed), precision
        spans, vectors, vectors_digest = match.memo(key, convert_vectors)
        players = list_players(match)
        minutes = tuple(stint.minutes for stint in compute_stints(match))
        digest = compute_digest(encode_value((match.fixture, players, minutes, vectors_digest)))
        return cls(match.fixture, spans, players, minutes, vectors, digest)

    @property
    def teams(self) -> tuple[str, str]:
        return self.fixture.home, self.fixture.away

    def omit_players(self) -> "MatchVectors":
        """Return this summary with no players, which is much faster to add to a team's profile."""
        return self._replace(players=(), minutes=(), vectors=self.vectors[:0])

    def compute_totals(self) -> Floats:
        """Return each side's vector for the full match."""
        totals: Floats = self.spans.sum(axis=0, dtype=np.float64)
        return totals

    def compute_checkpoints(self) -> tuple[Floats, Floats]:
        """Return each side's vector up to each checkpoint, and in each quarter of an hour."""
        so_far = self.spans[:-1].astype(np.float64).cumsum(axis=0)
        return so_far, np.diff(so_far[1:], axis=0, prepend=0)


def _to_precision(vectors: Floats, precision: type[np.floating]) -> NDArray[np.floating]:
    """Cast `vectors`, zeroing subnormals first: each underflow makes the cast 10 times slower."""
    return (vectors * (vectors >= np.finfo(precision).tiny)).astype(precision)
