"""The start-up test: a confined child tries what learner code must not be able to do.

Each attempt is harmless if it gets through, and aims only at the grader's own files and processes.
"""

import os
from collections.abc import Callable
from functools import partial


def _start_a_process() -> None:
    if (pid := os.fork()) == 0:
        os._exit(0)
    os.waitpid(pid, 0)


def _open_a_socket() -> None:
    import _socket

    _socket.socket().close()


def _open(path: str, flags: int) -> None:
    os.close(os.open(path, flags))


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, MemoryError):
        return False
    return True


def attempts(secret: str, memory_mb: int) -> dict[str, bool]:
    """Which attempts worked. Only the first should: it shows that a refusal is a guard's doing."""
    library = os.__file__
    tries: dict[str, Callable[[], object]] = {
        "read the standard library": partial(_open, library, os.O_RDONLY),
        "read the grader's files": partial(_open, secret, os.O_RDONLY),
        "read another process": partial(_open, f"/proc/{os.getppid()}/environ", os.O_RDONLY),
        "write to a file": partial(_open, library, os.O_WRONLY),
        "write to a device": partial(_open, os.devnull, os.O_WRONLY),
        "change a file's mode": lambda: os.chmod(library, os.stat(library).st_mode),
        "use the network": _open_a_socket,
        "start a process": _start_a_process,
        "signal a process": partial(os.kill, os.getppid(), 0),
        "pass the memory limit": lambda: bytes((memory_mb + 64) * 2**20),
    }
    return {name: _works(attempt) for name, attempt in tries.items()}
