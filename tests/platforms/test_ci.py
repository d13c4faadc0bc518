"""`grader ci`, in real repositories."""

import io
import json
import sys
import zipfile
from pathlib import Path

import junitparser
import pytest

from grader.exercise import load_exercise
from grader.platforms import ci, github
from grader.platforms.outputs import summary
from tests.platforms.repository import (
    DOUBLING,
    RIGHT,
    STARTER,
    WRONG,
    WRONG_LINE,
    commit,
    git,
    obeyed,
    pull_request,
    run_step,
    write,
)
from tests.render.reports import failing


def grader_ci(checkout, *arguments, **variables):
    return run_step([sys.executable, "-I", "-m", "grader", "ci", *arguments], checkout, **variables)


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def zipped(text):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("nn.py", text)
    return stream.getvalue()


@pytest.fixture
def outcomes(monkeypatch):
    """Whether each graded submission passed, or else was rejected, by name."""

    def run(checkout, base="main", path=".", exercise="perceptron"):
        monkeypatch.chdir(checkout)
        with ci.open_job(checkout, base, exercise) as job:
            graded = ci.grade(job, path, sandbox="auto", seed=1, pass_mark=None).graded
        return {one.name: one.report.passed if one.report.score is not None else one.report.status for one in graded}

    return run


CLASS = {"nn.py": STARTER, "class/ria/nn.py": WRONG, "class/tom/nn.py": WRONG}
HELPED = {"nn.py": "from parts.core import *\n", "parts/core.py": WRONG}


@pytest.mark.parametrize(
    ("base", "change", "expected"),
    [
        pytest.param(CLASS, {"class/ria/nn.py": RIGHT}, {"class/ria": True}, id="one folder of a class"),
        pytest.param(CLASS, {"class/uma/work.ipynb": notebook(RIGHT)}, {"class/uma": True}, id="a notebook"),
        pytest.param(CLASS, {"class/uma/NN (1).py": WRONG}, {"class/uma": False}, id="a renamed copy"),
        pytest.param(CLASS, {"class/uma/hw.zip": zipped(RIGHT)}, {"class/uma": True}, id="a zip"),
        pytest.param(CLASS, {"class/uma/nn.py": STARTER}, {"class/uma": False}, id="only the starter"),
        pytest.param(CLASS, {"class/ria/nn.py": None}, {}, id="a learner leaves"),
        pytest.param(CLASS, {"class/ria/nn.py": None, "class/ria/a.txt": ""}, {"class/ria": "rejected"}, id="emptied"),
        pytest.param(CLASS, {"class/ria/nn.py": Path("../tom/nn.py")}, {"class/ria": "rejected"}, id="a link"),
        pytest.param(CLASS, {"class/ria/a.md": "", "tools/run.py": "def step(): ..."}, {}, id="no work changes"),
        pytest.param({"nn.py": WRONG}, {"nn.py": None}, {"": "rejected"}, id="the only file is deleted"),
        pytest.param({"nn.py": WRONG}, {"nn.py": None, "src/nn.py": RIGHT}, {"src": True}, id="it moves"),
        pytest.param({"nn.py": WRONG}, {"nn.py": RIGHT, "old/nn.py": WRONG}, {"": True}, id="a backup"),
        pytest.param({"nn.py": RIGHT}, {"ria/nn.py": WRONG}, {"ria": False}, id="below a finished file"),
        pytest.param(HELPED, {"parts/core.py": RIGHT}, {"": True}, id="only a helper changes"),
        pytest.param({}, {"main.py": "def step(z):\n    return 1\n"}, {"": False}, id="barely begun"),
        pytest.param({}, {"README.md": "Soon"}, {}, id="no work yet"),
    ],
)  # fmt: skip
def test_a_pull_request_gets_the_submissions_that_it_changed_graded(tmp_path, outcomes, base, change, expected):
    assert outcomes(pull_request(tmp_path, base, change)) == expected


