"""Grade a checkout, or what a pull request changed in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from grader.errors import Rejected, UnknownExercise
from grader.exercise import MANIFEST, builtin_names, find_folder, load_exercise
from grader.exercise.loading import Exercise
from grader.grading import Grader
from grader.grading.reports import ungraded
from grader.platforms.checkout import Checkout, Work, folders_above
from grader.platforms.git import Base, within
from grader.report import Report
from grader.submission import Submission


class Graded(NamedTuple):
    name: str
    """Its path in the checkout; empty for the top."""
    report: Report
    base: Report | None = None
    """The same submission before the pull request, on the same seed."""


class Run(NamedTuple):
    exercise: Exercise
    graded: list[Graded]
    notices: list[str]

    @property
    def exit_code(self) -> int:
        return max((one.report.exit_code for one in self.graded), default=0)


class Job(NamedTuple):
    top: Path
    base: Base | None
    exercise: Exercise
    not_work: tuple[str, ...]
    """Where the checkout keeps the exercise's own starter and reference."""
    scratch: Path


@contextmanager
def open_job(top: Path, ref: str | None, exercise: str) -> Iterator[Job]:
    """An exercise that lies in the checkout is read from the base, where the pull request cannot alter it."""
    base = Base(top, ref) if ref else None
    inside = None if exercise in builtin_names() else within(top, exercise)
    with TemporaryDirectory(prefix="grader-ci-") as made:
        scratch = Path(made).resolve()
        home = top
        if base and inside is not None:
            home = base.export(base.tip, scratch / "tip")
            if not (home / inside / MANIFEST).is_file():
                raise UnknownExercise(
                    f"{ref} has no exercise in {exercise}. A pull request never supplies its own rubric: "
                    "merge the exercise first, keep it outside the checkout, or name a built-in one "
                    f"({', '.join(builtin_names())})."
                )
            exercise = str(home / inside)
        loaded = load_exercise(find_folder(exercise))
        own = [within(home, loaded.folder / path) for path in ("starter", *loaded.manifest.reference)]
        yield Job(top, base, loaded, tuple(filter(None, own)), scratch)


def grade(job: Job, path: str, *, sandbox: str, seed: int | None, pass_mark: float | None) -> Run:
    exercise = job.exercise
    if pass_mark is not None and not 0 <= pass_mark <= exercise.max_score:
        raise Rejected(f"The pass mark is in points: give one from 0 to {exercise.max_score:g}.")
    if (scope := within(job.top, path)) is None:
        raise Rejected(f"{path} is outside the checkout, {job.top}.")
    chosen, notices = _changed(job, job.base, scope) if job.base else (_all(job, scope), [])
    if not chosen:
        return Run(exercise, [], notices)
    graded = []
    with Grader(exercise, sandbox=sandbox) as grader:
        for home, work, earlier in chosen:
            if isinstance(work, Rejected):
                report = ungraded(exercise, "rejected", str(work))
            else:
                report = grader.grade(work, seed=seed)
            base = None
            if isinstance(earlier, Submission) and report.score is not None:
                base = grader.grade(earlier, seed=report.seed)
            graded.append(Graded(home.rstrip("/"), _with_pass_mark(report, pass_mark), base))
    return Run(exercise, graded, notices)


Chosen = list[tuple[str, Work, Work | None]]
"""Each home to grade, with its work now and before the pull request."""


def _all(job: Job, scope: str) -> Chosen:
    head = Checkout(job.top, scope, job.exercise.wanted, job.not_work, touched=None)
    found = head.submissions(lambda home, work: True, head.homes)
    return [(home, work, None) for home, work in found] or [(head.scope, head.read(head.scope), None)]


def _changed(job: Job, base: Base, scope: str) -> tuple[Chosen, list[str]]:
    changed = set(base.changed())
    touched = {above for path in changed for above in (*folders_above(path), path)}
    head, old = (
        Checkout(top, scope, job.exercise.wanted, job.not_work, touched)
        for top in (job.top, base.export(base.fork, job.scratch / "fork"))
    )
    if not (head.top / scope).exists() and not (old.top / scope).exists():
        raise Rejected(f"There is no file or folder {scope} in the checkout or its base.")

    def before(home: str) -> Work | None:
        return old.read(home) if home in old.homes else None

    def differs(home: str, work: Work) -> bool:
        earlier = before(home)
        return isinstance(work, Rejected) or not isinstance(earlier, Submission) or earlier.digest != work.digest

    chosen: Chosen = [(home, work, before(home)) for home, work in head.submissions(differs, touched)]
    if not head.homes and head.scope in touched:
        # Work that is too unlike the exercise to mark a home may still be all that there is.
        work, earlier = head.read(head.scope), old.read(old.scope)
        if old.homes or (isinstance(work, Submission) and getattr(earlier, "digest", "") != work.digest):
            return [(head.scope, work, earlier)], []
    notices = [
        f"{path} is not graded: a folder holds one submission, and that is {main}."
        for path, main in head.passed_over(changed)
    ]
    for home in sorted(old.homes.intersection(touched) - head.homes):
        if not (head.top / home).is_dir():
            notices.append(f"{home} was removed, so it is not graded.")
        elif not any(other.startswith(home) or home.startswith(other) for other in head.homes):
            chosen.append((home, head.read(home), before(home)))
    if not chosen:
        notices.append("This pull request changes no submission, so there is nothing to grade.")
    return chosen, notices


def _with_pass_mark(report: Report, pass_mark: float | None) -> Report:
    if pass_mark is None:
        return report
    passed = report.score is not None and report.score >= pass_mark
    return report.model_copy(update={"pass_mark": pass_mark, "passed": passed})
