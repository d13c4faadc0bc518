"""One run of a batch: find the learners, grade what changed, and publish."""

import hashlib
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from grader import __version__
from grader.batch.exports import Gradebook, read_gradebook
from grader.batch.files import Folder, feedback_name, report_name, stem_for
from grader.batch.gradebook import fill
from grader.batch.journal import OUTPUTS, Journal, Record
from grader.batch.matching import Grade
from grader.batch.outcome import Outcome, changes
from grader.batch.overrides import read_overrides
from grader.batch.publish import publish
from grader.batch.summary import summarise
from grader.batch.totals import adopt_total
from grader.batch.workers import Lost, Settings, Task, complete, run_tasks
from grader.errors import GraderError, Rejected
from grader.exercise import Exercise
from grader.grading.reports import ungraded
from grader.intake.lms import Download, Learner, read_download
from grader.report import Report
from grader.submission import Submission

_BURST_S = 0.004
_ROUNDING = 1e-4

Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
"""Given the number of learners, it yields the function to call as each is done."""


class Options(NamedTuple):
    source: Path
    out: Path
    gradebook: Path | None
    column: str | None
    out_of: float | None
    overrides: Path | None
    never_lower: bool
    dry_run: bool
    jobs: int
    seed: int | None
    sandbox: str


def run_batch(exercise: Exercise, options: Options, progress: Progress) -> Outcome:
    """Raises Rejected for bad input, before anything is graded, and GraderError if the run cannot go on."""
    _check_paths(options)
    try:
        with ExitStack() as stack:
            return _run(exercise, options, progress, stack)
    except OSError as error:
        place = error.filename2 or (error.filename if ".tmp" not in str(error.filename) else None) or options.out
        advice = "What was graded is saved. Put that right, and the same command resumes."
        raise GraderError(f"{place}: {error.strerror or error}. {advice}") from error


def _run(exercise: Exercise, options: Options, progress: Progress, stack: ExitStack) -> Outcome:
    book = None
    if path := options.gradebook:
        titles = [exercise.name, exercise.title]
        book = read_gradebook(path.read_bytes(), path.name, titles, options.column, options.out_of)
    canvas_ids = {seat.ids[0] for seat in book.seats} if book and book.lms == "Canvas" else ()
    download = read_download(str(options.source), exercise.wanted, stack, str(options.out), canvas_ids)
    if book:
        _take_names(book, download)
    folder = Folder(str(options.out))
    journal = stack.enter_context(closing(Journal(folder, exercise.name, download.layout, options.dry_run)))
    adopt_total(journal, folder, exercise.max_score)
    if path := options.overrides:
        ids = {*journal.records, *(learner.id for learner in download.learners)}
        overrides = read_overrides(path.read_bytes(), path.name, ids, exercise.max_score, journal.given)
        if overrides != journal.given:
            journal.add("overrides", overrides)
    seed = next(seed for seed in (options.seed, journal.seed, secrets.randbits(32)) if seed is not None)
    if seed != journal.seed:
        journal.add("seed", seed)
        journal.sync()

    settings = Settings(exercise, options.sandbox, seed, None if options.dry_run else folder)
    grading = _Grading(exercise, settings, folder, journal)
    with progress(len(download.learners)) as advance:
        grading.run(download.learners, options.jobs, advance)
    if options.never_lower:
        _protect(journal, exercise.max_score)
    outcome = Outcome(
        rubric=grading.rubric,
        seed=seed,
        download=download,
        results=journal,
        graded_now=grading.count,
        failures=grading.failures,
        changes=changes(journal.before, journal),
        book=book,
        filled=book and fill(book, _grades(journal, download), exercise.max_score, journal.written, download.layout),
    )
    if not options.dry_run:
        publish(outcome, folder, journal)
    return outcome


