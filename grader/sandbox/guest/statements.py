"""Compile a file's top-level statements, each on its own."""

import __future__

import ast
import re
from types import CodeType

UNPARSABLE = (SyntaxError, ValueError, RecursionError)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
# A line that opens a function or a class, and all the lines below it that are indented, blank or comments.
_BLOCK = re.compile(r"^(?:def|class) .*(?:\n(?:[ \t#].*|(?=\n)))*+\n?", re.MULTILINE)
_MOST_CUT_LINES = 1000
"""Each piece is padded to its place with empty lines, which a longer file would not repay."""


class Statement:
    __slots__ = ("_source", "code", "file", "line", "number")

    def __init__(self, file: str, line: int, source: ast.stmt | str, flags: int = 0) -> None:
        """`source` is its syntax tree, or else the text of one definition."""
        self.file, self.line, self._source, self.number = file, line, source, 0
        whole = source if isinstance(source, str) else ast.Module([source], [])
        self.code: CodeType = compile(whole, file, "exec", flags, dont_inherit=True)

    @property
    def node(self) -> ast.stmt:
        if isinstance(self._source, str):
            self._source = ast.parse(self._source, self.file).body[0]
        return self._source

    @property
    def is_definition(self) -> bool:
        return isinstance(self._source, (str, *_DEFINITIONS))


def statements_in(file: str, text: str, first: int) -> list[Statement]:
    """`text` starts on line `first` of the file. Raises one of UNPARSABLE."""
    if "__future__" in text or "global " in text:
        # Only the whole text shows whether these stand where Python allows them.
        whole = compile(_placed(text, first), file, "exec", dont_inherit=True)
        return _from_tree(file, text, first, whole.co_flags & __future__.annotations.compiler_flag)
    if first + text.count("\n") < _MOST_CUT_LINES and "\f" not in text and "\r" not in text:
        try:
            return _from_pieces(file, text, first)
        except UNPARSABLE:
            pass  # A cut fell inside a string or brackets, or after a decorator; or the whole has an error too.
    return _from_tree(file, text, first)


def _from_pieces(file: str, text: str, line: int) -> list[Statement]:
    """A syntax tree costs twice what compiling does, and a right file's definitions never need theirs."""
    statements, done = [], 0
    for block in _BLOCK.finditer(text):
        statements += _from_tree(file, between := text[done : block.start()], line)
        line += between.count("\n")
        statements.append(Statement(file, line, _placed(block[0], line)))
        line, done = line + block[0].count("\n"), block.end()
    return statements + _from_tree(file, text[done:], line)


def _from_tree(file: str, text: str, first: int, flags: int = 0) -> list[Statement]:
    nodes: list[ast.stmt] = []
    for node in ast.parse(_placed(text, first), file).body if text else ():
        if isinstance(node, ast.Import) and len(node.names) > 1:
            nodes += [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
        else:
            nodes.append(node)
    return [Statement(file, node.lineno, node, flags) for node in nodes]


def _placed(text: str, line: int) -> str:
    return "\n" * (line - 1) + text
