"""Runs many command lines in one process, so that the imports are paid for once.

Usage: `python command_runner.py OUTPUT_DIRECTORY`, with a JSON list of argument lists on stdin.
The output of command N goes to `N.out`, and the flags of every command go to `flags.json`.
"""

import gc
import json
import os
import runpy
import sys
from pathlib import Path

from cyclopts import App


def run_command(arguments, output_path):
    sys.argv = ["pitchwire", *arguments]
    with output_path.open("wb") as output_file:
        os.dup2(output_file.fileno(), sys.stdout.fileno())
        try:
            runpy.run_module("pitchwire", run_name="__main__")
        except SystemExit as exit_request:
            if exit_request.code:
                sys.exit(f"{arguments} exited with {exit_request.code!r}")
        sys.stdout.flush()


def find_root_app():
    """Find the parser by its type, because its module and variable name are not public."""
    apps = (instance for instance in gc.get_objects() if type(instance) is App)
    return next(app for app in apps if app.name == ("pitchwire",))


def describe_argument(argument, variable_prefix):
    flags = [name for name in argument.names if name.startswith("-")]
    long_names = [name for name in argument.parameter.name if name.startswith("--")]
    variables = [variable_prefix + name[2:].upper().replace("-", "_") for name in long_names]
    parts = [*flags, *variables, *argument.parameter.env_var]
    if argument.index is not None:
        parts.insert(0, f"positional={argument.index}")
    if argument.required:
        parts.append("required")
    if isinstance(default := argument.field_info.default, str | int | float):
        parts.append(f"default={default}")
    if choices := argument.get_choices():
        parts.append(f"choices={','.join(choices)}")
    return " ".join(parts)


def collect_flags(app, command_name, variable_prefix):
    flags_by_command = {}
    if app.default_command:
        arguments = app.assemble_argument_collection(parse_docstring=True)
        flags_by_command[command_name] = sorted(
            describe_argument(argument, variable_prefix) for argument in arguments if argument.show
        )
    for name in app:
        if not name.startswith("-"):
            flags_by_command |= collect_flags(app[name], f"{command_name} {name}", variable_prefix)
    return flags_by_command


if __name__ == "__main__":
    output_directory = Path(sys.argv[1])
    for index, arguments in enumerate(json.load(sys.stdin)):
        run_command(arguments, output_directory / f"{index}.out")
    root_app = find_root_app()
    (environment_config,) = root_app.config
    all_flags = collect_flags(root_app, "pitchwire", environment_config.prefix)
    (output_directory / "flags.json").write_text(json.dumps(all_flags))
