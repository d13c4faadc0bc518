"""The time that a child is charged: running or asleep, but never waiting for a core.

So a loaded machine gives the same grade as an idle one.
"""

import os
import time

TICK_S = 0.01


class Clock:
    """Read it about once a tick, and only after taking all that the child has written."""

    def __init__(self, pid: int) -> None:
        self._path = f"/proc/{pid}/stat"
        self._asleep_s = 0.0
        self._last = (time.monotonic(), b"R")

    def charged_s(self) -> float:
        with open(self._path, "rb", buffering=0) as status:
            fields = status.read(1024).rpartition(b")")[2].split()
        then, state_then = self._last
        now, state = self._last = time.monotonic(), fields[0]
        if state == state_then == b"S":
            # A long gap is the reader's own delay, or a suspended laptop.
            self._asleep_s += min(now - then, 3 * TICK_S)
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") + self._asleep_s
