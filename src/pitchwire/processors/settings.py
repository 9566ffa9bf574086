"""The models and settings that every processor is given."""

from msgspec import Struct, field

from pitchwire.analytics.league.measures import Cells, EntropyMethod
from pitchwire.analytics.model import Model
from pitchwire.analytics.odds.market import STALE_AFTER
from pitchwire.analytics.pricing.margin import Margin
from pitchwire.analytics.pricing.model import InPlayModel
from pitchwire.analytics.tactics.catalogue import Catalogue
from pitchwire.analytics.tiers.model import TierModel
from pitchwire.errors import InvalidArgumentError, format_parameter
from pitchwire.processors.forecast.forecaster import DEFAULT_RUN_COUNT


class Settings(Struct, frozen=True, kw_only=True):
    """The models and model options. An omitted model defaults to the packaged one."""

    model: Model = field(default_factory=Model.load)
    catalogue: Catalogue | None = None
    inplay_model: InPlayModel = field(default_factory=InPlayModel.load)
    tier_model: TierModel = field(default_factory=TierModel.load)
    margin: Margin = "proportional"
    stale_after: float = STALE_AFTER
    alpha: float = 0.5
    cells: Cells = "scorer"
    forecast_runs: int = DEFAULT_RUN_COUNT
    """The number of simulated seasons; 0 disables the forecast."""

    def __post_init__(self) -> None:
        EntropyMethod(self.alpha, self.cells)  # Validates both values.
        if not self.stale_after > 0:
            raise InvalidArgumentError(
                f"{format_parameter('stale_after')} must be above 0 seconds, not {self.stale_after}"
            )

    def describe_provenance(self) -> dict[str, object]:
        """Return the model's description and the options that affect results, by name."""
        options = {key: getattr(self, key) for key in ("margin", "stale_after", "alpha", "cells")}
        return {"model": self.model.fitted_on.summary, **options}
