"""Known mistakes are named and located, and each bug gives one diagnosis."""

import json
import re
import subprocess
import sys
from unittest.mock import patch

import pytest

from tests.corpus import PLAIN, WRONG, edited
from tests.diagnosis.styles import BUGS, is_in_function

TIE = ("z) >= 0", "z) > 0")
THRESHOLD = ("z) >= 0", "z) >= 0.5")
NO_BIAS = ("self.w) + self.b", "self.w)")
MIRRORED = ("np.exp(-z)", "np.exp(z)")
REVERSED = ("int(target) - self.predict_one(x)", "self.predict_one(x) - int(target)")
BIAS_STAYS = ("self.b = self.b + lr * miss", "pass")
NO_RATE = ("self.w + lr * miss * x", "self.w + miss * x")
NO_RETURN = ("return miss", "return None")
ROWS = ("columns, axis=-1", "columns")


def found(report):
    return [(diagnosis.mistake, diagnosis.line) for diagnosis in report.diagnoses]


@pytest.mark.parametrize("name", WRONG)
def test_one_bug_gives_one_diagnosis_with_its_name_and_line(grade, name):
    report = grade(WRONG[name].text)
    [diagnosis] = report.diagnoses
    assert diagnosis.mistake == WRONG[name].mistake
    assert diagnosis.line in WRONG[name].lines
    assert diagnosis.hint
    assert set(diagnosis.checks) == {check.id for check in report.checks if check.status != "passed"}
    assert diagnosis.points_lost == 100 - report.score


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([REVERSED, TIE], [("tie_goes_to_zero", 7), ("error_reversed", 45)]),
        ([THRESHOLD, BIAS_STAYS], [("threshold_not_zero", 7), ("bias_never_updated", 47)]),
        ([NO_BIAS, REVERSED], [("score_without_bias", 31), ("error_reversed", 45)]),
        ([NO_RATE, NO_RETURN], [("weights_step_without_rate", 46), ("returns_no_error", 48)]),
        ([NO_RATE, BIAS_STAYS], [("weights_step_without_rate", 46), ("bias_never_updated", 47)]),
        (
            [ROWS, BIAS_STAYS, MIRRORED, NO_BIAS],
            [
                ("score_without_bias", 31),
                ("sigmoid_lost_minus", 13),
                ("bias_never_updated", 47),
                ("layer_transposed", 57),
            ],
        ),
    ],
)
def test_independent_bugs_give_a_diagnosis_each_in_the_lessons_order(grade, edits, expected):
    assert found(grade(edited(*edits))) == expected


def test_a_bug_that_fits_no_known_mistake_is_described(grade):
    [diagnosis] = grade(edited(("self.b + lr * miss", "self.b + lr * miss * 3"))).diagnoses
    assert (diagnosis.mistake, diagnosis.line) == (None, 47)
    assert "w is right; b is wrong" in diagnosis.message


def test_a_missing_statement_gets_its_function_and_no_line(grade):
    [diagnosis] = grade(edited(("        self.b = self.b + lr * miss\n", ""))).diagnoses
    assert (diagnosis.mistake, diagnosis.function, diagnosis.line) == (
        "bias_never_updated",
        "Neuron.perceptron_update",
        None,
    )
    assert "w is right; b did not change" in diagnosis.message


def test_bugs_in_other_styles_are_located(grade):
    firsts = [(bug, grade(bug.text).diagnoses[0]) for bug in BUGS]
    given = [diagnosis.line in bug.lines for bug, diagnosis in firsts if diagnosis.line]
    assert sum(is_in_function(*pair) for pair in firsts) >= 0.95 * len(BUGS)
    assert sum(given) >= 0.85 * len(BUGS)
    assert sum(given) >= 0.95 * len(given)


def test_the_arithmetic_is_worked_by_hand(grade):
    [diagnosis] = grade(edited(("int(self.forward(x))", "int(self.linear(x) > 0)"))).diagnoses
    assert diagnosis.worked == "z = 2·1 + (-1)·1 - 1 = 0, so the class is 1"


