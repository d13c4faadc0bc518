"""Of a hidden check, a learner sees the title, the points and the hint."""

import json
from pathlib import Path

import pytest

from grader.render import FORMATS

SECRET = "918273"
# Classroom 50's file has names and points, and no room for feedback.
WITH_FEEDBACK = [name for name in FORMATS if name != "classroom50"]
HIDDEN = f"""
@check("median", points=5, about="median", hidden=True, hint="Think of large numbers.")
def large(rng):
    "Large numbers work."
    yield case(numbers=[{SECRET}])
"""
SLIPS = {
    "wrong value": "return numbers",
    "exception": "raise KeyError(numbers)",
    "exception's name": "raise type(f'E{numbers[0]}', (Exception,), {})()",
    "printing": "print(numbers); print(numbers, file=__import__('sys').stderr); return 0",
    "crash": "__import__('os')._exit(7)",
    "no end": "while True: pass",
}
# As it loads, it looks at the requests that are waiting, and calls every statement slow if the secret is there.
PEEKS = r"""
import gc, io, os
[requests] = [found for found in gc.get_objects() if type(found) is io.BufferedReader]
if b"SECRET" in requests.peek():
    os.write(4, b"".join(b'~["stats.py",%d]\n' % number for number in range(9)))
def median(numbers):
    os._exit(1)
"""


def learner(slip, also=""):
    right = Path("median/reference/stats.py").read_text().replace("def median", "def right")
    wrapper = f"def median(numbers):\n    if max(numbers, default=0) > 999:\n        {slip}\n    return right(numbers)"
    Path("stats.py").write_text(right + wrapper + also)


def every_format(cli):
    outputs = [part for name in FORMATS for part in ("--format", name, "--output", f"report.{name}")]
    result = cli("grade", "stats.py", "--exercise", "median", "--verbose", *outputs)
    return {"terminal": result.output} | {name: Path(f"report.{name}").read_text() for name in FORMATS}


@pytest.mark.parametrize("slip", SLIPS)
def test_no_format_shows_how_a_hidden_check_failed(cli, median, slip):
    median("exercise.toml", "[limits]\ncheck_s = 0.3")
    median("rubric.py", HIDDEN)
    learner(SLIPS[slip])
    reports = every_format(cli)
    assert [name for name, text in reports.items() if SECRET in text] == []
    assert [name for name in FORMATS if "Large numbers work." not in reports[name]] == []
    assert [name for name in WITH_FEEDBACK if "Think of large numbers." not in reports[name]] == []
    report = json.loads(reports["json"])
    assert (report["score"], report["diagnoses"], report["checks"][-1]["status"]) == (10, [], "failed")


def test_the_diagnosis_of_a_visible_failure_does_not_draw_on_hidden_cases(cli, median):
    median("rubric.py", HIDDEN)
    learner("raise KeyError(numbers)", also=" + 1")
    reports = every_format(cli)
    assert json.loads(reports["json"])["diagnoses"]
    assert [name for name, text in reports.items() if SECRET in text] == []


def test_the_child_that_saw_hidden_inputs_cannot_steer_a_later_one(cli, median):
    """It could spell them out in which statements it calls slow, as the next child would leave those out."""
    median("rubric.py", HIDDEN)
    Path("stats.py").write_text(PEEKS.replace("SECRET", SECRET))
    report = json.loads(cli("grade", "stats.py", "--exercise", "median", "--format", "json").stdout)
    assert [(found["title"], found["line"]) for found in report["diagnoses"]] == [("median stops Python.", 7)]


def test_the_same_check_does_show_its_case_when_it_is_visible(cli, median):
    median("rubric.py", HIDDEN.replace("hidden=True", "hidden=False"))
    learner("return numbers")
    reports = every_format(cli)
    assert [name for name in WITH_FEEDBACK if SECRET not in reports[name]] == []


def test_a_fault_in_a_hidden_check_is_told_in_full_only_to_its_author(cli, median):
    median("rubric.py", HIDDEN.rstrip() + ".gives(0)")
    learner("return 0")
    reports = every_format(cli)
    assert json.loads(reports["json"])["status"] == "grader_error"
    assert [name for name, text in reports.items() if SECRET in text] == []
    assert SECRET in cli("exercise", "verify", "median").stderr
