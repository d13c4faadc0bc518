"""Each peer, set up with the dozen asserts. `grade(files)` runs one worker's share, and counts who passed."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from benchmarks.peers.asserts import ASSERTS

ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}


class Peer:
    most_files = None
    """A slow peer is timed on the start of the class."""

    def __init__(self, programs, folder):
        self.programs, self.folder = programs, Path(tempfile.mkdtemp(dir=folder))
        self.set_up()

    def run(self, program, *arguments, cwd=None):
        environment = ENVIRONMENT | {"PATH": f"{self.programs}:{os.environ['PATH']}", "PYTHONPATH": "."}
        command = [self.programs / program, *arguments]
        return subprocess.run(command, cwd=cwd or self.folder, env=environment, capture_output=True, text=True)

    def stage(self, files):
        """Lay the files out as the peer wants them. This is not timed."""
        return files


class Pedal(Peer):
    package, name, isolation = "pedal", "Pedal, folder mode", "none: one interpreter for the class"
    prelude = ""

    def value(self, expression):
        return f"evaluate({expression!r})"

    def set_up(self):
        # NumPy cannot be imported twice, and Pedal forgets what learner code has imported.
        lines = ["import numpy, numpy.random", "from pedal import *", "run()", self.prelude]
        lines += [f'assert_equal({self.value(expression)}, {value!r}, score="+1%")' for expression, value in ASSERTS]
        (self.folder / "rubric.py").write_text("\n".join(lines))

    def stage(self, files):
        flat = Path(tempfile.mkdtemp(dir=self.folder))
        for at, file in enumerate(files):
            shutil.copy(file, flat / f"{at}.py")
        return flat

    def grade(self, flat):
        options = ["--environment", "standard", "--skip_tifa", "--skip_run"]
        rows = self.run("pedal", "grade", self.folder / "rubric.py", flat, *options).stdout.splitlines()
        return sum(row.split(", ")[4:5] == ["1"] for row in rows)


class BarePedal(Pedal):
    name = "Pedal, calling the learner's objects itself"
    prelude = """
globals().update((name, value) for name, value in get_student_data().items() if name[0] != "_")
def attempt(call):
    try:
        return call()
    except Exception as error:
        return repr(error)
"""

    def value(self, expression):
        return f"attempt(lambda: {expression})"


class GradescopeUtils(Peer):
    package, name, isolation, most_files = "gradescope-utils", "gradescope-utils", "a process each", 100

    def set_up(self):
        tests = [
            f"    @weight(1)\n    def test_{at}(self):\n        self.assertEqual({expression}, {value!r})\n"
            for at, (expression, value) in enumerate(ASSERTS)
        ]
        (self.folder / "run_tests.py").write_text(
            "import unittest\n"
            "from gradescope_utils.autograder_utils.decorators import weight\n"
            "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
            "from nn import *\n"
            f"class Rubric(unittest.TestCase):\n{''.join(tests)}"
            "JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Rubric))\n"
        )

    def grade(self, files):
        results = [self.run("python", self.folder / "run_tests.py", cwd=file.parent).stdout for file in files]
        return sum(json.loads(result)["score"] == len(ASSERTS) for result in results if result)


class Pytest(Peer):
    package, name, isolation, most_files = "pytest", "pytest", "a process each", 100

    def set_up(self):
        tests = [f"def test_{at}():\n    assert ({code}) == {value!r}\n" for at, (code, value) in enumerate(ASSERTS)]
        (self.folder / "test_nn.py").write_text("from nn import *\n" + "".join(tests))

    def grade(self, files):
        arguments = ["-q", "--tb=line", "-p", "no:cacheprovider", self.folder / "test_nn.py"]
        return sum(self.run("pytest", *arguments, cwd=file.parent).returncode == 0 for file in files)


def _notebook(solution):
    cells = [(solution, {"solution": True, "grade": False, "locked": False})]
    cells += [
        (f"assert ({expression}) == {value!r}", {"solution": False, "grade": True, "locked": True, "points": 1})
        for expression, value in ASSERTS
    ]
    return json.dumps(
        {
            "nbformat": 4,
            "nbformat_minor": 4,
            "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
            "cells": [
                {
                    "cell_type": "code",
                    "source": source,
                    "outputs": [],
                    "execution_count": None,
                    "metadata": {"nbgrader": {"schema_version": 3, "grade_id": f"cell{at}", "task": False, **role}},
                }
                for at, (source, role) in enumerate(cells)
            ],
        }
    )


class Nbgrader(Peer):
    package, name, isolation, most_files = "nbgrader", "nbgrader", "a kernel each", 20

    def set_up(self):
        (self.folder / "course/source/nn").mkdir(parents=True)
        (self.folder / "course/source/nn/nn.ipynb").write_text(_notebook("pass"))
        self.run("nbgrader", "generate_assignment", "nn", cwd=self.folder / "course")

    def stage(self, files):
        course = shutil.copytree(self.folder / "course", Path(tempfile.mkdtemp(dir=self.folder), "course"))
        for file in files:
            handed_in = course / "submitted" / file.parent.name / "nn"
            handed_in.mkdir(parents=True)
            (handed_in / "nn.ipynb").write_text(_notebook(file.read_text()))
        return course

    def grade(self, course):
        self.run("nbgrader", "autograde", "nn", cwd=course)
        return sum('"output_type": "error"' not in path.read_text() for path in course.glob("autograded/*/nn/nn.ipynb"))


class Otter(Peer):
    package, name, isolation, most_files = "otter-grader", "Otter-Grader", "a kernel each", 20
    SCRIPT = """
import sys
from otter.api import grade_submission
print(sum(grade_submission(path, "autograder.zip", quiet=True).percent == 1 for path in sys.argv[1:]))
"""

    def set_up(self):
        tests = [
            f"@test_case(points=1)\ndef test_{at}(env):\n    assert eval({expression!r}, env) == {value!r}\n"
            for at, (expression, value) in enumerate(ASSERTS)
        ]
        with zipfile.ZipFile(self.folder / "autograder.zip", "w") as archive:
            archive.writestr("otter_config.json", "{}")
            opening = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'nn'\n"
            archive.writestr("tests/nn.py", opening + "".join(tests))

    def grade(self, files):
        return int(self.run("python", "-c", self.SCRIPT, *files).stdout.split()[-1])


PEERS = [Pedal, BarePedal, GradescopeUtils, Pytest, Nbgrader, Otter]
