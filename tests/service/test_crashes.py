"""Real processes are killed in the middle of real work."""

import itertools
import multiprocessing
import signal
import threading
from contextlib import ExitStack

import httpx
import psutil
import pytest
import sqlalchemy as sa

from grader.service import pool, submissions, tables
from grader.service.worker import MAX_TRIES, grade_upload
from tests.service.harness import Command, Server, until
from tests.service.samples import RIGHT, slow


class Cluster:
    """A server that grades nothing, and two `grader worker`s."""

    def __init__(self, stack, data, database_url):
        self.server = stack.enter_context(Server(data, "--workers", 0, database_url=database_url))
        self.server.start()
        self.workers = [Command("worker", data, "--workers", 1, database_url=database_url) for _ in range(2)]
        for worker in self.workers:
            stack.enter_context(worker.launch())
        for worker in self.workers:
            worker.said("Grading with")
        self.assignment = self.server.assignment()

    def occupy(self):
        """Give each worker a slow file, and return once both have begun."""
        learners = [self.server.person() for _ in self.workers]
        ids = [learner.hand_in(self.assignment, slow(1.5)) for learner in learners]
        until(lambda: all(row(self.server, each).tries for each in ids))
        return ids + [learner.hand_in(self.assignment, RIGHT) for learner in learners]


@pytest.fixture
def cluster(database_url, tmp_path):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path / "data", database_url)


def row(server, submission_id):
    with server.database.read() as db:
        return submissions.find(db, submission_id)


def ask(server, query):
    with server.database.read() as db:
        return db.execute(query).all()


def assert_graded_once(server, accepted):
    assert [server.instructor.outcome(each)["score"] for each in accepted] == [100] * len(accepted)
    until(lambda: server.stranger.get("/healthz").json()["queued"] == 0)
    stored = ask(server, sa.select(tables.submissions.c.id, tables.submissions.c.result_id))
    assert sorted(stored) == sorted(ask(server, sa.select(tables.results.c.submission_id, tables.results.c.id)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_killing_the_server_in_a_rush_loses_nothing_that_it_accepted(database_url, tmp_path):
    with Server(tmp_path / "data", "--workers", 2, database_url=database_url).start() as server:
        assignment, learners = server.assignment(), [server.person() for _ in range(8)]
        accepted = [server.person().hand_in(assignment, slow(1.5))]
        until(lambda: row(server, accepted[0]).tries)

        def rush(people):
            with pytest.raises(httpx.TransportError):
                for learner in itertools.cycle(people):
                    accepted.append(learner.hand_in(assignment, RIGHT))

        family = psutil.Process(server.process.pid).children(recursive=True)
        senders = [threading.Thread(target=rush, args=(learners[start::2],)) for start in range(2)]
        for sender in senders:
            sender.start()
        until(lambda: len(accepted) > 20, pause_s=0.001)
        server.kill()
        for sender in senders:
            sender.join()
        until(lambda: all(map(has_ended, family)))
        assert ask(server, sa.select(tables.submissions).filter_by(status="queued"))
        server.start()
        assert_graded_once(server, accepted)


def test_killed_workers_jobs_are_taken_over(cluster):
    """One machine is lost for good. On the other only the grading process dies, and is replaced."""
    accepted = cluster.occupy()
    gone, surviving = cluster.workers
    (victim,) = surviving.workers()
    gone.stop()
    victim.kill()
    assert_graded_once(cluster.server, accepted)
    assert "fell silent" in surviving.output and surviving.workers() != [victim]


def test_a_frozen_worker_loses_its_job_and_changes_nothing_when_it_wakes(cluster):
    server, accepted = cluster.server, cluster.occupy()
    (frozen,) = cluster.workers[0].workers()
    with server.database.write():  # so that it does not freeze with SQLite's one write lock
        frozen.suspend()
    assert_graded_once(server, accepted)
    assert "fell silent" in cluster.workers[1].output
    seen = [server.instructor.submission(each) for each in accepted]
    frozen.resume()
    cluster.workers[1].stop()
    later = server.person().graded(cluster.assignment, RIGHT)["id"]
    assert_graded_once(server, [*accepted, later])
    assert [server.instructor.submission(each) for each in accepted] == seen


def test_a_pool_replaces_its_own_frozen_worker(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "FROZEN_S", 2)
    with Server(tmp_path / "data", "--workers", 0).start() as server, pool.workers(1, server.database.url, [], "auto"):
        (frozen,) = multiprocessing.active_children()
        psutil.Process(frozen.pid).suspend()
        assert server.person().graded(server.assignment(), RIGHT)["score"] == 100
        assert frozen.exitcode == -signal.SIGKILL


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_grading_outlasts_a_crash_of_the_database(cluster, postgresql):
    server, learner, accepted = cluster.server, cluster.server.person(), cluster.occupy()
    postgresql.crash()
    try:
        assert server.stranger.get("/healthz").status_code == 503
        assert learner.upload(cluster.assignment, RIGHT).status_code == 503
        for worker in cluster.workers:
            worker.said("Waiting for the database:")
    finally:
        postgresql.start()
    assert_graded_once(server, [*accepted, learner.hand_in(cluster.assignment, RIGHT)])


def test_a_file_that_keeps_ending_workers_is_a_grader_error_and_uses_no_attempt(server):
    learner, assignment = server.person(), server.assignment(max_attempts=2)
    ahead, cursed = learner.hand_in(assignment, slow(1)), learner.hand_in(assignment, RIGHT)
    with server.database.write() as db:
        db.execute(submissions.UPDATE, {"target": cursed, "tries": MAX_TRIES})
    found = learner.outcome(cursed)
    assert (found["status"], found["score"], learner.outcome(ahead)["score"]) == ("grader_error", None, 100)
    assert learner.standing(assignment)["attempts_left"] == 1


def test_a_fault_in_reading_an_upload_is_a_grader_error_and_ends_no_worker(grader, monkeypatch):
    monkeypatch.setattr("grader.service.worker.read_upload", lambda *_: 1 / 0)
    report = grade_upload(grader, "nn.py", b"", seed=1)
    assert (report.status, report.score) == ("grader_error", None) and "ZeroDivisionError" in report.message
