"""Times each command from a cold start, on small and large inputs: python -m benchmarks.commands [WORD ...]."""

import base64
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from grader.exercise import builtin_names
from grader.render import FORMATS
from tests.corpus import PLAIN, UNRULY
from tests.intake.saved import BUGGY, notebook, write, zipped
from tests.platforms.repository import git

GRADER = Path(sys.executable).with_name("grader")
EARLIER_WORK = """

def lesson_{0}(values, rate=0.{0}):
    total = np.zeros(len(values))
    for at, value in enumerate(values):
        total[at] = value * rate + {0}
    return total.sum()


print(lesson_{0}([1, 2, 3]))
"""


def scratch_file(text, lines):
    return text + "".join(map(EARLIER_WORK.format, range(lines // EARLIER_WORK.count("\n"))))


def with_pictures(megabytes):
    picture = base64.b64encode(random.Random(0).randbytes(750_000)).decode()
    return notebook(BUGGY, outputs=[{"output_type": "display_data", "data": {"image/png": picture}}] * megabytes)


def pull_request(folder, learners):
    write(folder, {f"s{number}/nn.py": BUGGY for number in range(learners)})
    for command in (
        ["init", "--initial-branch", "main"],
        ["add", "."],
        ["commit", "-m", "All"],
        ["switch", "-c", "fix"],
    ):
        git(folder, *command)
    write(folder / "s0/nn.py", PLAIN)
    git(folder, "commit", "-am", "Fix")
    return folder


def commands(folder):
    """Each one's name, exit code, arguments and folder."""
    yield "`--help`", 0, ["--help"], folder
    inputs = {
        "a right file": ("right.py", PLAIN, 0),
        "a wrong file": ("wrong.py", BUGGY, 1),
        "a wrong file of 5,000 lines": ("long.py", scratch_file(BUGGY, 5_000), 1),
        "a wrong file of 20,000 lines": ("longer.py", scratch_file(BUGGY, 20_000), 1),
        "a wrong notebook with 20 MB of pictures": ("work.ipynb", with_pictures(20), 1),
        "a zip with an environment of 20,000 files": (
            "work.zip",
            zipped({"nn.py": PLAIN, "venv/pyvenv.cfg": ""} | {f"venv/lib/m{n}.py": "x = 1" for n in range(20_000)}),
            0,
        ),
    }
    for label, (name, content, code) in inputs.items():
        yield f"`grade`, {label}", code, ["grade", write(folder / name, content)], folder
    for name in FORMATS[1:]:
        yield f"`grade --format {name}`, a wrong file", 1, ["grade", "wrong.py", "--format", name], folder
    yield "`ci`, one change among 1,000 learners", 0, ["ci", "--base", "main"], pull_request(folder / "class", 1000)
    for name in builtin_names():
        yield f"`exercise verify {name}`", 0, ["exercise", "verify", name], folder
    for name, case in UNRULY.items():
        yield f"unruly: {name}", None, ["grade", write(folder / name / "nn.py", case.text)], folder


def seconds(arguments, code, folder):
    """The median of up to 11 runs, or of 3 s."""
    times = []
    while len(times) < 11 and sum(times) < 3:
        started = time.perf_counter()
        done = subprocess.run([GRADER, *arguments], cwd=folder, capture_output=True, text=True)
        times.append(time.perf_counter() - started)
        if done.returncode not in ((0, 1) if code is None else (code,)):
            sys.exit(f"{arguments} ended with {done.returncode}: {done.stdout}{done.stderr}")
    return median(times)


if __name__ == "__main__":
    print("| Command | Seconds |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for label, code, arguments, folder in commands(Path(scratch)):
            if all(word in label for word in sys.argv[1:]):
                print(f"| {label} | {seconds(arguments, code, folder):.2f} |", flush=True)