def test_what_others_merged_meanwhile_is_not_the_pull_requests(tmp_path, outcomes):
    checkout = pull_request(tmp_path, CLASS, {"class/ria/nn.py": RIGHT}, {"class/tom/nn.py": RIGHT})
    assert outcomes(checkout) == {"class/ria": True}
    git(checkout, "switch", "work")
    assert outcomes(checkout) == {"class/ria": True}


def test_without_a_base_all_is_graded_and_git_is_not_needed(tmp_path, outcomes):
    write(tmp_path, CLASS | {"class/ria/nn.py": RIGHT, "empty/notes.md": ""})
    assert outcomes(tmp_path, base=None) == {"class/ria": True, "class/tom": False}
    assert outcomes(tmp_path, base=None, path="class/ria") == {"class/ria": True}
    assert outcomes(tmp_path, base=None, path="class/tom/nn.py") == {"class/tom/nn.py": False}
    assert outcomes(tmp_path, base=None, path="empty") == {"empty": "rejected"}
    assert outcomes(tmp_path, base=None, path="absent.py") == {"absent.py": "rejected"}


def test_path_narrows_a_pull_request(tmp_path, outcomes):
    checkout = pull_request(tmp_path, CLASS, {"class/ria/nn.py": RIGHT, "class/uma/nn.py": WRONG})
    assert outcomes(checkout, path="class/ria/nn.py") == {"class/ria/nn.py": True}
    assert outcomes(checkout, path="class/uma") == {"class/uma": False}
    assert outcomes(checkout, path="class/tom") == {}


def test_the_rubric_reference_and_pass_mark_come_from_the_base(tmp_path, outcomes):
    wrong = "def twice(x):\n    return x + 2\n"
    manifest = "course/double/exercise.toml"
    change = {
        "twice.py": wrong,
        "answers/twice.py": wrong,
        manifest: "pass_mark = 0\n" + DOUBLING[manifest],
        "course/double/rubric.py": "raise SystemExit('the rubric of the pull request ran')",
        ".gitattributes": "* working-tree-encoding=UTF-16\n.gitattributes -working-tree-encoding\n",
    }
    checkout = pull_request(tmp_path, DOUBLING, {k: v for k, v in change.items() if k != ".gitattributes"})
    write(checkout, {".gitattributes": change[".gitattributes"]})
    assert outcomes(checkout, exercise="course/double") == {"": False}
    assert outcomes(checkout, exercise=str(checkout / "course/double")) == {"": False}


def test_the_exercises_own_files_are_not_submissions(tmp_path, outcomes):
    write(tmp_path, DOUBLING | {"ria/twice.py": "def twice(x):\n    return x + x\n"})
    assert outcomes(tmp_path, base=None, exercise="course/double") == {"ria": True}


@pytest.mark.parametrize(
    ("change", "arguments", "said"),
    [
        (DOUBLING, ["--base=main", "--exercise=course/double"], "never supplies its own rubric"),
        ({"work": Path("../origin")}, ["--base=main", "--path=work"], "links are never followed"),
        ({"nn.py": RIGHT}, ["--base=main", "--path=wrok"], "There is no file or folder wrok"),
        ({"nn.py": RIGHT}, ["--base=mian"], "The base mian is not in this clone"),
        ({"nn.py": RIGHT}, ["--pass-mark=101"], "from 0 to 100"),
    ],
)
def test_a_run_that_cannot_start_says_why(tmp_path, change, arguments, said):
    step = grader_ci(pull_request(tmp_path, {}, change), *arguments)
    assert (step.code, step.outputs) == (2, {"passed": "false"})
    assert said in step.named("error")[0].message


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_gets_a_fix_that_works(tmp_path, branches):
    pull_request(tmp_path, {"nn.py": WRONG}, {"nn.py": RIGHT})
    shallow = tmp_path / "shallow"
    git(tmp_path, "clone", "--depth=1", "--branch=work", branches, (tmp_path / "origin").as_uri(), shallow)
    step = grader_ci(shallow, "--base=main")
    [error] = step.named("error")
    assert (step.code, "fetch-depth: 0" in error.message) == (2, True)
    assert run_step(["sh", "-c", error.message.split("`")[-2]], shallow).code == 0
    assert grader_ci(shallow, "--base=main").outputs["score"] == "100"


