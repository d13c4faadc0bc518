"""What the trace of a failing check says about where its fault is."""

import ast
import re
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

from . import wire
from .compare import Rule, is_named
from .goals import Call, Goal
from .loader import Program
from .suspects import RESULT, Function, Suspect, feeding, functions_run, holds, suspects_in
from .tracing import Trace

MOST_TRACED_CASES, MOST_TERMS = 3, 10
_NO_ATTRIBUTE = re.compile(r"'\w+' object has no attribute '(\w+)'")
_CONSTRUCTORS = ("__init__", "__post_init__")


class Evidence:
    """`about` is the function under test. Those in `cleared` pass their own checks."""

    def __init__(self, program: Program, module: ModuleType, call: Call, goal: Goal, about: str, cleared: list[str]):
        # A dataclass has the rest of its constructor under another name.
        cleared = [*cleared, *(name.replace(*_CONSTRUCTORS) for name in cleared if name.endswith(_CONSTRUCTORS[0]))]
        self.goal, self.cleared = goal, cleared
        self._module = module
        self._own = self._code_of(about)
        self._trace = Trace(program.texts)
        self._wrong: set[str] = set()
        self._right: set[str] = set()
        self._sound: set[str] | None = None
        self._follow(call)
        if self._own and self._own not in self._trace.lines:
            self.cleared = cleared = []  # It never ran, so what did run is at fault, though its own checks pass.

        reached, ran = self._reached(), functions_run(program, self._trace.lines)
        self.functions = [function for function in ran if function.code in reached]
        # A sound constructor may still hand on a faulty constant or table, so the slice runs through it.
        passers = [each for each in ran if each.node.name in _CONSTRUCTORS and each.code not in reached]
        lines = {code: numbers for code, numbers in self._trace.lines.items() if code in reached}
        lines |= {function.code: self._trace.lines[function.code] for function in passers}
        everything = suspects_in(program, self.functions + passers, lines, cleared)
        self.suspects = [suspect for suspect in everything if suspect.function not in passers]
        self.raised_at = self._raised_at()
        self._rank(everything)
        self.suspects = [suspect for suspect in self.suspects if suspect.function or suspect.rank < 2 or not passers]

    def _follow(self, call: Call) -> None:
        """Trace a few cases. The failing one goes last, so that its exception and its variables are kept."""
        goal, trace = self.goal, self._trace
        probe, cases = goal.inputs()
        others = [at for at in range(len(cases)) if at != goal.hardest][: MOST_TRACED_CASES - 1]
        lines: dict[CodeType, set[int]] = {}
        for at in [*others, goal.hardest]:
            trace.lines = {}
            with trace:
                seen = call(probe, cases[at])
            expected, self.got = goal.expected[at], wire.thaw(wire.freeze(seen))
            for code, numbers in trace.lines.items() if goal.rule.wrong_names(expected, self.got) else ():
                lines.setdefault(code, set()).update(numbers)
            wrong = Rule(goal.rule.tolerance).wrong_names(expected, self.got)
            self._wrong.update(wrong)
            self._right.update(expected if is_named(expected) else ())
            self._sound = set(self._holding(expected))
        self._right = set() if "" in self._wrong else self._right - self._wrong
        trace.lines = lines

    def _holding(self, expected: object) -> Iterator[str]:
        """The variables that held all the right numbers, in whatever arrangement, in each case so far."""
        if not is_named(expected) and (wanted := sorted(numbers_in(expected))):
            for code, variables in self._trace.finals:
                for name, value in variables.items():
                    key = f"{code.co_qualname}:{name}"
                    if (
                        name not in code.co_varnames[: code.co_argcount]
                        and (self._sound is None or key in self._sound)
                        and self.goal.rule.same(wanted, sorted(numbers_in(wire.thaw(wire.freeze(value)))))
                    ):
                        yield key

    def _reached(self) -> set[CodeType]:
        """What the probe or the function under test calls, without going through a cleared function."""
        cleared = set(map(self._code_of, self.cleared))
        reached: set[CodeType | None] = {None, self._own}
        while more := {
            callee
            for caller, callee in self._trace.calls
            if caller in reached and callee not in reached | cleared and callee.co_qualname not in self.cleared
        }:
            reached |= more
        return {code for code in reached if code}

    def _code_of(self, dotted: str) -> CodeType | None:
        """Under whichever base class or decorator it is defined."""
        found: Any = self._module
        for name in dotted.split("."):
            found = getattr(found, name, None)
        code = getattr(getattr(found, "__wrapped__", getattr(found, "pyfunc", found)), "__code__", None)
        return code if isinstance(code, CodeType) else None

    def _stack(self) -> list[tuple[str, int]]:
        """Runaway recursion ends the trace too, and leaves only the traceback's line."""
        return [(self.got.file, self.got.line), *((code.co_filename, line) for code, line in self._trace.stack)]

    def _raised_at(self) -> Suspect | None:
        for file, line in self._stack() if isinstance(self.got, wire.Raised) and self.got.line else ():
            if holders := [s for s in self.suspects if s.top.file == file and holds(s.node, line)]:
                return holders[-1]
        return None

    def _rank(self, suspects: list[Suspect]) -> None:
        right: set[Suspect] = set()
        if self.raised_at:
            # A `raise` is reached because of what its guard read.
            guards = self.raised_at.heads[-1:] if isinstance(self.raised_at.node, ast.Raise) else []
            reads = self.raised_at.reads.union(*(guard.reads for guard in guards))
            wrong = feeding(suspects, reads) | {self.raised_at, *self.raised_at.heads}
        elif isinstance(self.got, wire.Raised) and (lack := _NO_ATTRIBUTE.match(self.got.message)):
            # It went to a variable of that name, or is set in a branch that was not taken.
            named = {suspect.local(lack[1]) for suspect in suspects}
            wrong = {s for s in suspects if isinstance(s.node, ast.If) or not named.isdisjoint(s.sets)}
        else:
            wrong = feeding(suspects, self._sources(self._wrong))
            right = feeding(suspects, self._sources(self._right) | (self._sound or set()))
        for suspect in suspects:
            suspect.rank = 1 if suspect in right else 0 if suspect in wrong else 2
        self.is_unset = bool(right) and wrong.isdisjoint(self.suspects)
        """Nothing that ran sets the wrong observation: a statement is missing, skipped, or without effect."""

    def _sources(self, observations: set[str]) -> set[str]:
        """An observation that is named after an attribute comes from that; any other, from the result."""
        attributes = {t.removeprefix("self") for f in self.functions for t in self.terms(f) if t.startswith("self.")}
        results = {f"{f.name}:{RESULT}" for f in self.functions if self._own in (f.code, None)}
        if all(results.isdisjoint(suspect.sets) for suspect in self.suspects):
            results = attributes
        return set().union(*({f".{name}"} if f".{name}" in attributes else results for name in observations))

    def variables(self, function: Function) -> dict[str, Any]:
        """As the function returned, in the failing case."""
        return next((variables for code, variables in self._trace.finals if code is function.code), {})

    def terms(self, function: Function) -> list[str]:
        """The variables and attributes that an edit of this function could use."""
        variables = self.variables(function)
        held = {name: variables.get(name) for name in (*function.code.co_varnames, *function.code.co_cellvars)}
        if (owner := held.pop("self", None)) is not None:
            names = [*getattr(owner, "__dict__", ()), *getattr(type(owner), "__slots__", ())]
            held |= {f"self.{name}": getattr(owner, name, None) for name in names}
        if any(True for _ in numbers_in(self.goal.expected[self.goal.hardest])):
            held = {term: value for term, value in held.items() if not (isinstance(value, str) or callable(value))}
        return list(held)[: 2 * MOST_TERMS]

    def guess(self) -> tuple[str, int] | None:
        """The line that the trace alone singles out."""
        if self.raised_at:
            return self.raised_at.top.file, next(line for _, line in self._stack() if holds(self.raised_at.node, line))
        if isinstance(self.got, wire.Raised) or isinstance(self.goal.expected[self.goal.hardest], wire.Raised):
            return None
        feeders = [suspect for suspect in self.suspects if suspect.rank == 0]
        found = [suspect for suspect in feeders if suspect.computes] or [s for s in feeders if s.sets]
        if len(self.functions) > 1 and any(s.function is None or s.function.code is not self._own for s in found):
            # A helper may only have been handed the wrong thing.
            return None
        if not feeders:
            found = [suspect for suspect in self.suspects if isinstance(suspect.node, ast.Pass)][:1]
        if len(found) == 1 and not any(isinstance(head.node, ast.If) for head in found[0].heads):
            return found[0].top.file, found[0].node.lineno
        return None

    @property
    def is_plain(self) -> bool:
        """One straight function, in which all that is computed is used: no edit could tell more than the guess."""
        return (
            len(self.functions) == 1
            and not self.raised_at
            and self.got is not None
            and not any(suspect.heads or not suspect.function for suspect in self.suspects if suspect.rank == 0)
            and not any(suspect.rank == 2 and suspect.computes for suspect in self.suspects)
        )


def numbers_in(value: object) -> Iterator[float]:
    if isinstance(value, int | float):
        yield float(value) if abs(value) < 1e300 else 0.0
    elif isinstance(value, wire.Array):
        yield from numbers_in(value.flat)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(item)
