"""Grading an assignment's work again, each attempt with its own seed.

New results are stored beside the old ones, and change nothing until an instructor applies them.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from grader.report import Report
from grader.service import accounts, assignments, grades, submissions, tables
from grader.service.accounts import Person
from grader.service.assignments import Assignment
from grader.service.course import Course
from grader.service.errors import NotFound, Refused
from grader.service.policy import Attempt, standing
from grader.service.tables import Row, regrades, results

_work = tables.submissions
OPEN = ("running", "ready")


class Change(NamedTuple):
    """A learner whose own work earns another grade. Applied regrades store these as JSON lists."""

    person_id: int
    before: float | None
    after: float | None
    spared: bool
    """It would have gone down to `after`, and stays."""
    overridden: bool
    submission_id: int
    """The attempt that made the difference, with its two results."""
    old_result_id: int
    new_result_id: int


class Plan(NamedTuple):
    changes: list[Change]
    kept: set[int]
    """The submissions that keep their old result."""
    failed: int
    """How many of those the regrade could not grade."""


def start(course: Course, db: sa.Connection, assignment: Assignment, author: Person) -> int:
    """Returns the new regrade's id, or that of the one that is still open."""
    assignments.lock(db, assignment)
    if unfinished := [regrade.id for regrade in listed(db, assignment) if regrade.state in OPEN]:
        return int(unfinished[0])
    extent = sa.select(sa.func.count(), sa.func.max(_work.c.id)).where(_finished(assignment.id))
    total, last = db.execute(extent).one()
    if not total:
        raise Refused("There is nothing to regrade yet.", 409)
    values = {
        "assignment_id": assignment.id,
        "exercise_sha256": assignment.exercise.sha256,
        "state": "running",
        "total": total,
        "done_up_to": 0,
        "last_submission_id": last,
        "author_id": author.id,
        "created_at": time.time(),
    }
    regrade_id: int = db.execute(sa.insert(regrades).returning(regrades.c.id), values).scalar_one()
    course.jobs.add(db, "regrade", regrade_id, 0)
    return regrade_id


def find(db: sa.Connection, regrade_id: int, *, lock: bool = False) -> Row:
    query = sa.select(regrades).filter_by(id=regrade_id)
    if row := db.execute(query.with_for_update() if lock else query).first():
        return row
    raise NotFound("regrade")


def listed(db: sa.Connection, assignment: Assignment) -> Sequence[Row]:
    query = sa.select(*regrades.c["id", "state", "created_at"]).where(regrades.c.assignment_id == assignment.id)
    return db.execute(query.order_by(regrades.c.id.desc())).all()


def done(db: sa.Connection, regrade: Row) -> int:
    return db.execute(sa.select(sa.func.count()).where(results.c.regrade_id == regrade.id)).scalar_one()


def next_submission(db: sa.Connection, regrade_id: int) -> int | None:
    """The next one to grade. When there is none, the regrade becomes ready."""
    regrade = find(db, regrade_id, lock=True)
    if regrade.state != "running":
        return None
    left = _work.c.id.between(regrade.done_up_to + 1, regrade.last_submission_id)
    # Adding nothing to the id keeps SQLite from reading the whole assignment by its other index.
    ours = _finished(regrade.assignment_id, _work.c.assignment_id + "")
    found: int | None = db.scalar(sa.select(_work.c.id).where(left, ours).order_by(_work.c.id).limit(1))
    if found is None:
        _update(db, regrade_id, state="ready")
    return found


def record(db: sa.Connection, regrade_id: int, submission_id: int, report: Report) -> None:
    if find(db, regrade_id, lock=True).done_up_to < submission_id:
        submissions.add_result(db, submission_id, report, regrade_id)
        _update(db, regrade_id, done_up_to=submission_id)
    db.execute(submissions.UPDATE, {"target": submission_id, "tries": 0})


def plan(db: sa.Connection, assignment: Assignment, regrade: Row, never_lower: bool) -> Plan:
    differing = (
        sa.select(*_work.c["id", "person_id", "result_id"], results.c.id.label("new_result_id"))
        .add_columns(*results.c["status", "score", "max_score"])
        .join(results, results.c.submission_id == _work.c.id)
        .where(results.c.regrade_id == regrade.id)
        .where(
            (results.c.status == "grader_error")
            | results.c.score.is_distinct_from(_work.c.score)
            | ((results.c.max_score != _work.c.max_score) & results.c.score.is_not(None))
        )
    )
    fresh = {row.id: row for row in db.execute(differing).all()}
    affected = sorted({row.person_id for row in fresh.values()})
    learners = accounts.learner_ids(db)
    changes, kept, failed = [], set(), 0
    for person_id, current in zip(affected, grades.of_people(db, assignment, affected), strict=True):
        rules, attempts, override = current.rules, current.attempts, current.override
        regraded: list[Attempt] = []
        for attempt in attempts:
            row = fresh.get(attempt.id)
            if row and row.score is None:  # a failure never erases a score
                kept.add(attempt.id)
                failed += 1
            elif row:
                attempt = attempt._replace(status=row.status, score=row.score, max_score=row.max_score)
            regraded.append(attempt)
        before = standing(rules, attempts) if override else current
        after = standing(rules, regraded)
        fell = (after.grade or 0) < (before.grade or 0)
        if never_lower:
            # If the grade would fall, all stays as it is. If not, each attempt keeps its higher score.
            kept |= {
                old.id
                for old, new in zip(attempts, regraded, strict=True)
                if old != new and (fell or (rules.points(new) or 0) < (rules.points(old) or 0))
            }
        cause = before.counted if fell else after.counted
        if before.grade != after.grade and person_id in learners and cause:
            row = fresh.get(cause.id) or fresh[(after.counted or cause).id]
            why = (row.id, row.result_id, row.new_result_id)
            changes.append(Change(person_id, before.grade, after.grade, fell and never_lower, bool(override), *why))
    return Plan(changes, kept, failed)


def apply(db: sa.Connection, assignment: Assignment, regrade_id: int, never_lower: bool) -> None:
    regrade = find(db, regrade_id, lock=True)
    if regrade.state != "ready":
        raise Refused(f"This regrade is {regrade.state}, so it cannot be applied.", 409)
    if regrade.exercise_sha256 != assignment.exercise.sha256:
        raise Refused("The exercise has changed since this regrade began. Discard it, and start another.", 409)
    changes, kept, _ = plan(db, assignment, regrade, never_lower)
    new = sa.select(*results.c["submission_id", "id", "status", "score", "max_score"]).where(
        results.c.regrade_id == regrade_id
    )
    rows = [
        {"target": target, "result_id": result_id, "status": status, "score": score, "max_score": most}
        for target, result_id, status, score, most in db.execute(new)
        if target not in kept
    ]
    if rows:
        db.execute(submissions.UPDATE, rows)
    _update(db, regrade_id, state="applied", never_lower=never_lower, changes=changes)


def discard(db: sa.Connection, regrade_id: int) -> None:
    if find(db, regrade_id, lock=True).state == "applied":
        raise Refused("This regrade is applied already.", 409)
    _update(db, regrade_id, state="discarded")


def _finished(assignment_id: str, column: sa.ColumnElement[str] = _work.c.assignment_id) -> sa.ColumnElement[bool]:
    return sa.and_(column == assignment_id, _work.c.status != "queued")


def _update(db: sa.Connection, regrade_id: int, **values: object) -> None:
    db.execute(sa.update(regrades).filter_by(id=regrade_id), values)
