"""The Redis store of a process that can also reach Kafka."""

import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from threading import Event, Lock, Thread

from pitchwire.errors import PitchwireError
from pitchwire.state.manifest import Backlog, Manifest
from pitchwire.state.redis import DROP_PREFIX, RedisStore, VersionedSetting
from pitchwire.state.store import Head, StoreUnavailableError
from pitchwire.streams.backlog import read_backlog
from pitchwire.streams.settings_topic import SettingsTopic
from pitchwire.streams.topics import Cluster

log = logging.getLogger("pitchwire")

_SYNC_INTERVAL = 1.0
_WRITE_TIMEOUT = 0.5
"""Seconds that a write waits for Kafka. The graphics must stay controllable during an outage."""
_SYNC_TIMEOUT = 10.0
_REPLICATED_PREFIXES = ("graphics/", "presses/", DROP_PREFIX)
_HOLD_NAME = re.compile(r"graphics/\d+/hold")
"""The time on air, which is rewritten for every frame and is useless after a rebuild."""


class KafkaBackedStore(RedisStore):
    """Replicates the operator's settings to Kafka, and includes Kafka's backlog in snapshots.

    Redis decides the order of writes, and gives each a version. Replication runs both ways, and
    the higher version wins. So it also restores an emptied Redis, refills a deleted topic, and
    copies what a gateway without Kafka wrote. Call `start_replication`, and later `close`.
    """

    def __init__(self, url: str, cluster: Cluster) -> None:
        super().__init__(url, cluster.namespace)
        self._cluster = cluster
        self._topic: SettingsTopic | None = None
        self._replicas: dict[str, VersionedSetting] = {}
        """The highest version seen of each setting. It is replaced, never mutated."""
        self._replicas_lock = Lock()
        self._restored_epoch: str | None = None
        self._last_error: str | None = None
        self._closed = Event()

    def start_replication(self) -> None:
        """Synchronize the settings once, and then keep doing so in a background thread."""
        self._try_sync_settings()
        Thread(target=self._run_replication, name="settings", daemon=True).start()

    def close(self) -> None:
        """Stop the background thread, which then closes its Kafka clients."""
        self._closed.set()

    def read_head(self) -> Head:
        """Return the head, after restoring the settings and drops if the epoch has changed.

        Workers call this before claiming a partition, so a rebuild skips dropped records.
        """
        head = super().read_head()
        if head.epoch != self._restored_epoch:
            self.restore_settings(self._replicas)
            self._restored_epoch = head.epoch
        return head

    def read_setting(self, name: str) -> bytes | None:
        """Return the setting `name`, restoring it first if Redis has lost it."""
        value = super().read_setting(name)
        if value is None and name in self._replicas:
            self.restore_settings(self._replicas)
            return super().read_setting(name)
        return value

    def swap_settings(
        self, expected: Mapping[str, bytes | None], values: Mapping[str, bytes]
    ) -> bool:
        """Save `values` if the `expected` settings are unchanged, and publish them to Kafka."""
        saved = self.swap_versioned_settings(expected, values)
        if saved is None:
            return False
        replicated = {name: setting for name, setting in saved.items() if _is_replicated(name)}
        self._add_replicas(replicated.items())
        if replicated and (topic := self._topic):
            with suppress(PitchwireError):  # The background thread retries, and logs failures.
                topic.publish_settings(replicated, _WRITE_TIMEOUT)
        return True

    def read_backlog(self, manifest: Manifest) -> Backlog:
        """Return the records that the input topics hold past the offsets in `manifest`."""
        return read_backlog(self._cluster, manifest)

    def _run_replication(self) -> None:
        while not self._closed.wait(_SYNC_INTERVAL):
            self._try_sync_settings()
        self._disconnect()

    def _try_sync_settings(self) -> None:
        try:
            self._sync_settings()
        except StoreUnavailableError:
            return  # Gateways and workers already report a Redis outage.
        except Exception as error:  # Whatever a client raises, replication must resume.
            self._disconnect()
            if str(error) != self._last_error:
                log.warning(
                    "cannot replicate settings to %s: %s", self._cluster.settings_topic, error
                )
            self._last_error = str(error)
        else:
            self._last_error = None

    def _sync_settings(self) -> None:
        topic = self._topic = self._topic or SettingsTopic(self._cluster)
        self._add_replicas(topic.read_new_settings())
        self.copy_drops_to_settings()
        stored_versions = self.read_setting_versions()
        self.restore_settings(
            {
                name: replica
                for name, replica in self._replicas.items()
                if replica.version > stored_versions.get(name, -1)
            }
        )
        unpublished = self.read_versioned_settings(
            name
            for name, version in self.read_setting_versions().items()
            if _is_replicated(name) and version > topic.versions.get(name, -1)
        )
        self._add_replicas(unpublished.items())
        topic.publish_settings(unpublished, _SYNC_TIMEOUT)

    def _add_replicas(self, settings: Iterable[tuple[str, VersionedSetting]]) -> None:
        with self._replicas_lock:
            replicas = dict(self._replicas)
            for name, setting in settings:
                replicas[name] = max(setting, replicas.get(name, setting))
            self._replicas = replicas

    def _disconnect(self) -> None:
        if topic := self._topic:
            self._topic = None
            topic.close()


def _is_replicated(name: str) -> bool:
    return name.startswith(_REPLICATED_PREFIXES) and not _HOLD_NAME.fullmatch(name)
