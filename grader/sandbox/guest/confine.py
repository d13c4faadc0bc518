"""Confinement: prepared once in the fork server, then taken by each child before it reads a byte."""

import os
import resource
from contextlib import suppress

from . import kernel, landlock, paths, seccomp

PIPES = READING, WRITING, BELL = 3, 4, 5
"""Where a child keeps its pipes."""

_NO_LANDLOCK = (
    "This kernel has no Landlock, or has it switched off. Use Linux 5.13 or later with `landlock` in the boot option "
    "`lsm=`, or run the grader as root, which needs no Landlock."
)


class Confinement:
    """Landlock or a chroot for files, seccomp for all else, and limits.

    In a container that holds nothing but the guest, it takes what the kernel has, and the host sees what that was.
    """

    def __init__(self, package_folders: list[str], memory_mb: int, contained: bool) -> None:
        self.protections: list[str] = []
        self._rules, self._filter = None, b""
        sizes = os.open("/proc/self/statm", os.O_RDONLY)
        try:
            self._filter = seccomp.program(list(PIPES))
            kernel.check_filtering()
        except OSError:
            self._filter = b""
            if not contained:
                raise
        modules = paths.modules(package_folders)
        if landlock.version():
            readable = [*modules, *paths.shared_libraries(), "/dev/urandom", os.devnull]
            self._rules = landlock.ruleset(readable, listable=[paths.STANDARD_LIBRARY])
            self.protections.append("landlock")
        elif not contained:
            _enter_jail(modules)
            self.protections.append("chroot")
        self.protections += ["seccomp", "limits"] if self._filter else ["limits"]
        held_bytes = int(os.read(sizes, 100).split()[0]) * resource.getpagesize()
        os.close(sizes)
        limits = {resource.RLIMIT_AS: held_bytes + memory_mb * 2**20, resource.RLIMIT_NOFILE: 64}
        limits |= {resource.RLIMIT_CORE: 0} | ({} if self._filter else {resource.RLIMIT_NPROC: 0})
        self._limits = [(limit, _within_hard(limit, most)) for limit, most in limits.items()]
        kernel.renounce_privileges()
        if contained or not _proc_hides_sealed_processes():
            kernel.seal_memory()

    def enter(self, pipes: tuple[int, ...]) -> None:
        """The pipes' numbers must all be above BELL."""
        for pipe, place in zip(pipes, PIPES, strict=True):
            os.dup2(pipe, place)
        if self._rules is not None:
            landlock.restrict(self._rules)
        # The server keeps a handful of descriptors, all of low numbers.
        os.closerange(BELL + 1, 64)
        for limit, most in self._limits:
            resource.setrlimit(limit, (most, most))
        if self._filter:
            kernel.filter_calls(self._filter)


def _within_hard(limit: int, most: int) -> int:
    _, hard = resource.getrlimit(limit)
    return most if hard == resource.RLIM_INFINITY else min(most, hard)


def _proc_hides_sealed_processes() -> bool:
    """As on many shared servers. There the host could not time a sealed child, so only the other guards apply."""
    with suppress(OSError), open("/proc/self/mounts", "rb") as mounts:
        return b"hidepid=" in mounts.read()
    return False


def _enter_jail(modules: list[str]) -> None:
    if os.geteuid():
        raise OSError(_NO_LANDLOCK)
    from . import jail

    try:
        jail.enter(modules)
    except OSError as error:
        raise OSError(
            f"This kernel has no Landlock, and a chroot could not take its place ({error}). "
            "Root needs the capabilities SYS_CHROOT, SETUID and SETGID, and room in the temporary folder."
        ) from None
