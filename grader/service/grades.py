"""Reads what policy.py needs, for one learner or a whole class."""

import math
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import sqlalchemy as sa

from grader.service import accounts
from grader.service.accounts import Person
from grader.service.assignments import Assignment
from grader.service.policy import Attempt, Override, Rules, Standing, standing
from grader.service.tables import Row, extensions, overrides, people, submissions

# Each query adds a column for `Attempt.stands_for`.
_ATTEMPT = submissions.c["person_id", "id", "received_at", "status", "score", "max_score"]
_ATTEMPTS, _EXTENSIONS, _OVERRIDES = (
    query.filter_by(assignment_id=sa.bindparam("assignment"))
    for query in (
        sa.select(*_ATTEMPT, 1).order_by(*submissions.c["person_id", "received_at", "id"]),
        sa.select(*extensions.c["person_id", "deadline", "extra_attempts"]),
        sa.select(*overrides.c["person_id", "score", "max_score", "reason"]).order_by(overrides.c.id),
    )
)
_FOR_ONE = [
    query.where(query.selected_columns.person_id == sa.bindparam("person"))
    for query in (_ATTEMPTS, _EXTENSIONS, _OVERRIDES)
]


def of_person(db: sa.Connection, assignment: Assignment, person_id: int) -> Standing:
    wanted = {"assignment": assignment.id, "person": person_id}
    return _standings(assignment, [person_id], *(db.execute(query, wanted).all() for query in _FOR_ONE))[0]


def of_people(db: sa.Connection, assignment: Assignment, person_ids: Sequence[int]) -> list[Standing]:
    theirs = submissions.c.person_id.in_(sa.bindparam("people", person_ids, literal_execute=True))
    return _standings(assignment, person_ids, *_read(db, assignment, _ATTEMPTS.where(theirs)))


def of_class(db: sa.Connection, assignment: Assignment) -> list[tuple[Person, Standing]]:
    """Each learner's, by name. It lists only the attempts that may count."""
    learners = accounts.learners(db)
    found = _standings(assignment, [person.id for person in learners], *_read(db, assignment, _contenders(assignment)))
    return list(zip(learners, found, strict=True))


def extension_of(db: sa.Connection, assignment: Assignment, person_id: int) -> Row | None:
    return db.execute(_FOR_ONE[1], {"assignment": assignment.id, "person": person_id}).first()


def rules_for(db: sa.Connection, assignment: Assignment, person_id: int) -> Rules:
    row = extension_of(db, assignment, person_id)
    return assignment.rules.extended(row.deadline, row.extra_attempts) if row else assignment.rules


def override_history(db: sa.Connection, assignment: Assignment, person: Person) -> Sequence[Row]:
    query = (
        sa.select(overrides, people.c.name.label("author"))
        .filter_by(assignment_id=assignment.id, person_id=person.id)
        .join(people, people.c.id == overrides.c.author_id)
        .order_by(overrides.c.id.desc())
    )
    return db.execute(query).all()


def handed_in(db: sa.Connection, assignment: Assignment) -> int:
    """How many of the class have handed something in."""
    work = sa.exists().where(submissions.c.assignment_id == assignment.id, submissions.c.person_id == people.c.id)
    query = sa.select(sa.func.count()).where(accounts.IS_LEARNER, work)
    return db.execute(query).scalar_one()


def _contenders(assignment: Assignment) -> sa.Executable:
    """A class's attempts, less most of those that cannot count.

    No one has a penalty before the class's deadline. So of a person's scores from before it, the database can
    choose the best or the latest by itself.
    """
    rules, work = assignment.rules, submissions.c
    ours = work.assignment_id == assignment.id
    deadline = math.inf if rules.deadline is None else rules.deadline
    on_time = sa.and_(work.received_at <= deadline, work.score.is_not(None), work.max_score > 0)
    merit = [work.score * (rules.max_score / work.max_score)] if rules.counts == "best" else []
    counts = sa.select(work.person_id, sa.func.count().label("total")).where(ours, on_time).group_by(work.person_id)
    each = counts.subquery()
    winner = (
        sa.select(work.id)
        .where(ours, on_time, work.person_id == each.c.person_id)
        .order_by(*(column.desc() for column in (*merit, work.received_at, work.id)))
        .limit(1)
        .correlate(each)
    )
    winners = sa.select(*_ATTEMPT, each.c.total).join_from(each, submissions, work.id == winner.scalar_subquery())
    others = sa.select(*_ATTEMPT, 1).where(ours, on_time.is_not(True))
    return sa.union_all(winners, others).order_by("person_id", "received_at", "id")


def _read(db: sa.Connection, assignment: Assignment, attempts: sa.Executable) -> list[Sequence[Row]]:
    return [db.execute(query, {"assignment": assignment.id}).all() for query in (attempts, _EXTENSIONS, _OVERRIDES)]


def _standings(assignment: Assignment, person_ids: Sequence[int], *tables: Sequence[Row]) -> list[Standing]:
    submitted, extended, overridden = tables
    attempts = {person: [Attempt._make(row[1:]) for row in rows] for person, rows in groupby(submitted, itemgetter(0))}
    rules = {person: assignment.rules.extended(deadline, extra) for person, deadline, extra in extended}
    final = {row.person_id: None if row.score is None else Override._make(row[1:]) for row in overridden}
    return [
        standing(rules.get(person, assignment.rules), attempts.get(person, []), final.get(person))
        for person in person_ids
    ]
