"""The view that names the processors and matches that are failing."""

from msgspec import Struct

from pitchwire.processors.view import View

MATCH_BUILDER = "MatchBuilder"
"""The `Fault.processor` of an error in building a match from its records."""
SCHEDULE = "Schedule"
"""The `Fault.processor` of an error in computing what a match depends on in other matches."""
ENGINE = "Engine"
"""The `Fault.processor` of any other error, which holds all the views of a competition."""


class Fault(Struct, frozen=True):
    """A processor that raised, or the engine's `MatchBuilder`, `Schedule` or `Engine`."""

    processor: str
    """The processor's class name, or `MatchBuilder`, `Schedule` or `Engine`."""
    matches: list[str]
    """The ids of the matches on which it fails; empty if only its season views fail."""
    error: str
    """The first exception's type and location. Its text may hold secrets, and is only logged."""


class Faults(View, frozen=True):
    """Present only while a processor or a match fails.

    The affected views keep their last values.
    """

    channel = "competition/{competition}/faults"

    faults: list[Fault]
    """One entry for each failing component, ordered by name."""
