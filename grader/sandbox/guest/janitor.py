"""A process that outlasts its owner just long enough to clear up, even after `kill -9`."""

import os
import shutil
import signal
import time
from contextlib import suppress


def main(folder: str, lifeline: int = 0) -> None:
    """When the lifeline closes, end the processes that it named as `+PID` and not as `-PID`, and remove the folder."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    running: set[int] = set()
    with open(lifeline, "rb") as lines:
        for pid in map(int, lines):
            if pid > 0:
                running.add(pid)
            else:
                running.discard(-pid)
    for pid in running:
        with suppress(OSError):
            os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    # Windows holds a folder until the processes that work in it are quite gone.
    for _ in range(20):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            break
        time.sleep(0.1)
