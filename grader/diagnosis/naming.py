"""Name a mistake by its behaviour: the learner's code must do just what a known variant of the reference does."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, islice
from typing import NamedTuple

from grader.exercise import Exercise
from grader.grading.bench import Bench
from grader.grading.judging import Verdict, judge
from grader.grading.key import Key, Task
from grader.sandbox.channel import Stopped
from grader.sandbox.guest import wire
from grader.sandbox.guest.compare import Rule
from grader.sandbox.guest.wire import Raised

MOST_PAIRS, MOST_REMEMBERED = 12, 5000


class Variant(NamedTuple):
    mistake: str
    number: int


Blend = tuple[Variant, ...]
"""The reference, with all of these mistakes made in it."""


class _Alike(Rule):
    def close(self, expected: complex, got: complex) -> bool:
        return (expected != expected and got != got) or super().close(expected, got)


def _alike(learner: Verdict, made: object, seen: object) -> bool:
    if isinstance(made, Raised) or isinstance(seen, Raised):
        return isinstance(made, Raised) and isinstance(seen, Raised)
    rule = learner.task.rule
    return bool(learner.task.check.judge) or not _Alike(rule.tolerance, rule.tuples_are_lists, rule.ignore).wrong_names(
        made, seen
    )


@lru_cache(2048)
def _files(exercise: Exercise, blend: Blend) -> dict[str, str]:
    """Empty if two of the mistakes edit the same text."""
    return exercise.edited_reference(*(exercise.mistakes[name].variants[number] for name, number in blend)) or {}


@lru_cache(128)
def _first_impressions(bench: Bench, blends: tuple[Blend, ...], jobs: tuple[bytes, ...]) -> list[list[object]]:
    """For each blend, what it gives for each of these one-case jobs."""
    answers = _answers(bench, [(blend, jobs) for blend in blends]) if blends else []
    return [[wire.decode(answer)[0] for answer in its] for its in answers]


def _answers(bench: Bench, programs: Sequence[tuple[Blend, Sequence[bytes]]]) -> list[list[bytes]]:
    return bench.run_variants([(_files(bench.exercise, blend), jobs) for blend, jobs in programs])


class Namer:
    def __init__(self, bench: Bench, key: Key) -> None:
        self._bench, self._exercise, self._remembered = bench, bench.exercise, key.remembered
        if len(key.remembered) > MOST_REMEMBERED:
            key.remembered.clear()

    def name(self, about: str | None, evidence: Sequence[Verdict], known: Blend) -> Blend:
        """The one mistake in `about`, or else the two, that with those already known account for all the evidence."""
        question = about, tuple(evidence), known
        if question not in self._remembered:
            try:
                self._remembered[question] = self._name(about, sorted(evidence, key=lambda v: v.passed), known)
            except Stopped:
                return ()
        answer: Blend = self._remembered[question]
        return answer

    def _name(self, about: str | None, evidence: list[Verdict], known: Blend) -> Blend:
        # An exception's wording depends on coding style, so it counts only where there is no wrong value to go by.
        by_wording = all(type(v.seen[at]) is Raised for v in evidence if v.seen for at in v.wrong)
        if known and self._fitting([()], evidence, known, False):
            return ()
        singles: list[Blend] = [
            (Variant(name, number),)
            for name, mistake in self._exercise.mistakes.items()
            if mistake.about == about
            for number in range(len(mistake.variants))
        ]
        singles = [single for single in singles if _files(self._exercise, known + single)]
        fitting = self._fitting(self._screened(singles, evidence, known), evidence, known, by_wording)
        if not fitting:
            failing = [verdict for verdict in evidence if not verdict.passed]
            self.run([known + single for single in singles], [verdict.task for verdict in failing])
            shares = {one: {s for verdict in failing for s in self._shared(known + one, verdict)} for one in singles}
            pairs = [(a, b) for a, b in combinations(filter(shares.get, singles), 2) if a[0].mistake != b[0].mistake]
            # Those that between them account for the most come first.
            pairs.sort(key=lambda pair: -len(shares[pair[0]] | shares[pair[1]]))
            blends = list(islice((a + b for a, b in pairs if _files(self._exercise, known + a + b)), MOST_PAIRS))
            fitting = self._fitting(blends, evidence, known, by_wording)
        names = {frozenset(variant.mistake for variant in blend) for blend in fitting}
        return fitting[0] if len(names) == 1 else ()

    def _screened(self, singles: list[Blend], evidence: list[Verdict], known: Blend) -> list[Blend]:
        """One case of each of two failing checks rules out nearly all.

        A check's first cases are the same under any seed, so what the variants make of them is kept.
        """
        probes = [(verdict, min(verdict.wrong)) for verdict in evidence if verdict.wrong and verdict.seen][:2]
        jobs = tuple(wire.job(v.task.check.probe, [v.task.cases[at].inputs]) for v, at in probes)
        blends = tuple(known + single for single in singles)
        return [
            single
            for single, made in zip(singles, _first_impressions(self._bench, blends, jobs), strict=True)
            if all(
                _alike(verdict, theirs, verdict.seen[at]) for (verdict, at), theirs in zip(probes, made, strict=True)
            )
        ]

    def effects(self, blend: Blend, failing: list[Verdict]) -> list[Verdict]:
        """The failures that the blend has too, in the same cases. An exception may hide a second bug."""
        failing = [verdict for verdict in failing if not isinstance(verdict.got, Raised)]
        self.run([blend], [verdict.task for verdict in failing])
        return [verdict for verdict in failing if self._fits(blend, verdict, by_wording=False)]

    def fails(self, blend: Blend, task: Task) -> bool:
        self.run([blend], [task])
        return not self.verdict(blend, task).passed

    def _fitting(self, blends: list[Blend], evidence: list[Verdict], known: Blend, by_wording: bool) -> list[Blend]:
        self.run([known + blend for blend in blends], [verdict.task for verdict in evidence])
        return [blend for blend in blends if all(self._fits(known + blend, v, by_wording) for v in evidence)]

    def run(self, blends: list[Blend], tasks: list[Task]) -> None:
        """Whatever of these has not been run under this seed, in one child."""
        wanted = {blend: [task for task in tasks if (blend, task) not in self._remembered] for blend in blends}
        wanted = {blend: tasks for blend, tasks in wanted.items() if tasks}
        if wanted:
            programs = [(blend, [task.job for task in tasks]) for blend, tasks in wanted.items()]
            for blend, answers in zip(wanted, _answers(self._bench, programs), strict=True):
                for task, answer in zip(wanted[blend], answers, strict=True):
                    self._remembered[blend, task] = judge(task, answer)

    def verdict(self, blend: Blend, task: Task) -> Verdict:
        """Of a blend that has been run."""
        verdict: Verdict = self._remembered[blend, task]
        return verdict

    def _fits(self, blend: Blend, learner: Verdict, by_wording: bool) -> bool:
        theirs = self.verdict(blend, learner.task)
        if theirs.wrong != learner.wrong or learner.stop:
            return False
        for at in learner.wrong:
            made, seen = theirs.seen[at], learner.seen[at]
            if not _alike(learner, made, seen) or (by_wording and not self._same_error(blend, made, seen)):
                return False
        return True

    def _same_error(self, blend: Blend, made: Raised, seen: Raised) -> bool:
        patterns = [says for variant in blend if (says := self._exercise.mistakes[variant.mistake].says)]
        return made.kinds[0] == seen.kinds[0] and (
            re.sub(r"\d+", "", made.message) == re.sub(r"\d+", "", seen.message)
            or any(re.search(says, made.message) and re.search(says, seen.message) for says in patterns)
        )

    def _shared(self, blend: Blend, learner: Verdict) -> Iterator[tuple[Task, int, str]]:
        """The wrong observations that the blend and the learner have in common."""
        theirs, rule = self.verdict(blend, learner.task), learner.task.rule
        for at in [] if learner.stop or theirs.stop else learner.wrong.keys() & theirs.wrong.keys():
            made, seen = theirs.seen[at], learner.seen[at]
            for name in set(theirs.wrong[at]) & set(learner.wrong[at]):
                if rule.same(made[name], seen[name]) if name else rule.same(made, seen):
                    yield learner.task, at, name


@lru_cache(512)
def home_of(exercise: Exercise, variant: Variant) -> str | None:
    """The function that a variant's first edit is in. Its effect may show only in another's checks."""
    mistake = exercise.mistakes[variant.mistake]
    old = next(iter(mistake.variants[variant.number]))
    text = next(text for text in exercise.reference.values() if old in text)
    line = text.count("\n", 0, text.index(old) + len(old) - len(old.lstrip())) + 1
    homes = [name for name, node in _functions(text) if node.lineno <= line <= (node.end_lineno or 0)]
    return homes[0] if homes and any(check.about == homes[0] for check in exercise.checks) else mistake.about


@lru_cache(16)
def _functions(reference: str) -> list[tuple[str, ast.FunctionDef]]:
    return [
        (f"{top.name}.{node.name}" if isinstance(top, ast.ClassDef) else node.name, node)
        for top in ast.parse(reference).body
        for node in (top.body if isinstance(top, ast.ClassDef) else [top])
        if isinstance(node, ast.FunctionDef)
    ]
