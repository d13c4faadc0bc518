"""Reads what policy.py needs, for one learner or a whole class."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import sqlalchemy as sa

from grader.service.accounts import Person
from grader.service.assignments import Assignment
from grader.service.policy import Attempt, Override, Rules, Standing, standing
from grader.service.tables import Row, extensions, overrides, people, submissions

_QUERIES = [
    query.where(query.selected_columns.person_id.table.c.assignment_id == sa.bindparam("assignment"))
    for query in (
        sa.select(submissions.c.person_id, *submissions.c[Attempt._fields]).order_by(
            submissions.c.person_id, submissions.c.received_at, submissions.c.id
        ),
        sa.select(*extensions.c["person_id", "deadline", "extra_attempts"]),
        sa.select(*overrides.c["person_id", "score", "max_score", "reason"]).order_by(overrides.c.id),
    )
]
_FOR_ONE = [query.where(query.selected_columns.person_id == sa.bindparam("person")) for query in _QUERIES]


def of_class(db: sa.Connection, assignment: Assignment) -> dict[int, Standing]:
    """By person's id. Someone who has handed in nothing may be looked up too."""
    return _standings(assignment, *(db.execute(query, {"assignment": assignment.id}).all() for query in _QUERIES))


def of_person(db: sa.Connection, assignment: Assignment, person_id: int) -> Standing:
    wanted = {"assignment": assignment.id, "person": person_id}
    return _standings(assignment, *(db.execute(query, wanted).all() for query in _FOR_ONE))[person_id]


def rules_for(db: sa.Connection, assignment: Assignment, person_id: int) -> Rules:
    row = db.execute(_FOR_ONE[1], {"assignment": assignment.id, "person": person_id}).first()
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
    query = sa.select(sa.func.count()).where(people.c.role == "learner", people.c.active, work)
    return db.execute(query).scalar_one()


def _standings(assignment: Assignment, *tables: Sequence[Row]) -> dict[int, Standing]:
    submitted, extended, overridden = tables
    attempts = {person: [Attempt._make(row[1:]) for row in rows] for person, rows in groupby(submitted, itemgetter(0))}
    rules = {person: assignment.rules.extended(deadline, extra) for person, deadline, extra in extended}
    final = {row.person_id: None if row.score is None else Override._make(row[1:]) for row in overridden}
    missing = standing(assignment.rules, [])
    standings: dict[int, Standing] = defaultdict(lambda: missing)
    for person in attempts.keys() | rules.keys() | final.keys():
        standings[person] = standing(rules.get(person, assignment.rules), attempts.get(person, []), final.get(person))
    return standings
