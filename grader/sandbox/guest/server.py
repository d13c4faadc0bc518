"""The fork server. Its standard input is a socket for orders, and it ends when the host's end of that closes.

FORK comes with the child's three pipes; the child's first line gives its process id. PRIME comes with a socket for the
copy's orders and one that holds its opening. END kills either, and WAIT does so too and answers with how it ended.
A child is reaped only then, so its process id cannot pass to a stranger while the host still uses it.
"""

import _socket
import gc
import os
import signal
from typing import NoReturn

from . import END, FORK, WAIT, child, kernel, wire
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
        _obey(control, confinement, surroundings, [])
    finally:
        os._exit(0)


def _obey(
    control: _socket.socket, confinement: Confinement, surroundings: Surroundings, opening: list[child.Request]
) -> None:
    server = os.getpid()
    children: dict[bytes, int] = {}
    while True:
        order, attached, _, _ = control.recvmsg(32, _socket.CMSG_SPACE(12))
        if not order:
            return
        letter, name = order[:1], order[1:]
        if letter in (END, WAIT):
            os.kill(children[name], signal.SIGKILL)
            _, status = os.waitpid(children.pop(name), 0)
            if letter == WAIT:
                control.send(wire.encode(WAIT, os.waitstatus_to_exitcode(status)))
            continue
        given = tuple(memoryview(attached[0][2]).cast("i"))
        if pid := kernel.fork():
            children[name] = pid
            for descriptor in given:
                os.close(descriptor)
            continue
        try:
            kernel.die_with_parent(server)
            if letter == FORK:
                _confine(given, confinement)
                child.serve(b"%b%d\n" % (wire.HELLO, os.getpid()), surroundings, *PIPES, opening)
            control.close()
            _obey(_socket.socket(fileno=given[0]), confinement, surroundings, _read_opening(given[1]))
        finally:
            os._exit(1)


def _confine(pipes: tuple[int, ...], confinement: Confinement) -> None:
    try:
        confinement.enter(pipes)
    except (OSError, ValueError) as error:
        os.write(WRITING, wire.FAULT + ascii(error).encode())
        raise


def _read_opening(descriptor: int) -> list[child.Request]:
    with open(descriptor, "rb") as lines:
        opening = list(map(child.read_request, lines))
    gc.freeze()
    return opening
