"""Speak to GitHub's runner: annotations, the job summary and the step's outputs.

The runner obeys commands in the log, even in the middle of a line. So learner text reaches the log only
inside `fenced`, or escaped as the message of an annotation.
"""

import json
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path

from grader.errors import GraderError, Rejected
from grader.platforms.ci import Graded, Run
from grader.platforms.outputs import summary
from grader.render import words
from grader.report import Finding, Report, printable

_MOST_ANNOTATIONS = 10
"""Of each level, for one step. GitHub drops the rest."""
_MESSAGE_CHARACTERS = 4000
_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def fenced() -> Iterator[None]:
    """Nothing that is printed inside is a command."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


@contextmanager
def errors_annotated() -> Iterator[None]:
    """On GitHub, show on the pull request why nothing was graded."""
    try:
        yield
    except (Rejected, GraderError) as error:
        if not is_running():
            raise
        print(annotation("error", str(error), title="Not graded"), file=sys.stderr)
        _append("GITHUB_OUTPUT", "passed=false\n")
        # The message goes on to the log, and may name a learner's file.
        raise type(error)(_escaped(str(error), {ord("\n"): " "})) from error


def publish(run: Run, top: Path) -> None:
    errors = [list(_errors(one, top)) for one in run.graded]
    notices = [[annotation("notice", notice) for notice in run.notices]]
    notices += [[_finding("notice", one.report, advice, top) for advice in one.report.advice] for one in run.graded]
    for lists in (errors, notices):
        # Each submission's first comes before any submission's second.
        for line in islice(filter(None, chain.from_iterable(zip_longest(*lists))), _MOST_ANNOTATIONS):
            print(line)
    scores = [one.report.score for one in run.graded if one.report.score is not None]
    score = words.number(min(scores)) if scores and len(scores) == len(run.graded) else ""
    passed = "false" if run.exit_code else "true"
    _append("GITHUB_OUTPUT", f"score={score}\nmax-score={words.number(run.exercise.max_score)}\npassed={passed}\n")
    _append("GITHUB_STEP_SUMMARY", summary(run) + "\n")


def annotation(level: str, message: str, **properties: str | int | None) -> str:
    listed = ",".join(f"{key}={_escaped(str(value), _PROPERTY)}" for key, value in properties.items() if value)
    return f"::{level}{' ' * bool(listed)}{listed}::{_escaped(message, _MESSAGE)}"


def _escaped(text: str, table: dict[int, str]) -> str:
    # The runner echoes a message into the log, whose viewer gives `##[` a meaning.
    return words.clip(printable(text).replace("##[", "## ["), _MESSAGE_CHARACTERS).translate(table)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8", newline="\n") as file:
            file.write(text)


def _errors(one: Graded, top: Path) -> Iterator[str]:
    report = one.report
    for diagnosis in report.diagnoses:
        yield _finding("warning" if report.passed else "error", report, diagnosis, top)
    if not report.passed and not report.diagnoses:
        failed = [f"Not passed: {check.title}" for check in report.checks if check.status != "passed"]
        title = ": ".join(filter(None, [one.name, words.headline(report)]))
        yield annotation("error", report.message or "\n".join(failed), title=title)


def _finding(level: str, report: Report, finding: Finding, top: Path) -> str:
    # An origin may lead into a zip or a notebook. The annotation goes on the file that the repository holds.
    origin = Path(finding.file or report.files[0].origin)
    path = next((above for above in (origin, *origin.parents) if os.path.isfile(top / above)), None)
    line = _line_in(top / path, report, finding) if path else None
    message = words.paragraphs(words.explain(finding), report.place(finding))
    return annotation(
        level, message, file=path.as_posix() if path else None, line=line, title=words.clip(finding.title, 200)
    )


def _line_in(path: Path, report: Report, finding: Finding) -> int | None:
    file = report.file_of(finding)
    if not file or not finding.line or ".zip/" in file.origin.lower():
        return None
    if not file.cells:
        return finding.line
    # Jupyter saves each line of a cell as a line of JSON.
    source = "".join(file.text.split("\n")[finding.line - 1 : finding.line])
    spellings = {json.dumps(source + end, ensure_ascii=False).encode() for end in ("", "\n")}
    saved = path.read_bytes().split(b"\n")
    found = [number for number, line in enumerate(saved, 1) if line.strip().rstrip(b",") in spellings]
    return found[0] if len(found) == 1 else None
