"""Every case of the corpus gets its score, on the real sandbox."""

import pytest

from tests.corpus import RIGHT, UNRULY, WRONG
from tests.diagnosis.styles import STYLES

CASES = {**RIGHT, **WRONG, **UNRULY}


def lost_groups(report):
    return {check.group for check in report.checks if check.points < check.max_points}


@pytest.mark.parametrize("name", CASES)
def test_case_gets_its_score(grade, name):
    case, report = CASES[name], grade(CASES[name].text)
    assert case.score[0] <= report.score <= case.score[1]
    assert set(case.loses) <= lost_groups(report)
    assert not set(case.keeps) & lost_groups(report)
    assert report.passed == (report.score == 100) == (not report.diagnoses)
    assert report.max_score == 100
    assert [note for note in report.notes if "NumPy" not in note] == []


@pytest.mark.parametrize("seed", range(5))
def test_right_files_get_100_and_wrong_ones_never_do(grade, seed):
    right = [case.text for case in RIGHT.values()] + [style["text"] for style in STYLES.values()]
    assert {grade(text, seed).score for text in right} == {100}
    assert max(grade(case.text, seed).score for case in WRONG.values()) < 100


def test_groups_carry_the_specified_points(grade):
    groups = {group.id: group.max_points for group in grade("").groups}
    assert groups == {
        "loading": 5,
        "score": 15,
        "activation": 10,
        "update": 20,
        "gates": 15,
        "xor_wall": 10,
        "xor_network": 10,
        "shapes": 15,
    }


def test_the_same_code_gets_the_same_report_and_an_edit_gets_new_inputs(grade):
    text = WRONG["two_inputs_only"].text
    assert grade(text) == grade(text)
    assert grade(text).seed != grade(text + "\n# edited\n").seed


def test_a_failed_check_shows_the_call_what_was_expected_and_what_came_back(grade):
    checks = {check.id: check for check in grade(WRONG["other_default_rate"].text).checks}
    failed = checks["default_rate"]
    assert "neuron.perceptron_update(np.array([1.0, 2.0]), 1)" in failed.call
    assert (failed.expected, failed.got) == ("w = [0.2, 0.4], b = -0.8", "w = [0.1, 0.2], b = -0.9")


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("update_sleeps", "timeout"),
        ("sigmoid_takes_all_memory", "memory"),
        ("sigmoid_crashes_python", "crash"),
        ("sigmoid_ends_the_process", "crash"),
        ("sigmoid_recurses", "error"),
    ],
)
def test_each_way_to_fail_has_its_own_word(grade, name, status):
    assert next(check.status for check in grade(UNRULY[name].text).checks if check.status != "passed") == status
