"""A probe and one case, as a snippet that the learner can paste and run."""

import ast
import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from grader.exercise import Exercise
from grader.exercise.authoring import Check
from grader.grading.wording import literal, show
from grader.sandbox.guest.names import bound_by, free_in
from grader.sandbox.guest.wire import Array, Raised

_SLOT = re.compile(r"\0(#?)(\w+)\0")


class _Template:
    """A probe's text, with a slot wherever an input's value, or its length, can stand in for its name."""

    def __init__(self, exercise: Exercise, probe: ast.FunctionDef) -> None:
        self._lines = [line.encode() for line in exercise.probes_text.split("\n")]
        self._slots: dict[int, list[tuple[int, int, str]]] = {}
        self.alias, *inputs = [argument.arg for argument in probe.args.args + probe.args.kwonlyargs]
        self.variables: set[str] = set()
        """Inputs that are used as more than an argument, and so keep their names."""
        *body, last = probe.body[ast.get_docstring(probe) is not None :]
        nodes = [node for statement in [*body, last] for node in ast.walk(statement)]
        self.results: dict[str, str] = {}
        if isinstance(last, ast.Return) and last.value and sum(isinstance(node, ast.Return) for node in nodes) == 1:
            self._find_slots(nodes, set(inputs))
            self.body = self._text(body[0].lineno, body[-1].end_lineno) if body else ""
            if isinstance(last.value, ast.Dict) and all(isinstance(key, ast.Constant) for key in last.value.keys):
                pairs = zip(last.value.keys, last.value.values, strict=True)
                self.results = {ast.literal_eval(key): self._expression(value) for key, value in pairs if key}
            else:
                self.results = {"": self._expression(last.value)}
        else:
            self.body = self._text(probe.lineno, probe.end_lineno) + "\n"
            self.results = {"": f"{probe.name}({', '.join([self.alias, *(f'{name}={name}' for name in inputs)])})"}
            self.variables = set(inputs)
        self.preamble = [self._text(node.lineno, node.end_lineno) for node in _used(exercise, probe)]

    def _find_slots(self, nodes: list[ast.AST], inputs: set[str]) -> None:
        arguments: set[ast.AST] = set()
        for node in nodes:
            match node:
                case ast.Call(ast.Name("len"), [ast.Name(name) as argument]) if name in inputs:
                    self._add_slot(node, f"#{name}")
                    arguments.add(argument)
                case ast.Call():
                    for value in [*node.args, *(keyword.value for keyword in node.keywords)]:
                        if isinstance(value, ast.Name) and value.id in inputs:
                            self._add_slot(value, value.id)
                            arguments.add(value)
                case ast.Name(name) if name in inputs and node not in arguments:
                    self.variables.add(name)

    def _add_slot(self, node: ast.expr, slot: str) -> None:
        if node.lineno == node.end_lineno and node.end_col_offset:
            self._slots.setdefault(node.lineno, []).append((node.col_offset, node.end_col_offset, slot))

    def _line(self, number: int, start: int = 0, end: int | None = None) -> str:
        line = self._lines[number - 1][:end]
        for first, last, slot in sorted(self._slots.get(number, []), reverse=True):
            if start <= first and (end is None or last <= end):
                line = line[:first] + f"\0{slot}\0".encode() + line[last:]
        return line[start:].decode()

    def _text(self, first: int, last: int | None) -> str:
        return textwrap.dedent("\n".join(self._line(number) for number in range(first, (last or first) + 1)))

    def _expression(self, node: ast.expr) -> str:
        first, last = node.lineno, node.end_lineno or node.lineno
        return "\n".join(
            self._line(number, node.col_offset * (number == first), node.end_col_offset if number == last else None)
            for number in range(first, last + 1)
        )


def _used(exercise: Exercise, probe: ast.FunctionDef) -> Iterator[ast.stmt]:
    """The imports, constants and helpers of probes.py that a probe uses, directly or not."""
    wanted, used = free_in(probe), set()
    others = [(node, set(bound_by(node))) for node in exercise.probes.body if node is not probe]
    while found := [node for node, names in others if node not in used and not wanted.isdisjoint(names)]:
        used.update(found)
        wanted.update(*map(free_in, found))
    return (node for node, _ in others if node in used)


@lru_cache(256)
def _template(exercise: Exercise, probe: str) -> _Template:
    return _Template(exercise, exercise.probe_functions[probe])


def example(exercise: Exercise, check: Check, inputs: dict[str, Any], expected: Any, names: list[str]) -> str:
    """It prints each of the named observations, beside a comment that says what it should be."""
    template = _template(exercise, check.probe)
    lines = [template.body] if template.body else []
    if isinstance(expected, Raised):
        lines += [expression for expression in template.results.values() if expression[0] not in "'\""]
        lines.append(f"# That should raise {expected.kinds[0]}.")
    else:
        last = max((at for at, name in enumerate(template.results) if name in names or not name), default=-1)
        for name, expression in list(template.results.items())[: last + 1]:
            if name in names or not name:
                remark = f"  # should be {show(expected[name] if name else expected)}"
                lines.append(f"print({expression})" + remark * (not check.judge))
            elif f"{template.alias}." in expression:
                lines.append(expression)
    text = "\n".join(lines)
    values = {name: literal(value) for name, value in inputs.items()}
    variables = [
        name
        for name, value in values.items()
        if name in template.variables
        or (not isinstance(inputs[name], int | float | str) and (text.count(f"\0{name}\0") > 1 or len(value) > 32))
    ]

    def fill(slot: re.Match[str]) -> str:
        length, name = slot.groups()
        if not length:
            return name if name in variables else values.get(name, name)
        if isinstance(given := inputs.get(name), Array):
            return str(given.shape[0])
        return str(len(given)) if isinstance(given, list | tuple) else f"len({values.get(name, name)})"

    text = "\n".join([*(f"{name} = {values[name]}" for name in variables), _SLOT.sub(fill, text)])
    file = exercise.manifest.files[0]
    opening = f"import {file[:-3]}" + f" as {template.alias}" * (template.alias != file[:-3])
    imports = [f"{template.alias} = {file!r}" if exercise.manifest.script else opening, *template.preamble]
    if "np.array(" in text and "import numpy as np" not in imports:
        imports.append("import numpy as np")
    return "\n".join([*imports, text])
