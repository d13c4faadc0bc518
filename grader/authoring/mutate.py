"""Small generic slips in a model solution. One that keeps full marks shows what a rubric does not test."""

import ast
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

_OTHERS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_TWINS = {"min": "max", "minimum": "maximum", "any": "all", "zeros": "ones", "floor": "ceil"}
_TWINS |= {second: first for first, second in _TWINS.items()}
_ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
_REMOVABLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.Raise, ast.Assert, ast.Break, ast.Continue, ast.Delete)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# Types, and the wording of errors, which no rubric should depend on.
_LEFT_ALONE = {"annotation", "returns", "exc", "msg", "pattern"}


class Mutant(NamedTuple):
    name: str
    """Its function and its line as mutated. Unlike a line number, that outlasts edits elsewhere."""
    file: str
    line: int
    was: str
    text: str
    """The whole file."""


def mutants(file: str, text: str, script: bool = False) -> Iterator[Mutant]:
    lines = text.encode().split(b"\n")
    seen = {None, _meaning(text)}
    for node, home, replacements in _places(ast.parse(text), "", script):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        was = lines[first].decode().strip()
        before = b"\n".join([*lines[:first], lines[first][: node.col_offset]]).decode()
        after = b"\n".join([lines[last][node.end_col_offset :], *lines[last + 1 :]]).decode()
        for new in replacements:
            code = ast.unparse(ast.fix_missing_locations(new))
            meaning = _meaning(edited := before + code + after)
            if isinstance(new, ast.expr) and (bracketed := _meaning(f"{before}({code}){after}")) != meaning:
                meaning, edited = bracketed, f"{before}({code}){after}"
            if meaning not in seen:
                seen.add(meaning)
                now = f"without {was}" if isinstance(new, ast.Pass) else edited.split("\n")[first].strip()
                yield Mutant(f"{home or file}: {now}", file, node.lineno, was, edited)


def _meaning(text: str) -> str | None:
    try:
        return ast.dump(ast.parse(text))
    except SyntaxError:
        return None


def _places(parent: ast.AST, home: str, script: bool) -> Iterator[tuple[ast.stmt | ast.expr, str, list[ast.AST]]]:
    """Each node, with the function that it is in and what could stand in its place."""
    if isinstance(parent, _DEFINITIONS):
        home = f"{home}.{parent.name}".lstrip(".")
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            if field in _LEFT_ALONE or not isinstance(node, ast.AST) or _is_beside_the_point(node, script):
                continue
            if isinstance(node, ast.stmt | ast.expr):
                replacements = list(_replacements(node))
                if field in ("test", "ifs") and not isinstance(parent, ast.While | ast.Assert):
                    replacements += [ast.Constant(True), ast.Constant(False)]
                yield node, home, replacements
            # Python 3.11 does not know where an f-string's parts lie.
            if not isinstance(node, ast.JoinedStr):
                yield from _places(node, home, script)


def _is_beside_the_point(node: ast.AST, script: bool) -> bool:
    match node:
        case ast.Expr(ast.Constant()):
            return True
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return not script
    return False


def _changed(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node: ast.stmt | ast.expr) -> Iterator[ast.AST]:
    if isinstance(node, _REMOVABLE):
        yield ast.Pass()
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (_changed(node, op=other()) for other in _OTHERS.get(type(node.op), ()))
    match node:
        case ast.Return(ast.expr()):
            yield ast.Return(ast.Constant(None))
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value)
        case ast.BinOp(left, op, right):
            yield from (left, right)
            if isinstance(op, _ORDERED):
                yield ast.BinOp(right, op, left)
        case ast.BoolOp(_, values):
            yield from values
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Compare(_, ops):
            for at, comparison in enumerate(ops):
                yield from (_changed(node, ops=[*ops[:at], new(), *ops[at + 1 :]]) for new in _OTHERS[type(comparison)])
        case ast.Constant(value):
            yield from map(ast.Constant, _nearby(value))
        case ast.Call(function, arguments, keywords):
            if len(arguments) == 1 and not isinstance(arguments[0], ast.Starred):
                yield arguments[0]
            if isinstance(function, ast.Attribute) and not arguments:
                yield function.value
            yield from (_changed(node, keywords=[k for k in keywords if k is not left_out]) for left_out in keywords)
        case ast.Name(name, ast.Load()) if name in _TWINS:
            yield ast.Name(_TWINS[name])
        case ast.Attribute(_, name, ast.Load()) if name in _TWINS:
            yield _changed(node, attr=_TWINS[name])


def _nearby(value: object) -> list[Any]:
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, value - 1]
        case float():
            return [value * 2 or 1.0]
        case str():
            return [f"{value}?"]
    return []
