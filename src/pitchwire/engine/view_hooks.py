"""A processor's methods that compute views, and a resumable call of one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
import numpy as np

from pitchwire.channels import format_channel
from pitchwire.processors.base import Processor
from pitchwire.processors.view import Priority, View
from pitchwire.timeline import Timeline

EncodedViews = dict[str, dict[str, bytes]]
"""JSON by template and channel. An absent template was not recomputed, and keeps its views."""
EncodingCache = dict[str, tuple[View, bytes]]
"""The last view of each channel, which is not encoded again if a hook returns the same object."""


class HookDeclaration(NamedTuple):
    """A method of a processor class, and the views that it computes."""

    method: str
    is_for_match: bool
    priority: Priority
    templates: tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class ViewHook:
    """A HookDeclaration of one competition's `processor`."""

    processor: Processor
    method: str
    is_for_match: bool
    priority: Priority
    templates: tuple[str, ...]


def list_hook_declarations(processor: type[Processor]) -> list[HookDeclaration]:
    """Return the hooks of `processor`. Raises ValueError if one's views do not belong together."""
    views_by_method: dict[str, list[type[View]]] = {
        name: []
        for name in ("match_views", "season_views")
        if getattr(processor, name) is not getattr(Processor, name)
    }
    # Through the bases too, so that an override need not repeat the decorator.
    methods_by_view = {
        view: name
        for cls in reversed(processor.__mro__)
        for name, attribute in vars(cls).items()
        for view in getattr(attribute, "computed_views", ())
    }
    if undeclared := methods_by_view.keys() - set(processor.views):
        raise ValueError(f"{min(view.__name__ for view in undeclared)} is not among its `views`")
    for view in processor.views:
        default_method = "match_views" if _is_match_view(view) else "season_views"
        views_by_method.setdefault(methods_by_view.get(view, default_method), []).append(view)
    return [_declare_hook(*entry) for entry in views_by_method.items()]


def _declare_hook(method: str, views: list[type[View]]) -> HookDeclaration:
    kinds = {(_is_match_view(view), Priority(view.priority)) for view in views}
    if len(kinds) > 1:
        names = ", ".join(view.__name__ for view in views)
        raise ValueError(
            f"the views of `{method}` ({names}) differ in priority or scope: compute each kind in "
            "a method of its own, decorated with `@computes`"
        )
    is_for_match, priority = kinds.pop() if kinds else (method == "match_views", Priority.BATCH)
    return HookDeclaration(method, is_for_match, priority, tuple(view.channel for view in views))


def _is_match_view(view: type[View]) -> bool:
    return view.channel.startswith("match/")


class HookCall:
    """One call of `hook` with `argument`, for the match or WHOLE_SEASON that `scope` names."""

    __slots__ = (
        *("_cache", "_competition", "_iterator"),
        *("argument", "hook", "is_finished", "scope", "views"),
    )

    def __init__(
        self, hook: ViewHook, argument: object, competition: str, scope: str, cache: EncodingCache
    ) -> None:
        self.hook = hook
        self.argument = argument
        self.scope = scope
        self.views: EncodedViews = {}
        """Those yielded so far. Once finished, it also has the templates that have no view."""
        self.is_finished = False
        self._competition = competition
        self._cache = cache
        self._iterator: Iterator[View | None] | None = None

    def run_step(self) -> bool:
        """Run the hook until it yields None or returns. Return whether it has returned."""
        hook = self.hook
        views = self.views
        if self._iterator is None:
            self._iterator = iter(getattr(hook.processor, hook.method)(self.argument))
        for view in self._iterator:
            if view is None:
                return False
            template = getattr(view, "channel", "")
            if template not in hook.templates:
                raise TypeError(f"{type(view).__name__} is not among its `views` for {hook.method}")
            name = self.scope or getattr(view, "team", "")
            channel = format_channel(template, self._competition, name)
            if (cached := self._cache.get(channel)) is None or cached[0] is not view:
                cached = self._cache[channel] = view, _encode(view)
            views.setdefault(template, {})[channel] = cached[1]
        for template in hook.templates:
            views.setdefault(template, {})
        self.is_finished = True
        return True


def _convert_value(value: object) -> Any:
    if type(value) is Timeline:
        return value.encode()
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a view cannot hold a {type(value).__name__}")


_encode = msgspec.json.Encoder(enc_hook=_convert_value).encode
