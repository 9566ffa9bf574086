"""The prototypes' English names, and their geometry for rendering."""

from bisect import bisect
from collections import defaultdict
from math import degrees
from typing import NamedTuple

from msgspec import Struct

from pitchwire.analytics.style.action_types import KINDS
from pitchwire.analytics.style.parameters import Direction, Location, Mixtures
from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH

_BOX_DEPTH = 16.5
_BOX_HALF_WIDTH = 20.16
_CHANNELS = ("the right wing", "the right", "the centre", "the left", "the left wing")
_CHANNEL_EDGES = (10, 27, 41, 58)
_BANDS = ("their own third", "defensive midfield", "attacking midfield", "the final third")
_BAND_EDGES = (35, 52.5, 70)
_HEADINGS = (
    "forward", "forward-left", "leftward", "back-left",
    "backward", "back-right", "rightward", "forward-right",
)  # fmt: skip


class Prototype(Struct, frozen=True, gc=False):
    """A type of action with a location, and optionally a direction."""

    id: int
    """Its index in a style vector."""
    name: str
    """A generated English description."""
    type: str
    """The type of atomic action."""
    x: float
    """Its centre, in metres from the side's own goal line."""
    y: float
    """Its centre, in metres from the side's right touchline."""
    rx: float
    """The ellipse's major radius at one standard deviation, in metres."""
    ry: float
    """The ellipse's minor radius at one standard deviation, in metres."""
    tilt: float
    """The angle of the major axis, in degrees from straight ahead towards the left."""
    direction: float | None
    """The mean direction, measured as `tilt`; null if it has none."""


class _Components(NamedTuple):
    kind: str
    location: Location
    direction: Direction | None


def build_prototypes(mixtures: Mixtures) -> tuple[list[Prototype], list[str]]:
    """Return the prototypes of `mixtures` in vector order, and their plural names."""
    parts = [
        _Components(kind, location, direction)
        for kind in KINDS
        for location in mixtures[kind]
        for direction in location.directions or (None,)
    ]
    templates = [
        _describe_direction(part.direction)
        + "{}"
        + (_describe_location(part) if mixtures[part.kind][1:] else "")
        for part in parts
    ]
    parts_by_name = defaultdict(list)
    for template, part in zip(templates, parts, strict=True):
        parts_by_name[part.kind, template].append(part)
    named = [
        (part, template + _build_name_suffix(part, parts_by_name[part.kind, template]))
        for template, part in zip(templates, parts, strict=True)
    ]
    prototypes = [
        _build_prototype(index, template.format(KINDS[part.kind].singular), part)
        for index, (part, template) in enumerate(named)
    ]
    return prototypes, [template.format(KINDS[part.kind].plural) for part, template in named]


def _build_prototype(index: int, name: str, part: _Components) -> Prototype:
    kind, location, direction = part
    x, y, rx, ry, tilt = (round(value, 1) for value in (location.x, location.y, *location.ellipse))
    angle = round(degrees(direction.angle), 1) if direction else None
    return Prototype(index, name, kind, x, y, rx, ry, tilt, angle)


def _describe_direction(direction: Direction | None) -> str:
    if direction is None or direction.concentration < 0.5:
        return ""
    return f"{_HEADINGS[round(degrees(direction.angle) / 45) % 8]} "


def _describe_location(part: _Components) -> str:
    kind, location, _ = part
    zone = _describe_zone(location.x, location.y)
    is_directed = KINDS[kind].has_direction or kind in ("shot", "goal")
    is_wide = zone.startswith(("the left", "the right"))
    return f" {'from' if is_directed else 'on' if is_wide else 'in'} {zone}"


def _describe_zone(x: float, y: float) -> str:
    """Return the English name of the zone that contains (`x`, `y`).

    >>> _describe_zone(20, 50), _describe_zone(96, 34)
    ('the left of their own third', "the centre of the opponents' box")
    """
    channel = _CHANNELS[bisect(_CHANNEL_EDGES, y)]
    if not _BOX_DEPTH < x < PITCH_LENGTH - _BOX_DEPTH:
        if abs(y - PITCH_WIDTH / 2) < _BOX_HALF_WIDTH:
            return channel + (
                " of their own box" if x < PITCH_LENGTH / 2 else " of the opponents' box"
            )
        return channel + (" by their own corner" if x < PITCH_LENGTH / 2 else " by the byline")
    band = _BANDS[bisect(_BAND_EDGES, x)]
    return f"{channel} in {band}" if channel.endswith("wing") else f"{channel} of {band}"


def _build_name_suffix(part: _Components, same_name_parts: list[_Components]) -> str:
    """Return the details, most distinctive first, that tell `part` from `same_name_parts`."""
    other_details = [_list_details(other) for other in same_name_parts if other is not part]
    details = _list_details(part)
    suffix = ""
    while other_details and details:
        aspect = max(
            details,
            key=lambda key: min(
                abs(details[key][0] - candidate[key][0]) for candidate in other_details
            ),
        )
        description = details.pop(aspect)[1]
        other_details = [
            candidate for candidate in other_details if candidate[aspect][1] == description
        ]
        suffix = f"{suffix}, {description}"
    return suffix


def _describe_side(left_offset: float) -> str:
    return "left" if left_offset > 0 else "right"


def _list_details(part: _Components) -> dict[str, tuple[float, str]]:
    """Return (metres, description) by aspect; angle and spread are scaled to be comparable."""
    x = part.location.x
    left = part.location.y - PITCH_WIDTH / 2
    angle = degrees(part.direction.angle) if part.direction else 0
    length = 2 * part.location.ellipse[0]
    return {
        "depth": (
            x,
            f"{x:.0f} m upfield" if x < PITCH_LENGTH / 2 else f"{PITCH_LENGTH - x:.0f} m out",
        ),
        "width": (
            left,
            f"{abs(left):.0f} m {_describe_side(left)} of centre" if round(left) else "central",
        ),
        "angle": (
            angle / 4,
            f"aimed {abs(angle):.0f}° {_describe_side(angle)}" if round(angle) else "straight",
        ),
        "spread": (length / 8, f"spread over {length:.0f} m"),
    }
