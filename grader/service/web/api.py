"""The JSON API."""

from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response, UploadFile
from pydantic import BaseModel, Field

from grader.report import Report, Status
from grader.service import assignments, gradebook, grades, submissions
from grader.service.assignments import Assignment, NewAssignment
from grader.service.web.access import Id, Instructor, Member, Staff, Visit, course_of
from grader.service.web.responses import download


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, in words for a person.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    queued: int = Field(description="Submissions that are not graded yet.")
    oldest_queued_s: float = Field(description="If this keeps growing, no worker is running.")


class Accepted(BaseModel):
    id: int


class Attempt(Accepted):
    status: Literal["queued"] | Status
    received_at: datetime
    score: float | None = Field(description="Before any late penalty. Null unless the status is graded.")


class Submission(Attempt):
    assignment: str
    file_name: str
    late_penalty_percent: float
    report: Report | None = Field(description="Null while the status is queued.")


class AssignmentView(BaseModel):
    """An assignment as it stands for the caller, with their extension if they have one."""

    id: str
    title: str
    exercise: str
    files: tuple[str, ...] = Field(description="What to hand in, the main file first.")
    names: tuple[str, ...] = Field(description="What the main file must define.")
    starters: dict[str, str]
    max_score: float
    deadline: datetime | None
    late_percent_per_day: float
    counts: str
    attempts_left: int | None = Field(description="Null if there is no limit.")
    grade: float | None = Field(description="After any penalty or override.")
    attempts: list[Attempt]


_PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem}, 503: {"model": Problem}}
router = APIRouter(responses=_PROBLEMS)


@router.post("/api/assignments/{assignment_id}/submissions", status_code=202)
def hand_in(visit: Member, assignment_id: str, file: UploadFile) -> Accepted:
    """Hand in a Python file, a notebook or a zip. The answer comes once the upload is on disk."""
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
    name, data = file.filename or "", file.file.read()
    return Accepted(id=submissions.accept(visit.course, assignment, visit.person, name, data, visit.received_at))


@router.get("/api/submissions/{submission_id}")
def get_submission(visit: Member, submission_id: Id) -> Submission:
    """A learner may read their own, and staff may read any."""
    with visit.course.database.read() as db:
        row = visit.submission(db, submission_id)
        rules = grades.rules_for(db, visit.assignment(db, row.assignment_id), row.person_id)
        return Submission(
            id=row.id,
            status=row.status,
            received_at=datetime.fromtimestamp(row.received_at, UTC),
            score=row.score,
            assignment=row.assignment_id,
            file_name=row.file_name,
            late_penalty_percent=rules.penalty_percent(row.received_at),
            report=row.result_id and submissions.report(db, row.result_id),
        )


@router.get("/api/assignments")
def list_assignments(visit: Member) -> list[AssignmentView]:
    with visit.course.database.read() as db:
        return [_view(visit, db, assignment) for assignment in assignments.listed(visit.course, db)]


@router.post("/api/assignments", status_code=201)
def create_assignment(visit: Instructor, new: NewAssignment) -> AssignmentView:
    """For instructors."""
    with visit.course.database.write() as db:
        assignments.create(visit.course, db, new)
        return _view(visit, db, visit.assignment(db, new.id))


@router.get("/api/assignments/{assignment_id}")
def get_assignment(visit: Member, assignment_id: str) -> AssignmentView:
    with visit.course.database.read() as db:
        return _view(visit, db, visit.assignment(db, assignment_id))


@router.get("/api/assignments/{assignment_id}/grades.csv", response_class=Response)
def export_grades(visit: Staff, assignment_id: str) -> Response:
    """For staff: a row for each learner. Work that is missing or not graded has an empty score."""
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
        return download(f"{assignment.id}-grades.csv", gradebook.export(db, assignment))


@router.get("/healthz")
def health(request: Request) -> Health:
    """Needs no token. Answers 503 while the database does not answer."""
    with course_of(request).database.read() as db:
        queued, oldest_s = submissions.waiting(db)
    return Health(queued=queued, oldest_queued_s=round(oldest_s, 1))


def _view(visit: Visit, db: sa.Connection, assignment: Assignment) -> AssignmentView:
    standing = grades.of_person(db, assignment, visit.person.id)
    return AssignmentView.model_validate(
        {
            **assignment._asdict(),
            **assignment.exercise.wanted._asdict(),
            **standing.rules._asdict(),
            "exercise": assignment.exercise.name,
            "attempts_left": standing.attempts_left,
            "grade": standing.grade,
            "attempts": [attempt._asdict() for attempt in standing.attempts],
        }
    )
