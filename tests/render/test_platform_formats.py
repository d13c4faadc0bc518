"""The files that other systems read, each read back by a parser that is not ours."""

import json
import re

import junitparser
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from grader.render import classroom50, junit, markdown, render
from grader.report import printable
from tests.render.reports import failing, ungraded

FRAGMENTS = [
    *"`*_[]<>&~|#!\\-+=\n\r\t\x00\x1b\ufffe é𝄞", "```", "~~~", "    ", "1.", "2)", "\n\n",
    "]]>", "</details>", "<img src=x>", "![a](b)", "[a]: b", "&amp;", "https://example.org",
    "www.example.org", "@someone", "a",
]  # fmt: skip
awkward_text = st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join)
seeded = settings(max_examples=150, derandomize=True, deadline=None)
GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def suites(xml):
    return list(junitparser.JUnitXml.fromstring(xml.encode()))


def test_junit_has_a_case_for_each_check_and_explains_in_the_text():
    [suite] = suites(render(failing(), "junit"))
    passed, failed = suite
    assert (suite.name, suite.tests, suite.failures, suite.errors) == ("steps", 2, 1, 0)
    assert (passed.classname, passed.name, passed.is_passed) == ("steps.step", "Either side", True)
    assert isinstance(failed.result[0], junitparser.Failure)
    assert "Cause: Zero gave 0.\nnn.py, line 5" in failed.result[0].text
    assert {p.name: p.value for p in suite.properties()} == {"score": "3", "max_score": "5"}


@seeded
@given(awkward_text)
@example("\x00\x1b[31m\x08\ud800\uffff")
def test_junit_is_read_back_whatever_the_learner_printed(text):
    [suite] = suites(junit.render_all({f"learner{text}": failing(f"<{text}>", origin=f"{text}.py")}))
    assert suite.child(junitparser.SystemOut).text == printable(f"<{text}>")
    assert printable(f"<{text}>") in list(suite)[1].result[0].text


def test_junit_keeps_checks_of_one_title_apart():
    report = failing()
    twins = [check.model_copy(update={"title": "Same"}) for check in report.checks]
    [suite] = suites(render(failing(checks=twins), "junit"))
    assert [case.name for case in suite] == ["Same (sides)", "Same (tie)"]


@pytest.mark.parametrize("status", ["rejected", "grader_error"])
def test_junit_shows_an_ungraded_submission_as_an_error(status):
    [suite] = suites(render(ungraded(status), "junit"))
    [[error]] = [case.result for case in suite]
    assert (suite.errors, error.type, error.text) == (1, status, "No nn.py was found.")


def structure(text):
    """The parsed document, without its words."""
    tokens = [part for token in GFM.parse(text) for part in (token, *(token.children or ()))]
    return [
        (token.type, token.content if token.type.startswith("html") else "")
        for token in tokens
        if token.type not in ("text", "code_inline")
    ]


@seeded
@given(awkward_text.filter(str.strip))
def test_learner_text_never_changes_the_markdown_structure(text):
    assert structure(render(failing(text, origin=text), "markdown")) == structure(render(failing(), "markdown"))


@seeded
@given(awkward_text.filter(str.strip))
def test_markdown_keeps_the_learners_words_and_puts_links_and_mentions_in_code(text):
    parts = GFM.parse(markdown.inline(text))[1].children
    assert "".join(part.content for part in parts).split() == printable(text).split()
    assert not any(re.search(r"@|://|www\.", part.content) for part in parts if part.type == "text")


def test_markdown_shows_the_change_from_the_base():
    text = markdown.render(failing(points=(3, 2)), base=failing(points=(4.5, 0.5)))
    assert "Change from the base: -1.5 (it had 4.5)." in text
    assert "| ✗ | The step | 3 / 5 | -1.5 |" in text
    assert "Change" not in markdown.render(failing(), base=ungraded("rejected"))


def test_gradescope_gets_the_score_and_only_plain_text():
    results = json.loads(render(failing("<b>bold</b>"), "gradescope"))
    assert results["score"] == 3
    assert [(test["name"], test["score"], test["max_score"], test["status"]) for test in results["tests"]] == [
        ("The step: Either side", 3, 3, "passed"),
        ("The step: The tie", 0, 2, "failed"),
    ]
    assert "1. <b>bold</b>\nnn.py, line 5" in results["output"]
    assert {results[key] for key in ("output_format", "test_output_format", "test_name_format")} == {"text"}


def test_gradescope_says_why_a_file_was_rejected_and_records_no_zero_for_our_failure():
    rejected, failed = (json.loads(render(ungraded(s), "gradescope")) for s in ("rejected", "grader_error"))
    assert rejected["score"] == 0
    assert "No nn.py was found." in rejected["output"]
    assert not {"score", "tests"} & failed.keys()


def test_prairielearn_gets_a_fraction():
    results = json.loads(render(failing(), "prairielearn"))
    assert (results["gradable"], results["score"]) == (True, 0.6)
    assert [(test["points"], test["max_points"]) for test in results["tests"]] == [(3, 3), (0, 2)]


@pytest.mark.parametrize(("status", "key"), [("rejected", "format_errors"), ("grader_error", "message")])
def test_prairielearn_charges_no_attempt_for_what_was_not_graded(status, key):
    results = json.loads(render(ungraded(status), "prairielearn"))
    assert results.keys() == {"gradable", key}
    assert results["gradable"] is False
    assert "No nn.py was found." in results[key]


def test_prairielearn_stays_within_a_megabyte():
    assert len(render(failing("𝄞" * 300_000), "prairielearn").encode()) < 1_000_000


def test_classroom50_takes_its_identity_from_the_runner():
    environ = {
        "CLASSROOM": "ml",
        "ASSIGNMENT": "a2",
        "ASSIGNMENT_TYPE": "group",
        "OWNER": "rvale",
        "SUBMISSION_TAG": "submit/1",
        "COMMIT_URL": "https://example.org/c",
        "RELEASE_URL": "https://example.org/r",
    }
    result = json.loads(classroom50.render(failing(), environ))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result.pop("datetime"))
    assert result == {
        "schema": "classroom50/result/v1",
        "classroom": "ml",
        "assignment": "a2",
        "assignment_type": "group",
        "owner": "rvale",
        "submission": "submit/1",
        "commit": "https://example.org/c",
        "release": "https://example.org/r",
        "review": "https://example.org/c",
        "score": 3,
        "max-score": 5,
        "tests": [
            {"test-name": "The step: Either side", "passed": True, "score": 3, "max-score": 3},
            {"test-name": "The step: The tie", "passed": False, "score": 0, "max-score": 2},
        ],
    }


@pytest.mark.parametrize(("points", "whole"), [((3, 2), (3, 5)), ((2.5, 0.5), (25, 30)), ((0.29, 1), (29, 129))])
def test_classroom50_scales_fractional_points_instead_of_rounding_them(points, whole):
    result = json.loads(render(failing(points=points), "classroom50"))
    assert repr((result["score"], result["max-score"])) == repr(whole)


def test_classroom50_gets_no_zero_for_our_failure():
    result = json.loads(render(failing(status="grader_error", score=None), "classroom50"))
    assert (result["max-score"], result["tests"]) == (0, [])
