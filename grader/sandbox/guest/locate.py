"""Find the faulty line, once the score is final. Only positions leave this child, which is then thrown away.

The best evidence is a repair: one small edit after which the failing checks pass. Failing that, the line that
raised; or the one statement that computes the wrong observation. A wrong line is worse than none.
"""

import ast
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from types import CodeType, FrameType, ModuleType
from typing import Any

from . import wire
from .compare import Rule, is_named
from .edits import SOLVE, Editor
from .loader import Program, Statement
from .suspects import RESULT, Function, Suspect, feeding, functions_run, suspects_in
from .tracing import MOST_STEPS, Trace
from .trials import Workshop

MOST_TRIES, MOST_TRACED_CASES, MOST_TERMS = 250, 4, 10
Observe = Callable[[ModuleType, str, dict[str, Any]], object]
Candidate = tuple[float, Statement, Function | None, ast.AST, str]


class Goal:
    """One check: its job, and what each case should give. Both are decoded only if they are needed."""

    def __init__(self, job: str, expected: str, tolerance: float, tuples_are_lists: bool, ignore: list[str]) -> None:
        self.job, self.rule = job, Rule(tolerance, tuples_are_lists, tuple(ignore))
        self._expected: str | list[Any] = expected
        self.hardest = 0
        """The case that failed last, and so is tried first."""

    @property
    def expected(self) -> list[Any]:
        if isinstance(self._expected, str):
            self._expected = list(wire.decode(self._expected.encode()))
        return self._expected


