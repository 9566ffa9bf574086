"""Tails what workers write to Redis: their updates and their fingerprints."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from pitchwire.dashboards.gateway.hub import Hub
from pitchwire.dashboards.gateway.services import GatewayServices
from pitchwire.state.redis import CONNECTION_OPTIONS, RedisStore, parse_stream_entry
from pitchwire.state.store import Head, StoreUnavailableError

log = logging.getLogger("pitchwire")

_READ_BATCH_SIZE = 200
_BLOCK_TIMEOUT_MS = 1000
_PRELOAD_COUNT = 2_000
"""The updates that a starting gateway preloads, so that its previous clients can resume."""


def create_preloaded_hub(store: RedisStore) -> Hub:
    """Return a hub whose buffer holds the latest updates in `store`."""
    head = store.read_head()
    logged = store.read_updates_after(max(head.seq - _PRELOAD_COUNT, 0), _PRELOAD_COUNT)
    recent = [update for epoch, update in logged if epoch == head.epoch]
    hub = Hub(Head(head.epoch, recent[0].seq - 1) if recent else head)
    hub.publish(recent)
    return hub


async def tail_updates_forever(store: RedisStore, hub: Hub) -> None:
    """Publish the updates of `store` to `hub` until cancelled, reconnecting after errors."""
    client = redis.asyncio.Redis.from_url(
        store.url, retry=Retry(NoBackoff(), 0), **CONNECTION_OPTIONS
    )
    async with client:
        while True:
            try:
                await _tail_updates(client, store, hub)
            # uvloop reports a write to a closed socket as a RuntimeError.
            except (redis.RedisError, OSError, RuntimeError, StoreUnavailableError) as error:
                log.warning("Redis at %s: %s; retrying", store.address, type(error).__name__)
                await asyncio.sleep(1)


async def report_mismatch_forever(services: GatewayServices) -> None:
    """Log each new fingerprint mismatch between `services` and the workers, until cancelled."""
    last_mismatch = None
    while True:
        with suppress(StoreUnavailableError):  # `tail_updates_forever` logs it.
            mismatch = await asyncio.to_thread(services.describe_fingerprint_mismatch)
            if mismatch and mismatch != last_mismatch:
                log.warning("%s", mismatch)
            last_mismatch = mismatch
        await asyncio.sleep(2)


async def _tail_updates(client: Any, store: RedisStore, hub: Hub) -> None:
    """Publish updates to `hub` until a read times out or the sequence has a gap."""
    head = await asyncio.to_thread(store.read_head)
    if head.epoch != hub.epoch:
        hub.reset(head)
    stream = f"{store.prefix}updates"
    while response := await client.xread(
        {stream: f"{hub.seq}-0"}, _READ_BATCH_SIZE, _BLOCK_TIMEOUT_MS
    ):
        logged = [parse_stream_entry(*entry) for entry in response[0][1]]
        if logged[0][1].seq != hub.seq + 1 or logged[-1][0] != hub.epoch:
            hub.reset(await asyncio.to_thread(store.read_head))
            return
        hub.publish([update for _, update in logged])
