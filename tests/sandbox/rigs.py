"""Each sandbox on each kind of machine, really made, with a grader in it that a test can talk to or kill."""

import json
import os
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from grader import Report
from grader.exercise import load_exercise
from grader.sandbox import Needs
from grader.sandbox.engine import LABEL, connect
from grader.sandbox.image import image_for
from tests.corpus import PLAIN

ROOT = Path(__file__).parent.parent.parent
WITHOUT = Path(__file__).with_name("without.py")
NOBODY = 65534
NEEDS = Needs.of(load_exercise("perceptron").manifest.model_dump())
BALLAST = "\nballast = bytes(400 * 2**20)\n"


class Rig(NamedTuple):
    sandbox: str
    protections: str
    changes: tuple = ()
    lacking: str = ""
    ordinary_user: bool = False


CONFINING = {
    "landlock": Rig("native", "landlock seccomp limits"),
    "landlock-user": Rig("native", "landlock seccomp limits", ordinary_user=True),
    "chroot": Rig("native", "chroot seccomp limits", lacking="landlock"),
    "docker": Rig("docker", "container landlock seccomp limits"),
    "docker-no-landlock": Rig("docker", "container seccomp limits", ("no-landlock",)),
    "docker-no-seccomp": Rig("docker", "own container limits", ("no-landlock", "no-seccomp")),
}
RIGS = {
    **CONFINING,
    "none": Rig("none", "", ("like-windows",)),
    "none-portable-meter": Rig("none", "", ("like-windows", "portable-meter")),
}


def need_root():
    if os.geteuid():
        pytest.skip("this needs root")


@cache
def engine():
    if "DOCKER_HOST" not in os.environ:
        pytest.skip("no Docker engine is named: set DOCKER_HOST, or see .ci/docker-engine")
    return connect()


def containers(**filters):
    return {found["Id"] for found in engine().containers(all=True, filters={"label": LABEL, **filters})}


@cache
def ordinary_user():
    """A Python, and arguments for Popen. Root's own Python is often in root's home."""
    if os.geteuid():
        return sys.executable, {}
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": "/"}
    for python in (sys.executable, "/usr/bin/python3"):
        with suppress(OSError, subprocess.CalledProcessError):
            command = [python, "-c", "import grader.report, numpy"]
            subprocess.run(command, env=environment(), capture_output=True, check=True, **user)
            return python, user
    return pytest.skip("an ordinary user cannot run the grader: that takes a /usr/bin/python3 of this Python's version")


def environment(**more):
    """Any Python of this version finds the grader, and no grader finds an engine that the tests were not given."""
    path = f"{ROOT}:{sysconfig.get_path('purelib')}"
    return {"DOCKER_HOST": f"unix://{Path(__file__).with_name('no.sock')}", **os.environ, "PYTHONPATH": path, **more}


def python_for(lacking="", as_ordinary_user=False):
    """The start of a command, and arguments for Popen."""
    python, options = ordinary_user() if as_ordinary_user else (sys.executable, {})
    return [python, str(WITHOUT), lacking, python] if lacking else [python], options


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen within 30 s"
        time.sleep(0.02)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Driver:
    def __init__(self, name, *changes, env=None, **options):
        self.rig = rig = RIGS[name]
        if rig.lacking:
            need_root()
        if rig.sandbox == "docker":
            image_for(engine(), NEEDS)
            self._others = containers()
        python, user = python_for(rig.lacking, rig.ordinary_user)
        self.process = subprocess.Popen(
            [*python, Path(__file__).with_name("driver.py"), rig.sandbox, *rig.changes, *changes],
            env=environment(**env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            **user,
            **options,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    def start(self, text):
        print(json.dumps(text), file=self.process.stdin, flush=True)

    def finish(self):
        return Report.model_validate_json(self.process.stdout.readline())

    def grade(self, text):
        self.start(text)
        return self.finish()

    def printed_by(self, code):
        """At the end of a right file, which must still get full marks."""
        report = self.grade(f"{PLAIN}\n{code}")
        assert report.score == 100, (report.message, [check.message for check in report.checks if check.message])
        return report.output

    def containers(self):
        return containers() - self._others if self.rig.sandbox == "docker" else set()

    def started_containers(self):
        """A kill between making one and starting it leaves it empty, for a later grader to remove."""
        found = self.containers()
        return found and found - containers(status="created")

    def processes(self):
        """All that the grader has started, in containers too."""
        found = psutil.Process(self.process.pid).children(recursive=True)
        for container in self.containers():
            with suppress(psutil.Error, OSError):
                if pid := engine().inspect_container(container)["State"]["Pid"]:
                    found += [relay := psutil.Process(pid), *relay.children(recursive=True)]
        return found

    def busy_child(self):
        """Once there is one: the process that holds BALLAST."""

        def find():
            for process in self.processes():
                with suppress(psutil.Error):
                    if process.memory_info().vms > 400 * 2**20:
                        return process
            return None

        return wait_until(find)
