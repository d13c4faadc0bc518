"""Turn a child's answer into a check's result. Points come only from an explicit match."""

from functools import cached_property
from typing import Any, cast

from grader.exercise.authoring import Check
from grader.grading.key import Task
from grader.grading.wording import difference, literal, observed
from grader.report import CheckResult, CheckStatus
from grader.sandbox.channel import Stopped, garbled
from grader.sandbox.guest import wire
from grader.sandbox.guest.compare import is_named

MOST_VERDICTS, MOST_REMEMBERED_BYTES = 200, 20_000


def result_of(check: Check, status: str, message: str = "", **details: str | None) -> CheckResult:
    if check.hidden:
        # How it failed is something that learner code chooses, so it could spell out the inputs.
        status, message, details = ("passed", "", {}) if status == "passed" else ("failed", check.hint, {})
    return CheckResult(
        id=check.id,
        group=check.group or "",
        title=check.title,
        status=cast(CheckStatus, status),
        points=check.points if status == "passed" else 0,
        max_points=check.points,
        message=message,
        hidden=check.hidden,
        **details,
    )


def with_lists(value: Any) -> Any:
    """Arrays as nested lists, which is how an author's judge, figure and arithmetic get them."""
    if type(value) is wire.Array:
        return value.tolist()
    if type(value) is dict:
        return {name: with_lists(item) for name, item in value.items()}
    return [with_lists(item) for item in value] if type(value) is list else value


class Verdict:
    """What one answer to one task comes to."""

    def __init__(self, task: Task, answer: bytes | Stopped) -> None:
        self.task = task
        self.stop = answer if isinstance(answer, Stopped) else None
        self.seen: list[Any] = []
        self.wrong: dict[int, list[str]] = {}
        """For each failing case, the names of its wrong observations."""
        self._objections: dict[int, str] = {}
        if isinstance(answer, bytes):
            try:
                self._compare(wire.decode(answer))
            except (wire.WireError, RecursionError):
                self.stop = garbled()
        if self.stop:
            self.seen, self.wrong = [], {at: [""] for at in range(len(task.cases))}
        self.passed = not self.wrong

    def _compare(self, seen: object) -> None:
        task = self.task
        if not isinstance(seen, list) or len(seen) != len(task.cases):
            raise wire.WireError("not one answer for each case")
        self.seen = seen
        for at, (expected, got) in enumerate(zip(task.expected, seen, strict=True)):
            if task.check.judge is None or wire.Raised in (type(expected), type(got)):
                if names := task.rule.wrong_names(expected, got):
                    self.wrong[at] = names
            elif objection := self._objection(at, got):
                self.wrong[at], self._objections[at] = [""], objection

    def _objection(self, at: int, got: object) -> str | None:
        """The judge took the reference's answer, so if it cannot take this one, this one is of another form."""
        assert self.task.check.judge
        try:
            objection = self.task.check.judge(with_lists(got), **with_lists(self.task.cases[at].inputs))
        except Exception as error:
            return f"The result is not of the form that this check reads ({error!r})."
        if objection is not None and not (isinstance(objection, str) and objection):
            raise self.task.fault("its judge must return what is wrong, in words, or None")
        return objection

    @cached_property
    def smallest(self) -> int:
        """The failing case with the fewest values. One that the author worked by hand beats a drawn one."""
        cases = self.task.cases
        return min(self.wrong, key=lambda at: (not cases[at].pinned, literal(cases[at].inputs).count(",")))

    @property
    def got(self) -> Any:
        return self.seen[self.smallest] if self.seen else None

    @cached_property
    def expected_and_got(self) -> tuple[str | None, str | None]:
        if self.stop or self.smallest in self._objections:
            return None, None
        expected, names, ignore = (
            self.task.expected[self.smallest],
            self.wrong[self.smallest],
            self.task.check.ignore,
        )
        return observed(expected, names, ignore), observed(self.got, names, ignore)

    @cached_property
    def message(self) -> str:
        if self.stop:
            return f"{'This check' if self.stop.status == 'skipped' else 'Your code'} {self.stop.reason}."
        if self.smallest in self._objections:
            return self._objections[self.smallest]
        at, task = self.smallest, self.task
        return difference(task.expected[at], self.got, self.wrong[at], task.cases[at].inputs, task.rule)

    @cached_property
    def example(self) -> str:
        from grader.grading.examples import example

        task, names = self.task, self.wrong[self.smallest]
        expected = task.expected[self.smallest]
        if names == [""] and is_named(expected):
            names = [name for name in expected if name not in task.check.ignore]
        return example(task.exercise, task.check, task.cases[self.smallest].inputs, expected, names)

    @cached_property
    def result(self) -> CheckResult:
        if self.passed:
            return result_of(self.task.check, "passed")
        status = self.stop.status if self.stop else "error" if isinstance(self.got, wire.Raised) else "failed"
        expected, got = self.expected_and_got
        return result_of(self.task.check, status, self.message, call=self.example, expected=expected, got=got)


def judge(task: Task, answer: bytes | Stopped) -> Verdict:
    if isinstance(answer, Stopped) or len(answer) > MOST_REMEMBERED_BYTES:
        return Verdict(task, answer)
    if not (verdict := task.verdicts.get(answer)):
        if len(task.verdicts) >= MOST_VERDICTS:
            task.verdicts.popitem()
        verdict = task.verdicts[answer] = Verdict(task, answer)
    return verdict
