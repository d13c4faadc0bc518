"""`grader exercise new`, `list` and `show`."""

import json
from pathlib import Path

import pytest

from grader import grade
from grader.exercise import builtin_names, load_exercise


def test_a_new_exercise_grades_and_is_sound(cli, median):
    assert cli("grade", "median/reference/stats.py", "--exercise", "median").exit_code == 0
    starter = cli("grade", "median/starter/stats.py", "--exercise", "median", "--format", "json")
    assert (starter.exit_code, json.loads(starter.stdout)["score"]) == (1, 0)
    assert cli("exercise", "verify", "--strict", "median").output.endswith("median is sound.\n")


@pytest.mark.parametrize("name", builtin_names())
def test_a_copy_of_a_built_in_exercise_stands_alone(cli, name):
    assert cli("exercise", "new", "My Copy", "--from", name).exit_code == 0
    copy = load_exercise("My Copy")
    assert not [path for path in (*copy.manifest.reference, *copy.manifest.data) if ".." in path]
    report = grade("My Copy/reference", "My Copy")
    assert (report.exercise, report.score) == ("my-copy", 100)


def test_new_writes_over_nothing(cli, median):
    median("rubric.py", "# mine")
    assert cli("exercise", "new", "median").exit_code == 2
    assert Path("median/rubric.py").read_text().endswith("# mine")


def test_list_names_the_built_in_exercises(cli):
    assert cli("exercise", "list", "--names").output.split() == ["forward-pass", "perceptron", "perceptron-checks"]
    assert "Forward propagation (nn.py)" in cli("exercise", "list").output


def test_show_prints_each_check_and_its_points(cli, median):
    shown = cli("exercise", "show", "median").output
    assert "4  The median of an odd number of values is the middle one. [odd_length, 2 cases]" in shown
    assert "2  The list is left as it was. [leaves_the_list_alone, hidden]" in shown
    assert cli("exercise", "show", "median", "--handout").output.startswith("# The median")
