"""Connections to SQLite or PostgreSQL, and the schema's version."""

import os
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from grader.errors import GraderError, Rejected
from grader.service.tables import settings

# What is raised while the database is restarting, full or overloaded. Trying again later may work.
OUTAGES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
_NOTICE_SILENCE = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
_MIGRATION_LOCK = int.from_bytes(b"grader")


def locate(data: Path, *, create: bool = False) -> str:
    """The database's URL: `GRADER_DATABASE_URL`, or else a file in the data folder."""
    if named := os.environ.get("GRADER_DATABASE_URL"):
        try:
            url = sa.make_url(named)
        except (sa.exc.ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
            raise GraderError("GRADER_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE.")
        return url.set(drivername="postgresql+psycopg").render_as_string(hide_password=False)
    file = data.resolve() / "grader.sqlite"
    if create:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
    elif not file.exists():
        raise GraderError(f"There is no course in {data}. Give the server's --data or GRADER_DATABASE_URL.")
    return sa.URL.create("sqlite", database=str(file)).render_as_string()


class Database:
    def __init__(self, url: str) -> None:
        self.url = url
        self._sqlite = url.startswith("sqlite")
        self._writer: AbstractContextManager[object] = nullcontext()
        if self._sqlite:
            self.engine = sa.create_engine(
                url,
                pool_size=10,
                max_overflow=-1,
                hide_parameters=True,
                connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"},
            )
            sa.event.listen(self.engine, "connect", _set_up_sqlite)
            # SQLite's own wait for its one writer sleeps and retries; threads do better to queue.
            self._writer = threading.Lock()
        else:
            self.engine = sa.create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=_NOTICE_SILENCE)
            sa.event.listen(self.engine, "connect", _set_up_postgresql)

    def read(self) -> sa.Connection:
        return self.engine.connect()

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """A transaction that is on disk when the block ends.

        On SQLite it excludes all others. For PostgreSQL, lock what you read with `with_for_update()`.
        """
        with self._writer, self.engine.begin() as db:
            if self._sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db

    def migrate(self) -> None:
        """Bring the schema up to this release's, all at once or not at all."""
        from alembic import command, config, util

        scripts = config.Config()
        scripts.set_main_option("script_location", "grader.service:migrations")
        with self.write() as db:
            if not self._sqlite:
                db.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            scripts.attributes["connection"] = db
            try:
                command.upgrade(scripts, "head")
            except util.CommandError as error:
                raise GraderError(f"A newer release wrote this database: upgrade grader. {error}") from error

    def back_up(self, file: Path) -> None:
        """Write a whole and consistent copy that only its owner may read. An older one stays until then."""
        if not self._sqlite:
            raise Rejected('Back up PostgreSQL with: pg_dump -Fc -f FILE "$GRADER_DATABASE_URL"')
        live = str(self.engine.url.database)
        if str(file.resolve()) in (live, f"{live}-wal", f"{live}-shm"):
            raise Rejected(f"{file} is the course's own database. Name another file.")
        with tempfile.TemporaryDirectory(dir=file.parent) as folder, self.read() as db:
            draft = Path(folder) / file.name
            draft.touch(mode=0o600)
            db.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(file)

    def close(self) -> None:
        """Leaves all of a SQLite database in its one file, which people copy, and nothing in the log beside it."""
        if self._sqlite:
            with self.read() as db:
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        self.engine.dispose()

    def settings(self) -> dict[str, Any]:
        """What the server recorded as it last started. Empty if it never has."""
        with self.read() as db:
            if not sa.inspect(db).has_table(settings.name):
                return {}
            return {row.name: row.value for row in db.execute(sa.select(settings))}

    def record(self, **values: object) -> None:
        with self.write() as db:
            db.execute(sa.delete(settings).where(settings.c.name.in_(values)))
            db.execute(sa.insert(settings), [{"name": name, "value": values[name]} for name in values])


@contextmanager
def explained() -> Iterator[None]:
    """Give a failure to start the words that a command prints."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        raise GraderError(f"The database cannot be used: {' '.join(str(error.orig).split())}") from error
    except OSError as error:
        raise GraderError(str(error)) from error


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _set_up_postgresql(connection: Any, _record: object) -> None:
    # A machine that freezes inside a transaction must not hold its locks for good.
    connection.execute("SET idle_in_transaction_session_timeout = '30s'")
    connection.commit()
