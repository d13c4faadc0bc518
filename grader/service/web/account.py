"""Signing in and out, and one's own tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from grader.service import accounts, assignments
from grader.service.assignments import RequiredText
from grader.service.errors import Refused
from grader.service.policy import DAY_S
from grader.service.web.access import Id, Member, Visit, check_origin, cookie_name, course_of, uses_tls
from grader.service.web.responses import page, redirect

router = APIRouter()
_SPENT = (
    "This link has been used, replaced or has expired. Make a new one on the account page of a device "
    "where you are signed in, or ask your instructor."
)


@router.get("/signin/{secret}")
def offer_sign_in(request: Request, secret: str) -> Response:
    """Only the button spends the link: mail scanners and chat previews open every link they see."""
    with course_of(request).database.read() as db:
        if person := accounts.holder(db, secret, "link"):
            return page("signin.html", None, person=person)
    raise Refused(_SPENT, 410)


@router.post("/signin/{secret}")
def sign_in(request: Request, secret: str) -> Response:
    check_origin(request)
    course = course_of(request)
    with course.database.write() as db:
        person = accounts.holder(db, secret, "link")
        if person is None or not accounts.spend(db, secret):
            raise Refused(_SPENT, 410)
        session = accounts.issue(db, person.id, "session")
    if person.role == "instructor" and "claimed" not in course.database.settings():
        course.database.record(claimed=True)
    response = redirect("/")
    lifetime_s = accounts.LIFETIME_DAYS["session"] * DAY_S
    response.set_cookie(cookie_name(course), session, lifetime_s, secure=uses_tls(course), httponly=True)
    return response


@router.post("/signout")
def sign_out(request: Request, visit: Member) -> Response:
    name = cookie_name(visit.course)
    with visit.course.database.write() as db:
        accounts.spend(db, request.cookies.get(name, ""))
    response = redirect("/")
    response.delete_cookie(name, secure=uses_tls(visit.course))
    return response


@router.get("/account")
def show_account(request: Request, visit: Member) -> Response:
    return _account_page(request, visit)


@router.post("/account/tokens")
def make_token(request: Request, visit: Member, label: Annotated[RequiredText, Form()]) -> Response:
    with visit.course.database.write() as db:
        token = accounts.issue(db, visit.person.id, "api", label)
    return _account_page(request, visit, token=token)


@router.post("/account/link")
def make_link(request: Request, visit: Member) -> Response:
    with visit.course.database.write() as db:
        link = accounts.issue_link(db, visit.person.id, visit.course.url)
    return _account_page(request, visit, link=link)


@router.post("/account/tokens/{token_id}/revoke")
def revoke_token(visit: Member, token_id: Id) -> Response:
    with visit.course.database.write() as db:
        accounts.revoke(db, visit.person.id, token_id)
    return redirect("/account")


def _account_page(request: Request, visit: Visit, token: str = "", link: str = "") -> Response:
    with visit.course.database.read() as db:
        held = accounts.held_by(db, visit.person.id)
        listed = assignments.listed(visit.course, db)
    session = request.cookies.get(cookie_name(visit.course), "")
    others = [each for each in held if not accounts.is_of(each, session)]
    return page("account.html", visit, held=others, token=token, link=link, example=listed[-1] if listed else None)
