"""Times the grader beside its peers, on the same files in one run: make bench.

The peers are installed into .venv-peers. Each gets two workers for a class, as the grader does on two cores.
"""

import argparse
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

    def class_s(self, folder):
        out = Path(tempfile.mkdtemp(dir=self.folder), "results")
        seconds, _ = timed(self.run, "grader", "batch", folder, "--out", out, "--jobs", str(WORKERS))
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


def cold_s(peer, file):
    times = []
    while len(times) < 3 or (len(times) < 21 and sum(times) < 10):
        seconds, passed = timed(peer.grade, peer.stage([file]))
        if passed != 1:
            sys.exit(f"{peer.name} does not pass a right file.")
        times.append(seconds)
    return median(times)


def class_s(peer, files):
    shares = [peer.stage(files[at::WORKERS]) for at in range(WORKERS)]
    with ThreadPoolExecutor(WORKERS) as pool:
        return timed(lambda: sum(pool.map(peer.grade, shares)))


def measure(peer, folder, files):
    """Seconds for one cold file, and files a second in a class: the median of three, or one run of a slow peer."""
    files = files[: peer.most_files]
    runs = [
        peer.class_s(folder) if isinstance(peer, Ours) else class_s(peer, files)
        for _ in range(1 if peer.most_files else 3)
    ]
    # Seven in ten are right. A dozen asserts let some of the others through too.
    if not all(0.7 * len(files) <= passed < len(files) for _, passed in runs):
        sys.exit(f"{peer.name} passed {runs[0][1]} of {len(files)}, so it is not set up properly.")
    return cold_s(peer, files[0]), len(files) / median(seconds for seconds, _ in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--only", nargs="*", choices=VERSIONS, default=VERSIONS)
    given = parser.parse_args()
    programs = install(Path(".venv-peers"))
    print("| Grader | One file, cold | Ours takes | A class, a second | Ours does | Isolation |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_class(Path(scratch, "class"), given.size, "folder")
        files = sorted(folder.glob("*/nn.py"))
        our_cold_s, our_rate = measure(Ours(programs, scratch), folder, files)
        print(f"| **grader** | {our_cold_s:.3f} s | | {our_rate:.0f} | | {Ours.isolation} |", flush=True)
        for kind in PEERS:
            if kind.package in given.only:
                seconds, rate = measure(kind(programs, scratch), folder, files)
                figures = f"{seconds:.3f} s | {our_cold_s / seconds:.2f}× | {rate:.3g} | {our_rate / rate:.3g}×"
                print(f"| {kind.name} ({VERSIONS[kind.package]}) | {figures} | {kind.isolation} |", flush=True)


main()
