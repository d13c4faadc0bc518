import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from grader.errors import Rejected
from grader.intake import read_path, read_upload
from grader.service.client import Client, pack
from tests.service.harness import Server, environment, run
from tests.service.samples import DOUBLES, FLAWED, RIGHT, write_exercise

WITHOUT_THE_EXTRA = """
import sys
sys.modules.update(dict.fromkeys(["alembic", "dbos", "fastapi", "psycopg", "sqlalchemy", "starlette", "uvicorn"]))
from grader.cli import main
main()
"""


def run_without_the_extra(*arguments, **variables):
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA, *map(str, arguments)]
    return subprocess.run(command, env=environment(**variables), capture_output=True, text=True, timeout=120)


def test_submit_needs_no_extra_and_exits_as_grade_does(server, tmp_path):
    learner, assignment = server.person(), server.assignment(max_attempts=2)

    def submit(text, *options, token=learner.token):
        (tmp_path / "nn.py").write_text(text)
        where = ("--server", server.url, "--assignment", assignment)
        return run_without_the_extra("submit", tmp_path, *where, *options, GRADER_TOKEN=token)

    flawed, right = submit(FLAWED, "--format", "json"), submit(RIGHT)
    assert flawed.returncode == 1 and 0 < json.loads(flawed.stdout)["score"] < 100
    assert "1 attempt left" in flawed.stderr
    assert right.returncode == 0 and "100 / 100" in right.stdout
    mistyped = submit(RIGHT, "--assignment", "lab")
    assert mistyped.returncode == 2 and assignment in mistyped.stderr
    for token, cause in ((learner.token, "no attempts left"), ("grader_0", "revoked"), ("", "Set GRADER_TOKEN")):
        refused = submit(RIGHT, token=token)
        assert refused.returncode == 2 and cause in refused.stderr


def test_submit_sends_no_token_in_the_clear():
    with pytest.raises(Rejected, match="https://"):
        Client("http://grader.example.edu", "grader_0")


NOTEBOOK = json.dumps({"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "source": RIGHT}]})


@pytest.mark.parametrize(
    ("files", "given"),
    [
        ({"nn.py": RIGHT}, "nn.py"),
        ({"hw/work.ipynb": NOTEBOOK}, "."),
        ({"nn.py": "from parts.all import *\n", "parts/all.py": RIGHT}, "."),
        ({"mine.py": f"import tools\n{RIGHT}", "tools.py": "x = 1\n", "nn.py": FLAWED}, "mine.py"),
    ],
)
def test_submit_packs_what_grade_would_grade_and_nothing_else(grader, tmp_path, files, given):
    for name, text in (files | {"diary.txt": "private", "other.py": "private = 1"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    wanted = grader.exercise.wanted
    name, data = pack(tmp_path / given, wanted)
    assert read_upload(name, data, wanted).digest == read_path(tmp_path / given, wanted).digest
    assert b"diary" not in data and b"other.py" not in data


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_without_the_extra_it_says_how_to_install_it(command, tmp_path):
    result = run_without_the_extra(command, "--data", tmp_path)
    assert result.returncode == 3 and "pip install '.[service]'" in result.stderr


def test_it_does_not_start_without_a_sandbox(tmp_path):
    serve = ("serve", "--data", tmp_path, "--port", 0, "--workers", 1, "--sandbox")
    unconfined = run(*serve, "none")
    assert unconfined.returncode == 2 and "without a sandbox" in unconfined.stderr
    missing = run(*serve, "docker", DOCKER_HOST=f"unix://{tmp_path}/no-engine")
    assert missing.returncode == 3 and "docker" in missing.stderr.lower() and "Serving" not in missing.stdout


def test_it_listens_on_one_loopback_port_and_connects_to_nothing(server):
    server.person().graded(server.assignment(), RIGHT)
    web = psutil.Process(server.process.pid)
    # Only root may look into a sandbox's processes. Their guard tests show that they can open no socket.
    family = [each for each in (web, *web.children(recursive=True)) if os.access(f"/proc/{each.pid}/fd", os.R_OK)]
    assert len(family) > 1
    sockets = [each for process in family for each in process.net_connections()]
    assert {tuple(each.laddr) for each in sockets} == {("127.0.0.1", server.port)}


def test_a_taken_port_is_named(server, tmp_path):
    result = run("serve", "--data", tmp_path, "--port", server.port)
    assert result.returncode == 3 and f"port {server.port}" in result.stderr


def test_a_real_course_prints_a_link_until_one_is_used_and_then_on_request(tmp_path):
    data, exercise = tmp_path / "data", write_exercise(tmp_path / "double", DOUBLES)
    assert "no course" in run("serve", "--data", data, "--new-link").stderr
    with Server(data, "--workers", 0, "--exercise", exercise).start() as server:
        assert server.client().post(server.said(r"http\S+/signin/\w+")[0]).status_code == 303
        assert [path.stat().st_mode & 0o077 for path in (data, data / "grader.sqlite")] == [0, 0]
        server.assignment(exercise="double")
        server.process.terminate()
        assert server.process.wait(30) == 0
        with closing(sqlite3.connect(shutil.copy(data / "grader.sqlite", tmp_path))) as copy:
            assert copy.execute("SELECT exercise FROM assignments").fetchall() == [("double",)]
        assert "signin" not in server.start().output
        browser = server.client()
        browser.post(run("serve", "--data", data, "--new-link").stdout.strip())
        assert browser.get("/people").status_code == 200
    assert "real course" in run("serve", "--data", data, "--port", 0, "--demo").stderr
    assert "needs the exercise double" in run("serve", "--data", data, "--port", 0).stderr


def test_the_demo_is_ready_to_use_and_survives_a_restart(tmp_path):
    file = tmp_path / "data" / "demo.json"
    with Server(file.parent, "--demo", "--workers", 1).start() as server:
        demo = json.loads(file.read_text())
        assert file.stat().st_mode & 0o777 == 0o600
        assert len(set(demo["student_tokens"])) == 30 and len(re.findall("/signin/", server.output)) == 31
        learner = server.client(demo["student_tokens"][-1])
        terms = learner.standing(demo["assignment"])
        assert (terms["deadline"], terms["attempts_left"]) == (None, None)
        submission = learner.graded(demo["assignment"], RIGHT)["id"]
        server.stop()
        server.start("--workers", 0)
        assert json.loads(file.read_text()) == demo
        assert server.client(demo["instructor_token"]).submission(submission)["score"] == 100
