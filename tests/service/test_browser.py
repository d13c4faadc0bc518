"""The learner's and the instructor's whole paths, in Chromium. Screenshots are left in each test's tmp_path."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from tests.corpus import WRONG
from tests.service.harness import Server
from tests.service.samples import DOUBLES, DOUBLES_THE_SIZE, FLAWED, RIGHT, rows_of, slow, write_exercise

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
ZONE = "America/Chicago"


@pytest.fixture
def open_page(chromium, tmp_path):
    """Opens a link in a new profile. No script may fail, be blocked, load from elsewhere or pass the link on."""
    contexts, faults = [], []

    def opened(link, **options):
        contexts.append(chromium.new_context(timezone_id=ZONE, **options))
        page = contexts[-1].new_page()
        origin = link.partition("/signin")[0]
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: origin in request.url or faults.append(request.url))
        page.on("request", lambda request: "/signin" in request.headers.get("referer", "") and faults.append(request))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        page.shoot = lambda name: shoot(page, tmp_path / name)
        click(page, "Sign in")
        expect(page.get_by_role("heading", name="Assignments")).to_be_visible()
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


def shoot(page, path):
    for look, width, scheme in (("phone", 375, "dark"), ("desktop", 1100, "light")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=f"{path}-{look}.png", full_page=True, caret="initial")
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width, f"{path.name} scrolls sideways"


def click(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name)).first.click()


def download(page, name):
    with page.expect_download() as started:
        click(page, name)
    return Path(started.value.path()).read_bytes()


def choose(page, name, text):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})


def drop(page, *texts):
    make = """texts => {
        const files = new DataTransfer();
        for (const text of texts) files.items.add(new File([text], "nn.py"));
        return files;
    }"""
    page.dispatch_event("h1", "drop", {"dataTransfer": page.evaluate_handle(make, list(texts))})


def test_the_learners_path(server, open_page, grader):
    assignment = server.assignment(
        title="Lab 2: the perceptron",
        deadline="2100-03-01T23:59",
        timezone=ZONE,
        late_percent_per_day=10,
        max_attempts=2,
    )
    page = open_page(server.link(server.person(name="Ría Vale")))
    page.shoot("home")
    page.locator(f"a[href='/assignments/{assignment}']").click()
    expect(page.locator(".handout")).to_contain_text("perceptron_update")
    expect(page.locator("#standing")).to_contain_text("1 Mar 2100, 23:59 CST")
    assert download(page, "Get the starter").decode() == grader.exercise.wanted.starters["nn.py"]
    page.shoot("assignment")

    page.evaluate("() => { window.neverReloaded = true }")
    drop(page, RIGHT, RIGHT)
    expect(page.get_by_role("alert")).to_contain_text("zip them")
    drop(page, FLAWED)
    expect(page.locator(".feedback .marked").first).to_be_visible()
    expect(page.locator("#standing")).to_contain_text("1 of 2 left")
    page.shoot("feedback")
    choose(page, "nn.py", slow(1.5))
    expect(page.locator(".waiting")).to_be_visible()
    expect(page.locator("#grade")).to_contain_text("100 / 100")
    expect(page.locator("#hand-in")).to_contain_text("no attempts left")
    assert page.evaluate("() => window.neverReloaded")
    click(page, "No. 1")
    expect(page.locator(".feedback")).to_contain_text("What to fix")

    click(page, "Ría Vale")
    click(page, "Make a token")
    program = server.client(page.locator("#secret").inner_text())
    assert program.standing(assignment)["grade"] == 100
    page.shoot("account")
    page.get_by_role("row", name="My laptop").get_by_role("button").click()
    expect(page.get_by_role("row", name="My laptop")).to_have_count(0)
    assert program.get("/api/assignments").status_code == 401

    click(page, "Sign in on another device")
    plain = open_page(page.locator("#secret").inner_text(), java_script_enabled=False)
    plain.goto(f"{server.url}/assignments/{server.assignment()}")
    choose(plain, "nn.py", RIGHT)
    click(plain, "Hand in")
    expect(plain.get_by_role("heading", name="Feedback on no. 1")).to_be_visible()
    click(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in with your link")).to_be_visible()


def test_feedback_that_arrives_hides_no_refusal(server, open_page):
    learner, assignment = server.person(), server.assignment()
    page = open_page(server.link(learner))
    page.goto(f"{server.url}/assignments/{assignment}")
    held = []
    page.route(re.compile(r"/submissions/\d+$"), lambda route: held.append(route), times=1)
    drop(page, slow(1))
    expect(page.locator(".waiting")).to_be_visible()
    drop(page, RIGHT, RIGHT)
    expect(page.get_by_role("alert")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#grade")).to_contain_text("100 / 100")
    assert "zip them" in page.locator("#hand-in").inner_text()


def test_the_instructors_path(open_page, tmp_path):
    names = ["Ría Vale", "Sam Okafor", "Uma Lindqvist", "Wen Zhao", "Yusuf Demir"]
    with Server(tmp_path / "data", "--workers", 1).start() as server:
        page = open_page(server.said(r"http\S+/signin/\w+")[0])
        click(page, "Import your roster")
        choose(page, "class.csv", "id;name\n001;Ría\n001;Sam\n")
        click(page, "Import")
        expect(page.get_by_role("alert")).to_contain_text("line 3 repeats")
        choose(
            page, "class.csv", "id;name;email\n" + "".join(f"00{n};{x};{n}@example.edu\n" for n, x in enumerate(names))
        )
        click(page, "Import")
        expect(page.locator(".notice")).to_contain_text("Added 5 learners")
        links = [row["link"] for row in rows_of(download(page, "Download the links"))]
        page.get_by_text("Add a teaching assistant").click()
        page.get_by_label("Id", exact=True).fill("tam")
        page.get_by_label("Name", exact=True).fill("Tam Reyes")
        page.shoot("people")
        click(page, "Add, and make a link")
        assistant = open_page(page.locator("#secret").inner_text())
        page.shoot("person")

        click(page, "Assignments")
        click(page, "New assignment")
        yesterday = datetime.now(ZoneInfo(ZONE)) - timedelta(hours=12)
        page.get_by_label("Title").fill("Lab 2: the perceptron")
        page.locator("[name=id]").fill("lab2")
        page.get_by_label("Exercise").select_option("perceptron")
        page.get_by_label("Deadline").fill(f"{yesterday:%Y-%m-%dT%H}:00")
        page.get_by_label("Late penalty").fill("10")
        page.get_by_label("Attempt limit").fill("3")
        page.shoot("new-assignment")
        click(page, "Create")
        expect(page.locator("main")).to_contain_text(re.compile(r"Due .* C[SD]T"))

        for link, text in zip(links, [RIGHT, FLAWED, FLAWED, WRONG["tie_goes_to_zero"].text], strict=False):
            learner = server.client()
            learner.post(link)
            csrf = re.search(r'name="csrf" value="(\w+)"', learner.get("/account").text)[1]
            sent = learner.post(
                "/api/assignments/lab2/submissions", data={"csrf": csrf}, files={"file": ("nn.py", text)}
            )
            learner.outcome(sent.json()["id"])
        page.reload()
        expect(page.locator(".mistake").first).to_contain_text(re.compile(r"2 .*bias", re.IGNORECASE))
        page.shoot("class")
        click(page, "Learners")
        expect(page.locator(".learners").get_by_role("row", name="Ría Vale")).to_contain_text(re.compile(r"late\s*90"))
        page.shoot("learners")
        click(page, "Not handed in: 1")
        expect(page.locator(".learners [scope=row]")).to_have_text(["Yusuf Demir"])

        assistant.goto(f"{server.url}/assignments/lab2/learners")
        click(assistant, "Ría Vale")
        assistant.get_by_label("Deadline").fill("2100-01-01T12:00")
        click(assistant, "Save the extension")
        expect(assistant.locator("#grade")).to_contain_text("100 / 100")
        click(assistant, "Learners")
        assistant.get_by_role("searchbox").fill("okafor")
        click(assistant, "Search")
        expect(assistant.locator(".learners [scope=row]")).to_have_count(1)
        assistant.locator(".learners").get_by_role("link", name="Sam Okafor").click()
        assistant.get_by_label("Final grade").fill("88.5")
        assistant.get_by_label("Reason").fill("Showed the fix in office hours")
        click(assistant, "Override the grade")
        expect(assistant.locator("#grade")).to_contain_text("88.5 / 100")
        assistant.shoot("learner")

        click(page, "Export grades")
        exported = {row["name"]: row["score"] for row in rows_of(download(page, "Download grades.csv"))}
        assert [exported[name] for name in ("Ría Vale", "Sam Okafor", "Yusuf Demir")] == ["100", "88.5", ""]
        choose(page, "export.csv", "Student,ID,SIS User ID,Section,Lab (5)\nPoints Possible,,,,10\nS,7,001,A,\n")
        click(page, "Fill it in")
        assert rows_of(download(page, "Download the filled gradebook"))[1]["Lab (5)"] == "8.85"
        page.shoot("gradebook")


def test_the_instructor_regrades(open_page, tmp_path):
    folder = write_exercise(tmp_path / "double", DOUBLES_THE_SIZE)
    with Server(tmp_path / "data", "--workers", 1, "--exercise", folder).start() as server:
        assignment = server.assignment(title="Doubling", exercise="double")
        for name, text in (("Ría Vale", DOUBLES), ("Sam Okafor", DOUBLES_THE_SIZE)):
            server.person(name=name).graded(assignment, text, "work.py")
        server.stop()
        write_exercise(folder, DOUBLES)
        page = open_page(server.start().link(server.instructor))
        page.shoot("course")
        click(page, "Doubling")
        click(page, "Preview a regrade")
        expect(page.locator("#regrade")).to_contain_text("would change 1 grade.")
        page.shoot("regrade")
        click(page, "Let grades go down")
        expect(page.locator("#regrade")).to_contain_text("would change 2 grades.")
        click(page, "Never lower a grade")
        click(page, "Apply, never lowering")
        expect(page.locator("#regrade")).to_contain_text("Applied")
        click(page, "Ría Vale")
        expect(page.locator("#grade")).to_contain_text("10 / 10")
        expect(page.locator("#feedback")).to_contain_text("graded more than once")
