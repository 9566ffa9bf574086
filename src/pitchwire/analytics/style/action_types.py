"""The types of atomic action, with their English names."""

from typing import NamedTuple


class AtomKind(NamedTuple):
    """A type of atomic action, in the singular and the plural."""

    singular: str
    plural: str
    has_direction: bool = False
    """Whether it moves the ball in a direction of the player's choosing."""


KINDS = {
    "pass": AtomKind("pass", "passes", has_direction=True),
    "cross": AtomKind("cross", "crosses", has_direction=True),
    "dribble": AtomKind("carry", "carries", has_direction=True),
    "throw_in": AtomKind("throw-in", "throw-ins", has_direction=True),
    "freekick": AtomKind("free kick", "free kicks", has_direction=True),
    "corner": AtomKind("corner", "corners", has_direction=True),
    "goalkick": AtomKind("goal kick", "goal kicks", has_direction=True),
    "clearance": AtomKind("clearance", "clearances", has_direction=True),
    "receival": AtomKind("ball received", "balls received"),
    "interception": AtomKind("interception", "interceptions"),
    "tackle": AtomKind("tackle", "tackles"),
    "take_on": AtomKind("take-on", "take-ons"),
    "bad_touch": AtomKind("bad touch", "bad touches"),
    "foul": AtomKind("foul", "fouls"),
    "shot": AtomKind("shot", "shots"),
    "shot_penalty": AtomKind("penalty", "penalties"),
    "keeper_save": AtomKind("save", "saves"),
    "keeper_claim": AtomKind("keeper's ball", "keeper's balls"),
    "out": AtomKind("ball put out", "balls put out"),
    "offside": AtomKind("offside", "offsides"),
    "goal": AtomKind("goal", "goals"),
    "owngoal": AtomKind("own goal", "own goals"),
    "card": AtomKind("card", "cards"),
}
KIND_CODES = {name: code for code, name in enumerate(KINDS)}
