"""The few Linux calls that Python does not wrap."""

import ctypes
import errno
import os
import signal
import struct

_libc = ctypes.PyDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long

_SET_PARENT_DEATH_SIGNAL, _SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES = 1, 4, 22, 38
_SECCOMP_FILTER = 2
_CAPABILITIES_VERSION_3, _READ_ANY_FILE = 0x20080522, 1 << 2


def _checked(function: "ctypes._NamedFuncPointer", *arguments: int | bytes) -> int:
    result: int = function(*[ctypes.c_long(a) if isinstance(a, int) else a for a in arguments])
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def syscall(number: int, *arguments: int | bytes) -> int:
    return _checked(_libc.syscall, number, *arguments)


def fork() -> int:
    """For a process with one thread. `os.fork` would reseed `random` and reset locks, at the cost of many pages."""
    return _checked(_libc.fork)


def die_with_parent(parent: int) -> None:
    _checked(_libc.prctl, _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)


def renounce_privileges() -> None:
    """Children inherit this. Root keeps only its right to read, as Python may be in another user's home."""
    _checked(_libc.prctl, _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITIES_VERSION_3, 0))
    held = ctypes.create_string_buffer(24)
    _libc.capget(header, held)
    kept = struct.unpack_from("I", held)[0] & _READ_ANY_FILE
    _checked(_libc.capset, header.raw, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def seal_memory() -> None:
    """Neither another process of this user nor the host's crash reporter may read it. Children inherit this."""
    _checked(_libc.prctl, _SET_DUMPABLE, 0, 0, 0, 0)


def check_filtering() -> None:
    """A kernel that has filters objects to the missing program, and any other to the request."""
    if _libc.prctl(_SET_SECCOMP, ctypes.c_long(_SECCOMP_FILTER), None) and ctypes.get_errno() != errno.EFAULT:
        raise OSError("This kernel has no seccomp filters. Use one built with them, and a Python that is not emulated.")


def filter_calls(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    described = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    _checked(_libc.prctl, _SET_SECCOMP, _SECCOMP_FILTER, described, 0, 0)
