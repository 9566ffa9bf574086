"""Computes a competition's season views: in the batch, or as tasks."""

from collections.abc import Iterator
from functools import cache

from pitchwire.engine.processor_runner import ProcessorRunner
from pitchwire.engine.published_views import PublishedViews
from pitchwire.engine.task_queue import TaskKey, TaskPriority, TaskQueue
from pitchwire.engine.view_hooks import EncodedViews, EncodingCache, HookCall, ViewHook
from pitchwire.football.competition.definition import CompetitionFacts
from pitchwire.football.match import Change
from pitchwire.processors.base import Dependency
from pitchwire.processors.view import Priority
from pitchwire.records import WHOLE_SEASON

SEASON_VIEWS_TASK = "season_views"
"""The kind of a task whose subject is a season hook."""


class SeasonViewUpdater:
    """Runs the season hooks of `runner` with `facts`, which the engine keeps current."""

    def __init__(
        self,
        facts: CompetitionFacts,
        runner: ProcessorRunner,
        published: PublishedViews,
        tasks: TaskQueue,
    ) -> None:
        self.facts = facts
        self._runner = runner
        self._published = published
        self._tasks = tasks
        self._encoding_cache: EncodingCache = {}
        self._corrected_hooks: set[ViewHook] = set()
        """Those whose next views follow from a correction."""
        hooks = runner.season_hooks
        self.may_read_history = any(
            hook.priority == Priority.HIGH
            or Dependency.FOLLOWED_MATCHES in hook.processor.depends_on
            for hook in hooks
        )
        """Whether a view may need the history sources even if no match has events."""
        self._list_triggered = cache(
            lambda change: [
                hook
                for hook in hooks
                if hook.priority < Priority.LOW and hook.processor.wakes_on & change
            ]
        )

    def update(self, change: Change, correction: bool, has_status_changed: bool) -> None:
        """Publish the batch's views after `change`, and enqueue those of high priority."""
        for hook in self._list_triggered(change):
            if hook.priority == Priority.BATCH:
                views = self._runner.run_all_steps(self._create_call(hook))
                self._published.replace(WHOLE_SEASON, views, correction)
            else:
                priority = TaskPriority.LIVE if has_status_changed else TaskPriority.REFRESH
                self._enqueue_hook(hook, priority)
                if correction:
                    self._corrected_hooks.add(hook)

    def enqueue_hooks(self, *priorities: Priority) -> None:
        """Enqueue the hooks that have one of `priorities`."""
        for hook in self._runner.season_hooks:
            if hook.priority in priorities:
                is_low = hook.priority == Priority.LOW
                self._enqueue_hook(hook, TaskPriority.SEASON if is_low else TaskPriority.REFRESH)

    def run_hook(self, hook: ViewHook) -> Iterator[None]:
        """Run `hook` in steps, and publish its views."""
        correction = hook in self._corrected_hooks
        call = self._create_call(hook)
        while not self._runner.run_step(call):
            yield
        self._corrected_hooks.discard(hook)
        views = call.views
        # The processor's other views may repeat these values, as the table does the forecast's.
        for other in self._runner.season_hooks:
            is_sibling = other.processor is hook.processor and other is not hook
            if is_sibling and other.priority == Priority.BATCH:
                views |= self._runner.run_all_steps(self._create_call(other))
        self._published.replace(WHOLE_SEASON, views, correction)

    def compute_live_views(self) -> EncodedViews:
        """Return the views that are not of low priority, without publishing them."""
        views: EncodedViews = {}
        hooks = self._list_triggered(Change.EVERYTHING)
        for hook in sorted(hooks, key=lambda hook: -hook.priority):
            views |= self._runner.run_all_steps(self._create_call(hook))
        return views

    def _enqueue_hook(self, hook: ViewHook, priority: TaskPriority) -> None:
        self._tasks.put(TaskKey(self.facts.competition, SEASON_VIEWS_TASK, hook), priority)

    def _create_call(self, hook: ViewHook) -> HookCall:
        # The views of low priority are megabytes, and are seldom recomputed.
        encoding_cache = {} if hook.priority == Priority.LOW else self._encoding_cache
        return self._runner.create_call(hook, self.facts, WHOLE_SEASON, encoding_cache)
