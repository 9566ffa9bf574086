"""Stores a batch's records when their competition's engine has failed."""

import logging

from pitchwire.engine.error_registry import UNCONTAINED
from pitchwire.engine.match_cache import MAX_MATCHES, reject_excess_match
from pitchwire.records import WHOLE_SEASON, Record
from pitchwire.state.batch import BEFORE_ANY_KICKOFF, PlayedChange, StoreReader, WriteBatch
from pitchwire.state.ledger import Ledger, LedgerChange

log = logging.getLogger("pitchwire")


def accept_records(
    store: StoreReader,
    competition: str,
    records_by_match: dict[str, list[Record]],
    write_batch: WriteBatch,
) -> None:
    """Add `records_by_match` to `write_batch`, without building any match.

    Each is compared with what `store` holds of `competition`, never with an engine's state. Raises
    PitchwireError if the store is unavailable.
    """
    match_ids = set(store.list_matches(competition))
    for match_id, records in records_by_match.items():
        if match_id not in match_ids and len(match_ids) >= MAX_MATCHES:
            reject_excess_match(records, write_batch)
            continue
        try:
            stored_records = (
                store.read_records(competition, match_id) if match_id in match_ids else []
            )
            change = Ledger(stored_records).add_records(records)
        except UNCONTAINED:
            raise
        except BaseException as error:
            # Storing too much is harmless: a ledger drops duplicates and old revisions on loading.
            message = "cannot deduplicate the records of match %r in %r; storing all of them: %r"
            log.error(message, match_id, competition, error)
            change = LedgerChange(records, False, [], [])
        write_batch.reject_records(change.rejected)
        write_batch.superseded_records += change.superseded
        if change.accepted:
            match_ids.add(match_id)
            write_batch.accepted[competition, match_id] = change.accepted
            if match_id != WHOLE_SEASON:
                # Its kick-off and status are unknown, so every dependent competition rereads it.
                write_batch.changes.append(
                    (competition, PlayedChange(match_id, BEFORE_ANY_KICKOFF))
                )