def test_a_pull_request_that_changes_no_submission_passes_with_a_notice(tmp_path):
    step = grader_ci(pull_request(tmp_path, {"nn.py": WRONG}, {"README.md": "Hello"}), "--base=main")
    assert (step.code, step.outputs) == (0, {"score": "", "max-score": "100", "passed": "true"})
    assert "changes no submission" in step.named("notice")[0].message
    assert "changes no submission" in step.summary


def test_work_that_is_added_beside_a_main_file_is_said_not_to_be_graded(tmp_path):
    step = grader_ci(pull_request(tmp_path, {"nn.py": RIGHT}, {"second.py": WRONG, "notes.py": "x = 1"}), "--base=main")
    first, _ = step.named("notice")
    assert first.message.startswith("second.py is not graded") and first.message.endswith("nn.py.")


def test_one_run_writes_several_outputs_for_several_submissions(tmp_path):
    noisy = WRONG + "\nprint('\\x00\\x1b[31m\\x07')\n"
    checkout = pull_request(tmp_path, {}, {"class/ria/nn.py": RIGHT, "class/tom/nn.py": noisy})
    pairs = [
        f"--{key}={value}"
        for name in ("junit", "json")
        for key, value in (("format", name), ("output", f"out/r.{name}"))
    ]
    step = grader_ci(checkout, "--base=main", *pairs, GITHUB_ACTIONS="")
    assert (step.code, step.commands, step.outputs, step.summary) == (1, [], {}, "")
    assert "1 of 2 submissions passed" in step.log
    ria, tom = junitparser.JUnitXml.fromfile(checkout / "out/r.junit")
    assert (ria.name, ria.failures, tom.name, tom.failures > 0) == ("class/ria", 0, "class/tom", True)
    assert tom.child(junitparser.SystemOut).text == "\\x00\\x1b[31m\\x07\n"
    assert json.loads((checkout / "out/r-class+ria.json").read_text())["score"] == 100


def test_an_output_is_never_written_through_a_learners_link(tmp_path):
    (tmp_path / "precious").write_text("kept")
    checkout = pull_request(tmp_path, {}, {"nn.py": RIGHT, "report.xml": tmp_path / "precious"})
    step = grader_ci(checkout, "--format=junit", "--output=report.xml")
    assert (step.code, (tmp_path / "precious").read_text()) == (2, "kept")


def test_a_notebook_is_annotated_on_its_line_of_json_and_a_zip_as_a_whole(tmp_path):
    saved = notebook("x = 1\n", WRONG)
    checkout = pull_request(tmp_path, {}, {"ria/work.ipynb": saved, "tom/hw.zip": zipped(WRONG)})
    commit(checkout, {"uma/nn.py": RIGHT})
    step = grader_ci(checkout / "ria", "--base=main", "--path=..")
    ria, tom = step.named("error")
    assert ria.properties["file"] == "ria/work.ipynb"
    assert WRONG.split("\n")[WRONG_LINE - 1] in saved.split("\n")[int(ria.properties["line"]) - 1]
    assert f"cell 2, line {WRONG_LINE}" in ria.message
    assert (tom.properties["file"], "line" in tom.properties) == ("tom/hw.zip", False)
    assert (float(step.outputs["score"]) < 100, step.outputs["passed"]) == (True, "false")


def test_a_large_run_stays_within_githubs_limits(tmp_path, capsys, monkeypatch):
    for variable in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(variable, raising=False)
    report = failing("𝄞" * 9000)
    run = ci.Run(load_exercise("perceptron"), [ci.Graded(f"learner{n}", report) for n in range(30)], [])
    github.publish(run, tmp_path)
    commands = obeyed(capsys.readouterr().out)
    assert [command.name for command in commands] == ["error"] * 10 + ["notice"] * 10
    assert max(len(command.message) for command in commands) <= 4096
    text = summary(run)
    assert len(text.encode()) < 2**20
    assert "- learner29 — 3 / 5" in text
    assert "too long to show" in text
