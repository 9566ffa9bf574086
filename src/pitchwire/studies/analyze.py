"""Runs the engine over files in batch mode, producing one row per match."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import to_builtins
from msgspec.json import decode

from pitchwire.channels import format_channel, split_channel
from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.engine.error_view import ENGINE, MATCH_BUILDER, Fault, Faults
from pitchwire.errors import InvalidInputError
from pitchwire.processors.odds.views import MatchOdds
from pitchwire.processors.summary.views import LiveState, Summary
from pitchwire.producers.listing import Listing
from pitchwire.producers.pool import Source
from pitchwire.queries.file_store import FileStoreReader
from pitchwire.records import WHOLE_SEASON, Fixture, Record, SeasonRecord
from pitchwire.state.batch import WriteBatch
from pitchwire.studies.matches import Progress, create_match_selection, select_matches
from pitchwire.studies.parallel import map_competitions
from pitchwire.table import Row, Table

_VISIBLE_COLUMNS = ("competition", "round", "home", "away", "score", "phases", "odds_entropy")
_SUMMARY_COLUMNS = (
    *("competition", "match", "kickoff", "round", "round_inferred", "simulated", "status"),
    *("home", "away", "score", "official", "counted", "scores_differ", "shootout"),
    *("stage", "group"),
)
_BATCH_SIZE = 1_000
"""Records per batch: about one match with events, which then stays cached throughout."""

ViewConverter = Callable[[bytes], object]


class _FileRunner:
    """Runs one competition's engine, with `history` as its store, and keeps the final views."""

    def __init__(
        self, registry: ProcessorRegistry, full: bool, history: FileStoreReader, competition: str
    ) -> None:
        self._full = full
        self._engine = Engine(registry, history, precompute_inline=True)
        self._competition = competition
        self.views_by_scope: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        self._engine_faults: list[Fault] = []
        """Accumulated, because a replacement engine cannot reload the matches ingested so far."""

    def ingest(self, rules: list[SeasonRecord], listings: list[Listing]) -> Iterator[None]:
        """Apply `rules` and `listings` and run all background tasks, yielding after each match."""
        batch: list[Record] = list(rules)
        for listing in listings:
            batch += listing.records()
            if len(batch) >= _BATCH_SIZE:
                self._store_views(self._engine.apply(batch))
                batch = []
            yield
        self._store_views(self._engine.apply(batch))
        while not self._engine.is_up_to_date:
            self._store_views(self._engine.run_next_task())

    def get_faults(self) -> list[Fault]:
        """Return the errors that the engine has contained and that affect the final views."""
        view = self.views_by_scope[WHOLE_SEASON].get(
            format_channel(Faults.channel, self._competition)
        )
        faults = decode(view, type=Faults).faults if view else []
        return self._engine_faults[:1] + [fault for fault in faults if fault.processor != ENGINE]

    def _store_views(self, write_batch: WriteBatch) -> None:
        if write_batch.rejected:
            raise InvalidInputError(
                f"{write_batch.rejected[0].reason}: {write_batch.rejected[0].excerpt}"
            )
        for _, channel, view, _ in write_batch.updates:
            if self._full or channel.endswith(("/summary", "/live", "/odds", "/faults")):
                kind, _, *rest = split_channel(channel)
                scope, name = rest if kind == "match" else (WHOLE_SEASON, channel)
                if view:
                    self.views_by_scope[scope][name] = view
                else:
                    del self.views_by_scope[scope][name]
                if view and channel == format_channel(Faults.channel, self._competition):
                    faults = decode(view, type=Faults).faults
                    self._engine_faults += [fault for fault in faults if fault.processor == ENGINE]


def analyze(
    source: Source,
    *,
    full: bool = False,
    suite: ProcessorRegistry | None = None,
    progress: Progress | None = None,
    jobs: int = 1,
    **selection: Any,
) -> Table:
    """Return a table of each match's score, phase count and pre-match odds entropy.

    `source` is the files or a `Pool`. With `full`, each row also has the match's final `views`, and
    the last row of a competition has the season's views as `season_views`. `suite` supplies the
    processors and their settings. `progress` is called with the completed and total match counts.
    On Linux, up to `jobs` forked processes take one competition each. `selection` filters the rows,
    but the excluded matches still count as history.

    A processor or a match that fails is logged and added to the pool's failures; such a match's row
    has `status` "failed" and no metrics. Raises `PitchwireError` if a record is rejected.
    """
    return compute_analysis(source, decode if full else None, suite, progress, jobs, selection)


