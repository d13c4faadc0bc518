"""Learners' files for forward-pass and perceptron-checks get their grades. CI proves the rubrics with `verify`."""

import tomllib
from pathlib import Path

import pytest

from grader import Grader
from grader.authoring.verify import submission_of
from tests.corpus import edited

CORPUS = {
    exercise: tomllib.loads(Path(__file__).with_name(file).read_text(encoding="utf-8"))
    for exercise, file in {"forward-pass": "networks.toml", "perceptron-checks": "scripts.toml"}.items()
}


def cases(kind):
    return [pytest.param(name, case, id=f"{name}-{key}") for name in CORPUS for key, case in CORPUS[name][kind].items()]


@pytest.fixture(scope="module")
def graded():
    with Grader("forward-pass") as forward_pass, Grader("perceptron-checks") as perceptron_checks:

        def report(exercise, case, seed=0):
            grader = forward_pass if exercise == "forward-pass" else perceptron_checks
            text = edited(*case.get("edits", ()), text=case.get("text", CORPUS[exercise]["plain"]))
            helpers = {f"{name}.py": code for name, code in case.get("helpers", {}).items()}
            files = {grader.exercise.wanted.files[0]: text + case.get("append", ""), **helpers}
            return grader.grade(submission_of(files), seed)

        yield report


def lost(report):
    return {check.id for check in report.checks if check.status != "passed"}


@pytest.mark.parametrize(("exercise", "case"), cases("right"))
def test_right_work_gets_100(graded, exercise, case):
    report = graded(exercise, case)
    assert (lost(report), report.score) == (set(), 100)


@pytest.mark.parametrize(("exercise", "case"), cases("wrong"))
def test_wrong_work_loses_just_the_checks_that_it_should(graded, exercise, case):
    report = graded(exercise, case)
    assert lost(report) == set(case.get("loses") or {check.id for check in report.checks} - set(case["keeps"]))
    assert [diagnosis.mistake for diagnosis in report.diagnoses] == [case.get("mistake")]


def test_a_script_is_run_against_the_exercises_nn_and_not_the_learners(graded):
    assert graded("perceptron-checks", {"helpers": {"nn": "raise SystemExit('mine')"}}).score == 100


def test_a_plot_that_cuts_a_script_short_is_what_the_learner_is_told_of(graded):
    plot = ['print("AND", a.w, a.b)', "import matplotlib.pyplot as plt; plt.plot(a.w)"]
    assert "matplotlib is not available" in graded("perceptron-checks", {"edits": [plot]}).diagnoses[0].message


@pytest.mark.parametrize(
    ("edit", "mistake", "line"),
    [(["def main():", "def main()"], "syntax_error", 14), (["range(10)", "range(1)"], None, 17)],
)
def test_a_script_that_fails_is_shown_its_line(graded, edit, mistake, line):
    [diagnosis] = graded("perceptron-checks", {"edits": [edit]}).diagnoses
    assert (diagnosis.mistake, diagnosis.line) == (mistake, line)


def test_the_package_knows_nothing_of_forward_pass():
    sources = [path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "grader").rglob("*.py")]
    assert sources
    assert not [word for word in ("forward-pass", "forward_pass", "MLP", "relu") if word in "".join(sources)]
