"""The native Linux sandbox: the host's side of `guest/server.py`."""

import os
import select
import socket
import subprocess
from contextlib import suppress
from itertools import count

from grader.errors import SandboxError
from grader.sandbox import launch
from grader.sandbox.base import Child, Facts, Needs, Sandbox, Unavailable, ending_of
from grader.sandbox.channel import STARVED_S
from grader.sandbox.guest import END, FORK, PRIME, WAIT, wire
from grader.sandbox.guest.clock import Clock
from grader.sandbox.proof import prove_confined

PRIMED_AFTER = 3
"""An opening that comes so many times in a row is a class's, and repays a fork server of its own."""
_PRIMED = 0
"""The number that a server knows its primed copy by."""
_LEAVING_S = 2
_STOPPED = "The sandbox's fork server has stopped. Try again; if it keeps on, run `grader doctor`."


class NativeSandbox(Sandbox):
    def __init__(self, needs: Needs, *, contained: bool = False) -> None:
        self._needs = needs
        self._opening, self._repeats = b"", 0
        self._primed: _Server | None = None
        folders = launch.package_folders(needs.packages)
        control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                launch.command("server", list(needs.packages), folders, needs.memory_mb, contained),
                env=launch.environment(),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._server = _Server(control)

    def prove(self) -> Facts:
        return self.claims()._replace(refused=prove_confined(self.spawn(), __file__, self._needs.memory_mb))

    def claims(self) -> Facts:
        """What the server says of itself, once it has started."""
        hello = self._server.hear()
        said = wire.decode(hello[1:])
        if hello[:1] != wire.HELLO:
            raise Unavailable(said)
        return Facts("native", tuple(said["protections"]), said["versions"], said["bytecode"])

    def spawn(self, opening: bytes = b"") -> Child:
        if not opening:
            return self._server.spawn()
        if opening != self._opening:
            self._opening, self._repeats = opening, 0
            self._end_primed()
        self._repeats += 1
        if self._repeats == PRIMED_AFTER:
            self._primed = self._server.primed(opening)
        if self._primed:
            return self._primed.spawn()
        child = self._server.spawn()
        child.send(opening)
        return child

    def close(self) -> None:
        self._server.close(wait=self._end_primed())
        self._process.kill()
        self._process.wait()

    def _end_primed(self) -> bool:
        primed, self._primed = self._primed, None
        if primed:
            primed.close(wait=True)
            self._server.order(END, _PRIMED)
        return bool(primed)


class _Server:
    """The talk with a fork server, or with its primed copy."""

    def __init__(self, control: socket.socket) -> None:
        control.settimeout(STARVED_S)
        self._control = control
        self._numbers = count(_PRIMED + 1)
        self._spares = [self._fork(), self._fork()]

    def spawn(self) -> Child:
        """Children are forked ahead, while the host is busy with other work."""
        self._spares.append(self._fork())
        child = self._spares.pop(0)
        child.greet()
        return child

    def primed(self, opening: bytes) -> "_Server":
        control, their_control = socket.socketpair(type=socket.SOCK_SEQPACKET)
        sending, theirs = socket.socketpair()
        with their_control, theirs:
            self.order(PRIME, _PRIMED, [their_control.fileno(), theirs.fileno()])
        sending.settimeout(STARVED_S)
        with sending:
            try:
                sending.sendall(opening)
            except OSError:
                control.close()
                raise SandboxError(_STOPPED) from None
        return _Server(control)

    def close(self, *, wait: bool) -> None:
        """With `wait`, it first reaps its children and leaves. In a container, nothing else would reap them."""
        for spare in self._spares:
            spare.close()
        if wait:
            with suppress(OSError):
                self._control.settimeout(_LEAVING_S)
                self._control.shutdown(socket.SHUT_WR)
                self._control.recv(1)
        self._control.close()

    def _fork(self) -> "_NativeChild":
        (their_reading, writing), (reading, their_writing), (bell, their_bell) = os.pipe(), os.pipe(), os.pipe()
        child = _NativeChild(self, next(self._numbers), reading, writing, bell)
        self.order(FORK, child.number, theirs := [their_reading, their_writing, their_bell])
        for pipe in theirs:
            os.close(pipe)
        return child

    def order(self, letter: bytes, number: int, descriptors: list[int] | None = None) -> None:
        """If the server has gone, that shows when its answer or its child is waited for."""
        with suppress(OSError):
            socket.send_fds(self._control, [b"%b%d" % (letter, number)], descriptors or [])

    def hear(self) -> bytes:
        # A server that leaves with orders unread resets the connection; its last words come after that.
        for _ in range(2):
            with suppress(OSError):
                if said := self._control.recv(2**16):
                    return said
        raise SandboxError(_STOPPED)


class _NativeChild(Child):
    def __init__(self, server: _Server, number: int, reading: int, writing: int, bell: int) -> None:
        self.number = number
        self._server, self._reading, self._writing, self._bell = server, reading, writing, bell
        self._unsent = memoryview(b"")
        self._reaped = self._closed = False
        os.set_blocking(reading, False)
        os.set_blocking(writing, False)

    def greet(self) -> None:
        hello = self.receive(STARVED_S) or b""
        if hello[:1] != wire.HELLO:
            self.close()
            cause = hello[1:].decode() or "it was ended, or is not getting a core"
            raise SandboxError(f"The sandbox could not start a confined process: {cause}. Run `grader doctor`.")
        self._clock = Clock(int(hello[1:]))

    def send(self, data: bytes) -> None:
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._send_some()

    def _send_some(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._writing, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = self._unsent[:0]

    def receive(self, timeout_s: float) -> bytes | None:
        """It waits for the child's bell, and not for its bytes, which come a line at a time."""
        while True:
            waiting = select.poll()
            waiting.register(self._bell, select.POLLIN)
            if self._unsent:
                waiting.register(self._writing, select.POLLOUT)
            ready = dict(waiting.poll(timeout_s * 1000))
            if self._writing in ready:
                self._send_some()
            if self._bell in ready:
                os.read(self._bell, 2**12)
            elif ready:
                continue
            try:
                return os.read(self._reading, 2**16)
            except BlockingIOError:
                return None

    def charged_s(self) -> float:
        try:
            return self._clock.charged_s()
        except OSError as error:
            raise SandboxError(f"The sandbox's process cannot be timed: {error}") from None

    def ending(self) -> str:
        self._reaped = True
        self._server.order(WAIT, self.number)
        return ending_of(wire.decode(self._server.hear()[1:]))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            if not self._reaped:
                self._server.order(END, self.number)
            for pipe in (self._reading, self._writing, self._bell):
                os.close(pipe)
