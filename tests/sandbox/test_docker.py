import io
import os
import shutil
import socket
import subprocess
import sys
import tarfile
from uuid import uuid4

import pytest

from grader import Grader
from grader.sandbox import Unavailable, image
from grader.sandbox import containers as docker_sandbox
from grader.sandbox.engine import LABEL
from tests.corpus import PLAIN, WRONG, submission
from tests.sandbox.rigs import NEEDS, ROOT, Driver, containers, engine, environment, wait_until


@pytest.fixture(scope="module")
def running():
    with Driver("docker") as driver:
        report = driver.grade(PLAIN)
        [container] = driver.containers()
        yield driver, report, engine().inspect_container(container)


def test_the_container_is_locked_down(running):
    container = running[2]
    host = container["HostConfig"]
    assert (host["NetworkMode"], host["ReadonlyRootfs"], host["CapDrop"]) == ("none", True, ["ALL"])
    assert (container["Config"]["User"], container["Mounts"], host["LogConfig"]["Type"]) == ("65534:65534", [], "none")
    assert host["Memory"] == host["MemorySwap"] > 0
    assert host["PidsLimit"] > 0


def test_one_container_serves_many_submissions(running):
    driver, _, container = running
    assert [driver.grade(PLAIN).score for _ in range(3)] == [100] * 3
    assert driver.containers() == {container["Id"]}


def test_without_seccomp_no_container_serves_twice():
    with Driver("docker-no-seccomp") as driver:
        names = {driver.printed_by("import os; print(os.uname().nodename)") for _ in range(2)}
    assert len(names) == 2
    wait_until(lambda: not driver.containers())


def test_the_image_has_the_named_numpy_and_all_the_guest_and_no_exercise(running):
    _, report, container = running
    assert report.versions["numpy"].startswith(f"{NEEDS.numpy}.")
    with tarfile.open(fileobj=io.BytesIO(b"".join(engine().get_archive(container["Id"], "/opt/code")[0]))) as archive:
        held = {name.removeprefix("code/") for name in archive.getnames() if name.endswith(".py")}
    assert held >= {str(file.relative_to(ROOT)) for file in ROOT.glob("grader/sandbox/guest/*.py")}
    assert {name for name in held if not name.startswith("grader/sandbox/")} == {"grader/errors.py"}


def test_a_wrong_file_gets_the_same_feedback_as_in_the_native_sandbox(running, grader):
    text = next(iter(WRONG.values())).text
    inside, native = running[0].grade(text), grader.grade(submission(text), 1)
    assert (inside.checks, inside.diagnoses) == (native.checks, native.diagnoses)


def test_the_image_is_built_once_with_progress_and_again_when_the_guest_changes(tmp_path):
    engine()
    shutil.copytree(ROOT / "grader", tmp_path / "grader", ignore=shutil.ignore_patterns("__pycache__"))
    code = "from grader.sandbox import Needs, engine, image; print(image.image_for(engine.connect(), Needs((), 64)))"

    def build():
        done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment(), capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip(), b"Building" in done.stderr and b"Step 2/" in done.stderr

    names = []
    for _ in range(2):
        (tmp_path / "grader/sandbox/guest/new.py").write_text(f"# {uuid4()}")
        name, built = build()
        names.append(name)
        assert built
    assert build() == (name, False)
    for name in names:
        engine().remove_image(name)


def test_only_the_graders_own_abandoned_containers_are_removed(monkeypatch):
    base = engine().inspect_image(os.environ.get(image.BASE_VARIABLE, image.DEFAULT_BASE))["Id"]
    ours, theirs = (engine().create_container(base, ["true"], labels=labels)["Id"] for labels in ([LABEL], []))
    for abandoned_s, stays in ((600, True), (-5, False)):
        monkeypatch.setattr(docker_sandbox, "ABANDONED_S", abandoned_s)
        with Grader("perceptron", "docker") as grader:
            grader.prove()
        assert (ours in containers()) == stays
    engine().remove_container(theirs)


def test_a_base_that_cannot_be_pulled_names_the_fix(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv(image.BASE_VARIABLE, f"127.0.0.1:{deaf.getsockname()[1]}/python:3")
        with pytest.raises(Unavailable, match=f"cannot be pulled.*{image.BASE_VARIABLE}"):
            image.image_for(engine(), NEEDS)


def test_a_base_without_python_names_the_fix(monkeypatch):
    name = f"grader-test-{uuid4()}"
    engine().import_image_from_data(bytes(10240), repository=name)
    monkeypatch.setenv(image.BASE_VARIABLE, name)
    before = containers()
    with pytest.raises(Unavailable, match="no python3"):
        image.image_for(engine(), NEEDS)
    wait_until(lambda: containers() <= before)
    engine().remove_image(name)


def test_packages_that_cannot_be_fetched_name_the_fix(monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(Unavailable, match=r"numpy==0\.1.*PIP_FIND_LINKS"):
        image.image_for(engine(), NEEDS._replace(numpy="0.1"))
