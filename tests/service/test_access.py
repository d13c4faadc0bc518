"""Every route, as each kind of visitor. A new route fails here until it is given a line."""

import re

import pytest
import sqlalchemy as sa
from fastapi.routing import iter_route_contexts

from grader.service import accounts, tables
from grader.service.course import Course
from grader.service.web.app import create_app
from tests.service.harness import Server, until
from tests.service.samples import RIGHT

ROUTES = {
    "anyone": """
        GET /  GET /healthz  GET /openapi.json  GET /static/{name}  GET /signin/{secret}  POST /signin/{secret}
    """,
    "member": """
        GET /account  POST /account/tokens  POST /account/link  POST /signout
        GET /api/assignments  GET /api/assignments/{assignment_id}  POST /api/assignments/{assignment_id}/submissions
        GET /assignments/{assignment_id}  GET /assignments/{assignment_id}/starter/{name}
        POST /assignments/{assignment_id}/submissions
    """,
    "owner": "POST /account/tokens/{token_id}/revoke",
    "owner or staff": """
        GET /api/submissions/{submission_id}  GET /submissions/{submission_id}  GET /submissions/{submission_id}/file
    """,
    "staff": """
        GET /api/assignments/{assignment_id}/grades.csv  GET /assignments/{assignment_id}/class
        GET /assignments/{assignment_id}/gradebook  POST /assignments/{assignment_id}/gradebook
        GET /assignments/{assignment_id}/learners
        GET /assignments/{assignment_id}/learners/{person_id}  GET /regrades/{regrade_id}
        POST /assignments/{assignment_id}/learners/{person_id}/extension
        POST /assignments/{assignment_id}/learners/{person_id}/override
        POST /assignments/{assignment_id}/learners/{person_id}/override/lift
    """,
    "instructor": """
        POST /api/assignments  GET /new-assignment  POST /new-assignment  POST /assignments/{assignment_id}/delete
        GET /assignments/{assignment_id}/settings  POST /assignments/{assignment_id}/settings
        POST /assignments/{assignment_id}/regrades
        POST /regrades/{regrade_id}/apply  POST /regrades/{regrade_id}/discard
        GET /people  POST /people  POST /people/import  POST /people/links
        GET /people/{person_id}  POST /people/{person_id}  POST /people/{person_id}/link
        POST /people/{person_id}/revoke
    """,
}
NEEDS = {route: who for who, text in ROUTES.items() for route in re.findall(r"(GET|POST) (\S+)", text)}
SECRET_NAME = "Owner Of The Work"


@pytest.fixture(scope="module")
def walk(server):
    """Asks every route for one learner's objects, and yields what each needs with its answer."""
    owner, assignment = server.person(name=SECRET_NAME), server.assignment()
    submission = owner.graded(assignment, RIGHT)["id"]
    regrade = server.instructor.post(f"/assignments/{assignment}/regrades").headers["location"]
    until(lambda: "A preview of" in server.instructor.get(regrade).text)
    with server.database.read() as db:
        (token,) = accounts.held_by(db, owner.id)
    ids = {"assignment_id": assignment, "submission_id": submission, "person_id": owner.id, "token_id": token.id}
    ids |= {"regrade_id": regrade.rpartition("/")[2], "secret": "grader_0"}

    def ask(client, methods=("GET", "POST"), skip=(), **options):
        for (method, path), needs in NEEDS.items():
            if method in methods and needs not in skip:
                address = path.format(**ids, name="nn.py" if "starter" in path else "site.css")
                yield needs, client.request(method, address, **options)

    ask.owner = owner
    return ask


def test_every_route_is_listed():
    routes = iter_route_contexts(create_app(Course(None, None, {}, "http://localhost")).routes)
    assert {(method, route.path_format) for route in routes for method in route.methods - {"HEAD"}} == set(NEEDS)


@pytest.mark.parametrize("token", [None, "grader_0"])
def test_a_stranger_gets_nothing(server, walk, token):
    for needs, response in walk(server.client(token)):
        assert response.status_code in ((200, 410) if needs == "anyone" else (401,)), response.request
        assert SECRET_NAME not in response.text


@pytest.mark.parametrize("in_browser", [False, True])
def test_another_learner_gets_nothing_of_the_owners(server, walk, in_browser):
    other = server.person()
    client = server.browser_of(other) if in_browser else other
    form = {"data": {"csrf": client.csrf}} if in_browser else {}
    for needs, response in walk(client, skip=("anyone", "member"), **form):
        assert response.status_code == (404 if "owner" in needs else 403), response.request
        assert "out of date" not in response.text
    for _, response in walk(client, ["GET"]):
        assert SECRET_NAME not in response.text
    assert walk.owner.get("/account").status_code == 200


