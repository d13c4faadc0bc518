"""A child that is an ordinary process, with nothing to confine it. It uses only what every system has."""

import os
from typing import NoReturn

from . import child, wire
from .prepare import prepare


def main(packages: list[str], package_folders: list[str]) -> NoReturn:
    # The talk with the host moves off the standard streams, where the learner's code would write into it.
    reading, writing = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    try:
        surroundings, facts = prepare(packages, package_folders)
    except ImportError as error:
        os.write(writing, wire.encode(wire.FAULT, str(error)))
        os._exit(1)
    surroundings.take_streams()
    child.serve(wire.encode(wire.HELLO, {**facts, "pid": os.getpid()}), surroundings, reading, writing)
