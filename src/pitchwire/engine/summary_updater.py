"""Keeps the processors' summaries current, and converts them to and from their stored form."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pitchwire.analytics.pricing.evidence import MatchEvidence
from pitchwire.engine.processor_registry import ProcessorRegistry
from pitchwire.engine.processor_runner import Invalidations, ProcessorRunner
from pitchwire.engine.summary_row import MatchSummaryRow, PackedSummary
from pitchwire.football.match import Change, Match
from pitchwire.packing import compress_value, compute_digest, encode_value, unpack_value
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.match_summaries import SummaryEntry
from pitchwire.records import Fixture


class SummaryUpdater:
    """Updates the summaries of the processors in `runner`, and loads their `learned_state`."""

    def __init__(
        self, runner: ProcessorRunner, registry: ProcessorRegistry, learned_state: dict[str, bytes]
    ) -> None:
        self._runner = runner
        self._registry = registry
        self._summarizers = runner.list_summarizers()
        self._followers = [
            processor
            for processor in self._summarizers
            if Dependency.FOLLOWED_MATCHES in processor.depends_on
        ]
        self._unsaved_state: list[tuple[str, dict[str, bytes]]] = []
        """Each processor's prefix of names, and its unsaved values."""
        self._load_learned_state(learned_state)

    def summarize_match(
        self, match: Match, change: Change, is_live: bool
    ) -> tuple[dict[str, PackedSummary | None], Invalidations]:
        """Update the summaries of `match` in the processors that `change` triggers.

        Return their stored forms by fingerprint, and the later views that they invalidate. If the
        match `is_live` and is not yet played, its summaries are not encoded.
        """
        packed_summaries: dict[str, PackedSummary | None] = {}
        invalidations: Invalidations = {}

        def accept_live_summary(processor: Processor, summary: object) -> None:
            entry = _create_live_entry(match.fixture, summary)
            invalidations.update(_replace_entry(processor, match.id, entry))

        def accept_stored_summary(processor: Processor, summary: object) -> None:
            packed = _pack_cached_summary(processor, match, summary)
            packed_summaries[self._get_fingerprint(processor)] = packed
            entry = self._create_entry(processor, match.fixture, match.is_played, packed)
            invalidations.update(_replace_entry(processor, match.id, entry))

        is_stored = match.is_played or not is_live
        for processor in self._runner.list_summarizers(change):
            # After an error the processor keeps its previous summary.
            accept = accept_stored_summary if is_stored else accept_live_summary
            self._runner.summarize_match(processor, match, match.id, accept)
        return packed_summaries, invalidations

    def load_summaries(self, row: MatchSummaryRow) -> bool:
        """Give every processor its summary in `row`. If one is missing, only return False."""
        entries = self._unpack_row(row, self._summarizers)
        for processor, entry in (entries or {}).items():
            processor.summaries.replace_entry(row.status.fixture.match, entry)
        return entries is not None

    def remove_match(self, match_id: str) -> Invalidations:
        """Remove the summaries of `match_id`, and return the later views that this invalidates."""
        self._runner.clear_errors(match_id)
        invalidations: Invalidations = {}
        for processor in self._summarizers:
            invalidations |= _replace_entry(processor, match_id, None)
        return invalidations

    def set_history_sources(self, divisions_below: Mapping[str, int | None]) -> None:
        """Follow the competitions in `divisions_below`, each that far below this one."""
        self._runner.ratings.set_history_sources(divisions_below)
        for processor in self._followers:
            processor.followed_summaries.divisions_below = divisions_below

    def add_history_match(self, match: Match) -> None:
        """Summarize `match`, a played match of a history source, for those that follow it."""
        key = match.fixture.competition, match.id

        def accept_summary(processor: Processor, summary: object) -> None:
            entry = self._create_entry(processor, match.fixture, True, _pack_summary(summary))
            processor.followed_summaries.replace_entry(key, entry)

        for processor in self._followers:
            if not self._runner.summarize_match(processor, match, "/".join(key), accept_summary):
                processor.followed_summaries.replace_entry(key, None)
        self._runner.ratings.set_history_evidence(key, MatchEvidence.from_match(match))

    def load_history(self, row: MatchSummaryRow) -> bool:
        """Add a history match from its stored `row`. If a summary is missing, only return False."""
        if (entries := self._unpack_row(row, self._followers)) is None:
            return False
        key = row.status.fixture.competition, row.status.fixture.match
        for processor, entry in entries.items():
            processor.followed_summaries.replace_entry(key, entry)
        self._runner.ratings.set_history_evidence(key, row.evidence)
        return True

    def remove_history_match(self, key: tuple[str, str]) -> None:
        """Remove the history match with `key`, (competition, match id), if it is present."""
        self._runner.clear_errors("/".join(key))
        self._runner.ratings.set_history_evidence(key, None)
        for processor in self._followers:
            processor.followed_summaries.replace_entry(key, None)

    def pop_unsaved_state(self) -> dict[str, bytes]:
        """Return the new items of the processors' learned state, by name."""
        items = {}
        for prefix, unsaved in self._unsaved_state:
            while unsaved:
                name, value = unsaved.popitem()
                items[prefix + name] = value
        return items

    def _load_learned_state(self, stored: dict[str, bytes]) -> None:
        for processor in self._summarizers:
            prefix = f"{type(processor).__name__}/"
            values = {
                name.removeprefix(prefix): value
                for name, value in stored.items()
                if name.startswith(prefix)
            }
            processor.learned_state.load(self._get_fingerprint(processor), values)
            self._unsaved_state.append((prefix, processor.learned_state.unsaved))

    def _get_fingerprint(self, processor: Processor) -> str:
        return self._registry.processor_fingerprints[type(processor)]

    def _create_entry(
        self, processor: Processor, fixture: Fixture, is_played: bool, packed: PackedSummary | None
    ) -> SummaryEntry[Any] | None:
        if packed is None:
            return None
        # A new summary is decoded too, so that it is the same before and after a restart.
        decode = partial(unpack_value, packed.data, self._registry.summary_types[type(processor)])
        return SummaryEntry(fixture, is_played, packed.digest, decode)

    def _unpack_row(
        self, row: MatchSummaryRow, processors: list[Processor]
    ) -> dict[Processor, SummaryEntry[Any] | None] | None:
        entries = {}
        for processor in processors:
            if (fingerprint := self._get_fingerprint(processor)) not in row.summaries:
                return None
            entries[processor] = self._create_entry(
                processor, row.status.fixture, row.status.is_played, row.summaries[fingerprint]
            )
        return entries


