"""One worker process, which grades one submission at a time in sandboxes of its own.

DBOS runs each job on one of its threads. The main thread keeps that job's lease, and queues again
the jobs of workers that fell silent. On any fault of its own the process just exits: its job's lease
runs out, another worker takes the job, and pool.py starts a new process.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import NoReturn, TypeVar

import sqlalchemy as sa
from dbos import DBOS

from grader import Grader
from grader.errors import GraderError, Rejected
from grader.grading.reports import ungraded
from grader.intake import read_upload
from grader.report import Report
from grader.service import jobs, regrades, submissions, tables
from grader.service.course import edition, install
from grader.service.database import OUTAGES, Database, explained
from grader.service.pool import start_logging
from grader.service.tables import Row

T = TypeVar("T")
MAX_TRIES = 5
_STUCK_S = 900
_REGRADE_TURN_S = 0.5

log = logging.getLogger(__name__)

_BEGIN = (
    sa.update(tables.submissions)
    .where(tables.submissions.c.id == sa.bindparam("submission"))
    .values(tries=tables.submissions.c.tries + 1)
    .returning(tables.submissions)
)
_EXERCISE = sa.select(tables.assignments.c.exercise).where(tables.assignments.c.id == sa.bindparam("id"))
_EDITION = sa.select(tables.settings.c.value).where(tables.settings.c.name == "edition")


class Worker:
    def __init__(self, database: Database, folders: Sequence[str], sandbox: str) -> None:
        self._database = database
        self._jobs = jobs.Jobs(database)
        exercises = install(folders)
        self._edition = edition(exercises)
        with database.read() as db:
            self._check_edition(db)
        self._graders = {name: Grader(exercise, sandbox=sandbox) for name, exercise in exercises.items()}
        for grader in self._graders.values():
            grader.prove()
        self._running: tuple[str, float] | None = None
        self._idle = threading.Event()

    def launch(self) -> None:
        @DBOS.workflow(name="grade")
        def grade(submission_id: int) -> None:
            with self._job():
                report = self._grade(*self._write(partial(self._begin, submission_id=submission_id)))
                self._write(partial(submissions.finish, submission_id=submission_id, report=report))

        @DBOS.step()  # only a step may queue another job
        def turn(regrade_id: int) -> None:
            with self._job():
                self._take_turn(regrade_id)

        @DBOS.workflow(name="regrade")
        def regrade(regrade_id: int, _after: int) -> None:
            turn(regrade_id)

        DBOS(config=jobs.worker_config(self._database))
        DBOS.launch()
        threading.Thread(target=self._hurry, daemon=True).start()

    def keep_watch(self, until: Callable[[float], bool]) -> None:
        """Once a second. `until(seconds)` waits, and says whether to stop."""
        beats = 0
        while not until(1):
            beats += 1
            try:
                if running := self._running:
                    if time.monotonic() - running[1] > _STUCK_S:
                        raise GraderError(f"Job {running[0]} has not ended in {_STUCK_S} s.")
                    self._jobs.keep(running[0])
                self._jobs.recover()
                if beats % 60 == 0:
                    self._jobs.forget_finished()
            except OUTAGES:
                log.warning("Waiting for the database.")

    @contextmanager
    def _job(self) -> Iterator[None]:
        self._running = (str(DBOS.workflow_id), time.monotonic())
        self._idle.clear()
        try:
            yield
        except BaseException as error:  # DBOS would mark the job failed, and never run it again
            _exit(error)
        self._running = None
        self._idle.set()

    def _hurry(self) -> None:
        """Ask for the next job sooner than DBOS's timer would, as soon as it has put the last one away."""
        while self._idle.wait():
            self._idle.clear()
            for pause_s in (0.003, 0.006, 0.012):
                time.sleep(pause_s)
                if self._running is None:
                    DBOS.wake_queue(jobs.QUEUE)

    def _take_turn(self, regrade_id: int) -> None:
        """Regrade for a moment, then go to the back of the queue, so that learners are not kept waiting."""
        ends = time.monotonic() + _REGRADE_TURN_S
        while following := self._write(partial(regrades.next_submission, regrade_id=regrade_id)):
            report = self._grade(*self._write(partial(self._begin, submission_id=following)))
            self._write(partial(regrades.record, regrade_id=regrade_id, submission_id=following, report=report))
            if time.monotonic() > ends:
                self._write(partial(self._jobs.regrade, regrade_id=regrade_id, after=following))
                return

    def _begin(self, db: sa.Connection, submission_id: int) -> tuple[Row, Grader, bytes]:
        self._check_edition(db)
        row = db.execute(_BEGIN, {"submission": submission_id}).one()
        name = db.execute(_EXERCISE, {"id": row.assignment_id}).scalar_one()
        return row, self._graders[name], submissions.upload(db, submission_id)

    def _grade(self, row: Row, grader: Grader, data: bytes) -> Report:
        if row.tries > MAX_TRIES:
            message = f"Grading was cut short {MAX_TRIES} times. Hand it in again, or tell your instructor."
            return ungraded(grader.exercise, "grader_error", message)
        try:
            return grader.grade(read_upload(row.file_name, data, grader.exercise.wanted), seed=row.seed)
        except Rejected as error:
            return ungraded(grader.exercise, "rejected", str(error))

    def _write(self, change: Callable[[sa.Connection], T]) -> T:
        """Outlasts an outage. A commit can take effect and still fail, so `change` must bear repeating."""
        while True:
            try:
                with self._database.write() as db:
                    return change(db)
            except OUTAGES as error:
                log.warning("Waiting for the database: %s", str(error).partition("\n")[0])
                time.sleep(1)

    def _check_edition(self, db: sa.Connection) -> None:
        served: dict[str, str] = db.execute(_EDITION).scalar_one()
        if differing := [name for name in served if self._edition.get(name) != served[name]]:
            raise GraderError(
                f"This worker and the server differ in: {', '.join(differing)}. Give both the same release "
                "and --exercise folders, and restart the server after changing an exercise."
            )


def run(url: str, folders: Sequence[str], sandbox: str, pool: Connection) -> NoReturn:
    """The process's entry. It sends the pool None once it is ready, or else what stopped it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the pool ends its workers
    start_logging()
    try:
        with explained():
            worker = Worker(Database(url), folders, sandbox)
            worker.launch()
    except GraderError as error:
        pool.send(str(error))
        os._exit(1)
    try:
        pool.send(None)
        worker.keep_watch(until=pool.poll)  # the pipe closes when the pool's process dies, however it does
    except BaseException as error:
        _exit(error)
    os._exit(0)


def _exit(error: BaseException) -> NoReturn:
    name = multiprocessing.current_process().name
    log.error("%s stops: %s", name, error, exc_info=None if isinstance(error, GraderError) else error)
    os._exit(1)
