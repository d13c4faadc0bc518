"""The system calls that a child may make. All others fail, so that it cannot start a process or a thread,
open a socket, send a signal, use io_uring, raise a limit, or change a file's mode, owner, times or size.
"""

import errno
import os
import struct

_X86_64, _ARM64 = 0, 1
_MACHINES = {"x86_64": (_X86_64, 0xC000003E), "aarch64": (_ARM64, 0xC00000B7)}

# Each call's number on x86-64 and on arm64, which lacks the older ones.
Numbers = tuple[int, int | None]
# fmt: off
_ALLOWED: dict[str, Numbers] = {
    # Descriptors that it already holds.
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67),
    "lseek": (8, 62), "fstat": (5, 80), "getdents64": (217, 61), "dup": (32, 23),
    # Looking for modules.
    "stat": (4, None), "lstat": (6, None), "newfstatat": (262, 79), "statx": (332, 291), "getcwd": (79, 17),
    "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439),
    "readlink": (89, None), "readlinkat": (267, 78), "chdir": (80, 49),
    # Its own memory.
    "mmap": (9, 222), "mprotect": (10, 226), "munmap": (11, 215), "brk": (12, 214), "mremap": (25, 216),
    "madvise": (28, 233), "futex": (202, 98),
    # Its own signals and timers.
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139), "sigaltstack": (131, 132),
    "getitimer": (36, 102), "alarm": (37, None), "setitimer": (38, 103), "restart_syscall": (219, 128),
    # Time and waiting.
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "gettimeofday": (96, 169), "time": (201, None),
    "nanosleep": (35, 101), "clock_nanosleep": (230, 115), "sched_yield": (24, 124), "pause": (34, None),
    "poll": (7, None), "ppoll": (271, 73), "select": (23, None), "pselect6": (270, 72),
    # Facts about itself.
    "getpid": (39, 172), "getppid": (110, 173), "gettid": (186, 178), "getuid": (102, 174), "getgid": (104, 176),
    "geteuid": (107, 175), "getegid": (108, 177), "uname": (63, 160), "getrusage": (98, 165), "times": (100, 153),
    "sched_getaffinity": (204, 123), "sysinfo": (99, 179), "getrandom": (318, 278),
    "exit": (60, 93), "exit_group": (231, 94),
}
# These fail as on a read-only disk, by which the loader knows a demo that only wanted to write.
_WRITES: dict[str, Numbers] = {
    "rename": (82, None), "mkdir": (83, None), "rmdir": (84, None), "creat": (85, None), "unlink": (87, None),
    "mkdirat": (258, 34), "unlinkat": (263, 35), "renameat": (264, 38), "renameat2": (316, 276),
}
# fmt: on

_LOAD, _IF_EQUAL, _IF_ABOVE, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_KILL, _FAIL, _ALLOW = 0x80000000, 0x00050000, 0x7FFF0000
Instruction = tuple[int, int, int, int]


def _verdict(error: int = 0) -> list[Instruction]:
    return [(_RETURN, 0, 0, _FAIL | error if error else _ALLOW)]


def _by_argument(index: int, test: int, values: list[int], then: int, otherwise: int) -> list[Instruction]:
    """Each argument tested here is a C int, so its lower half is all that the kernel reads."""
    tests = [(test, len(values) - at, 0, value) for at, value in enumerate(values)]
    return [(_LOAD, 0, 0, 16 + 8 * index), *tests, *_verdict(otherwise), *_verdict(then)]


def _rules(pipes: list[int]) -> list[tuple[Numbers, list[Instruction]]]:
    writing = [os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC]
    get_and_set_flags, duplicate = [1, 2, 3], [0, 1030]
    return [
        *[(numbers, _verdict()) for numbers in _ALLOWED.values()],
        *[(numbers, _verdict(errno.EROFS)) for numbers in _WRITES.values()],
        # open, openat. Early Landlock lets O_TRUNC empty a file that it opens for reading.
        ((2, None), _by_argument(1, _IF_ANY_BIT, writing, errno.EROFS, 0)),
        ((257, 56), _by_argument(2, _IF_ANY_BIT, writing, errno.EROFS, 0)),
        # close, dup2, dup3. The pipes stay open, so that their end always means the child's.
        ((3, 57), _by_argument(0, _IF_EQUAL, pipes, errno.EBADF, 0)),
        ((33, None), _by_argument(1, _IF_EQUAL, pipes, errno.EBADF, 0)),
        ((292, 24), _by_argument(1, _IF_EQUAL, pipes, errno.EBADF, 0)),
        # fcntl. Its other commands lock the host's files and aim signals at other processes.
        ((72, 25), _by_argument(1, _IF_EQUAL, get_and_set_flags + duplicate, 0, errno.EPERM)),
        # ioctl. Nothing is a terminal, and a file's flags stay as they are.
        ((16, 29), _verdict(errno.ENOTTY)),
    ]


def _search(spans: list[tuple[int, list[Instruction]]]) -> list[Instruction]:
    """A binary search over (first number, verdict). Each child has the kernel run it for every number."""
    if len(spans) == 1:
        return spans[0][1]
    middle = len(spans) // 2
    lower = _search(spans[:middle])
    return [(_IF_ABOVE, len(lower), 0, spans[middle][0] - 1), *lower, *_search(spans[middle:])]


def program(pipes: list[int]) -> bytes:
    machine = os.uname().machine
    if machine not in _MACHINES or struct.calcsize("P") != 8:
        raise OSError(f"This is {machine}, or a 32-bit Python. Use a 64-bit Python on x86-64 or arm64.")
    column, architecture = _MACHINES[machine]
    verdicts = {numbers[column]: verdict for numbers, verdict in _rules(pipes)}
    spans: list[tuple[int, list[Instruction]]] = []
    # The last span runs on upwards, over calls yet to be invented and those of the x32 interface.
    for number in range(512):
        verdict = verdicts.get(number, _verdict(errno.EPERM))
        if not spans or spans[-1][1] != verdict:
            spans.append((number, verdict))
    own_architecture = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _KILL)]
    return b"".join(struct.pack("HBBI", *step) for step in [*own_architecture, (_LOAD, 0, 0, 0), *_search(spans)])
