"""Builds the matches of files in the context that the engine would give them."""

from collections import defaultdict
from collections.abc import Iterator

from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.competition.schedule import Schedule, ScheduleEntry
from pitchwire.football.match import Match
from pitchwire.producers.entity_resolution.fixture_merging import find_result
from pitchwire.producers.listing import Listing
from pitchwire.producers.pool import Pool
from pitchwire.records import Competition, Result
from pitchwire.state.ledger import Ledger, load_match


class MatchLoader:
    """Reads another match's events only if a tie depends on them."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._listings: defaultdict[str, list[Listing]] = defaultdict(list)
        for listing in pool.listings:
            self._listings[listing.fixture.competition].append(listing)
        self._schedules: dict[str, Schedule] = {}

    def load(self, listing: Listing) -> Match | None:
        """Return the match of `listing`, or None if its fixture is deleted."""
        if not (match := load_match(listing.records())):
            return None
        schedule = self._get_schedule(listing.fixture.competition)
        schedule.put_entry(ScheduleEntry.from_match(match))
        schedule.update()
        # Studies look up teams and fixtures by the pool's names, so those stay.
        match.set_context(schedule.get_context(match.id)._replace(teams=None))
        return match

    def iter_results(self, rules: Competition) -> Iterator[Match]:
        """Yield the competition's matches, without events where `rules` need only the result."""
        for listing in self._listings[rules.competition]:
            if find_sufficient_result(listing, rules):
                listing = Listing(listing.fixture, listing.facts, listing.prices)
            if match := self.load(listing):
                yield match

    def _get_schedule(self, competition: str) -> Schedule:
        if competition not in self._schedules:
            schedule = Schedule(get_facts(self._pool, competition).rules)
            for listing in self._listings[competition]:
                needs_events = schedule.is_knockout(listing.fixture) and needs_build(listing)
                source = listing if needs_events else Listing(listing.fixture, listing.facts)
                if match := load_match(source.records()):
                    entry = ScheduleEntry.from_match(match)
                    has_begun = entry.has_begun or listing.events is not None
                    schedule.put_entry(entry._replace(has_begun=has_begun))
            self._schedules[competition] = schedule
        return self._schedules[competition]


def has_been_played(listing: Listing) -> bool:
    """Return whether `listing` has events or a result."""
    return bool(listing.events or find_result(listing))


def find_sufficient_result(listing: Listing, rules: Competition) -> Result | None:
    """Return the result of `listing`, or None if overrides or cards require reading its events."""
    needs_cards = listing.events and any("fair_play" in stage.tiebreaks for stage in rules.stages)
    if listing.events and listing.may_have_overrides:
        return None
    match listing.facts:
        case [Result(deleted=False) as result] if not (listing.fixture.deleted or needs_cards):
            return result
    return None


def needs_build(listing: Listing) -> bool:
    """Return whether the final score of `listing` is unknown until all its records are read."""
    return listing.may_have_overrides or find_result(listing) is None


def get_facts(pool: Pool, competition: str) -> CompetitionFacts:
    """Return the rules and deductions that `pool` holds for `competition`."""
    ledger = Ledger(record for record in pool.season_records if record.competition == competition)
    return CompetitionFacts.from_records(competition, ledger.list_effective_records())
