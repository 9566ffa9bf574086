"""A pitch in SVG, to draw on in the records' own coordinates."""

import htpy as h
from htpy import Node

from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH

_PITCH_LINES = (
    "M0 0H105V68H0Z M52.5 0V68 M43.35 34a9.15 9.15 0 1 0 18.3 0a9.15 9.15 0 1 0-18.3 0 "
    "M0 13.84H16.5V54.16H0 M105 13.84H88.5V54.16H105 M0 24.84H5.5V43.16H0 "
    "M105 24.84H99.5V43.16H105 M16.5 26.69a9.15 9.15 0 0 1 0 14.62 "
    "M88.5 26.69a9.15 9.15 0 0 0 0 14.62 M0 30.34H-1.5V37.66H0 M105 30.34H106.5V37.66H105"
)


def render_pitch(caption: str, *marks: Node) -> Node:
    """Return a pitch with `marks` and `caption`, attacking rightwards, y = 0 at the bottom."""
    lines = h.path(d=_PITCH_LINES, fill="none", stroke="#b9c2cc", stroke_width="0.3")
    drawing = h.g(transform=f"matrix(1 0 0 -1 0 {PITCH_WIDTH})")[lines, *marks]
    view_box = f"-3 -3 {PITCH_LENGTH + 6} {PITCH_WIDTH + 6}"
    svg = h.svg(viewBox=view_box, role="img", aria_label=caption)[drawing]
    return h.figure[svg, h.figcaption[caption]]
