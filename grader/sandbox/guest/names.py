"""Which names a piece of code sets and reads."""

import ast
from collections.abc import Callable, Iterable, Iterator
from types import CodeType


def bound_by(node: ast.AST) -> Iterator[str]:
    """The module's names that a statement sets, or sets a part of."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.Name(name, ast.Store()):
            yield name
        case ast.alias(name, other):
            yield other or name.partition(".")[0]
        case ast.Attribute(ast.Name(name), _, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
            yield name
        case ast.comprehension():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from bound_by(child)


def changed_by(node: ast.AST) -> Iterator[str]:
    """The names whose objects it may change: it calls a method of theirs, or stores into them."""
    for inner in ast.walk(node):
        match inner:
            case (
                ast.Call(ast.Attribute(owner))
                | ast.Attribute(owner, _, ast.Store())
                | ast.Subscript(owner, _, ast.Store())
            ):
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                if isinstance(owner, ast.Name):
                    yield owner.id


def free_in(node: ast.AST) -> set[str]:
    """The names that it reads and never sets."""
    read: set[str] = set()
    own: set[str] = set()
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name):
            (read if isinstance(inner.ctx, ast.Load) else own).add(inner.id)
        elif isinstance(inner, ast.arg):
            own.add(inner.arg)
    return read - own


def globals_read_by(code: CodeType) -> set[str]:
    """With the attributes that it names, which compiled code does not keep apart."""
    inner = [globals_read_by(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*inner)


def reachable(start: Iterable[str], reads: Callable[[str], Iterable[str]]) -> set[str]:
    """These names, those that they read, and so on."""
    found: set[str] = set()
    waiting = list(start)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += reads(name)
    return found
