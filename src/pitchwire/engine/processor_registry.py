"""The processors that a runner uses, the views that they declare, and their fingerprint."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, get_type_hints

import msgspec

from pitchwire import plugins
from pitchwire.engine.error_view import Faults
from pitchwire.engine.fingerprints import compute_fingerprint
from pitchwire.engine.processor_timeouts import ProcessorCall
from pitchwire.engine.view_hooks import HookDeclaration, list_hook_declarations
from pitchwire.errors import ConfigurationError
from pitchwire.packing import create_decoder
from pitchwire.processors.base import Processor
from pitchwire.processors.settings import Settings
from pitchwire.processors.view import View

_UPGRADE_STEPS = {
    ("remember", "forget", "inherit", "disinherit"): (
        "replace them with `summarize_match(self, match) -> YourSummary | None`, and read the "
        "summaries from `self.summaries`. For followed competitions, add "
        "`Dependency.FOLLOWED_MATCHES` to `depends_on`, and read `self.followed_summaries`"
    ),
    ("prompt_views", "idle_views"): (
        "set `priority = Priority.HIGH` on the view in place of `prompt`, or `Priority.LOW` in "
        "place of `idle`, and return it from `season_views` or from a method decorated with "
        "`@computes(YourView)`. In place of `prepare`, `yield` between the steps"
    ),
    ("groundwork",): "run the steps in `match_views`, with a bare `yield` before each",
}
"""By the hooks that the engine no longer calls."""
_TEMPLATE = re.compile(
    r"(match/{competition}/{match}|team/{competition}/{team}|league/{competition})/[\w-]+"
    r"|competition/{competition}"
)


class ProcessorRegistry:
    """Processor classes and settings; by default, all installed ones with the shipped models.

    Raises PitchwireError for an invalid processor, so that it fails at startup and not on the first
    record.
    """

    def __init__(
        self, processors: Sequence[type[Processor]] = (), settings: Settings | None = None
    ) -> None:
        self.processors = processors or [
            *map(plugins.load_plugin, plugins.list_entry_points("processors"))
        ]
        self.settings = settings or Settings()
        self.views: dict[str, type[View]] = {Faults.channel: Faults}
        """By the templates of their channels."""
        self.hooks: dict[type[Processor], list[HookDeclaration]] = {}
        self.summary_types: dict[type[Processor], Any] = {}
        """The return type of `summarize_match`, for each processor that overrides it."""
        self.timed_out_calls: list[ProcessorCall] = []
        """Filled by the runner's watchdog, as the engine has no clock."""
        for processor in self.processors:
            try:
                self._register_processor(processor)
            except (Exception, SystemExit) as error:
                raise ConfigurationError(
                    f"cannot use the processor {processor!r}: {error}"
                ) from error

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the settings, the models, and the code that the views depend on."""
        modules = ["pitchwire.engine.engine", *(cls.__module__ for cls in self.processors)]
        names = " ".join(sorted(map(_format_qualified_name, self.processors)))
        return compute_fingerprint(modules, names.encode(), *self._encoded_settings.values())

    @cached_property
    def summary_fingerprint(self) -> str:
        """A hash of the code and the model that make the engine's part of a match's summaries."""
        modules = ["pitchwire.engine.season_index"]
        return compute_fingerprint(modules, self._encoded_settings["model"])

    @cached_property
    def processor_fingerprints(self) -> dict[type[Processor], str]:
        """By processor, a hash of the code and settings that make its summaries."""
        return {
            cls: compute_fingerprint(
                [cls.__module__, Processor.__module__],
                _format_qualified_name(cls).encode(),
                *(self._encoded_settings[name] for name in cls.summary_settings),
            )
            for cls in self.processors
        }

    @cached_property
    def _encoded_settings(self) -> dict[str, bytes]:
        fields = msgspec.structs.asdict(self.settings)
        return {name: msgspec.json.encode(value) for name, value in fields.items()}

    def _register_processor(self, processor: type[Processor]) -> None:
        if not issubclass(processor, Processor):
            raise TypeError("expected a subclass of Processor")
        for hooks, upgrade_step in _UPGRADE_STEPS.items():
            if removed := [f"`{name}`" for name in hooks if hasattr(processor, name)]:
                raise TypeError(f"the engine no longer calls {', '.join(removed)}: {upgrade_step}")
        if unknown := set(processor.summary_settings) - set(Settings.__struct_fields__):
            raise ValueError(f"`summary_settings` names {min(unknown)!r}, which is not a setting")
        if processor.summarize_match is not Processor.summarize_match:
            self.summary_types[processor] = _get_summary_type(processor)
        processor(self.settings)
        for view in processor.views:
            if not _TEMPLATE.fullmatch(view.channel):
                raise ValueError(
                    f"channel {view.channel!r} matches none of the patterns that View.channel lists"
                )
            if "{team}" in view.channel and "team" not in view.__struct_fields__:
                raise ValueError(f"{view.__name__} needs a `team` field")
            if view.channel in self.views:
                raise ValueError(
                    f"channel {view.channel} is already registered by {self.views[view.channel]!r}"
                )
            self.views[view.channel] = view
        self.hooks[processor] = list_hook_declarations(processor)


def _get_summary_type(processor: type[Processor]) -> Any:
    summary_type = get_type_hints(processor.summarize_match).get("return", Any)
    if summary_type is Any:
        raise TypeError("`summarize_match` needs a return annotation, to decode stored summaries")
    create_decoder(summary_type)  # Raises TypeError for an unsupported type.
    return summary_type


def _format_qualified_name(processor: type[Processor]) -> str:
    return f"{processor.__module__}.{processor.__qualname__}"
