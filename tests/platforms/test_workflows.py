"""The workflows that `grader ci init` writes, and the project's own."""

import os
import shutil
import subprocess
import sys

import junitparser
import pytest
import yaml
from click.testing import CliRunner

from grader.cli import main
from tests.platforms.repository import DOUBLING, PROJECT, WRONG, git, pull_request, run_step, write


@pytest.fixture
def init(tmp_path, monkeypatch):
    git(tmp_path, "init")
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["ci", "init", *arguments])


def actionlint(folder, *files):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH")
    done = subprocess.run(["actionlint", *files], cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_actionlint_passes_our_workflows():
    assert actionlint(PROJECT, *PROJECT.glob(".github/workflows/*.yml")) == (0, "")


def test_actionlint_passes_the_generated_workflow_and_its_use_of_the_action(init, tmp_path):
    write(tmp_path, DOUBLING)
    options = ["--exercise=course/double", "--path=a: b #${{ c", "--pass-mark=3"]
    assert init("github", "course/grader@v1", *options).exit_code == 0
    assert actionlint(tmp_path) == (0, "")
    # It checks the inputs only of an action that it can read.
    workflow = tmp_path / ".github/workflows/grade.yml"
    workflow.write_text(workflow.read_text().replace("course/grader@v1", "./"))
    shutil.copy(PROJECT / "action.yml", tmp_path)
    assert actionlint(tmp_path) == (0, "")


@pytest.mark.parametrize(
    ("address", "action"),
    [
        ("course/grader", "course/grader@main"),
        ("course/grader@release/1.0", "course/grader@release/1.0"),
        ("github.com/course/my.grader", "course/my.grader@main"),
        ("https://github.com/course/grader/", "course/grader@main"),
        ("git+https://github.com/course/grader.git@v2", "course/grader@v2"),
        ("git@github.com:course/grader.git", "course/grader@main"),
    ],
)
def test_the_github_workflow_only_reads_and_names_the_action(init, tmp_path, address, action):
    assert init("github", address).exit_code == 0
    workflow = yaml.safe_load((tmp_path / ".github/workflows/grade.yml").read_text())
    checkout, grade = workflow["jobs"]["grade"]["steps"]
    assert workflow["permissions"] == {"contents": "read"}
    assert checkout["with"] == {"fetch-depth": 0, "persist-credentials": False}
    assert grade == {"uses": action, "with": {"exercise": "perceptron", "path": "."}}


@pytest.mark.parametrize(
    "arguments",
    [
        ["github", "grader"],
        ["github", "https://gitlab.com/course/grader"],
        ["github", "course/grader\nrun: x"],
        ["gitlab", "https://user:secret@example.org/course/grader"],
        ["gitlab", "course/grader", "--exercise=absent"],
        ["gitlab", "course/grader", "--path=.."],
    ],
)
def test_init_refuses_what_could_not_work(init, tmp_path, arguments):
    assert init(*arguments).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == [".git"]


def test_init_keeps_an_existing_file_unless_forced(init, tmp_path):
    file = tmp_path / ".gitlab-ci.yml"
    file.write_text("mine")
    assert (init("gitlab", "course/grader").exit_code, file.read_text()) == (2, "mine")
    assert init("gitlab", "course/grader", "--force").exit_code == 0
    assert "grader ci" in file.read_text()


def test_the_gitlab_job_grades_and_leaves_its_report(init, tmp_path):
    assert init("gitlab", "https://git.example.org/a/b/grader.git@v1", "--pass-mark=99").exit_code == 0
    job = yaml.safe_load((tmp_path / ".gitlab-ci.yml").read_text())["grade"]
    assert job["variables"]["GRADER_SOURCE"] == "git+https://git.example.org/a/b/grader.git@v1"
    checkout = pull_request(tmp_path, {}, {"nn.py": WRONG})
    variables = job["variables"] | {
        "GITHUB_ACTIONS": "",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": "origin/main",
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
    }
    step = run_step(["sh", "-c", job["script"][-1]], checkout, **variables)
    assert step.code == 1, step.log
    assert junitparser.JUnitXml.fromfile(checkout / job["artifacts"]["reports"]["junit"]).failures > 0
