"""The overlays as files for a playout system: CasparCG templates and an OGraf v1 package."""

import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pitchwire.dashboards.graphics.registry import GRAPHICS

PAGES_DIRECTORY = Path(__file__).parents[1] / "pages"
_SCHEMA = "https://ograf.ebu.io/v1/specification/json-schemas/graphics/schema.json"
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)
_EXPORT_LIST = re.compile(r"\bexport\{([^}]*)\};")
_TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{title}</title>
<body style="margin: 0; overflow: hidden">
<script src="{name}.js" charset="utf-8"></script>
</body>
</html>
"""


def export_graphics(output_directory: Path, gateway: str, token: str = "") -> list[Path]:
    """Write `casparcg` and `ograf` under `output_directory`; return the templates and manifests.

    The files connect to the URL `gateway` with the read `token`.
    """
    files: dict[str, str] = {}
    for name, graphic in GRAPHICS.items():
        setup = json.dumps({"names": [name], "data": {"gateway": gateway, "token": token}})
        files[f"casparcg/{name}.html"] = _TEMPLATE.format(title=graphic.title, name=name)
        files[f"casparcg/{name}.js"] = _build_bundle("casparcg.js", "", "serveCasparCG", setup)
        files[f"ograf/{name}.ograf.json"] = (
            json.dumps(_build_manifest(name, gateway), indent=2) + "\n"
        )
        files[f"ograf/{name}.js"] = _build_bundle(
            "element.js", "export default ", "createGraphicClass", setup
        )
    for name, text in files.items():
        (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (output_directory / name).write_text(text, "utf-8")
    return [output_directory / name for name in files if not name.endswith(".js")]


def _build_bundle(module: str, prefix: str, function: str, setup: str) -> str:
    """Bundle `module` into one file, as a page opened from disk cannot load or fetch others."""
    modules: dict[str, str] = {}
    entry = _add_module(PAGES_DIRECTORY / "overlays" / module, modules)
    css = json.dumps((PAGES_DIRECTORY / "overlays/graphics.css").read_text("utf-8"))
    call = f"{prefix}{entry}.{function}({setup}, {css});\n"
    licence = (PAGES_DIRECTORY / "vendor/preact/LICENSE").read_text("utf-8")
    notice = f"/* This file includes Preact.\n\n{licence}*/"
    return "\n".join(['"use strict";', notice, *modules.values(), call])


def _add_module(path: Path, modules: dict[str, str]) -> str:
    """Add the module at `path` after its imports, and return the name of its exports object."""
    constant = re.sub(r"\W", "_", f"{path.parent.name}_{path.stem}")

    def replace_import(import_match: re.Match[str]) -> str:
        imported_path = (path.parent / import_match[2]).resolve()
        return f"const {import_match[1]} = {_add_module(imported_path, modules)};"

    if constant not in modules:
        source = _IMPORT.sub(replace_import, path.read_text("utf-8"))
        body = _EXPORT_LIST.sub("", _EXPORT.sub("", source))
        names = ", ".join(_list_export_properties(source))
        modules[constant] = f"const {constant} = (() => {{\n{body}return {{ {names} }};\n}})();\n"
    return constant


def _list_export_properties(source: str) -> list[str]:
    """Return an object literal property for each export of the module `source`."""
    properties: list[str] = _EXPORT.findall(source)
    # Minified Preact exports as `export{local as exported,…};`.
    for export_list in _EXPORT_LIST.findall(source):
        properties += [re.sub(r"(.+) as (.+)", r"\2: \1", item) for item in export_list.split(",")]
    return properties


def _build_manifest(name: str, gateway: str) -> dict[str, Any]:
    return {
        "$schema": _SCHEMA,
        "id": f"pitchwire.{name}",
        "version": version("pitchwire"),
        "name": GRAPHICS[name].title,
        "description": "Follows the match that is on air at a pitchwire gateway.",
        "main": f"{name}.js",
        "supportsRealTime": True,
        "supportsNonRealTime": False,
        "stepCount": 1,
        "schema": {"type": "object", "properties": _build_field_schemas(gateway)},
        "customActions": [
            {"id": "freeze", "name": "Hold the figures", "schema": None},
            {"id": "release", "name": "Follow the match again", "schema": None},
        ],
    }


def _build_field_schemas(gateway: str) -> dict[str, Any]:
    """Return the manifest's fields. An empty one keeps the exported or the operator's value."""
    titles = {"token": "Read token", "theme": "Theme: dark or light"}
    brandings = {
        "name": "name",
        "short": "short name",
        "colour": "colour",
        "crest": "crest's address",
    }
    for side in ("home", "away"):
        titles |= {
            f"{side}_{key}": f"{side.title()} {field_label}"
            for key, field_label in brandings.items()
        }
    text_schema: dict[str, Any] = {"type": "string", "gddType": "single-line", "default": ""}
    fields = {key: text_schema | {"title": title} for key, title in titles.items()}
    # A playout system omits a hidden field from the label that it shows for the graphic.
    fields["token"] |= {"hidden": True}
    return {"gateway": text_schema | {"title": "Gateway", "default": gateway}} | fields
