"""A scratch file is graded for what it defines."""

import pytest

from grader.submission import SourceFile, Submission
from tests.corpus import PLAIN, edited

END = PLAIN.count("\n")
PLT = "import matplotlib.pyplot as plt\n"
FREE = {
    "a star import of pyplot": "from matplotlib.pyplot import *\nplot([1, 2])\nshow()",
    "pyplot and numpy in one import": "import matplotlib.pyplot as plt, math\nplt.plot([math.pi])\nprint(math.e)",
    "plot settings": "import matplotlib\nmatplotlib.use('Agg')\nmatplotlib.rcParams['font.size'] = 8",
    "a plotting function": "def draw():\n    import pylab\n    return pylab.figure()\nf = draw()\nf.show()",
    "a guarded import": "try:\n    import pylab\nexcept ImportError:\n    pylab = None\nif pylab: pylab.show()",
    "reading back what was written": "open('a.txt', 'w').write('1 2')\nassert open('./a.txt').read() == '1 2'",
    "NumPy's files": "np.savetxt('t', [1, 2])\nnp.save('w', np.loadtxt('t'))\nassert np.load('w.npy').sum() == 3",
    "pathlib": "from pathlib import Path\nPath('x').write_text('é')\nassert Path('x').exists()\nPath('x').unlink()",
    "a new folder": "import os\nos.makedirs('out/plots', exist_ok=True)\nprint(os.listdir('out'))",
    "a log file": "import logging\nlogging.basicConfig(filename='run.log')\nlogging.error('x')",
    "a temporary file": "import tempfile\nwith tempfile.NamedTemporaryFile() as f:\n    f.write(b'x')",
    "a pickle": "import pickle\nwith open('n', 'wb') as f:\n    pickle.dump(Neuron, f)\npickle.load(open('n', 'rb'))",
    "the output's buffer": "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nsys.stdout.buffer.write(b'\\xff')",
    "a dataclass": "from dataclasses import dataclass\n@dataclass\nclass Row:\n    x: 'float'",
    "a notebook's helpers": "get_ipython().run_line_magic('matplotlib', 'inline')\ndisplay(Neuron(2))",
    "warnings": "import warnings\nwarnings.warn('careful')\nnp.exp(1000)",
    "a short wait": "import time\ntime.sleep(0.3)",
    "a loop that a plot cuts short": f"{PLT}ns = []\nfor n in (1, 2):\n    plt.plot(n)\n    ns.append(n)\nmin(ns)",
    "a function that a plot cuts short": f"{PLT}w = [0]\ndef learn():\n    plt.ion()\n    w[0] = 1\nlearn()\n1 / w[0]",
    "a trainer that a plot cuts short": f"{PLT}def fit(m):\n    plt.ion()\n    m.pop()\nw = [0]\nfit(w)\nassert not w",
    "who and where it is": "import getpass, pathlib\nprint(getpass.getuser(), pathlib.Path.home())",
    "the user's locale": "import locale\nlocale.setlocale(locale.LC_ALL, '')",
    "thousands of plots": f"{PLT}def draw():\n    plt.show()\n" + "plt.plot([1, 2])\ndraw()\n" * 4000,
    "a turtle": "import turtle\nturtle.forward(9)",
    "going to its own folder": "import os\nos.chdir(os.path.dirname(os.path.abspath(__file__)))\nos.getcwd()",
    "listing its own folder": "import os, pathlib\nos.listdir()\nos.listdir('.')\nlist(pathlib.Path.cwd().iterdir())",
    "a raw array file": "np.ones(2).tofile('w.bin')\nprint(np.fromfile('w.bin'))",
    "a database": "import sqlite3\nruns = sqlite3.connect('runs.db')\nruns.execute('create table runs(score)')",
    "a thread": "import threading\nhelper = threading.Thread(target=print)\nhelper.start()\nhelper.join()",
    "another program": "import subprocess\nprint(subprocess.check_output(['true']))",
    "a notebook's last result": "1 + 1\nprint(_)",
    "importing itself": "from nn import Neuron as Same\nassert Same is Neuron",
}
COSTLY = {
    "an assertion": ("x = 1\nassert x == 2", 2),
    "an error that has nothing to do with the plot before it": (f"{PLT}plt.plot(np.ones(2))\nstep(np.ones(2))[2]", 3),
    "an assertion about what was plotted": (f"{PLT}ys = [1]\nfor y in ys:\n    plt.plot(y)\nassert ys == [2]", 5),
    "a misspelt method after a loop was cut short": (
        f"{PLT}ys = []\nfor y in 'a':\n    ys.append(plt.plot())\nys.ad()",
        5,
    ),
    "an index after a drawing": (f"{PLT}def draw(xs):\n    plt.plot(xs)\nxs = [1]\ndraw(xs)\nxs[7]", 6),
    "exit()": ("exit()", 1),
    "an interrupt": ("raise KeyboardInterrupt", 1),
    "a crash": ("import ctypes\nctypes.string_at(0)", 2),
    "an abort": ("import os\nos.abort()", 2),
    "all the memory": ("hoard = [bytes(10**8) for _ in range(10**3)]", 1),
    "a missing data file": ("data = np.loadtxt('mine.csv')", 1),
    "the line inside a loop": ("for n in (1, 0):\n    print(n)\n    print(1 / n)", 3),
    "an error that cannot be printed": ("class E(Exception):\n    def __str__(self):\n        1 / 0\nraise E", 4),
    "many exits": ("import os\n" + "os._exit(0)\n" * 40, 2),
    "junk on every descriptor": ("import os\nos.write(4, b'junk\\n')", 2),
}


