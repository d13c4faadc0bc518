"""Find the faulty line, once the score is final. Only positions leave this child, which is then thrown away.

The best evidence is a repair: one small edit after which the failing checks pass. Failing that, it is the line
that raised, or the one statement that computes the wrong observation. A wrong line is worse than none.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple

from . import wire
from .compare import is_named
from .edits import SOLVE, Editor
from .evidence import Evidence, numbers_in
from .goals import Goal
from .loader import Program
from .statements import Statement
from .suspects import Function, Suspect
from .tracing import Trace
from .trials import Workshop

MOST_TRIES = 250
RANK_COST = 1.5
"""What each rank adds to the cost of a statement's edits."""
Observe = Callable[[ModuleType, str, dict[str, Any]], object]


class Candidate(NamedTuple):
    cost: float
    top: Statement
    function: Function | None
    node: ast.AST
    text: str


class Repair(NamedTuple):
    file: str
    line: int
    text: bytes
    """The whole file, repaired."""
    healed: list[bool]
    """Which of the function's own failing checks, and then of the other failing ones, now pass."""


class Finder:
    def __init__(self, program: Program, module: ModuleType, observe: Observe, request: dict[str, Any]) -> None:
        self._module, self._observe = module, observe
        self._own, self._kept, self._others = ([Goal(*goal) for goal in request[n]] for n in ("own", "kept", "others"))
        self._root = self._own[0]
        self._root.hardest = request["case"]
        self._workshop = Workshop(program, module)
        self._editors: dict[object, Editor] = {}
        call = partial(observe, module)
        self.evidence = Evidence(program, module, call, self._root, request["about"], request["cleared"])
        # An edit can make a while loop endless.
        has_loop = any(isinstance(suspect.node, ast.While) for suspect in self.evidence.suspects)
        self._guard: AbstractContextManager[None] = Trace(program.texts) if has_loop else nullcontext()

    def repair(self) -> Repair | None:
        """One that mends all of the function's own checks; else the first that mends the root, for a second bug."""
        partial_repair = None
        healed: list[bool] = []

        def test(module: ModuleType) -> bool:
            call = partial(self._call, module)
            if not all(goal.is_met(call) for goal in [self._root, *self._kept]):
                return False
            healed[:] = [True, *(goal.is_met(call) for goal in self._own[1:])]
            if partial_repair and not all(healed):
                return False
            healed.extend([goal.is_met(call) for goal in self._others])
            return True

        for _, top, function, node, text in islice(self._candidates(), MOST_TRIES):
            if self._workshop.passes(top, function, node, text, test):
                found = Repair(top.file, node.lineno, self._workshop.source(top.file).edited(node, text), healed[:])  # type: ignore[attr-defined]
                if all(healed[: len(self._own)]):
                    return found
                partial_repair = found
        # An edit that mends one case, and nothing else, may be luck.
        is_sure = partial_repair and (sum(partial_repair.healed) > 1 or len(self._root.expected) > 1)
        return partial_repair if is_sure else None

    def _call(self, module: ModuleType, probe: str, inputs: dict[str, Any]) -> object:
        with self._guard:
            return self._observe(module, probe, inputs)

    def _candidates(self) -> Iterator[Candidate]:
        """The likeliest first. The edits of less likely statements are not made until they are reached."""
        evidence = self.evidence
        waiting = list(self._default_edits())
        for rank in range(3):
            for suspect in evidence.suspects:
                if self._rank(suspect) == rank:
                    extra = rank * RANK_COST + 0.25 * (not suspect.computes) - 1.25 * (suspect is evidence.raised_at)
                    waiting += [
                        Candidate(cost + extra, suspect.top, suspect.function, node, text)
                        for cost, node, text in self._editor(suspect).edits(suspect)
                    ]
            waiting.sort(key=lambda candidate: candidate.cost)
            due = sum(rank == 2 or candidate.cost <= (rank + 2) * RANK_COST for candidate in waiting)
            yield from (self._solved(each) if each.text == SOLVE else each for each in waiting[:due])
            del waiting[:due]

    def _rank(self, suspect: Suspect) -> int | None:
        if not self.evidence.is_unset:
            return suspect.rank
        # Only a condition, or a statement whose result goes nowhere, can be the reason.
        return 0 if isinstance(suspect.node, ast.If | ast.Return) or suspect.rank == 2 else None

    def _default_edits(self) -> Iterator[Candidate]:
        """Of the defaults that the failing call used."""
        for function in self.evidence.functions:
            parameters, variables = function.node.args, self.evidence.variables(function)
            pairs = [*zip(parameters.args[::-1], parameters.defaults[::-1], strict=False)]
            for given, default in [*pairs, *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)]:
                held = variables.get(given.arg)
                if isinstance(default, ast.Constant) and type(held) is type(default.value) and held == default.value:
                    editor = Editor(self._workshop.source(function.top.file), [], [], self._words(), False)
                    for cost, text in editor.of_expression(default):
                        yield Candidate(0 if text == SOLVE else cost + 1, function.top, None, default, text)

    def _solved(self, candidate: Candidate) -> Candidate:
        """With the number that makes the worst value right, if that value is linear in it."""
        _, top, function, node, _ = candidate
        assert isinstance(node, ast.Constant) and isinstance(node.value, float)
        root, moved = self._root, list[float]()

        def look(module: ModuleType) -> bool:
            probe, cases = root.inputs()
            moved.extend(numbers_in(wire.thaw(wire.freeze(self._call(module, probe, cases[root.hardest])))))
            return True

        look(self._module)
        had, moved[:] = moved[:], []
        self._workshop.passes(top, function, node, repr(node.value + 1), look)
        values = zip(numbers_in(root.expected[root.hardest]), had, moved, strict=False)
        for wanted, before, after in sorted(values, key=lambda value: -abs(value[0] - value[1])):
            if before != after:
                return candidate._replace(text=f"{node.value + (wanted - before) / (after - before):.4g}")
        return candidate._replace(text="None")

    def _words(self) -> list[str]:
        expected = self._root.expected[self._root.hardest]
        inputs = self._root.inputs()[1][self._root.hardest]
        values = [*inputs.values(), *(expected.values() if is_named(expected) else [expected])]
        words = [value.kinds[0] if isinstance(value, wire.Raised) else value for value in values]
        if isinstance(got := self.evidence.got, wire.Raised):
            words += re.findall(r"'(\w+)'", got.message)[:2]
        return list(dict.fromkeys(word for word in words if isinstance(word, str)))

    def _editor(self, suspect: Suspect) -> Editor:
        function, cleared = suspect.function, self.evidence.cleared
        if (function or suspect) not in self._editors:
            callees = [name for name in cleared if "." not in name]
            if function and function.owner:
                methods = [node.name for node in function.owner.body if isinstance(node, ast.FunctionDef)]
                methods = [name for name in methods if name != function.node.name]
                methods += [name.rpartition(".")[2] for name in cleared if "." in name]
                callees += [f"self.{name}" for name in dict.fromkeys(methods) if name != "__init__"]
            terms = self.evidence.terms(function) if function else [n.arg for n in suspect.nodes if type(n) is ast.arg]
            source = self._workshop.source(suspect.top.file)
            self._editors[function or suspect] = Editor(source, terms, callees, self._words(), "numpy" in sys.modules)
        return self._editors[function or suspect]
