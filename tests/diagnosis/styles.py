"""The buggy files of styles.toml, each with the lines and the function that hold its bug."""

import ast
import tomllib
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from tests.corpus import edited

STYLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class Bug(NamedTuple):
    name: str
    text: str
    lines: range
    function: str | None
    """None for a bug outside any function."""


def _bug(style, right, old, new):
    text = edited((old, new), text=right)
    first = next(n for n, (a, b) in enumerate(zip_longest(right.split("\n"), text.split("\n")), 1) if a != b)
    lines = range(first, first + new.count("\n") + 1 if new else first)
    holders = [
        f"{top.name}.{node.name}" if isinstance(top, ast.ClassDef) else node.name
        for top in ast.parse(right).body
        for node in (top.body if isinstance(top, ast.ClassDef) else [top])
        if isinstance(node, ast.FunctionDef) and node.lineno <= first <= node.end_lineno
    ]
    return Bug(f"{style}: {old.strip()} -> {new.strip()}", text, lines, holders[0] if holders else None)


BUGS = [_bug(name, style["text"], *bug) for name, style in STYLES.items() for bug in style["bugs"]]


def is_in_function(bug, diagnosis):
    return diagnosis.function == bug.function if bug.function else diagnosis.line in bug.lines
