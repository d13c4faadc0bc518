"""Small edits that undo common slips in any Python. Each has a cost: the likelier the slip, the lower."""

import ast
from collections.abc import Iterator
from itertools import accumulate

from .suspects import Suspect

Edit = tuple[float, ast.AST, str]
"""A cost, a node, and the text to put in its place."""

_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
# What was probably meant, the likeliest first.
_MEANT = {
    "+": "-,*",
    "-": "+",
    "*": "+,/,@,**",
    "/": "*,//",
    "//": "/",
    "%": "//",
    "**": "*",
    "@": "*",
    "^": "**",
    ">": ">=,<,<=,!=",
    ">=": ">,<=,<",
    "<": "<=,>,>=,!=",
    "<=": "<,>=,>",
    "==": "!=,is,>=,<=",
    "!=": "==,is not",
    "is": "is not,==",
    "is not": "is,!=",
    "in": "not in",
    "not in": "in",
    "&": "|",
    "|": "&",
}
_FAMILIES = [
    ["column_stack", "stack", "array", "vstack", "hstack", "concatenate"],
    ["sum", "mean"],
    ["dot", "multiply", "outer"],
    ["max", "min"],
    ["maximum", "minimum", "max"],
    ["float", "int", "bool"],
    ["any", "all"],
    ["zeros", "ones"],
    ["zeros_like", "ones_like"],
    ["normal", "uniform"],
    ["standard_normal", "random"],
    ["exp", "exp2", "expm1", "log"],
    ["append", "extend"],
    ["floor", "ceil"],
    ["greater", "greater_equal"],
    ["less", "less_equal"],
    ["list", "tuple", "set", "sorted"],
    ["upper", "lower"],
]
SOLVE = ""
"""In place of a text: the number is to be worked out from what the code gives."""
_NUMPY = '__import__("numpy")'


