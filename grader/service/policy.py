"""From raw scores and times to a grade. Nothing here is stored, so a change of rules applies at once."""

import math
from collections.abc import Sequence
from typing import NamedTuple

DAY_S = 86_400


class Attempt(NamedTuple):
    id: int
    received_at: float
    status: str
    score: float | None
    max_score: float | None
    stands_for: int = 1
    """Itself, and any attempts that it beat and that were therefore not read."""


class Override(NamedTuple):
    score: float
    max_score: float
    reason: str


class Rules(NamedTuple):
    max_score: float
    deadline: float | None = None
    late_percent_per_day: float = 0
    max_attempts: int | None = None
    counts: str = "best"

    def extended(self, deadline: float | None, extra_attempts: int) -> "Rules":
        """An extension only ever helps, even after the class's deadline has moved past it."""
        return self._replace(
            deadline=None if self.deadline is None else max(self.deadline, deadline or self.deadline),
            max_attempts=None if self.max_attempts is None else self.max_attempts + extra_attempts,
        )

    def days_late(self, at: float) -> int:
        """Each day that has begun counts whole."""
        if self.deadline is None or at <= self.deadline:
            return 0
        return math.ceil((at - self.deadline) / DAY_S)

    def penalty_percent(self, at: float) -> float:
        if self.deadline is None or at <= self.deadline:  # saves a call for nearly every attempt
            return 0
        return min(100, self.days_late(at) * self.late_percent_per_day)

    def points(self, earned: Attempt | Override, penalty_percent: float = 0) -> float | None:
        """A score less its penalty, out of today's maximum: an exercise's total may have changed."""
        if earned.score is None or not earned.max_score:
            return None
        return earned.score * (self.max_score / earned.max_score) * (100 - penalty_percent) / 100


class Standing(NamedTuple):
    """Where one learner stands in one assignment."""

    rules: Rules
    attempts: Sequence[Attempt]
    """Oldest first."""
    counted: Attempt | None
    override: Override | None
    grade: float | None
    """None, never zero, if nothing has been graded."""
    pending: frozenset[str]
    """The statuses, `queued` or `grader_error`, of the attempts whose score could still move the grade."""

    @property
    def attempts_used(self) -> int:
        """Neither a rejected upload nor a grader error uses one."""
        return sum(attempt.stands_for for attempt in self.attempts if attempt.status in ("queued", "graded"))

    @property
    def attempts_left(self) -> int | None:
        limit = self.rules.max_attempts
        return None if limit is None else max(0, limit - self.attempts_used)

    @property
    def days_late(self) -> int:
        return self.rules.days_late(self.counted.received_at) if self.counted else 0

    @property
    def status(self) -> str:
        if self.override:
            return "overridden"
        if self.counted:
            return "graded"
        return self.attempts[-1].status if self.attempts else "missing"


def standing(rules: Rules, attempts: Sequence[Attempt], override: Override | None = None) -> Standing:
    """`grades._contenders` makes the same choice in SQL, among the attempts that are on time."""
    counted, grade = None, None
    unscored = []
    latest = rules.counts == "latest"
    for attempt in attempts:
        penalty = rules.penalty_percent(attempt.received_at)
        points = rules.points(attempt, penalty)
        if points is None:
            if attempt.status != "rejected":
                unscored.append(attempt)
            continue
        # Work too late to earn anything is practice: it displaces no earlier attempt.
        if grade is None or (penalty < 100 and (latest or points >= grade)):
            counted, grade = attempt, points
    if override:
        grade, unscored = rules.points(override), []
    pending = frozenset([attempt.status for attempt in unscored if _could_count(rules, attempt, counted, grade)])
    return Standing(rules, attempts, counted, override, None if grade is None else round(grade, 2), pending)


def _could_count(rules: Rules, attempt: Attempt, counted: Attempt | None, grade: float | None) -> bool:
    if counted is None or grade is None:
        return True
    penalty = rules.penalty_percent(attempt.received_at)
    if rules.counts == "latest":
        displaced = attempt.received_at < counted.received_at and rules.penalty_percent(counted.received_at) < 100
        return penalty < 100 and not displaced
    return rules.max_score * (100 - penalty) / 100 > grade
