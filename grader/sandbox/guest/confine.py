"""Confinement: prepared once in the fork server, then taken by each child before it reads a byte."""

import os
import resource

from . import kernel, landlock, paths, seccomp

READING, WRITING = 3, 4
"""Where a child keeps its two pipes."""


class Confinement:
    """Landlock for files, seccomp for all else, and limits."""

    protections = ("landlock", "seccomp", "limits")

    def __init__(self, packages: list[str], memory_mb: int) -> None:
        if not landlock.version():
            raise OSError("this kernel has no Landlock, or has it switched off")
        self._rules = landlock.ruleset(paths.readable(packages), listable=[paths.STANDARD_LIBRARY])
        self._filter = seccomp.program([READING, WRITING])
        self._server = os.getpid()
        with open("/proc/self/statm") as sizes:
            self._memory_bytes = int(sizes.read().split()[0]) * resource.getpagesize() + memory_mb * 2**20
        kernel.renounce_privileges()

    def enter(self, reading: int, writing: int) -> None:
        """`reading` and `writing` must both be above WRITING."""
        kernel.die_with_parent(self._server)
        landlock.restrict(self._rules)
        os.dup2(reading, READING)
        os.dup2(writing, WRITING)
        os.dup2(0, 1)
        os.dup2(0, 2)
        os.closerange(WRITING + 1, 1024)
        for limit, most in (
            (resource.RLIMIT_AS, self._memory_bytes),
            (resource.RLIMIT_NOFILE, 64),
            (resource.RLIMIT_CORE, 0),
        ):
            resource.setrlimit(limit, (most, most))
        kernel.filter_calls(self._filter)
