"""The bytes that one match sends to a subscriber of all its channels."""

import time
from typing import NamedTuple

from pitchwire.channels import join_channel
from pitchwire.dashboards.gateway.hub import Hub
from pitchwire.state.store import StoredUpdate

_FIRST_SEQ = 1_000_000
"""A store in mid-season has seven-digit sequence numbers."""


class Traffic(NamedTuple):
    """The bytes of a match's websocket frames."""

    patched: int
    unpatched: int


class _CountingListener:
    accepts_patches = True

    def __init__(self):
        self.traffic = Traffic(0, 0)

    def on_update(self, update):
        patched, unpatched = self.traffic
        self.traffic = Traffic(
            patched + len(update.patch_frame or update.frame), unpatched + len(update.frame)
        )


def measure_match_traffic(runner, records):
    """Apply a match's `records` to the MemoryRunner `runner` one by one. Return its Traffic."""
    runner.updates.clear()
    for index, record in enumerate(records):
        runner.apply([record])
        if index % 200 == 100:  # Its tactics are learnt in the background.
            runner.final()
    hub = Hub(runner.store.read_head())
    listener = _CountingListener()
    hub.subscribe(listener, [f"match/{join_channel(records[0].competition, records[0].match)}/*"])
    hub.publish(
        [
            StoredUpdate(seq, time.time(), *update[1:])
            for seq, update in enumerate(runner.updates, _FIRST_SEQ)
        ]
    )
    return listener.traffic
