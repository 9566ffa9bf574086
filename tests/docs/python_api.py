"""Generates the Python API reference from the source of the exports and documented imports.

Signatures are read from the syntax tree, as `inspect.signature` formats annotations differently
in each Python version.
"""

import ast
import inspect
import pkgutil
import re
import sys
from importlib import import_module
from itertools import pairwise

import pitchwire

INTRODUCTION = """# Python API

This page is generated from the source. A `source` is a path, a list of paths or a
[`Pool`](#pitchwirepool), and `**selection` takes the
[selection keywords](../guides/numbers.md#choosing-matches). [Fields](fields.md) lists the tables'
columns, and [Errors](errors.md) the exception classes. Import each name from the path in its
heading. Result types are returned by the functions, and have no public import path.
"""
DOCUMENTED_IMPORTS = {
    "Models": [
        "pitchwire.processors.model.load_model",
        "pitchwire.studies.inplay.fit_inplay",
    ],
    "Processor plug-ins": [
        "pitchwire.processors.base.Processor",
        "pitchwire.processors.base.computes",
        "pitchwire.processors.base.Dependency",
        "pitchwire.processors.match_summaries.MatchSummaries",
        "pitchwire.analytics.learned_state.LearnedState",
        "pitchwire.processors.view.View",
        "pitchwire.processors.view.Priority",
        "pitchwire.football.match.Change",
        "pitchwire.football.match.Match",
    ],
    "Reader plug-ins": [
        "pitchwire.producers.listing.Listing",
        "pitchwire.producers.listing.Provenance",
        "pitchwire.producers.readers.files.opened",
        "pitchwire.records.Competition",
        "pitchwire.records.Deduction",
        "pitchwire.records.Fixture",
        "pitchwire.records.Result",
    ],
}
MEMBER_ALLOWLISTS = {
    "Match": {"actions", "clock", "columns", "memo", "phases", "quotes", "score"},
    "MatchSummaries": {"list_before", "pop_changes", "version"},
    "LearnedState": {"get", "put"},
    "Model": {"prototypes", "save"},
    "InPlayModel": {"save"},
}
"""The documented members of classes whose other members are for the engine's use only."""
RESULT_TYPES_TITLE = "Result types"
MAX_LINE_LENGTH = 100
FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef)
DOCUMENTED_SPECIAL_METHODS = ("__init__", "__aiter__")


def parse_definition(definition):
    """Return the syntax tree of the class, function or method `definition`."""
    node = ast.parse(inspect.getsource(sys.modules[definition.__module__]))
    for name in definition.__qualname__.split("."):
        node = {getattr(child, "name", None): child for child in node.body}[name]
    return node


def parse_function(import_path, function):
    """Return the syntax tree of `function` as its callers see it at `import_path`."""
    node = parse_definition(function)
    node.name = import_path.rpartition(".")[2]
    if inspect.ismethod(function):  # An alias of a class method, whose `cls` is already bound.
        del node.args.args[0]
        node.decorator_list = []
    return node


def format_signature(node):
    """Return the `def` line of `node`, with one parameter a line if it is too long."""
    keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    return_annotation = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    parameters = split_parameters(node.args)
    signature = f"{keyword} {node.name}({', '.join(parameters)}){return_annotation}"
    if len(signature) <= MAX_LINE_LENGTH:
        return signature
    parameter_lines = "".join(f"    {parameter},\n" for parameter in parameters)
    return f"{keyword} {node.name}(\n{parameter_lines}){return_annotation}"


