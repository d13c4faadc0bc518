"""saved/ holds a database of each schema version, with what it must show. Never write one of them again."""

import json
import lzma
import subprocess
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from grader.errors import GraderError, Rejected
from grader.service import tables
from tests.service.harness import Server, run
from tests.service.samples import RIGHT, gradebook

SAVED = Path(__file__).with_name("saved")


@pytest.mark.parametrize("version", ["0001"])
def test_a_saved_database_opens_whole_and_its_waiting_job_runs(tmp_path, version):
    expected = json.loads((SAVED / f"{version}.json").read_text())
    (data := tmp_path / "data").mkdir()
    (data / "grader.sqlite").write_bytes(lzma.decompress((SAVED / f"{version}.sqlite.xz").read_bytes()))
    with Server(data, "--workers", 1).start() as server:
        staff = server.client(expected["token"])
        assert staff.outcome(expected["queued"])["score"] == 100
        assert {row["name"]: row["score"] for row in gradebook(staff, "lab").values()} == expected["grades"]
        for submission, score in expected["scores"].items():
            assert staff.submission(submission)["report"]["score"] == score
            assert "graded more than once" in staff.get(f"/submissions/{submission}").text
        assert "It changed 1 grade" in staff.get("/regrades/1").text
        assert "The bias never changes" in staff.get("/assignments/lab/class").text


def test_a_backup_taken_while_serving_restores_with_its_queue(request, database_url, tmp_path):
    """With the commands of docs/operators.md."""
    (restored := tmp_path / "restored").mkdir()
    restored_url = None
    with Server(tmp_path / "data", "--workers", 0, database_url=database_url).start() as server:
        learner = server.person()
        waiting = learner.hand_in(server.assignment(), RIGHT)
        if database_url:
            postgresql, dump = request.getfixturevalue("postgresql"), tmp_path / "backup.dump"
            restored_url = postgresql.new_database()
            subprocess.run([postgresql.bin / "pg_dump", "-Fc", "-f", dump, database_url], check=True)
            subprocess.run([postgresql.bin / "pg_restore", "--no-owner", "-d", restored_url, dump], check=True)
        else:
            (backup := restored / "grader.sqlite").write_text("an older backup")
            assert run("serve", "--data", server.data, "--backup", backup).returncode == 0
            assert backup.stat().st_mode & 0o777 == 0o600
    with Server(restored, "--workers", 1, database_url=restored_url).start() as server:
        assert server.client(learner.token).outcome(waiting)["score"] == 100


def test_a_backup_never_replaces_the_database_and_leaves_postgresql_to_pg_dump(database, database_url, tmp_path):
    with pytest.raises(Rejected, match="pg_dump" if database_url else "own database"):
        database.back_up(tmp_path / "grader.sqlite")


def test_the_migrations_build_todays_schema_and_refuse_a_newer_one(database):
    def ours(name, kind, _parents):
        return kind != "table" or name in tables.metadata.tables

    with database.write() as db:
        assert compare_metadata(MigrationContext.configure(db, opts={"include_name": ours}), tables.metadata) == []
        db.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(GraderError, match="newer release"):
        database.migrate()
