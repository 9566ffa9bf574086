"""Detects that the input topics have been recreated, or have gained partitions."""

import asyncio
from contextlib import suppress
from threading import Lock
from typing import Any

from pitchwire.errors import PitchwireError
from pitchwire.state.inputs import TopicLayout
from pitchwire.streams.topics import Cluster

_POLL_INTERVAL_SECONDS = 2.0


class LayoutMonitor:
    """Polls with its own admin client, as aiokafka does not expose topic ids. Close it."""

    def __init__(self, cluster: Cluster, layout: TopicLayout) -> None:
        self._cluster = cluster
        self._layout = layout
        self._lock = Lock()
        self._admin: Any = None
        self.has_changed = False
        """Once set, the worker's clients and leases are all stale."""

    async def check_unchanged(self) -> bool:
        """Query Kafka, and return whether the layout is unchanged. Raises PitchwireError."""
        actual = await asyncio.to_thread(self._describe_inputs)
        self.has_changed |= actual != ({self._layout.partitions}, self._layout.ids)
        return not self.has_changed

    async def poll_forever(self) -> None:
        """Check the layout periodically, until cancelled."""
        while True:
            await asyncio.sleep(_POLL_INTERVAL_SECONDS)
            with suppress(PitchwireError):  # The worker reports an outage.
                await self.check_unchanged()

    def close(self) -> None:
        if admin := self._admin:
            self._admin = None
            admin.close()

    def _describe_inputs(self) -> tuple[set[int], dict[str, str]]:
        with self._lock, self._cluster.translate_errors():
            self._admin = self._admin or self._cluster.create_admin_client()
            try:
                return self._cluster.describe_inputs(self._admin)
            except Exception:
                self.close()
                raise
