"""`grader grade --watch`: grade again whenever the code changes, in the one warm sandbox."""

import time
from collections.abc import Callable
from pathlib import Path

import click

from grader.errors import Rejected
from grader.grading import Grader
from grader.intake import read_path
from grader.render.words import counted, number
from grader.report import Report

POLL_S = 0.1


def watch_path(grader: Grader, path: Path, seed: int | None, show: Callable[[Report], None]) -> Report:
    """The last report, once Ctrl-C is pressed."""
    state = _settled(grader, path, unlike=None)
    report = grader.grade_path(path, seed)
    show(report)
    try:
        while True:
            click.echo("\nWatching for the next save. Press Ctrl-C to stop.", err=True)
            state = _settled(grader, path, unlike=state)
            before, report = report, grader.grade_path(path, seed)
            click.echo("-" * 80, err=True)
            show(report)
            click.echo(f"\n{changes(before, report)}", err=True)
    except KeyboardInterrupt:
        return report


def _settled(grader: Grader, path: Path, unlike: str | None) -> str:
    """Wait for other code that reads the same twice: an editor may empty or remove a file while saving it."""
    last = None
    while True:
        started = time.monotonic()
        try:
            state = read_path(path, grader.exercise.wanted).digest
        except Rejected as rejection:
            state = str(rejection)
        if unlike is None or unlike != state == last:
            return state
        last = state
        # A large folder is read less often.
        time.sleep(max(POLL_S, 5 * (time.monotonic() - started)))


def changes(before: Report, after: Report) -> str:
    if before.score is None or after.score is None:
        return "There is no score to compare."
    was = {check.id: check.status == "passed" for check in before.checks}
    moved = [check for check in after.checks if was[check.id] != (check.status == "passed")]
    if not moved:
        return f"No check changed: still {number(after.score)}."
    broken = [check.title for check in moved if was[check.id]]
    lines = [f"From {number(before.score)} to {number(after.score)}."]
    if len(moved) > len(broken):
        lines[0] += f" You fixed {counted(len(moved) - len(broken), 'check')}."
    if broken:
        lines[0] += f" You broke {counted(len(broken), 'check')}, first: {broken[0]}"
    now = {diagnosis.title for diagnosis in after.diagnoses}
    if not broken:
        lines += [f"Fixed: {diagnosis.title}" for diagnosis in before.diagnoses if diagnosis.title not in now]
    return "\n".join(lines)
