"""The staff's pages for an assignment: its terms, its class, exceptions for one learner, and the gradebook."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from typing import Annotated, Literal
from zoneinfo import available_timezones

from fastapi import APIRouter, Form, Response, UploadFile

from grader.batch.overview import Member, overview
from grader.grading.reports import ungraded
from grader.service import accounts, assignments, gradebook, regrades
from grader.service.assignments import Deadline, Filled, Line, NewAssignment, Terms
from grader.service.policy import Standing
from grader.service.web.access import Id, Instructor, Staff, Visit
from grader.service.web.responses import PageNumber, matches, page, paged, redirect

router = APIRouter()

_FILTERS: dict[str, tuple[str, Callable[[Standing], bool]]] = {
    "missing": ("Not handed in", lambda standing: standing.status == "missing"),
    "rejected": ("Nothing to grade", lambda standing: standing.status == "rejected"),
    "error": ("Grader error", lambda standing: standing.last_status == "grader_error"),
    "queued": ("Waiting", lambda standing: standing.last_status == "queued"),
    "late": ("Late", lambda standing: standing.days_late > 0),
    "overridden": ("Overridden", lambda standing: standing.override is not None),
}


@router.get("/new-assignment")
def offer_new_assignment(visit: Instructor) -> Response:
    return page("settings.html", visit, assignment=None, zones=_zones())


@router.post("/new-assignment")
def create_assignment(visit: Instructor, new: Annotated[NewAssignment, Form()]) -> Response:
    with visit.course.database.write() as db:
        assignments.create(visit.course, db, new)
    return redirect(f"/assignments/{new.id}/class")


@router.get("/assignments/{assignment_id}/settings")
def show_settings(visit: Instructor, assignment_id: str) -> Response:
    with visit.course.database.read() as db:
        return page("settings.html", visit, assignment=visit.assignment(db, assignment_id), zones=_zones())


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


@router.get("/assignments/{assignment_id}/class")
def show_class(
    visit: Staff,
    assignment_id: str,
    q: str = "",
    only: str = "",
    order: Literal["name", "grade"] = "name",
    page_number: PageNumber = 1,
) -> Response:
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
        lines = gradebook.lines(db, assignment)
        past_regrades = regrades.listed(db, assignment)
    members = [
        Member(person.name, f"/assignments/{assignment.id}/learners/{person.id}", standing.grade, summary)
        for person, standing, summary in lines
    ]
    groups = {key: [line for line in lines if test(line.standing)] for key, (_, test) in _FILTERS.items()}
    found = [line for line in groups.get(only, lines) if matches(line.person, q)]
    if order == "grade":
        found.sort(key=lambda line: -1 if line.standing.grade is None else line.standing.grade)
    return page(
        "class.html",
        visit,
        assignment=assignment,
        overview=overview(ungraded(assignment.exercise, "rejected", ""), members),
        filters=[(key, _FILTERS[key][0], len(group)) for key, group in groups.items() if group],
        found=paged(found, page_number),
        query={"q": q, "only": only, "order": order},
        regrades=past_regrades,
    )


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
    visit: Staff, assignment_id: str, person_id: Id, score: Annotated[float, Form()], reason: Annotated[Filled, Form()]
) -> Response:
    return _override(visit, assignment_id, person_id, score, reason)


@router.post("/assignments/{assignment_id}/learners/{person_id}/override/lift")
def lift_override(visit: Staff, assignment_id: str, person_id: Id) -> Response:
    return _override(visit, assignment_id, person_id, None, "")


@router.get("/assignments/{assignment_id}/gradebook")
def offer_gradebook(visit: Staff, assignment_id: str) -> Response:
    with visit.course.database.read() as db:
        return page("gradebook.html", visit, assignment=visit.assignment(db, assignment_id), filled=None)


@router.post("/assignments/{assignment_id}/gradebook")
def fill_gradebook(
    visit: Staff,
    assignment_id: str,
    file: UploadFile,
    column: Annotated[Line, Form()] = "",
    out_of: Annotated[float | None, Form(gt=0, le=1e6)] = None,
) -> Response:
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
    filled = gradebook.fill_in(visit.course.database, assignment, file.file.read(), column or None, out_of)
    return page("gradebook.html", visit, assignment=assignment, filled=filled, encoded=b64encode(filled.data).decode())


def _override(visit: Visit, assignment_id: str, person_id: int, score: float | None, reason: str) -> Response:
    with visit.course.database.write() as db:
        assignment = visit.assignment(db, assignment_id)
        assignments.override(db, assignment, accounts.find(db, person_id), score, reason, visit.person)
    return redirect(f"/assignments/{assignment_id}/learners/{person_id}")


@cache
def _zones() -> list[tuple[str, str]]:
    return [(zone, zone.replace("_", " ")) for zone in sorted(available_timezones() - {"localtime"})]
