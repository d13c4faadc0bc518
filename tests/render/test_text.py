import pytest

from grader.render.text import render
from tests.corpus import UNRULY, WRONG


@pytest.mark.parametrize("name", WRONG)
def test_one_bug_fits_one_screen(grade, name):
    lines = render(grade(WRONG[name].text)).splitlines()
    assert sum(max(1, -(-len(line) // 80)) for line in lines) <= 24


def test_verbose_shows_every_check_and_what_was_printed(grade):
    report = grade(WRONG["error_reversed"].text + "print('hello')\n")
    words = " ".join(render(report, verbose=True).split())
    assert all(check.title in words for check in report.checks)
    assert "| hello" in words


def test_only_our_own_escape_codes_reach_a_terminal(grade):
    report = grade(UNRULY["sigmoid_raises_surrogate"].text.replace("\\x00", "\\x1b[2J") + "print('\\x1b[2J')\n")
    assert "\x1b" not in render(report, verbose=True)
    assert "\x1b[2J" not in render(report, verbose=True, colour=True)
