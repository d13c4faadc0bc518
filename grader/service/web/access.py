"""Who is asking, and what they may reach.

A browser shows a session cookie, and must prove that each POST comes from one of our pages.
A program shows a bearer token, which no other site can make a browser send.
"""

import hmac
import time
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

import sqlalchemy as sa
from fastapi import Depends, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from grader.service import accounts, assignments, submissions
from grader.service.accounts import Kind, Person
from grader.service.assignments import Assignment
from grader.service.course import Course
from grader.service.errors import NotFound, Refused
from grader.service.tables import MAX_ID, Row

Id = Annotated[int, Path(ge=1, le=MAX_ID)]
_bearer = HTTPBearer(auto_error=False, description="An API token, from your account page.")


@dataclass(frozen=True)
class Visit:
    course: Course
    person: Person
    csrf: str
    received_at: float
    """When the whole request had arrived. Waiting for a thread or the database makes no one late."""

    def assignment(self, db: sa.Connection, assignment_id: str) -> Assignment:
        return assignments.find(self.course, db, assignment_id)

    def submission(self, db: sa.Connection, submission_id: int) -> Row:
        row = submissions.find(db, submission_id)
        if row.person_id != self.person.id and not self.person.is_staff:
            raise NotFound("submission")
        return row


def course_of(request: Request) -> Course:
    course: Course = request.app.state.course
    return course


def uses_tls(course: Course) -> bool:
    return course.url.startswith("https:")


def cookie_name(course: Course) -> str:
    """With the prefix, browsers let no other host of the same domain set the cookie."""
    return "__Host-grader" if uses_tls(course) else "grader"


def check_origin(request: Request) -> None:
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site:
        foreign = site not in ("same-origin", "none")
    else:
        hosts = (request.headers.get("host"), urlsplit(course_of(request).url).netloc)
        foreign = origin is not None and origin.partition("://")[2] not in hosts
    if foreign:
        raise Refused("This form was sent from another site.", 403)


async def _maybe_visit(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Visit | None:
    received_at = time.time()
    course = course_of(request)
    secret = bearer.credentials if bearer else request.cookies.get(cookie_name(course))
    kind: Kind = "api" if bearer else "session"
    if not secret or not (person := await run_in_threadpool(_holder, course, secret, kind)):
        return None
    csrf = hmac.new(secret.encode(), b"csrf", "sha256").hexdigest()
    if not bearer and request.method not in ("GET", "HEAD"):
        check_origin(request)
        sent = str((await request.form()).get("csrf"))
        if not hmac.compare_digest(sent.encode(errors="replace"), csrf.encode()):
            raise Refused("This form is out of date. Reload the page, and try again.", 403)
    visit = request.state.visit = Visit(course, person, csrf, received_at)
    return visit


def _holder(course: Course, secret: str, kind: Kind) -> Person | None:
    with course.database.read() as db:
        return accounts.holder(db, secret, kind)


Anyone = Annotated[Visit | None, Depends(_maybe_visit)]


async def _member(request: Request, visit: Anyone) -> Visit:
    if visit:
        return visit
    if request.url.path.startswith("/api/"):
        raise Refused("The token is missing, revoked or expired. Make one on your account page.", 401)
    raise Refused("You are not signed in. Open the sign-in link that your instructor gave you.", 401)


Member = Annotated[Visit, Depends(_member)]


async def _staff(visit: Member) -> Visit:
    if not visit.person.is_staff:
        raise Refused("Only the course's staff may do that.", 403)
    return visit


async def _instructor(visit: Member) -> Visit:
    if visit.person.role != "instructor":
        raise Refused("Only an instructor may do that.", 403)
    return visit


Staff = Annotated[Visit, Depends(_staff)]
Instructor = Annotated[Visit, Depends(_instructor)]
