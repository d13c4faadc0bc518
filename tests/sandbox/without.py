"""Run a command on a kernel that seems to lack something: `python without.py landlock[,seccomp] COMMAND...`

A seccomp filter, which the command and all its descendants inherit, answers as such a kernel would.
This file stands alone, so that any Python can run it.
"""

import ctypes
import errno
import os
import struct
import sys

LOAD, IF_EQUAL, RETURN, FAIL, ALLOW = 0x20, 0x15, 0x06, 0x00050000, 0x7FFF0000
SET_SECCOMP, SET_NO_NEW_PRIVILEGES = 22, 38


def refusal(call, error, first_argument=None):
    argument = [] if first_argument is None else [(LOAD, 0, 0, 16), (IF_EQUAL, 0, 1, first_argument)]
    return [(LOAD, 0, 0, 0), (IF_EQUAL, 0, len(argument) + 1, call), *argument, (RETURN, 0, 0, FAIL | error)]


def take_away(features):
    prctl, chroot = {"x86_64": (157, 161), "aarch64": (167, 51)}[os.uname().machine]
    refusals = {
        "landlock": refusal(444, errno.ENOSYS),
        "seccomp": refusal(prctl, errno.EINVAL, SET_SECCOMP),
        "chroot": refusal(chroot, errno.EPERM),
        # A kernel that accepts Landlock's rules, and enforces none.
        "enforcement": refusal(446, 0),
    }
    steps = [step for feature in features for step in refusals[feature]] + [(RETURN, 0, 0, ALLOW)]
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc, word = ctypes.CDLL(None), ctypes.c_long
    assert libc.prctl(SET_NO_NEW_PRIVILEGES, word(1), word(0), word(0), word(0)) == 0
    assert libc.prctl(SET_SECCOMP, word(2), struct.pack("HP", len(steps), ctypes.addressof(program))) == 0


if __name__ == "__main__":
    take_away(sys.argv[1].split(","))
    os.execvp(sys.argv[2], sys.argv[2:])
