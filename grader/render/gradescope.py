"""Gradescope's results.json."""

import json

from grader.render import words
from grader.report import Report


def render(report: Report) -> str:
    printed = report.output and f"What it printed as it loaded:\n{report.output}"
    # Gradescope's default for `output` renders HTML, and learner text may be anywhere.
    results: dict[str, object] = {
        "output": words.paragraphs(words.overview(report), printed),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "extra_data": report.model_dump(
            include={"status", "exercise", "exercise_sha256", "seed", "sandbox", "protections"}
        ),
    }
    # Gradescope has no state for "nothing to grade", and shows our message only beside a score. The grader's
    # own failure gets none, so that it is never recorded as the learner's zero.
    if report.status != "grader_error":
        results["score"] = report.score or 0
    if report.status == "graded":
        results["tests"] = [
            {
                "name": name,
                "score": check.points,
                "max_score": check.max_points,
                "status": "passed" if check.status == "passed" else "failed",
                "output": words.failure(check),
            }
            for name, check in zip(words.check_names(report), report.checks, strict=True)
        ]
    return json.dumps(results, indent=2) + "\n"