class Finder:
    def __init__(self, program: Program, module: ModuleType, observe: Observe, request: dict[str, Any]) -> None:
        self._program, self._module, self._observe = program, module, observe
        self._about: str = request["about"]
        self._cleared: list[str] = request["cleared"]
        self._own, self._kept, self._others = ([Goal(*goal) for goal in request[n]] for n in ("own", "kept", "others"))
        self._root = self._own[0]
        self._root.hardest = request["case"]
        self._workshop = Workshop(program, module)
        self._guard: AbstractContextManager[None] = nullcontext()
        self._trace = Trace(program.texts)
        self._wrong: set[str] = set()
        self._right: set[str] = set()
        self._sound: set[str] | None = None
        self._follow()

        ran = functions_run(program, self._trace.lines)
        self._functions = [function for function in ran if self._is_suspect(function)]
        self._suspects = suspects_in(program, self._functions, self._trace.lines)
        if any(isinstance(suspect.node, ast.While) for suspect in self._suspects):
            self._guard = Trace(program.texts)
        self._rank()

    # What the failing cases do.

    def _see(self, module: ModuleType, goal: Goal, at: int, within: AbstractContextManager[None]) -> Any:
        probe, cases = wire.read_inputs(goal.job)
        with within:
            seen = self._observe(module, probe, cases[at])
        return wire.plain(seen)

    def _follow(self) -> None:
        """Trace the failing case last, so that it is the one whose exception is kept."""
        root = self._root
        others = [at for at in range(len(root.expected)) if at != root.hardest][: MOST_TRACED_CASES - 1]
        lines: dict[CodeType, set[int]] = {}
        for at in [*others, root.hardest]:
            self._trace.lines = {}
            expected, self._got = root.expected[at], self._see(self._module, root, at, self._trace)
            if root.rule.wrong_names(expected, self._got):
                for code, numbers in self._trace.lines.items():
                    lines.setdefault(code, set()).update(numbers)
            wrong = Rule(root.rule.tolerance).wrong_names(expected, self._got)
            self._wrong.update(wrong)
            self._right.update(expected if is_named(expected) and wrong != [""] else ())
            sound = set(self._holding(expected))
            self._sound = sound if self._sound is None else self._sound & sound
        self._right -= self._wrong
        self._trace.lines = lines

    def _holding(self, expected: object) -> Iterator[str]:
        """The variables that held all the right numbers, in whatever arrangement."""
        if wanted := sorted(_numbers(expected)):
            for code, variables in self._trace.finals:
                for name, value in variables.items():
                    if name not in code.co_varnames[: code.co_argcount]:
                        held = sorted(_numbers(wire.plain(value)))
                        if self._root.rule.same(wanted, held):
                            yield f"{code.co_qualname}:{name}"

    def _is_suspect(self, function: Function) -> bool:
        """A function that passes its own checks is cleared, under whichever base class it is defined."""
        if function.name == self._about:
            return True
        inherited = function.owner and any(self._code_of(name) is function.code for name in self._cleared)
        return function.name not in self._cleared and not inherited

    def _code_of(self, dotted: str) -> object:
        found: object = self._module
        for name in dotted.split("."):
            found = getattr(found, name, None)
        return getattr(found, "__code__", None)

    def _rank(self) -> None:
        suspects = self._suspects
        raised_at = self._raised_at()
        if raised_at:
            wrong, right = feeding(suspects, raised_at.reads), set[Suspect]()
            wrong |= {raised_at, *raised_at.heads}
        else:
            wrong, right = (feeding(suspects, self._sources(names)) for names in (self._wrong, self._right))
            right |= feeding(suspects, self._sound or set())
        for suspect in suspects:
            suspect.rank = 1 if suspect in right else 0 if suspect in wrong else 2

    def _sources(self, observations: set[str]) -> set[str]:
        """An observation that is named after an attribute comes from that; any other, from the result."""
        attributes = {term.removeprefix("self") for function in self._functions for term in self._terms(function)}
        results = {
            f"{function.name}:{RESULT}"
            for function in self._functions
            if function.node.name == self._about.rpartition(".")[2] or not self._about
        }
        found: set[str] = set()
        for name in observations:
            if f".{name}" in attributes:
                found.add(f".{name}")
            else:
                found |= results if any(not results.isdisjoint(s.sets) for s in self._suspects) else attributes
        return found

    def _stack(self) -> list[tuple[str, int]]:
        """Runaway recursion ends the trace too, and leaves only the traceback's line."""
        return [(self._got.file, self._got.line), *((code.co_filename, line) for code, line in self._trace.stack)]

    def _raised_at(self) -> Suspect | None:
        if isinstance(self._got, wire.Raised) and self._got.line:
            for file, line in self._stack():
                holders = [s for s in self._suspects if s.top.file == file and _holds(s.node, line)]
                if holders:
                    return holders[-1]
        return None

    def guess(self) -> tuple[str, int] | None:
        """The line that the trace alone singles out."""
        if raised_at := self._raised_at():
            lines = [line for _, line in self._stack() if _holds(raised_at.node, line)]
            return raised_at.top.file, lines[0]
        if isinstance(self._got, wire.Raised) or isinstance(self._root.expected[self._root.hardest], wire.Raised):
            return None
        feeders = [suspect for suspect in self._suspects if suspect.rank == 0]
        found = [suspect for suspect in feeders if suspect.computes] or [s for s in feeders if s.sets]
        if not found:
            found = [suspect for suspect in self._suspects if isinstance(suspect.node, ast.Pass)][:1]
        steered = any(isinstance(head.node, ast.If) for suspect in found for head in suspect.heads)
        if len(found) == 1 and not steered:
            return found[0].top.file, found[0].node.lineno
        return None

    # The search for a repair.

    def repair(self) -> tuple[str, int, bytes, list[bool]] | None:
        """The file, the line, the file's repaired text, and which of the own and other checks then pass."""
        partial = None
        for tries, (_, top, function, node, text) in enumerate(self._candidates()):
            if tries >= MOST_TRIES:
                break
            healed: list[bool] = []

            def test(module: ModuleType, healed: list[bool] = healed) -> bool:
                if not all(self._met(module, goal) for goal in [self._root, *self._kept]):
                    return False
                healed += [True, *(self._met(module, goal) for goal in self._own[1:])]
                if all(healed) or not partial:  # noqa: B023 - it is called within this turn of the loop
                    healed += [self._met(module, goal) for goal in self._others]
                return True

            if self._workshop.passes(top, function, node, text, test):
                found = top.file, node.lineno, self._workshop.source(top.file).edited(node, text), healed  # type: ignore[attr-defined]
                if all(healed[: len(self._own)]):
                    return found
                partial = partial or found
        # It mends one check and not all: there are two bugs, or this is luck. Two checks make luck unlikely.
        return partial if partial and (sum(partial[3]) > 1 or len(self._root.expected) > 1) else None

    def _met(self, module: ModuleType, goal: Goal) -> bool:
        probe, cases = wire.read_inputs(goal.job)
        for at in sorted(range(len(cases)), key=goal.hardest.__ne__):
            with self._guard:
                seen = self._observe(module, probe, cases[at])
            if goal.rule.wrong_names(goal.expected[at], wire.plain(seen)):
                goal.hardest = at
                return False
        return True

    def _candidates(self) -> Iterator[Candidate]:
        """The likeliest first. The edits of less likely statements are not made until they are reached."""
        waiting: list[Candidate] = []
        for rank in range(3):
            for suspect in self._suspects:
                if suspect.rank == rank:
                    extra = rank * 1.5 + (0 if suspect.function else 0.25)
                    edits = self._editor(suspect.top, suspect.function).edits(suspect)
                    waiting += [(cost + extra, suspect.top, suspect.function, node, text) for cost, node, text in edits]
            if rank == 1:
                waiting += self._default_edits()
            waiting.sort(key=lambda candidate: -candidate[0])
            while waiting and (rank == 2 or waiting[-1][0] <= (rank + 1) * 1.5 + 1.25):
                candidate = waiting.pop()
                yield self._solved(candidate) if candidate[4] == SOLVE else candidate

    def _default_edits(self) -> Iterator[Candidate]:
        for function in self._functions:
            editor = self._editor(function.top, None)
            for default in filter(None, [*function.node.args.defaults, *function.node.args.kw_defaults]):
                yield from (
                    (cost + 1.5, function.top, None, default, text) for cost, text in editor.of_expression(default)
                )

    def _solved(self, candidate: Candidate) -> Candidate:
        """The number that makes the first wrong value right, if the value is linear in it."""
        cost, top, function, node, _ = candidate
        root, seen = self._root, []
        assert isinstance(node, ast.Constant) and isinstance(node.value, int | float)

        def look(module: ModuleType) -> bool:
            seen.append(list(_numbers(self._see(module, root, root.hardest, self._guard))))
            return True

        look(self._module)
        self._workshop.passes(top, function, node, repr(node.value + 1), look)
        for wanted, *had in zip(_numbers(root.expected[root.hardest]), *seen, strict=False):
            if len(had) == 2 and had[0] != had[1] and not root.rule.same(wanted, had[0]):
                return cost, top, function, node, f"{node.value + (wanted - had[0]) / (had[1] - had[0]):.4g}"
        return cost, top, function, node, "None"

    def _editor(self, top: Statement, function: Function | None) -> Editor:
        expected = self._root.expected[self._root.hardest]
        inputs = wire.read_inputs(self._root.job)[1][self._root.hardest]
        values = [*inputs.values(), *(expected.values() if is_named(expected) else [expected])]
        words = [value.kinds[0] if isinstance(value, wire.Raised) else value for value in values]
        words = [word for word in words if isinstance(word, str)]
        source = self._workshop.source(top.file)
        callees = [name for name in self._cleared if "." not in name]
        if function and function.owner:
            others = [node.name for node in function.owner.body if isinstance(node, ast.FunctionDef)]
            others += [name.rpartition(".")[2] for name in self._cleared if "." in name]
            callees += [
                f"self.{name}" for name in dict.fromkeys(others) if name not in ("__init__", function.node.name)
            ]
        return Editor(source, self._terms(function) if function else [], callees, words, "numpy" in sys.modules)

    def _terms(self, function: Function) -> list[str]:
        terms = [name for name in (*function.code.co_varnames, *function.code.co_cellvars) if name != "self"]
        for code, variables in self._trace.finals:
            if code is function.code and "self" in variables:
                owner = variables["self"]
                names = [*getattr(owner, "__dict__", ()), *getattr(type(owner), "__slots__", ())]
                if function.node.name == "__init__":
                    names += self._wrong - {""}
                return list(dict.fromkeys([*terms[:MOST_TERMS], *(f"self.{name}" for name in names[:MOST_TERMS])]))
        return terms[:MOST_TERMS]


