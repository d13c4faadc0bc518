"""Starting a regrade, previewing it, and deciding on it."""

from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Form, Response

from grader.render.words import number
from grader.service import accounts, regrades, submissions
from grader.service.regrades import Change, Plan
from grader.service.web.access import Id, Instructor, Staff
from grader.service.web.responses import PageNumber, page, paged, redirect

router = APIRouter()


@router.post("/assignments/{assignment_id}/regrades")
def start_regrade(visit: Instructor, assignment_id: str) -> Response:
    with visit.course.database.write() as db:
        regrade_id = regrades.start(visit.course, db, visit.assignment(db, assignment_id), visit.person)
    return redirect(f"/regrades/{regrade_id}")


@router.get("/regrades/{regrade_id}")
def show_regrade(visit: Staff, regrade_id: Id, never_lower: bool = True, page_number: PageNumber = 1) -> Response:
    with visit.course.database.read() as db:
        regrade = regrades.find(db, regrade_id)
        assignment = visit.assignment(db, regrade.assignment_id)
        if regrade.state == "ready":
            plan = regrades.plan(db, assignment, regrade, never_lower)
        else:
            plan = Plan([Change._make(change) for change in regrade.changes or ()], set(), 0)
        changes = paged(plan.changes, page_number, size=30)  # each row reads two reports, and may be long
        return page(
            "regrade.html",
            visit,
            regrade=regrade,
            assignment=assignment,
            done=regrades.done(db, regrade),
            never_lower=never_lower,
            plan=plan,
            changes=changes,
            rows=[(change, accounts.find(db, change.person_id), _reasons(db, change)) for change in changes.rows],
        )


@router.post("/regrades/{regrade_id}/apply")
def apply_regrade(visit: Instructor, regrade_id: Id, never_lower: Annotated[bool, Form()]) -> Response:
    with visit.course.database.write() as db:
        assignment = visit.assignment(db, regrades.find(db, regrade_id).assignment_id)
        regrades.apply(db, assignment, regrade_id, never_lower)
    return redirect(f"/regrades/{regrade_id}")


@router.post("/regrades/{regrade_id}/discard")
def discard_regrade(visit: Instructor, regrade_id: Id) -> Response:
    with visit.course.database.write() as db:
        regrades.discard(db, regrade_id)
    return redirect(f"/regrades/{regrade_id}")


def _reasons(db: sa.Connection, change: Change) -> list[str]:
    old, new = (submissions.report(db, result) for result in (change.old_result_id, change.new_result_id))
    if old.score is None:
        return ["This attempt could not be graded before."]
    was, now = ({check.id: check for check in report.checks} for report in (old, new))
    reasons = []
    for key, check in (was | now).items():
        before, after = (number(side[key].points) if key in side else "no such check" for side in (was, now))
        if before != after:
            reasons.append(f"{check.title.rstrip('.')}: {before} → {after}")
    if old.max_score != new.max_score:
        reasons.append(f"The total: {number(old.max_score)} → {number(new.max_score)}")
    return reasons
