"""Name a mistake by its behaviour: the learner's code must do just what a known variant of the reference does."""

import ast
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from grader.exercise import Exercise
from grader.grading.bench import Bench
from grader.grading.judging import Verdict, judge
from grader.grading.key import Key, Task
from grader.sandbox.channel import Stopped
from grader.sandbox.guest.compare import Rule, is_named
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
        singles = [single for single in singles if self._files(known + single)]
        # One failing check rules out nearly all, so the rest are run for only a few.
        fitting = self._fitting(self._fitting(singles, evidence[:1], known, by_wording), evidence, known, by_wording)
        if not fitting:
            failing = [verdict for verdict in evidence if not verdict.passed]
            self.run([known + single for single in singles], [verdict.task for verdict in failing])
            shares = {one: sum(self._shared(known + one, verdict) for verdict in failing) for one in singles}
            partial = sorted(filter(shares.__getitem__, singles), key=shares.__getitem__, reverse=True)
            pairs = [a + b for a, b in combinations(partial, 2) if a[0].mistake != b[0].mistake]
            pairs = [pair for pair in pairs if self._files(known + pair)][:MOST_PAIRS]
            fitting = self._fitting(pairs, evidence, known, by_wording)
        names = {frozenset(variant.mistake for variant in blend) for blend in fitting}
        return fitting[0] if len(names) == 1 else ()

    def _fitting(self, blends: list[Blend], evidence: list[Verdict], known: Blend, by_wording: bool) -> list[Blend]:
        self.run([known + blend for blend in blends], [verdict.task for verdict in evidence])
        return [blend for blend in blends if all(self._fits(known + blend, v, by_wording) for v in evidence)]

    def _files(self, blend: Blend) -> dict[str, str] | None:
        mistakes = self._exercise.mistakes
        return self._exercise.edited_reference(*(mistakes[name].variants[number] for name, number in blend))

    def run(self, blends: list[Blend], tasks: list[Task]) -> None:
        """Whatever of these has not been run under this seed, in one child."""
        wanted = {blend: [task for task in tasks if (blend, task) not in self._remembered] for blend in blends}
        wanted = {blend: tasks for blend, tasks in wanted.items() if tasks}
        if wanted:
            programs = [(self._files(blend) or {}, [task.job for task in tasks]) for blend, tasks in wanted.items()]
            for blend, (_, answers) in zip(wanted, self._bench.start_trusted(programs).finish(), strict=True):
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
        rule = learner.task.rule
        alike = _Alike(rule.tolerance, rule.tuples_are_lists, rule.ignore)
        for at in learner.wrong:
            made, seen = theirs.seen[at], learner.seen[at]
            if isinstance(made, Raised) and isinstance(seen, Raised):
                if by_wording and not self._same_error(blend, made, seen):
                    return False
            elif not learner.task.check.judge and alike.wrong_names(made, seen):
                return False
        return True

    def _same_error(self, blend: Blend, made: Raised, seen: Raised) -> bool:
        patterns = [says for variant in blend if (says := self._exercise.mistakes[variant.mistake].says)]
        return made.kinds[0] == seen.kinds[0] and (
            re.sub(r"\d+", "", made.message) == re.sub(r"\d+", "", seen.message)
            or any(re.search(says, made.message) and re.search(says, seen.message) for says in patterns)
        )

    def _shared(self, blend: Blend, learner: Verdict) -> int:
        """How many wrong observations the blend and the learner have in common."""
        theirs, rule, count = self.verdict(blend, learner.task), learner.task.rule, 0
        for at in [] if learner.stop else learner.wrong.keys() & theirs.wrong.keys():
            made, seen = theirs.seen[at], learner.seen[at]
            for name in set(theirs.wrong[at]) & set(learner.wrong[at]):
                count += rule.same(made[name], seen[name]) if name and is_named(made) else rule.same(made, seen)
        return count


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
