"""An upload's way from its acceptance to its stored report."""

import json
import secrets
import time
import zlib
from collections.abc import Sequence

import sqlalchemy as sa

from grader.batch.summary import summarise
from grader.report import Report, printable
from grader.service import grades
from grader.service.accounts import Person
from grader.service.assignments import Assignment
from grader.service.course import Course
from grader.service.errors import NotFound, Refused
from grader.service.policy import DAY_S
from grader.service.tables import Row, people, regrades, reports, results, submissions, uploads

MAX_UPLOAD_MB = 10
UPLOADS_PER_MINUTE = 60
UPLOAD_MB_PER_DAY = 200
MAX_WAITING = 60
TOO_LARGE = f"An upload may be {MAX_UPLOAD_MB} MB at most. Hand in only your code, without data or outputs."

_LOCK_PERSON = sa.select(people.c.id).where(people.c.id == sa.bindparam("person")).with_for_update(key_share=True)
_QUEUED = sa.select(submissions.c.id).filter_by(status="queued", person_id=sa.bindparam("person")).order_by("id")
_RECENT = sa.select(*submissions.c["received_at", "size_bytes"]).where(
    submissions.c.person_id == sa.bindparam("person"), submissions.c.received_at > sa.bindparam("since")
)
_BY_ID = sa.select(submissions).where(submissions.c.id == sa.bindparam("id"))
UPDATE = sa.update(submissions).where(submissions.c.id == sa.bindparam("target"))
_UPDATE_QUEUED = UPDATE.where(submissions.c.status == "queued")
_UNATTENDED = (
    sa.select(submissions.c.person_id)
    .filter_by(status="queued")
    .group_by(submissions.c.person_id)
    .having(sa.func.max(submissions.c.tries) == 0)
    .limit(1)
)
_REPORT = sa.select(reports.c.data).where(reports.c.result_id == sa.bindparam("id"))


def accept(
    course: Course, assignment: Assignment, person: Person, file_name: str, data: bytes, received_at: float
) -> int:
    """Store an upload together with its job, and return its id once both are on disk."""
    if len(data) > MAX_UPLOAD_MB << 20:
        raise Refused(TOO_LARGE, 413)
    with course.database.write() as db:
        earlier = queued(db, person.id)
        if len(earlier) >= MAX_WAITING:
            raise Refused(f"{MAX_WAITING} of your files are still waiting. Let them be graded first.", 429, 60)
        _check_limits(db, assignment, person, len(data), received_at)
        values = {
            "assignment_id": assignment.id,
            "person_id": person.id,
            "received_at": received_at,
            "file_name": printable(file_name.replace("\\", "/").rpartition("/")[2])[-200:] or "upload",
            "size_bytes": len(data),
            "seed": secrets.randbits(53),
            "tries": 0,
            "status": "queued",
        }
        submission_id: int = db.execute(sa.insert(submissions).returning(submissions.c.id), values).scalar_one()
        db.execute(sa.insert(uploads), {"submission_id": submission_id, "data": data})
        if not earlier:  # or else the job that grades those goes on to this one
            course.jobs.add(db, "person", person.id, submission_id)
    return submission_id


def queued(db: sa.Connection, person_id: int) -> Sequence[int]:
    """A person's waiting submissions, oldest first. Until the transaction ends, no other can add to them."""
    db.execute(_LOCK_PERSON, {"person": person_id})
    return db.scalars(_QUEUED, {"person": person_id}).all()


def any_unattended(db: sa.Connection) -> bool:
    """Whether someone has files waiting, and no worker has begun on them."""
    return db.scalar(_UNATTENDED) is not None


def _check_limits(db: sa.Connection, assignment: Assignment, person: Person, size: int, now: float) -> None:
    standing = grades.of_person(db, assignment, person.id)
    if standing.attempts_left == 0 and not person.is_staff:
        raise Refused(f"You have no attempts left: the limit is {standing.rules.max_attempts}.", 403)
    today = db.execute(_RECENT, {"person": person.id, "since": now - DAY_S}).all()
    this_minute = [at for at, _ in today if at > now - 60]
    if len(this_minute) >= UPLOADS_PER_MINUTE:
        message = f"You may hand in {UPLOADS_PER_MINUTE} files a minute. Wait a little, and try again."
        raise Refused(message, 429, min(this_minute) + 60 - now)
    if size + sum(earlier for _, earlier in today) > UPLOAD_MB_PER_DAY << 20:
        message = f"You may hand in {UPLOAD_MB_PER_DAY} MB a day. Hand in only your code, or try again later."
        raise Refused(message, 429, min(at for at, _ in today) + DAY_S - now)


def find(db: sa.Connection, submission_id: int) -> Row:
    if row := db.execute(_BY_ID, {"id": submission_id}).first():
        return row
    raise NotFound("submission")


def upload(db: sa.Connection, submission_id: int) -> bytes:
    query = sa.select(uploads.c.data).where(uploads.c.submission_id == submission_id)
    return bytes(db.execute(query).scalar_one())


def add_result(db: sa.Connection, submission_id: int, report: Report, regrade_id: int | None = None) -> int:
    values = {
        "submission_id": submission_id,
        "regrade_id": regrade_id,
        "status": report.status,
        "score": report.score,
        "max_score": report.max_score,
        "created_at": time.time(),
        "summary": json.dumps(summarise(report)),
    }
    result_id: int = db.execute(sa.insert(results).returning(results.c.id), values).scalar_one()
    packed = zlib.compress(report.model_dump_json().encode(), 3)
    db.execute(sa.insert(reports), {"result_id": result_id, "data": packed})
    return result_id


def finish(db: sa.Connection, submission_id: int, report: Report) -> None:
    """Store a submission's first report. If two workers graded it, the slower one's is dropped."""
    values = {"status": report.status, "score": report.score, "max_score": report.max_score, "tries": 0}
    if db.execute(_UPDATE_QUEUED, {"target": submission_id, **values}).rowcount:
        db.execute(UPDATE, {"target": submission_id, "result_id": add_result(db, submission_id, report)})


def report(db: sa.Connection, result_id: int) -> Report:
    return Report.model_validate_json(zlib.decompress(db.execute(_REPORT, {"id": result_id}).scalar_one()))


def history(db: sa.Connection, submission_id: int, *, previews: bool) -> Sequence[Row]:
    """An attempt's results, oldest first. Those of a regrade that is not applied are `previews`."""
    query = (
        sa.select(*results.c["id", "regrade_id", "status", "score", "max_score", "created_at"], regrades.c.state)
        .outerjoin_from(results, regrades)
        .where(results.c.submission_id == submission_id)
        .order_by(results.c.id)
    )
    return [row for row in db.execute(query) if previews or row.state in (None, "applied")]


def waiting(db: sa.Connection) -> tuple[int, float]:
    """How many submissions are not yet graded, and for how many seconds the oldest has waited."""
    query = sa.select(sa.func.count(), sa.func.min(submissions.c.received_at))
    count, oldest = db.execute(query.where(submissions.c.status == "queued")).one()
    return count, max(0, time.time() - oldest) if count else 0
