"""Feedback as one self-contained page: no script, no style attribute and nothing from another host.

A batch renders a page for each learner, and most figures and rubric rows repeat across a class, so those
are rendered once and remembered.
"""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from textwrap import dedent
from typing import NamedTuple

from markupsafe import Markup, escape

from grader.render import plot, words
from grader.render.templating import environment, stylesheet
from grader.report import CheckResult, Figure, Finding, GradedFile, GroupResult, Report

_CONTEXT_LINES = 3


class Block(NamedTuple):
    """Consecutive lines of a file, or of one notebook cell."""

    cell: int | None
    start: int
    items: Markup


def render(report: Report) -> str:
    return str(_macro("page.html", "page")(report, words.headline(report), stylesheet(), fragment(report)))


def fragment(report: Report) -> Markup:
    """The feedback alone, for a page that has its own `<h1>` and includes base.css."""
    checks: dict[str, list[CheckResult]] = {}
    for check in report.checks:
        checks.setdefault(check.group, []).append(check)
    return _macro("feedback.html", "feedback")(
        report,
        verdict=words.verdict(report),
        excerpt=lambda finding: _excerpt(report, finding),
        listing=lambda file: _listing(report, file),
        broken=lambda ids: [check for check in report.checks if check.id in ids],
        figures=Markup("".join(_figure(figure.model_dump_json()) for figure in report.figures)),
        groups=Markup("".join(_group(group, *checks.get(group.id, ())) for group in report.groups)),
    )


@cache
def _macro(template: str, name: str) -> Callable[..., Markup]:
    module = environment().get_template(template, globals={"outcomes": words.OUTCOMES, "plot": plot}).module
    macro: Callable[..., Markup] = getattr(module, name)
    return macro


@lru_cache(maxsize=256)
def _figure(dumped: str) -> Markup:
    """Keyed by JSON, which is several times quicker to make than nested models are to hash and compare."""
    figure = Figure.model_validate_json(dumped)
    return _macro("figure.html", "draw")(figure, plot.lay_out(figure))


@lru_cache(maxsize=512)
def _group(group: GroupResult, *checks: CheckResult) -> Markup:
    return _macro("feedback.html", "group")(group, Markup("".join(map(_check, checks))))


@lru_cache(maxsize=1024)
def _check(check: CheckResult) -> Markup:
    return _macro("feedback.html", "row")(check)


def _cells(file: GradedFile) -> Iterator[tuple[int | None, int, list[str]]]:
    """Each cell's number, first line and escaped lines. A plain file is one cell with no number."""
    lines = str(escape(file.text)).removesuffix("\n").split("\n")
    cells = file.cells or ((None, 1),)
    ends = [first - 1 for _, first in cells[1:]] + [len(lines)]
    for (cell, first), end in zip(cells, ends, strict=True):
        yield cell, first, lines[first - 1 : end]


def _items(lines: list[str], marked: dict[int, str]) -> Markup:
    """List items from escaped lines. `marked` gives, by index, the markup that follows a marked line."""
    items = [
        f'<li class="marked"><mark>{line}</mark>{marked[index]}' if index in marked else f"<li>{line}"
        for index, line in enumerate(lines)
    ]
    return Markup("".join(items))


def _excerpt(report: Report, finding: Finding) -> Block | None:
    file = report.file_of(finding)
    if file is None or finding.line is None:
        return None
    for cell, first, lines in _cells(file):
        if 0 <= (index := finding.line - first) < len(lines):
            start = max(0, index - _CONTEXT_LINES)
            near = dedent("\n".join(lines[start : index + _CONTEXT_LINES])).split("\n")
            return Block(cell, start + 1, _items(near, {index - start: ""}))
    return None


def _listing(report: Report, file: GradedFile) -> list[Block]:
    notes: dict[int, str] = {}
    for kind, findings in (("Fix", report.diagnoses), ("Advice", report.advice)):
        for order, finding in enumerate(findings, 1):
            if finding.line and finding.file == file.origin:
                note = _macro("feedback.html", "margin_note")(kind, order, finding.title)
                notes[finding.line] = notes.get(finding.line, "") + str(note)
    return [
        Block(cell, 1, _items(lines, {line - first: note for line, note in notes.items()}))
        for cell, first, lines in _cells(file)
    ]
