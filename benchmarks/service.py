"""Times the service over HTTP, on SQLite with default settings.

The load comes from this process, on the same cores. Uploads are the test corpus's right and wrong files.
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import sqlalchemy as sa

from grader.service import tables
from tests.corpus import RIGHT, WRONG
from tests.service.harness import Server, until

FILES = [case.text for pair in zip(itertools.cycle(RIGHT.values()), WRONG.values()) for case in pair]
random.Random(1).shuffle(FILES)


@contextmanager
def service():
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder) / "data").start() as server:
        yield server, server.assignment(deadline="2030-01-01T00:00", late_percent_per_day=10)


def spread(seconds):
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"median {cuts[9] * 1000:.0f} ms, 95th percentile {cuts[18] * 1000:.0f} ms"


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def cpu_s(server):
    """Of the web process, and of its workers with their sandboxes."""
    web = psutil.Process(server.process.pid)
    return sum(web.cpu_times()[:2]), sum(sum(child.cpu_times()[:4]) for child in web.children(recursive=True))


def idle(uploads=200):
    with service() as (server, assignment):
        learners = itertools.cycle([server.person() for _ in range(20)])

        def round_trip(learner, text):
            assert learner.outcome(learner.hand_in(assignment, text), pause_s=0.01)["status"] == "graded"

        seconds = []
        for text in itertools.islice(itertools.cycle(FILES), uploads):
            time.sleep(random.uniform(0, 0.1))  # out of step with the queue's timer
            seconds.append(timed(round_trip, next(learners), text))
    print(f"Idle, upload to report, {uploads} uploads: {spread(seconds)}")


def rush(uploads=1000, learners=200, at_once=50):
    with service() as (server, assignment), ThreadPoolExecutor(at_once) as senders:
        people = [server.person() for _ in range(learners)]
        before, started = cpu_s(server), time.perf_counter()

        def send(number):  # raises unless it is accepted
            return timed(people[number % learners].hand_in, assignment, FILES[number % len(FILES)])

        seconds = list(senders.map(send, range(uploads)))
        accepted_s = time.perf_counter() - started
        until(lambda: server.stranger.get("/healthz").json()["queued"] == 0, patience_s=600, pause_s=0.2)
        graded_s = time.perf_counter() - started
        web_s, workers_s = (now - then for now, then in zip(cpu_s(server), before, strict=True))
        with server.database.read() as db:
            assert db.scalars(sa.select(tables.results.c.status)).all() == ["graded"] * uploads
    print(f"Rush, {uploads} uploads from {learners} learners, {at_once} at a time:")
    print(f"  all accepted in {accepted_s:.1f} s ({spread(seconds)}), all graded in {graded_s:.1f} s")
    print(f"  CPU: web {web_s:.1f} s, workers {workers_s:.1f} s")


def pages(stored=50_000):
    for learners in (500, 5000):
        with service() as (server, assignment):
            sample = server.person()
            for text in FILES[:40]:
                sample.graded(assignment, text)
            regrade = multiply(server, assignment, learners, stored)
            print(f"Instructor's pages, {stored} submissions from {learners} learners in one assignment:")
            here = f"/assignments/{assignment}"
            paths = [f"{here}/{end}" for end in ("class", "learners?order=grade", "learners/100", "gradebook")]
            for path in ("/", *paths, "/people", f"/api{here}/grades.csv", f"/regrades/{regrade}"):
                seconds = [timed(lambda p: server.instructor.get(p).raise_for_status(), path) for _ in range(20)]
                print(f"  {path}: {spread(seconds)}")


def multiply(server, assignment, learners, stored):
    """Copy the graded submissions up to a class's worth, with a regrade that changes one in twenty of them."""
    chance = random.Random(2)
    with server.database.write() as db:
        samples = db.execute(sa.select(tables.submissions, tables.results.c.summary).join(tables.results)).all()
        reports = dict(db.execute(sa.select(tables.reports)).all())
        rows = {table: [] for table in ("people", "submissions", "uploads", "regrades", "results", "reports")}
        for number in range(100, 100 + learners):
            name = f"Learner {chance.randrange(10**6)}"
            person = {"id": number, "login": str(number), "name": name, "email": "", "role": "learner", "active": True}
            rows["people"].append(person)
        regrade = {"id": 1, "assignment_id": assignment, "exercise_sha256": "", "state": "ready", "total": stored}
        rows["regrades"].append(regrade | {"done_up_to": 0, "last_submission_id": 0, "author_id": 1, "created_at": 0})
        for number in range(100, 100 + stored):
            first = chance.choice(samples)
            again = chance.choice(samples) if chance.random() < 0.05 else first
            when = 1_893_456_000 + chance.uniform(-9, 1) * 86_400  # a tenth are late
            own = {"id": number, "person_id": 100 + number % learners, "received_at": when, "result_id": 2 * number}
            rows["submissions"].append(first._asdict() | own)
            rows["uploads"].append({"submission_id": number, "data": FILES[0].encode()})
            for result_id, regrade_id, sample in ((2 * number, None, first), (2 * number + 1, 1, again)):
                keys = {"id": result_id, "submission_id": number, "regrade_id": regrade_id, "created_at": when}
                rows["results"].append(sample._asdict() | keys)
                rows["reports"].append({"result_id": result_id, "data": reports[sample.result_id]})
        for table, values in rows.items():
            db.execute(sa.insert(tables.metadata.tables[table]), values)
    return regrade["id"]


if __name__ == "__main__":
    parts = {"idle": idle, "rush": rush, "pages": pages}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; by default all")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := [name for name in chosen if name not in parts]:
        parser.error(f"there is no part {unknown[0]!r}")
    for name in chosen:
        parts[name]()
