"""A team's on-air branding: its name, short name, colour and crest."""

import re
from base64 import b64decode
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Annotated, Literal
from urllib.parse import urlencode
from zlib import crc32

from msgspec import Meta, Struct, convert
from msgspec.structs import replace

from pitchwire.dashboards.graphics.graphics_state import GraphicsSettings

MAX_CREST_LENGTH = 400_000
"""In characters of a crest's URL, which for an upload is a data URL of the image."""
DEFAULT_COLOURS = ("#4da3ff", "#ff9f43")
"""Home and away: blue and orange stay apart in every common kind of colour blindness."""

_LINK_PATTERN = r"(https?://|/api/graphics/crest\?)\S{1,3000}"
_DATA_URL_PATTERN = r"data:image/(png|jpeg|webp);base64,[A-Za-z0-9+/]+=*"


class Branding(Struct, frozen=True, forbid_unknown_fields=True):
    """A team's name, colour and crest on air. An empty field takes its default."""

    name: Annotated[str, Meta(max_length=60)] = ""
    short: Annotated[str, Meta(max_length=12)] = ""
    colour: Annotated[str, Meta(pattern=r"\A(#[0-9a-fA-F]{6})?\Z")] = ""
    crest: Annotated[
        str,
        Meta(max_length=MAX_CREST_LENGTH, pattern=rf"\A(|{_LINK_PATTERN}|{_DATA_URL_PATTERN})\Z"),
    ] = ""


class Crest(Struct, frozen=True):
    """An uploaded picture."""

    media_type: Literal["image/png", "image/jpeg", "image/webp"]
    image: bytes


class BrandingStore:
    """Branding by team name, so that a club keeps its own from one competition to the next."""

    def __init__(self, settings: GraphicsSettings) -> None:
        self._settings = settings

    def load_branding(self, team: str) -> Branding:
        """Return the stored branding of `team`, or an empty one."""
        return self._settings.get(f"team/{team}", Branding) or Branding()

    def load_crest(self, team: str) -> Crest | None:
        """Return the uploaded crest of `team`, or None."""
        return self._settings.get(f"crest/{team}", Crest)

    def save_branding(self, team: str, branding: Branding) -> None:
        """Store the `branding` of `team`.

        An uploaded crest is stored apart, to keep frames small.

        Raises `binascii.Error` or `ValidationError` for an invalid upload.
        """
        if branding.crest.startswith("data:"):
            media_type, _, encoded = branding.crest.removeprefix("data:").partition(";base64,")
            crest = convert(
                {"media_type": media_type, "image": b64decode(encoded, validate=True)}, Crest
            )
            self._settings.put(f"crest/{team}", crest)
            link = urlencode({"team": team, "v": crc32(crest.image)})
            branding = replace(branding, crest=f"/api/graphics/crest?{link}")
        self._settings.put(f"team/{team}", branding)

    def resolve_match_branding(
        self, teams: Sequence[str], league_teams: Sequence[str]
    ) -> list[Branding]:
        """Return the branding of the home and away `teams`, with every default filled in.

        A default short name avoids those of `league_teams`, and never equals the opponent's.
        """
        brandings = []
        custom_brandings = [self.load_branding(team) for team in teams]
        for team, custom, colour in zip(teams, custom_brandings, DEFAULT_COLOURS, strict=True):
            short = custom.short or derive_short_name(
                custom.name or team, {*teams, *league_teams} - {team}
            )
            brandings.append(
                Branding(custom.name or team, short, custom.colour or colour, custom.crest)
            )
        if brandings[0].short.casefold() != brandings[1].short.casefold():
            return brandings
        # The record's name follows the custom name, in case both custom names are equal.
        names = [
            f"{custom.name} {team}" for custom, team in zip(custom_brandings, teams, strict=True)
        ]
        for suffixes in _find_distinct_suffixes(*names), ("1", "2"):
            home, away = (
                replace(branding, short=custom.short or branding.short[:3] + suffix)
                for branding, custom, suffix in zip(
                    brandings, custom_brandings, suffixes, strict=True
                )
            )
            if home.short.casefold() != away.short.casefold():
                break
        return [home, away]


def _find_distinct_suffixes(first_name: str, second_name: str) -> tuple[str, str]:
    """Return the first letter or number at which each name differs from the other.

    >>> _find_distinct_suffixes("Hackney U18", "Hackney U19")
    ('18', '19')
    >>> _find_distinct_suffixes("Hackney", "Hackney B")
    ('', 'B')
    """
    first, second = (
        re.findall(r"\d{1,4}|[^\W_]", name.upper()) for name in (first_name, second_name)
    )
    differences = (pair for pair in zip_longest(first, second, fillvalue="") if pair[0] != pair[1])
    return next(differences, ("", ""))


def derive_short_name(team: str, rivals: Iterable[str]) -> str:
    """Return three letters for `team`, using its second word if one of `rivals` starts the same.

    >>> (
    ...     derive_short_name("AFC Bournemouth", ["Watford"]),
    ...     derive_short_name("West Ham", ["West Bromwich"]),
    ... )
    ('BOU', 'WHA')
    """
    first, *other_words = _split_name_words(team)
    if all(_extract_prefix(rival) != _extract_prefix(team) for rival in rivals):
        return _extract_prefix(team)
    return first[0] + other_words[0][:2] if other_words else first[:4]


def _extract_prefix(team: str) -> str:
    return "".join(_split_name_words(team))[:3]


def _split_name_words(team: str) -> list[str]:
    """Split `team` into upper-case words, without initials such as FC unless it has no others."""
    return [word.upper() for word in team.split() if not word.isupper()] or [team.upper()]
