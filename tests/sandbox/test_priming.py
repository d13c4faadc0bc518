"""A class's children come from a primed copy of the fork server. Nothing but the speed may show it."""

import psutil
import pytest

from grader import Grader
from grader.sandbox.native import PRIMED_AFTER
from tests.corpus import PLAIN, WRONG, edited, submission
from tests.sandbox.rigs import BALLAST, Driver, is_alive, need_root, wait_until

SCRIBBLES = edited(("        return miss", "        x[:] = [99] * len(x)\n        return miss"))
CRASHES = edited(("        return miss", "        __import__('os')._exit(1)"))


def server_of(grader, seed):
    return int(grader.grade(submission(f"{PLAIN}\nimport os\nprint(os.getppid())"), seed).output)


def prime(grader, seed):
    servers = [server_of(grader, seed) for _ in range(PRIMED_AFTER)]
    assert psutil.Process(servers[-1]).ppid() == servers[0]
    return servers[0], servers[-1]


def test_reports_are_those_of_a_sandbox_that_is_never_primed():
    texts = [SCRIBBLES, PLAIN, CRASHES, *(wrong.text for wrong in list(WRONG.values())[::4])]
    with Grader(sandbox="native") as primed, Grader(sandbox="native") as plain:
        _, server = prime(primed, 1)
        for text in texts:
            server_of(plain, 2)
            assert primed.grade(submission(text), 1) == plain.grade(submission(text), 1)
        assert server_of(primed, 1) == server


def test_another_seed_is_not_served_by_the_copy_that_holds_this_ones_inputs():
    with Grader(sandbox="native") as grader:
        first, copy = prime(grader, 1)
        family = [psutil.Process(copy), *psutil.Process(copy).children()]
        assert server_of(grader, 2) == first
        # A process that nobody has reaped still counts as running.
        wait_until(lambda: not any(process.is_running() for process in family))


def test_a_copy_that_is_killed_between_submissions_is_replaced():
    with Grader(sandbox="native") as grader:
        psutil.Process(prime(grader, 1)[1]).kill()
        assert [grader.grade(submission(PLAIN), 1).score for _ in range(4)] == [100] * 4


@pytest.mark.parametrize("name", ["landlock", "chroot", "docker"])
def test_nothing_of_a_copy_outlives_a_grader_that_is_killed(name):
    need_root()
    with Driver(name) as driver:
        for _ in range(PRIMED_AFTER):
            driver.grade(PLAIN)
        driver.start(f"{PLAIN}{BALLAST}sum(range(10**15))")
        busy, started = driver.busy_child(), driver.processes()
        assert busy.parent().cmdline() == busy.parent().parent().cmdline()
        driver.process.kill()
    wait_until(lambda: not any(map(is_alive, started)))
