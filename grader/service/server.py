"""What `grader serve` does."""

import gc
import socket
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sa
import uvicorn

from grader.errors import GraderError, UnknownExercise
from grader.service import accounts, demo, pool, tables
from grader.service.course import Course, edition, install
from grader.service.database import Database, explained, locate
from grader.service.jobs import Jobs
from grader.service.web.app import create_app


def open_course(database: Database, folders: Sequence[str], url: str) -> Course:
    """Create or upgrade the database, and tell the workers what they must match."""
    exercises = install(folders)
    database.migrate()
    with database.read() as db:
        for assignment, name in db.execute(sa.select(*tables.assignments.c["id", "exercise"])):
            if name not in exercises:
                raise UnknownExercise(f"The assignment {assignment} needs the exercise {name}: add --exercise FOLDER.")
    jobs = Jobs(database)
    jobs.set_up()
    database.record(url=url, edition=edition(exercises))
    return Course(database, jobs, exercises, url)


def serve(
    data: Path,
    host: str,
    port: int,
    url: str | None,
    workers: int | None,
    folders: Sequence[str],
    sandbox: str,
    with_demo: bool,
    say: Callable[[str], None],
) -> None:
    pool.prepare_process()
    with explained(), _bind(host, port) as listener:
        shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
        database = Database(locate(data, create=True))
        if with_demo and database.settings():
            demo.check(database)
        course = open_course(database, folders, url or f"http://{shown}:{listener.getsockname()[1]}")
        size = pool.default_size() if workers is None else workers
        with closing(database), pool.workers(size, database.url, folders, sandbox), suppress(KeyboardInterrupt):
            links = demo.set_up(course, data) if with_demo else _first_link(course)
            config = uvicorn.Config(
                create_app(course),
                log_config=None,
                access_log=False,  # a sign-in link is a path
                server_header=False,
                ws="none",
                lifespan="off",
                timeout_keep_alive=75,
                timeout_graceful_shutdown=10,
            )
            listener.listen(config.backlog)
            say(f"Serving {course.url} with {size} workers. Ctrl-C stops it.")
            if links:
                say("\n".join(["Each link signs in once:", *(f"  {name}  {link}" for name, link in links)]))
            if with_demo:
                say(f"API tokens are in {data / 'demo.json'}.")
            elif not links:
                say("`grader serve --new-link` prints a new sign-in link for the instructor.")
            gc.freeze()  # or a page would now and then wait for a search of all that start-up made
            uvicorn.Server(config).run([listener])


def new_link(data: Path, url: str | None) -> str:
    with explained():
        database = Database(locate(data))
        if not (settings := database.settings()):
            raise GraderError("This database holds no course. Start `grader serve` on it first.")
        with database.write() as db:
            return accounts.issue_link(db, accounts.first_instructor(db).id, url or settings["url"])


def back_up(data: Path, file: Path) -> None:
    with explained():
        Database(locate(data)).back_up(file)


def _first_link(course: Course) -> list[tuple[str, str]]:
    """A link for the instructor, until one has signed in. Later starts leave no secret in a log."""
    if course.database.settings().get("claimed"):
        return []
    with course.database.write() as db:
        instructor = accounts.first_instructor(db)
        return [(instructor.name, accounts.issue_link(db, instructor.id, course.url))]


def _bind(host: str, port: int) -> socket.socket:
    """Bound first, so that a taken port is the first thing said. It listens only once all is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise GraderError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try --port or --host.") from error
    return listener
