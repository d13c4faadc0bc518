"""A class's grades: for its dashboard, as our own CSV, and in an LMS's."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from pydantic_core import from_json

from grader.batch.exports import read_gradebook
from grader.batch.gradebook import Filled, fill
from grader.batch.matching import Grade
from grader.batch.summary import Summary
from grader.batch.table import write_table
from grader.render.words import number
from grader.service import assignments, grades
from grader.service.accounts import Person
from grader.service.assignments import Assignment
from grader.service.database import Database
from grader.service.policy import Standing
from grader.service.tables import exported, results, submissions

_HEADER = (
    *("id", "name", "email", "status", "score", "max_score", "raw_score", "submitted_at", "days_late"),
    *("late_penalty_percent", "attempts", "override_reason", "main_mistake", "pending"),
)
_NOTHING = Summary(status="rejected", score=None, message="", groups={}, failed=[], mistakes=[])
_SUMMARIES = (
    sa.select(submissions.c.id, results.c.summary)
    .join(results, results.c.id == submissions.c.result_id)
    .where(submissions.c.id.in_(sa.bindparam("ids", literal_execute=True)))
)


class Line(NamedTuple):
    person: Person
    standing: Standing
    summary: Summary
    """Of the attempt that counts."""


def lines(db: sa.Connection, standings: Sequence[tuple[Person, Standing]]) -> list[Line]:
    ids = [standing.counted.id for _, standing in standings if standing.counted]
    rows = db.execute(_SUMMARIES, {"ids": ids}).all()
    parse = cache(from_json)  # much of a class has the same summary
    summaries = {submission: parse(text) for submission, text in rows}
    return [
        Line(person, standing, summaries[standing.counted.id] if standing.counted else _NOTHING)
        for person, standing in standings
    ]


def export(db: sa.Connection, assignment: Assignment) -> bytes:
    return write_table(
        [_HEADER, *(_cells(line, assignment.zone) for line in lines(db, grades.of_class(db, assignment)))]
    )


def fill_in(
    database: Database,
    assignment: Assignment,
    standings: Sequence[tuple[Person, Standing]],
    data: bytes,
    column: str | None,
    out_of: float | None,
) -> Filled:
    titles = (assignment.title, assignment.id, assignment.exercise.name)
    book = read_gradebook(data, "The gradebook", titles, column, out_of)
    marks = [
        Grade(person.login, standing.grade, person.name, (person.email,) if person.email else ())
        for person, standing in standings
    ]
    with database.write() as db:
        assignments.lock(db, assignment)
        earlier = db.scalar(sa.delete(exported).filter_by(assignment_id=assignment.id).returning(exported.c.written))
        filled = fill(book, marks, assignment.rules.max_score, earlier)
        db.execute(sa.insert(exported), {"assignment_id": assignment.id, "written": filled.written})
    return filled


def _cells(line: Line, zone: ZoneInfo) -> tuple[str, ...]:
    person, standing, summary = line
    rules = standing.rules
    attempt = ("", "", "", "")
    if counted := standing.counted:
        attempt = (
            _score(rules.points(counted)),
            datetime.fromtimestamp(counted.received_at, zone).isoformat(timespec="seconds"),
            str(standing.days_late),
            number(rules.penalty_percent(counted.received_at)),
        )
    return (
        *(person.login, person.name, person.email, standing.status, _score(standing.grade), number(rules.max_score)),
        *attempt,
        str(standing.attempts_used),
        standing.override.reason if standing.override else "",
        next(iter(summary["mistakes"]), ""),
        " ".join(sorted(standing.pending)),
    )


def _score(points: float | None) -> str:
    return "" if points is None else number(points)
