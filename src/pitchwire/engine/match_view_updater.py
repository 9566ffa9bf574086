"""Computes a competition's match views: in the batch, or as tasks."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial

from pitchwire.engine.processor_runner import Invalidations
from pitchwire.engine.published_views import PublishedViews
from pitchwire.engine.season_index import SeasonIndex
from pitchwire.engine.task_queue import TaskKey, TaskPriority, TaskQueue
from pitchwire.engine.view_hooks import EncodedViews, HookCall, ViewHook
from pitchwire.football.match import BASELINE_GAP_SECONDS, Change, Match
from pitchwire.processors.base import Processor
from pitchwire.processors.view import Priority

TIMELINES_TASK = "timelines"
"""The kind of a task whose subject is a live match's id."""
STALE_MATCHES_TASK = "stale_matches"
PRECOMPUTATION_TASK = "precomputation"

_STATUS_OR_INCIDENT = Change.STATUS | Change.INCIDENT
_NO_PROCESSORS = frozenset[Processor]()


class MatchViewUpdater:
    """Runs the match hooks of `season`, and tracks the matches whose views are out of date.

    With `precompute_inline`, a hook's steps all run at once, instead of in the background.
    """

    def __init__(
        self,
        season: SeasonIndex,
        published: PublishedViews,
        tasks: TaskQueue,
        precompute_inline: bool,
    ) -> None:
        self._season = season
        self._runner = season.processors
        self._published = published
        self._tasks = tasks
        self._precompute_inline = precompute_inline
        self.stale: dict[str, frozenset[Processor]] = {}
        """By match: the processors whose inputs from other matches have changed."""
        self._deferred: dict[str, set[ViewHook]] = {}
        """By live match: the hooks of high priority that its records have triggered."""
        self._unfinished: dict[str, dict[ViewHook, bool]] = {}
        """By match: the hooks with steps left or low priority, and whether each is a correction."""
        self._suspended_calls: dict[str, HookCall] = {}
        """By match: the unfinished hook that a task is running. It keeps its match in memory."""
        hooks = self._runner.match_hooks
        self._split_triggered = cache(partial(_split_triggered_hooks, hooks))
        self._processors = {hook.processor for hook in hooks}

    @property
    def has_outdated_past(self) -> bool:
        """Whether a match that is not live is out of date. A restore recomputes live matches."""
        if not (self.stale or self._unfinished):
            return False
        statuses = map(self._season.statuses.__getitem__, (*self.stale, *self._unfinished))
        return any(status.is_over or not status.has_started for status in statuses)

    def update(
        self, match: Match, change: Change, correction: bool, forced: frozenset[Processor]
    ) -> None:
        """Compute or defer the views of `match` that `change` triggers, and those of `forced`."""
        status = self._season.statuses[match.id]
        is_routine = not (change & _STATUS_OR_INCIDENT or correction)
        can_defer = is_routine and status.has_started and not status.is_over
        hooks, deferred = self._split_triggered(change, forced, can_defer)
        if deferred:
            self._deferred.setdefault(match.id, set()).update(deferred)
            self._tasks.put(self._create_key(TIMELINES_TASK, match.id), TaskPriority.LIVE)
        elif not can_defer and (pending := self._deferred.pop(match.id, None)):
            self._tasks.discard(self._create_key(TIMELINES_TASK, match.id))
            hooks = self._sort_hooks(pending.union(hooks))
        # With no new records, the last views are better than provisional ones.
        self._run_hooks(match, hooks, correction, publish_provisional=bool(change))

    def run_deferred_hooks(self, match_id: str) -> None:
        """Publish the views of `match_id` that `update` has deferred."""
        hooks = self._sort_hooks(self._deferred.pop(match_id))
        if match := self._season.get_match(match_id):
            self._run_hooks(match, hooks, False)

    def run_precomputation(self) -> Iterator[None]:
        """Run the unfinished hooks of every match, step by step."""
        while self._unfinished:
            self.run_unfinished_step(self.select_next_match(self._unfinished))
            yield

    def run_unfinished_step(self, match_id: str) -> bool:
        """Run a step of an unfinished hook of `match_id`. Return whether there was one."""
        if not (hooks := self._unfinished.get(match_id)):
            return False
        if not (call := self._suspended_calls.get(match_id)):
            if not (match := self._season.get_match(match_id)):
                self.cancel_hooks(match_id)
                return False
            call = self._suspended_calls[match_id] = self._create_call(next(iter(hooks)), match)
        if self._runner.run_step(call):
            self._published.replace(match_id, call.views, hooks[call.hook])
            self._mark_finished(match_id, call.hook)
        return True

    def compute_views(self, match: Match) -> EncodedViews:
        """Return all the views of `match`, without publishing them."""
        views: EncodedViews = {}
        for hook in self._runner.match_hooks:
            views |= self._runner.run_all_steps(self._create_call(hook, match))
        return views

    def cancel_hooks(self, match_id: str) -> None:
        """Cancel the deferred and unfinished hooks of `match_id`, which has no usable match."""
        self._deferred.pop(match_id, None)
        self._tasks.discard(self._create_key(TIMELINES_TASK, match_id))
        self._unfinished.pop(match_id, None)
        self._suspended_calls.pop(match_id, None)

    def mark_stale(self, match_ids: Iterable[str], processors: frozenset[Processor]) -> None:
        """Enqueue the recomputation of `match_ids` by `processors`."""
        for match_id in match_ids:
            self.stale[match_id] = processors | self.stale.get(match_id, _NO_PROCESSORS)
            self._tasks.put(self._create_key(STALE_MATCHES_TASK), TaskPriority.STALE_MATCHES)

    def invalidate_matches_after(
        self, kickoff: float, invalidations: Invalidations, source_match_id: str = ""
    ) -> None:
        """Mark as stale the matches whose baselines include a match that began at `kickoff`."""
        if not invalidations:
            return
        for match_id, status in self._season.statuses.items():
            if (
                status.has_started
                and status.kickoff >= kickoff + BASELINE_GAP_SECONDS
                and match_id != source_match_id
            ):
                affected = frozenset(
                    processor
                    for processor, teams in invalidations.items()
                    if isinstance(teams, bool)
                    or not teams.isdisjoint((status.fixture.home, status.fixture.away))
                )
                if not self._processors.isdisjoint(affected):
                    self.mark_stale([match_id], affected)

    def select_next_match(self, pending: Mapping[str, object]) -> str:
        """Return the key of `pending` to compute first: live, then in the order of kick-off.

        History is cheapest to compute in that order.
        """
        statuses = self._season.statuses
        return min(pending, key=lambda key: (statuses[key].is_over, statuses[key].kickoff, key))

    def _run_hooks(
        self,
        match: Match,
        hooks: list[ViewHook],
        correction: bool,
        *,
        publish_provisional: bool = True,
    ) -> None:
        runner = self._runner
        views: EncodedViews = {}
        for hook in hooks:
            if self._unfinished:  # It starts again, so that no outdated view follows the new ones.
                self._mark_finished(match.id, hook)
            call = self._create_call(hook, match)
            if self._precompute_inline:
                runner.run_all_steps(call)
            elif hook.priority == Priority.LOW or not runner.run_step(call):
                is_correction = correction and not (publish_provisional and call.views)
                self._unfinished.setdefault(match.id, {})[hook] = is_correction
                self._tasks.put(self._create_key(PRECOMPUTATION_TASK), TaskPriority.PRECOMPUTATION)
            if call.is_finished or publish_provisional:
                views |= call.views
        self._published.replace(match.id, views, correction)

    def _mark_finished(self, match_id: str, hook: ViewHook) -> None:
        if hook in (hooks := self._unfinished.get(match_id, {})):
            del hooks[hook]
            if not hooks:
                del self._unfinished[match_id]
            if (call := self._suspended_calls.get(match_id)) and call.hook is hook:
                del self._suspended_calls[match_id]

    def _sort_hooks(self, hooks: set[ViewHook]) -> list[ViewHook]:
        return [hook for hook in self._runner.match_hooks if hook in hooks]

    def _create_call(self, hook: ViewHook, match: Match) -> HookCall:
        return self._runner.create_call(hook, match, match.id, match.memo(HookCall, dict))

    def _create_key(self, kind: str, match_id: str | None = None) -> TaskKey:
        return TaskKey(self._season.competition, kind, match_id)


def _split_triggered_hooks(
    hooks: list[ViewHook], change: Change, forced: frozenset[Processor], can_defer: bool
) -> tuple[list[ViewHook], list[ViewHook]]:
    """Return the `hooks` that `change` or `forced` triggers: those to run now, and to defer."""
    triggered = [
        hook for hook in hooks if hook.processor.wakes_on & change or hook.processor in forced
    ]
    deferred = [hook for hook in triggered if can_defer and hook.priority == Priority.HIGH]
    return [hook for hook in triggered if hook not in deferred], deferred
