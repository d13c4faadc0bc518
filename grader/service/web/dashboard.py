"""The staff's pages for a whole class: its overview, its list of learners, and its gradebook."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile

from grader.batch.overview import Member, overview
from grader.grading.reports import ungraded
from grader.service import gradebook, grades, regrades
from grader.service.accounts import Person
from grader.service.assignments import Text
from grader.service.policy import Standing
from grader.service.web.access import Staff
from grader.service.web.responses import PageNumber, matches, page, paged

router = APIRouter()

_FILTERS: dict[str, tuple[str, Callable[[Standing], bool]]] = {
    "missing": ("Not handed in", lambda standing: standing.status == "missing"),
    "rejected": ("Nothing to grade", lambda standing: standing.status == "rejected"),
    "grader_error": ("Grader error", lambda standing: "grader_error" in standing.pending),
    "queued": ("Waiting", lambda standing: "queued" in standing.pending),
    "late": ("Late", lambda standing: standing.days_late > 0),
    "overridden": ("Overridden", lambda standing: standing.override is not None),
}


@router.get("/assignments/{assignment_id}/class")
def show_class(visit: Staff, assignment_id: str) -> Response:
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
        standings = grades.of_class(db, assignment)
        members = [
            Member(person.name, f"/assignments/{assignment.id}/learners/{person.id}", standing.grade, summary)
            for person, standing, summary in gradebook.lines(db, standings)
        ]
        return page(
            "class-overview.html",
            visit,
            assignment=assignment,
            regrades=regrades.listed(db, assignment),
            filters=_counted(standings),
            overview=overview(ungraded(assignment.exercise, "rejected", ""), members),
        )


@router.get("/assignments/{assignment_id}/learners")
def list_learners(
    visit: Staff,
    assignment_id: str,
    q: str = "",
    only: str = "",
    order: Literal["name", "grade"] = "name",
    page_number: PageNumber = 1,
) -> Response:
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
        standings = grades.of_class(db, assignment)
        found = [
            (person, standing)
            for person, standing in standings
            if matches(person, q) and (only not in _FILTERS or _FILTERS[only][1](standing))
        ]
        if order == "grade":
            found.sort(key=lambda pair: -1 if pair[1].grade is None else pair[1].grade)
        shown = paged(found, page_number)
        return page(
            "class-list.html",
            visit,
            assignment=assignment,
            regrades=regrades.listed(db, assignment),
            filters=_counted(standings),
            found=shown,
            lines=gradebook.lines(db, shown.rows),
            query={"q": q, "only": only, "order": order},
        )


@router.get("/assignments/{assignment_id}/gradebook")
def offer_gradebook(visit: Staff, assignment_id: str) -> Response:
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
        return page(
            "gradebook.html",
            visit,
            assignment=assignment,
            filters=_counted(grades.of_class(db, assignment)),
            filled=None,
        )


@router.post("/assignments/{assignment_id}/gradebook")
def fill_gradebook(
    visit: Staff,
    assignment_id: str,
    file: UploadFile,
    column: Annotated[Text, Form()] = "",
    out_of: Annotated[float | None, Form(gt=0, le=1e6)] = None,
) -> Response:
    with visit.course.database.read() as db:
        assignment = visit.assignment(db, assignment_id)
        standings = grades.of_class(db, assignment)
    filled = gradebook.fill_in(visit.course.database, assignment, standings, file.file.read(), column or None, out_of)
    filters, encoded = _counted(standings), b64encode(filled.data).decode()
    return page("gradebook.html", visit, assignment=assignment, filters=filters, filled=filled, encoded=encoded)


def _counted(standings: Sequence[tuple[Person, Standing]]) -> dict[str, tuple[str, int]]:
    """Each filter that finds someone, with its label and how many it finds."""
    counts = {key: sum(test(standing) for _, standing in standings) for key, (_, test) in _FILTERS.items()}
    return {key: (_FILTERS[key][0], count) for key, count in counts.items() if count}
