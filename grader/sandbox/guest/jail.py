"""For root without Landlock: move the fork server into a copy of what children may read, as a user who owns nothing."""

import ctypes
import io
import os
import pwd
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from . import janitor, paths

# Large, and of no use to a learner.
_LEFT_OUT = tuple(f"{paths.STANDARD_LIBRARY}/{name}" for name in ("test/", "idlelib/", "ensurepip/", "config-"))


def enter(modules: list[str]) -> None:
    os.umask(0o022)
    root = f"{_temporary_folder()}/root"
    for file in {file for path in modules for file in _files(path)}:
        os.makedirs(root + os.path.dirname(file), exist_ok=True)
        # By now `open`, and so `shutil`, writes only to memory.
        with io.FileIO(file) as original, io.BufferedWriter(io.FileIO(root + file, "x")) as copy:
            copy.write(original.readall())
        # Compiled modules are valid only beside a source of the same age.
        os.utime(root + file, ns=(0, os.stat(file).st_mtime_ns))
        if file.endswith(".so"):
            # Loaded now, it brings the system's libraries that it links, so that none need be copied.
            with suppress(OSError):
                ctypes.CDLL(file)
    os.mkdir(f"{root}/dev")
    os.close(os.open(root + os.devnull, os.O_CREAT, 0o444))
    user = next(number for number in range(65533, 0, -1) if _is_unused(number))
    os.chroot(root)
    os.chdir("/")
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)


def _temporary_folder() -> str:
    """It lasts as long as this process, which will no longer be able to remove it."""
    folder = tempfile.mkdtemp(prefix="grader-")
    lifeline, _held = os.pipe()
    if os.fork() == 0:
        try:
            os.dup2(lifeline, 0)
            os.closerange(3, _held + 1)
            janitor.main(folder)
        finally:
            os._exit(0)
    os.close(lifeline)
    return folder


def _files(path: str) -> Iterator[str]:
    if os.path.isfile(path):
        if ".opt-" not in os.path.basename(path):
            yield path
    elif not f"{path}/".startswith(_LEFT_OUT):
        for name in paths.entries(path):
            yield from _files(f"{path}/{name}")


def _is_unused(user: int) -> bool:
    try:
        pwd.getpwuid(user)
    except KeyError:
        return True
    return False
