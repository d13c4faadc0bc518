"""Values and differences, in a beginner's words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from grader.sandbox.guest.compare import Rule
from grader.sandbox.guest.wire import Array, Opaque, Raised

MOST_CHARS = 300
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}


def show(value: object) -> str:
    """As Python would print it, with floats rounded, and cut short if it is long."""
    text = ""
    for piece in _pieces(value, exact=False):
        text += piece
        if len(text) > MOST_CHARS:
            return text[:MOST_CHARS] + "…"
    return text


def literal(value: object) -> str:
    """Python that makes this input."""
    return "".join(_pieces(value, exact=True))


def _pieces(value: Any, exact: bool) -> Iterator[str]:
    kind = type(value)
    if kind is float:
        text = repr(value if exact else float(f"{value:.10g}"))
        yield f"float({text!r})" if exact and text[-1] in "fn" else text
    elif kind is int and value.bit_length() > 10_000:
        yield hex(value) if exact else f"a number of {value.bit_length()} bits"
    elif kind is Array:
        yield "np.array(" * exact
        yield from _pieces(value.tolist(), exact)
        yield (f", dtype={value.dtype!r})" if value.dtype else ")") * exact
    elif kind is Opaque:
        yield value.description
    elif kind is Raised:
        yield ": ".join(filter(None, [value.kinds[0], re.sub(r" at 0x[0-9a-fA-F]+", "", value.message).strip()]))
    elif kind in (set, frozenset) and not value:
        yield "set()"
    elif kind in _BRACKETS:
        yield _BRACKETS[kind][0]
        for at, item in enumerate(sorted(value, key=show) if kind in (set, frozenset) else value):
            yield ", " * bool(at)
            yield from _pieces(item, exact)
            if kind is dict:
                yield ": "
                yield from _pieces(value[item], exact)
        yield "," * (kind is tuple and len(value) == 1) + _BRACKETS[kind][1]
    else:
        yield repr(value)


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def shape_of(value: object) -> tuple[int, ...] | None:
    """None unless it is a number, an array, or lists of numbers."""
    if isinstance(value, Array):
        return value.shape
    shape = []
    while isinstance(value, list) and value:
        shape.append(len(value))
        value = value[0]
    return tuple(shape) if isinstance(value, int | float) else None


def _how(expected: Any, got: Any, before: Sequence[Any], rule: Rule) -> str | None:
    """How a wrong value is wrong, where there is more to say than that it is."""
    if got is None:
        return "is None"
    wanted, shape = shape_of(expected), shape_of(got)
    if wanted is not None and shape is not None and wanted != shape and Array in (type(expected), type(got)):
        return _other_shape(shape, wanted)
    if {type(expected), type(got)} == {list, tuple}:
        return f"is a {type(got).__name__}, not a {type(expected).__name__}"
    if any(rule.same(value, got, loose=True) for value in before):
        return "did not change"
    if any(rule.same(expected, value) for value in before):
        return "should be just what was passed in"
    return None


def _other_shape(shape: tuple[int, ...], wanted: tuple[int, ...]) -> str:
    if not shape:
        return f"is one number, not an array of shape {wanted}"
    return f"has shape {shape}, not {wanted}" if wanted else f"has shape {shape}, and should be one number"


def difference(expected: Any, got: Any, wrong: list[str], inputs: dict[str, Any], rule: Rule) -> str:
    """Such as "w is right; b did not change."."""
    if wrong == [""]:
        if isinstance(got, Raised):
            if absent := re.fullmatch(r"module '\w+' has no attribute '(\w+)'", "" if got.line else got.message):
                return f"It needs {absent[1]}, which is not defined."
            return f"It raised {got.kinds[0]}."
        if isinstance(expected, Raised):
            return "It raised no error."
        return f"The result {_how(expected, got, [], rule) or 'is wrong'}."
    right = [name for name in expected if name not in wrong and name not in rule.ignore and name.isidentifier()]
    parts = [f"{listed(right)} {'is' if len(right) == 1 else 'are'} right"] if right else []
    for name in wrong:
        before = [inputs[name]] if name in inputs else []
        label = name if name.isidentifier() else f'"{name}"'
        parts.append(f"{label} {_how(expected[name], got[name], before, rule) or 'is wrong'}")
    return "; ".join(parts) + "."


def observed(seen: Any, wrong: list[str], ignore: Sequence[str] = ()) -> str:
    """The part of one case's observations that is at issue."""
    if wrong == [""]:
        whole = {name: value for name, value in seen.items() if name not in ignore} if type(seen) is dict else seen
        return show(whole)
    if len(wrong) == 1 and not wrong[0].isidentifier():
        return show(seen[wrong[0]])  # The message has just quoted its name.
    return ", ".join((f"{name} = " if name.isidentifier() else f'"{name}": ') + show(seen[name]) for name in wrong)
