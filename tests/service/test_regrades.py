"""An exercise whose reference was wrong about negative numbers is put right, and regraded."""

import re

import pytest

from grader.grading.reports import ungraded
from grader.service import accounts, assignments, grades, regrades, submissions
from grader.service.assignments import NewAssignment
from grader.service.database import Database, locate
from grader.service.server import open_course
from tests.service.harness import Server, run, until
from tests.service.samples import DOUBLES, DOUBLES_THE_SIZE, gradebook, write_exercise


def words(page):
    return " ".join(re.sub(r"<.*?>", " ", page.text).split())


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.delenv("GRADER_DATABASE_URL", raising=False)
    return open_course(Database(locate(tmp_path, create=True)), [], "")


def regraded(course, before, after, counts="best"):
    """An assignment, its one learner, and a regrade that is ready. Each attempt has a report from both lists."""
    with course.database.write() as db:
        learner = accounts.add(db, "1", "Ria")
        assignments.create(course, db, NewAssignment(id="a", title="A", exercise="perceptron", counts=counts))
        assignment = assignments.find(course, db, "a")
    for at, report in enumerate(before):
        submission = submissions.accept(course, assignment, learner, "nn.py", b"", at)
        with course.database.write() as db:
            submissions.finish(db, submission, report)
    with course.database.write() as db:
        regrade = regrades.start(course, db, assignment, learner)
        for report in after:
            regrades.record(db, regrade, regrades.next_submission(db, regrade), report)
        assert regrades.next_submission(db, regrade) is None
        return assignment, learner, regrades.find(db, regrade)


def test_a_regrade_is_previewed_then_applied_and_keeps_overrides_and_history(database_url, tmp_path):
    folder = write_exercise(tmp_path / "double", DOUBLES_THE_SIZE)
    with Server(tmp_path / "data", "--workers", 1, "--exercise", folder, database_url=database_url).start() as server:
        staff, assignment = server.instructor, server.assignment(exercise="double")
        right, lucky, appealed = (server.person(name=name) for name in ("Right", "Lucky", "Appealed"))
        first = right.graded(assignment, DOUBLES, "work.py")
        lucky.graded(assignment, DOUBLES_THE_SIZE, "work.py")
        appealed.graded(assignment, DOUBLES, "work.py")
        staff.send_form(f"/assignments/{assignment}/learners/{appealed.id}/override", score=8, reason="Appeal")

        def scores():
            rows = gradebook(staff, assignment)
            return [rows[person.login]["score"] for person in (right, lucky, appealed)]

        def preview():
            path = staff.post(f"/assignments/{assignment}/regrades").headers["location"]
            until(lambda: "A preview of" in staff.get(path).text)
            return path

        stale = preview()
        assert "would change 0 grades" in words(staff.get(stale))
        write_exercise(folder, DOUBLES)
        unlike = run("worker", "--data", server.data, "--exercise", folder, "--workers", 1, database_url=database_url)
        assert unlike.returncode == 3 and "differ in: double" in unlike.stderr
        server.stop()
        server.start()
        assert staff.post(f"{stale}/apply", data={"never_lower": True}).status_code == 409
        staff.send_form(f"{stale}/discard")

        path = preview()
        page = staff.get(path)
        assert "Right 6 → 10 It doubles a negative number: 0 → 4" in words(page)
        assert "Lucky 10 → 10 Not lowered to 6" in words(page) and "The override stays" in words(page)
        assert scores() == ["6", "10", "8"]
        previewed = re.search(rf"/submissions/{first['id']}\?result=\d+", page.text)[0]
        assert right.get(previewed).status_code == 404 and right.submission(first["id"]) == first

        staff.send_form(f"{path}/apply", never_lower=True)
        assert scores() == ["10", "10", "8"]
        assert "Right 6 → 10" in words(staff.get(path))
        assert right.submission(first["id"])["report"]["seed"] == first["report"]["seed"]
        assert "See it : 6 / 10" in words(right.get(previewed))
        assert staff.post(f"{path}/apply", data={"never_lower": False}).status_code == 409

        staff.send_form(f"{preview()}/apply", never_lower=False)
        assert scores() == ["10", "6", "8"]


@pytest.mark.parametrize(
    ("counts", "before", "after", "never_lower", "grade"),
    [
        ("best", [50], [None], False, 50),
        ("best", [None], [70], True, 70),
        ("best", [90, 50], [40, 60], False, 60),
        ("best", [90, 50], [40, 60], True, 90),
        ("best", [90, 50], [40, 95], True, 95),
        ("best", [90, 50], [40, 50], False, 50),
        ("latest", [90, None], [90, 30], False, 30),
        ("latest", [90, None], [90, 30], True, 90),
        ("latest", [90, None], [95, 92], True, 92),
    ],
)
def test_applying_gives_the_grade_that_the_preview_showed(course, counts, before, after, never_lower, grade):
    """None stands for a grader error."""
    failed = ungraded(course.exercises["perceptron"], "grader_error", "")

    def report(score):
        return failed if score is None else failed.model_copy(update={"status": "graded", "score": score})

    assignment, learner, regrade = regraded(course, map(report, before), map(report, after), counts)
    with course.database.write() as db:
        earlier = grades.of_person(db, assignment, learner.id).grade
        changes = regrades.plan(db, assignment, regrade, never_lower).changes
        assert next((change.after for change in changes if not change.spared), earlier) == grade
        regrades.apply(db, assignment, regrade.id, never_lower)
        assert grades.of_person(db, assignment, learner.id).grade == grade


@pytest.mark.parametrize("before", ["rejected", "grader_error"])
def test_a_file_with_nothing_to_grade_is_settled_even_if_the_total_has_changed(course, before):
    old, new = (ungraded(course.exercises["perceptron"], status, "") for status in (before, "rejected"))
    assignment, learner, regrade = regraded(course, [old.model_copy(update={"max_score": 50})], [new])
    with course.database.write() as db:
        assert regrades.plan(db, assignment, regrade, never_lower=True).failed == 0
        regrades.apply(db, assignment, regrade.id, never_lower=True)
        assert grades.of_person(db, assignment, learner.id).status == "rejected"