@pytest.mark.parametrize("demo", FREE.values(), ids=FREE)
def test_demo_costs_nothing(grade, demo):
    report = grade(f"{PLAIN}{demo}\n")
    assert (report.score, report.diagnoses) == (100, ())


@pytest.mark.parametrize(("demo", "line"), COSTLY.values(), ids=COSTLY)
def test_demo_costs_only_loading_points_and_its_line_is_named(grade, demo, line):
    report = grade(f"{PLAIN}{demo}\n")
    assert [check.id for check in report.checks if check.status != "passed"] == ["loads"]
    assert (report.diagnoses[0].mistake, report.diagnoses[0].line) == ("demo_fails", END + line)


def test_a_class_that_mentions_pyplot_is_still_defined(grade):
    method = "    def draw(self, ax: plt.Axes | None = None, colours=plt.cm.RdBu):\n        plt.show()\n\n"
    text = edited(
        ("    def linear(", method + "    def linear("), ("as np\n", "as np\nimport matplotlib.pyplot as plt\n")
    )
    assert grade(text).score == 100


MENTIONS = {
    "an annotation": ("import pandas as pd", "    def table(self) -> pd.DataFrame | None: ...\n", 98),
    "a name for annotations": ("from typing_extensions import Self", "    def copy(self) -> Self: ...\n", 98),
    "a decorator": ("from numba import njit", "    @njit(cache=True)\n    def quick(self): ...\n", 98),
    "a colour map": ("from matplotlib.colors import ListedColormap", "    CMAP = ListedColormap(['r', 'b'])\n", 100),
    "a default": (f"{PLT}RED = plt.get_cmap('Reds')", "    def draw(self, colours=RED): ...\n", 100),
}


@pytest.mark.parametrize(("opening", "member", "score"), MENTIONS.values(), ids=MENTIONS)
def test_a_class_outlives_a_member_that_needs_an_absent_package(grade, opening, member, score):
    report = grade(edited(("    def linear(", f"{member}\n    def linear("), ("as np\n", f"as np\n{opening}\n")))
    assert report.score == score
    assert [found.mistake for found in report.diagnoses] == ["import_not_allowed"] * (score < 100)


def test_a_table_outlives_an_entry_from_an_absent_package(grade):
    assert grade(edited(('{"step"', '{"elu": torch.elu, "step"'), ("as np\n", "as np\nimport torch\n"))).score == 98


