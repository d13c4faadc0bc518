"""What a learner's files define, and where. The host never parses them, so it asks."""

import ast
from collections.abc import Iterator

from .loader import Program
from .names import bound_by

MOST_ENTRIES = 10_000
Entry = tuple[str, str, int, int, str]


def outline(program: Program) -> list[list[object]]:
    """Rows of file, kind, dotted name, first line, last line, and a function's first parameter.

    The kinds are "def", "class", "name" for any other name of the module, "attribute" for `self.name = ...`,
    and "guarded" for a definition that runs only in a script.
    """
    rows = [
        [file, *entry]
        for file, statements in program.statements.items()
        for statement in statements
        for entry in _entries(statement.node, "", "")
    ]
    return rows[:MOST_ENTRIES]


def _entries(node: ast.AST, scope: str, owner: str) -> Iterator[Entry]:
    match node:
        case ast.ClassDef(name):
            yield "class", scope + name, node.lineno, node.end_lineno or 0, ""
            scope, owner = f"{scope}{name}.", scope + name
        case ast.FunctionDef(name, parameters):
            first = [*parameters.posonlyargs, *parameters.args][:1]
            yield "def", scope + name, node.lineno, node.end_lineno or 0, first[0].arg if first else ""
            scope = f"{scope}{name}."
        case ast.If(ast.Compare(ast.Name("__name__"))) if not scope:
            for inner in node.body:
                yield from (("guarded", *entry[1:]) for entry in _entries(inner, "", "") if "." not in entry[1])
            return
        case ast.stmt() if not scope:
            named = [node.target] if isinstance(node, ast.For) else [] if hasattr(node, "body") else [node]
            yield from (("name", name, node.lineno, node.lineno, "") for part in named for name in bound_by(part))
        case ast.Assign([ast.Attribute(ast.Name("self"), name), *_]) | ast.AnnAssign(
            ast.Attribute(ast.Name("self"), name)
        ):
            yield "attribute", f"{owner}.{name}", node.lineno, node.lineno, ""
    for block in ("body", "orelse", "handlers", "finalbody"):
        for inner in getattr(node, block, ()):
            yield from _entries(inner, scope, owner)
