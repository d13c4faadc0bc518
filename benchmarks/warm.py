"""Times a right file in a warm sandbox, beside `python -c "import numpy"`: python -m benchmarks.warm."""

import subprocess
import sys
import time
from statistics import median

from grader import Grader
from tests.corpus import PLAIN, submission


def milliseconds(action, times):
    taken = []
    for number in range(times):
        started = time.perf_counter()
        action(number)
        taken.append(time.perf_counter() - started)
    return 1000 * median(taken)


def right_file(grader, seed):
    def grade(number):
        if grader.grade(submission(f"{PLAIN}ATTEMPT = {number}\n"), seed).score != 100:
            sys.exit("The grade is wrong.")

    return milliseconds(grade, 200)


if __name__ == "__main__":
    numpy_ms = milliseconds(lambda _: subprocess.run([sys.executable, "-c", "import numpy"], check=True), 21)
    print(f"Importing NumPy: {numpy_ms:.1f} ms.")
    with Grader() as warm:
        for label, seed in (("its own seed, so with a new answer key", None), ("a class's seed", 1)):
            ours_ms = right_file(warm, seed)
            print(f"A right file with {label}: {ours_ms:.1f} ms, {ours_ms / numpy_ms:.2f} of that.")
