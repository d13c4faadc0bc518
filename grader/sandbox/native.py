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
from grader.sandbox.guest import END, FORK, WAIT, wire
from grader.sandbox.guest.clock import Clock
from grader.sandbox.proof import prove_confined


class NativeSandbox(Sandbox):
    def __init__(self, needs: Needs, *, contained: bool = False) -> None:
        self._needs = needs
        self._numbers = count()
        self._spares: list[_NativeChild] = []
        folders = launch.package_folders(needs.packages)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(STARVED_S)
        with theirs:
            self._server = subprocess.Popen(
                launch.command("server", list(needs.packages), folders, needs.memory_mb, contained),
                env=launch.environment(),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._spares += [self._fork(), self._fork()]

    def prove(self) -> Facts:
        return self.claims()._replace(refused=prove_confined(self.spawn(), __file__, self._needs.memory_mb))

    def claims(self) -> Facts:
        """What the server says of itself, once it has started."""
        hello = self.hear()
        said = wire.decode(hello[1:])
        if hello[:1] != wire.HELLO:
            raise Unavailable(said)
        return Facts("native", tuple(said["protections"]), said["versions"], said["bytecode"])

    def spawn(self) -> Child:
        """Children are forked ahead, while the host is busy with other work."""
        self._spares.append(self._fork())
        child = self._spares.pop(0)
        child.greet()
        return child

    def close(self) -> None:
        for spare in self._spares:
            spare.close()
        self._control.close()
        self._server.kill()
        self._server.wait()

    def _fork(self) -> "_NativeChild":
        (their_reading, writing), (reading, their_writing), (bell, their_bell) = os.pipe(), os.pipe(), os.pipe()
        child = _NativeChild(self, next(self._numbers), reading, writing, bell)
        self.order(FORK, child.number, theirs := [their_reading, their_writing, their_bell])
        for pipe in theirs:
            os.close(pipe)
        return child

    def order(self, letter: bytes, number: int, pipes: list[int] | None = None) -> None:
        """If the server has gone, that shows when its answer or its child is waited for."""
        with suppress(OSError):
            socket.send_fds(self._control, [b"%b%d" % (letter, number)], pipes or [])

    def hear(self) -> bytes:
        # A server that leaves with orders unread resets the connection; its last words come after that.
        for _ in range(2):
            with suppress(OSError):
                if said := self._control.recv(2**16):
                    return said
        raise SandboxError("The sandbox's fork server has stopped. Try again; if it keeps on, run `grader doctor`.")


class _NativeChild(Child):
    def __init__(self, sandbox: NativeSandbox, number: int, reading: int, writing: int, bell: int) -> None:
        self.number = number
        self._sandbox, self._reading, self._writing, self._bell = sandbox, reading, writing, bell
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
        self._sandbox.order(WAIT, self.number)
        return ending_of(wire.decode(self._sandbox.hear()[1:]))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            if not self._reaped:
                self._sandbox.order(END, self.number)
            for pipe in (self._reading, self._writing, self._bell):
                os.close(pipe)
