"""Europe as a tile map: a square for each football association, near where it lies.

Squares need no border data, keep Scotland apart from England, and show small countries as well
as large ones.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import htpy as h
from htpy import Node

_ROWS = (
    "Iceland,,Faroes,,Norway,Sweden,Finland",
    ",N Ireland,Scotland,,,,Estonia",
    "Ireland,Wales,England,,Denmark,,Latvia,,Russia",
    ",,,Netherlands,Germany,Poland,Lithuania,Belarus",
    ",,Belgium,Luxembourg,Czechia,Slovakia,Ukraine,Moldova",
    ",,France,Switzerland,Austria,Hungary,Romania,,Georgia",
    "Portugal,Spain,,Italy,Slovenia,Croatia,Serbia,Bulgaria,Armenia",
    ",,,,Bosnia,Montenegro,Kosovo,N Macedonia,Turkey",
    ",,,Malta,,Albania,Greece,,Cyprus",
)
_TILE_POSITIONS = {
    country: (column, row)
    for row, countries in enumerate(_ROWS)
    for column, country in enumerate(countries.split(","))
    if country
}
_COLUMNS = 9
_WIDTH = 76
_HEIGHT = 60
_GAP = 4


class Tile(NamedTuple):
    """A country's square: its text, its two colours and its tooltip."""

    text: str
    fill: str
    text_colour: str
    tooltip: str


def render_tile_map(tiles: Mapping[str, Tile]) -> Node:
    """Render `tiles`, keyed by country. Those that are not on the map go in rows beneath it."""
    unmapped_names = [name for name in tiles if name not in _TILE_POSITIONS]
    positions = _TILE_POSITIONS | {
        name: (index % _COLUMNS, len(_ROWS) + 0.4 + index // _COLUMNS)
        for index, name in enumerate(unmapped_names)
    }
    height = (max(row for _, row in positions.values()) + 1) * _HEIGHT
    squares = (
        h.g(transform=f"translate({column * _WIDTH} {row * _HEIGHT})")[
            *_render_tile(name, tiles.get(name))
        ]
        for name, (column, row) in positions.items()
    )
    return h.svg(
        viewBox=f"0 0 {_COLUMNS * _WIDTH} {height}",
        role="img",
        aria_label="A tile map of Europe",
        text_anchor="middle",
        font_size=11,
    )[*squares]


def _render_tile(name: str, tile: Tile | None) -> Iterator[Node]:
    width = _WIDTH - _GAP
    height = _HEIGHT - _GAP
    label = name if len(name) <= 12 else f"{name[:11]}…"
    yield h.rect(width=width, height=height, rx=6, fill=tile.fill if tile else "#edf0f3")
    if tile is None:
        yield h.text(x=str(width / 2), y=31, fill="#66727f")[label]
        return
    yield h.title[tile.tooltip]
    yield h.text(x=str(width / 2), y=21, fill=tile.text_colour)[label]
    yield h.text(x=str(width / 2), y=43, fill=tile.text_colour, font_size=18, font_weight=700)[
        tile.text
    ]
