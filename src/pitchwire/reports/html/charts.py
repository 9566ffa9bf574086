"""The SVG exhibits of the coaching reports."""

from collections.abc import Iterable, Iterator
from math import isnan, sqrt

import htpy as h
from htpy import Node

from pitchwire.percentages import round_percentages
from pitchwire.records import PITCH_LENGTH, PITCH_WIDTH
from pitchwire.reports.content.report import Lanes, Moves, Point, ShotMap, TeamShape, XgRace
from pitchwire.reports.html.page import PALETTE
from pitchwire.reports.html.pitch import render_pitch

_RACE_WIDTH = 360
_RACE_HEIGHT = 150
_DENSE_SHOT_COUNT = 60
_NAME_HEIGHT = 6.0
_LETTER_WIDTH = 1.6


def render_svg_exhibit(exhibit: ShotMap | Lanes | TeamShape | Moves | XgRace) -> Node:
    """Return `exhibit` as an SVG figure with a caption."""
    match exhibit:
        case ShotMap():
            caption = f"{exhibit.caption}. Larger is a better chance, and filled is a goal"
            return render_pitch(caption, *_render_shots(exhibit))
        case Lanes():
            return render_pitch(exhibit.caption, *_render_lanes(exhibit))
        case TeamShape():
            return render_pitch(exhibit.caption, *_render_players(exhibit))
        case Moves():
            return render_pitch(exhibit.caption, *_render_paths(exhibit))
    view_box = f"-4 -14 {_RACE_WIDTH + 40} {_RACE_HEIGHT + 32}"
    caption = "xG as it added up; dots are goals"
    svg = h.svg(viewBox=view_box, role="img", aria_label=caption)[*_render_xg_race(exhibit)]
    return h.figure[svg, h.figcaption[caption]]


def _render_label(text: object, x: float, y: float, size: float, colour: str = "#17212b") -> Node:
    """Render `text` upright on a pitch, whose y axis points upwards."""
    transform = f"translate({x:.1f} {y:.1f}) scale(1 -1)"
    return h.text(transform=transform, font_size=str(size), fill=colour, text_anchor="middle")[
        str(text)
    ]


def _format_points(points: Iterable[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _render_dot(x: float, y: float, radius: float, *children: Node, **style: str) -> Node:
    return h.circle(cx=f"{x:.1f}", cy=f"{y:.1f}", r=f"{radius:.1f}", **style)[*children]


def _render_shots(shots: ShotMap) -> Iterator[Node]:
    colour = PALETTE[shots.side]
    for shot in sorted(shots.chances, key=lambda shot: shot.scored):
        if not isnan(shot.x):
            tooltip = h.title[f"{shot.player or 'Shot'} {shot.minute}', {shot.xg:.2f} xG"]
            style = {"fill_opacity": "0.8" if shot.scored else "0", "stroke_opacity": "0.75"}
            size = (0.3 if len(shots.chances) > _DENSE_SHOT_COUNT else 0.8) + 2.4 * sqrt(shot.xg)
            yield _render_dot(
                shot.x,
                shot.y,
                size,
                tooltip,
                fill=colour,
                stroke=colour,
                stroke_width="0.2",
                **style,
            )


def _render_lanes(lanes: Lanes) -> Iterator[Node]:
    total = sum(lanes.entries)
    percentages = round_percentages([count / total for count in lanes.entries])
    for lane_index, count in enumerate(lanes.entries):
        y = PITCH_WIDTH * (5 - 2 * lane_index) / 6
        half_width = 10 * count / total
        upper = [(58, half_width), (80, half_width), (80, half_width + 2.5)]
        outline = [*upper, (88, 0), *((x, -dy) for x, dy in reversed(upper))]
        arrow = _format_points((x, y + dy) for x, dy in outline)
        yield h.polygon(points=arrow, fill=PALETTE[lanes.side], fill_opacity="0.75")
        yield _render_label(f"{percentages[lane_index]}% ({count:.0f})", 34, y - 2, 6)


def _render_players(shape: TeamShape) -> Iterator[Node]:
    """Render the players of `shape`, shifting any whose labels would overlap."""
    label_boxes: list[tuple[float, float, float]] = []
    for name, (x, y) in sorted(shape.players, key=lambda entry: abs(entry[1][1] - PITCH_WIDTH / 2)):
        half_width = len(name) * _LETTER_WIDTH / 2
        step = 0.5 if y > PITCH_WIDTH / 2 else -0.5
        while any(
            abs(x - other_x) < half_width + other_half_width and abs(y - other_y) < _NAME_HEIGHT
            for other_x, other_y, other_half_width in label_boxes
        ):
            y += step
        label_boxes.append((x, y := min(max(y, 3), PITCH_WIDTH), half_width))
        yield _render_dot(x, y, 1.3, fill=PALETTE[shape.side])
        yield _render_label(name, min(max(x, half_width), PITCH_LENGTH - half_width), y - 4.2, 3)


def _render_paths(moves: Moves) -> Iterator[Node]:
    for number, (path, colour) in enumerate(zip(moves.paths, PALETTE, strict=False), 1):
        line = {"fill": "none", "stroke_width": "0.6", "stroke_linejoin": "round"}
        yield h.polyline(points=_format_points(path), stroke=colour, **line)
        yield _render_dot(*path[-1], 1, fill=colour)
        yield _render_label(number, path[0][0], path[0][1] - 1.7, 5, colour)


def _render_xg_race(race: XgRace) -> Iterator[Node]:
    totals = [sum(shot.xg for shot in race.chances if shot.side == side) for side in (0, 1)]
    x_scale = _RACE_WIDTH / max(race.length, 1)
    y_scale = _RACE_HEIGHT / max(*totals, 1)
    break_lines = "".join(
        f"M{break_time * x_scale:.1f} 0V{_RACE_HEIGHT}" for break_time in race.breaks
    )
    yield h.path(d=f"M0 {_RACE_HEIGHT}H{_RACE_WIDTH}{break_lines}", stroke="#b9c2cc")
    for elapsed, name in race.minutes:
        text_attributes = {
            "x": f"{elapsed * x_scale:.1f}",
            "y": str(_RACE_HEIGHT + 15),
            "text_anchor": "middle",
        }
        yield h.text(font_size=11, fill="#53606d", **text_attributes)[f"{name}'"]
    for side, team in enumerate(race.teams):
        colour = PALETTE[side]
        y = float(_RACE_HEIGHT)
        steps = f"M0 {y}"
        for shot in (candidate for candidate in race.chances if candidate.side == side):
            x = shot.elapsed * x_scale
            y = y - shot.xg * y_scale
            steps += f"H{x:.1f}V{y:.1f}"
            if shot.scored:
                yield _render_dot(
                    x,
                    y,
                    4,
                    h.title[f"{shot.player or 'Goal'} {shot.minute}'"],
                    fill=colour,
                )
        yield h.path(d=f"{steps}H{_RACE_WIDTH}", fill="none", stroke=colour, stroke_width=2)
        # The higher total is written above its line and the lower below, so they never meet.
        y += -1 if (totals[side], side) > (totals[1 - side], 1 - side) else 10
        yield h.text(x=_RACE_WIDTH + 5, y=f"{y:.1f}", font_size=12, fill=colour)[
            f"{totals[side]:.2f}"
        ]
        yield h.text(x=0, y=15 * side, font_size=12, fill=colour)[team]
