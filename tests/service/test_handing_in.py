import io
import os
import re
import zipfile
import zoneinfo
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from grader.intake import read_upload
from grader.service import submissions, tables
from tests.service.harness import Server, until
from tests.service.samples import FLAWED, NO_PYTHON, RIGHT, gradebook, rows_of, slow


def hours_from_now(hours):
    return f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%dT%H:%M}"


def test_the_report_is_the_command_lines_for_a_new_seed(server, grader):
    learner, assignment = server.person(), server.assignment()
    first, second = (learner.graded(assignment, FLAWED)["report"] for _ in range(2))
    local = grader.grade(read_upload("nn.py", FLAWED.encode(), grader.exercise.wanted), first["seed"])
    assert first == local.model_dump(mode="json")
    assert 0 < first["score"] < 100 and first["seed"] != second["seed"]


def test_a_zip_is_graded_and_can_be_had_back(server):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("hw/nn (1).py", RIGHT.encode("utf-16"))
    learner = server.person()
    found = learner.graded(server.assignment(), buffer.getvalue(), "../hw é.zip")
    assert (found["status"], found["score"], found["file_name"]) == ("graded", 100, "hw é.zip")
    assert learner.get(f"/submissions/{found['id']}/file").content == buffer.getvalue()


def test_uploads_at_once_cannot_pass_the_attempt_limit(database_url, tmp_path):
    with Server(tmp_path / "data", "--workers", 0, database_url=database_url).start() as server:
        learner, assignment = server.person(), server.assignment(max_attempts=3)
        with ThreadPoolExecutor(12) as senders:
            responses = list(senders.map(lambda _: learner.upload(assignment, RIGHT), range(12)))
        assert sorted(response.status_code for response in responses) == [202] * 3 + [403] * 9
        waiting = learner.submission(learner.standing(assignment)["attempts"][0]["id"])
        assert (waiting["status"], waiting["report"]) == ("queued", None)
        assert server.stranger.get("/healthz").json()["queued"] == 3


def test_a_rejected_upload_uses_no_attempt_and_an_extension_adds_some(server):
    learner, assignment = server.person(), server.assignment(max_attempts=1)
    assert learner.graded(assignment, NO_PYTHON, "essay.pdf")["status"] == "rejected"
    assert gradebook(server.instructor, assignment)[learner.login]["score"] == ""
    learner.graded(assignment, FLAWED)
    assert "no attempts left" in learner.upload(assignment, RIGHT).json()["detail"]
    server.instructor.send_form(f"/assignments/{assignment}/learners/{learner.id}/extension", extra_attempts=1)
    learner.graded(assignment, RIGHT)
    assert (learner.standing(assignment)["grade"], learner.standing(assignment)["attempts_left"]) == (100, 0)


def test_the_grade_follows_the_current_policy(server):
    learner, staff = server.person(), server.instructor
    terms = {"title": "Lab", "deadline": hours_from_now(-30), "late_percent_per_day": 10}
    assignment = server.assignment(**terms)
    theirs = f"/assignments/{assignment}/learners/{learner.id}"

    def grade():
        exported = gradebook(staff, assignment)[learner.login]["score"]
        assert float(exported) == learner.standing(assignment)["grade"]
        return float(exported)

    assert learner.graded(assignment, RIGHT)["late_penalty_percent"] == 20
    flawed = learner.graded(assignment, FLAWED)["score"]
    assert grade() == 80
    staff.send_form(f"/assignments/{assignment}/settings", **terms | {"late_percent_per_day": 25})
    assert grade() == 50
    staff.send_form(f"{theirs}/extension", deadline=hours_from_now(-1))
    assert grade() == 75
    staff.send_form(f"{theirs}/override", score=0, reason="Copied")
    assert grade() == 0
    staff.send_form(f"{theirs}/override/lift")
    staff.send_form(f"/assignments/{assignment}/settings", title="Lab", deadline="", max_attempts="", counts="latest")
    assert grade() == flawed
    assert "Copied" in staff.get(theirs).text


def test_an_lms_gradebook_takes_new_grades_and_keeps_what_is_not_ours(server):
    ria, excused, absent = (server.person() for _ in range(3))
    assignment = server.assignment()

    def fill(*cells):
        rows = [f"N,{n},{p.login},A,{c}" for n, (p, c) in enumerate(zip((ria, excused, absent), cells, strict=True))]
        export = "\n".join(["Student,ID,SIS Login ID,Section,Perceptron (5)", "Points Possible,,,,10", *rows])
        page = server.instructor.post(f"/assignments/{assignment}/gradebook", files={"file": export.encode()})
        return [row["Perceptron (5)"] for row in rows_of(b64decode(re.search(r"base64,(.*?)\"", page.text)[1]))[1:]]

    flawed = f"{ria.graded(assignment, FLAWED)['score'] / 10:g}"
    excused.graded(assignment, RIGHT)
    assert fill("", "EX", "") == [flawed, "EX", ""]
    ria.graded(assignment, RIGHT)
    assert fill(flawed, "EX", "") == ["10", "EX", ""]


