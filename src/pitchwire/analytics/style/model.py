"""The style model: prototypes, baselines, and the calibration of deviations from them."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import astuple

from pitchwire.analytics.style.action_types import KINDS
from pitchwire.analytics.style.calibration import Calibration
from pitchwire.analytics.style.parameters import Mixtures
from pitchwire.analytics.style.prototypes import Prototype, build_prototypes

if TYPE_CHECKING:
    from pitchwire.analytics.style.action_vectors import PrototypeScorer

_Positives = tuple[Annotated[float, Meta(gt=0, le=1e6)], ...]


class StyleModel(Struct, frozen=True, dict=True):
    """The style part of a model file."""

    mixtures: Mixtures
    calibration: Calibration
    league: _Positives
    """Each prototype's share of all the actions."""
    teams: dict[str, _Positives]
    """Each team's shares in its latest season, as multiples of its league's."""
    contrasts: tuple[tuple[Annotated[float, Meta(ge=-1e3, le=1e3)], ...], ...]
    """The axes on which teams differ most, weighted."""

    def __post_init__(self) -> None:
        if mismatched_kinds := self.mixtures.keys() ^ KINDS.keys():
            raise ValueError(f"the action types differ at {min(mismatched_kinds)!r}")
        size = sum(
            len(location.directions) or 1
            for locations in self.mixtures.values()
            for location in locations
        )
        profiles = self.league, *self.teams.values(), *self.contrasts
        if any(len(profile) != size for profile in profiles):
            raise ValueError(f"a profile does not have {size} prototypes")

    @cached_property
    def scorer(self) -> "PrototypeScorer":
        # Imported lazily, as numba is slow to import.
        from pitchwire.analytics.style.action_vectors import PrototypeScorer

        return PrototypeScorer(self.mixtures)

    @property
    def prototypes(self) -> list[Prototype]:
        return self._prototypes_and_plurals[0]

    @cached_property
    def prototype_fields(self) -> list[tuple[Any, ...]]:
        """The field values of each of `prototypes`."""
        return [*map(astuple, self.prototypes)]

    @cached_property
    def plural_names(self) -> list[str]:
        return self._prototypes_and_plurals[1]

    @cached_property
    def _prototypes_and_plurals(self) -> tuple[list[Prototype], list[str]]:
        return build_prototypes(self.mixtures)
