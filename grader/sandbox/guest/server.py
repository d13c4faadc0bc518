"""The fork server. Its standard input is a socket for orders, and it ends when the host's end of that closes.

FORK comes with the child's three pipes, END kills the child, and WAIT does so too and answers with how it ended.
A child is reaped only then, so its process id cannot pass to a stranger while the host still uses it.
"""

import _socket
import gc
import os
import signal
import struct
from typing import NoReturn

from . import FORK, WAIT, child, kernel, wire
from .confine import BELL, PIPES, WRITING, Confinement
from .prepare import prepare
from .rehearsal import rehearse
from .surroundings import Surroundings


def main(packages: list[str], package_folders: list[str], memory_mb: int, contained: bool) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # If the host ignores this signal, that is inherited, and no child could be waited for.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # With these taken, no pipe arrives at a number that a child is about to move one to.
    while os.dup(1) < BELL:
        pass
    control = _socket.socket(fileno=os.dup(0))
    os.dup2(1, 0)
    try:
        surroundings, facts = prepare(packages, package_folders)
        rehearse(surroundings)
        confinement = Confinement(package_folders, memory_mb, contained)
    except Exception as error:
        control.send(wire.encode(wire.FAULT, str(error)))
        os._exit(1)
    surroundings.take_streams()
    gc.freeze()
    control.send(wire.encode(wire.HELLO, {**facts, "protections": confinement.protections}))
    try:
        _obey(control, confinement, surroundings)
    finally:
        os._exit(0)


def _obey(control: _socket.socket, confinement: Confinement, surroundings: Surroundings) -> None:
    children: dict[bytes, int] = {}
    while True:
        order, attached, _, _ = control.recvmsg(32, _socket.CMSG_SPACE(12))
        if not order:
            return
        letter, name = order[:1], order[1:]
        if letter == FORK:
            pipes = struct.unpack("3i", attached[0][2])
            children[name] = _fork(pipes, confinement, surroundings)
            for pipe in pipes:
                os.close(pipe)
        else:
            os.kill(children[name], signal.SIGKILL)
            _, status = os.waitpid(children.pop(name), 0)
            if letter == WAIT:
                control.send(wire.encode(WAIT, os.waitstatus_to_exitcode(status)))


def _fork(pipes: tuple[int, ...], confinement: Confinement, surroundings: Surroundings) -> int:
    """Start a confined child on these pipes. Its first line gives its process id."""
    if pid := kernel.fork():
        return pid
    try:
        try:
            confinement.enter(pipes)
        except (OSError, ValueError) as error:
            os.write(WRITING, wire.FAULT + ascii(error).encode())
            raise
        child.serve(b"%b%d\n" % (wire.HELLO, os.getpid()), surroundings, *PIPES)
    finally:
        os._exit(1)
