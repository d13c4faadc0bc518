"""A sample course, to try the service with."""

import json
import os
from pathlib import Path

import sqlalchemy as sa

from grader.errors import Rejected
from grader.service import accounts, assignments
from grader.service.assignments import NewAssignment
from grader.service.course import Course
from grader.service.database import Database

LEARNERS = 30


def check(database: Database) -> None:
    with database.read() as db:
        if accounts.everyone(db) and not database.settings().get("demo"):
            raise Rejected("This database holds a real course. Give the demo a --data folder of its own.")


def set_up(course: Course, data: Path) -> list[tuple[str, str]]:
    """Returns names, each with a new sign-in link. The tokens of an earlier start stay good."""
    exercise = next(iter(course.exercises.values()))
    course.database.record(demo=True)
    with course.database.write() as db:
        if not accounts.everyone(db):
            for number in range(1, LEARNERS + 1):
                login = f"learner{number:02}"
                accounts.add(db, login, f"Learner {number:02}", f"{login}@example.com")
        if not assignments.listed(course, db):
            assignments.create(course, db, NewAssignment(id="demo", title=exercise.title, exercise=exercise.name))
        people = [accounts.first_instructor(db), *accounts.learners(db)[:LEARNERS]]
        ids = [person.id for person in people]
        if not _still_good(db, data / "demo.json"):
            instructor, *learners = accounts.issue_each(db, ids, "api", "demo.json")
            assignment = assignments.listed(course, db)[0].id
            _save(data, {"assignment": assignment, "instructor_token": instructor, "student_tokens": learners})
        links = accounts.issue_links(db, ids, course.url)
    return [(person.name, link) for person, link in zip(people, links, strict=True)]


def _still_good(db: sa.Connection, file: Path) -> bool:
    try:
        return accounts.holder(db, json.loads(file.read_bytes())["instructor_token"], "api") is not None
    except (OSError, ValueError, KeyError):
        return False


def _save(data: Path, tokens: dict[str, object]) -> None:
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = data / "demo.json.new"
    draft.unlink(missing_ok=True)
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        json.dump(tokens, file, indent=2)
    draft.replace(data / "demo.json")
