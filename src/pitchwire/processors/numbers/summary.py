"""The numbers processor's summary of a played match."""

from typing import NamedTuple

from pitchwire.analytics.statistics.match_counts import MatchCounts
from pitchwire.analytics.statistics.match_details import MatchDetails
from pitchwire.analytics.statistics.splits import MatchSplits


class NumbersSummary(NamedTuple):
    """A played match's counts for the team views, and what the reports need in addition."""

    counts: MatchCounts
    splits: MatchSplits
    details: MatchDetails
