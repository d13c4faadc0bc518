"""One submission, from its files to its report."""

from contextlib import ExitStack
from functools import lru_cache

from grader.diagnosis.findings import advise, diagnose
from grader.errors import GraderError
from grader.exercise.authoring import Check, Drawing
from grader.grading.bench import Bench
from grader.grading.judging import Verdict, judge, result_of, with_lists
from grader.grading.key import Key
from grader.grading.loading import judge_loading, missing_names
from grader.grading.reports import scored
from grader.grading.run import Run
from grader.report import CheckResult, Figure, Report
from grader.submission import Submission


def graded(bench: Bench, key: Key, submission: Submission) -> Report:
    exercise = bench.exercise
    with ExitStack() as cleanup:
        run = Run(bench, submission)
        cleanup.callback(run.close)
        run.start([task for task in key.tasks.values() if not task.check.hidden])
        if key.kinds is None:
            key.finish(key.start(bench))
        run.finish()
        if hidden := [task for task in key.tasks.values() if task.check.hidden]:
            run.answer_hidden(hidden)

        verdicts = {check: judge(task, run.answers[task.job]) for check, task in key.tasks.items()}
        results = _results(verdicts)
        missing = missing_names(key.kinds or {}, run.kinds)
        checks = [*judge_loading(exercise, list(run.faults.values()), missing), *results.values()]

        # The score is final. All that follows only explains it.
        try:
            diagnoses = diagnose(bench, key, run, submission, verdicts, checks, missing)
        except GraderError:
            raise
        except Exception as error:
            diagnoses = []
            note = f"The causes could not be worked out, which does not affect the score ({error!r})."
            submission = submission._replace(notes=(*submission.notes, note))
    figures = [_figure(drawing, *map(verdicts.get, drawing.checks)) for drawing in exercise.drawings]
    return scored(
        exercise,
        submission,
        bench.facts,
        checks,
        seed=key.seed,
        diagnoses=diagnoses,
        advice=advise(submission, verdicts),
        figures=[figure for figure in figures if figure],
        output=run.printed,
    )


def _results(verdicts: dict[Check, Verdict]) -> dict[Check, CheckResult]:
    results: dict[Check, CheckResult] = {}
    for check, verdict in verdicts.items():
        if check.group:
            results[check] = verdict.result
            if check.requires and verdict.passed:
                unmet = [other.title for other in check.requires if results[other].status != "passed"]
                if unmet:
                    results[check] = result_of(check, "failed", f"This counts only once these pass: {' '.join(unmet)}")
    return results


@lru_cache(512)
def _figure(drawing: Drawing, *sources: Verdict) -> Figure | None:
    try:
        return Figure.model_validate(drawing.draw(*(with_lists(source.seen[0]) for source in sources)))
    except Exception:
        return None
