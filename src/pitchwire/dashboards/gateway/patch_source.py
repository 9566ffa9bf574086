"""Turns a channel's updates into patches, each computed once for all its subscribers."""

from collections import OrderedDict
from typing import NamedTuple

from pitchwire.dashboards.gateway.json_patch import compute_patch
from pitchwire.state.store import StoredUpdate

MAX_BASE_BYTES = 64 * 2**20


class Patch(NamedTuple):
    """A JSON Patch that applies to the view that a channel had at `base_seq`."""

    base_seq: int
    operations: bytes


class PatchSource:
    """Holds the last view of the most recently updated channels, up to MAX_BASE_BYTES."""

    def __init__(self) -> None:
        self._bases: OrderedDict[str, tuple[int, bytes]] = OrderedDict()
        self._byte_count = 0

    def create_patch(self, update: StoredUpdate) -> Patch | None:
        """Return the patch from the last `update` of its channel that was passed here.

        It is None for a correction or a withdrawal, and if the whole view is no longer.
        """
        base_seq, base = self._bases.pop(update.channel, (0, b""))
        self._byte_count -= len(base)
        if not update.view:
            return None
        self._bases[update.channel] = update.seq, update.view
        self._byte_count += len(update.view)
        while self._byte_count > MAX_BASE_BYTES:
            self._byte_count -= len(self._bases.popitem(last=False)[1][1])
        if not base or update.correction:
            return None
        operations = compute_patch(base, update.view)
        return Patch(base_seq, operations) if len(operations) < len(update.view) else None
