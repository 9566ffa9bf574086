"""Mutations that keep a file's syntax valid, so that they reach the code after the decoder."""

import json
import re
from copy import deepcopy

NUMBERS = [0, -1, 1, 2, 5, 6, 0.5, 101, 201, 7201, 10**5]
NUMBERS += [2**31, 2**63, 10**400, 1e308, -1e308, 5e-324]
TEXTS = [
    "", " ", "-", "nan", "inf", "-inf", "1e999", "-5", "0", "1/0", "0/0", "9" * 30, "9" * 5000,
    "²", "٣", "ß", "\0", "\n", "\u200b", "\\u", "\\ud800", "x" * 201, "İ" * 199, "\u0958" * 150,
    " " * 50_000 + "x",
    "(" * 50_000, "1-" * 25_000, "1" * 50_000, "1 " * 25_000, "-" * 50_000,
    "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00",
    "2200-12-31T23:59:59Z", "1850-01-01T00:00:00Z", "0001-01-01", "9999-12-31", "29/02/2000",
    "9999/0000", "0000", "25:61", "00:00+99", "201-0", "1-1 (4-3 pens)", "Round 999", "../x",
]  # fmt: skip
_DIGITS = ["0", "0001", "1849", "1850", "2200", "2201", "9999", "00019999", "9" * 20, "9" * 400]
_VALUES = [*NUMBERS, *TEXTS, None, True, [], {}, [None], [[]], [{}]]
_XML_VALUE = re.compile(r'(?<==")[^"]*|(?<=>)[^<>\n]+(?=<)')
_XML_ELEMENT = re.compile(r'<\w+[^<>]*/>|<(\w+)[^<>]*>[^<>]*</\1>| \w+="[^"]*"')


def mutate_text(text, rng, mutate_bytes):
    """Return `text` with one part changed. `mutate_bytes` is libFuzzer's guided mutator."""

    def mutate_string(original, candidates):
        choice = rng.randrange(6)
        if choice > 3 and (digit_runs := list(re.finditer(r"\d+", original))):
            digit_run = rng.choice([digit_runs[0], rng.choice(digit_runs)])
            return original[: digit_run.start()] + rng.choice(_DIGITS) + original[digit_run.end() :]
        if choice in (0, 4, 5):
            return mutate_bytes(original.encode(errors="replace")).decode(errors="replace")
        return str(rng.choice([candidates or [""], TEXTS, NUMBERS][choice - 1]))

    first_character = text.lstrip()[:1]
    if first_character == "<":
        return _mutate_xml(text, rng, mutate_string)
    if first_character not in ("[", "{"):
        return _mutate_csv(text, rng, mutate_string)
    try:
        return json.dumps(_mutate_json(json.loads(text), rng, mutate_string))
    except ValueError:
        lines = _mutate_json([json.loads(line) for line in text.splitlines()], rng, mutate_string)
        return "\n".join(map(json.dumps, lines))


def _mutate_json(value, rng, mutate_string):
    if not (slots := list(_iter_slots(value))):
        return value
    # Select a name first, or the fields of a long list's entries would dominate the sample.
    name = rng.choice([*dict.fromkeys(name for _, _, name in slots)])
    same_name_slots = [(container, key) for container, key, slot_name in slots if slot_name == name]
    selected_slots = same_name_slots if rng.random() < 0.4 else [rng.choice(same_name_slots)]
    container, key = rng.choice(same_name_slots)
    old_value = container[key]
    choice = rng.randrange(7)
    if choice == 0:
        for container, key in reversed(selected_slots):
            del container[key]
        return value
    if choice == 1 and isinstance(container, list):
        container.insert(rng.randrange(len(container)), deepcopy(old_value))
        return value
    if choice <= 2:
        new_value = old_value
    elif choice == 3:
        new_value = rng.choice(_VALUES)
    elif isinstance(old_value, int | float):
        new_value = rng.choice(
            [*NUMBERS, "nan", "inf", old_value + 1, old_value - 1, rng.randrange(250)]
        )
    elif isinstance(old_value, str):
        new_value = mutate_string(
            old_value,
            [container[key] for container, key, _ in slots if isinstance(container[key], str)],
        )
    else:
        new_value = old_value[: rng.randrange(3)] if isinstance(old_value, list) else None
    for container, key in selected_slots:
        container[key] = deepcopy(new_value)
    return value


def _iter_slots(value, name=""):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            slot_name = key if isinstance(value, dict) else f"{name}[]"
            yield value, key, slot_name
            yield from _iter_slots(value[key], slot_name)


def _mutate_xml(text, rng, mutate_string):
    pattern = rng.choice([_XML_VALUE, _XML_VALUE, _XML_ELEMENT])
    if not (matches := list(pattern.finditer(text))):
        return text
    selected_match = rng.choice(matches)
    candidates = [match[0] for match in matches]
    replacement = (
        mutate_string(selected_match[0], candidates)
        if pattern is _XML_VALUE
        else selected_match[0] * rng.choice([0, 0, 2])
    )
    return text[: selected_match.start()] + replacement + text[selected_match.end() :]


def _mutate_csv(text, rng, mutate_string):
    rows = [line.split(",") for line in text.split("\n")]
    row = rng.choice(rows)
    choice = rng.randrange(10)
    column = rng.randrange(len(row))
    if choice == 0:
        rows.remove(row)
    elif choice == 1:
        rows.insert(rng.randrange(len(rows)) + 1, row)
    elif choice == 2:
        rows = [cells[:column] + cells[column + 1 :] for cells in rows]
    else:
        replacement = mutate_string(
            row[column], [cells[column] for cells in rows if column < len(cells)]
        )
        for cells in rows[1:] if choice == 3 else [row]:
            cells[column : column + 1] = [replacement]
    return "\n".join(map(",".join, rows))
