"""Streams records from a directory of providers' files that are rewritten during a match."""

from collections.abc import Collection
from hashlib import sha256
from pathlib import Path
from threading import Event

from platformdirs import user_state_path

from pitchwire.errors import InvalidArgumentError, NotFoundError, PitchwireError
from pitchwire.producers.feeds.delivery import Warn
from pitchwire.producers.feeds.directory_snapshot import DirectoryMirror
from pitchwire.producers.feeds.session import FeedSession
from pitchwire.producers.listing import UNDATED, Listing
from pitchwire.producers.pool import Options, Pool
from pitchwire.producers.readers.event_data import get_undated_competition
from pitchwire.producers.readers.tables import actions
from pitchwire.records import WHOLE_SEASON, Action, Clock, Fixture, MatchRecord, Result


class DirectoryFeed:
    """Rereads a directory whenever it changes, and sends what is new, edited or deleted."""

    def __init__(
        self,
        directory: Path,
        session: FeedSession,
        warn: Warn,
        state_directory: Path,
        options: Options | None = None,
    ) -> None:
        """`state_directory` is the result of `resolve_state_directory`."""
        self._reconciler = session.reconciler
        self._status = session.status
        self._warn = warn
        self._options = options
        self._mirror = DirectoryMirror(directory, state_directory, options)
        self._warned: set[str] = set()
        self.failures: list[str] = []
        """The files that could not be read at the last attempt."""

    @property
    def incomplete_files(self) -> list[str]:
        return list(self._mirror.incomplete_files.values())

    def start(self) -> None:
        """Send what has changed since the last run, and whatever the store lacks."""
        self._mirror.refresh()
        self._publish()
        self._reconciler.reconcile(is_complete=True)
        self._reconciler.prune_dropped()
        self._update_status(self.incomplete_files)

    def poll(self) -> None:
        """Check the directory once, and send any changes."""
        if self._mirror.refresh():
            self._publish()
        self._discard_obsolete_failures()

    def watch(self, stop: Event | None = None) -> None:
        """Poll until `stop` is set: on each change, and every second for network drives."""
        import watchfiles

        previously_incomplete: set[str] = set()
        for changed in watchfiles.watch(
            self._mirror.source,
            watch_filter=None,
            debounce=200,
            step=20,
            rust_timeout=1000,
            yield_on_timeout=True,
            stop_event=stop,
        ):
            self.poll()
            if not changed:
                # A half-written file is normal, so warn only if it stays so for a second.
                stalled = previously_incomplete & {*self.incomplete_files}
                self._warn_once([f"{line}; waiting for it" for line in stalled])
                self._update_status(stalled)
                previously_incomplete = set(self.incomplete_files)

    def _update_status(self, stalled: Collection[str]) -> None:
        """Only a count is reported, because a reader's message may quote the file's content."""
        if not self._mirror.is_listable:
            self._status.set_error("the directory cannot be listed")
        elif error_count := len(self.failures) + len(stalled):
            self._status.set_error(f"unreadable files: {error_count}; the feed's log names them")
        else:
            self._status.set_error(None)

    def _publish(self) -> None:
        if not self._mirror.present:
            return
        try:
            pool = Pool(self._mirror.copies, self._options)
        except PitchwireError as error:
            self.failures = [str(error)]
        else:
            self._send(pool)
            self.failures = pool.notes.failures
            self._warn_once(pool.notes.lines())
        self._discard_obsolete_failures()
        self._warn_once(self.failures)

    def _discard_obsolete_failures(self) -> None:
        is_obsolete = self._mirror.is_about_removed_file
        self.failures = [line for line in self.failures if not is_obsolete(line)]

    def _send(self, pool: Pool) -> None:
        reconciler = self._reconciler
        delivered = {
            (listing.fixture.competition, listing.fixture.match) for listing in pool.listings
        }
        delivered |= {(record.competition, WHOLE_SEASON) for record in pool.season_records}
        reconciler.retain_delivered(delivered)
        for competition in dict.fromkeys(record.competition for record in pool.season_records):
            rules = [record for record in pool.season_records if record.competition == competition]
            reconciler.send(reconciler.revise_match(rules))
        for listing in pool.listings:
            if records := _select_confirmed_records(listing):
                reconciler.send(reconciler.revise_match(records))
                self._withdraw_undated_copy(listing.fixture)

    def _withdraw_undated_copy(self, fixture: Fixture) -> None:
        """Events that came before their match list were sent under another competition."""
        if not fixture.source or fixture.kickoff == UNDATED:
            return
        key = get_undated_competition(fixture.source), fixture.match
        saved = self._reconciler.get_saved(*key).get(Fixture)
        if isinstance(saved, Fixture) and saved.kickoff == UNDATED:
            self._reconciler.send(self._reconciler.withdraw_match(*key))

    def _warn_once(self, lines: list[str]) -> None:
        for line in lines:
            if line not in self._warned:
                self._warned.add(line)
                self._warn(line.replace(str(self._mirror.copies), str(self._mirror.source)))


def _select_confirmed_records(listing: Listing) -> list[MatchRecord]:
    """Omit the inferred last whistle of a table of actions, which may still be growing."""
    records = listing.records()
    if not actions.is_from_action_table(listing) or any(
        type(record) is Result for record in records
    ):
        return records
    last_period = max((record.period for record in records if type(record) is Action), default=0)
    return [
        record for record in records if not (type(record) is Clock and record.period == last_period)
    ]


def resolve_state_directory(directory: Path, state_directory: Path | None) -> Path:
    """Return `state_directory`, or the default one for the watched `directory`.

    Raises NotFoundError if `directory` does not exist, or InvalidArgumentError if it contains the
    state directory.
    """
    if not directory.is_dir():
        raise NotFoundError(f"{directory}: no such directory")
    name = sha256(bytes(directory.resolve())).hexdigest()[:16]
    state_directory = state_directory or user_state_path("pitchwire") / "watch" / name
    if state_directory.resolve().is_relative_to(directory.resolve()):
        raise InvalidArgumentError(
            f"{state_directory}: the state directory must be outside the watched directory"
        )
    return state_directory