class Source:
    """A file's text, addressed by the nodes of its tree."""

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="replace")
        self.starts = [0, 0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def span(self, node: ast.AST) -> tuple[int, int]:
        return (
            self.starts[node.lineno] + node.col_offset,  # type: ignore[attr-defined]
            self.starts[node.end_lineno] + node.end_col_offset,  # type: ignore[attr-defined]
        )

    def of(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.data[start:end].decode(errors="replace")

    def edited(self, node: ast.AST, text: str, first: int = 1, last: int | None = None) -> bytes:
        """Lines `first` to `last`, with the edit made. Every later line keeps its number."""
        start, end = self.span(node)
        if isinstance(node, ast.expr):
            text = "(" + text + "\n" * (self.data.count(b"\n", start, end) - text.count("\n")) + ")"
        else:
            if text.startswith("\b"):
                start, text = self.starts[node.lineno], text[1:]  # type: ignore[attr-defined]
            text += "\n" * (self.data.count(b"\n", start, end) - text.count("\n"))
        stop = None if last is None else self.starts[last + 1]
        return self.data[self.starts[first] : start] + text.encode() + self.data[end:stop]


class Editor:
    """`terms` are the variables and attributes in reach, `callees` the learner's own functions and methods,
    and `words` the strings and exception names that the failing case involves."""

    def __init__(self, source: Source, terms: list[str], callees: list[str], words: list[str], numpy: bool) -> None:
        self._source, self._terms, self._callees, self._words, self._numpy = source, terms, callees, words, numpy

    def edits(self, suspect: Suspect) -> Iterator[Edit]:
        if suspect.function:
            yield from self._of_statement(suspect)
        fixed = {id(node.func) for node in suspect.nodes if isinstance(node, ast.Call)}
        for node in suspect.nodes:
            if isinstance(node, ast.JoinedStr):
                fixed |= set(map(id, ast.walk(node)))
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) not in self._terms:
                fixed.update([id(node.value)] if isinstance(node.value, ast.Name) else [])
        for node in suspect.nodes:
            if isinstance(node, ast.IfExp) and isinstance(node.test, ast.Name):
                yield 1, node.test, f"{node.test.id} is not None"
            if id(node) not in fixed and not isinstance(getattr(node, "ctx", None), ast.Store):
                yield from ((cost, node, text) for cost, text in self.of_expression(node))

    def _of_statement(self, suspect: Suspect) -> Iterator[Edit]:
        node, of = suspect.node, self._source.of
        match node:
            case ast.Assign([target], value):
                yield 1.5, node, f"{of(target)} += ({of(value)})"
                yield from self._other_targets(node, target, f"= ({of(value)})")
            case ast.AugAssign(target, operator, value):
                sign = _SIGNS[type(operator)]
                for cost, other in enumerate(_meant(sign)):
                    yield 1 + cost, node, f"{of(target)} {other}= ({of(value)})"
                yield 2.5, node, f"{of(target)} = ({of(value)})"
                yield 3, node, f"{of(target)} = {of(target)} {sign} ({of(value)})"
                yield from self._other_targets(node, target, f"{sign}= ({of(value)})")
            case ast.Expr(value):
                yield 1, node, f"return ({of(value)})"
                yield from self._lost_effect(node, value)
            case ast.If(test, [ast.Raise()]):
                yield 0.75, test, "False"
            case ast.Return(value):
                lost = value is None or isinstance(value, ast.Constant)
                yield from ((1.5 if lost else 3.5, node, f"return {term}") for term in self._terms)
                yield from [(2, node, "return 0")] * (value is None)
            case ast.If(test) if isinstance(test, ast.Name):
                yield 1, test, f"{of(test)} is not None"
        if isinstance(node, ast.Raise | ast.Return | ast.Expr | ast.Pass):
            yield from ((2.5, node, f"raise {word}()") for word in self._words if word.endswith("Error"))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Break | ast.Continue):
            yield 3, node, "pass"
        yield from self._other_indents(suspect)
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return) and node.value:
            yield from self._lost_parts(node.value, 0 if suspect.computes else 0.75)
        if isinstance(call := getattr(node, "value", None), ast.Call) and len(call.args) > 1:
            for argument in call.args:
                yield from ((3.5, argument, f"({of(argument)}) * {term}") for term in self._terms)

    def _other_indents(self, suspect: Suspect) -> Iterator[Edit]:
        """A block's last statement may belong after it, whether or not it ran; one after a loop may belong inside."""
        node = suspect.node
        if isinstance(node, ast.If | ast.For | ast.While) and len(block := node.orelse or node.body) > 1:
            yield 0.25 if isinstance(block[-1], ast.Return) else 1.5, block[-1], self._level_with(node, block[-1])
        if isinstance(loop := suspect.previous, ast.For | ast.While) and not hasattr(node, "body"):
            yield 2, node, self._level_with(loop.body[0], node)

    def _level_with(self, other: ast.stmt, node: ast.stmt) -> str:
        """The mark asks for the statement's line to be replaced from its start."""
        indent = self._source.data[self._source.starts[other.lineno] :][: other.col_offset].decode(errors="replace")
        return f"\b{indent}{self._source.of(node)}"

    def _other_targets(self, node: ast.stmt, target: ast.expr, rest: str) -> Iterator[Edit]:
        name = getattr(target, "attr", None) or getattr(target, "id", None)
        for term in dict.fromkeys([f"self.{name}", *self._terms]):
            if name and term.startswith("self.") and term != self._source.of(target):
                yield 1.5 if term == f"self.{name}" else 3, node, f"{term} {rest}"

    def _lost_effect(self, node: ast.stmt, value: ast.expr) -> Iterator[Edit]:
        of = self._source.of
        match value:
            case ast.BinOp(target):
                yield 1, node, f"{of(target)} = ({of(value)})"
            case ast.Compare(target, [ast.Eq()], [right]):
                yield 1, node, f"{of(target)} = ({of(right)})"
            case ast.Call(ast.Name("print"), [*_, shown]):
                yield 1, node, f"return ({of(shown)})"
            case ast.Call(callee, arguments):
                targets = [callee.value, *arguments[:1]] if isinstance(callee, ast.Attribute) else arguments[:1]
                yield from ((2, node, f"{of(kept)} = ({of(value)})") for kept in targets)

    def _lost_parts(self, value: ast.expr, extra: float) -> Iterator[Edit]:
        """A factor, a term, a sign or a conversion that was left out."""
        if isinstance(value, ast.Constant):
            return
        text = self._source.of(value)
        if self._numpy:
            yield 2.5 + extra, value, f"{_NUMPY}.transpose({text})"
            yield 2.5 + extra, value, f"{_NUMPY}.array({text}, dtype=float)"
            yield 2.75 + extra, value, f"{_NUMPY}.ravel({text})"
        yield 3 + extra, value, f"-({text})"
        addend = value.right if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add | ast.Sub) else value
        is_product = isinstance(addend, ast.BinOp) and isinstance(addend.op, ast.Mult)
        for term in self._terms:
            yield 2.5 + extra - 0.25 * is_product, addend, f"({self._source.of(addend)}) * {term}"
            yield 2.75 + extra, value, f"({text}) + {term}"
            yield 4 + extra, value, f"({text}) - {term}"

    def of_expression(self, node: ast.AST) -> Iterator[tuple[float, str]]:
        of = self._source.of
        match node:
            case ast.Compare(left, [operator], [right]):
                for cost, sign in enumerate(_meant(_SIGNS[type(operator)])):
                    yield 0.5 + cost * 0.75, f"({of(left)}) {sign} ({of(right)})"
            case ast.BinOp():
                yield from self._of_operation(node)
            case ast.BoolOp(operator, [left, right]):
                yield 2, f"({of(left)}) {'or' if isinstance(operator, ast.And) else 'and'} ({of(right)})"
                yield 1.5, f"({of(right)}) if ({of(left)}) is None else ({of(left)})"
                yield from ((2, of(kept)) for kept in (left, right))
            case ast.UnaryOp(operator, operand):
                yield 1, of(operand)
                if isinstance(operator, ast.Not):
                    yield 1, f"({of(operand)}) is None"
            case ast.IfExp(test, then, otherwise):
                yield 1.75, f"({of(otherwise)}) if ({of(test)}) else ({of(then)})"
            case ast.Call():
                yield from self._of_call(node)
            case ast.Constant(value):
                yield from self._of_constant(value)
            case ast.Subscript(whole):
                yield 2, of(whole)
                yield from self._of_index(node)
            case ast.Name(name) | ast.Attribute(ast.Name(), name) if name != "T":
                yield from self._of_name(of(node), name)
            case ast.Attribute(whole):
                yield 1, of(whole)
            case ast.List([first, second]):
                yield 2, f"[{of(second)}, {of(first)}]"
            case ast.Tuple([first, second]):
                yield 2, f"{of(second)}, {of(first)}"

    def _of_operation(self, node: ast.BinOp) -> Iterator[tuple[float, str]]:
        of = self._source.of
        left, sign, right = f"({of(node.left)})", _SIGNS[type(node.op)], f"({of(node.right)})"
        for cost, other in enumerate(_meant(sign)):
            yield 1 + cost + (sign == "*"), f"{left} {other} {right}"
        if sign in ("-", "/", "@", "**", "//", "%"):
            yield 0.75, f"{right} {sign} {left}"
        yield 2, left
        yield 2.25, right
        if isinstance(inner := node.left, ast.BinOp) and _SIGNS[type(inner.op)] + sign != "**":
            yield 2, f"({of(inner.left)}) {_SIGNS[type(inner.op)]} (({of(inner.right)}) {sign} {right})"
        if isinstance(inner := node.right, ast.BinOp):
            yield 2.5, f"({left} {sign} ({of(inner.left)})) {_SIGNS[type(inner.op)]} ({of(inner.right)})"

    def _of_index(self, node: ast.Subscript) -> Iterator[tuple[float, str]]:
        of = self._source.of
        match node:
            case ast.Subscript(whole, ast.Tuple([first, second])):
                yield 1, f"{of(whole)}[{of(second)}, {of(first)}]"
            case ast.Subscript(ast.Subscript(whole, first), second):
                yield 1, f"{of(whole)}[{of(second)}][{of(first)}]"
            case ast.Subscript(whole, ast.Slice()):
                yield from ((2, f"{of(whole)}[{ends}]") for ends in ("1:", ":-1"))

    def _of_call(self, node: ast.Call) -> Iterator[tuple[float, str]]:
        of = self._source.of
        callee, keywords = of(node.func), [of(keyword) for keyword in node.keywords]
        arguments = [f"({of(argument)})" for argument in node.args]
        home, _, name = callee.rpartition(".")

        def call(*given: str, function: str = callee) -> str:
            return f"{function}({', '.join(given)})"

        for at in range(len(arguments) - 1):
            swapped = [*arguments[:at], arguments[at + 1], arguments[at], *arguments[at + 2 :]]
            yield 1.5, call(*swapped, *keywords)
        if arguments:
            yield 2, arguments[0]
            if len(arguments) == 1 and isinstance(node.args[0], ast.Name):
                yield 2.25, call(f"-{arguments[0]}", *keywords)
        if isinstance(node.func, ast.Attribute) and home not in ("np", "numpy", "math", "self"):
            yield 2, home
            if len(arguments) == 1:
                yield 2.5, call(home, *keywords, function=f"{arguments[0]}.{name}")
        for at in range(len(keywords)):
            yield 2.25, call(*arguments, *keywords[:at], *keywords[at + 1 :])
        if self._numpy and home and home != "self":
            for keyword in ("axis=-1", "dtype=float"):
                if not any(given.startswith(keyword[:4]) for given in keywords):
                    yield 2, call(*arguments, *keywords, keyword)
        if len(arguments) < 2 and callee not in self._callees:
            yield 2.5 + len(arguments), call("0", *arguments, *keywords)
        if not isinstance(node.func, ast.Name) or callee in self._callees:
            unused = [term for term in self._terms if f"({term})" not in arguments and "." not in term]
            yield from (
                (2.25 if callee in self._callees else 3.75, call(*arguments, term, *keywords)) for term in unused
            )
        others = [f"{home}.{other}".lstrip(".") for family in _FAMILIES if name in family for other in family]
        if f"self.{name}" in self._callees or home == "self":
            others += [home + other.removeprefix("self") for other in self._callees if other.startswith("self.")]
        if home == "self" or callee in self._callees:
            others += [other for other in self._callees if not other.startswith("self.")]
        yield from ((2.25, call(*arguments, *keywords, function=other)) for other in others if other != callee)

    def _of_constant(self, value: object) -> Iterator[tuple[float, str]]:
        if isinstance(value, bool):
            yield 1.5, str(not value)
        elif isinstance(value, int | float):
            others = [0, 1, -1, value + 1, value - 1, -value] + [value * 10, value / 10] * isinstance(value, float)
            for at, other in enumerate(dict.fromkeys(map(type(value), others))):
                if other != value:
                    yield 1.75 + at / 4, repr(other)
            if isinstance(value, float):
                yield 1.5, SOLVE
            yield from ((2.75 if value % 1 else 4, term) for term in self._terms)
        elif isinstance(value, str) and " " not in value:
            for word in self._words:
                if word != value:  # A misspelling is likelier than another word.
                    yield -1 if word[:4].lower() == value[:4].lower() else 2, repr(word)

    def _of_name(self, text: str, name: str) -> Iterator[tuple[float, str]]:
        known = text in self._terms
        if name in ("int", "int32", "int64") and not known:
            yield 1, "float"
        for family in _FAMILIES:
            if name in family and not known:
                yield from ((2, other) for other in family if other != text)
        if text in self._callees:
            yield from ((2, other) for other in self._callees if other != text)
            yield from ((2, f"{text}({term})") for term in self._terms)
        if text in self._words:
            yield 1, repr(text)
        for term in self._terms:
            if term != text:
                # `w` for `self.w` is a likelier slip than one variable for another.
                yield (1.5 if term.rpartition(".")[2] == name else 3.25), term
        if known:
            yield 3.75, f"-{text}"
            if self._numpy:
                yield 3.5, f"{_NUMPY}.asarray({text})"


def _meant(sign: str) -> list[str]:
    return _MEANT[sign].split(",") if sign in _MEANT else []
