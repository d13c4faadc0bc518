"""An author's error names its file, its check and the fix, and gives no learner a score."""

import json

import pytest


def extra(body="yield case(numbers=[1])", options="", probe="median", arguments="rng", title='"""Extra."""'):
    return f'\n@check("{probe}", points=1{options})\ndef extra({arguments}):\n    {title}\n    {body}\n'


AT_LOAD = [
    ("exercise.toml", "tolerence = 1", "Did you mean 'tolerance'?"),
    ("exercise.toml", "[limits]\npackages = []", "move it above the first [table]"),
    ("exercise.toml", 'data = "rows.csv"', "put it in [brackets]"),
    ("exercise.toml", "pass_mark = 70", "lower it to 10 or less"),
    ("probes.py", "def median(stats): pass", "probe median: it is defined twice"),
    ("probes.py", "return 1", "line 11: this return is outside its probe"),
    ("rubric.py", "oops(", "line 30: SyntaxError"),
    ("rubric.py", extra(probe="medain"), "check extra: probes.py has no function 'medain'"),
    ("rubric.py", extra(title=""), "check extra: give it a docstring"),
    ("rubric.py", extra(arguments=""), "check extra: it is given a random generator; write `def extra(rng):`"),
    ("rubric.py", extra(options=', group="more"'), "check extra: add its group 'more' to [groups]"),
    ("rubric.py", extra(options=', hidden="no"'), "check extra: write hidden=True or hidden=False"),
    ("rubric.py", extra(options=", needs=[leaves_the_list_alone]"), "check extra: a visible check cannot need"),
    ("rubric.py", extra(options=", judge=lambda seen: None"), "have it take (seen, numbers)"),
    ("rubric.py", extra(options=", worked=lambda: None"), "have it take (numbers)"),
    ("rubric.py", extra("yield case(numbers=[1])\n    case(numbers=[2]).gives(2)"), "line 35: this case would never"),
    ("rubric.py", 'def extra(rng):\n    """Extra."""\n    yield case(numbers=[1])', "put @check(...) above it"),
    ("mistakes.py", ("not_sorted = ", ""), "a mistake has no id"),
    ("mistakes.py", ('"sorted(numbers)"', '"middle"'), "mistake not_sorted: 'middle' occurs 4 times"),
    ("mistakes.py", ('"numbers"},', '"numbers"}, says="(",'), "mistake not_sorted: says= is a regular expression"),
    ("mistakes.py", ('    "The numbers are taken in the order given.",\n', ""), "a title and a hint"),
]
IN_THE_KEY = [
    ("rubric.py", extra("yield case(nums=[1])"), "check extra: a case gives (nums)"),
    ("rubric.py", extra("yield case(numbers=[1]).gives(2)"), "the case pins 2, and the reference gives 1"),
    ("rubric.py", extra("yield case(numbers=[])"), "expect it with .raises(ValueError)"),
    ("rubric.py", extra("yield case(numbers=range(3))"), "check extra: an input is not plain data"),
    ("rubric.py", extra("yield case(numbers=[1 / 0])"), "line 34, check extra: ZeroDivisionError"),
    ("rubric.py", extra(options=", judge=lambda seen, numbers: True"), "its judge must return what is wrong"),
    ("probes.py", "import numpy", "lists under `packages`"),
    ("reference/stats.py", "input()", "line 9: the reference does not load"),
]


@pytest.mark.parametrize(("file", "change", "words"), AT_LOAD, ids=[words for *_, words in AT_LOAD])
def test_an_error_that_shows_in_the_text_is_refused_at_load(cli, median, file, change, words):
    median(file, change)
    result = cli("exercise", "show", "median", "--handout")
    assert result.exit_code == 3
    assert f"median/{file}" in result.stderr
    assert words in result.stderr


@pytest.mark.parametrize(("file", "change", "words"), [AT_LOAD[0], *IN_THE_KEY], ids=lambda value: str(value)[-30:])
def test_an_authors_error_is_never_a_learners_score(cli, median, file, change, words):
    median(file, change)
    result = cli("grade", "median/alternatives/from_both_ends.py", "--exercise", "median", "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["status"], report["score"]) == (3, "grader_error", None)
    assert f"median/{file}" in report["message"]
    assert words in report["message"]


def test_an_array_needs_numpy_among_the_packages(cli, median):
    median("rubric.py", ("import case", "import array, case"))
    assert 'add "numpy" to `packages`' in cli("exercise", "show", "median").stderr


def test_cases_in_a_list_or_from_a_helper_are_not_taken_for_unused(cli, median):
    helper = "\ndef short(rng):\n    yield case(numbers=[1])\n"
    median("rubric.py", helper, extra("return [\n        case(numbers=[2]),\n        *short(rng),\n    ]"))
    assert "[extra, 2 cases]" in cli("exercise", "show", "median").output
