"""Grading. Every interface calls `Grader.grade`.

This module imports little, so that a sandbox can start up while the host loads Pydantic and the exercise.
"""

from collections.abc import Callable
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from grader.errors import GraderError, Rejected, SandboxError
from grader.exercise import find_folder, load_exercise, read_manifest
from grader.sandbox import Needs, Sandbox, Unavailable, open_sandbox

if TYPE_CHECKING:
    from grader.exercise import Exercise
    from grader.grading.bench import Bench
    from grader.grading.key import Key
    from grader.report import Report
    from grader.sandbox import Facts
    from grader.submission import Submission

ATTEMPTS = 3
KEPT_KEYS = 4


class Grader:
    """An exercise and a warm sandbox, for any number of submissions. One thread may use it at a time.

    If `auto` finds no sandbox, `consent` is told why, and says whether to go on without one.
    """

    def __init__(
        self,
        exercise: "str | PathLike[str] | Exercise" = "perceptron",
        sandbox: str = "auto",
        *,
        consent: Callable[[str], bool] | None = None,
    ) -> None:
        self._kind = sandbox
        self._consent = consent if sandbox == "auto" else None
        self._sandbox: Sandbox | None = None
        self._bench: Bench | None = None
        self._keys: dict[int, Key] = {}
        if not isinstance(exercise, str | PathLike):
            self.exercise = exercise
            return
        folder = find_folder(exercise)
        # A fault here is met again, and explained, when the exercise loads or the sandbox is proved.
        with suppress(SandboxError, OSError, TypeError, ValueError, AttributeError):
            self._sandbox = open_sandbox(sandbox, Needs.of(read_manifest(folder)))
        try:
            self.exercise = load_exercise(folder)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._bench:
            self._bench.close()
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = self._bench = None

    def prove(self) -> "Facts":
        """Raises SandboxError, with the fix, unless there is a sandbox that shows that it confines."""
        for _ in range(ATTEMPTS - 1):
            try:
                return self.bench().facts
            except Unavailable:
                raise
            except SandboxError:
                continue
        return self.bench().facts

    def bench(self) -> "Bench":
        from grader.grading.bench import Bench

        if self._bench is None:
            try:
                self._sandbox = self._sandbox or open_sandbox(self._kind, Needs.of(self.exercise.manifest.model_dump()))
                self._bench = Bench(self.exercise, self._sandbox, self._sandbox.prove())
            except OSError as error:
                self.close()
                raise SandboxError(f"The sandbox could not start: {error}. Run `grader doctor`.") from None
            except BaseException as error:
                self.close()
                if not (isinstance(error, Unavailable) and self._consents(str(error))):
                    raise
                self._kind = "none"
                return self.bench()
        return self._bench

    def _consents(self, problem: str) -> bool:
        ask, self._consent = self._consent, None
        return bool(ask and ask(problem))

    def grade(self, submission: "Submission", seed: int | None = None) -> "Report":
        """Always a report. Without a seed, it comes from the code, so the same code gets the same report."""
        from grader.grading.key import Key
        from grader.grading.pipeline import graded
        from grader.grading.reports import ungraded

        seed = int(submission.digest[:8], 16) if seed is None else seed
        for _ in range(ATTEMPTS):
            try:
                key = self._keys.pop(seed, None) or Key(self.exercise, seed)
                report = graded(self.bench(), key, submission)
            except SandboxError as error:
                problem = str(error)
                self.close()
                if isinstance(error, Unavailable):
                    break
            except GraderError as error:
                problem = str(error)
                break
            except Exception as error:
                problem = f"The grader failed, through no fault of the submission: {error!r}"
                self.close()
                break
            else:
                self._keys = dict([*self._keys.items(), (seed, key)][-KEPT_KEYS:])
                return report
        return ungraded(self.exercise, "grader_error", problem, submission, seed)

    def grade_path(self, path: str | PathLike[str], seed: int | None = None) -> "Report":
        """Grade a file, a notebook, a folder or a zip."""
        from grader.grading.reports import ungraded
        from grader.intake import read_path

        try:
            submission = read_path(Path(path), self.exercise.wanted)
        except Rejected as rejection:
            return ungraded(self.exercise, "rejected", str(rejection))
        return self.grade(submission, seed)


def grade(
    path: str | PathLike[str],
    exercise: str | PathLike[str] = "perceptron",
    *,
    seed: int | None = None,
    sandbox: str = "auto",
) -> "Report":
    """The report that `grader grade` gives. Raises ExerciseError if the exercise cannot be loaded."""
    with Grader(exercise, sandbox) as grader:
        return grader.grade_path(path, seed)
