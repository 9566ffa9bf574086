"""The mixtures of a style model, as the model file holds them."""

from math import atan2, degrees, hypot, sqrt
from typing import Annotated

from msgspec import Meta, Struct

from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH

MAX_CONCENTRATION = 300.0
"""About 3° either way. Under this cap no density of a direction underflows."""

_Weight = Annotated[float, Meta(gt=0, le=1)]
_Variance = Annotated[float, Meta(ge=0.01, le=1e5)]


class Direction(Struct, frozen=True):
    """A Von Mises component."""

    weight: _Weight
    angle: Annotated[float, Meta(ge=-4, le=4)]
    """In radians: 0 is towards the opponents' goal, and positive is to the left."""
    concentration: Annotated[float, Meta(ge=0, le=MAX_CONCENTRATION)]


class Location(Struct, frozen=True, omit_defaults=True):
    """A Gaussian component, in metres. It makes a prototype with each direction, or one alone."""

    weight: _Weight
    x: Annotated[float, Meta(ge=-PITCH_LENGTH, le=2 * PITCH_LENGTH)]
    y: Annotated[float, Meta(ge=-PITCH_WIDTH, le=2 * PITCH_WIDTH)]
    xx: _Variance
    xy: float
    yy: _Variance
    directions: tuple[Direction, ...] = ()

    def __post_init__(self) -> None:
        if not self.determinant > 0:
            raise ValueError("a covariance is not positive definite")

    @property
    def determinant(self) -> float:
        return self.xx * self.yy - self.xy * self.xy

    @property
    def ellipse(self) -> tuple[float, float, float]:
        """The standard deviations along the long and short axes, and the long one's angle.

        >>> Location(1, 50, 34, xx=4, xy=0, yy=9).ellipse
        (3.0, 2.0, 90.0)
        """
        mean_variance = (self.xx + self.yy) / 2
        spread = hypot((self.xx - self.yy) / 2, self.xy)
        tilt = degrees(atan2(2 * self.xy, self.xx - self.yy)) / 2
        return sqrt(mean_variance + spread), sqrt(max(mean_variance - spread, 0)), tilt


Mixtures = dict[str, Annotated[tuple[Location, ...], Meta(min_length=1, max_length=500)]]
"""By type of atomic action."""
