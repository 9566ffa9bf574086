"""Routes a partition's messages: to its engine, to another partition, or to rejection."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from pitchwire.records import Record
from pitchwire.state.fencing import RECEIPT_TTL_SECONDS
from pitchwire.state.inputs import Drop, Origin, TopicLayout
from pitchwire.streams.topics import DROP_HEADER, ORIGIN_HEADER, RECEIPT_HEADER, Cluster
from pitchwire.streams.worker_output import ForwardedMessage
from pitchwire.wire import Rejection, decode_message, decode_plain_records

_CHUNK_SIZE = 1_000
"""Messages that are decoded at once. One that needs more care slows only its own chunk."""
_get_competition = attrgetter("competition")


@dataclass
class MessageRouter:
    """Decodes and routes one partition's messages. Records that a drop cancels are skipped."""

    cluster: Cluster
    layout: TopicLayout
    partition: int
    is_owned: Callable[[str], bool]
    applied_drops: Mapping[str, Drop]

    records: list[Record] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)
    forwarded: list[ForwardedMessage] = field(default_factory=list)
    new_drops: list[Drop] = field(default_factory=list)
    """The drops of this partition's competitions that have not been applied."""
    records_by_receipt: defaultdict[str, list[Record]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """The subset of `records` for which a gateway awaits a receipt, by the receipt's name."""

    def add_messages(self, topic: str, messages: list[Any]) -> None:
        """Decode and route `messages` of `topic`."""
        for start in range(0, len(messages), _CHUNK_SIZE):
            if not self._add_plain_messages(chunk := messages[start : start + _CHUNK_SIZE]):
                for message in chunk:
                    self._add_message(topic, message)

    def _add_plain_messages(self, messages: list[Any]) -> bool:
        """Add `messages` at once, if each is one record that needs no routing. Return whether."""
        if any(map(attrgetter("headers"), messages)):
            return False
        records = decode_plain_records([message.value or b"" for message in messages])
        if not (records and all(map(self._needs_no_routing, {*map(_get_competition, records)}))):
            return False
        self.records += records
        return True

    def _needs_no_routing(self, competition: str) -> bool:
        return competition not in self.applied_drops and self.is_owned(competition)

    def _add_message(self, topic: str, message: Any) -> None:
        value = message.value or b""
        headers = dict(message.headers) if message.headers else {}
        try:
            if DROP_HEADER in headers:
                self._add_drop(topic, value)
                return
            records, unreadable = decode_message(value)
            if not all(map(self._needs_no_routing, {*map(_get_competition, records)})):
                records = self._route_records(records, topic, message.offset, headers)
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            records = []
            unreadable = [
                Rejection.from_input(value, f"the message does not match its header: {error}")
            ]
        self.records += records
        if unreadable:
            location = f"{topic}[{self.partition}]@{message.offset}"
            self.rejected += [replace(rejection, origin=location) for rejection in unreadable]
        receipt_id = headers.get(RECEIPT_HEADER)
        if receipt_id and records and time.time() - message.timestamp / 1000 < RECEIPT_TTL_SECONDS:
            self.records_by_receipt[receipt_id.decode(errors="replace")] += records

    def _route_records(
        self, records: list[Record], topic: str, offset: int, headers: dict[str, bytes]
    ) -> list[Record]:
        """Return this partition's `records`, skip the cancelled ones, and forward the others."""
        origin = Origin(self.layout.format_log_id(topic, self.partition), offset)
        if headers.get(ORIGIN_HEADER):
            origin = msgspec.json.decode(headers[ORIGIN_HEADER], type=Origin)
        competitions = {record.competition for record in records}
        competitions -= {
            name
            for name in competitions & self.applied_drops.keys()
            if self.applied_drops[name].is_cancelling(origin)
        }
        owned = set(filter(self.is_owned, competitions))
        if misrouted := competitions - owned:
            forward_headers = [(ORIGIN_HEADER, msgspec.json.encode(origin))]
            forward_headers += (
                [(RECEIPT_HEADER, headers[RECEIPT_HEADER])] if headers.get(RECEIPT_HEADER) else []
            )
            messages = self.cluster.encode_messages(
                [record for record in records if record.competition in misrouted]
            )
            self.forwarded += [ForwardedMessage(*message, forward_headers) for message in messages]
        return [record for record in records if record.competition in owned]

    def _add_drop(self, topic: str, value: bytes) -> None:
        drop = msgspec.json.decode(value, type=Drop)
        if self.applied_drops.get(drop.competition, Drop(drop.competition, {})).is_superset_of(
            drop
        ):
            return
        if self.is_owned(drop.competition):
            self.new_drops.append(drop)
        else:
            self.forwarded.append(
                ForwardedMessage(topic, drop.competition, value, [(DROP_HEADER, b"1")])
            )
