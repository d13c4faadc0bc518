"""Times `grader batch` on one class in each sandbox: python -m benchmarks.docker [LEARNERS].

It needs a Docker engine. The image is built before the timing, and the sandboxes take turns.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from grader import Grader
from tests.corpus import RIGHT, WRONG

ROUNDS = 3


def write_class(folder, size):
    """Seven in ten are right, and no two files are the same."""
    rng = random.Random(1)
    for number in range(size):
        case = rng.choice(list((RIGHT if rng.random() < 0.7 else WRONG).values()))
        (folder / f"s{number:04}").mkdir(parents=True)
        (folder / f"s{number:04}" / "nn.py").write_text(f"{case.text}\nLEARNER = {number}\n")


def graded(folder, sandbox, out):
    """The seconds that it took, and each learner's score."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "grader", "batch", folder, "--out", out, "--sandbox", sandbox, "--seed", "1"]
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.perf_counter() - started
    return seconds, {file.name: json.loads(file.read_bytes())["score"] for file in out.glob("reports/*.json")}


def main(size=1000):
    with Grader("perceptron", "docker") as grader:
        grader.prove()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_class(folder / "class", size)
        runs = {"native": [], "docker": []}
        for turn in range(ROUNDS):
            for sandbox, results in runs.items():
                results.append(graded(folder / "class", sandbox, folder / f"{sandbox}{turn}"))
    scores = runs["native"][0][1]
    assert len(scores) == size
    assert all(others == scores for results in runs.values() for _, others in results)
    rates = {
        sandbox: size / sorted(seconds for seconds, _ in results)[ROUNDS // 2] for sandbox, results in runs.items()
    }
    for sandbox, rate in rates.items():
        print(f"{sandbox}: {rate:.0f} learners a second (median of {ROUNDS})")
    print(f"Docker reaches {rates['docker'] / rates['native']:.0%} of the native rate, with the same scores.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
