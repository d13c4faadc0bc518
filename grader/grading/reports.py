"""Put a report together."""

from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal

from grader import __version__
from grader.exercise import Exercise
from grader.exercise.loading import LOADING
from grader.grading.judging import result_of
from grader.grading.loading import loading_results
from grader.report import CheckResult, GradedFile, GroupResult, Report
from grader.sandbox import Facts
from grader.submission import Submission

_POINTS = attrgetter("points", "max_points")


def ungraded(
    exercise: Exercise,
    status: Literal["rejected", "grader_error"],
    message: str,
    submission: Submission | None = None,
    seed: int | None = None,
) -> Report:
    """It has every check, and no score."""
    checks = [*loading_results(exercise, ("skipped", ""), ("skipped", ""))]
    checks += [
        result_of(check, "skipped").model_copy(update={"status": "skipped"}) for check in exercise.checks if check.group
    ]
    return Report(status=status, message=message, seed=seed, **_common(exercise, submission, checks))


def scored(
    exercise: Exercise, submission: Submission, facts: Facts, checks: Iterable[CheckResult], **feedback: Any
) -> Report:
    fields = _common(exercise, submission, checks)
    fields["versions"] |= facts.versions
    named, used = exercise.manifest.numpy, facts.versions.get("numpy")
    if named and used and not f"{used}.".startswith(f"{named}."):
        fields["notes"] += (
            f"The exercise names NumPy {named}, and this run used {used}, which may accept other code.",
        )
    score = round(sum(check.points for check in fields["checks"]), 6)
    return Report(
        status="graded",
        sandbox=facts.name,
        protections=facts.protections,
        score=score,
        passed=score >= exercise.pass_mark,
        **fields,
        **feedback,
    )


@lru_cache(512)
def _group(id: str, title: str, *checks: tuple[float, float]) -> GroupResult:
    """Given each check's points and most points."""
    points, most = (round(sum(check[at] for check in checks), 6) for at in (0, 1))
    return GroupResult(id=id, title=title, points=points, max_points=most)


def _common(exercise: Exercise, submission: Submission | None, checks: Iterable[CheckResult]) -> dict[str, Any]:
    titles = {LOADING: "Loading", **exercise.manifest.groups}
    groups: dict[str, list[CheckResult]] = {group: [] for group in titles}
    for check in checks:
        groups[check.group].append(check)
    return {
        "exercise": exercise.name,
        "title": exercise.title,
        "exercise_sha256": exercise.sha256,
        "versions": {"grader": __version__},
        "files": [GradedFile(sha256=file.sha256, **file._asdict()) for file in submission.files] if submission else (),
        "notes": (*(submission.notes if submission else ()), *exercise.notes),
        "max_score": exercise.max_score,
        "pass_mark": exercise.pass_mark,
        "groups": [_group(group, titles[group], *map(_POINTS, members)) for group, members in groups.items()],
        "checks": [check for members in groups.values() for check in members],
    }
