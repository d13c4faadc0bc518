"""Processes that grade, render and save, each with its own warm sandbox.

The parent sends a Task down a pipe and gets a small Record back, or the exception that should stop the run.
Workers leave the terminal's process group, so Ctrl-C cannot pass for a learner's crash, and they end the
moment that the parent does.
"""

import gc
import multiprocessing
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from grader.batch.files import Folder, feedback_name, report_name
from grader.batch.journal import Record
from grader.batch.summary import summarise
from grader.errors import GraderError
from grader.exercise import Exercise
from grader.grading import Grader
from grader.render import render
from grader.report import Report
from grader.submission import Submission

_QUEUED, _NAP_S = 12, 0.05
"""With so many tasks in its pipe, a worker stays busy while the parent naps. Waking it for each costs more."""
_BURST_S = 0.1


class Task(NamedTuple):
    record: Record
    """To be completed with the summary and the checksums."""
    work: Submission | Report
    """A report, where there is nothing to grade."""
    supersedes: bool
    retry: bool = False


class Settings(NamedTuple):
    exercise: Exercise | str
    sandbox: str
    seed: int
    folder: Folder | None
    """None in a dry run."""


class Lost(NamedTuple):
    """A task that two workers in turn died over."""

    task: Task


class _Worker(NamedTuple):
    process: BaseProcess
    tasks: deque[Task]
    core: int | None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_tasks(tasks: Iterator[Task], settings: Settings, jobs: int) -> Generator[Record | Lost, None, None]:
    """Results as they end. No worker starts until there is a task for it."""
    workers: dict[Connection, _Worker] = {}
    again: deque[Task] = deque()
    try:
        while True:
            while sum(len(worker.tasks) for worker in workers.values()) < jobs * _QUEUED:
                if not (task := again.popleft() if again else next(tasks, None)):
                    break
                if len(workers) < jobs and all(worker.tasks for worker in workers.values()):
                    _start(settings, workers, _free_core(workers, jobs))
                pipe = min(workers, key=lambda pipe: len(workers[pipe].tasks))
                workers[pipe].tasks.append(task)
                with suppress(ConnectionError):  # Its death is dealt with below.
                    pipe.send(task)
            busy = [pipe for pipe, worker in workers.items() if worker.tasks]
            if not busy:
                return
            if not (ready := wait(busy, 0)):
                time.sleep(_NAP_S * all(len(worker.tasks) > _QUEUED // 2 for worker in workers.values()))
                ready = wait(busy)
            for pipe in (pipe for pipe in busy if pipe in ready):
                try:
                    result = pipe.recv()
                except (EOFError, ConnectionError):
                    first, *rest = workers[pipe].tasks
                    _stop(pipe, workers)
                    again.extend(rest)
                    if first.retry:
                        yield Lost(first)
                    else:
                        again.append(first._replace(retry=True))
                    continue
                if isinstance(result, Exception):
                    raise result
                workers[pipe].tasks.popleft()
                yield result
    finally:
        for pipe in list(workers):
            _stop(pipe, workers)


def complete(task: Task, report: Report, folder: Folder | None) -> Record:
    """Save a report and its feedback. The grader's own failure never replaces an earlier result."""
    record = task.record._replace(summary=summarise(report))
    if not folder or (report.status == "grader_error" and task.supersedes):
        return record
    data, page = render(report, "json").encode(), render(report, "html").encode()
    if task.supersedes:
        folder.supersede(record.stem, record.revision - 1)
    return record._replace(
        report_crc=folder.write(report_name(record.stem), data),
        feedback_crc=folder.write(feedback_name(record.stem), page),
    )


def _free_core(workers: dict[Connection, _Worker], jobs: int) -> int | None:
    """With a worker for each core, one that keeps to its own, sandbox and all, finds its caches warm."""
    if sys.platform != "linux" or jobs != usable_cores():
        return None
    return min(os.sched_getaffinity(0) - {worker.core for worker in workers.values()}, default=None)


def _start(settings: Settings, workers: dict[Connection, _Worker], core: int | None) -> None:
    ours, theirs = multiprocessing.Pipe()
    process: BaseProcess
    if sys.platform == "linux":
        gc.freeze()  # Or each worker's collector would copy every page that it inherits.
        process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs, settings, core))
    else:
        assert isinstance(settings.exercise, Exercise)
        settings = settings._replace(exercise=str(settings.exercise.folder))
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs, settings, core))
    process.start()
    theirs.close()
    workers[ours] = _Worker(process, deque(), core)


def _stop(pipe: Connection, workers: dict[Connection, _Worker]) -> None:
    process, tasks, _ = workers.pop(pipe)
    if not tasks:
        with suppress(ConnectionError):
            pipe.send(None)
        process.join(10)
    process.kill()
    process.join()
    pipe.close()


def _serve(pipe: Connection, settings: Settings, core: int | None) -> None:
    if sys.platform != "win32":
        os.setsid()
    if core is not None:
        os.sched_setaffinity(0, [core])
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        with Grader(settings.exercise, settings.sandbox) as grader:
            while graded := _grade_burst(pipe, grader, settings.seed):
                for record in [complete(task, report, settings.folder) for task, report in graded]:
                    pipe.send(record)
    except (KeyboardInterrupt, EOFError, BrokenPipeError):
        pass
    except (GraderError, OSError) as error:
        pipe.send(error)


def _grade_burst(pipe: Connection, grader: Grader, seed: int) -> list[tuple[Task, Report]]:
    """A few at a time: saving after each one finds the processor's caches cold. Empty once the work is over.

    A task that is being tried again ends its burst, so that it is not blamed for a death over the next.
    """
    graded, end = [], time.monotonic() + _BURST_S
    while task := pipe.recv():
        report = task.work
        if isinstance(report, Submission):
            grader.prove()
            report = grader.grade(report, seed)
        graded.append((task, report))
        if task.retry or time.monotonic() > end or not pipe.poll():
            break
    return graded


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
