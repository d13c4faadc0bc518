"""The fork server. It takes orders on a socket, and ends when the host's end of that socket closes.

Orders are a letter and a child's number: FORK comes with the child's two pipes, END kills the child,
and WAIT does so too and answers with how it ended. A child is reaped only then, so its process id
cannot pass to a stranger while the host still uses it.
"""

import _socket
import os
import signal
import struct
from typing import NoReturn

from . import child, wire
from .confine import READING, WRITING, Confinement
from .prepare import prepare, seed_globals
from .surroundings import Surroundings

FORK, END, WAIT = b"F", b"E", b"W"
ORDER = struct.Struct("=cQ")


def main(control_fd: int, packages: list[str], package_folders: list[str], memory_mb: int) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    control = _socket.socket(fileno=control_fd)
    # With these taken, no pipe arrives at a number that a child is about to move one to.
    while os.open(os.devnull, os.O_RDONLY) < WRITING:
        pass
    try:
        surroundings, facts = prepare(packages, package_folders)
        confinement = Confinement(packages, memory_mb)
    except Exception as error:
        control.send(wire.encode(wire.FAULT, str(error)))
        os._exit(1)
    surroundings.take_streams()
    control.send(wire.encode(wire.HELLO, {**facts, "protections": confinement.protections}))
    try:
        _obey(control, confinement, surroundings)
    finally:
        os._exit(0)


def _obey(control: _socket.socket, confinement: Confinement, surroundings: Surroundings) -> None:
    children: dict[int, int] = {}
    while True:
        order, attached, _, _ = control.recvmsg(ORDER.size, _socket.CMSG_SPACE(8))
        if not order:
            return
        letter, number = ORDER.unpack(order)
        if letter == FORK:
            reading, writing = struct.unpack("2i", attached[0][2])
            children[number] = fork(reading, writing, confinement, surroundings)
            os.close(reading)
            os.close(writing)
        else:
            os.kill(children[number], signal.SIGKILL)
            _, status = os.waitpid(children.pop(number), 0)
            if letter == WAIT:
                control.send(wire.encode(WAIT, os.waitstatus_to_exitcode(status)))


def fork(reading: int, writing: int, confinement: Confinement, surroundings: Surroundings) -> int:
    """Start a confined child on these pipes. Its first line gives its process id."""
    if pid := os.fork():
        return pid
    try:
        confinement.enter(reading, writing)
        seed_globals()
        os.write(WRITING, b"%b%d\n" % (wire.HELLO, os.getpid()))
        child.serve(READING, WRITING, surroundings)
    finally:
        os._exit(1)
