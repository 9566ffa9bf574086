"""Channel names, such as `match/england-2017-18/2499719/live`, and patterns over them.

A template represents all the channels of one view: `match/{competition}/{match}/live`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

_ESCAPES = str.maketrans({"%": "%25", "/": "%2F", "*": "%2A"})


def join_channel(*parts: str) -> str:
    """Join `parts` into a channel name, escaping the characters that patterns reserve.

    >>> join_channel("team", "norway-2024", "Bodø/Glimt", "style")
    'team/norway-2024/Bodø%2FGlimt/style'
    """
    return "/".join(part.translate(_ESCAPES) for part in parts)


def split_channel(name: str) -> list[str]:
    """Return the unescaped segments of the channel `name`."""
    return [unquote(part) for part in name.split("/")]


def parse_competition(name: str) -> str:
    """Return the competition of the channel `name`, which is its second segment."""
    return unquote(name.partition("/")[2].partition("/")[0])


@lru_cache(maxsize=2**14)
def format_channel(template: str, competition: str, subject: str = "") -> str:
    """Fill `template` with `competition` and `subject`, which is a match id or a team."""
    escaped_subject = join_channel(subject)
    return template.format(
        competition=join_channel(competition), match=escaped_subject, team=escaped_subject
    )


def derive_template(name: str) -> str:
    """Return the template of the channel `name`.

    >>> derive_template("team/epl/Arsenal/style"), derive_template("league/epl/table")
    ('team/{competition}/{team}/style', 'league/{competition}/table')
    """
    kind, _, *rest = name.split("/")
    subject = [f"{{{kind}}}"] if kind in ("match", "team") else []
    return "/".join([kind, "{competition}", *subject, *rest[len(subject) :]])


def compile_pattern_validator(templates: Iterable[str]) -> re.Pattern[str]:
    """Return a regex that fully matches the names and patterns valid for `templates`."""

    def build_regex(first: str, *rest: str) -> str:
        segment_regex = "[^/*]+" if first.startswith("{") else re.escape(first)
        return rf"(?:\*\*|(?:\*|{segment_regex}){'/' + build_regex(*rest) if rest else ''})"

    return re.compile("|".join(build_regex(*template.split("/")) for template in templates))


def is_pattern_match(pattern: str, name: str) -> bool:
    """Return whether `name` matches `pattern`: `*` is one segment, a final `**` one or more.

    >>> (
    ...     is_pattern_match("match/*/*/summary", "match/epl/m1/summary"),
    ...     is_pattern_match("league/**", "league/epl/map"),
    ... )
    (True, True)
    """
    pattern_segments = pattern.split("/")
    name_segments = name.split("/")
    if pattern_segments[-1] == "**":
        name_segments = name_segments[: len(pattern_segments)]
    return len(pattern_segments) == len(name_segments) and all(
        part in ("*", "**", actual)
        for part, actual in zip(pattern_segments, name_segments, strict=True)
    )
