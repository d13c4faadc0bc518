"""Times the grader beside its peers, on the same files in one run: make bench.

The peers are installed into .venv-peers. Each gets two workers for a class, as the grader does on two cores.
They take turns, since a shared machine's speed drifts, and each figure is a median.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.batch import make_class
from benchmarks.peers.wiring import PEERS, Peer
from tests.batch.command import scores

WORKERS = 2
DEALER = random.Random(0)
CLASS_ROUNDS, COLD_ROUNDS = 5, 21
VERSIONS = {
    "pedal": "3.0.4",
    "gradescope-utils": "0.5.0",
    "pytest": "9.2.0",
    "nbgrader": "0.9.6",
    "otter-grader": "7.0.0",
}


class Ours(Peer):
    name, isolation = "grader", "a confined process each"

    def set_up(self):
        self.programs = Path(sys.executable).parent

    def grade(self, files):
        return sum(self.run("grader", "grade", file).returncode == 0 for file in files)

    def grade_class(self, files):
        out = Path(tempfile.mkdtemp(dir=self.folder), "results")
        seconds, _ = timed(self.run, "grader", "batch", files[0].parents[1], "--out", out, "--jobs", str(WORKERS))
        return seconds, sum(score == 100 for score in scores(out).values())


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def install(home):
    if not home.exists():
        venv.create(home, with_pip=True)
    wanted = [f"{package}=={version}" for package, version in VERSIONS.items()]
    subprocess.run([home / "bin/pip", "install", "--quiet", "numpy", "ipykernel", *wanted], check=True)
    return home.resolve() / "bin"


def cold_s(peer, files):
    seconds, passed = timed(peer.grade, peer.stage(files[:1]))
    if passed != 1:
        sys.exit(f"{peer.name} does not pass a right file.")
    return seconds


def rate(peer, files):
    files = files[: peer.most_files]
    if isinstance(peer, Ours):
        seconds, passed = peer.grade_class(files)
    else:
        # Dealt afresh for each round. After the files in some orders, Pedal takes 3 s longer to exit.
        dealt = DEALER.sample(files, len(files))
        shares = [peer.stage(dealt[at::WORKERS]) for at in range(WORKERS)]
        with ThreadPoolExecutor(WORKERS) as pool:
            seconds, passed = timed(lambda: sum(pool.map(peer.grade, shares)))
    # Seven in ten are right. A dozen asserts let some of the others through too.
    if not 0.7 * len(files) <= passed < len(files):
        sys.exit(f"{peer.name} passed {passed} of {len(files)}, so it is not set up properly.")
    return len(files) / seconds


def in_turns(measure, peers, files, rounds):
    """A peer that starts a Jupyter kernel takes part in one round in five."""
    results = {peer: [] for peer in peers}
    for turn in range(rounds):
        for peer in peers:
            if turn % 5 == 0 or "kernel" not in peer.isolation:
                results[peer].append(measure(peer, files))
    return {peer: median(values) for peer, values in results.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--only", nargs="*", choices=VERSIONS, default=VERSIONS)
    given = parser.parse_args()
    programs = install(Path(".venv-peers"))
    with tempfile.TemporaryDirectory() as scratch:
        files = sorted(make_class(Path(scratch, "class"), given.size, "folder").glob("*/nn.py"))
        ours = Ours(programs, scratch)
        peers = [kind(programs, scratch) for kind in PEERS if kind.package in given.only]
        cold = in_turns(cold_s, [ours, *peers], files, COLD_ROUNDS)
        rates = in_turns(rate, [ours, *peers], files, CLASS_ROUNDS)
    print("| Grader | One file, cold | Ours takes | A class, a second | Ours does | Isolation |\n" + "| --- " * 6 + "|")
    print(f"| **grader** | {cold[ours]:.2f} s | | {rates[ours]:.0f} | | {ours.isolation} |")
    for peer in peers:
        figures = f"{cold[peer]:.2f} s | {cold[ours] / cold[peer]:.2f}× | {rates[peer]:.3g}"
        figures += f" | {rates[ours] / rates[peer]:.3g}×"
        print(f"| {peer.name} ({VERSIONS[peer.package]}) | {figures} | {peer.isolation} |")


main()
