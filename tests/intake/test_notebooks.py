import json

import pytest

from grader.intake import read_upload
from grader.intake.notebook import without_magics
from grader.submission import Wanted
from tests.corpus import PLAIN
from tests.intake.saved import notebook

WANTED = Wanted(("nn.py",), ("step",), {})


def main_of(text):
    return read_upload("work.ipynb", text.encode(), WANTED).files[0]


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\n!ls 'a\nx = 1", "# %matplotlib inline\n# !ls 'a\nx = 1"),
        ("if x:\n    !ls\ny", "if x:\n    pass  # !ls\ny"),
        ("!pip install \\\n  numpy\nx", "# !pip install \\\n#   numpy\nx"),
        ("files = !ls", "files = get_ipython()  # files = !ls"),
        ("%time w = train()\ny = %time f()", "w = train()\ny = f()"),
        ("np.dot?\n?np\npip install numpy\ncd ..", "# np.dot?\n# ?np\n# pip install numpy\n# cd .."),
        ("  x = 1\n  if x:\n    y = 2", "x = 1\nif x:\n  y = 2"),
        ("x = '#('  # it's (\n%pwd", "x = '#('  # it's (\n# %pwd"),
    ],
)
def test_magics_are_neutralised_line_for_line(cell, python):
    assert without_magics(cell) == python


@pytest.mark.parametrize(
    "cell",
    ["x = (a\n     % b\n     != c)", "x = a \\\n  % b", '"""Why?\n%d of them\n!\n"""', "cd = 1\nls = [cd]", "x %= 2"],
)
def test_python_that_looks_like_a_magic_stays(cell):
    assert without_magics(cell) == cell


def test_cells_keep_their_numbers_and_lines():
    file = main_of(notebook("md:Title", "a = 1\nb = 2", "", "%%bash\nrm x", "%%time\nc = 3\n"))
    assert (file.text, file.cells) == ("a = 1\nb = 2\n# %%time\nc = 3\n", ((2, 1), (5, 3)))


def test_writefile_replaces_and_appends():
    file = main_of(notebook("%%writefile nn.py\nold = 1", "%%writefile ./nn.py\na = 1", "%%writefile -a nn.py\nb = 2"))
    assert file.text == "# %%writefile ./nn.py\na = 1\n# %%writefile -a nn.py\nb = 2\n"
    assert (file.origin, file.cells) == ("work.ipynb/nn.py", ((2, 1), (3, 3)))


def test_a_notebook_that_writes_a_helper_is_graded_though_it_defines_nothing():
    assert main_of(notebook("%%writefile data.py\nx = 1", "print(1)")).text == "print(1)\n"


def test_large_outputs_are_left_behind():
    picture = {"output_type": "display_data", "data": {"image/png": "QUJD" * 5_000_000}}
    assert main_of(notebook(PLAIN, outputs=[picture])).text == PLAIN


def test_the_format_before_jupyter():
    assert (
        main_of(json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": ["a = 1"]}]}]})).text == "a = 1\n"
    )


def test_a_syntax_error_costs_only_its_cell(grader):
    report = grader.grade(read_upload("work.ipynb", notebook("def (", PLAIN).encode(), grader.exercise.wanted))
    assert {check.group for check in report.checks if check.status != "passed"} == {"loading"}
