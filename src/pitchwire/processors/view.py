"""What the types of all views have in common."""

from enum import IntEnum
from typing import ClassVar

from msgspec import Struct


class Priority(IntEnum):
    """When the engine computes a view."""

    BATCH = 0
    """With the records that change it."""
    HIGH = 1
    """Within 250 ms. A live match's view is in the batch of a goal, a card or a change of status.
    A season's view follows those within 250 ms, and a minute or a quote within seconds."""
    LOW = 2
    """Within seconds. A season's view is recomputed only when a status or a result changes."""


class View(Struct, frozen=True):
    """The payload of a channel. Subclass it with typed fields and a docstring."""

    channel: ClassVar[str]
    """`match/{competition}/{match}/NAME`, `league/{competition}/NAME`, or for a view with a
    `team` field `team/{competition}/{team}/NAME`."""
    priority: ClassVar[Priority] = Priority.BATCH
    """When it is computed. The views of one method must have the same priority."""
