"""`npm run lint` must reject the features that Chromium 71 does not support."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[3]
UNSUPPORTED_SNIPPETS = {
    "eslint": [
        "export const a = (b) => b.at(-1);",
        "export const c = (b) => b.replaceAll('x', 'y');",
        "export const d = (b) => b.replaceChildren();",
        "export const e = Object.fromEntries([]);",
        "export const f = Promise.allSettled([]);",
        "export const g = structuredClone(1);",
    ],
    "stylelint": [
        "a { gap: 1px }",
        "a { inset: 0 }",
        "a { width: min(1px, 2%) }",
        "a:is(b) { top: 0 }",
        "a { backdrop-filter: none }",
    ],
}


def find_lint_error_lines(tool, file_name, source):
    if not (program := shutil.which(tool, path=ROOT / "node_modules/.bin")):
        pytest.skip("the linters are not installed: run `npm install`")
    path = f"src/pitchwire/dashboards/pages/overlays/{file_name}"
    format_flag = "--format" if tool == "eslint" else "--formatter"
    command = [program, "--stdin", "--stdin-filename", path, format_flag, "json"]
    process = subprocess.run(
        command, input=source, cwd=ROOT, text=True, capture_output=True, check=False
    )
    [report] = json.loads(process.stdout or process.stderr)
    return {problem["line"] for problem in report.get("messages") or report.get("warnings", [])}


@pytest.mark.parametrize(("tool", "name"), [("eslint", "new.js"), ("stylelint", "new.css")])
def test_linter_rejects_each_unsupported_feature(tool, name):
    assert find_lint_error_lines(tool, name, "\n".join(UNSUPPORTED_SNIPPETS[tool])) == set(
        range(1, len(UNSUPPORTED_SNIPPETS[tool]) + 1)
    )


def test_eslint_rejects_unsupported_syntax():
    assert find_lint_error_lines(
        "eslint", "new.js", "export const a = 1;\nexport const b = a?.b;"
    ) == {2}
