"""The host's end of the talk with a child: whole lines, bounded in size and in charged time."""

import time
from collections import deque

from grader.errors import SandboxError
from grader.sandbox.base import Child
from grader.sandbox.guest import wire
from grader.sandbox.guest.clock import TICK_S

STARVED_S = 60
"""A child that gets this far past its limit by the wall clock is not getting a core."""
GRACE_S = 0.02
"""A request's first tick comes this much later, so that most children are done before they need be timed."""


class Stopped(Exception):
    """The child will not answer, by its own doing."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason


def garbled() -> Stopped:
    return Stopped("crash", "interfered with the grader's connection")


class Channel:
    def __init__(self, child: Child) -> None:
        self.send, self.close = child.send, child.close
        self.used_s = 0.0
        """Time charged while the host was waiting."""
        self._child = child
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._charged_s: float | None = None
        self._sampled = 0.0

    @property
    def has_line(self) -> bool:
        """The next read will not wait."""
        return bool(self._lines)

    def resume(self) -> None:
        """Call after a pause: the time that the child spent waiting for the host is not its own."""
        self._charged_s, self._sampled = None, time.monotonic() + GRACE_S

    def read(self, limit_s: float) -> bytes:
        """The next line, without its end. Raises Stopped if none comes within the limit."""
        deadline_s, started = None, time.monotonic()
        while not self._lines:
            data = self._child.receive(TICK_S + max(0, self._sampled - time.monotonic()))
            if data == b"":
                signal = self._child.ending()
                raise Stopped("crash", f"crashed Python ({signal})" if signal else "ended the whole program")
            if data:
                *lines, self._partial = (self._partial + data).split(b"\n")
                self._lines += lines
                if len(self._partial) > wire.MAX_LINE_BYTES:
                    raise Stopped("failed", "gave a result that is far too large")
            if (now := time.monotonic()) - self._sampled >= TICK_S:
                self._sample(now)
                # The limit runs from the first reading, as earlier time may belong to the line before.
                deadline_s = deadline_s or self.used_s + limit_s
                if self.used_s >= deadline_s and not self._lines:
                    raise Stopped("timeout", "did not finish in time")
                if now - started > STARVED_S + limit_s:
                    raise SandboxError("This machine is too busy to run the submission. Try again.")
        line = self._lines.popleft()
        if line[:1] == wire.SPENT:
            raise Stopped("memory", "ran out of memory")
        return line

    def reply(self, letter: bytes, limit_s: float) -> bytes:
        """The body of the next line, which must be of this kind."""
        line = self.read(limit_s)
        if line[:1] != letter:
            raise garbled()
        return line[1:]

    def ask(self, letter: bytes, request: object, limit_s: float) -> object:
        self.resume()
        self.send(wire.encode(letter, request))
        try:
            return wire.decode(self.reply(letter, limit_s))
        except wire.WireError:
            raise garbled() from None

    def _sample(self, now: float) -> None:
        charged_s = self._child.charged_s()
        if self._charged_s is not None:
            self.used_s += charged_s - self._charged_s
        self._charged_s, self._sampled = charged_s, now
