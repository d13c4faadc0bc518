"""Classroom 50's result.json. It also says whose work it is, which only the runner's variables tell."""

import json
import math
import os
import time
from collections.abc import Mapping

from grader.render import words
from grader.report import Report


def render(report: Report, environ: Mapping[str, str] = os.environ) -> str:
    # An error is written as 0 out of 0, which is how Classroom 50 tells it from a learner's zero.
    checks = () if report.status == "grader_error" else report.checks
    # Points must be whole. Scaling them all keeps each learner's share exact, where rounding would not.
    scale = next((n for n in (1, 10) if all(round(check.max_points * n, 6) % 1 == 0 for check in checks)), 100)
    scores = [math.floor(round(check.points * scale, 6)) for check in checks]
    maxima = [math.floor(round(check.max_points * scale, 6)) for check in checks]
    commit = environ.get("COMMIT_URL") or "unknown"
    result = {
        "schema": "classroom50/result/v1",
        "classroom": environ.get("CLASSROOM") or "unknown",
        "assignment": environ.get("ASSIGNMENT") or report.exercise,
        "assignment_type": environ.get("ASSIGNMENT_TYPE") or "individual",
        "owner": environ.get("OWNER") or "unknown",
        "submission": environ.get("SUBMISSION_TAG") or "submit/unknown",
        "commit": commit,
        "release": environ.get("RELEASE_URL") or commit,
        "review": environ.get("REVIEW_URL") or commit,
        "datetime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),  # The runner puts the commit's time here.
        "score": sum(scores),
        "max-score": sum(maxima),
        "tests": [
            {"test-name": name, "passed": check.status == "passed", "score": score, "max-score": maximum}
            for name, check, score, maximum in zip(words.check_names(report), checks, scores, maxima, strict=False)
        ],
    }
    return json.dumps(result, indent=2) + "\n"
