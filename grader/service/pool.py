"""Keeps a number of worker processes running."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

from grader.errors import GraderError
from grader.service.database import Database, explained, locate

FROZEN_S = 15
_TICK_S = 0.2
_RETRY_S = 5
_GRACE_S = 1

log = logging.getLogger(__name__)


def default_size() -> int:
    """One more than the cores: a learner's endless loop, or a regrade, leaves the others enough."""
    return min(os.cpu_count() or 1, 7) + 1


def prepare_process() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)


def work(data: Path, size: int | None, folders: Sequence[str], sandbox: str, say: Callable[[str], None]) -> None:
    """What `grader worker` does."""
    prepare_process()
    with explained(), suppress(KeyboardInterrupt):
        database = Database(locate(data))
        if not database.settings():
            say("Waiting for `grader serve` to set up the database.")
        while "edition" not in database.settings():
            time.sleep(0.5)
        size = size or default_size()
        with workers(size, database.url, folders, sandbox):
            say(f"Grading with {size} workers. Ctrl-C stops them.")
            threading.Event().wait()


@contextmanager
def workers(size: int, url: str, folders: Sequence[str], sandbox: str) -> Iterator[None]:
    """Entered once every worker has proved its sandbox. If one cannot, this raises what it said."""
    stopping = threading.Event()
    started: SimpleQueue[str | None] = SimpleQueue()
    keepers = [
        threading.Thread(target=_keep_one, args=((url, folders, sandbox), started, stopping)) for _ in range(size)
    ]
    for keeper in keepers:
        keeper.start()
    try:
        for _ in keepers:
            if failure := started.get():
                raise GraderError(failure)
        yield
    finally:
        stopping.set()
        for keeper in keepers:
            keeper.join()


def _keep_one(
    arguments: tuple[str, Sequence[str], str], started: SimpleQueue[str | None], stopping: threading.Event
) -> None:
    context = multiprocessing.get_context("spawn")
    first = True
    while not stopping.is_set():
        ours, theirs = context.Pipe()
        process = context.Process(target=_work, args=(*arguments, theirs), name="A worker")
        process.start()
        theirs.close()
        try:
            failure = ours.recv()
        except (EOFError, OSError):
            failure = "A worker stopped as it started."
        if first:
            started.put(failure)
        elif failure:
            log.error("%s", failure)
        first = False
        _listen(ours, stopping)
        ours.close()
        process.join(_GRACE_S)
        process.kill()
        process.join()
        if not stopping.wait(_RETRY_S if failure else 0.2):
            log.warning("A worker ended with code %s. Starting another.", process.exitcode)


def _listen(worker: Connection, stopping: threading.Event) -> None:
    """Returns when the worker ends or freezes. A frozen one may hold SQLite's only write lock."""
    silent_s = 0.0  # counted, not read from a clock, so that suspending the whole service is no silence
    with suppress(EOFError, OSError):
        while not stopping.is_set() and silent_s < FROZEN_S:
            silent_s += _TICK_S
            if worker.poll(_TICK_S):
                worker.recv()
                silent_s = 0


def _work(url: str, folders: Sequence[str], sandbox: str, pool: Connection) -> None:
    from grader.service.worker import run

    run(url, folders, sandbox, pool)
