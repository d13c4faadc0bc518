"""`--sandbox none`: each child is an ordinary process in a temporary folder. It has limits, and no confinement.

Windows and macOS must run this, so threads stand in for `select`, and a janitor for the parent-death signal.
"""

import os
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

from grader.errors import SandboxError
from grader.sandbox import launch
from grader.sandbox.base import Child, Facts, Needs, Sandbox, Unavailable, ending_of
from grader.sandbox.channel import STARVED_S
from grader.sandbox.guest import wire
from grader.sandbox.meters import LinuxMeter, PortableMeter

METER = LinuxMeter if sys.platform == "linux" else PortableMeter
SPARES = 2


def _start(command: list[str], folder: str, stdout: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        env=launch.environment(),
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


class NoSandbox(Sandbox):
    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.command = launch.command("plain", list(needs.packages), launch.package_folders(needs.packages))
        self.folder = tempfile.mkdtemp(prefix="grader-")
        self._janitor = _start(launch.command("janitor", self.folder), os.path.dirname(self.folder), subprocess.DEVNULL)
        self._spares = [_PlainChild(self) for _ in range(SPARES)]

    def prove(self) -> Facts:
        """There is nothing to prove, except that a child starts."""
        return self._spares[0].greet()

    def spawn(self, opening: bytes = b"") -> Child:
        self._spares.append(_PlainChild(self))
        self._spares[0].greet()
        self._spares[0].send(opening)
        return self._spares.pop(0)

    def close(self) -> None:
        for spare in self._spares:
            spare.close()
        # The janitor sets to work when its input closes.
        assert self._janitor.stdin
        with suppress(OSError):
            self._janitor.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._janitor.wait(5)

    def tell_janitor(self, pid: int) -> None:
        assert self._janitor.stdin
        with suppress(OSError, ValueError):
            self._janitor.stdin.write(b"%+d\n" % pid)
            self._janitor.stdin.flush()


class _PlainChild(Child):
    def __init__(self, sandbox: NoSandbox) -> None:
        self._sandbox = sandbox
        self._process = _start(sandbox.command, tempfile.mkdtemp(dir=sandbox.folder), subprocess.PIPE)
        sandbox.tell_janitor(self._process.pid)
        self._facts: Facts | None = None
        self._charged_s = 0.0
        self._closed = self._spent = False
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._heard: SimpleQueue[bytes] = SimpleQueue()
        self._room = threading.Semaphore(16)
        for work in (self._write, self._read):
            threading.Thread(target=work, daemon=True).start()

    def greet(self) -> Facts:
        if not self._facts:
            if not (hello := self.receive(STARVED_S)):
                raise SandboxError("Python could not be started for the submission. Try again.")
            said = wire.decode(hello[1:])
            if hello[:1] != wire.HELLO:
                raise Unavailable(said)
            # On Windows a virtual environment's python.exe only launches the real one.
            self._meter = METER(said["pid"])
            self._most_bytes = self._meter.memory_bytes() + self._sandbox.needs.memory_mb * 2**20
            self._facts = Facts("none", (), said["versions"], said["bytecode"])
        return self._facts

    def send(self, data: bytes) -> None:
        self._unsent.put(data)

    def receive(self, timeout_s: float) -> bytes | None:
        try:
            data = self._heard.get(timeout=timeout_s)
        except Empty:
            return None
        self._room.release()
        return wire.SPENT + b"\n" if self._spent and not data else data

    def charged_s(self) -> float:
        # A process that has ended cannot be measured. Its end is about to be heard.
        with suppress(OSError):
            self._charged_s = self._meter.charged_s()
            if self._meter.memory_bytes() > self._most_bytes:
                self._spent = True
                self._process.kill()
        return self._charged_s

    def ending(self) -> str:
        try:
            return ending_of(self._process.wait(1))
        except subprocess.TimeoutExpired:
            return ""

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._process.kill()
            self._sandbox.tell_janitor(-self._process.pid)
            self._process.wait()
            self._unsent.put(None)
            self._room.release()

    def _write(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while (data := self._unsent.get()) is not None:
                pipe.write(data)
                pipe.flush()

    def _read(self) -> None:
        """It reads only a little ahead of the host, so a flood waits in the pipe."""
        assert self._process.stdout
        with self._process.stdout as pipe:
            while self._room.acquire() and not self._closed and (data := os.read(pipe.fileno(), 2**16)):
                self._heard.put(data)
        self._heard.put(b"")
