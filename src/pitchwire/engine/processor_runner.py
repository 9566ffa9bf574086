"""Calls processors, and isolates their exceptions."""

from collections.abc import Callable, Set
from functools import cache
from types import FrameType
from typing import Any, TypeVar

from pitchwire.analytics.pricing.ratings import RatingEstimator
from pitchwire.engine.error_registry import ErrorRegistry, Operation, ProcessorTimeoutError
from pitchwire.engine.processor_registry import ProcessorRegistry
from pitchwire.engine.processor_timeouts import ProcessorCall, is_disabled
from pitchwire.engine.view_hooks import EncodedViews, EncodingCache, HookCall, ViewHook
from pitchwire.football.match import Change, Match
from pitchwire.processors.base import Dependency, Processor
from pitchwire.processors.settings import Settings
from pitchwire.records import WHOLE_SEASON

P = TypeVar("P", bound=Processor)
Invalidations = dict[Processor, bool | Set[str]]
"""By processor, which later matches' views are stale: all (True), or those of these teams."""


class ProcessorRunner:
    """Runs one competition's processors. An exception in one does not stop the others."""

    def __init__(
        self,
        competition: str,
        registry: ProcessorRegistry,
        errors: ErrorRegistry,
    ) -> None:
        self._competition = competition
        self.ratings = RatingEstimator(registry.settings.inplay_model)
        self._errors = errors
        self._timed_out_calls = registry.timed_out_calls
        instances = [self._create_processor(cls, registry.settings) for cls in registry.processors]
        self._processors = processors = [instance for instance in instances if instance is not None]
        self.all_processors = frozenset(processors)
        hooks = [
            ViewHook(processor, *declaration)
            for processor in processors
            for declaration in registry.hooks[type(processor)]
        ]
        self.match_hooks = [hook for hook in hooks if hook.is_for_match]
        self.season_hooks = [hook for hook in hooks if not hook.is_for_match]
        summarizers = [
            processor for processor in processors if type(processor) in registry.summary_types
        ]
        self._get_summarizers = cache(
            lambda change: [processor for processor in summarizers if processor.wakes_on & change]
        )

    def find_processor(self, processor_type: type[P]) -> P:
        """Return the instance of `processor_type`. Raises StopIteration if there is none."""
        return next(
            processor for processor in self._processors if isinstance(processor, processor_type)
        )

    def list_summarizers(self, change: Change = Change.EVERYTHING) -> list[Processor]:
        """Return the processors that summarize matches, and that `change` triggers."""
        return self._get_summarizers(change)

    def summarize_match(
        self,
        processor: Processor,
        match: Match,
        scope: str,
        accept: Callable[[Processor, Any], None],
    ) -> bool:
        """Call `accept` with `processor` and its summary of `match`.

        Return False if either raises. The error is then listed under `scope`.
        """

        def summarize() -> bool:
            accept(processor, processor.summarize_match(match))
            return True

        level = match.xg_level
        if Dependency.FOLLOWED_MATCHES in processor.depends_on:
            match.xg_level = 1.0  # A follower does not know the level in the match's competition.
        has_succeeded = self._call_guarded(processor, "summarize_match", scope, summarize)
        match.xg_level = level
        if not has_succeeded:
            match.clear_memos()  # They may be partially updated.
        return bool(has_succeeded)

    def clear_errors(self, scope: str) -> None:
        """Stop listing the processors' errors under `scope`, a match that was removed."""
        names = {type(processor).__name__ for processor in self._processors}
        for operation in list(self._errors.descriptions):
            if operation.match == scope and operation.component in names:
                self._errors.clear_error(operation)

    def invalidate_dependents(self, dependency: Dependency) -> Invalidations:
        """Return the invalidation of all later views of the processors with `dependency`."""
        return {
            processor: True for processor in self._processors if processor.depends_on & dependency
        }

    def create_call(
        self, hook: ViewHook, argument: object, scope: str, cache: EncodingCache
    ) -> HookCall:
        """Return a call of `hook` with `argument`, the match or the facts that `scope` names."""
        return HookCall(hook, argument, self._competition, scope, cache)

    def run_step(self, call: HookCall) -> bool:
        """Run a step of `call`, and return whether it has finished. An error leaves it no views."""
        hook = call.hook
        if self._call_guarded(hook.processor, hook.method, call.scope, call.run_step) is None:
            call.views = {}
            call.is_finished = True
            if isinstance(call.argument, Match):
                call.argument.clear_memos()  # They may be partially updated.
        return call.is_finished

    def run_all_steps(self, call: HookCall) -> EncodedViews:
        """Finish `call`, and return its views."""
        while not self.run_step(call):
            pass
        return call.views

    def _create_processor(self, cls: type[Processor], settings: Settings) -> Processor | None:
        call = ProcessorCall(cls.__name__, "__init__", self._competition, WHOLE_SEASON)
        try:
            if is_disabled(call, self._timed_out_calls):
                raise ProcessorTimeoutError
            processor = cls(settings)
            # A subclass's `__init__` need not call ours.
            vars(processor).setdefault("settings", settings)
            processor.team_ratings = self.ratings
            return processor
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._errors.record_error(Operation(call.processor, call.match, call.method), error)
            return None

    def _call_guarded(
        self, processor: Processor, method: str, scope: str, run_step: Callable[[], bool]
    ) -> bool | None:
        """Return the result of `run_step`: whether `method` has finished. None if it raises."""
        try:
            if self._timed_out_calls:
                call = ProcessorCall(type(processor).__name__, method, self._competition, scope)
                if is_disabled(call, self._timed_out_calls):
                    raise ProcessorTimeoutError
            is_finished = run_step()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # Such as the SystemExit of `sys.exit`.
            self._errors.record_error(Operation(type(processor).__name__, scope, method), error)
            return None
        if is_finished and self._errors.descriptions:
            self._errors.clear_error(Operation(type(processor).__name__, scope, method))
        return is_finished


def get_processor_call(frame: FrameType) -> ProcessorCall | None:
    """Return the processor call that the stack `frame` is making, or None if it makes none.

    A watchdog samples the stack with this, so that calls need not announce themselves.
    """
    if frame.f_code is ProcessorRunner._create_processor.__code__:
        calls = (value for value in frame.f_locals.values() if isinstance(value, ProcessorCall))
        return next(calls, None)
    if frame.f_code is not ProcessorRunner._call_guarded.__code__:
        return None
    # By position, so that renaming a parameter cannot disable the watchdog.
    variables = frame.f_locals
    arguments = [variables[name] for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]]
    runner: ProcessorRunner
    runner, processor, method, scope, _ = arguments
    return ProcessorCall(type(processor).__name__, method, runner._competition, scope)
