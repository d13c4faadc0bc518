"""The diagnoses and the advice of a report."""

from typing import Any

from grader.diagnosis.cause import Cause
from grader.diagnosis.outline import Outline
from grader.exercise.authoring import Check
from grader.grading.bench import Bench
from grader.grading.judging import Verdict, with_lists
from grader.grading.key import Key
from grader.grading.run import Run
from grader.report import Advice, CheckResult, Diagnosis
from grader.sandbox.guest.wire import Raised
from grader.submission import SourceFile, Submission


def advise(submission: Submission, verdicts: dict[Check, Verdict]) -> list[Advice]:
    return [
        Advice(
            id=check.id,
            title=check.title,
            message=_seen(verdict),
            hint=check.hint,
            file=submission.files[0].origin,
            function=check.about,
        )
        for check, verdict in verdicts.items()
        if not check.group and not verdict.passed and not verdict.stop and all(verdicts[n].passed for n in check.needs)
    ]


def diagnose(
    bench: Bench,
    key: Key,
    run: Run,
    submission: Submission,
    verdicts: dict[Check, Verdict],
    results: list[CheckResult],
    missing: list[str],
) -> list[Diagnosis]:
    lost = {result.id: result.max_points for result in results if result.status != "passed" and not result.hidden}
    if not lost:
        return []
    from grader.diagnosis.causes import Inquiry
    from grader.diagnosis.locating import Locator
    from grader.diagnosis.naming import Namer

    main = submission.files[0]
    if main.text.split() == bench.exercise.wanted.starters.get(main.name, "-").split():
        message, hint = (
            "Nothing in it has been changed.",
            "If you have written your code, save it, and grade that file.",
        )
        causes, outline = [Cause("untouched_starter", "This is the starter.", hint, message, checks=[*lost])], None
    else:
        visible = {check: verdict for check, verdict in verdicts.items() if check.group and not check.hidden}
        unearned = [check for check, verdict in visible.items() if verdict.passed and check.id in lost]
        locator = Locator(run, submission)
        causes = Inquiry(bench.exercise, visible, Namer(bench, key), locator).causes(run, missing, unearned)
        outline = locator.outline
        for cause in causes:
            cause.hint = " ".join(filter(None, [cause.hint, _redefined(cause, outline)]))
    return [
        Diagnosis(
            mistake=cause.mistake,
            title=cause.title,
            hint=cause.hint,
            checks=tuple(name for name in lost if name in cause.checks),
            points_lost=round(sum(lost.get(name, 0) for name in set(cause.checks)), 6),
            **_where(cause, outline or Outline(submission, [])),
            **_evidence(cause, main),
        )
        for cause in causes
    ]


def _redefined(cause: Cause, outline: Outline) -> str:
    """A scratch file's author may be looking at the other definition."""
    top = ((cause.place and outline.function_at(cause.place)) or cause.function or "").partition(".")[0]
    files = [entry.file for entry in outline.entries if entry.name == top and entry.kind in ("def", "class")]
    return f"{top} is defined more than once, and the lowest counts." * (len(files) > len(set(files)))


def _where(cause: Cause, outline: Outline) -> dict[str, Any]:
    if not cause.place or outline.text_at(cause.place) is None:
        entry = outline.last(cause.function or "", "def")
        file = outline.files.get(entry.file if entry else "") or next(iter(outline.files.values()))
        return {"file": file.origin, "function": cause.function}
    function = outline.function_at(cause.place) or cause.function
    return {"file": outline.files[cause.place.file].origin, "line": cause.place.line, "function": function}


def _evidence(cause: Cause, main: SourceFile) -> dict[str, Any]:
    if not (verdict := cause.verdict):
        return {"message": cause.message}
    task, worked = verdict.task, None
    if task.check.worked and not verdict.stop and verdict.result.status == "failed":
        with task.authors_code():
            worked = task.check.worked(**with_lists(task.cases[verdict.smallest].inputs))
    message = cause.message or _seen(verdict)
    if not cause.mistake:
        message = f'It fails "{task.check.title}" {message}'
    return {"message": message, "example": _importing(verdict.example, main), "worked": worked}


def _importing(example: str, main: SourceFile) -> str:
    """Make the example import the file under the name that the learner knows it by."""
    opening, _, rest = example.partition("\n")
    saved = main.origin.rpartition("/")[2]
    if saved == main.name or not opening.startswith("import "):
        return example
    alias, stem = opening.split()[-1], "__main__" if main.cells else saved.removesuffix(".py")
    if "." in stem:
        return example
    return f"import {stem} as {alias}\n{rest}" if stem.isidentifier() else f"{alias} = __import__({stem!r})\n{rest}"


def _seen(verdict: Verdict) -> str:
    expected, got = verdict.expected_and_got
    if isinstance(verdict.got, Raised):
        return f"Python says: {got}"
    return f"{verdict.message} Expected {expected}, and got {got}." if expected else verdict.message
