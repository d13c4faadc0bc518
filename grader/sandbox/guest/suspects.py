"""The statements that a failing case ran, and which of them can reach a wrong observation."""

import ast
from collections.abc import Collection, Iterable, Iterator
from types import CodeType

from .loader import Program
from .names import bound_by
from .statements import Statement

_CONVERSIONS = {"array", "asarray", "asanyarray", "asfarray", "float", "int", "list", "tuple", "copy"}
RESULT = "return"


class Function:
    """A function or method that ran."""

    def __init__(self, top: Statement, node: ast.FunctionDef, owner: ast.ClassDef | None, code: CodeType) -> None:
        self.top, self.node, self.owner, self.code = top, node, owner, code
        self.name = f"{owner.name}.{node.name}" if owner else node.name


class Suspect:
    """One statement, or the head of a compound one. Outside any function it sets a constant or a table."""

    def __init__(self, top: Statement, function: Function | None, node: ast.stmt, heads: list["Suspect"]) -> None:
        self.top, self.function, self.node, self.heads = top, function, node, heads
        self.previous: ast.stmt | None = None
        """The statement above it in its block."""
        self.parts = [inner for inner in ast.iter_child_nodes(node) if isinstance(inner, ast.expr)]
        self.nodes = [inner for part in self.parts for inner in ast.walk(part)]
        self.reads: set[str] = set()
        self.sets: set[str] = set()
        self.rank = 2
        """0 if it feeds only wrong observations, 1 if it feeds right ones too, and 2 if it feeds neither."""
        for inner in self.nodes:
            if isinstance(inner, ast.Name | ast.Attribute):
                (self.reads if isinstance(inner.ctx, ast.Load) else self.sets).add(self._key(inner))
                if isinstance(inner, ast.Name):
                    self.reads.add(inner.id)
            elif isinstance(inner, ast.Subscript) and isinstance(inner.ctx, ast.Store):
                self.sets.add(self._key(inner.value))
        self.attributes = {name for name in self.sets if name.startswith(".")}
        match node:
            case ast.Return() if function:
                self.sets |= {function.node.name, f".{function.node.name}", self.local(RESULT)}
            case ast.Expr(ast.Call(ast.Attribute(changed))):
                self.sets.add(self._key(changed))
            case ast.AugAssign(target):
                self.reads.add(self._key(target))

    def local(self, name: str) -> str:
        return f"{self.function.name}:{name}" if self.function else name

    def _key(self, node: ast.expr) -> str:
        return f".{node.attr}" if isinstance(node, ast.Attribute) else self.local(getattr(node, "id", "?"))

    @property
    def computes(self) -> bool:
        """It does more than convert a value, hand it on, steer, or start an empty list."""
        node = self.node
        if not isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr):
            return False
        return isinstance(node, ast.AugAssign) or (not _hands_on(node.value) and "print" not in self.reads)


def _hands_on(value: ast.expr | None) -> bool:
    match value:
        case ast.Name() | ast.Attribute(ast.Name("self")) | ast.List([]):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [first, *_]) if name in _CONVERSIONS:
            return _hands_on(first)
        case ast.Call(ast.Name() | ast.Attribute(ast.Name("self")), arguments):
            return all(isinstance(argument, ast.Name) for argument in arguments)
    return False


def functions_run(program: Program, codes: Iterable[CodeType]) -> list[Function]:
    by_start = {(code.co_filename, code.co_firstlineno, code.co_name): code for code in codes}
    found = []
    for file, statements in program.statements.items():
        for top in statements:
            owner = top.node if isinstance(top.node, ast.ClassDef) else None
            for node in owner.body if owner else [top.node]:
                if isinstance(node, ast.FunctionDef):
                    first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                    if code := by_start.get((file, first, node.name)):
                        found.append(Function(top, node, owner, code))
    return found


def suspects_in(
    program: Program, functions: list[Function], lines: dict[CodeType, set[int]], cleared: Collection[str]
) -> list[Suspect]:
    """The statements of these functions that ran, and the constants, tables and lambdas that those use."""
    ran = {(code.co_filename, line) for code, numbers in lines.items() for line in numbers}
    suspects = [
        suspect
        for function in functions
        for suspect in _statements(function.top, function, function.node.body, [], ran)
    ]
    for suspect in suspects:
        # A call sets the attributes that its callee does.
        called = [inner for inner in suspects if inner.function and f".{inner.function.node.name}" in suspect.reads]
        suspect.sets.update(*(inner.attributes for inner in called if inner.function is not suspect.function))
    read = {name.removeprefix(".") for suspect in suspects for name in suspect.reads}
    defaults = {
        default.id: f"{function.name}:{given.arg}"
        for function in functions
        for given, default in zip(function.node.args.args[::-1], function.node.args.defaults[::-1], strict=False)
        if isinstance(default, ast.Name)
    }
    read |= defaults.keys()
    for top in (top for statements in program.statements.values() for top in statements):
        for node in top.node.body if isinstance(top.node, ast.ClassDef) else [top.node]:
            if isinstance(node, ast.Assign | ast.AnnAssign):
                has_run = any((top.file, line) in ran for line in range(node.lineno, (node.end_lineno or 0) + 1))
                names = set(bound_by(node))
                if (has_run or not read.isdisjoint(names)) and names.isdisjoint(cleared):
                    suspects.append(suspect := Suspect(top, None, node, []))
                    suspect.sets |= {f".{name}" for name in names} | {
                        defaults[name] for name in names & defaults.keys()
                    }
    return suspects


def _statements(
    top: Statement, function: Function, body: list[ast.stmt], heads: list[Suspect], ran: Collection[tuple[str, int]]
) -> Iterator[Suspect]:
    for previous, node in zip([None, *body], body, strict=False):
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            continue
        if any((top.file, line) in ran for line in range(node.lineno, (node.end_lineno or 0) + 1)):
            suspect = Suspect(top, function, node, heads)
            suspect.previous = previous
            yield suspect
            for inner in [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]:
                for block in ("body", "orelse", "finalbody"):
                    yield from _statements(top, function, getattr(inner, block, []), [*heads, suspect], ran)
            if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return | ast.Continue | ast.Break):
                heads = [suspect, *heads]  # What follows is its `else` in all but name.


def feeding(suspects: list[Suspect], names: set[str]) -> set[Suspect]:
    """The backward slice: all that sets one of these names, or feeds or steers something that does."""
    found: set[Suspect] = set()
    names = set(names)
    while more := [suspect for suspect in suspects if suspect not in found and not names.isdisjoint(suspect.sets)]:
        for suspect in more:
            found.update([suspect, *suspect.heads])
            names.update(suspect.reads, *(head.reads for head in suspect.heads))
    return found


def holds(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)
