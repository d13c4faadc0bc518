"""A class's grades are narrowed down in SQL. Each must equal what policy.py makes of all that learner's attempts."""

import random

import pytest
import sqlalchemy as sa

from grader.service import accounts, assignments, grades, tables
from grader.service.assignments import NewAssignment
from grader.service.course import Course
from grader.service.policy import DAY_S, Rules

DUE = 1_900_000_000
OUTCOMES = [
    *(("graded", score, most) for score, most in ((0, 100), (50, 100), (90, 100), (100, 100), (5, 10), (9.5, 10))),
    ("queued", None, None),
    ("rejected", None, 100),
    ("grader_error", None, 100),
]


@pytest.fixture
def assignment(db, grader):
    """Of 200 learners, with ties in score and in time, changed totals, extensions, overrides and other work."""
    chance = random.Random(1)
    course = Course(None, None, {"perceptron": grader.exercise}, "")
    for name in ("ours", "other"):
        assignments.create(course, db, NewAssignment(id=name, title=name, exercise="perceptron"))
    ours = assignments.find(course, db, "ours")
    work = []
    for number in range(200):
        person = accounts.add(db, str(number), f"Learner {number}")
        for _ in range(chance.randrange(9)):
            work.append(
                dict(zip(("status", "score", "max_score"), chance.choice(OUTCOMES), strict=True))
                | {"assignment_id": chance.choice(["ours", "ours", "ours", "other"]), "person_id": person.id}
                | {"received_at": DUE + chance.choice([-2, -1, -1, 0, 0, 0.001, 2, 12]) * DAY_S}
            )
        if chance.random() < 0.2:
            until = DUE + chance.choice([-1, 3]) * DAY_S
            db.execute(sa.insert(tables.extensions).values(("ours", person.id, until, 1)))
        if chance.random() < 0.1:
            assignments.override(db, ours, person, chance.choice([None, 0, 70]), "Appeal", person)
    chance.shuffle(work)
    db.execute(sa.insert(tables.submissions).values(file_name="nn.py", size_bytes=0, seed=0, tries=0), work)
    return ours


def shown(standing):
    return (
        *(standing.rules, standing.grade, standing.status, standing.pending, standing.override),
        *(standing.attempts_used, standing.days_late, standing.counted and standing.counted.id),
    )


@pytest.mark.parametrize("counts", ["best", "latest"])
@pytest.mark.parametrize("deadline", [DUE, None])
def test_the_class_sees_what_each_learner_sees_from_fewer_attempts(db, assignment, counts, deadline):
    assignment = assignment._replace(rules=Rules(100, deadline, 10, 5, counts))
    people, together = zip(*grades.of_class(db, assignment), strict=True)
    alone = [grades.of_person(db, assignment, person.id) for person in people]
    assert len(people) == 200 and list(map(shown, together)) == list(map(shown, alone))
    assert sum(len(each.attempts) for each in together) < sum(len(each.attempts) for each in alone)
    assert grades.of_people(db, assignment, [person.id for person in people[::3]]) == alone[::3]
