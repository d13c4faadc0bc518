"""A real git repository, and what GitHub's runner makes of a step that runs in it."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tests.corpus import PLAIN

PROJECT = Path(__file__).parents[2]
RIGHT = PLAIN
WRONG = (PROJECT / "submissions/wrong/bias_overwritten.py").read_text(encoding="utf-8")
STARTER = (PROJECT / "exercises/perceptron/starter/nn.py").read_text(encoding="utf-8")
[WRONG_LINE] = [n for n, line in enumerate(WRONG.split("\n"), 1) if "self.b = lr" in line]

DOUBLING = {
    "course/double/exercise.toml": """
format = 1
name = "double"
title = "Doubling"
files = ["twice.py"]
names = ["twice"]
reference = ["../../answers/twice.py"]
packages = ["numpy"]
numpy = "2.3"
[groups]
twice = "Twice"
""",
    "course/double/probes.py": "def call(module, x):\n    return module.twice(x)\n",
    "course/double/rubric.py": '''
from grader import case, check

@check("call", group="twice", points=4, about="twice")
def doubles(rng):
    """It doubles."""
    yield case(x=rng.randint(3, 99))
''',
    "course/double/starter/twice.py": "def twice(x):\n    raise NotImplementedError\n",
    "answers/twice.py": "def twice(x):\n    return 2 * x\n",
}
"""An instructor's own exercise, whose reference lies outside its folder."""


def write(folder, files):
    """None removes a file, and a Path makes a link."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        elif content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        elif not any(path.parent.iterdir()):
            path.parent.rmdir()


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Work")


def pull_request(tmp_path, base, change, merged_since=None):
    """A checkout as GitHub makes it: the merge commit, detached, with the base only as origin/main."""
    origin, checkout = tmp_path / "origin", tmp_path / "checkout"
    git(tmp_path, "init", "--initial-branch=main", origin)
    commit(origin, base)
    git(origin, "switch", "--create", "work")
    commit(origin, change)
    git(origin, "switch", "main")
    commit(origin, merged_since or {})
    git(tmp_path, "clone", origin, checkout)
    git(checkout, "switch", "--detach")
    git(checkout, "branch", "--delete", "main")
    git(checkout, "merge", "--no-ff", "--no-edit", "origin/work")
    return checkout


class Command(NamedTuple):
    name: str
    properties: dict
    message: str


class Step(NamedTuple):
    code: int
    log: str
    commands: list
    outputs: dict
    summary: str

    def named(self, name):
        return [command for command in self.commands if command.name == name]


def obeyed(log):
    """The commands that the runner would act on."""
    commands, stop = [], None
    for line in re.split(r"\r\n?|\n", log):
        found = re.match(r"\s*::([^\s:]+)(?: (.*?))?::(.*)", line) or re.search(r"##\[([^\s\]]+)( .*?)?\](.*)", line)
        if not found:
            continue
        if stop:
            stop = None if found[1] == stop else stop
        elif found[1] == "stop-commands":
            stop = found[3]
        else:
            pairs = (pair.partition("=") for pair in (found[2] or "").split(",") if pair)
            commands.append(Command(found[1], {k: unquote(v) for k, _, v in pairs}, unquote(found[3])))
    assert stop is None, "commands were left switched off"
    return commands


def run_step(arguments, checkout, **variables):
    files = {name: checkout.parent / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    for file in files.values():
        file.write_text("")
    runner = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": checkout, "RUNNER_TEMP": checkout.parent}
    done = subprocess.run(
        arguments,
        cwd=checkout,
        env=os.environ | runner | files | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    outputs, summary = (file.read_text(encoding="utf-8") for file in files.values())
    log = done.stdout.decode()
    return Step(done.returncode, log, obeyed(log), dict(line.split("=", 1) for line in outputs.splitlines()), summary)
