"""What an exercise without NumPy can observe and declare."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Grader
from grader.authoring.verify import submission_of
from grader.authoring.writing import write

ATOMS = st.none() | st.booleans() | st.integers() | st.integers(2**3000, 2**3001) | st.text() | st.binary()
KEYS = ATOMS | st.sampled_from(["$", "v", ""]) | st.tuples(ATOMS, ATOMS)
VALUES = st.recursive(
    ATOMS | st.sets(KEYS, max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


def nearly(value):
    """The same, with its last part changed a little."""
    match value:
        case int():
            return value + 1
        case str():
            return value + " "
        case dict() if value:
            return value | {(last := [*value][-1]): nearly(value[last])}
        case list() if value:
            return [*value[:-1], nearly(value[-1])]
        case tuple() | set():
            return list(value)
    return None


def graded(reference, learner, probe, cases, manifest="", **files):
    """With one check, worth a point, for each case."""
    rubric = "from grader import case, check\n" + "".join(
        f'@check("probe", points=1)\ndef check_{at}(rng):\n    "Title."\n    yield {case}\n'
        for at, case in enumerate(cases)
    )
    files |= {
        "exercise.toml": f'format = 1\nname = "plain"\ntitle = "Plain"\nfiles = ["work.py"]\n{manifest}',
        "reference/work.py": reference,
        "probes.py": probe,
        "rubric.py": rubric,
    }
    with TemporaryDirectory() as folder:
        write(Path(folder), files)
        with Grader(folder) as grader:
            report = grader.grade(submission_of({"work.py": learner}))
    assert report.status == "graded", report.message
    return report


def statuses(report):
    return [check.status for check in report.checks if check.max_points]


@settings(max_examples=12)
@given(st.lists(VALUES, min_size=8, max_size=8))
def test_a_value_passes_just_when_python_calls_it_equal(values):
    pairs = [(value, other) for value in values for other in (value, nearly(value), values[0])]
    probe = "def probe(work, right, other): return work.pick(right, other)"
    cases = [f"case(right={right!r}, other={other!r})" for right, other in pairs]
    report = graded("def pick(a, b): return a", "def pick(a, b): return b", probe, cases)
    assert statuses(report) == ["passed" if right == other else "failed" for right, other in pairs]
    assert not report.notes


@pytest.mark.parametrize(
    ("reference", "learner", "manifest", "status"),
    [
        ("(1, [2])", "[1, (2,)]", "", "failed"),
        ("(1, [2])", "[1, (2,)]", "tuples_are_lists = true", "passed"),
        ("0.3", "0.1 + 0.2", "", "passed"),
        ("0.3", "0.301", "", "failed"),
        ("0.3", "0.301", "tolerance = 0.01", "passed"),
        ("10**30", "10**30 + 1", "tolerance = 0.01", "failed"),
        ("7**9000", "7**9000", "", "passed"),
        ("7**9000", "7**9000 + 1", "", "failed"),
        ("[0, 1]", "range(2)", "", "failed"),
        ("{'a': 2}", "__import__('collections').Counter('aa')", "", "passed"),
        ("None", "1 / 0", "", "error"),
        ("1", "__import__('numpy') and 1", "", "error"),
        ("1", "__import__('numpy') and 1", 'packages = ["numpy"]', "passed"),
        ("1", "len(bytearray(10**8)) and 1", "[limits]\nmemory_mb = 64", "memory"),
        ("1", "len(bytearray(10**8)) and 1", "", "passed"),
    ],
)
def test_the_manifest_decides_what_is_accepted(reference, learner, manifest, status):
    probe = "def probe(work): return work.f()"
    report = graded(f"def f(): return {reference}", f"def f(): return {learner}", probe, ["case()"], manifest)
    assert statuses(report) == [status]
    assert not report.notes


def test_an_expected_exception_may_be_a_subclass_or_the_learners_own():
    errors = "class Empty(Exception): pass\n"
    reference = errors + "def f(n): raise [LookupError, Empty, KeyError, KeyError][n]"
    learner = errors + "def f(n):\n    if n < 3: raise [KeyError, Empty, LookupError][n]"
    cases = [f"case(n={n}).raises({kind})" for n, kind in enumerate(["LookupError", "'Empty'", "KeyError", "KeyError"])]
    report = graded(reference, learner, "def probe(work, n): work.f(n)", cases)
    assert statuses(report) == ["passed", "passed", "error", "failed"]


def test_data_files_can_be_read_and_a_pass_mark_is_in_points():
    reference = "def f(n): return open('data/rows.csv').read().split()[n]"
    learner = "from pathlib import Path\ndef f(n): return Path('data/rows.csv').read_text().split()[0]"
    manifest, probe = 'data = ["data/rows.csv"]\npass_mark = 1', "def probe(work, n): return work.f(n)"
    report = graded(reference, learner, probe, ["case(n=0)", "case(n=1)"], manifest, **{"data/rows.csv": "a\nb\n"})
    assert (report.score, report.max_score, report.passed) == (1, 2, True)


def test_a_script_is_judged_by_what_it_prints_for_its_input():
    probe = """
import contextlib, io, sys
def probe(script, typed):
    sys.stdin = io.StringIO(typed)
    with contextlib.redirect_stdout(io.StringIO()) as screen:
        exec(open(script).read(), {"__name__": "__main__"})
    return screen.getvalue()
"""
    cases = ["case(typed='2').gives('4\\n')", "case(typed='3')"]
    report = graded("print(int(input()) ** 2)", "print(int(input()) * 2)", probe, cases, "script = true")
    assert statuses(report) == ["passed", "failed"]
