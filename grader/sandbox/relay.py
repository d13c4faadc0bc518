"""A container's first process. It runs the native sandbox there, and works its children for the host.

    host <-- standard streams --> relay <-- a few pipes each --> children <-- fork -- fork server

Everyone's files pass through the relay, so nothing is forked from it: the fork server is a fresh interpreter.
It reads a child only when the host asks. So a flood waits in the child's pipe, and a clock is never read while
the child's input is still on its way. It leaves, and the container ends, when its standard input closes.
"""

import struct
import sys
from typing import BinaryIO

from grader.errors import SandboxError
from grader.sandbox.base import Child, Needs, Unavailable
from grader.sandbox.guest import wire

REQUEST = struct.Struct("<cQI")
"""A letter, a child's number, and the size of what follows."""
REPLY = struct.Struct("<cI")
# Requests. The last three get no reply.
START, RECEIVE, CHARGED, ENDING, SPAWN, SEND, CLOSE = (bytes([letter]) for letter in b"SRTEFWC")
# Replies. After either of the last two the relay leaves.
DATA, NOT_YET, BROKEN, UNAVAILABLE = (bytes([letter]) for letter in b"D.!U")


def main() -> None:
    def reply(letter: bytes, body: bytes) -> None:
        sys.stdout.buffer.write(REPLY.pack(letter, len(body)) + body)
        sys.stdout.buffer.flush()

    relay = _Relay()
    requests: BinaryIO = sys.stdin.buffer
    try:
        while header := requests.read(REQUEST.size):
            letter, number, size = REQUEST.unpack(header)
            body = relay.answer(letter, number, requests.read(size))
            if letter not in (SPAWN, SEND, CLOSE):
                reply(NOT_YET if body is None else DATA, body or b"")
    except SandboxError as error:
        reply(UNAVAILABLE if isinstance(error, Unavailable) else BROKEN, str(error).encode())


class _Relay:
    def __init__(self) -> None:
        self._children: dict[int, Child] = {}

    def answer(self, letter: bytes, number: int, body: bytes) -> bytes | None:
        if letter == RECEIVE:
            return self._children[number].receive(float(body))
        if letter == CHARGED:
            return b"%f" % self._children[number].charged_s()
        if letter == ENDING:
            return self._children[number].ending().encode()
        if letter == START:
            return self._start(Needs(*wire.decode(body)))
        if letter == SPAWN:
            self._children[number] = self._sandbox.spawn(body)
        elif letter == SEND:
            self._children[number].send(body)
        elif letter == CLOSE:
            self._children.pop(number).close()
        return None

    def _start(self, needs: Needs) -> bytes:
        from grader.sandbox.guest import kernel
        from grader.sandbox.native import NativeSandbox

        # Children are the same user. This keeps them out of the relay's memory and streams, with or without Landlock.
        kernel.seal_memory()
        self._sandbox = NativeSandbox(needs, contained=True)
        return wire.encode(b"", self._sandbox.claims())


if __name__ == "__main__":
    main()
