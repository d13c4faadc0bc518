"""One worker process, which grades one submission at a time in sandboxes of its own.

DBOS runs each job on one of its threads. The main thread keeps that job's lease, and queues again
the jobs of workers that fell silent. On any fault of its own the process just exits: its job's lease
runs out, another worker takes the job, and pool.py starts a new process.
"""

import gc
import itertools
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from grader.service.jobs import Kind
from grader.service.pool import prepare_process
from grader.service.tables import Row

T = TypeVar("T")
MAX_TRIES = 5
_STUCK_S = 900
_TURN_S = 0.5
_GLANCE_S = 0.03

log = logging.getLogger(__name__)

_BEGIN = submissions.UPDATE.values(tries=tables.submissions.c.tries + 1).returning(tables.submissions)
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
        @DBOS.step(name="take_turn")  # only a step may queue another job
        def take_turn(kind: Kind, subject_id: int) -> None:
            try:
                self._take_turn(kind, subject_id)
            except Exception as error:  # DBOS would record the failure, and replay it for good
                _exit(error)

        @DBOS.workflow(name="turn")
        def turn(kind: Kind, subject_id: int) -> None:
            self._running = (str(DBOS.workflow_id), time.monotonic())
            try:
                take_turn(kind, subject_id)
            except Exception as error:  # one of DBOS's own, which would mark the job failed
                _exit(error)
            finally:
                self._running = None
                self._idle.set()

        DBOS(config=jobs.worker_config(self._database))
        DBOS.launch()
        threading.Thread(target=self._hurry, daemon=True).start()

    def keep_watch(self) -> None:
        for beats in itertools.count(1):
            time.sleep(1)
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

    def _hurry(self) -> None:
        """Ask for a job sooner than DBOS's timer would: once it has put the last away, and when an upload waits."""
        while True:
            if self._idle.wait(_GLANCE_S):
                self._idle.clear()
                for pause_s in (0.003, 0.006, 0.012):
                    time.sleep(pause_s)
                    if self._running is None:
                        DBOS.wake_queue(jobs.QUEUE)
            elif self._running is None:
                try:
                    with self._database.read() as db:
                        if submissions.any_unattended(db):
                            DBOS.wake_queue(jobs.QUEUE)
                except sa.exc.SQLAlchemyError:
                    time.sleep(1)  # keep_watch reports it

    def _take_turn(self, kind: Kind, subject_id: int) -> None:
        ends = time.monotonic() + _TURN_S

        def advance(db: sa.Connection, done: tuple[int, Report] | None = None) -> tuple[Row, Grader, bytes] | None:
            """Store a report and find what follows it, in one transaction, so that no upload is left without a job."""
            if kind == "person":
                if done:
                    submissions.finish(db, *done)
                following = next(iter(submissions.queued(db, subject_id)), None)
            else:
                if done:
                    regrades.record(db, subject_id, *done)
                following = regrades.next_submission(db, subject_id)
            if following and done and time.monotonic() > ends:
                self._jobs.add(db, kind, subject_id, following)
                return None
            return self._begin(db, following) if following else None

        work = self._write(advance)
        while work:
            work = self._write(partial(advance, done=(work[0].id, self._grade(*work))))

    def _begin(self, db: sa.Connection, submission_id: int) -> tuple[Row, Grader, bytes]:
        self._check_edition(db)
        row = db.execute(_BEGIN, {"target": submission_id}).one()
        name = db.execute(_EXERCISE, {"id": row.assignment_id}).scalar_one()
        return row, self._graders[name], submissions.upload(db, submission_id)

    def _grade(self, row: Row, grader: Grader, data: bytes) -> Report:
        if row.tries > MAX_TRIES:
            message = f"Grading was cut short {MAX_TRIES} times. Hand it in again, or tell your instructor."
            return ungraded(grader.exercise, "grader_error", message)
        return grade_upload(grader, row.file_name, data, row.seed)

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


def grade_upload(grader: Grader, file_name: str, data: bytes, seed: int) -> Report:
    """Always a report."""
    try:
        return grader.grade(read_upload(file_name, data, grader.exercise.wanted), seed=seed)
    except Rejected as error:
        return ungraded(grader.exercise, "rejected", str(error))
    except Exception as error:  # or one such file would end a worker on each of its tries
        log.exception("An upload could not be read.")
        return ungraded(grader.exercise, "grader_error", f"The grader failed to read this upload: {error!r}")


def run(url: str, folders: Sequence[str], sandbox: str, pool: Connection) -> NoReturn:
    """The process's entry. It sends the pool None once it is ready, or else what stopped it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the pool ends its workers
    prepare_process()
    try:
        with explained():
            worker = Worker(Database(url), folders, sandbox)
            worker.launch()
    except GraderError as error:
        pool.send(str(error))
        os._exit(1)
    # Grading makes many objects and few cycles, and a spawned process does not inherit the program's threshold.
    gc.freeze()
    gc.set_threshold(200_000)
    try:
        threading.Thread(target=_answer, args=(pool,), daemon=True).start()
        worker.keep_watch()
    except Exception as error:
        _exit(error)
    finally:
        os._exit(0)  # without waiting for a job: it will be taken up again


def _answer(pool: Connection) -> NoReturn:
    """Show life each second, until the pipe closes, as it does however the pool's process ends."""
    with suppress(OSError):
        pool.send(None)
        while not pool.poll(1):
            pool.send(None)
    os._exit(0)


def _exit(error: BaseException) -> NoReturn:
    name = multiprocessing.current_process().name
    log.error("%s stops: %s", name, error, exc_info=None if isinstance(error, GraderError) else error)
    os._exit(1)
