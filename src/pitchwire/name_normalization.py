"""Normalizes names that differ only in whitespace, invisible characters or Unicode form."""

from functools import lru_cache
from typing import Any, TypeVar
from unicodedata import normalize

from msgspec.structs import replace

from pitchwire.records import (
    Action,
    Appearance,
    Card,
    Competition,
    Deduction,
    Fixture,
    Goal,
    Lineup,
    Odds,
    SquadMember,
    Substitution,
    Suspension,
)
from pitchwire.stages import Group, Stage

T = TypeVar("T")

_MAX_NAME_LENGTH = 200
_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_NAME_FIELDS: dict[type, tuple[str, ...]] = {
    Action: ("player",),
    Appearance: ("player",),
    Card: ("player",),
    Competition: ("stages",),
    Deduction: ("team",),
    Fixture: ("home", "away", "stage", "group"),
    Goal: ("player",),
    Group: ("name",),
    Lineup: ("starters", "bench"),
    Odds: ("bookmaker",),
    SquadMember: ("player", "full_name"),
    Stage: ("name", "groups"),
    Substitution: ("off", "on"),
    Suspension: ("bookmaker",),
}
"""The fields that hold names. Ids, such as the competition's and the match's, are exact."""


def normalize_name(name: str) -> str:
    """Return `name` in NFC, without invisible characters or redundant whitespace.

    >>> normalize_name(" Tottenham\\xa0 Hotspur "), normalize_name("Ma\\u0301laga") == "Málaga"
    ('Tottenham Hotspur', True)
    """
    visible = name.translate(_INVISIBLE_CHARACTERS)
    composed = normalize("NFC", visible)
    # NFC writes a few letters as two characters, which must not take a name past a record's limit.
    return " ".join(
        (visible if len(composed) > _MAX_NAME_LENGTH >= len(visible) else composed).split()
    )


def normalize_record_names(record: T) -> T:
    """Return `record` with normalized names; the same object if unchanged. Blank names stay."""
    for field in _NAME_FIELDS.get(type(record), ()):
        if (value := getattr(record, field)) and (normalized := _normalize_value(value)) != value:
            record = replace(record, **{field: normalized})  # type: ignore[type-var]
    return record


def normalize_all_names(records: list[T]) -> list[T]:
    """Return `normalize_record_names` of each of `records`, checking each action's player once."""
    players = {record.player for record in records if isinstance(record, Action)}
    if any(player and _normalize_value(player) != player for player in players):
        return list(map(normalize_record_names, records))
    return [
        record if type(record) is Action else normalize_record_names(record) for record in records
    ]


@lru_cache(maxsize=2**12)
def _normalize_value(value: str | tuple[Any, ...]) -> str | tuple[Any, ...]:
    return (
        normalize_name(value) or value
        if isinstance(value, str)
        else tuple(map(normalize_record_names, value))
    )
