"""The result types of league dynamics, which the views include."""

from msgspec import Struct


class Round(Struct, gc=False):
    """The measures of all goals up to a round, in nats; null until the first goal."""

    round: int
    """The round number, from 1."""
    entropy: float | None
    """The Shannon entropy of the goal matrix."""
    mutual_information: float | None
    """The mutual information between its rows and columns."""
    fractional_entropy: float | None
    """The entropy of order `alpha`."""
    fractional_mutual_information: float | None
    """The mutual information of order `alpha`."""
    goals: int
    """From the first round up to this one."""
    matches: int
    """Of this round, finished or in play."""
    provisional: bool
    """A match of this round or an earlier one is in play, still to come or missing."""
    inferred: bool
    """A match is in this round by inference, not by the official calendar."""
