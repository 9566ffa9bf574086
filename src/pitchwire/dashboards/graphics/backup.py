"""The graphics settings as lines of an export."""

import re

import msgspec
from msgspec import Raw, Struct

from pitchwire.dashboards.graphics.branding import Branding, Crest
from pitchwire.dashboards.graphics.graphics_state import KEY_PREFIX, GraphicsState
from pitchwire.state.manifest import SnapshotStore
from pitchwire.state.receipt import Receipt
from pitchwire.state.store import Store
from pitchwire.wire import SETTING_LINE, Rejection

_SETTING_TYPES: dict[str, type] = {
    "desk": GraphicsState,
    "frozen": dict,
    "team": Branding,
    "crest": Crest,
}
_SETTING_NAME_PATTERN = re.compile(rf"{KEY_PREFIX}(desk$|frozen$|team(?=/)|crest(?=/))")


class _Setting(Struct, tag="setting", tag_field="kind"):
    name: str
    value: Raw


def export_settings(store: SnapshotStore) -> list[bytes]:
    """Return a line for each graphics setting in `store`, all read at one instant."""
    return [
        msgspec.json.encode(_Setting(name, Raw(value or b"null"))) + b"\n"
        for name, value in sorted(store.read_settings(KEY_PREFIX).items())
        if _SETTING_NAME_PATTERN.match(name)
    ]


def extract_setting_lines(text: bytes) -> tuple[list[bytes], bytes]:
    """Return the setting lines of `text`, and `text` with those lines emptied."""
    if b'"setting"' not in text:
        return [], text
    return SETTING_LINE.findall(text), SETTING_LINE.sub(b"", text)


def restore_settings(store: Store, lines: list[bytes]) -> Receipt:
    """Import the setting `lines` that `store` lacks, and return the receipt.

    Existing settings are kept, as an import must not change what is on air.
    """
    receipt = Receipt()
    for line in lines:
        try:
            setting = msgspec.json.decode(line, type=_Setting)
            if not (name_match := _SETTING_NAME_PATTERN.match(setting.name)):
                raise ValueError(f"unknown graphics setting {setting.name!r}")
            value: object = msgspec.json.decode(setting.value, type=_SETTING_TYPES[name_match[1]])
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            receipt.rejected.append(Rejection.from_input(line, str(error)))
            continue
        text = msgspec.json.encode(value)
        if store.swap_settings({setting.name: None}, {setting.name: text}):
            receipt.applied += 1
        elif store.read_setting(setting.name) == text:
            receipt.unchanged += 1
        else:
            receipt.outranked.append(
                Rejection.from_input(line, "the stored graphics setting takes precedence")
            )
    return receipt
