"""The acknowledgement of the records that one sender posted."""

from collections.abc import Sequence

from msgspec import Struct

from pitchwire.records import Record
from pitchwire.state.batch import WriteBatch
from pitchwire.wire import Rejection, encode_record


class Receipt(Struct):
    """Each record is counted or listed once."""

    applied: int = 0
    """The number of records that changed the store."""
    unchanged: int = 0
    """The number of records that the store already held."""
    pending: int = 0
    """The number of records that Kafka has acknowledged, and no worker has yet."""
    outranked: list[Rejection] = []
    rejected: list[Rejection] = []

    @classmethod
    def from_write_batch(cls, records: Sequence[Record], write_batch: WriteBatch) -> "Receipt":
        """Return the receipt for `records`, given the `write_batch` that resulted.

        Records are compared by object identity, as the batch may include other senders' records.
        """
        sent_ids = set(map(id, records))
        superseded, rejected = (
            [
                Rejection.from_input(encode_record(record), reason)
                for record, reason in skipped_records
                if id(record) in sent_ids
            ]
            for skipped_records in (write_batch.superseded_records, write_batch.rejected_records)
        )
        stored_ids = {
            id(record)
            for match_records in write_batch.accepted.values()
            for record in match_records
        }
        applied = len(
            (sent_ids & stored_ids)
            - {id(skipped.record) for skipped in write_batch.superseded_records}
        )
        unchanged = len(records) - applied - len(superseded) - len(rejected)
        return cls(applied, unchanged, 0, superseded, rejected)

    @property
    def accepted_count(self) -> int:
        return self.applied + self.unchanged + self.pending

    def __len__(self) -> int:
        return self.accepted_count + len(self.outranked) + len(self.rejected)

    def __add__(self, other: "Receipt") -> "Receipt":
        return Receipt(*(getattr(self, f) + getattr(other, f) for f in self.__struct_fields__))
