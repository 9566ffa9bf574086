"""Resolves a partial name to a team, player or match, or suggests the closest ones."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple, TypeVar

from rapidfuzz import fuzz, process

from pitchwire.errors import InvalidArgumentError, NotFoundError
from pitchwire.name_similarity import is_informal_name, to_slug

T = TypeVar("T")
_MAX_SUGGESTIONS = 3
_MAX_LISTED_CANDIDATES = 8
_ASCII_REPLACEMENTS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "þ": "th"}  # noqa: RUF001
)
"""Letters that have no accent to drop."""
_NICKNAME_PREFIX_LENGTH = 3
"""Danny shares this many first letters with Daniel."""


class PlayerNames(NamedTuple):
    """The id, names and teams by which a player can be looked up."""

    id: str | None
    names: Collection[str]
    full_names: Collection[str]
    teams: Collection[str]


def find_by_name(kind: str, name: str, values_by_label: Mapping[str, T]) -> T:
    """Return the value whose label equals `name`, or else contains its tokens or their prefixes.

    `kind` names the type of value in errors. Raises `PitchwireError` unless exactly one matches.
    """
    if name in values_by_label:
        return values_by_label[name]
    tokens = _split_tokens(name)
    labels = {label: _build_search_text(label) for label in sorted(values_by_label)}
    candidates = (
        [label for label, text in labels.items() if text == _build_search_text(name)]
        or [label for label, text in labels.items() if _contains_tokens(text, tokens)]
        or [label for label, text in labels.items() if _contains_tokens(text, tokens, ending="")]
        or [label for label in labels if kind == "team" and is_informal_name(name, label)]
    )
    return values_by_label[_require_single_candidate(kind, name, candidates, labels)]


def find_player(name: str, players: Mapping[str, PlayerNames]) -> str:
    """Return the label in `players` that best matches `name`, which may include a team or the id.

    Raises `PitchwireError` unless exactly one matches.
    """
    if name in players:
        return name
    rule_results = {
        label: list(_evaluate_match_rules(name, label, players[label])) for label in sorted(players)
    }
    best_rule = min(
        (results.index(True) for results in rule_results.values() if any(results)), default=None
    )
    candidates = [
        label
        for label, results in rule_results.items()
        if best_rule is not None and results[best_rule]
    ]
    texts = {
        label: _build_search_text(label, *sorted(players[label].full_names))
        for label in rule_results
    }
    return _require_single_candidate("player", name, candidates, texts)


def _evaluate_match_rules(name: str, label: str, player: PlayerNames) -> Iterator[bool]:
    """Yield whether `name` satisfies each matching rule, the strictest first."""
    tokens = _split_tokens(name)
    names = [*player.names, *player.full_names]
    short_text = _build_search_text(label, *player.names, *player.teams, player.id or "")
    full_text = short_text + _build_search_text(*player.full_names)
    yield name == player.id or _build_search_text(name) in map(_build_search_text, names)
    yield _contains_tokens(short_text, tokens)
    yield _contains_tokens(full_text, tokens)
    yield _contains_tokens(full_text, tokens, ending="")
    # What is left is a first name that the files give only as an initial, or in a longer form.
    first, *rest = tokens or [""]
    has_surname = any(
        _contains_tokens(_build_search_text(*names), [word]) for word in rest if len(word) > 1
    )
    prefixes = (
        [
            token[:_NICKNAME_PREFIX_LENGTH]
            for full in player.full_names
            for token in _split_tokens(full)[:1]
        ]
        if player.full_names
        else [
            token for short in player.names for token in _split_tokens(short)[:1] if len(token) == 1
        ]
    )
    yield has_surname and _contains_tokens(full_text, rest) and first.startswith(tuple(prefixes))


def _split_tokens(name: str) -> list[str]:
    """Split `name` into slugs. A date stays one token, or its day could match a month."""
    return [*filter(None, (to_slug(word).translate(_ASCII_REPLACEMENTS) for word in name.split()))]


def _build_search_text(*names: str) -> str:
    return f"-{'-'.join(word for name in names for word in _split_tokens(name))}-"


def _contains_tokens(text: str, tokens: list[str], ending: str = "-") -> bool:
    return all(f"-{token}{ending}" in text for token in tokens)


def _require_single_candidate(
    kind: str, name: str, candidates: list[str], texts: Mapping[str, str]
) -> str:
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        suffix = (
            f" and {len(candidates) - _MAX_LISTED_CANDIDATES} more"
            if len(candidates) > _MAX_LISTED_CANDIDATES
            else ""
        )
        raise InvalidArgumentError(
            f"{name!r} is ambiguous: it could be "
            f"{'; '.join(candidates[:_MAX_LISTED_CANDIDATES])}{suffix}"
        )
    suggestions = process.extract(
        to_slug(name), texts, scorer=fuzz.partial_ratio, limit=_MAX_SUGGESTIONS
    )
    hint = (
        f"; the closest are {'; '.join(label for *_, label in suggestions)}" if suggestions else ""
    )
    raise NotFoundError(f"no {kind} in these files is called {name!r}{hint}")
