"""The roster, the staff, and sign-in links. A link is as good as the person, so only instructors come here."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile

from grader.service import accounts, roster
from grader.service.accounts import Role
from grader.service.assignments import RequiredText, Text
from grader.service.errors import Refused
from grader.service.web.access import Id, Instructor, Visit
from grader.service.web.responses import PageNumber, download, matches, page, paged, redirect

router = APIRouter()


@router.get("/people")
def list_people(visit: Instructor, q: str = "", page_number: PageNumber = 1) -> Response:
    return _people_page(visit, q, page_number)


@router.post("/people/import")
def import_roster(visit: Instructor, file: UploadFile) -> Response:
    entries = roster.read(file.file.read())
    with visit.course.database.write() as db:
        imported = roster.merge(db, entries)
    return _people_page(visit, imported=imported)


@router.post("/people/links")
def hand_out_links(visit: Instructor, whom: Annotated[Literal["new", "all"], Form()]) -> Response:
    with visit.course.database.write() as db:
        served = accounts.holding(db, "session", "link") if whom == "new" else accounts.holding(db, "session")
        if not (learners := [person for person in accounts.learners(db) if person.id not in served]):
            raise Refused("No learner needs a link. To replace one learner's, open their page.", 409)
        return download("sign-in-links.csv", roster.links(db, learners, visit.course.url))


@router.post("/people")
def add_person(
    visit: Instructor,
    login: Annotated[RequiredText, Form()],
    name: Annotated[RequiredText, Form()],
    role: Annotated[Role, Form()],
    email: Annotated[Text, Form()] = "",
) -> Response:
    with visit.course.database.write() as db:
        person = accounts.add(db, login, name, email, role)
    return make_link(visit, person.id)


@router.get("/people/{person_id}")
def show_person(visit: Instructor, person_id: Id) -> Response:
    return _person_page(visit, person_id)


@router.post("/people/{person_id}")
def change_person(
    visit: Instructor,
    person_id: Id,
    login: Annotated[RequiredText, Form()],
    name: Annotated[RequiredText, Form()],
    role: Annotated[Role, Form()],
    email: Annotated[Text, Form()] = "",
    active: Annotated[bool, Form()] = False,
) -> Response:
    if person_id == visit.person.id and (role != "instructor" or not active):
        raise Refused("You cannot remove yourself as an instructor. Another instructor can.", 409)
    with visit.course.database.write() as db:
        accounts.find(db, person_id)
        accounts.change(db, person_id, login=login, name=name, email=email, role=role, active=active)
    return _person_page(visit, person_id, notice="Saved.")


@router.post("/people/{person_id}/link")
def make_link(visit: Instructor, person_id: Id) -> Response:
    with visit.course.database.write() as db:
        if not accounts.find(db, person_id).active:
            raise Refused("This person is not in the course.", 409)
        link = accounts.issue_link(db, person_id, visit.course.url)
    return _person_page(visit, person_id, link=link)


@router.post("/people/{person_id}/revoke")
def revoke_all(visit: Instructor, person_id: Id) -> Response:
    with visit.course.database.write() as db:
        accounts.revoke(db, person_id)
    return redirect(f"/people/{person_id}")


def _people_page(visit: Visit, q: str = "", number: int = 1, imported: roster.Imported | None = None) -> Response:
    with visit.course.database.read() as db:
        everyone = accounts.everyone(db)
        signed_in, invited = accounts.holding(db, "session"), accounts.holding(db, "link")
    found = sorted((person for person in everyone if matches(person, q)), key=lambda person: not person.is_staff)
    return page(
        "people.html",
        visit,
        found=paged(found, number),
        q=q,
        link_days=accounts.LIFETIME_DAYS["link"],
        signed_in=signed_in,
        invited=invited,
        imported=imported,
    )


def _person_page(visit: Visit, person_id: int, link: str = "", notice: str = "") -> Response:
    with visit.course.database.read() as db:
        person, held = accounts.find(db, person_id), accounts.held_by(db, person_id)
    return page("person.html", visit, person=person, held=held, link=link, notice=notice)
