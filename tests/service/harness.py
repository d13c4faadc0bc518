"""Real `grader serve` and `grader worker` processes, on loopback."""

import itertools
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from functools import cached_property

import httpx
import psutil

from grader.service import accounts
from grader.service.database import Database

_numbers = itertools.count(1)


def until(condition, patience_s=90, pause_s=0.03):
    """The first true value of `condition()`."""
    ends = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < ends, "it never happened"
        time.sleep(pause_s)
    return value


def environment(database_url=None, **more):
    ours = {name: value for name, value in os.environ.items() if not name.startswith("GRADER_")}
    return ours | more | ({"GRADER_DATABASE_URL": database_url} if database_url else {})


def run(*arguments, **variables):
    command = [sys.executable, "-m", "grader", *map(str, arguments)]
    return subprocess.run(command, env=environment(**variables), capture_output=True, text=True, timeout=120)


class Command:
    def __init__(self, name, data, *options, database_url=None):
        self.data, self.database_url = data, database_url
        self._command = [sys.executable, "-m", "grader", name, "--data", data, *options]
        self._log = data.with_name(f"{name}-{next(_numbers)}.log")

    def launch(self, *options):
        with self._log.open("w") as log:
            command = list(map(str, [*self._command, *options]))
            self.process = subprocess.Popen(command, env=environment(self.database_url), stdout=log, stderr=log)
        return self

    def said(self, pattern):
        def found():
            assert self.process.poll() is None, self.output
            return re.search(pattern, self.output)

        return until(found)

    @property
    def output(self):
        return self._log.read_text()

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "spawn_main" in " ".join(child.cmdline())]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.process.poll() is None:
            family = psutil.Process(self.process.pid).children(recursive=True)
            self.kill()
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Server(Command):
    port = 0

    def __init__(self, data, *options, database_url=None):
        super().__init__("serve", data, *options, database_url=database_url)

    def start(self, *options):
        """A restart keeps the port."""
        self.launch("--port", self.port, *options)
        try:
            self.said("Serving")
            self.port = next(c.laddr.port for c in psutil.Process(self.process.pid).net_connections() if not c.raddr)
            self.url = f"http://127.0.0.1:{self.port}"
            self.stranger = self.client()
            assert self.stranger.get("/healthz").status_code == 200
        except BaseException:
            self.stop()
            raise
        return self

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return Client(base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False)

    @cached_property
    def database(self):
        named = self.database_url and self.database_url.replace("postgresql:", "postgresql+psycopg:")
        return Database(named or f"sqlite:///{self.data / 'grader.sqlite'}")

    def person(self, role="learner", name=None):
        """A client for someone new."""
        login = f"{role}{next(_numbers)}"
        with self.database.write() as db:
            person = accounts.add(db, login, name or login, f"{login}@example.com", role)
            token = accounts.issue(db, person.id, "api", "tests")
        client = self.client(token)
        client.id, client.login, client.token = person.id, login, token
        return client

    def link(self, person):
        with self.database.write() as db:
            return accounts.issue_link(db, person.id, self.url)

    def browser_of(self, person):
        """A client that holds a session cookie, and its forms' CSRF token."""
        client = self.client()
        assert client.post(self.link(person)).status_code == 303
        client.csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/account").text)[1]
        return client

    @cached_property
    def instructor(self):
        return self.person("instructor")

    def assignment(self, **terms):
        new = {"id": f"hw{next(_numbers)}", "title": "Perceptron", "exercise": "perceptron", **terms}
        response = self.instructor.post("/api/assignments", json=new)
        assert response.status_code == 201, response.text
        return new["id"]


class Client(httpx.Client):
    def upload(self, assignment, content, name="nn.py"):
        data = content.encode() if isinstance(content, str) else content
        return self.post(f"/api/assignments/{assignment}/submissions", files={"file": (name, data)})

    def hand_in(self, assignment, content, name="nn.py"):
        response = self.upload(assignment, content, name)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def submission(self, submission_id):
        return self.get(f"/api/submissions/{submission_id}").raise_for_status().json()

    def outcome(self, submission_id, pause_s=0.03):
        return until(lambda: (found := self.submission(submission_id))["report"] and found, pause_s=pause_s)

    def graded(self, assignment, content, name="nn.py"):
        return self.outcome(self.hand_in(assignment, content, name))

    def standing(self, assignment):
        return self.get(f"/api/assignments/{assignment}").raise_for_status().json()

    def send_form(self, path, **fields):
        response = self.post(path, data=fields)
        assert response.status_code in (200, 303), response.text
        return response
