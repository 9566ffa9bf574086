"""Normalizes one source's stage names before it is joined with others."""

from msgspec.structs import replace

from pitchwire.football.competition.fixtures import get_kickoff_ordinal
from pitchwire.producers.entity_resolution.season_draft import SeasonListings
from pitchwire.producers.stage_inference.labels import parse_stage_label

SECOND_PHASE = "Second phase"
_MIN_PHASE_DAYS = 20


def normalize_stage_names(source: SeasonListings) -> None:
    """Normalize the stages of `source`. "Regular Season" becomes None, as in a list of results."""
    if source.is_records:
        return
    for listing in () if source.is_results else source.listings:
        fixture = listing.fixture
        if fixture.stage or fixture.group:
            label = parse_stage_label(fixture.stage or "", "", "", fixture.group or "")
            listing.fixture = replace(fixture, stage=label.stage, group=label.group)
    _label_second_phase(source)


def _label_second_phase(source: SeasonListings) -> None:
    """Put rounds that restart from 1 without a stage name into a second phase."""
    numbered = [
        entry for entry in source.listings if entry.fixture.round and not entry.fixture.stage
    ]
    first_by_team_round: dict[tuple[str, int | None], tuple[int, str, str]] = {}
    repeats = []
    new_pairing_count = 0
    for listing in sorted(numbered, key=lambda entry: entry.fixture.kickoff):
        fixture = listing.fixture
        meeting = get_kickoff_ordinal(fixture), fixture.home, fixture.away
        first_meetings = [
            first_by_team_round.setdefault((team, fixture.round), meeting) for team in meeting[1:]
        ]
        if all(meeting[0] - earlier[0] > _MIN_PHASE_DAYS for earlier in first_meetings):
            repeats.append(listing)
            new_pairing_count += first_meetings[0][1:] != meeting[1:]
    # A row or two may have the wrong round, and a match that was moved may be listed twice.
    if new_pairing_count < 2 or min(entry.fixture.round or 0 for entry in repeats) > 1:
        return
    repeated_ids = set(map(id, repeats))
    start = get_kickoff_ordinal(repeats[0].fixture)
    last_first_phase_round = max(
        entry.fixture.round or 0 for entry in numbered if get_kickoff_ordinal(entry.fixture) < start
    )
    for listing in numbered:
        is_later = (
            get_kickoff_ordinal(listing.fixture) >= start
            and (listing.fixture.round or 0) > last_first_phase_round
        )
        if id(listing) in repeated_ids or is_later:
            listing.fixture = replace(listing.fixture, stage=SECOND_PHASE)