def split_parameters(arguments):
    """Return the source of each parameter in the `ast.arguments` node `arguments`."""

    def format_parameter(parameter, default):
        return ast.unparse(parameter) + (f" = {ast.unparse(default)}" if default else "")

    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    parameters = list(map(format_parameter, positional, defaults))
    if arguments.posonlyargs:
        parameters.insert(len(arguments.posonlyargs), "/")
    if arguments.vararg or arguments.kwonlyargs:
        parameters.append(f"*{ast.unparse(arguments.vararg)}" if arguments.vararg else "*")
    parameters += map(format_parameter, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        parameters.append(f"**{ast.unparse(arguments.kwarg)}")
    return parameters


def format_docstring(node):
    """Return the docstring of `node` as Markdown paragraphs, with doctests in code blocks."""
    paragraphs = filter(None, (ast.get_docstring(node) or "").split("\n\n"))
    return [f"```pycon\n{text}\n```" if text.startswith(">>>") else text for text in paragraphs]


def format_function(node):
    decorators = "".join(f"@{ast.unparse(decorator)}\n" for decorator in node.decorator_list)
    return [f"```py\n{decorators}{format_signature(node)}\n```", *format_docstring(node)]


def is_documented_member(class_name, member_name):
    if class_name in MEMBER_ALLOWLISTS:
        return member_name in MEMBER_ALLOWLISTS[class_name]
    return not member_name.startswith("_") or member_name in DOCUMENTED_SPECIAL_METHODS


def is_property(node):
    decorators = map(ast.unparse, node.decorator_list)
    return any(decorator.endswith(("property", ".setter")) for decorator in decorators)


def iterate_attributes(node):
    """Yield (name, annotation, docstring) for the attributes and properties of the class `node`."""
    statements = list(node.body)
    for member in node.body:
        if isinstance(member, FUNCTION_NODES) and member.name == "__init__":
            statements += member.body
    for statement, next_statement in pairwise([*statements, None]):
        if isinstance(statement, FUNCTION_NODES) and is_property(statement):
            yield statement.name, statement.returns, ast.get_docstring(statement)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            is_annotated = isinstance(statement, ast.AnnAssign)
            target = ast.unparse(statement.target if is_annotated else statement.targets[0])
            value = next_statement.value if isinstance(next_statement, ast.Expr) else None
            docstring = value.value if isinstance(value, ast.Constant) else None
            prefix = "" if statement in node.body else r"self\."
            if name := re.fullmatch(rf"{prefix}(\w+)", target):
                yield name[1], statement.annotation if is_annotated else None, docstring


def format_attribute_table(class_name, nodes):
    """Return a list with the table of the documented attributes in the class `nodes`, if any."""
    rows_by_name = {}
    for node in nodes:
        for name, annotation, docstring in iterate_attributes(node):
            if is_documented_member(class_name, name):
                type_name = f"`{ast.unparse(annotation)}`" if annotation else ""
                cells = [f"`{name}`", type_name, " ".join((docstring or "").split())]
                row = " | ".join(cell.replace("|", r"\|") for cell in cells)
                rows_by_name.setdefault(name, f"| {row} |")
    header = ["| Attribute | Type | Description |", "|---|---|---|"]
    return ["\n".join([*header, *rows_by_name.values()])] if rows_by_name else []


def format_class(definition, *, include_constructor):
    """Return the Markdown blocks for the class `definition`, including inherited members."""
    nodes = [parse_definition(base) for base in definition.__mro__ if is_project_class(base)]
    blocks = format_docstring(nodes[0])
    blocks += format_attribute_table(definition.__name__, reversed(nodes))
    methods_by_name = {}
    for node in reversed(nodes):
        for member in node.body:
            if isinstance(member, FUNCTION_NODES) and not is_property(member):
                methods_by_name[member.name] = member
    if not include_constructor:
        methods_by_name.pop("__init__", None)
    for name, method in methods_by_name.items():
        if is_documented_member(definition.__name__, name):
            blocks += format_function(method)
    return blocks


def is_project_class(value):
    return inspect.isclass(value) and value.__module__.startswith("pitchwire.")


def find_result_types(definitions):
    """Return the classes, by name, that the functions among `definitions` return."""
    result_types = {}
    for function in filter(inspect.isfunction, definitions):
        annotation = ast.unparse(parse_definition(function).returns).strip("'")
        result_type = function.__globals__.get(annotation)
        if is_project_class(result_type) and result_type not in definitions:
            result_types[result_type.__name__] = result_type
    return dict(sorted(result_types.items()))


def collect_sections():
    """Return the public definitions, by section title and then by heading."""
    testing_names = sorted(vars(import_module("pitchwire.testing")))
    names_by_title = {
        "Package exports": [f"pitchwire.{name}" for name in pitchwire.__all__],
        **DOCUMENTED_IMPORTS,
        "Testing a plug-in": [
            f"pitchwire.testing.{name}" for name in testing_names if name.startswith("check_")
        ],
    }
    sections = {
        title: {name: pkgutil.resolve_name(":".join(name.rsplit(".", 1))) for name in names}
        for title, names in names_by_title.items()
    }
    definitions = [definition for section in sections.values() for definition in section.values()]
    return sections | {RESULT_TYPES_TITLE: find_result_types(definitions)}


def build_api_documents():
    """Return the text of the reference, by its path relative to the docs directory."""
    blocks = [INTRODUCTION.strip()]
    for title, definitions in collect_sections().items():
        links = (f"[`{name}`](#{name.replace('.', '').lower()})" for name in definitions)
        blocks += [f"## {title}", ", ".join(links)]
        for name, definition in definitions.items():
            blocks.append(f"### {name}")
            if inspect.isclass(definition):
                blocks += format_class(definition, include_constructor=title != RESULT_TYPES_TITLE)
            else:
                blocks += format_function(parse_function(name, definition))
    return {"reference/python-api.md": "\n\n".join(blocks) + "\n"}
