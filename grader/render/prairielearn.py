"""PrairieLearn's results.json, for an external grader. PrairieLearn escapes the text itself."""

import json

from grader.render import words
from grader.report import Report

_TEXT_CHARACTERS = 60_000
"""For each of the overview, the prints and the tests' messages: at 4 bytes each, within the 1 MB allowed."""


def render(report: Report) -> str:
    results: dict[str, object] = {"gradable": report.score is not None}
    overview = words.clip(words.overview(report), _TEXT_CHARACTERS)
    results["format_errors" if report.status == "rejected" else "message"] = overview
    if report.score is not None:
        results["score"] = min(1, report.score / report.max_score) if report.max_score else 1
        results["output"] = words.clip(report.output, _TEXT_CHARACTERS)
        failures = sum(check.status != "passed" for check in report.checks)
        results["tests"] = [
            {
                "name": name,
                "points": check.points,
                "max_points": check.max_points,
                "message": words.clip(words.failure(check), _TEXT_CHARACTERS // max(1, failures)),
            }
            for name, check in zip(words.check_names(report), report.checks, strict=True)
        ]
    return json.dumps(results, indent=2, ensure_ascii=False) + "\n"