def test_a_clean_epoch_on_xor_is_explained_by_the_proof(grade):
    text = edited(
        ("self.b = float(bias)", "self.b, self.seen = float(bias), {}"),
        ("return int(self.forward(x))", "return self.seen.get(tuple(x), int(self.forward(x)))"),
        ("return miss", "self.seen[tuple(x)] = target\n        return miss"),
    )
    report = grade(text)
    assert next(group for group in report.groups if group.id == "xor_wall").points == 0
    assert any("w1 + w2 + 2b >= 0" in diagnosis.message for diagnosis in report.diagnoses)


def test_a_demo_that_trips_over_the_bug_is_folded_beneath_it(grade):
    [diagnosis] = grade(edited(NO_BIAS) + "assert Neuron(1, weights=[0], bias=1).linear([0]) == 1\n").diagnoses
    assert diagnosis.mistake == "score_without_bias"
    assert "loads" in diagnosis.checks


def test_a_bug_in_a_helper_module_is_found_there(grade):
    text = edited(("return 1 / (1 + np.exp(-z))", "return squash(z)"), ("as np\n", "as np\nfrom tools import squash\n"))
    [diagnosis] = grade(text, tools="import numpy as np\ndef squash(z):\n    return 1 / (1 + np.exp(z))\n").diagnoses
    assert (diagnosis.mistake, diagnosis.file, diagnosis.function, diagnosis.line) == (
        "sigmoid_lost_minus",
        "tools.py",
        "squash",
        3,
    )


@pytest.mark.parametrize("stop", ["while True: pass", "__import__('time').sleep(99)", "__import__('os')._exit(0)"])
def test_the_line_that_hangs_or_crashes_is_found(grade, stop):
    assert found(grade(edited(("return 1 / (1 + np.exp(-z))", stop)))) == [(None, 13)]


def test_advice_costs_no_points(grade):
    report = grade(edited(("np.array(weights,", "np.asarray(weights,"), ("self.w = self.w + lr", "self.w += lr")))
    assert report.score == 100
    assert {advice.id for advice in report.advice} == {"leaves_the_callers_arrays_alone", "sigmoid_does_not_overflow"}


def test_no_score_depends_on_diagnosis(grade):
    whole = grade(edited(TIE))
    with patch("grader.diagnosis.causes.Inquiry.causes", side_effect=RuntimeError):
        bare = grade(edited(TIE))
    assert (bare.checks, bare.diagnoses) == (whole.checks, ())
    assert "does not affect the score" in bare.notes[0]


RUN_EXAMPLES = """
import json, sys, warnings
warnings.simplefilter("ignore")
for example in json.load(sys.stdin):
    try:
        exec(example, {})
    except Exception as error:
        print("raised", type(error).__name__)
    print("end")
"""


def run_examples(folder, text, examples):
    (folder / "nn.py").write_text(text)
    command = [sys.executable, "-B", "-c", RUN_EXAMPLES]
    done = subprocess.run(command, input=json.dumps(examples), cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.split("end\n")[:-1]


def numbers(text):
    text = re.sub(r"np\.\w+", "", text).replace("True", "1").replace("False", "0")
    return [float(number) for number in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text)]


def test_each_example_runs_prints_what_it_says_for_right_code_and_shows_the_bug(grade, tmp_path):
    examples = set()
    for name in ("tie_goes_to_zero", "error_reversed", "activation_ignored", "layer_reshaped", "batch_collapses"):
        report = grade(WRONG[name].text)
        example = [report.diagnoses[0].example]
        assert run_examples(tmp_path, WRONG[name].text, example) != run_examples(tmp_path, PLAIN, example)
        examples |= {check.call for check in report.checks if check.call}
    examples = sorted(examples | {check.call for check in grade("").checks if check.call})
    assert len(examples) > 50
    for example, printed in zip(examples, run_examples(tmp_path, PLAIN, examples), strict=True):
        if "should raise ValueError" in example:
            assert printed == "raised ValueError\n", example
        else:
            assert "raised" not in printed, example
            if promised := re.findall(r"# should be (.*)", example):
                assert numbers(printed) == pytest.approx(numbers(" ".join(promised)), abs=0.01), example