def test_the_staff_are_told_of_a_grade_that_a_grader_error_may_have_lowered(server):
    learner, staff = server.person(name="Unlucky"), server.instructor
    assignment = server.assignment()
    here = f"/assignments/{assignment}"
    failed, flawed = (learner.graded(assignment, text) for text in (RIGHT, FLAWED))
    with server.database.write() as db:
        db.execute(submissions.UPDATE, {"target": failed["id"], "status": "grader_error", "score": None})
    row = gradebook(staff, assignment)[learner.login]
    assert (float(row["score"]), row["pending"]) == (flawed["score"], "grader_error")
    assert "1 grade</a> may still change" in staff.get(f"{here}/gradebook").text
    assert "Unlucky" in staff.get(f"{here}/learners?only=grader_error").text

    regrade = staff.post(f"{here}/regrades").headers["location"]
    until(lambda: "A preview of" in staff.get(regrade).text)
    staff.send_form(f"{regrade}/apply", never_lower=True)
    row = gradebook(staff, assignment)[learner.login]
    assert (row["score"], row["pending"]) == ("100", "")
    assert "may still change" not in staff.get(f"{here}/gradebook").text


def test_a_learner_keeps_their_work_under_a_new_id(server):
    learner, other, assignment = server.person(), server.person(), server.assignment()
    learner.graded(assignment, RIGHT)
    fields = {"name": "Ria", "role": "learner", "active": True}
    taken = server.instructor.post(f"/people/{learner.id}", data=fields | {"login": other.login})
    assert taken.status_code == 409 and "already has the id" in taken.text
    for _ in range(2):
        server.instructor.send_form(f"/people/{learner.id}", login="renumbered", **fields)
    assert gradebook(server.instructor, assignment)["renumbered"]["score"] == "100"


def test_peoples_text_stays_text(server):
    text = "=1+<script>alert(1)</script>"
    learner, assignment = server.person(name=text), server.assignment(title=text)
    submission = learner.graded(assignment, f"{FLAWED}\nprint({text!r})\n", "<img src=x>.py")["id"]
    server.instructor.send_form(f"/assignments/{assignment}/learners/{learner.id}/override", score=1, reason=text)
    for path in (
        "/",
        f"/submissions/{submission}",
        f"/assignments/{assignment}/learners?q={text}",
        f"/people?q={text}",
    ):
        page = server.instructor.get(path).text
        assert "&lt;script&gt;alert" in page and "<script>" not in page and "<img src=x" not in page
    row = gradebook(server.instructor, assignment)[learner.login]
    assert row["name"] == row["override_reason"] == f"'{text}"


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"id": "a/b"}, "Id"),
        ({"title": " "}, "Title"),
        ({"exercise": "../perceptron"}, "not installed"),
        ({"timezone": "Mars/Olympus"}, "Timezone"),
        ({"timezone": "Europe"}, "Timezone"),
        ({"deadline": "0027-01-01T00:00"}, "Deadline: the year must have four digits"),
        ({"late_percent_per_day": "nan"}, "Late percent"),
        ({"max_attempts": 0}, "Max attempts"),
    ],
)
def test_bad_terms_are_refused_by_name(server, terms, cause):
    new = {"id": "bad", "title": "Lab", "exercise": "perceptron"} | terms
    response = server.instructor.post("/api/assignments", json=new)
    assert response.status_code == 422 and cause in response.json()["detail"]


def test_the_settings_offer_the_assignments_own_zone_even_if_it_is_not_listed(tmp_path, monkeypatch):
    """Or the browser would choose the first zone, and saving a new title would move the deadline."""
    zones = next(filter(os.path.isdir, zoneinfo.TZPATH))
    (tmp_path / "posix").symlink_to(zones)  # Python loads the zones in here, and does not list them
    monkeypatch.setenv("PYTHONTZPATH", f"{zones}{os.pathsep}{tmp_path}")
    with Server(tmp_path / "data", "--workers", 0).start() as server:
        page = server.instructor.get(f"/assignments/{server.assignment(timezone='posix/Asia/Tokyo')}/settings")
    assert 'value="posix/Asia/Tokyo" selected' in page.text


def test_bad_requests_get_a_clear_refusal(server):
    learner, assignment = server.person(), server.assignment()
    assert "File" in learner.post(f"/api/assignments/{assignment}/submissions", data={"file": "x"}).json()["detail"]
    garbled = server.instructor.post("/api/assignments", content="{", headers={"Content-Type": "application/json"})
    assert garbled.json()["detail"] == "Body: JSON decode error."
    assert learner.post("/healthz").headers["Allow"] == "GET, HEAD"
    assert learner.upload("nowhere%00", RIGHT).status_code == 404
    assert learner.get(f"/api/submissions/{10**30}").status_code == 422
    override = f"/assignments/{assignment}/learners/{learner.id}/override"
    for fields in ({"score": 101, "reason": "x"}, {"score": "nan", "reason": "x"}, {"score": 5, "reason": " "}):
        assert server.instructor.post(override, data=fields).status_code == 422