def compute_analysis(
    source: Source,
    convert_view: ViewConverter | None,
    suite: ProcessorRegistry | None,
    progress: Progress | None,
    jobs: int,
    selection: dict[str, Any],
) -> Table:
    """Return the table of `analyze`; with `convert_view`, also every view, converted from JSON."""
    full = convert_view is not None
    selected = select_matches(source, create_match_selection(selection), None, rounds=True)
    pool = selected.pool
    suite = suite or ProcessorRegistry()
    made_with = suite.settings.describe_provenance() | selected.selection.active_filters
    suite = suite if full else _select_row_processors(suite)
    seasons: defaultdict[str, list[Listing]] = defaultdict(list)
    for listing in pool.listings:
        seasons[listing.fixture.competition].append(listing)

    def compute_season_rows(competition: str, count_match: Callable[[], None]) -> list[Row]:
        history = FileStoreReader(
            listing
            for name, season_listings in seasons.items()
            if name != competition
            for listing in season_listings
        )
        runner = _FileRunner(suite, full, history, competition)
        listings = seasons[competition]
        rules = [record for record in pool.season_records if record.competition == competition]
        for _ in runner.ingest(rules, listings):
            count_match()
        faults = runner.get_faults()
        pool.notes.failures += [_describe_fault(competition, fault) for fault in faults]
        season_rows = []
        for fixture in (listing.fixture for listing in listings):
            if selected.selection.active_filters and fixture not in selected.sides:
                continue
            if "summary" in (views := runner.views_by_scope[fixture.match]):
                season_rows.append(_build_match_row(views, convert_view))
            elif any(
                fault.processor == ENGINE or fixture.match in fault.matches for fault in faults
            ):
                season_rows.append(_create_failed_row(fixture, full))
        if convert_view and season_rows:
            season_views = runner.views_by_scope[WHOLE_SEASON]
            season_rows[-1]["season_views"] = _convert_views(season_views, convert_view)
        return season_rows

    def report_progress(completed_count: int) -> None:
        if progress:
            progress(completed_count, len(pool.listings))

    sizes = {
        name: sum(bool(listing.events) for listing in season_listings)
        for name, season_listings in seasons.items()
    }
    rows_by_season = map_competitions(compute_season_rows, sizes, pool.notes, jobs, report_progress)
    rows = [row for season in rows_by_season for row in season]
    return Table(rows, shown=_VISIBLE_COLUMNS, made_with=made_with)


def _select_row_processors(registry: ProcessorRegistry) -> ProcessorRegistry:
    """Drop the built-in processors whose views no row uses. Plug-ins stay, to be checked."""
    needed = [
        processor
        for processor in registry.processors
        if {Summary, LiveState, MatchOdds}.intersection(processor.views)
        or not processor.__module__.startswith("pitchwire.")
    ]
    return ProcessorRegistry(needed, registry.settings)


def _describe_fault(competition: str, fault: Fault) -> str:
    if fault.processor == MATCH_BUILDER:
        return f"{competition}: cannot build match {', '.join(fault.matches)}: {fault.error}"
    return f"{competition}: the processor {fault.processor} failed: {fault.error}"


def _create_failed_row(fixture: Fixture, full: bool) -> Row:
    """Return the row of a match that has no summary: its fixture's fields, and no figures."""
    row = {name: getattr(fixture, name, None) for name in _SUMMARY_COLUMNS}
    row |= {"kickoff": to_builtins(fixture.kickoff), "status": "failed"}
    row |= {"phases": None, "odds_entropy": None}
    return row | {"views": {}} if full else row


def _convert_views(views: dict[str, bytes], convert_view: ViewConverter) -> Row:
    return {name: convert_view(view) for name, view in views.items()}


def _build_match_row(views: dict[str, bytes], convert_view: ViewConverter | None) -> Row:
    summary = decode(views["summary"])
    live = views.get("live")
    odds = views.get("odds")
    row = {name: summary[name] for name in _SUMMARY_COLUMNS}
    row["phases"] = live and decode(live, type=LiveState).phases
    row["odds_entropy"] = odds and decode(odds, type=MatchOdds).prematch.entropy
    return row | {"views": _convert_views(views, convert_view)} if convert_view else row
