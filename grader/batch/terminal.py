"""The short account of a run that `grader batch` prints."""

import statistics
from pathlib import Path

from grader.batch.outcome import Outcome, concerns, label, shown
from grader.render.words import clip, counted, number, paragraphs
from grader.report import printable

_MOST_CONCERNS = 5
_MOST_CHANGES = 10


def describe(outcome: Outcome, out: Path, dry_run: bool) -> str:
    ending = "This was a dry run: nothing was written." if dry_run else _next_steps(outcome, out)
    return printable(paragraphs(_totals(outcome), _changes(outcome, dry_run), _concerns(outcome), ending))


def _totals(outcome: Outcome) -> str:
    results, download, rubric = outcome.results, outcome.download, outcome.rubric
    source = f" from {download.layout}" * bool(download.layout)
    unchanged = len(download.learners) - outcome.graded_now
    lines = [
        f"{counted(len(download.learners), 'learner')}{source}: {outcome.graded_now} done now, {unchanged} unchanged."
    ]
    if scores := [score for id in results.records if (score := results.score(id)) is not None]:
        passed = sum(score >= rubric.pass_mark for score in scores)
        mean = number(round(statistics.fmean(scores), 1))
        lines.append(f"{len(scores)} scored, {passed} passed. The mean is {mean} of {number(rubric.max_score)}.")
    if (book := outcome.book) and outcome.filled:
        column = f"{book.table.header[book.column]!r}, out of {number(book.maximum)}"
        lines.append(f"{book.lms} gradebook: {counted(outcome.filled.graded, 'grade')} in {column}.")
    return "\n".join(lines)


def _changes(outcome: Outcome, dry_run: bool) -> str:
    lines = [
        f"{label(outcome.results.records[id])}: {shown(before) or 'no score'} -> {shown(after) or 'no score'}: {why}"
        for id, before, after, why in outcome.changes
    ]
    if not lines:
        return ""
    moved = sum(change.before != change.after for change in outcome.changes)
    heading = f"{counted(moved, 'score')} {'would move' if dry_run else 'moved'}"
    return _listing(
        heading + f", {len(lines) - moved} kept" * (moved < len(lines)), lines, None if dry_run else _MOST_CHANGES
    )


def _concerns(outcome: Outcome) -> str:
    return "\n".join(
        _listing(
            f"{heading} ({len(items)})",
            [": ".join(filter(None, [record and label(record), text])) for record, text in items],
            _MOST_CONCERNS,
        )
        for heading, items in concerns(outcome).items()
    )


def _listing(heading: str, lines: list[str], most: int | None) -> str:
    listed = [clip(" ".join(line.split()), 240) for line in lines[:most]]
    rest = [f"and {len(lines) - len(listed)} more"] if len(lines) > len(listed) else []
    return "\n  ".join([f"{heading}:", *listed, *rest])


def _next_steps(outcome: Outcome, out: Path) -> str:
    uploads = [str(out / name) for name in ["gradebook.csv"] * bool(outcome.filled) + outcome.feedback_zips]
    return f"Open {out / 'index.html'}" + f"\nUpload {' and '.join(uploads)}" * bool(uploads)
