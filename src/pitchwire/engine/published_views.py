"""Hashes of a competition's published views, so that only changes are emitted."""

from collections import defaultdict
from collections.abc import Container
from urllib.parse import unquote

from pitchwire import channels
from pitchwire.engine.view_hooks import EncodedViews
from pitchwire.records import WHOLE_SEASON
from pitchwire.state.batch import StoreReader, ViewUpdate


class PublishedViews:
    """Turns views into updates. A `scope` is a match's id, or WHOLE_SEASON for the other views."""

    def __init__(self, competition: str, store: StoreReader) -> None:
        self._competition = competition
        self._store = store
        self.updates: list[ViewUpdate] = []
        """The updates of the current step, which the engine moves to its write batch."""
        self._hashes: dict[str, dict[str, dict[str, int]]] = {}
        """By scope, template and channel."""
        self._unloaded_channels: defaultdict[str, list[str]] = defaultdict(list)
        """By scope. Views are loaded on demand, as a whole season's would block too long."""
        for name in store.list_channels(competition):
            kind, _, *rest = name.split("/")
            self._unloaded_channels[unquote(rest[0]) if kind == "match" else WHOLE_SEASON].append(
                name
            )

    def replace(self, scope: str, encoded_views: EncodedViews, correction: bool) -> None:
        """Add an update for each view of `scope` that `encoded_views` changes or removes."""
        hashes = self._load_hashes(scope)
        for template, views in encoded_views.items():
            previous = hashes.get(template, {})
            hashes[template] = current = {}
            for channel, view in views.items():
                current[channel] = view_hash = hash(view)
                if previous.pop(channel, None) != view_hash:
                    self.updates.append(ViewUpdate(self._competition, channel, view, correction))
            for channel in previous:
                self.updates.append(ViewUpdate(self._competition, channel, None, correction))

    def withdraw(self, scope: str, correction: bool, keep: Container[str] = ()) -> None:
        """Add updates that delete the views of `scope`, except the templates in `keep`."""
        empty_views: EncodedViews = {
            template: {} for template in self._load_hashes(scope) if template not in keep
        }
        self.replace(scope, empty_views, correction)

    def _load_hashes(self, scope: str) -> dict[str, dict[str, int]]:
        if scope not in self._hashes:
            hashes: dict[str, dict[str, int]] = {}
            for update in (
                self._store.read_views(self._unloaded_channels[scope])
                if scope in self._unloaded_channels
                else ()
            ):
                template = channels.derive_template(update.channel)
                hashes.setdefault(template, {})[update.channel] = hash(update.view)
            self._hashes[scope] = hashes
            self._unloaded_channels.pop(scope, None)
        return self._hashes[scope]
