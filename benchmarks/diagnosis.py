"""How often the first diagnosis is right, on the bugs of tests/diagnosis/styles.toml, and what diagnosis costs."""

import sys
import time
from statistics import mean
from unittest.mock import patch

from grader import Grader
from tests.corpus import WRONG, submission
from tests.diagnosis.styles import BUGS, is_in_function


def accuracy(grader: Grader) -> None:
    function = exact = given = named = single = 0
    for bug in BUGS:
        diagnoses = grader.grade(submission(bug.text)).diagnoses
        first = diagnoses[0]
        function += is_in_function(bug, first)
        exact += first.line in bug.lines
        given += first.line is not None
        named += first.mistake is not None
        single += len(diagnoses) == 1
        if "-v" in sys.argv:
            mark = "ok   " if first.line in bug.lines else "WRONG" if first.line else "none "
            print(mark, bug.name, list(bug.lines), [(d.mistake, d.function, d.line) for d in diagnoses])
    print(f"Of {len(BUGS)} bugs: one diagnosis {single}, function {function}, exact line {exact}, named {named}.")
    print(f"Of {given} lines given, {exact} are right.")


def milliseconds(grader: Grader, seed: int | None) -> float:
    times = []
    for case in [*WRONG.values()] * 3:
        files = submission(case.text + f"# {len(times)}\n")
        started = time.perf_counter()
        grader.grade(files, seed)
        times.append(time.perf_counter() - started)
    return 1000 * mean(times)


if __name__ == "__main__":
    with Grader() as grader:
        accuracy(grader)
        for label, seed in (("its own seed", None), ("a class's seed", 1)):
            whole = milliseconds(grader, seed)
            with patch("grader.grading.pipeline.diagnose", return_value=[]):
                bare = milliseconds(grader, seed)
            print(f"A failing file with {label}: {whole:.1f} ms, of which diagnosis adds {whole - bare:.1f}.")
