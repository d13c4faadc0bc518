"""A whole CI run, which may hold any number of reports, in each format."""

from urllib.parse import quote

from grader.platforms.ci import Run
from grader.render import junit, markdown, render, words
from grader.report import printable

_SUMMARY_BYTES = 1_000_000
"""GitHub drops the whole of a job summary that is over 1 MiB."""


def documents(run: Run, format: str) -> dict[str, str]:
    """Where a format holds only one report and the run has more, each is keyed by a name fit for a file."""
    if format == "text":
        return {"": _log(run)}
    if format == "markdown":
        return {"": summary(run)}
    if format == "junit":
        return {"": junit.render_all({one.name or one.report.exercise: one.report for one in run.graded})}
    several = len(run.graded) > 1
    return {_file_name(one.name) * several: render(one.report, format) for one in run.graded}


def summary(run: Run) -> str:
    parts = [markdown.inline(notice) + "\n" for notice in run.notices]
    if len(run.graded) > 1:
        parts.append(f"# {_tally(run)}\n")
        parts += [f"- {markdown.inline(one.name or '.')} — {words.headline(one.report)}" for one in run.graded]
        parts.append("")
    parts += [markdown.render(one.report, one.base, one.name) for one in run.graded]
    size = 0
    for kept, part in enumerate(parts):
        size += len(part.encode()) + 1
        if size > _SUMMARY_BYTES:
            return "\n".join([*parts[:kept], "\nThe rest is too long to show here: see the job's log.\n"])
    return "\n".join(parts)


def _log(run: Run) -> str:
    parts = [printable(notice) for notice in run.notices]
    for one in run.graded:
        parts += [one.name and f"== {printable(one.name)}", render(one.report, "text")]
        parts.append(words.since_base(one.report, one.base))
    return words.paragraphs(*parts, _tally(run) if len(run.graded) > 1 else None) + "\n"


def _tally(run: Run) -> str:
    return f"{sum(one.report.passed for one in run.graded)} of {len(run.graded)} submissions passed"


def _file_name(name: str) -> str:
    """No two names give the same: `learners/ria` gives `learners+ria`."""
    return quote(name, errors="surrogateescape").replace("/", "+") or "+"
