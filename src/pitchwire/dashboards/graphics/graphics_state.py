"""The operator's graphics settings.

They are read from the store each time, so gateways share them.
"""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict, replace

from pitchwire.dashboards.gateway.as_of import MAX_DELAY
from pitchwire.errors import InvalidInputError
from pitchwire.records import PeriodNumber, Seconds
from pitchwire.state.store import Store

FORMAT_VERSION = 1
"""The version of the stored settings. It is part of their names."""
KEY_PREFIX = f"graphics/{FORMAT_VERSION}/"

T = TypeVar("T")
Theme = Literal["dark", "light"]
Delay = Annotated[float, Meta(ge=0, le=MAX_DELAY)]


class OnAir(Struct, frozen=True, forbid_unknown_fields=True):
    """The match that the graphics show."""

    competition: str
    match: str


class ClockMoment(Struct, frozen=True, forbid_unknown_fields=True):
    """A time on the match clock."""

    period: PeriodNumber
    seconds: Seconds


class GraphicsState(Struct, frozen=True):
    """The operator's settings. `shown` names the graphics that are taken in."""

    on_air: OnAir | None = None
    delay: Delay = 0
    theme: Theme = "dark"
    frozen: bool = False
    phase: ClockMoment | None = None
    """The end of the phase to replay; None follows the latest chance."""
    shown: tuple[str, ...] = ()


class GraphicsStatePatch(Struct, forbid_unknown_fields=True):
    """A partial update of a `GraphicsState`."""

    on_air: OnAir | UnsetType | None = UNSET
    delay: Delay | UnsetType = UNSET
    theme: Theme | UnsetType = UNSET
    frozen: bool | UnsetType = UNSET
    phase: ClockMoment | UnsetType | None = UNSET
    shown: tuple[str, ...] | UnsetType = UNSET

    def apply(self, state: GraphicsState) -> GraphicsState:
        """Return `state` with these changes. A new match on air resets `phase` and `frozen`."""
        changes: dict[str, Any] = {
            name: value for name, value in asdict(self).items() if value is not UNSET
        }
        if changes.get("on_air", state.on_air) != state.on_air:
            # Both refer to the previous match.
            changes = {"phase": None, "frozen": False} | changes
        return replace(state, **changes)


class GraphicsSettings:
    """The graphics' settings in a store, each as JSON under a name of its own."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, name: str, value_type: type[T]) -> T | None:
        """Return the setting `name` as `value_type`, or None.

        Raises `InvalidInputError` if it is corrupt.
        """
        text = self._read(KEY_PREFIX + name)
        try:
            return None if text is None else msgspec.json.decode(text, type=value_type)
        except msgspec.MsgspecError as error:
            raise InvalidInputError(f"the graphics setting {name!r} is corrupt: {error}") from None

    def put(self, name: str, value: object) -> None:
        """Store `value` as the setting `name`."""
        self._store.save_setting(KEY_PREFIX + name, msgspec.json.encode(value))

    def load_state(self) -> GraphicsState:
        """Return the stored graphics state, or the default one."""
        return self.get("desk", GraphicsState) or GraphicsState()

    def begin_transaction(self) -> "SettingsTransaction":
        """Return an optimistic transaction on these settings."""
        return SettingsTransaction(self._store)

    def _read(self, name: str) -> bytes | None:
        return self._store.read_setting(name)


class SettingsTransaction(GraphicsSettings):
    """Writes that commit atomically, and only if no other gateway has changed what was read."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._read_set: dict[str, bytes | None] = {}
        self._write_set: dict[str, bytes] = {}

    def put(self, name: str, value: object) -> None:
        """Buffer `value` as the setting `name`, until `commit`."""
        self._write_set[KEY_PREFIX + name] = msgspec.json.encode(value)

    def commit(self) -> bool:
        """Write the buffered settings.

        Return False if a setting that was read has since changed.
        """
        return self._store.swap_settings(self._read_set, self._write_set)

    def _read(self, name: str) -> bytes | None:
        return self._read_set.setdefault(name, super()._read(name))
