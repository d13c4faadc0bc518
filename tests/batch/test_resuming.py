import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.batch.command import COMMAND, batch, rows, scores, snapshot
from tests.corpus import PLAIN
from tests.intake.saved import BUGGY, write

SIZE = 30
SLOW = "import time\ntime.sleep(0.05)\n"


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "class", {f"s{number:02}.py": f"{SLOW}{PLAIN}# {number}\n" for number in range(SIZE)})


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def under_way(source, out, watched="reports"):
    command = [*COMMAND, source, "--out", out, "--jobs", "2"]
    with subprocess.Popen(command, start_new_session=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            until(lambda: process.poll() is not None or len(list(out.glob(f"{watched}/*.json"))) >= 8)
            assert process.poll() is None, process.stderr.read()
            yield process
        finally:
            process.kill()


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def assert_resumes(source, out):
    said = batch(source, out)
    assert " 0 unchanged" not in said and " 0 done now" not in said
    assert list(scores(out).values()) == [100] * SIZE
    assert len(list(out.glob("reports/*"))) == len(list(out.glob("feedback/*"))) == SIZE


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_leaves_no_process_and_resumes(source, tmp_path, stop, code):
    with under_way(source, tmp_path / "out") as process:
        family = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, stop)
        assert process.wait() == code
        assert b"Traceback" not in process.stderr.read()
    until(lambda: not any(map(is_alive, family)))
    assert_resumes(source, tmp_path / "out")


def test_a_run_that_cannot_write_says_so_and_resumes(source, tmp_path):
    """A limit on file size stands in for a full disk: the write is cut short, and then fails."""
    out = tmp_path / "out"
    with under_way(source, out):
        pass
    size = (out / ".grader/journal.jsonl").stat().st_size + 100
    said = batch(source, out, code=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, -1)))
    assert "the same command resumes" in said
    assert_resumes(source, out)


def test_what_a_power_cut_damaged_is_done_again(tmp_path):
    source, out = write(tmp_path / "class", {f"{id}.py": PLAIN for id in "abcd"}), tmp_path / "out"
    batch(source, out, "--jobs", "1")
    whole, journal = snapshot(out), out / ".grader/journal.jsonl"
    write(out, {"reports/a.json": "", "feedback/b.html": "\0\0"})
    journal.write_bytes(journal.read_bytes()[:-60])
    assert "3 done now, 1 unchanged" in batch(source, out)
    assert "0 done now" in batch(source, out)
    assert snapshot(out) | {".grader/journal.jsonl": b""} == whole | {".grader/journal.jsonl": b""}


def test_a_killed_regrade_still_tells_of_every_score_that_moved(source, tmp_path):
    out = tmp_path / "out"
    write(tmp_path / "first", {path.name: BUGGY for path in source.iterdir()})
    batch(tmp_path / "first", out)
    first = snapshot(out / "reports")
    with under_way(source, out, watched="superseded"):
        pass
    assert_resumes(source, out)
    assert len(rows(out / "changes.csv")) == SIZE
    assert {path.name.replace(".1", ""): path.read_bytes() for path in out.glob("superseded/*.json")} == first


def test_a_killed_worker_costs_nobody_their_grade(source, tmp_path):
    with under_way(source, tmp_path / "out") as process:
        psutil.Process(process.pid).children()[0].kill()
        assert process.wait() == 0
    assert list(scores(tmp_path / "out").values()) == [100] * SIZE


def test_two_runs_cannot_share_a_folder(source, tmp_path):
    with under_way(source, tmp_path / "out") as process:
        process.send_signal(signal.SIGSTOP)
        assert "Another run is writing" in batch(source, tmp_path / "out", code=2)
