"""The answer key for one seed: each check's inputs, and what the reference gives for them."""

from random import Random
from typing import TYPE_CHECKING, Any

from grader.errors import ExerciseError
from grader.exercise import Exercise
from grader.exercise.authoring import Case, Check
from grader.exercise.loading import authors_code
from grader.grading.bench import Bench, TrustedRun
from grader.grading.wording import show
from grader.sandbox.channel import Stopped
from grader.sandbox.guest import wire
from grader.sandbox.guest.compare import Rule, is_named

if TYPE_CHECKING:
    from grader.grading.judging import Verdict


class Task:
    """One check under one seed."""

    def __init__(self, exercise: Exercise, check: Check, seed: int) -> None:
        self.exercise, self.check = exercise, check
        tolerance = exercise.manifest.tolerance if check.tolerance is None else check.tolerance
        self.rule = Rule(tolerance, exercise.manifest.tuples_are_lists, tuple(check.ignore))
        with self.authors_code():
            self.cases: list[Case] = list(check.cases(Random(f"{seed} {check.id}")) or ())
        if not self.cases or not all(isinstance(case, Case) for case in self.cases):
            raise self.fault("it must yield at least one case(...), and nothing else")
        self.job = wire.encode(wire.JOB, [check.probe, [case.inputs for case in self.cases]])
        if b'{"$":"opaque"' in self.job:
            raise self.fault("an input is not plain data; use numbers, text, containers and array(...)")
        self.expected: list[Any] = []
        self.verdicts: dict[bytes, Verdict] = {}
        """By answer. Most of a class gives the very same one."""

    def authors_code(self) -> Any:
        return authors_code(self.exercise.folder / "rubric.py", f"check {self.check.id}")

    def fault(self, problem: str) -> ExerciseError:
        return ExerciseError(f"{self.exercise.folder / 'rubric.py'}: check {self.check.id}: {problem}.")

    def expect(self, answer: bytes) -> None:
        """Take the reference's answer, which must agree with all that the author pinned."""
        self.expected = [
            self._expected(case, seen) if case.pinned or type(seen) is wire.Raised else seen
            for case, seen in zip(self.cases, wire.decode(answer), strict=True)
        ]

    def _expected(self, case: Case, seen: Any) -> Any:
        whole = case.pinned.get("")
        if isinstance(whole, wire.Raised) and self.rule.same(whole, seen):
            return whole
        if isinstance(seen, wire.Raised):
            raise self.fault(
                f"for {show(case.inputs)} the reference raised {show(seen)}. "
                f"Mend the reference, the probe or the case, or expect it with .raises({seen.kinds[0]})"
            )
        expected = {"": seen, **seen} if is_named(seen) else {"": seen}
        for name, pinned in case.pinned.items():
            if name not in expected:
                raise self.fault(f"the probe returns nothing called {name!r}; pin one of the names that it returns")
            if not self.rule.same(expected[name], pinned):
                raise self.fault(
                    f"for {show(case.inputs)} the case pins {show(pinned)}, and the reference gives "
                    f"{show(expected[name])}. Mend whichever is wrong"
                )
            # A pinned number is the true one, where the reference's is only near it.
            if type(pinned) is type(expected[name]) is float:
                expected[name] = pinned
        whole = expected.pop("")
        return expected or whole


class Key:
    def __init__(self, exercise: Exercise, seed: int) -> None:
        self.exercise, self.seed = exercise, seed
        self.tasks = {check: Task(exercise, check, seed) for check in exercise.checks}
        self.kinds: dict[str, str] | None = None
        """What sort of thing each required name is. None until the reference has run."""
        self.remembered: dict[object, Any] = {}
        """What is derived from this key and worth keeping: figures, and the known mistakes' answers."""

    def start(self, bench: Bench) -> TrustedRun:
        return bench.start_trusted([(self.exercise.reference, self._jobs())])

    def finish(self, run: TrustedRun) -> None:
        from grader.grading.judging import judge

        jobs = self._jobs()
        try:
            [(kinds, answers)] = run.finish()
        except Stopped as stop:
            task = next(task for task in self.tasks.values() if task.job == jobs[run.answered])
            raise task.fault(f"the reference or probes.py {stop.reason}, in this check or before it") from None
        manifest = self.exercise.manifest
        if not isinstance(kinds, dict) or len(kinds) < len(manifest.names):
            problem = (
                f"define all of {', '.join(manifest.names)}" if isinstance(kinds, dict) else f"load: {show(kinds)}"
            )
            raise ExerciseError(f"{self.exercise.folder / manifest.reference[0]}: the reference does not {problem}.")
        by_job = dict(zip(jobs, answers, strict=True))
        for task in self.tasks.values():
            task.expect(by_job[task.job])
            if not (verdict := judge(task, by_job[task.job])).passed:
                raise task.fault(
                    f"the reference itself fails it: {verdict.message} A probe must return plain data, and no NaN"
                )
        self.kinds = kinds

    def _jobs(self) -> list[bytes]:
        return list(dict.fromkeys(task.job for task in self.tasks.values()))
