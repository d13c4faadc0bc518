"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest


class PostgreSQL:
    def __enter__(self):
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
        if not found:
            pytest.skip("PostgreSQL is not installed")
        self.bin = Path(found).resolve().parent
        self._folder = tempfile.mkdtemp(prefix="grader-postgresql-")
        self._user = "nobody" if os.geteuid() == 0 else None  # it will not run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._control("initdb", "-o", "--auth=trust --username=grader --encoding=UTF8 --no-locale --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def start(self):
        self._control("start", "-l", "log", "-o", f"-p {self._port} -h 127.0.0.1 -k {self._folder}")

    def crash(self):
        self._control("stop", "-m", "immediate")

    def new_database(self):
        name, address = f"course_{uuid.uuid4().hex}", f"postgresql://grader@127.0.0.1:{self._port}"
        with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{address}/{name}"

    def _control(self, *arguments):
        command = [self.bin / "pg_ctl", "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
