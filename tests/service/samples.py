"""Files to hand in, and a small exercise that can be changed."""

import csv
import io

from tests.corpus import PLAIN, WRONG

RIGHT = PLAIN
FLAWED = WRONG["bias_never_updated"].text
NO_PYTHON = b"%PDF-1.7\n\x00\x01\x02"

DOUBLES = "def double(x):\n    return 2 * x\n"
DOUBLES_THE_SIZE = "def double(x):\n    return 2 * abs(x)\n"

_RUBRIC = '''
from grader import case, check

@check("doubled", group="all", points=6, about="double")
def positive(rng):
    """It doubles a positive number."""
    yield case(x=rng.randint(1, 10**6))

@check("doubled", group="all", points=4, about="double")
def negative(rng):
    """It doubles a negative number."""
    yield case(x=-rng.randint(1, 10**6))
'''
_MANIFEST = """
format = 1
name = "double"
title = "Doubling"
files = ["work.py"]
names = ["double"]
reference = ["reference/work.py"]
loading_points = 0

[groups]
all = "Doubling"
"""


def slow(seconds):
    """Right, but it sleeps as it loads."""
    return f"{RIGHT}\nimport time\ntime.sleep({seconds})\n"


def write_exercise(folder, reference):
    files = {
        "exercise.toml": _MANIFEST,
        "handout.md": "# Doubling\n\nWrite `double`.\n",
        "probes.py": "def doubled(work, x):\n    return work.double(x)\n",
        "rubric.py": _RUBRIC,
        "starter/work.py": "def double(x):\n    raise NotImplementedError\n",
        "reference/work.py": reference,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def gradebook(staff, assignment):
    """The exported rows, by id."""
    return {row["id"]: row for row in rows_of(staff.get(f"/api/assignments/{assignment}/grades.csv").content)}
