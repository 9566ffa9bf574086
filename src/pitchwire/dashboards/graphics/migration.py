"""Migrates the views that release 0.1.0 stored to their current schema.

A frozen scene outlives an upgrade, and so does a stored view until the engine recomputes it.
Views from 0.2.0 on need no migration, as every field added since has a default.
"""

import logging
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert

log = logging.getLogger("pitchwire")

S = TypeVar("S", bound=Struct)
JsonObject = dict[str, Any]


def load_views(stored: Mapping[str, Any], struct_type: type[S]) -> S:
    """Return `stored`, which holds decoded JSON by field name, as a `struct_type`.

    A field that is invalid even after migration is logged and left at its default, so that it
    takes only its own graphic off air.
    """
    valid_fields = {}
    for name, value in stored.items():
        migrate = _MIGRATIONS.get(name)
        try:
            field = {name: migrate(value) if migrate and value is not None else value}
            convert(field, struct_type, str_keys=True)
        except (ValidationError, KeyError, TypeError) as error:
            _warn_once(f"ignoring the invalid stored view {name!r}: {error!r}")
        else:
            valid_fields.update(field)
    return convert(valid_fields, struct_type, str_keys=True)


@lru_cache(maxsize=64)
def _warn_once(message: str) -> None:
    log.warning("%s", message)


def _add_defaults(items: list[JsonObject], **defaults: object) -> list[JsonObject]:
    return [defaults | item for item in items]


def _migrate_summary(view: JsonObject) -> JsonObject:
    defaults: JsonObject = dict.fromkeys(("stage", "group", "home_id", "away_id", "tie"))
    incidents = _add_defaults(view["incidents"], player_id=None, bench=False)
    return {**defaults, "neutral": False, "substitutions": [], **view, "incidents": incidents}


def _migrate_table(view: JsonObject) -> JsonObject:
    defaults = {"stage": "League", "kind": "league", "rules": "", "assumed": True, "prizes": {}}
    rows = _add_defaults(view["rows"], stage="League", group=None, prize=None)
    return {**defaults, **view, "rows": rows}


def _migrate_momentum(view: JsonObject) -> JsonObject:
    timeline = _add_defaults(view["timeline"], after_shot=False)
    shots = _add_defaults(view["shots"], xg_source="model")
    return {"xg_source": "model", "xg_level": 1.0, **view, "timeline": timeline, "shots": shots}


def _migrate_phases(view: JsonObject) -> JsonObject:
    return {"xg_source": "model", "shots": [], **view}


def _migrate_style(view: JsonObject) -> JsonObject:
    return {"changes": [], **view}


_MIGRATIONS: dict[str, Callable[[JsonObject], JsonObject]] = {
    "summary": _migrate_summary,
    "table": _migrate_table,
    "momentum": _migrate_momentum,
    "phases": _migrate_phases,
    "style": _migrate_style,
}
"""By view name. They add only missing keys, so a current view passes through unchanged."""