def _holds(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


def _numbers(value: object) -> Iterator[float]:
    if isinstance(value, int | float):
        yield float(value) if abs(value) < 1e300 else 0.0
    elif isinstance(value, wire.Array | list | tuple | dict):
        for item in (
            value.flat if isinstance(value, wire.Array) else value.values() if isinstance(value, dict) else value
        ):
            yield from _numbers(item)


def watch(program: Program, run: Callable[[Trace], None], tell: Callable[[str, int], None]) -> None:
    """Announce each line of a job that hangs or crashes, so that the last one announced is where it did."""
    announced = 0

    def on_line(frame: FrameType) -> None:
        nonlocal announced
        if announced < MOST_STEPS // 10:
            announced += 1
            tell(frame.f_code.co_filename, frame.f_lineno)
        elif announced == MOST_STEPS // 10:
            announced += 1
            tell("", 0)

    trace = Trace(program.texts, on_line)
    run(trace)
    for code, line in trace.stack if trace.steps > MOST_STEPS else []:
        tops = [top.node for top in program.statements.get(code.co_filename, []) if _holds(top.node, line)]
        loops = [node for top in tops for node in ast.walk(top) if isinstance(node, ast.While) and _holds(node, line)]
        if loops:
            tell(code.co_filename, loops[0].lineno)
            return
    tell("", 0)