def test_an_assistant_is_no_instructor(server, walk):
    for needs, response in walk(server.person("assistant"), skip=("anyone", "member", "owner or staff", "staff")):
        assert response.status_code == (404 if needs == "owner" else 403), response.request


def test_those_who_may_read_do_and_every_answer_has_the_policy(server, walk):
    allowed = [
        (walk.owner, ("staff", "instructor")),
        (server.person("assistant"), ("instructor",)),
        (server.instructor, ()),
    ]
    for client, skip in allowed:
        for _, response in walk(client, ["GET"], skip):
            assert response.status_code == (410 if "signin" in response.url.path else 200), response.request
            policy = response.headers["content-security-policy"]
            assert policy.startswith("default-src 'none'") and not re.search(r"unsafe|\*|http|data:", policy)
            assert not re.search(r"""(src|href|action)=["']?(https?:)?//""", response.text)


def test_no_form_works_without_its_token_or_from_another_site(server, walk):
    browser, elsewhere = server.browser_of(server.instructor), server.browser_of(server.person())
    right = {"csrf": browser.csrf}
    forged = [
        {},
        {"data": {"csrf": elsewhere.csrf}},
        {"data": {"csrf": "é"}},
        {"data": right, "headers": {"Origin": "https://elsewhere.example"}},
        {"data": right, "headers": {"Sec-Fetch-Site": "same-site"}},
    ]
    for options in forged:
        for _, response in walk(browser, ["POST"], ["anyone"], **options):
            assert response.status_code == 403, (response.request, options)
    assert browser.post("/account/link", data=right, headers={"Origin": server.url}).status_code == 200


def test_a_link_signs_in_once_and_only_by_its_button(server):
    link, browser = server.link(server.person()), server.client()
    assert browser.get(link).status_code == 200
    assert browser.post(link, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert server.client(link.rpartition("/")[2]).get("/api/assignments").status_code == 401
    cookie = browser.post(link).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    assert browser.get("/account").status_code == 200
    assert server.client().post(link).status_code == 410


def test_secrets_are_stored_hashed(server):
    person = server.person()
    secrets = [person.token, server.browser_of(person).cookies["grader"], server.link(person).rpartition("/")[2]]
    stored = b"".join(file.read_bytes() for file in server.data.iterdir())
    assert person.login.encode() in stored
    assert not any(secret[-32:].encode() in stored or secret in server.output for secret in secrets)


@pytest.mark.parametrize("how", ["revoked by its owner", "revoked by an instructor", "left", "expired"])
def test_a_token_stops_working(server, how):
    person = server.person()
    assert person.get("/api/assignments").status_code == 200
    if how == "revoked by its owner":
        person.send_form(re.search(r"/account/tokens/\d+/revoke", person.get("/account").text)[0])
    elif how == "revoked by an instructor":
        server.instructor.send_form(f"/people/{person.id}/revoke")
    elif how == "left":
        server.instructor.send_form(f"/people/{person.id}", login=person.login, name="Gone", role="learner")
    else:
        with server.database.write() as db:
            db.execute(sa.update(tables.tokens).filter_by(person_id=person.id).values(expires_at=1))
    assert person.get("/api/assignments").status_code == 401


def test_signing_out_ends_the_session_on_the_server(server):
    browser = server.browser_of(server.person())
    copied = {"Cookie": f"grader={browser.cookies['grader']}"}
    assert server.stranger.get("/account", headers=copied).status_code == 200
    browser.send_form("/signout", csrf=browser.csrf)
    assert server.stranger.get("/account", headers=copied).status_code == 401


def test_an_instructor_cannot_lock_themselves_out(server):
    fields = {"login": "me", "name": "Me", "role": "learner", "active": True}
    assert server.instructor.post(f"/people/{server.instructor.id}", data=fields).status_code == 409


def test_behind_a_tls_proxy_links_and_cookies_are_for_its_address(tmp_path):
    with Server(tmp_path / "data", "--workers", 0, "--url", "https://Grader.example.edu/").start() as server:
        path = server.said(r"https://grader\.example\.edu(/signin/\w+)")[1]
        response = server.stranger.post(path, headers={"Origin": "https://grader.example.edu"})
    assert re.match(r"__Host-grader=.*; Secure", response.headers["set-cookie"])
    assert "strict-transport-security" in response.headers
