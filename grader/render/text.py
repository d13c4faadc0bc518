"""The terminal's view. A file with one bug fits one screen; `verbose` shows everything."""

import textwrap
from collections.abc import Iterator

import click

from grader.render.words import OUTCOMES, clip, counted, headline, number
from grader.report import CheckResult, Diagnosis, Finding, Report

WIDTH = 80
MOST_DIAGNOSES = 3


def render(report: Report, *, verbose: bool = False, colour: bool = False) -> str:
    text = "\n".join(_lines(report, verbose)) + "\n"
    # A report's own text holds no escape codes, so all that this removes is ours.
    return text if colour else click.unstyle(text)


def _wrapped(text: str, first: str = "", rest: str | None = None) -> Iterator[str]:
    rest = " " * len(first) if rest is None else rest
    for paragraph in text.splitlines():
        yield from textwrap.wrap(paragraph, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
        first = rest


def _code(text: str, indent: str) -> Iterator[str]:
    return (click.style(indent + line, fg="cyan") for line in text.splitlines())


def _lines(report: Report, verbose: bool) -> Iterator[str]:
    graded = f"{', '.join(file.origin for file in report.files)}: " if report.files else ""
    result = click.style(headline(report), bold=True, fg="green" if report.passed else "red")
    yield f"{graded}{result}"
    for note in (report.message, *report.notes):
        yield from _wrapped(note)
    if report.status != "graded":
        return
    yield from _groups(report)
    shown = report.diagnoses if verbose else report.diagnoses[:MOST_DIAGNOSES]
    for order, diagnosis in enumerate(shown, 1):
        yield ""
        yield from _diagnosis(report, diagnosis, order)
    if verbose:
        yield from _everything(report)
        return
    explained = {name for diagnosis in report.diagnoses for name in diagnosis.checks}
    for check in report.checks:
        if check.status != "passed" and check.id not in explained:
            yield from _check(check)
    if len(shown) < len(report.diagnoses):
        yield f"\nAnd {len(report.diagnoses) - len(shown)} more: see them with --verbose."
    elif not report.diagnoses:
        yield from _advice(report)


def _groups(report: Report) -> Iterator[str]:
    line = ""
    for group in report.groups:
        if group.max_points:
            cell = f"{group.id} {number(group.points)}/{number(group.max_points)}"
            if len(click.unstyle(line) + cell) > WIDTH:
                yield line.rstrip()
                line = ""
            line += click.style(cell, fg="green" if group.points == group.max_points else "red") + "   "
    yield line.rstrip()


def _finding(report: Report, finding: Finding, label: str) -> Iterator[str]:
    yield from (click.style(line, bold=True) for line in _wrapped(finding.title, label, "   "))
    if place := report.place(finding):
        yield f"   {place}"
    if finding.line and (file := report.file_of(finding)):
        source = file.text.split("\n")[finding.line - 1 : finding.line]
        yield from (click.style(f"   > {clip(line.strip(), WIDTH - 5)}", fg="yellow") for line in source)
    yield from _wrapped(finding.message, "   ")


def _diagnosis(report: Report, diagnosis: Diagnosis, order: int) -> Iterator[str]:
    yield from _finding(report, diagnosis, f"{order}. ")
    if diagnosis.hint:
        yield from _wrapped(diagnosis.hint, "   Hint: ", "   ")
    if diagnosis.example:
        yield "   Run it yourself:"
        yield from _code(diagnosis.example, "       ")
    if diagnosis.worked:
        yield from _wrapped(diagnosis.worked, "   By hand: ")
    cost = f"{counted(diagnosis.points_lost, 'point')}, in {counted(len(diagnosis.checks), 'check')}"
    yield click.style(f"   It costs {cost}. --verbose shows each{', and advice' * bool(report.advice)}.", dim=True)


def _advice(report: Report) -> Iterator[str]:
    for advice in report.advice:
        yield ""
        yield from _finding(report, advice, "Advice, at no cost: ")
        yield from _wrapped(advice.hint, "   ")


def _check(check: CheckResult) -> Iterator[str]:
    passed = check.status == "passed"
    mark = f"  {'ok' if passed else 'NO'} {number(check.points)}/{number(check.max_points)}".ljust(15)
    title = check.title if passed or check.status == "failed" else f"{check.title} ({OUTCOMES[check.status]})"
    yield from (click.style(line, fg=None if passed else "red") for line in _wrapped(title, mark))
    indent = " " * len(mark)
    yield from _wrapped(check.message, indent)
    yield from _code(check.call or "", indent + "    ")
    for label, value in (("Expected: ", check.expected), ("Got:      ", check.got)):
        yield from _wrapped(value or "", indent + label)


def _everything(report: Report) -> Iterator[str]:
    yield from _advice(report)
    for group in report.groups:
        yield click.style(f"\n{group.title}: {number(group.points)}/{number(group.max_points)}", bold=True)
        for check in report.checks:
            if check.group == group.id:
                yield from _check(check)
    if report.output:
        yield click.style("\nYour file printed:", bold=True)
        yield from (f"  | {line}" for line in report.output.splitlines())
    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    yield click.style(f"\n{report.exercise}, seed {report.seed}, sandbox {report.sandbox}; {versions}", dim=True)
