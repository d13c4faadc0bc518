"""Prove a rubric: right work gets everything, the starter next to nothing, and each mistake the same on any seed."""

import ast
import math
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from typing import Literal, NamedTuple

from grader.authoring.mutate import Mutant, mutants
from grader.errors import ExerciseError
from grader.exercise.authoring import Check
from grader.exercise.loading import LOADING, read_text
from grader.grading.bench import Bench, trusted_load
from grader.grading.judging import judge, with_lists
from grader.grading.key import HiddenFault, Key, Task
from grader.grading.pipeline import graded
from grader.grading.wording import listed
from grader.render.words import counted, number
from grader.report import Report
from grader.sandbox.channel import Stopped
from grader.sandbox.guest import wire
from grader.submission import SourceFile, Submission

EQUIVALENT = "equivalent.toml"
STARTER_SHARE = 0.1
"""Of the points, those for loading aside."""
NAMING_SHARE = 0.2
"""Of the seeds. Naming a mistake takes several times as long as scoring it."""

Files = Mapping[str, str]


class Finding(NamedTuple):
    status: Literal["ok", "look", "FAIL"]
    """A surviving mutant is only something to look at, as it may be equivalent."""
    claim: str
    details: Sequence[str] = ()


def answer_keys(bench: Bench, count: int) -> list[Key]:
    """For seeds from 0. This is for the author's eyes, so a hidden check's fault is told in full."""
    if bench.exercise.manifest.practice:
        raise ExerciseError(f"{bench.exercise.folder} is a practice copy. Name the exercise that it was packed from.")
    try:
        keys = [Key(bench.exercise, seed) for seed in range(count)]
        for key in keys:
            key.finish(key.start(bench))
    except HiddenFault as fault:
        raise ExerciseError(fault.details) from None
    return keys


def submission_of(files: Files) -> Submission:
    return Submission(tuple(SourceFile(name, text, name) for name, text in files.items()))


def verify(bench: Bench, seeds: int) -> Iterator[Finding]:
    return _Proof(bench, answer_keys(bench, seeds)).findings()


def _finding(problems: Sequence[str], holds: str, fails: str) -> Finding:
    return Finding("FAIL", fails, problems) if problems else Finding("ok", holds)


