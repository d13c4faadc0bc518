"""The class at a glance: its scores, its pass rate for each check, and the mistakes that it shares."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from grader.batch.summary import Summary
from grader.render.templating import environment
from grader.report import Report

_BINS = 10
_MOST_MISTAKES = 40


class Member(NamedTuple):
    label: str
    link: str
    score: float | None
    """The score that counts, which an override or a penalty may have changed."""
    summary: Summary


def overview(rubric: Report, members: Sequence[Member], most_names: int = 30) -> Markup:
    """From `<h2>` down, with no script or style attribute. `rubric` is any report of the exercise."""
    scores = [member.score for member in members if member.score is not None]
    graded = [member for member in members if member.summary["status"] == "graded"]
    failures = Counter(check for member in graded for check in member.summary["failed"])
    mistakes: dict[str, list[Member]] = {}
    for member in graded:
        for title in member.summary["mistakes"]:
            mistakes.setdefault(title, []).append(member)
    shared = sorted(mistakes.items(), key=lambda item: (-len(item[1]), item[0]))
    page = environment("grader.batch").get_template("overview.html")
    return Markup(
        page.render(
            rubric=rubric,
            members=len(members),
            scored=len(scores),
            graded=len(graded),
            passed=sum(score >= rubric.pass_mark for score in scores),
            mean=round(statistics.fmean(scores), 1) if scores else None,
            median=round(statistics.median(scores), 1) if scores else None,
            bins=_histogram(scores, rubric.max_score),
            failures=failures,
            mistakes=shared[:_MOST_MISTAKES],
            rarer=len(shared[_MOST_MISTAKES:]),
            most_names=most_names,
        )
    )


def overview_stylesheet() -> Markup:
    """To follow base.css."""
    return Markup(environment("grader.batch").get_template("overview.css").render())


def _histogram(scores: list[float], maximum: float) -> list[tuple[float, int]]:
    """Each bin's lower edge and count. Full marks have a bin of their own."""
    counts = Counter(min(int(score * _BINS / (maximum or 1) + 1e-9), _BINS) for score in scores)
    return [(maximum * index / _BINS, counts[index]) for index in range(_BINS + 1)]
