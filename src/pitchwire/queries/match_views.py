"""One match's views from files, as the engine computes them after the earlier matches."""

from msgspec.json import decode

from pitchwire.engine import Engine, ProcessorRegistry
from pitchwire.errors import InvalidInputError
from pitchwire.football.match import BASELINE_GAP_SECONDS
from pitchwire.processors.view import View
from pitchwire.producers.pool import Pool
from pitchwire.queries.file_store import FileStoreReader
from pitchwire.records import SHOOTOUT, Fixture


def query_match_views(
    pool: Pool, fixture: Fixture, registry: ProcessorRegistry
) -> tuple[float, list[View]]:
    """Return the xG level and the views of `fixture` in `pool`, by the processors in `registry`.

    Their history is the earlier matches with events, in its competition and those that it follows.
    Raises `PitchwireError` if the match cannot be built, or a processor fails on it.
    """
    cutoff = fixture.kickoff.timestamp() - BASELINE_GAP_SECONDS
    listings = (
        listing
        for listing in pool.listings
        if listing.fixture == fixture
        or (listing.events and listing.fixture.kickoff.timestamp() <= cutoff)
    )
    store = FileStoreReader(listings, pool.season_records)
    engine = Engine(registry, store).load_competition(fixture.competition)
    encoded_views = engine.compute_views_as_of(fixture.match, SHOOTOUT + 1, 0)
    match = engine.get_match(fixture.match)
    match_templates = {template for template in registry.views if template.startswith("match/")}
    if not match or match_templates - encoded_views.keys():
        raise InvalidInputError(f"cannot compute the views of match {fixture.match!r}; see the log")
    views = [
        decode(view, type=registry.views[template])
        for template, views_by_channel in encoded_views.items()
        for view in views_by_channel.values()
    ]
    return match.xg_level, views
