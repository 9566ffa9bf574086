"""Runs one benchmark: a module of this package whose `run()` yields its results."""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.measure import DATA_DIRECTORY
from harness.size import TINY_VARIABLE, link_tiny_data

package_directory = Path(__file__).parent
names = sorted(
    path.stem for path in package_directory.glob("[a-z]*.py") if "\ndef run(" in path.read_text()
)
parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("name", choices=names)
parser.add_argument("--json", action="store_true", help="print JSON Lines")
parser.add_argument("--tiny", action="store_true", help="run a smoke test on a subset of the data")
arguments = parser.parse_args()
if not DATA_DIRECTORY.is_dir():
    parser.exit(1, f"{DATA_DIRECTORY} is missing: set PITCHWIRE_SHARED to the parent of data/\n")

if arguments.tiny:
    # Modules read the data path and the size at import, so a child process runs the benchmark.
    with tempfile.TemporaryDirectory() as shared_directory:
        link_tiny_data(DATA_DIRECTORY, Path(shared_directory, "data"))
        environment = os.environ | {TINY_VARIABLE: "1", "PITCHWIRE_SHARED": shared_directory}
        command = [sys.executable, "-m", "benchmarks", arguments.name]
        command += ["--json"] if arguments.json else []
        sys.exit(subprocess.run(command, env=environment, check=False).returncode)

# An installed program caches its bytecode, so allow that in both sides' subprocesses.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
for comparison in importlib.import_module(f"benchmarks.{arguments.name}").run():
    formatted_fields = (
        f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}"
        for key, value in comparison.items()
    )
    print(json.dumps(comparison) if arguments.json else ", ".join(formatted_fields), flush=True)
