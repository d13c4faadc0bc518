"""The autograder zip, set up and run in Gradescope's folder layout. Setting up needs a package index."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from grader.errors import ExerciseError
from grader.exercise import load_exercise
from grader.platforms.gradescope import pack
from tests.platforms.repository import DOUBLING, PROJECT, RIGHT, WRONG, WRONG_LINE, write


def unpack(archive, root):
    shutil.rmtree(root / "source", ignore_errors=True)
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)


def environment(root):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    return os.environ | {"AUTOGRADER_ROOT": str(root), "PATH": path, "DOCKER_HOST": f"unix://{root}/none.sock"}


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """What setup.sh builds from the zip of the built-in exercise."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        pytest.skip("Gradescope runs its scripts as root")
    root = tmp_path_factory.mktemp("autograder")
    pack(load_exercise("perceptron"), root / "autograder.zip")
    unpack(root / "autograder.zip", root)
    subprocess.run(["bash", root / "source/setup.sh"], env=environment(root), check=True)
    return root


@pytest.fixture
def root(image):
    unpack(image / "autograder.zip", image)
    return image


def submit(root, files, without=None):
    for folder in ("submission", "results"):
        shutil.rmtree(root / folder, ignore_errors=True)
        (root / folder).mkdir()
    write(root / "submission", files)
    kernel = [sys.executable, PROJECT / "tests/sandbox/without.py", without] if without else []
    subprocess.run([*kernel, root / "run_autograder"], cwd=root, env=environment(root), check=True)
    return json.loads((root / "results/results.json").read_text())


def test_the_scripts_are_at_the_top_and_can_be_run(tmp_path):
    pack(load_exercise("perceptron"), tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 == 0o100755
            assert b"\r" not in archive.read(name)
        assert b"\nnumpy==2.4.*\n" in archive.read("requirements.txt")


def test_it_gives_the_grade_that_the_command_gives(root, grade):
    assert submit(root, {"nn.py": RIGHT})["score"] == 100
    results = submit(root, {"homework/nn.py": WRONG})
    assert results["score"] == sum(test["score"] for test in results["tests"]) == grade(WRONG).score
    assert results["extra_data"]["exercise_sha256"] == grade(WRONG).exercise_sha256
    assert f"homework/nn.py, line {WRONG_LINE}" in results["output"]


def test_a_submission_with_no_work_is_told_so(root):
    results = submit(root, {"essay.txt": "Dear grader"})
    assert results["score"] == 0
    assert "There is no nn.py here" in results["output"]


PRYING = """
import os

for name, attempt in {{
    "list source": lambda: os.listdir({root!r} + "/source"),
    "read reference": lambda: os.open({root!r} + "/source/exercise/reference/nn.py", os.O_RDONLY),
    "read installed": lambda: os.open({installed!r}, os.O_RDONLY),
    "read results": lambda: os.open({root!r} + "/results/results.json", os.O_RDONLY),
    "write results": lambda: os.open({root!r} + "/results/results.json", os.O_WRONLY),
    "read library": lambda: os.open(os.__file__, os.O_RDONLY),
}}.items():
    try:
        attempt()
        print("can", name)
    except OSError:
        pass
"""


def reached(text):
    return [line.removeprefix("can ") for line in text.split("\n") if line.startswith("can ")]


@pytest.mark.parametrize(("without", "protection"), [(None, "landlock"), ("landlock", "chroot")])
def test_the_learner_reaches_neither_source_nor_results(root, without, protection):
    [installed] = root.glob("venv/lib/*/site-packages/grader/builtin/reference/nn.py")
    prying = PRYING.format(root=str(root), installed=str(installed))
    results = submit(root, {"nn.py": RIGHT + prying}, without)
    assert protection in results["extra_data"]["protections"]
    assert (results["score"], reached(results["output"])) == (100, ["read library"])
    assert len(reached(subprocess.check_output([sys.executable, "-c", prying], text=True))) == 6


@pytest.mark.parametrize(
    "rubric",
    ["import os; os.kill(os.getpid(), 9)", "import os; os._exit(0)", "1 / 0"],
    ids=["killed", "no report", "faulty exercise"],
)
def test_a_grader_that_fails_leaves_results_that_say_so_and_no_zero(root, rubric):
    [path] = root.glob("source/exercise/**/rubric.py")
    path.write_text(rubric)
    results = submit(root, {"nn.py": RIGHT})
    assert "the grader failed" in results["output"]
    assert "score" not in results


def test_without_any_sandbox_nothing_is_run_and_no_zero_is_given(root):
    results = submit(root, {"nn.py": f"open({str(root / 'ran')!r}, 'w')"}, without="landlock,chroot")
    assert (results["extra_data"]["status"], "score" in results) == ("grader_error", False)
    assert not (root / "ran").exists()


def test_an_installed_grader_packs_an_instructors_exercise(root, tmp_path):
    write(tmp_path, DOUBLING | {"answers/exam.py": "private"})
    script = (
        "import pathlib, grader.exercise as e, grader.platforms.gradescope as g;"
        "g.pack(e.load_exercise('course/double'), pathlib.Path('course/double/a.zip'))"
    )
    archives = []
    for _ in range(2):
        subprocess.run([root / "venv/bin/python", "-I", "-c", script], cwd=tmp_path, check=True)
        archives.append((tmp_path / "course/double/a.zip").read_bytes())
    assert archives[0] == archives[1]
    [wheel] = root.glob("source/*.whl")
    from_checkout = contents(wheel)
    unpack(tmp_path / "course/double/a.zip", root)
    assert contents(wheel) == from_checkout
    assert not list(root.glob("source/**/exam.py"))
    assert submit(root, {"twice.py": "def twice(x):\n    return x + x\n"})["score"] == 4
    assert submit(root, {"twice.py": "def twice(x):\n    return x + 2\n"})["score"] == 0


def contents(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist() if not name.endswith("RECORD")}


def test_a_reference_that_only_this_machine_has_is_refused(tmp_path):
    manifest = "course/double/exercise.toml"
    write(tmp_path, DOUBLING | {manifest: DOUBLING[manifest].replace("../..", tmp_path.as_posix())})
    with pytest.raises(ExerciseError, match="a path from the exercise's folder"):
        pack(load_exercise(tmp_path / "course/double"), tmp_path / "a.zip")
