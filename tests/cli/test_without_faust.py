"""Faust is not installed on Windows, so only the `worker` command may require it."""

import subprocess
import sys

from harness.services import find_free_port


def run_without_faust(code):
    script = f"import sys; sys.modules['faust'] = None\n{code}"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_every_command_loads_without_faust():
    process = run_without_faust(
        "from pitchwire.cli import COMMANDS, app\nfor name in COMMANDS: app[name]"
    )
    assert process.returncode == 0, process.stderr


def test_worker_reports_missing_faust():
    address = f"127.0.0.1:{find_free_port()}"
    arguments = ["worker", "--kafka", address, "--redis", f"redis://{address}"]
    process = run_without_faust(
        f"from pitchwire.cli import main; sys.argv[1:] = {arguments}; main()"
    )
    assert process.returncode == 1
    assert process.stderr.startswith("pitchwire: a worker needs Faust")
