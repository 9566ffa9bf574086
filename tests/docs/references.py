"""The reference pages that are generated from the code. Run this module to regenerate them."""

import json
from pathlib import Path

import msgspec

from pitchwire.cli import app
from pitchwire.records import Record
from tests.docs.python_api import build_api_documents
from tests.docs.views import render_documents

DOCS = Path(__file__).parents[2] / "docs"
INTRODUCTION = """# Commands and settings

Every flag can also be set as a variable: `--kafka-tls` is `PITCHWIRE_KAFKA_TLS`. A flag overrides
its variable. Paths are [files or directories in any supported format](../guides/inputs.md),
pooled and joined.

Results go to standard output, and progress and warnings to standard error. A failure is one line,
with exit status 1. Skipped rows are a warning, with status 0.
"""
COMMAND_SPECIFIC_GROUPS = ("Parameters", "Arguments")


def iter_commands(parent=app, command_path=()):
    seen_ids = []  # An alias is not listed again.
    for name in parent:
        if not name.startswith("-") and (id(command := parent[name])) not in seen_ids:
            seen_ids.append(id(command))
            if command.default_command:
                yield (*command_path, name), command
            yield from iter_commands(command, (*command_path, name))


def format_flag_row(argument):
    default = argument.field_info.default
    names = argument.parameter.name
    has_printable_default = isinstance(default, str | int | float) and not isinstance(default, bool)
    has_printable_default = has_printable_default and default != ""
    flag = argument.negatives[0] if default is True else names[0]
    description = " ".join((argument.parameter.help or "").split()).replace("|", r"\|")
    if choices := argument.get_choices():
        description += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
    description = (
        f"Do not {description[0].lower()}{description[1:]}" if default is True else description
    )
    return (
        f"| `{flag}` | {f'`{default}`' if has_printable_default else ''} | {description.strip()} |"
    )


def format_flag_table(rows):
    return ["", "| Flag | Default | Meaning |", "|---|---|---|", *rows] if rows else []


def render_command_reference():
    lines = [INTRODUCTION, "## Commands"]
    shared_rows_by_group = {}
    for command_path, command in iter_commands():
        command_rows = []
        rows_by_group = {}
        for argument in command.assemble_argument_collection(parse_docstring=True):
            if argument.show:
                group = argument.parameter.group[0].name
                rows = (
                    command_rows
                    if group in COMMAND_SPECIFIC_GROUPS
                    else rows_by_group.setdefault(group, [])
                )
                rows.append(format_flag_row(argument))
        for group, rows in rows_by_group.items():
            shared_rows_by_group.setdefault(group, {}).update(dict.fromkeys(rows))
        summary = (command.default_command.__doc__ or "").strip().splitlines()[0]
        links = ", ".join(
            f"[{group}](#{group.lower().replace(' ', '-')})" for group in rows_by_group
        )
        shared_flags_text = f" Also takes: {links}." if links else ""
        lines += [
            "",
            f"### pitchwire {' '.join(command_path)}",
            "",
            summary + shared_flags_text,
            *format_flag_table(command_rows),
        ]
    lines += ["", "## Shared flags"]
    for group, rows in shared_rows_by_group.items():
        lines += ["", f"### {group}", *format_flag_table(rows)]
    return "\n".join(lines) + "\n"


def render_record_schema():
    header = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "pitchwire record",
    }
    return json.dumps(header | msgspec.json.schema(Record), indent=1) + "\n"


if __name__ == "__main__":
    (DOCS / "reference/commands.md").write_text(render_command_reference(), "utf-8")
    (DOCS / "records.schema.json").write_text(render_record_schema(), "utf-8")
    for name, text in (render_documents() | build_api_documents()).items():
        (DOCS / name).write_text(text, "utf-8")
