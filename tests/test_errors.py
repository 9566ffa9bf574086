import ast
import re
from pathlib import Path

import pytest

import pitchwire
from pitchwire.errors import (
    InvalidArgumentError,
    InvalidInputError,
    NotFoundError,
)

RESULTS_CSV = "date,home,away,home_goals,away_goals\n2020-01-04,Hill,Vale,1,0\n"


@pytest.fixture
def results_path(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text(RESULTS_CSV)
    return path


def test_python_error_names_the_parameter(results_path):
    with pytest.raises(InvalidArgumentError) as raised:
        pitchwire.scout(results_path, team="Hill", last=0)
    assert str(raised.value) == "parameter `last` must be an integer of at least 1, not 0"


def test_command_line_error_names_the_flag(cli, results_path):
    process = cli("convert", results_path, "--where", "team=Lake")
    assert process.returncode == 1
    assert process.stderr == "pitchwire: --where team=Lake: no match meets the condition\n"


def test_unknown_team_raises_not_found_error(results_path):
    with pytest.raises(NotFoundError, match="'Lake'"):
        pitchwire.scout(results_path, team="Lake")


def test_corrupt_file_raises_invalid_input_error(tmp_path):
    path = tmp_path / "results.parquet"
    path.write_bytes(b"PAR1 truncated")
    with pytest.raises(InvalidInputError, match=r"results\.parquet"):
        pitchwire.scout(path, team="Hill")


def test_strings_outside_cli_package_name_no_flag():
    package_directory = Path(pitchwire.__file__).parent
    violations = []
    for path in package_directory.rglob("*.py"):
        if path.is_relative_to(package_directory / "cli"):
            continue
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        violations += [
            f"{path.name}:{node.lineno}"
            for node in nodes
            if isinstance(node, ast.Constant)
            and node not in docstrings
            and re.search(r"(^|\s)--([a-z]+\b(?![\w-]*:)|$)", str(node.value))
        ]
    assert violations == []
