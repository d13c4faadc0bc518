"""The answer key for one seed: each check's inputs, and what the reference gives for them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from random import Random
from typing import TYPE_CHECKING, Any

from grader.errors import ExerciseError
from grader.exercise import MANIFEST, Exercise
from grader.exercise.authoring import Case, Check
from grader.exercise.loading import blame
from grader.grading.bench import Bench, TrustedRun
from grader.grading.wording import listed, show
from grader.sandbox.channel import Stopped
from grader.sandbox.guest import wire
from grader.sandbox.guest.compare import Rule, is_named

if TYPE_CHECKING:
    from grader.grading.judging import Verdict

_LOAD_FIXES = {
    "ModuleNotFoundError": f"The sandbox has the standard library, and what {MANIFEST} lists under `packages`.",
    "FileNotFoundError": f"List the file under `data` in {MANIFEST}.",
    "EOFError": f'Put demos under `if __name__ == "__main__":`, or set `script = true` in {MANIFEST}.',
}


class HiddenFault(ExerciseError):
    """An author's mistake in a hidden check. A learner may read its message, so that quotes no case."""

    def __init__(self, place: str, details: str) -> None:
        super().__init__(f"{place}: this hidden check has a fault, which `grader exercise verify` shows its author.")
        self.details = details


class Task:
    """One check under one seed."""

    def __init__(self, exercise: Exercise, check: Check, seed: int, cases: list[Case] | None = None) -> None:
        self.exercise, self.check = exercise, check
        tolerance = exercise.manifest.tolerance if check.tolerance is None else check.tolerance
        self.rule = Rule(tolerance, exercise.manifest.tuples_are_lists, tuple(check.ignore))
        with self.authors_code():
            self.cases: list[Case] = cases or _listed(check.cases(Random(f"{seed} {check.id}")))
        if not self.cases or not all(isinstance(case, Case) for case in self.cases):
            raise self.fault("it must yield at least one case(...), and nothing else")
        self.job = wire.job(check.probe, [case.inputs for case in self.cases])
        if b'{"$":"opaque"' in self.job:
            raise self.fault(
                f"an input is not plain data; use numbers, text, array(...) and containers of up to "
                f"{wire.MAX_ITEMS:,} items, or have the probe build it"
            )
        self.expected: list[Any] = []
        self.verdicts: dict[bytes, Verdict] = {}
        """By answer. Most of a class gives the very same one."""

    @contextmanager
    def authors_code(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            raise self._told(blame(self.exercise.folder / "rubric.py", error, f"check {self.check.id}")) from error

    def fault(self, problem: str) -> ExerciseError:
        return self._told(f"{self._place}: {problem}.")

    @property
    def _place(self) -> str:
        return f"{self.exercise.folder / 'rubric.py'}: check {self.check.id}"

    def _told(self, message: str) -> ExerciseError:
        return HiddenFault(self._place, message) if self.check.hidden else ExerciseError(message)

    def expect(self, answer: bytes) -> None:
        """Take the reference's answer, which must agree with all that the author pinned."""
        self.expected = [
            self._expected(case, seen) if case.pinned or type(seen) is wire.Raised else seen
            for case, seen in zip(self.cases, wire.decode(answer), strict=True)
        ]
        if b'{"$":"opaque"' in answer and not self.check.judge:
            for case, seen in zip(self.cases, self.expected, strict=True):
                if self.rule.wrong_names(seen, wire.decode(wire.encode(b"", seen))):
                    raise self.fault(
                        f"for {show(case.inputs)} the probe returns {show(seen)}, which is not plain data. "
                        "Have it return numbers, text and containers: list(...) of a generator, an object's attributes"
                    )
        for name in self.check.ignore:
            if not any(is_named(seen) and name in seen for seen in self.expected):
                raise self.fault(f"the probe returns nothing called {name!r}; ignore one of the names that it returns")

    def _expected(self, case: Case, seen: Any) -> Any:
        whole = case.pinned.get("")
        if isinstance(seen, wire.Raised):
            if not seen.file and seen.kinds[0] == "TypeError" and seen.message.startswith(f"{self.check.probe}()"):
                self._match_arguments(case)
            if isinstance(whole, wire.Raised) and self.rule.same(whole, seen):
                return whole
            culprit = f"the reference, at {seen.file} line {seen.line}," if seen.file else "the probe"
            raise self.fault(
                f"for {show(case.inputs)} {culprit} raised {show(seen).rstrip('.')}. "
                f"Mend the reference, the probe or the case, or expect it with .raises({seen.kinds[0]})"
            )
        if "" in case.pinned:
            return self._pinned(case, seen, whole)
        for name in case.pinned:
            if not is_named(seen) or name not in seen:
                raise self.fault(f"the probe returns nothing called {name!r}; pin one of the names that it returns")
        return seen | {name: self._pinned(case, seen[name], pinned) for name, pinned in case.pinned.items()}

    def _pinned(self, case: Case, seen: Any, pinned: Any) -> Any:
        if not self.rule.same(seen, pinned):
            raise self.fault(
                f"for {show(case.inputs)} the case pins {show(pinned)}, and the reference gives {show(seen)}. "
                "Mend whichever is wrong"
            )
        # A pinned number is the true one, where the reference's is only near it.
        return pinned if type(pinned) is type(seen) is float else seen

    def _match_arguments(self, case: Case) -> None:
        """A case that does not fit its probe raises TypeError whatever the learner wrote."""
        arguments = self.exercise.probe_functions[self.check.probe].args
        positional = [argument.arg for argument in arguments.args[1:]]
        names = positional + [argument.arg for argument in arguments.kwonlyargs]
        needed = positional[: len(positional) - len(arguments.defaults)]
        if not case.inputs.keys() >= set(needed) or not (arguments.kwarg or case.inputs.keys() <= set(names)):
            raise self.fault(
                f"a case gives ({', '.join(case.inputs)}), and after the module the probe {self.check.probe} "
                f"takes ({', '.join(names)}). Use the same names in both"
            )


def _listed(cases: Any) -> list[Case]:
    """A check may return its one case, or a list of them."""
    return [cases] if isinstance(cases, Case) else list(cases or ())


class Key:
    def __init__(self, exercise: Exercise, seed: int) -> None:
        self.exercise, self.seed = exercise, seed
        self.kinds: dict[str, str] | None = None
        """What sort of thing each required name is. None until the reference has run."""
        self.remembered: dict[object, Any] = {}
        """What is derived from this key and worth keeping: figures, and the known mistakes' answers."""
        if exercise.manifest.practice:
            self.tasks = self._read(seed % exercise.manifest.practice.keys)
        else:
            self.tasks = {check: Task(exercise, check, seed) for check in exercise.checks}

    def _read(self, number: int) -> dict[Check, Task]:
        from grader.exercise.practice import key_path, read_key

        exercise, tasks = self.exercise, {}
        stored = read_key(key_path(exercise.folder, number), [check.id for check in exercise.checks])
        for check in exercise.checks:
            tasks[check] = Task(exercise, check, number, list(map(Case, stored.inputs[check.id])))
            tasks[check].expected = stored.expected[check.id]
        self.kinds = stored.kinds
        return tasks

    def start(self, bench: Bench) -> TrustedRun:
        return bench.start_reference(self._jobs())

    def finish(self, run: TrustedRun) -> None:
        from grader.grading.judging import judge

        jobs = self._jobs()
        try:
            with closing(run):
                [(kinds, answers)] = run.finish()
        except Stopped as stop:
            if not run.loaded:
                raise self._unloadable(run.bench, stop) from None
            task = next(task for task in self.tasks.values() if task.job == jobs[run.answered])
            raise task.fault(f"the reference or the probe {stop.reason}; mend it, or give it smaller cases") from None
        manifest = self.exercise.manifest
        if isinstance(kinds, wire.Raised):
            paths = dict(zip(manifest.files, manifest.reference, strict=True))
            raise ExerciseError(
                f"{self.exercise.folder / paths.get(kinds.file, manifest.reference[0])}, line {kinds.line}: "
                f"the reference does not load: {show(kinds)}. {_LOAD_FIXES.get(kinds.kinds[0], '')}".rstrip()
            )
        assert isinstance(kinds, dict)
        if missing := [name for name in manifest.names if name not in kinds]:
            raise ExerciseError(
                f"{self.exercise.folder / manifest.reference[0]}: the reference does not define {listed(missing)}. "
                f"Mend it, or `names` in {MANIFEST}."
            )
        by_job = dict(zip(jobs, answers, strict=True))
        for task in self.tasks.values():
            task.expect(by_job[task.job])
            if not (verdict := judge(task, by_job[task.job])).passed:
                fix = "Mend the judge" if task.check.judge else "NaN equals nothing, so have the probe test for it"
                raise task.fault(f"the reference itself fails it: {verdict.message} {fix}")
        self.kinds = kinds

    def _unloadable(self, bench: Bench, stop: Stopped) -> ExerciseError:
        folder = self.exercise.folder
        if not (raised := bench.fault_in_setup()):
            return ExerciseError(
                f"{folder / self.exercise.manifest.reference[0]}: as it loaded, the reference {stop.reason}. "
                f"{_LOAD_FIXES['EOFError']}"
            )
        fix = _LOAD_FIXES.get(raised.kinds[0], "")
        if any(repr(name.removesuffix(".py")) in raised.message for name in self.exercise.manifest.files):
            fix = "A learner's files load later, so import that one inside the probe that uses it."
        return ExerciseError(f"{folder / raised.file}, line {raised.line}: {show(raised)}. {fix}".rstrip())

    def _jobs(self) -> list[bytes]:
        return list(dict.fromkeys(task.job for task in self.tasks.values()))
