import os
import shutil
import signal

import pytest
from hypothesis import settings

from grader import Grader
from tests.corpus import submission

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skipped test is a failed one."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def grader():
    with Grader("perceptron") as warm:
        yield warm


@pytest.fixture
def grade(grader):
    """Grades the text of an nn.py, with helper modules by name."""

    def graded(text, seed=None, **helpers):
        report = grader.grade(submission(text, **helpers), seed)
        assert report.status == "graded", report.message
        return report

    return graded


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()