class _Grading:
    def __init__(self, exercise: Exercise, settings: Settings, folder: Folder, journal: Journal) -> None:
        self.exercise, self.settings, self.folder, self.journal = exercise, settings, folder, journal
        self.rubric = ungraded(exercise, "rejected", "")
        self.count = 0
        self.failures: dict[str, str] = {}

    def run(self, learners: list[Learner], jobs: int, advance: Callable[[], None]) -> None:
        with closing(run_tasks(self._tasks(learners, advance), self.settings, jobs)) as results:
            for result in results:
                if isinstance(result, Lost):
                    report = self._failure("The process that was grading this ended twice, perhaps short of memory.")
                    result = complete(result.task, report, self.settings.folder)
                self._keep(result)
                advance()

    def _keep(self, record: Record) -> None:
        self.count += 1
        if record.summary["status"] == "grader_error":
            self.failures[record.id] = record.summary["message"]
            earlier = self.journal.records.get(record.id)
            if earlier and earlier.summary["status"] != "grader_error":
                return
        self.journal.save(record)

    def _tasks(self, learners: list[Learner], advance: Callable[[], None]) -> Iterator[Task]:
        records = self.journal.records
        taken = {record.stem.casefold() for record in records.values()}
        common = {
            "the exercise": self.exercise.sha256,
            "the seed": str(self.settings.seed),
            "the grader": f"{__version__}{' unconfined' * (self.settings.sandbox == 'none')}",
        }
        blank = summarise(self.rubric)
        for learner, work in self._read_ahead(learners):
            basis = {"the submission": _fingerprint(work), **common}
            about = {key: getattr(learner, key) for key in ("name", "late", "submitted")}
            about["aliases"] = list(learner.aliases)
            earlier = records.get(learner.id)
            if not earlier:
                yield Task(Record(learner.id, stem_for(learner.id, taken), about, basis, 1, blank), work, False)
            elif earlier.summary["status"] == "grader_error":
                yield Task(Record(learner.id, earlier.stem, about, basis, earlier.revision, blank), work, False)
            elif earlier.basis != basis:
                yield Task(Record(learner.id, earlier.stem, about, basis, earlier.revision + 1, blank), work, True)
            elif not self._is_whole(earlier):
                yield Task(earlier._replace(about=about, remark=""), work, False)
            else:
                if earlier.about != about:
                    self.journal.save(earlier._replace(about=about))
                advance()

    def _read_ahead(self, learners: list[Learner]) -> Iterator[tuple[Learner, Submission | Report]]:
        """In short bursts: one at a time, between waits, finds the processor's caches cold and costs thrice as much."""
        waiting = deque(learners)
        while waiting:
            burst: list[tuple[Learner, Submission | Report]] = []
            end = time.monotonic() + _BURST_S
            while waiting and (not burst or time.monotonic() < end):
                burst.append((waiting[0], self._read(waiting.popleft())))
            yield from burst

    def _read(self, learner: Learner) -> Submission | Report:
        try:
            return learner.read(self.exercise.wanted)
        except Rejected as rejection:
            return ungraded(self.exercise, "rejected", str(rejection), seed=self.settings.seed)
        except Exception as error:
            return self._failure(f"The grader failed to read this, through no fault of the submission: {error!r}")

    def _failure(self, message: str) -> Report:
        return ungraded(self.exercise, "grader_error", message, seed=self.settings.seed)

    def _is_whole(self, record: Record) -> bool:
        report, feedback = report_name(record.stem), feedback_name(record.stem)
        return self.folder.holds(report, record.report_crc) and self.folder.holds(feedback, record.feedback_crc)


def _take_names(book: Gradebook, download: Download) -> None:
    """A plain folder gives no names, and Canvas runs them together."""
    learners = {who.id: who for who in download.learners if not who.name or download.layout == "Canvas"}
    for seat, grade in fill(book, [Grade(id, None) for id in learners], 1, source=download.layout).seats:
        learners[grade.id].name = seat.name


def _fingerprint(work: Submission | Report) -> str:
    """A file that was only renamed, or saved in another encoding, has not changed."""
    return work.digest if isinstance(work, Submission) else hashlib.sha256(work.message.encode()).hexdigest()


def _protect(journal: Journal, max_score: float) -> None:
    for id, stored in journal.before.records.items():
        record, earlier = journal.records[id], stored.scaled(max_score / (journal.before.max_score or max_score))
        if earlier.score is not None and (record.score is None or record.score < earlier.score - _ROUNDING):
            journal.save(record._replace(protected=earlier.score))


def _grades(journal: Journal, download: Download) -> list[Grade]:
    present = {learner.id for learner in download.learners}
    return [
        Grade(id, journal.score(id), record.about["name"], tuple(record.about["aliases"]), id not in present)
        for id, record in sorted(journal.records.items())
    ]


def _check_paths(options: Options) -> None:
    out = options.out.resolve()
    for path in filter(None, (options.source, options.gradebook, options.overrides)):
        if path.resolve() == out or any(path.resolve().is_relative_to(out / name) for name in OUTPUTS):
            raise Rejected(f"This run would write over {path}. Move it, or choose another --out.")
