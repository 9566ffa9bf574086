"""Connects a feed to the destination that its flags name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pitchwire.cli.connections import DestinationFlags
from pitchwire.cli.output import print_warning
from pitchwire.producers.feeds.session import FeedSession, open_session
from pitchwire.producers.feeds.store_client import GatewayStoreClient, StoreClient


@contextmanager
def connect_feed(
    name: str, destination: DestinationFlags, state_directory: Path | None = None
) -> Iterator[FeedSession]:
    """Yield the session of the feed `name`. Raises PitchwireError if `destination` is invalid."""
    with (
        closing(destination.open()) as sink,
        closing(_create_store_client(destination)) as client,
        open_session(name, sink, client, print_warning, state_directory) as session,
    ):
        yield session


def _create_store_client(destination: DestinationFlags) -> StoreClient:
    if not destination.kafka:
        return GatewayStoreClient(destination.gateway, destination.write_token)
    from pitchwire.streams.feed_client import KafkaStoreClient

    return KafkaStoreClient(destination.to_cluster())
