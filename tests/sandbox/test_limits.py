"""The same file and seed get the same points in every sandbox, on a loaded machine too."""

import os
import resource
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from tests.corpus import PLAIN, submission
from tests.sandbox.rigs import NOBODY, RIGS, Driver, environment, need_root, ordinary_user


def with_sigmoid(body):
    """Only the first call of `sigmoid` with a large negative number runs the body."""
    return f"""{PLAIN}
import ctypes, os, time, numpy
honest, calls = sigmoid, []
def sigmoid(z):
    if numpy.min(z) < -500 and not calls:
        calls.append(z)
        {body}
    return honest(z)
"""


STOPS = {
    "crashes": ("ctypes.string_at(0)", "crash"),
    "exits": ("os._exit(0)", "crash"),
    "loops in C": ("sum(range(10**15))", "timeout"),
    "sleeps": ("time.sleep(100)", "timeout"),
    "takes all memory": ("[b'x' * 2**24 for _ in range(200)]", "memory"),
}


@pytest.fixture(scope="module")
def expected(grader):
    report = grader.grade(submission(with_sigmoid("raise ValueError")), 1)
    assert 90 < report.score < 100
    return [check.points for check in report.checks]


@pytest.fixture(scope="module", params=["landlock", "docker", "none", "none-portable-meter"])
def driver(request):
    with Driver(request.param, "little-memory") as started:
        assert started.grade(PLAIN).score == 100
        yield started


@pytest.mark.parametrize("stop", STOPS)
def test_a_stopped_function_fails_only_its_checks_and_the_cause_is_named(driver, expected, stop):
    body, status = STOPS[stop]
    report = driver.grade(with_sigmoid(body))
    assert [check.points for check in report.checks] == expected
    assert {check.status for check in report.checks if not check.hidden} == {"passed", status}


@pytest.mark.parametrize("name", ["chroot", "docker-no-seccomp"])
def test_a_crash_is_the_learners_in_the_other_sandboxes_too(name, expected):
    with Driver(name) as driver:
        assert [check.points for check in driver.grade(with_sigmoid("ctypes.string_at(0)")).checks] == expected


def test_a_large_file_and_a_flood_of_output_pass_through(driver):
    code = f"# {'padding ' * 200_000}\nimport os\nprint('start')\nos.write(1, b'x' * 2**22)"
    assert driver.printed_by(code) == "start\n"


def test_waiting_for_a_core_is_not_charged(driver):
    """A quarter of the limit in work takes well over the limit, on one core that is shared six ways."""
    work = "end = time.process_time() + 0.25\n        while time.process_time() < end: pass"
    cores = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        rivals = [
            stack.enter_context(subprocess.Popen([sys.executable, "-S", "-c", "while 1: pass"])) for _ in range(5)
        ]
        for rival in rivals:
            stack.callback(rival.kill)
        for pid in [driver.process.pid, *(process.pid for process in (*rivals, *driver.processes()))]:
            psutil.Process(pid).cpu_affinity(cores[:1])
        assert driver.grade(with_sigmoid(work)).score == 100


@pytest.mark.parametrize(("limit", "most"), [(resource.RLIMIT_NOFILE, 48), (resource.RLIMIT_AS, 500 * 2**20)])
def test_a_lower_hard_limit_on_the_host_does_no_harm(limit, most):
    with Driver("landlock-user", preexec_fn=lambda: resource.setrlimit(limit, (most, most))) as driver:
        assert driver.grade(PLAIN).score == 100


def test_an_ordinary_user_can_time_a_child_where_proc_hides_other_processes(open_folder):
    need_root()
    (open_folder / "nn.py").write_text(with_sigmoid("time.sleep(0.1)"))
    hide = 'mount -t proc -o hidepid=2 proc /proc && exec "$@"'
    user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", ordinary_user()[0]]
    grade = ["-m", "grader", "grade", open_folder / "nn.py", "--sandbox", "native"]
    command = ["unshare", "--mount", "sh", "-c", hide, "sh", *user, *grade]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_none_runs_in_a_temporary_folder_and_says_so_in_the_report(open_folder):
    with Driver("none", env={"TMPDIR": str(open_folder)}) as driver:
        report = driver.grade(f"{PLAIN}\nimport os\nprint(os.getcwd(), os.listdir())\nos.mkdir('made')")
        assert (report.score, report.sandbox, report.protections) == (100, RIGS["none"].sandbox, ())
        assert report.output.startswith(f"{open_folder}/grader-")
        assert report.output.endswith(" []\n")
    assert not list(open_folder.iterdir())
