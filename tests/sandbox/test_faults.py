"""What goes wrong around a submission is retried or is the grader's error. It never lowers a score."""

import os
import select
import socket
import threading
from contextlib import suppress

import pytest

from tests.corpus import PLAIN
from tests.sandbox.rigs import BALLAST, CONFINING, Driver, engine, is_alive, need_root, wait_until

SLOW = f"{PLAIN}{BALLAST}import time\ntime.sleep(0.7)\n"


def driver_for(name, *changes, **options):
    if name.startswith("docker"):
        # Only root can signal a container's processes.
        need_root()
    return Driver(name, *changes, **options)


@pytest.mark.parametrize("name", [*CONFINING, "none"])
def test_nothing_outlives_a_grader_that_is_killed(name, open_folder):
    with Driver(name, env={"TMPDIR": str(open_folder)}) as driver:
        driver.start(f"{PLAIN}{BALLAST}sum(range(10**15))")
        busy, started = driver.busy_child(), driver.processes()
        assert busy in started
        assert bool(list(open_folder.iterdir())) == (name in ("chroot", "none"))
        driver.process.kill()
    wait_until(lambda: not any(map(is_alive, started)))
    wait_until(lambda: not driver.started_containers() and not list(open_folder.iterdir()))


@pytest.mark.parametrize("name", ["landlock", "docker", "none"])
def test_a_killed_child_is_tried_again(name):
    with driver_for(name) as driver:
        driver.start(SLOW)
        driver.busy_child().kill()
        assert driver.finish().score == 100


@pytest.mark.parametrize("name", ["landlock", "chroot", "docker"])
def test_a_killed_fork_server_is_replaced(name):
    with driver_for(name) as driver:
        driver.start(SLOW)
        driver.busy_child().parent().kill()
        assert driver.finish().score == 100


def test_a_container_that_is_killed_at_work_or_at_rest_is_replaced():
    with Driver("docker") as driver:
        driver.start(SLOW)
        driver.busy_child()
        [first] = driver.containers()
        engine().kill(first)
        assert driver.finish().score == 100
        [second] = driver.containers() - {first}
        engine().kill(second)
        assert driver.grade(PLAIN).score == 100


def test_a_child_that_gets_no_core_is_tried_again():
    with Driver("landlock", "impatient") as driver:
        driver.start(SLOW)
        driver.busy_child().suspend()
        assert driver.finish().score == 100


def test_a_fault_that_keeps_on_is_the_graders_error():
    with Driver("landlock") as driver:
        driver.start(SLOW)
        for _ in range(3):
            child = driver.busy_child()
            child.kill()
            wait_until(lambda child=child: not is_alive(child))
        report = driver.finish()
        assert (report.status, report.score) == ("grader_error", None)
        assert "SIGKILL" in report.message
        assert driver.grade(PLAIN).score == 100


def pass_on(listener, engine_path, cut):
    """Stand between a grader and the engine, which other tests still need, until `cut` is set."""
    partners = {}
    while not cut.is_set():
        for ready in select.select([listener, *partners], [], [], 0.02)[0]:
            if ready is listener:
                near, far = listener.accept()[0], socket.socket(socket.AF_UNIX)
                far.connect(engine_path)
                partners |= {near: far, far: near}
            elif ready in partners:
                with suppress(OSError):
                    if data := ready.recv(2**16):
                        partners[ready].sendall(data)
                        continue
                partners.pop(other := partners.pop(ready)).close()
                other.close()
    for end in (listener, *partners):
        end.close()


def test_an_engine_that_goes_away_is_the_graders_error(open_folder):
    engine()
    listener, cut = socket.create_server(str(open_folder / "sock"), family=socket.AF_UNIX), threading.Event()
    between = threading.Thread(target=pass_on, args=(listener, os.environ["DOCKER_HOST"].removeprefix("unix://"), cut))
    between.start()
    with Driver("docker", env={"DOCKER_HOST": f"unix://{open_folder}/sock"}) as driver:
        try:
            driver.start(SLOW)
            driver.busy_child()
        finally:
            cut.set()
            between.join()
        report = driver.finish()
    assert (report.status, report.score) == ("grader_error", None)
    assert "No Docker engine answers" in report.message
    wait_until(lambda: not driver.containers())