class _Proof:
    def __init__(self, bench: Bench, keys: list[Key]) -> None:
        self._bench, self._exercise, self._keys = bench, bench.exercise, keys
        self._seeds = counted(len(keys), "seed")
        alike: dict[tuple[Check, bytes], Task] = {}
        self._scored = [
            {check: alike.setdefault((check, task.job), task) for check, task in key.tasks.items() if check.group}
            for key in keys
        ]
        """By seed, the tasks that carry points. One that draws nothing is shared, and so is run once."""

    def findings(self) -> Iterator[Finding]:
        excuses = self._excuses()
        yield self._repeatable()
        yield (reference := self._right("The reference", self._exercise.reference))
        if reference.status != "ok":
            return
        if problems := list(dict.fromkeys([*self._idle_checks(), *self._broken_feedback()])):
            yield Finding("FAIL", "Part of the rubric does not do its job.", problems)
        for name, files in self._alternatives():
            yield self._right(name, files)
        yield self._starter()
        if self._exercise.mistakes:
            yield self._mistakes()
        yield from self._mutants(excuses)

    def _graded(self, files: Files, key: Key) -> Report:
        return graded(self._bench, key, submission_of(files))

    def _failing(self, files: Files, tasks: Iterable[Task]) -> Iterator[Task]:
        """Those that these files fail, in one child and with no diagnosis. Raises Stopped."""
        limits = self._exercise.manifest.limits
        tasks = list(dict.fromkeys(tasks))
        with closing(self._bench.open(trusted_load(files) + wire.jobs(task.job for task in tasks))) as channel:
            channel.reply(wire.TRUSTED_LOAD, limits.load_s)
            for task in tasks:
                if not judge(task, channel.reply(wire.JOB, limits.check_s)).passed:
                    yield task

    def _repeatable(self) -> Finding:
        problems = {
            f"{check.id} gives other cases each time. Draw only from its `rng`, and change no shared list."
            for key in self._keys[:3]
            for check, task in key.tasks.items()
            if Task(self._exercise, check, key.seed).job != task.job
        }
        return _finding(sorted(problems), "A seed always gives the same cases.", "A seed does not fix the cases.")

    def _idle_checks(self) -> Iterator[str]:
        exercise = self._exercise
        for result in self._graded(dict.fromkeys(exercise.wanted.files, ""), self._keys[0]).checks:
            if result.points and result.group != LOADING:
                yield f"{result.id}: an empty file passes it. Have its probe use the learner's code, or add requires=."
        for check, task in self._scored[0].items():
            returns = any(isinstance(node, ast.Return) for node in ast.walk(exercise.probe_functions[check.probe]))
            if not returns and not any(case.pinned for case in task.cases):
                yield f"{check.id}: its probe {check.probe} returns nothing. Return what it saw, or pin .gives(None)."

    def _broken_feedback(self) -> Iterator[str]:
        """Grading passes over these faults, or meets them only once a learner has gone wrong."""
        for check, task in (item for tasks in self._scored for item in tasks.items()):
            for case in task.cases:
                try:
                    if check.worked and not isinstance(check.worked(**with_lists(case.inputs)), str | None):
                        yield f"{check.id}: worked must return text, or None."
                except Exception as error:
                    yield f"{check.id}: worked raises {type(error).__name__} for some of its cases. Mend it."
        exercise = self._exercise
        if lost := len(exercise.drawings) - len(self._graded(exercise.reference, self._keys[0]).figures):
            yield f"{counted(lost, 'figure')} cannot be drawn for the reference. Each function must return a Figure."

    def _alternatives(self) -> Iterator[tuple[str, Files]]:
        """A file stands in for the main file. A folder's files stand in for those of their names."""
        reference = self._exercise.reference
        for path in sorted(self._exercise.folder.glob("alternatives/[!._]*")):
            if path.is_dir():
                files = {file.relative_to(path).as_posix(): read_text(file) for file in sorted(path.rglob("*.py"))}
                yield f"alternatives/{path.name}", reference | files
            elif path.suffix == ".py":
                yield f"alternatives/{path.name}", reference | {next(iter(reference)): read_text(path)}

    def _right(self, name: str, files: Files) -> Finding:
        for key in self._keys:
            report = self._graded(files, key)
            problems = [
                f"{check.id}: {check.message or 'It fails.'}"
                + f" Expected {check.expected}, and got {check.got}." * bool(check.expected)
                for check in report.checks
                if check.status != "passed"
            ]
            if problems:
                if files is self._exercise.reference:
                    problems.append("It must keep within [limits], and give the same for the same inputs each time.")
                return Finding("FAIL", f"{name} gets {_marks(report)} on seed {key.seed}.", problems)
        return Finding("ok", f"{name} gets {_marks(report)} on {self._seeds}.")

    def _starter(self) -> Finding:
        exercise = self._exercise
        files = {name: exercise.wanted.starters.get(name, "") for name in exercise.wanted.files}
        best = max((self._graded(files, key) for key in self._keys), key=lambda report: report.score or 0)
        earned = [check for check in best.checks if check.points and check.group != LOADING]
        allowed = STARTER_SHARE * (exercise.max_score - exercise.manifest.loading_points)
        problems = []
        if best.passed:
            problems.append("That passes. Raise `pass_mark`.")
        if sum(check.points for check in earned) > allowed + 1e-6:
            names = listed(check.id for check in earned)
            problems.append(f"It passes {names}. Add a case that needs real work, or requires=[a check that does].")
        claim = f"{'The starter' if exercise.wanted.starters else 'An empty file'} gets {_marks(best)}."
        return _finding(problems, claim, claim)

    def _mistakes(self) -> Finding:
        mistakes = self._exercise.mistakes
        problems = [
            f"{name}{f', variant {at}' * (len(mistake.variants) > 1)}: {problem}"
            for name, mistake in mistakes.items()
            for at, variant in enumerate(mistake.variants, 1)
            if (problem := self._mistake(name, self._exercise.edited_reference(variant) or {}))
        ]
        variants = counted(sum(len(mistake.variants) for mistake in mistakes.values()), "variant")
        holds = "each loses the same points on every seed, and is named as itself"
        subject = f"{counted(len(mistakes), 'known mistake')}, in {variants}"
        return _finding(problems, f"{subject}: {holds}.", f"{subject}: {len(problems)} not caught as they should be.")

    def _mistake(self, name: str, files: Files) -> str | None:
        if any(_is_broken(text) for text in files.values()):
            return "the edit is not valid Python. Mend it."
        try:
            failed = set(self._failing(files, (task for tasks in self._scored for task in tasks.values())))
        except Stopped as stop:
            return f"it {stop.reason}, so it cannot be named by what it gives. Remove it."
        losses = [_lost(tasks, failed) for tasks in self._scored]
        if not any(losses):
            return "it keeps full marks. Add a case that it gets wrong."
        if wavering := set.union(*losses) - set.intersection(*losses):
            rates = sorted(f"{check.id} on {sum(check in lost for lost in losses)}" for check in wavering)
            return f"of {self._seeds}, it fails {listed(rates)}. Add a fixed case, or draw cases that avoid it."
        if all(check.hidden for check in losses[0]):
            return None
        for key in self._keys[: math.ceil(NAMING_SHARE * len(self._keys))]:
            first, *others = [diagnosis.mistake for diagnosis in self._graded(files, key).diagnoses] or [None]
            if first is None:
                return (
                    f"on seed {key.seed} it is not named. Give it the `about` of the first check that it fails, "
                    "and a case on which it differs from the other mistakes."
                )
            if wrong := [other for other in [first, *others] if other and other != name]:
                return f"on seed {key.seed} it is named {listed(wrong)}. Add a case on which they differ, or join them."
        return None

    def _excuses(self) -> set[str]:
        path = self._exercise.folder / EQUIVALENT
        try:
            reasons = tomllib.loads(read_text(path)) if path.exists() else {}
        except ValueError as error:
            raise ExerciseError(f"{path}: {error}") from None
        if not all(isinstance(names, list) and all(isinstance(n, str) for n in names) for names in reasons.values()):
            raise ExerciseError(f"""{path}: write each entry as "Why they are right." = ['a mutant', 'another'].""")
        return {name for names in reasons.values() for name in names}

    def _mutants(self, excuses: set[str]) -> Iterator[Finding]:
        exercise = self._exercise
        made = [m for file, text in exercise.reference.items() for m in mutants(file, text, exercise.manifest.script)]
        survivors = [(mutant, seed) for mutant in made if (seed := self._surviving_seed(mutant)) is not None]
        unexplained = [(mutant, seed) for mutant, seed in survivors if mutant.name not in excuses]
        claim = f"{counted(len(made), 'mutant')} of the reference: {len(made) - len(survivors)} lose points"
        if excused := len(survivors) - len(unexplained):
            claim += f", {excused} listed as equivalent"
        if unexplained:
            details = [
                f"{mutant.name}\n  {mutant.file}, line {mutant.line}, seed {seed}; was: {mutant.was}"
                for mutant, seed in unexplained
            ]
            details.append(f"Add a case that each gets wrong. If one is right too, list its name in {EQUIVALENT}.")
            yield Finding("look", f"{claim}, {len(unexplained)} with full marks.", details)
        else:
            yield Finding("ok", f"{claim}.")
        if stale := sorted(excuses - {mutant.name for mutant, _ in survivors}):
            yield Finding("look", f"{EQUIVALENT} lists mutants that lose points, or are gone. Remove them.", stale)

    def _surviving_seed(self, mutant: Mutant) -> int | None:
        files = self._exercise.reference | {mutant.file: mutant.text}
        caught: set[Task] = set()
        # A mutant that hangs or crashes loses points, and is not waited for again.
        with suppress(Stopped):
            for seed, tasks in enumerate(self._scored):
                if caught.isdisjoint(tasks.values()):
                    if not (first := next(self._failing(files, tasks.values()), None)):
                        return seed
                    # What catches it on one seed nearly always does on the others, and saves running the rest.
                    caught.update(self._failing(files, [later[first.check] for later in self._scored[seed + 1 :]]))
        return None


def _lost(tasks: Mapping[Check, Task], failed: set[Task]) -> set[Check]:
    """The checks that earn nothing: those that fail, and those that require one that earns nothing."""
    lost: set[Check] = set()
    for check, task in tasks.items():
        if task in failed or not lost.isdisjoint(check.requires):
            lost.add(check)
    return lost


def _marks(report: Report) -> str:
    return f"{number(report.score or 0)}/{number(report.max_score)}"


def _is_broken(text: str) -> bool:
    try:
        compile(text, "", "exec", dont_inherit=True)
    except SyntaxError:
        return True
    return False
