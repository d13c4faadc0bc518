"""`grader grade`, `start` and `schema`, run as a user runs them."""

import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import grader
from tests.corpus import PLAIN, UNRULY, WRONG

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "grader"]


@pytest.fixture
def run(tmp_path):
    def running(*arguments, text=None, **environment):
        if text is not None:
            (tmp_path / "nn.py").write_text(text)
        return subprocess.run(
            [*COMMAND, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8", env=os.environ | environment
        )

    return running


@pytest.mark.parametrize(
    ("text", "code", "status"),
    [
        (PLAIN, 0, "graded"),
        (UNRULY["prints_a_perfect_report"].text, 1, "graded"),
        (UNRULY["sigmoid_raises_surrogate"].text, 1, "graded"),
        (None, 2, "rejected"),
    ],
    ids=["right", "forged", "surrogate", "missing"],
)
def test_standard_output_is_one_report_that_fits_the_schema(run, tmp_path, text, code, status):
    done = run("grade", "nn.py", "--format", "json", text=text)
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"], done.stderr) == (code, status, "")
    assert (report["score"] is None) == (status != "graded")
    assert sum(check["max_points"] for check in report["checks"]) == report["max_score"] == 100
    jsonschema.validate(report, json.loads(run("schema").stdout))
    if text:
        assert grader.Report.model_validate(report) == grader.grade(tmp_path / "nn.py")


def test_a_broken_exercise_is_the_graders_error_and_an_unknown_one_is_the_users(run, tmp_path):
    (tmp_path / "exercise.toml").write_text("format = ")
    broken = run("grade", "nn.py", "--exercise", ".", "--format", "json", text=PLAIN)
    assert (broken.returncode, json.loads(broken.stdout)["status"]) == (3, "grader_error")
    unknown = run("grade", "nn.py", "--exercise", "percepton")
    assert unknown.returncode == 2
    assert "perceptron" in unknown.stderr


def test_one_run_writes_several_outputs(run, tmp_path):
    done = run(
        "grade", "nn.py", "--format", "json", "--output", "out/r.json", "--format", "text", "--seed", "7", text=PLAIN
    )
    assert "100 / 100" in done.stdout
    assert json.loads((tmp_path / "out/r.json").read_text())["seed"] == 7


def test_a_report_never_replaces_the_work(run, tmp_path):
    assert run("grade", ".", "--output", "nn.py", text=PLAIN).returncode == 2
    assert (tmp_path / "nn.py").read_text() == PLAIN


def test_start_writes_the_starter_and_never_overwrites(run, tmp_path):
    assert run("start").returncode == 0
    assert "This is the starter." in run("grade", "nn.py").stdout
    assert run("start", text=PLAIN).returncode == 2
    assert (tmp_path / "nn.py").read_text() == PLAIN


def test_text_survives_a_console_that_is_not_unicode(run):
    done = run("grade", "nn.py", text=WRONG["score_without_bias"].text, PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(no_colour, coloured):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    subprocess.run([*COMMAND, "grade", ROOT / "reference/nn.py"], stdout=theirs, env=environment, check=True)
    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    os.close(ours)
    os.close(theirs)


def test_watch_grades_each_save_and_says_what_changed(tmp_path):
    path = tmp_path / "nn.py"
    path.write_text(WRONG["tie_goes_to_zero"].text)
    command = [*COMMAND, "grade", path, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watcher:

        def until_waiting():
            said = ""
            while (line := watcher.stdout.readline()) and "Watching" not in line:
                said += line
            return said

        assert "not passed yet" in until_waiting()
        path.write_text(PLAIN)
        said = until_waiting()
        watcher.send_signal(signal.SIGINT)
    assert "to 100. You fixed" in said
    assert "Fixed: A score of exactly zero gives 0." in said
    assert watcher.returncode == 0


def test_the_hands_on_script_passes_on_the_reference():
    done = subprocess.run(
        [sys.executable, "-B", ROOT / "reference/perceptron_checks.py"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "All three checks passed.")


def test_the_readme_shows_what_the_demo_prints(run):
    printed = run("grade", ROOT / "submissions/wrong/bias_overwritten.py", PYTHONUTF8="1").stdout
    # With another NumPy than the exercise names, a note about that comes between the score and the rest.
    score, rest = printed.partition("\n")[0], printed[printed.index("loading 5/5") :]
    shown = (ROOT / "README.md").read_text(encoding="utf-8").partition("$ make demo\n")[2].partition("```")[0]
    assert shown.startswith(score) and shown.endswith(rest)
