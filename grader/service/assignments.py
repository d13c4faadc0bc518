"""Assignments, and the exceptions that staff make for one learner."""

import time
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StringConstraints

from grader.exercise import Exercise
from grader.report import printable
from grader.service.accounts import Person
from grader.service.course import Course
from grader.service.errors import NotFound, Refused
from grader.service.policy import Rules
from grader.service.tables import Row, assignments, exported, extensions, overrides, submissions

ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$"


def _in_range(moment: datetime | None) -> datetime | None:
    if moment and not 2000 <= moment.year < 2200:
        raise ValueError("the year must have four digits, and be from 2000 to 2199")
    return moment


Blank = BeforeValidator(lambda value: None if value == "" else value)
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(printable)]
RequiredText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), AfterValidator(printable)
]
Deadline = Annotated[datetime | None, Blank, AfterValidator(_in_range)]


class Terms(BaseModel):
    """What an instructor may change at any time."""

    title: RequiredText
    timezone: ZoneInfo = Field(default=ZoneInfo("UTC"), description="Pages show times in this zone.")
    deadline: Deadline = Field(default=None, description="In `timezone`, unless it has an offset.")
    late_percent_per_day: Annotated[float, Field(ge=0, le=100)] = 0
    max_attempts: Annotated[Annotated[int, Field(ge=1, le=10_000)] | None, Blank] = None
    counts: Literal["best", "latest"] = "best"


class NewAssignment(Terms):
    id: Annotated[str, Field(pattern=ID_PATTERN)]
    exercise: str


class Assignment(NamedTuple):
    id: str
    title: str
    exercise: Exercise
    zone: ZoneInfo
    rules: Rules


def timestamp(moment: datetime | None, zone: ZoneInfo, stored: float | None = None) -> float | None:
    """A deadline of 23:59 includes that whole minute, so that work shown as 23:59 is never late.

    A form shows only the minute of the `stored` one. Sent back as it was, that changes nothing.
    """
    if moment is None:
        return None
    if stored and moment == datetime.fromtimestamp(stored, zone).replace(second=0, microsecond=0, tzinfo=None):
        return stored
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise Refused(
                f"The clocks change in {zone.key} around {moment:%H:%M on %Y-%m-%d}, so that time comes "
                "twice or not at all. Choose another."
            )
    return moment.timestamp() + (0 if moment.second else 59.999)


def create(course: Course, db: sa.Connection, new: NewAssignment) -> None:
    if new.exercise not in course.exercises:
        raise Refused(f"That exercise is not installed. Choose from: {', '.join(course.exercises)}.")
    if db.scalar(sa.select(assignments.c.id).where(assignments.c.id == new.id)):
        raise Refused(f"There is already an assignment with the id {new.id}.", 409)
    values = {"id": new.id, "exercise": new.exercise, "created_at": time.time(), **_columns(new)}
    db.execute(sa.insert(assignments), values)


def change(db: sa.Connection, assignment: Assignment, terms: Terms) -> None:
    values = _columns(terms, assignment.rules.deadline)
    db.execute(sa.update(assignments).where(assignments.c.id == assignment.id), values)


def remove(db: sa.Connection, assignment: Assignment) -> None:
    for table in (submissions, overrides):
        if db.scalar(sa.select(table.c.id).where(table.c.assignment_id == assignment.id).limit(1)):
            raise Refused("An assignment that holds work or grades cannot be deleted.", 409)
    for table in (extensions, exported):
        db.execute(sa.delete(table).where(table.c.assignment_id == assignment.id))
    db.execute(sa.delete(assignments).where(assignments.c.id == assignment.id))


_BY_ID = sa.select(assignments).where(assignments.c.id == sa.bindparam("id"))


def find(course: Course, db: sa.Connection, assignment_id: str) -> Assignment:
    if assignment_id.isprintable() and (row := db.execute(_BY_ID, {"id": assignment_id}).first()):
        return _read(course, row)
    raise NotFound("assignment")


def lock(db: sa.Connection, assignment: Assignment) -> None:
    """Until the transaction ends, others who ask for this wait. Uploads do not."""
    db.execute(_BY_ID.with_for_update(key_share=True), {"id": assignment.id})


def listed(course: Course, db: sa.Connection) -> list[Assignment]:
    return [_read(course, row) for row in db.execute(sa.select(assignments).order_by(assignments.c.created_at))]


def extend(
    db: sa.Connection, assignment: Assignment, person: Person, deadline: datetime | None, extra_attempts: int
) -> None:
    """Replace a learner's extension. With neither a deadline nor attempts, they have none."""
    key = {"assignment_id": assignment.id, "person_id": person.id}
    stored = db.scalar(sa.select(extensions.c.deadline).filter_by(**key))
    until, rules = timestamp(deadline, assignment.zone, stored), assignment.rules
    if until and until != stored and (rules.deadline is None or until <= rules.deadline):
        raise Refused("An extension must end after the assignment's own deadline.")
    db.execute(sa.delete(extensions).filter_by(**key))
    if until or extra_attempts:
        db.execute(sa.insert(extensions), {**key, "deadline": until, "extra_attempts": extra_attempts})


def override(
    db: sa.Connection, assignment: Assignment, person: Person, score: float | None, reason: str, author: Person
) -> None:
    """Set the final grade, which no penalty, attempt or regrade then moves. None lifts the override."""
    most = assignment.rules.max_score
    if score is not None and not 0 <= score <= most:
        raise Refused(f"The score must be from 0 to {most:g}.")
    db.execute(
        sa.insert(overrides).values(
            assignment_id=assignment.id,
            person_id=person.id,
            score=score,
            max_score=most,
            reason=reason,
            author_id=author.id,
            created_at=time.time(),
        )
    )


def _columns(terms: Terms, deadline: float | None = None) -> dict[str, Any]:
    return terms.model_dump(include=set(Terms.model_fields)) | {
        "timezone": terms.timezone.key,
        "deadline": timestamp(terms.deadline, terms.timezone, deadline),
    }


def _read(course: Course, row: Row) -> Assignment:
    exercise = course.exercises[row.exercise]
    rules = Rules(exercise.max_score, row.deadline, row.late_percent_per_day, row.max_attempts, row.counts)
    return Assignment(row.id, row.title, exercise, ZoneInfo(row.timezone), rules)
