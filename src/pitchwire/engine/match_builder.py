"""Builds matches from their records, and contains the errors of doing so."""

from contextlib import suppress

from pitchwire.engine.error_registry import UNCONTAINED, ErrorRegistry, Operation
from pitchwire.engine.error_view import MATCH_BUILDER
from pitchwire.engine.summary_row import MatchStatus
from pitchwire.football.effective_records import EffectiveRecords
from pitchwire.football.match import Match, MatchContext, build_match
from pitchwire.records import Fixture, Result
from pitchwire.state.batch import StoreReader
from pitchwire.state.ledger import Ledger


class MatchBuilder:
    """Lists each match that it cannot load or build in `errors`, under the `key` it is given."""

    def __init__(self, store: StoreReader, errors: ErrorRegistry) -> None:
        self._store = store
        self._errors = errors

    def load_ledger(self, key: str, competition: str, match_id: str) -> Ledger:
        """Return the ledger of a match's stored records, or an empty one if they are unreadable.

        Raises PitchwireError if the store is unavailable.
        """
        operation = Operation(MATCH_BUILDER, key, "load")
        try:
            ledger = Ledger(self._store.read_records(competition, match_id))
        except UNCONTAINED:
            raise
        except BaseException as error:
            self._errors.record_error(operation, error)
            return Ledger()
        self._errors.clear_error(operation)
        return ledger

    def build_match(
        self, key: str, records: EffectiveRecords, context: MatchContext
    ) -> Match | None:
        """Return the match of `records` in `context`, or None if they hold no fixture.

        If that fails, return a match of only the fixture and the result, so that the views across
        matches keep it, and are the same before and after a restart. None if that fails too.
        """
        operation = Operation(MATCH_BUILDER, key, "build")
        try:
            match = _build_validated_match(records, context)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._errors.record_error(operation, error)
            return _build_fallback_match(records, context)
        self._errors.clear_error(operation)
        return match

    def get_error(self, key: str) -> str | None:
        """Return why the match with this `key` could not be loaded or built, or None."""
        if not (descriptions := self._errors.descriptions):
            return None
        load_error = descriptions.get(Operation(MATCH_BUILDER, key, "load"))
        return load_error or descriptions.get(Operation(MATCH_BUILDER, key, "build"))

    def clear_errors(self, key: str) -> None:
        """Stop listing the match with this `key`, which is no longer used."""
        for method in ("load", "build"):
            self._errors.clear_error(Operation(MATCH_BUILDER, key, method))


def _build_validated_match(records: EffectiveRecords, context: MatchContext) -> Match | None:
    if match := build_match(records, context):
        # Evaluate the properties that the engine reads, so that their errors are this match's.
        MatchStatus.from_match(match)
    return match


def _build_fallback_match(records: EffectiveRecords, context: MatchContext) -> Match | None:
    # The first error has been logged and listed.
    with suppress(Exception, SystemExit):
        essential_records = [
            record for record in records.records if isinstance(record, Fixture | Result)
        ]
        overrides = [
            override for override in records.overrides if isinstance(override.record, Result)
        ]
        return _build_validated_match(EffectiveRecords(essential_records, overrides), context)
    return None