def test_only_an_assignment_without_work_can_be_deleted(server):
    used, unused = server.assignment(), server.assignment()
    server.person().graded(used, RIGHT)
    assert server.instructor.post(f"/assignments/{used}/delete").status_code == 409
    server.instructor.send_form(f"/assignments/{unused}/delete")
    assert server.instructor.get(f"/api/assignments/{unused}").status_code == 404


def test_the_size_limit_holds_with_or_without_a_stated_length(server):
    learner, assignment, limit = server.person(), server.assignment(), submissions.MAX_UPLOAD_MB << 20
    assert learner.graded(assignment, bytes(limit), "zeros.bin")["status"] == "rejected"
    for size in (limit + 1, 2 * limit):
        response = learner.upload(assignment, bytes(size))
        assert (response.status_code, response.json()["detail"]) == (413, submissions.TOO_LARGE)
    start = b'--x\r\nContent-Disposition: form-data; name="file"; filename="nn.py"\r\n\r\n'
    chunks, kind = iter([start, *[bytes(2**20)] * 12]), {"Content-Type": "multipart/form-data; boundary=x"}
    assert learner.post(f"/api/assignments/{assignment}/submissions", content=chunks, headers=kind).status_code == 413
    assert len(learner.standing(assignment)["attempts"]) == 1


@pytest.mark.parametrize(
    ("copies", "size", "cause"),
    [(submissions.UPLOADS_PER_MINUTE - 1, 1, "a minute"), (1, submissions.UPLOAD_MB_PER_DAY << 20, "a day")],
)
def test_a_rate_limit_stops_one_learner_until_its_time_has_passed(server, copies, size, cause):
    learner, assignment = server.person(), server.assignment()
    first = learner.graded(assignment, NO_PYTHON, "essay.pdf")["id"]
    with server.database.write() as db:
        earlier = submissions.find(db, first)._asdict() | {"id": None, "size_bytes": size}
        db.execute(sa.insert(tables.submissions), [earlier] * copies)
    refused = learner.upload(assignment, RIGHT)
    assert refused.status_code == 429 and cause in refused.text and int(refused.headers["retry-after"]) > 0
    assert server.person().upload(assignment, RIGHT).status_code == 202
    with server.database.write() as db:
        db.execute(sa.update(tables.submissions).filter_by(person_id=learner.id).values(received_at=0))
    assert learner.upload(assignment, RIGHT).status_code == 202


def test_one_learners_slow_files_do_not_hold_up_another(server):
    hog, other, assignment = server.person(), server.person(), server.assignment()
    waiting = [hog.hand_in(assignment, slow(2)) for _ in range(3)]
    assert other.graded(assignment, RIGHT)["score"] == 100
    assert [hog.submission(later)["status"] for later in waiting[1:]] == ["queued"] * 2
    assert [hog.outcome(each)["status"] for each in waiting] == ["graded"] * 3


def test_the_api_describes_itself(server):
    described = server.stranger.get("/openapi.json").json()
    upload = described["paths"]["/api/assignments/{assignment_id}/submissions"]["post"]
    assert "202" in upload["responses"] and upload["security"] == [{"HTTPBearer": []}]
    assert "diagnoses" in described["components"]["schemas"]["Report"]["properties"]


def resave(staff, path, action, **changes):
    """Send a page's form back as a browser would, with each field as it was shown."""
    form = re.search(rf'(?s)action="{action}".*?</form>', staff.get(path).text)[0]
    fields = dict(re.findall(r'<input [^>]*?name="(\w+)"[^>]*?value="([^"]*)"', form))
    staff.send_form(action, **fields | changes)


@pytest.mark.parametrize("deadline", ["2030-07-01T17:38:02+02:00", "2030-10-27T02:30:00+01:00"])
def test_saving_the_settings_leaves_a_deadline_where_it_was(server, deadline):
    assignment, learner = server.assignment(timezone="Europe/Berlin", deadline=deadline), server.person()
    before, settings = learner.standing(assignment)["deadline"], f"/assignments/{assignment}/settings"
    resave(server.instructor, settings, settings, timezone="Europe/Berlin")
    assert learner.standing(assignment)["deadline"] == before


@pytest.mark.parametrize("meanwhile", ["2030-07-20T12:00", ""])
def test_an_extension_outlasts_a_spell_in_which_it_is_not_needed(server, meanwhile):
    assignment, learner, staff = server.assignment(deadline="2030-07-01T12:00"), server.person(), server.instructor
    theirs, settings = f"/assignments/{assignment}/learners/{learner.id}", f"/assignments/{assignment}/settings"
    staff.send_form(f"{theirs}/extension", deadline="2030-07-10T12:00")
    staff.send_form(settings, title="Lab", deadline=meanwhile, max_attempts=2)
    resave(staff, theirs, f"{theirs}/extension", extra_attempts=1)
    staff.send_form(settings, title="Lab", deadline="2030-07-01T12:00")
    assert learner.standing(assignment)["deadline"].startswith("2030-07-10T12:00")
