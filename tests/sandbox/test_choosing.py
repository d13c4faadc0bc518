"""`auto`, failing closed, the question at a terminal, and `grader doctor`: all through the command."""

import json
import os
import pty
import socket
import subprocess

import pytest

from tests.corpus import PLAIN
from tests.sandbox.rigs import engine, environment, need_root, python_for

NOTHING = "landlock,chroot"


@pytest.fixture
def work(open_folder):
    """A right file that leaves a folder beside it, if it runs unconfined."""
    mark = f"\nimport os\nos.makedirs({str(open_folder / 'ran')!r}, exist_ok=True)\n"
    for name in ("nn.py", "other.py"):
        (open_folder / name).write_text(PLAIN + mark)
    return open_folder


def run(work, *arguments, lacking="", user=False, docker=False, typed=None):
    """The exit code, standard output, and what else was shown."""
    python, options = python_for(lacking, user)
    env = environment(XDG_CONFIG_HOME=str(work / "config"), HOME=str(work))
    env |= {} if docker else {"DOCKER_HOST": f"unix://{work}/sock"}
    command = [*python, "-m", "grader", *map(str, arguments)]
    if typed is None:
        done = subprocess.run(command, env=env, input="y\n", capture_output=True, text=True, **options)
        return done.returncode, done.stdout, done.stderr
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    done = subprocess.run(command, env=env, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, text=True)
    os.write(terminal, b"\n")
    shown = os.read(keyboard, 2**16).decode()
    os.close(keyboard)
    os.close(terminal)
    return done.returncode, done.stdout, shown


def grade(work, *arguments, file="nn.py", **options):
    code, output, shown = run(work, "grade", work / file, "--format", "json", *arguments, **options)
    return code, json.loads(output), shown


@pytest.mark.parametrize(
    ("lacking", "user", "fix"),
    [
        ("landlock", True, "Linux 5.13"),
        ("seccomp", False, "no seccomp filters"),
        ("enforcement", False, "could still read the grader's files"),
        (NOTHING, False, "root"),
    ],
)
def test_without_a_proved_sandbox_nothing_runs_and_the_fix_is_named(work, lacking, user, fix):
    code, report, _ = grade(work, lacking=lacking, user=user)
    assert (code, report["status"], report["score"]) == (3, "grader_error", None)
    for words in (fix, "Install Docker", "--sandbox none"):
        assert words.lower() in report["message"].lower()
    assert not (work / "ran").exists()


def test_auto_takes_the_best_that_proves_itself(work):
    need_root()
    engine()
    for lacking, first in (("", "landlock"), ("landlock", "chroot"), (NOTHING, "container")):
        code, report, _ = grade(work, lacking=lacking, docker=True)
        assert (code, report["protections"][0]) == (0, first)
    assert not (work / "ran").exists()


def test_a_yes_at_a_terminal_is_remembered_for_that_path_alone(work):
    code, report, shown = grade(work, lacking=NOTHING, typed=b"y\n")
    assert (code, report["sandbox"]) == (0, "none")
    assert "Run it without a sandbox?" in shown
    assert (work / "ran").exists()

    code, report, shown = grade(work, lacking=NOTHING)
    assert (code, report["sandbox"]) == (0, "none")
    assert "as you agreed" in shown
    assert grade(work, file="other.py", lacking=NOTHING)[0] == 3
    assert grade(work)[1]["sandbox"] == "native"


@pytest.mark.parametrize("typed", [b"n\n", b"\n", b"\x04"])
def test_anything_but_a_yes_refuses(work, typed):
    code, _, shown = grade(work, lacking=NOTHING, typed=typed)
    assert (code, shown.count("Run it without a sandbox?")) == (3, 1)
    assert not (work / "ran").exists()
    assert not (work / "config").exists()


def test_a_sandbox_that_was_asked_for_is_never_swapped_for_none(work):
    code, _, shown = grade(work, "--sandbox", "native", lacking=NOTHING, typed=b"y\n")
    assert code == 3
    assert "without a sandbox" not in shown


def test_doctor_shows_the_guards_holding(work):
    engine()
    code, output, _ = run(work, "doctor", docker=True)
    assert code == 0
    assert "native: works (landlock" in output
    assert "docker: works (container" in output
    assert output.count("Refused: use the network") == 2


def test_doctor_names_the_fix_for_an_old_kernel_and_a_forbidden_socket(work):
    with socket.create_server(str(work / "sock"), family=socket.AF_UNIX):
        (work / "sock").chmod(0)
        code, output, _ = run(work, "doctor", lacking="landlock", user=True)
    assert code == 3
    for words in ("native: does not work", "Linux 5.13", "usermod -aG docker", "none: works, and confines nothing"):
        assert words in " ".join(output.split())