@pytest.mark.parametrize(
    "use", ["sigmoid = scipy.special.expit", "def sigmoid(z: scipy.Array):\n    return scipy.special.expit(z)"]
)
def test_what_really_needs_an_absent_package_fails_for_that_one_cause(grade, use):
    report = grade(edited(("def sigmoid(", "def old("), ("ACTIVATIONS = {", f"import scipy\n{use}\nACTIVATIONS = {{")))
    assert "sigmoid_values" in report.diagnoses[0].checks
    assert [found.mistake for found in report.diagnoses] == ["import_not_allowed"]


def test_functions_may_print_and_log(grade):
    noisy = "print(self.w, x)\n        open('log.txt', 'a').write('.')\n        return miss"
    assert grade(edited(("return miss", noisy))).score == 100


def test_many_endless_demos_leave_the_definitions_after_them(grade):
    assert grade("while True: pass\n" * 30 + PLAIN).score == 98


def test_a_slow_demo_is_not_run_again_after_each_crash(grade):
    crashing = edited(("return np.dot(x, self.w) + self.b", "__import__('os')._exit(0)"))
    report = grade(crashing + "import time\ntime.sleep(1.5)\n")
    assert "skipped" not in {check.status for check in report.checks}
    assert next(group for group in report.groups if group.id == "loading").points == 5


def test_when_everything_hangs_every_check_still_gets_a_result(grade):
    hang = "def hang(*args, **kwargs):\n    while True: pass\nstep = sigmoid = Neuron = Layer = hang\n"
    report = grade("while True: pass\n" + hang)
    assert report.score == 3
    assert {check.status for check in report.checks if check.group != "loading"} <= {"timeout", "skipped"}


def test_a_helper_module_is_a_scratch_file_too(grade):
    text = edited(("return 1 / (1 + np.exp(-z))", "return squash(z)"), ("as np\n", "as np\nfrom tools import squash\n"))
    report = grade(text, tools="import numpy as np\nprint(oops)\ndef squash(z):\n    return 1 / (1 + np.exp(-z))\n")
    assert report.score == 98
    assert (report.diagnoses[0].file, report.diagnoses[0].line) == ("tools.py", 2)


def test_a_notebook_cell_with_a_syntax_error_costs_only_that_cell(grader):
    file = SourceFile("nn.py", f"x = 1\nprint(x\n{PLAIN}", "work.ipynb", ((2, 1), (5, 3)))
    report = grader.grade(Submission((file,)))
    assert report.score == 98
    assert report.place(report.diagnoses[0]) == "work.ipynb, cell 2, line 2"


@pytest.mark.parametrize("ending", ["from __future__ import annotations", "return 1", "x = '\0'", "(" * 500])
def test_what_python_cannot_compile_earns_nothing(grade, ending):
    report = grade(f"{PLAIN}{ending}\n")
    assert (report.score, [diagnosis.mistake for diagnosis in report.diagnoses]) == (0, ["syntax_error"])


def test_a_future_import_applies_to_every_statement(grade):
    text = edited(("import numpy", "from __future__ import annotations\nimport numpy"), ("step(z)", "step(z: Later)"))
    assert grade(text).score == 100


def test_output_is_capped_and_cannot_steer_a_terminal(grade):
    report = grade(PLAIN + "print('\\x1b[2J\\u202e\\r' + 'x' * 10**7)\n")
    assert report.output.startswith("\\x1b[2J\\u202e\\rxxx")
    assert len(report.output) < 2100


@pytest.mark.parametrize(
    "forgery",
    [
        'os.write(4, b\'L[{}, ""]\\n\' + b"J[]\\n" * 99)',
        'os.write(4, b\'L[{}, ""]\\n\' + b"J[true]\\n" * 99)',
        'os.write(4, b\'L[{"step": [1]}, ""]\\n\' + b\'J[{"$": "raised", "v": [["X"], "", "nn.py", -5]}]\\n\' * 99)',
        "os.write(4, b'[' * 10**7)",
        "while True: os.write(4, b'@[\"nn.py\", 1, 1]\\n' * 1000)",
    ],
)
def test_forged_replies_earn_nothing(grade, forgery):
    assert grade(f"import os\n{forgery}\n").score <= 5
