"""Times `grader batch` with default settings: python -m benchmarks.batch [--sandbox docker] [SIZE ...].

Seven in ten of the class are the test corpus's right files, and the rest its wrong ones. No two are the same.
"""

import argparse
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader import Grader
from tests.batch.command import COMMAND, scores
from tests.corpus import RIGHT, WRONG, edited
from tests.intake.saved import write, zipped

PATHS = {
    "folder": "s{0:05}/nn.py",
    "canvas": "learner_{0}_9{0:06}_nn.py",
    "moodle": "A Learner_{0}_assignsubmission_file/nn.py",
}
HANGS = edited(("        return miss", "        while miss:\n            pass\n        return miss"))


def make_class(path, size, layout, hanging=False):
    draw = random.Random(0)
    tree = {}
    for number in range(size):
        text = draw.choice(list((RIGHT if number % 10 < 7 else WRONG).values())).text
        if hanging and number % 20 == 19:
            text = HANGS
        tree[PATHS[layout].format(number)] = re.sub(r"\bz\b", f"z{number}", text) + f"\nATTEMPT = {number}\n"
    return write(path, tree if layout == "folder" else zipped(tree))


def memory_mb(pid):
    """Of the whole family, counting each shared page once."""
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 2**20


def cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(source, out, sandbox):
    """Seconds, CPU seconds, and the most memory seen, which is sampled twice a second."""
    started, cpu, peak = time.perf_counter(), cpu_s(), 0
    with subprocess.Popen([*COMMAND, source, "--out", out, "--sandbox", sandbox], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, memory_mb(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        sys.exit(f"grader batch ended with {process.returncode}")
    return time.perf_counter() - started, cpu_s() - cpu, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[30, 1_000, 10_000])
    parser.add_argument("--layout", choices=PATHS, default="folder")
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("--hanging", action="store_true", help="One in twenty has an update that never returns.")
    given = parser.parse_args()
    with Grader(sandbox=given.sandbox) as grader:
        grader.prove()  # Docker builds its image now.
    print("| Learners | Seconds | A second | CPU ms each | Memory, MB | Unchanged rerun, s |\n" + "| --- " * 6 + "|")
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as folder:
            source, out = (
                make_class(Path(folder) / "class", size, given.layout, given.hanging),
                Path(folder) / "results",
            )
            seconds, cpu, peak = timed(source, out, given.sandbox)
            full_marks = [score == 100 for score in scores(out).values()]
            if (len(full_marks), sum(full_marks)) != (size, sum(number % 10 < 7 for number in range(size))):
                sys.exit("The grades are wrong.")
            cells = f"{seconds:.2f} | {size / seconds:.0f} | {1000 * cpu / size:.1f} | {peak:.0f}"
            print(f"| {size:,} | {cells} | {timed(source, out, given.sandbox)[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
