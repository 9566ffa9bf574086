"""The flags that choose the engine's models and settings."""

from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from cyclopts import Parameter

from pitchwire.analytics.league.measures import Cells
from pitchwire.analytics.model import Model
from pitchwire.analytics.odds.market import STALE_AFTER
from pitchwire.analytics.pricing.margin import Margin
from pitchwire.analytics.pricing.model import InPlayModel
from pitchwire.analytics.tactics.catalogue import Catalogue
from pitchwire.analytics.tiers.model import TierModel
from pitchwire.cli.output import print_warning
from pitchwire.engine import ProcessorRegistry
from pitchwire.processors.settings import Settings


@Parameter(name="*", group="Models")
@dataclass(frozen=True)
class ModelFlags:
    """The model files and settings of the engine's processors."""

    model: Path | None = None
    """Style and threat models from `pitchwire fit`, in place of the default."""
    catalogue: Path | None = None
    """Tactics from `pitchwire tactics`, to recognise in each phase."""
    inplay_model: Path | None = None
    """An in-play model, in place of the default."""
    tier_model: Path | None = None
    """Tiers from `pitchwire tiers`, in place of the default."""
    margin: Margin = "proportional"
    """How the bookmakers' margin is removed."""
    stale_after: float = STALE_AFTER
    """Seconds after which an in-play quote drops out."""
    alpha: float = 0.5
    """The order of the league's fractional measures."""
    cells: Cells = "scorer"
    """What a cell of the league's matrix of goals holds."""

    def create_registry(self, first_kickoff: datetime | None = None) -> ProcessorRegistry:
        """Load the models and return the processors.

        Warn if the catalogue postdates `first_kickoff`.
        """
        catalogue = Catalogue.load(self.catalogue) if self.catalogue else None
        if first_kickoff and catalogue and catalogue.has_hindsight(first_kickoff):
            print_warning(
                f"{self.catalogue} was built from these or later matches, as the views indicate"
            )
        models: dict[str, Any] = {
            "model": Model.load(self.model),
            "catalogue": catalogue,
            "inplay_model": InPlayModel.load(self.inplay_model),
            "tier_model": TierModel.load(self.tier_model),
        }
        return ProcessorRegistry(settings=Settings(**asdict(self) | models))
