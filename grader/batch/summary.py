"""The little of a report that views of a whole class need. It is plain JSON, so it can be stored."""

from typing import TypedDict

from grader.report import Report, Status


class Summary(TypedDict):
    status: Status
    score: float | None
    message: str
    """Why it was not graded."""
    groups: dict[str, float]
    failed: list[str]
    """The ids of the checks that did not pass."""
    mistakes: list[str]
    """The titles of its diagnoses, the main one first."""


def summarise(report: Report) -> Summary:
    graded = report.status == "graded"
    return Summary(
        status=report.status,
        score=report.score,
        message=report.message,
        groups={group.id: group.points for group in report.groups if graded},
        failed=[check.id for check in report.checks if graded and check.status != "passed"],
        mistakes=list(dict.fromkeys(diagnosis.title for diagnosis in report.diagnoses)),
    )
