"""What the engine itself keeps of each match, and the stored form of a match's summaries."""

from typing import NamedTuple

import msgspec

from pitchwire.analytics.pricing.evidence import MatchEvidence
from pitchwire.analytics.xg_calibration import ShotTotals
from pitchwire.football.competition.schedule import ScheduleEntry
from pitchwire.football.match import Match, MatchContext, Status
from pitchwire.packing import encode_value
from pitchwire.records import Fixture


class MatchStatus(NamedTuple):
    """A match's state. A change to it triggers an immediate forecast."""

    fixture: Fixture
    kickoff: float
    context: MatchContext
    status: Status
    """`live` during a break too."""
    has_started: bool
    is_played: bool
    is_over: bool
    goals: list[int]
    shootout: list[int] | None
    red_card_count: int

    @classmethod
    def from_match(cls, match: Match) -> "MatchStatus":
        """Return the status of `match`."""
        return cls(
            fixture=match.fixture,
            kickoff=match.kickoff,
            context=match.context,
            status="live" if match.status == "break" else match.status,
            has_started=match.clock.period > 0,
            is_played=match.is_played,
            is_over=match.is_over,
            goals=match.goals,
            shootout=match.shootout and match.shootout.copy(),
            red_card_count=sum(incident.kind == "red_card" for incident in match.score.incidents),
        )


class PackedSummary(NamedTuple):
    """A processor's summary of a match, encoded and compressed."""

    digest: int
    data: bytes


class MatchSummaryRow(NamedTuple):
    """All that a restart needs of a match that is not in play."""

    status: MatchStatus
    schedule: ScheduleEntry
    xg_level: float | None
    """The level at which it was summarized; None if it has no actions."""
    shots: ShotTotals | None
    evidence: MatchEvidence | None
    summaries: dict[str, PackedSummary | None]
    """By the fingerprint of the processor."""

    def encode(self, fingerprint: str) -> bytes:
        """Return the stored form of this row, which the engine with `fingerprint` made."""
        return fingerprint.encode() + encode_value(self)

    @classmethod
    def decode(cls, data: bytes, fingerprint: str) -> "MatchSummaryRow | None":
        """Return the row in `data`, or None unless an engine with `fingerprint` can use it."""
        if not data.startswith(fingerprint.encode()):
            return None
        try:
            return _decode_row(memoryview(data)[len(fingerprint) :])
        except msgspec.DecodeError:
            return None  # It is a cache: the match is summarized again.


_decode_row = msgspec.msgpack.Decoder(MatchSummaryRow).decode
