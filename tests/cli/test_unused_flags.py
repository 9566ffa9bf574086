import pytest

from harness.samples import make_fixture, make_result
from harness.services import find_free_port
from pitchwire.wire import encode_lines


@pytest.fixture
def records_path(tmp_path):
    (path := tmp_path / "match.jsonl").write_bytes(
        encode_lines([make_fixture(), make_result(1, 0)])
    )
    return path


@pytest.mark.parametrize(
    ("command_line", "flag"),
    [
        ("analyze FILE --full", "--full"),
        ("replay FILE --kafka ADDRESS --margin shin", "--margin"),
        ("replay FILE --kafka ADDRESS --port=9", "--port"),
        ("analyze FILE --timezone Europe/Madrid", "--timezone"),
        ("odds FILE --prices american", "--prices"),
        ("serve --port 0 --state-dir DIRECTORY --kafka-tls", "--kafka-tls"),
        ("feed betfair FILE --gateway http://ADDRESS --where season=2020", "--where"),
    ],
)
def test_cli_rejects_flag_that_has_no_effect(cli, records_path, command_line, flag):
    # If the check regresses, the command must not reach a service at a default address.
    command_line = command_line.replace("ADDRESS", f"127.0.0.1:{find_free_port()}")
    paths = {"FILE": records_path, "DIRECTORY": records_path.parent}
    process = cli(*(paths.get(argument, argument) for argument in command_line.split()))
    assert process.returncode == 1
    assert f"{flag} has no effect" in process.stderr