def _pack_summary(summary: object) -> PackedSummary | None:
    if summary is None:
        return None
    encoded = encode_value(summary)
    return PackedSummary(compute_digest(encoded), compress_value(encoded))


def _pack_cached_summary(
    processor: Processor, match: Match, summary: object
) -> PackedSummary | None:
    """Pack `summary`, unless it is the tuple that `processor` last returned for `match`."""
    cache: dict[Processor, tuple[object, PackedSummary | None]] = match.memo(PackedSummary, dict)
    # A list or a dict may be the same object with new contents.
    if not (processor in cache and cache[processor][0] is summary and isinstance(summary, tuple)):
        cache[processor] = summary, _pack_summary(summary)
    return cache[processor][1]


def _create_live_entry(fixture: Fixture, summary: object) -> SummaryEntry[Any] | None:
    return None if summary is None else SummaryEntry(fixture, False, None, lambda: summary)


def _replace_entry(
    processor: Processor, match_id: str, entry: SummaryEntry[Any] | None
) -> Invalidations:
    if fixtures := processor.summaries.replace_entry(match_id, entry):
        if Dependency.ALL_MATCHES in processor.depends_on:
            return {processor: True}
        if Dependency.TEAM_MATCHES in processor.depends_on:
            teams = {team for fixture in fixtures for team in (fixture.home, fixture.away)}
            return {processor: teams}
    return {}
