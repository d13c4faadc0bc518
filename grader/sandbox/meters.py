"""The time and memory that an unconfined child has used, as each system can tell them."""

import os
import time

from grader.sandbox.guest.clock import TICK_S, Clock


class LinuxMeter(Clock):
    def __init__(self, pid: int) -> None:
        super().__init__(pid)
        self._sizes = f"/proc/{pid}/statm"

    def memory_bytes(self) -> int:
        with open(self._sizes, "rb") as sizes:
            return int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


class PortableMeter:
    """Windows and macOS do not say whether a process is asleep or waiting for a core.

    One that waits for a core still gets a share of it, so a stretch with next to no work is taken as sleep.
    """

    STRETCH_S, LEAST_SHARE = 0.25, 0.02

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._asleep_s = self._stretch_s = self._worked_s = 0.0
        self._last = time.monotonic()

    def charged_s(self) -> float:
        worked_s, now = self._usage()[0], time.monotonic()
        # A long gap is the reader's own delay, or a suspended laptop.
        self._stretch_s += min(now - self._last, 3 * TICK_S)
        self._last = now
        if self._stretch_s >= self.STRETCH_S:
            if worked_s - self._worked_s < self.LEAST_SHARE * self._stretch_s:
                self._asleep_s += self._stretch_s
            self._stretch_s, self._worked_s = 0.0, worked_s
        return worked_s + self._asleep_s

    def memory_bytes(self) -> int:
        return self._usage()[1]

    def _usage(self) -> tuple[float, int]:
        import psutil

        try:
            process = psutil.Process(self._pid)
            return sum(process.cpu_times()[:2]), process.memory_info().rss
        except psutil.Error as error:
            raise ProcessLookupError(str(error)) from None
