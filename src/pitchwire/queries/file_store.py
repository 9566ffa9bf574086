"""Files as a store, so that an engine can read them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pitchwire.producers.listing import Listing
from pitchwire.records import WHOLE_SEASON, Record, SeasonRecord
from pitchwire.state.batch import PlayedChange, StoredSummary
from pitchwire.state.store import StoredUpdate


class FileStoreReader:
    """A `StoreReader` over `listings` and `season_records`. It has no views and no summaries."""

    def __init__(
        self, listings: Iterable[Listing], season_records: Iterable[SeasonRecord] = ()
    ) -> None:
        self._listings: defaultdict[str, dict[str, Listing]] = defaultdict(dict)
        """By competition and match."""
        for listing in listings:
            self._listings[listing.fixture.competition][listing.fixture.match] = listing
        self._season_records: defaultdict[str, list[Record]] = defaultdict(list)
        for record in season_records:
            self._season_records[record.competition].append(record)

    def list_matches(self, competition: str) -> list[str]:
        season_ids = [WHOLE_SEASON] if self._season_records[competition] else []
        return [*season_ids, *self._listings[competition]]

    def read_records(self, competition: str, match: str) -> list[Record]:
        if match == WHOLE_SEASON:
            return self._season_records[competition]
        return list(self._listings[competition][match].records())

    def list_channels(self, competition: str) -> list[str]:
        return []

    def read_views(self, names: Sequence[str]) -> list[StoredUpdate]:
        return []

    def read_changes(self, competition: str, start: int = 0) -> list[PlayedChange]:
        """Return an entry per match from index `start`, so that a restore is in kick-off order."""
        listings = list(self._listings[competition].items())[start:]
        return [
            PlayedChange(match, listing.fixture.kickoff.timestamp()) for match, listing in listings
        ]

    def read_summaries(self, competition: str) -> dict[str, StoredSummary]:
        return {}

    def read_learned_state(self, competition: str) -> dict[str, bytes]:
        return {}
