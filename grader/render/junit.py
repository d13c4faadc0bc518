"""JUnit XML, as GitLab and Jenkins read it: a suite for each submission, and a test case for each check."""

from collections import Counter
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.render import words
from grader.report import CheckResult, Report, printable


def render(report: Report) -> str:
    return render_all({report.exercise: report})


def render_all(reports: Mapping[str, Report]) -> str:
    """`reports` is keyed by what to call each suite."""
    root = Element("testsuites")
    root.extend([_suite(name, report) for name, report in reports.items()])
    _tally(root)
    indent(root)
    # Pure ASCII, so the declaration holds however the text is saved.
    body = printable(tostring(root, encoding="unicode")).encode("ascii", "xmlcharrefreplace").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _suite(name: str, report: Report) -> Element:
    suite = Element("testsuite", name=name)
    properties = SubElement(suite, "properties")
    for key, value in (("score", report.score), ("max_score", report.max_score)):
        if value is not None:
            SubElement(properties, "property", name=key, value=words.number(value))
    if report.score is None:
        case = SubElement(suite, "testcase", classname=name, name="The submission can be graded")
        SubElement(case, "error", type=report.status, message=words.verdict(report)).text = report.message
    else:
        titles = Counter((check.group, check.title) for check in report.checks)
        for check in report.checks:
            # Of cases with one name, GitLab keeps only the first.
            title = check.title if titles[check.group, check.title] == 1 else f"{check.title} ({check.id})"
            case = SubElement(suite, "testcase", classname=f"{name}.{check.group}", name=title)
            if report.files:
                case.set("file", report.files[0].origin)
            if check.status != "passed":
                _explain(case, check, report)
    if report.output:
        SubElement(suite, "system-out").text = report.output
    _tally(suite)
    return suite


def _explain(case: Element, check: CheckResult, report: Report) -> None:
    causes = [cause for cause in report.diagnoses if check.id in cause.checks]
    tag = {"failed": "failure", "skipped": "skipped"}.get(check.status, "error")
    message = causes[0].title if causes else words.clip(check.message, 200)
    SubElement(case, tag, type=check.status, message=message).text = words.paragraphs(
        words.failure(check),
        *(words.paragraphs(f"Cause: {cause.title}\n{report.place(cause)}", words.explain(cause)) for cause in causes),
    )


def _tally(element: Element) -> None:
    for total, tag in (
        ("tests", "testcase"),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ):
        element.set(total, str(len(element.findall(f".//{tag}"))))
