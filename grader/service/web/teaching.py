"""The staff's pages for an assignment: its terms, and exceptions for one learner."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from fastapi import APIRouter, Form, Response

from grader.service import accounts, assignments
from grader.service.assignments import Deadline, NewAssignment, RequiredText, Terms
from grader.service.web.access import Id, Instructor, Staff, Visit
from grader.service.web.responses import page, redirect

router = APIRouter()


@router.get("/new-assignment")
def offer_new_assignment(visit: Instructor) -> Response:
    return page("settings.html", visit, assignment=None, zones=_zones("UTC"))


@router.post("/new-assignment")
def create_assignment(visit: Instructor, new: Annotated[NewAssignment, Form()]) -> Response:
    with visit.course.database.write() as db:
        assignments.create(visit.course, db, new)
    return redirect(f"/assignments/{new.id}/class")


@router.get("/assignments/{assignment_id}/settings")
def show_settings(visit: Instructor, assignment_id: str) -> Response:
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
    return page("settings.html", visit, assignment=assignment, zones=_zones(assignment.zone.key))


@router.post("/assignments/{assignment_id}/settings")
def change_settings(visit: Instructor, assignment_id: str, terms: Annotated[Terms, Form()]) -> Response:
    with visit.course.database.write() as db:
        assignments.change(db, visit.assignment(db, assignment_id), terms)
    return redirect(f"/assignments/{assignment_id}/class")


@router.post("/assignments/{assignment_id}/delete")
def delete_assignment(visit: Instructor, assignment_id: str) -> Response:
    with visit.course.database.write() as db:
        assignments.remove(db, visit.assignment(db, assignment_id))
    return redirect("/")


@router.post("/assignments/{assignment_id}/learners/{person_id}/extension")
def grant_extension(
    visit: Staff,
    assignment_id: str,
    person_id: Id,
    deadline: Annotated[Deadline, Form()] = None,
    extra_attempts: Annotated[int, Form(ge=0, le=10_000)] = 0,
) -> Response:
    with visit.course.database.write() as db:
        assignment = visit.assignment(db, assignment_id)
        assignments.extend(db, assignment, accounts.find(db, person_id), deadline, extra_attempts)
    return redirect(f"/assignments/{assignment_id}/learners/{person_id}")


@router.post("/assignments/{assignment_id}/learners/{person_id}/override")
def override_grade(
    visit: Staff,
    assignment_id: str,
    person_id: Id,
    score: Annotated[float, Form()],
    reason: Annotated[RequiredText, Form()],
) -> Response:
    return _override(visit, assignment_id, person_id, score, reason)


@router.post("/assignments/{assignment_id}/learners/{person_id}/override/lift")
def lift_override(visit: Staff, assignment_id: str, person_id: Id) -> Response:
    return _override(visit, assignment_id, person_id, None, "")


def _override(visit: Visit, assignment_id: str, person_id: int, score: float | None, reason: str) -> Response:
    with visit.course.database.write() as db:
        assignment = visit.assignment(db, assignment_id)
        assignments.override(db, assignment, accounts.find(db, person_id), score, reason, visit.person)
    return redirect(f"/assignments/{assignment_id}/learners/{person_id}")


@cache
def _zones(chosen: str) -> list[tuple[str, str]]:
    """The API takes some zones that Python does not list. A form without the chosen one would send another."""
    return [(zone, zone.replace("_", " ")) for zone in sorted((available_timezones() - {"localtime"}) | {chosen})]
