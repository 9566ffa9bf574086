"""The destinations of a producer's records: Kafka, or a gateway over HTTP."""

import sys
from collections.abc import Callable, Sequence
from typing import Protocol

from pitchwire.producers.gateway_client import (
    GatewayClient,
    GatewayRejectedError,
    describe_rejections,
)
from pitchwire.records import Record
from pitchwire.wire import encode_record


class Sink(Protocol):
    """A destination for a producer's records. Close it when done."""

    def send(self, records: Sequence[Record]) -> None:
        """Send `records`, returning once they are durable. Resending is idempotent.

        Raises PitchwireError on failure.
        """

    def close(self) -> None: ...


class GatewaySink:
    """Posts records to a running `pitchwire serve`. A rejected record blocks no other."""

    def __init__(self, gateway: GatewayClient, warn: Callable[[str], None]) -> None:
        self._gateway = gateway
        self._warn = warn
        self._rejected_count = 0

    def send(self, records: Sequence[Record]) -> None:
        """Post `records`, and warn of those that the gateway rejected or superseded."""
        receipt = self._gateway.post(encode_record(record) + b"\n" for record in records)
        self._rejected_count += len(receipt.rejected)
        for line in describe_rejections(receipt):
            self._warn(line)

    def close(self) -> None:
        """Close the client. Raises GatewayRejectedError if any record was rejected.

        An incomplete feed therefore does not appear to have succeeded.
        """
        self._gateway.close()
        if self._rejected_count and not sys.exception():
            raise GatewayRejectedError(
                f"the gateway rejected {self._rejected_count} of the records"
            )
