"""A learner's pages: the assignments, handing in, and feedback. Staff see a learner's work through them too."""

from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Query, Response, UploadFile

from grader.render.html import fragment
from grader.service import accounts, assignments, grades, submissions
from grader.service.accounts import Person
from grader.service.assignments import Assignment
from grader.service.errors import NotFound
from grader.service.tables import Row
from grader.service.web import api
from grader.service.web.access import Anyone, Id, Member, Staff, Visit
from grader.service.web.responses import download, page, redirect

router = APIRouter()


@router.get("/")
def home(visit: Anyone) -> Response:
    if visit is None:
        return page("welcome.html", None)
    with visit.course.database.read() as db:
        listed = assignments.listed(visit.course, db)
        if visit.person.is_staff:
            counts = [(assignment, grades.handed_in(db, assignment)) for assignment in listed]
            return page("course.html", visit, rows=counts, learners=len(accounts.learner_ids(db)))
        rows = [(assignment, grades.of_person(db, assignment, visit.person.id)) for assignment in listed]
    return page("home.html", visit, rows=rows)


@router.get("/assignments/{assignment_id}")
def show_assignment(visit: Member, assignment_id: str) -> Response:
    with visit.course.database.read() as db:
        return _work_page(visit, db, visit.assignment(db, assignment_id), visit.person)


@router.get("/assignments/{assignment_id}/learners/{person_id}")
def show_learner(visit: Staff, assignment_id: str, person_id: Id) -> Response:
    with visit.course.database.read() as db:
        return _work_page(visit, db, visit.assignment(db, assignment_id), accounts.find(db, person_id))


@router.get("/assignments/{assignment_id}/starter/{name:path}")
def download_starter(visit: Member, assignment_id: str, name: str) -> Response:
    with visit.course.database.read() as db:
        starters = visit.assignment(db, assignment_id).exercise.wanted.starters
    if name not in starters:
        raise NotFound("starter file")
    return download(name.rpartition("/")[2], starters[name])


@router.post("/assignments/{assignment_id}/submissions")
def hand_in(visit: Member, assignment_id: str, file: UploadFile) -> Response:
    return redirect(f"/submissions/{api.hand_in(visit, assignment_id, file).id}")


@router.get("/submissions/{submission_id}")
def show_submission(
    visit: Member, submission_id: Id, result_id: Annotated[int | None, Query(alias="result")] = None
) -> Response:
    with visit.course.database.read() as db:
        row = visit.submission(db, submission_id)
        assignment = visit.assignment(db, row.assignment_id)
        return _work_page(visit, db, assignment, accounts.find(db, row.person_id), row, result_id)


@router.get("/submissions/{submission_id}/file")
def download_upload(visit: Member, submission_id: Id) -> Response:
    with visit.course.database.read() as db:
        return download(visit.submission(db, submission_id).file_name, submissions.upload(db, submission_id))


def _work_page(
    visit: Visit,
    db: sa.Connection,
    assignment: Assignment,
    person: Person,
    shown: Row | None = None,
    result_id: int | None = None,
) -> Response:
    standing = grades.of_person(db, assignment, person.id)
    own = person.id == visit.person.id
    if shown is None and standing.attempts:
        shown = submissions.find(db, ((not own and standing.counted) or standing.attempts[-1]).id)
    history = submissions.history(db, shown.id, previews=visit.person.is_staff) if shown else []
    if result_id is not None and result_id not in [result.id for result in history]:
        raise NotFound("result")
    result_id = result_id or (shown.result_id if shown else None)
    return page(
        "assignment.html" if own else "learner.html",
        visit,
        assignment=assignment,
        person=person,
        standing=standing,
        shown=shown,
        history=history,
        result_id=result_id,
        feedback=fragment(submissions.report(db, result_id)) if result_id else None,
        extension=None if own else grades.extension_of(db, assignment, person.id),
        overrides=[] if own else grades.override_history(db, assignment, person),
        max_upload_mb=submissions.MAX_UPLOAD_MB,
    )
