"""Landlock: a child may read the paths that it is given, and touch no other file."""

import os
import stat
import struct
from collections.abc import Iterable

from .kernel import syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_READ_FILE, _READ_FOLDER = 1 << 2, 1 << 3
# How many file rights each version of the interface knows. Later ones know at least 16.
_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15}


def version() -> int:
    """0 where the kernel has no Landlock, or has it switched off."""
    try:
        return syscall(_CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError:
        return 0


def ruleset(readable: Iterable[str], listable: Iterable[str]) -> int:
    """A descriptor for `restrict`. Beneath a listable folder names can be seen, and contents cannot."""
    handled = struct.pack("Q", (1 << _RIGHTS.get(version(), 16)) - 1)
    rules = syscall(_CREATE_RULESET, handled, len(handled), 0)
    for paths, rights in ((readable, _READ_FILE | _READ_FOLDER), (listable, _READ_FOLDER)):
        for path in paths:
            try:
                handle = os.open(path, os.O_PATH)
            except OSError:
                continue
            allowed = rights if stat.S_ISDIR(os.fstat(handle).st_mode) else _READ_FILE
            syscall(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", allowed, handle), 0)
            os.close(handle)
    return rules


def restrict(rules: int) -> None:
    syscall(_RESTRICT_SELF, rules, 0)
