"""The Docker sandbox: the host's side of `relay.py`.

One container serves every child if its kernel can confine them from each other, which takes seccomp.
Otherwise each child gets a container to itself.
"""

import time
from contextlib import suppress
from itertools import count
from typing import Any

from docker import APIClient
from docker.errors import DockerException

from grader.errors import SandboxError
from grader.sandbox import relay
from grader.sandbox.base import Child, Facts, Needs, Sandbox, Unavailable
from grader.sandbox.channel import STARVED_S
from grader.sandbox.engine import LABEL, connect, explained
from grader.sandbox.guest import wire
from grader.sandbox.image import image_for
from grader.sandbox.proof import prove_confined

HOST_CONFIG: dict[str, Any] = {
    "network_mode": "none",
    "read_only": True,
    # Without this, /dev/shm is a writable folder.
    "ipc_mode": "none",
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges"],
    "pids_limit": 32,
    # The streams carry learners' files and the reference. The engine must not keep them.
    "log_config": {"type": "none"},
    # The relay must be the first process, which no child can signal or read.
    "init": False,
    # With `stdin_open`, this removes the container when the host's connection ends, however that happens.
    "auto_remove": True,
}
CHILDREN_AT_ONCE, OVERHEAD_MB = 4, 512
ABANDONED_S = 600
# What a child with a container to itself may do: there is nothing there to reach.
_HARMLESS_ALONE = ("write to a device", "use the network", "signal a process")


class DockerSandbox(Sandbox):
    def __init__(self, needs: Needs) -> None:
        self._needs = needs
        self._engine = connect()
        self._containers: list[_Container] = []
        self._shared = False

    def prove(self) -> Facts:
        with explained():
            self._image = image_for(self._engine, self._needs)
            first = self._start()
            self._remove_abandoned()
        facts = first.claims()
        self._shared = "seccomp" in facts.protections
        harmless = () if self._shared else _HARMLESS_ALONE
        refused = prove_confined(self.spawn(), "/proc/1/mem", self._needs.memory_mb, harmless)
        protections = ("container" if self._shared else "own container", *facts.protections)
        return facts._replace(name="docker", protections=protections, refused=refused)

    def spawn(self, opening: bytes = b"") -> Child:
        container = self._containers[-1]
        if not self._shared:
            self._containers = [other for other in self._containers if not other.closed]
            with explained():
                self._start()
            container.claims()
        return _DockerChild(container, opening, alone=not self._shared)

    def close(self) -> None:
        for container in self._containers:
            container.close()
        self._engine.close()

    def _start(self) -> "_Container":
        self._containers.append(_Container(self._engine, self._image, self._needs))
        return self._containers[-1]

    def _remove_abandoned(self) -> None:
        """A grader that was killed between making a container and starting it leaves one that never ends."""
        for container in self._engine.containers(all=True, filters={"label": LABEL, "status": "created"}):
            if container["Created"] < time.time() - ABANDONED_S:
                with suppress(DockerException):
                    self._engine.remove_container(container["Id"])


class _Container:
    """A running container, and the talk with its relay."""

    def __init__(self, engine: APIClient, image: str, needs: Needs) -> None:
        self.numbers = count()
        self.closed = False
        self._engine = engine
        self._facts: Facts | None = None
        self._frames, self._replies, self._complaints = bytearray(), bytearray(), b""
        self._unsent = b""
        self._stream: Any = None
        memory = f"{CHILDREN_AT_ONCE * needs.memory_mb + OVERHEAD_MB}m"
        limits = engine.create_host_config(**HOST_CONFIG, mem_limit=memory, memswap_limit=memory)
        self._id = engine.create_container(
            image, stdin_open=True, labels=[LABEL], host_config=limits, use_config_proxy=False
        )["Id"]
        try:
            self._attached = engine.attach_socket(self._id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
            # The SDK gives a socket, or a file that wraps one, according to how the engine is reached.
            self._stream = getattr(self._attached, "_sock", self._attached)
            self._stream.settimeout(2 * STARVED_S)
            engine.start(self._id)
        except BaseException:
            self.close()
            raise
        self.tell(relay.START, 0, wire.encode(b"", needs))

    def claims(self) -> Facts:
        self._facts = self._facts or Facts(*wire.decode(self.hear() or b""))
        return self._facts

    def tell(self, letter: bytes, number: int, body: bytes = b"", *, now: bool = True) -> None:
        """If the container has gone, that shows when its reply is waited for."""
        self._unsent += relay.REQUEST.pack(letter, number, len(body)) + body
        if now:
            with suppress(OSError):
                self._stream.sendall(self._unsent)
            self._unsent = b""

    def hear(self) -> bytes | None:
        letter, size = relay.REPLY.unpack(self._take(relay.REPLY.size))
        body = self._take(size)
        if letter in (relay.BROKEN, relay.UNAVAILABLE):
            raise (SandboxError if letter == relay.BROKEN else Unavailable)(body.decode(errors="replace"))
        return None if letter == relay.NOT_YET else body

    def _take(self, size: int) -> bytes:
        while len(self._replies) < size:
            # The engine frames both streams: which one, three unused bytes, and the size.
            if len(self._frames) < (end := 8 + int.from_bytes(self._frames[4:8])):
                self._frames += self._receive()
                continue
            if self._frames[0] == 1:
                self._replies += self._frames[8:end]
            else:
                self._complaints = (self._complaints + self._frames[8:end])[-300:]
            del self._frames[:end]
        taken = bytes(self._replies[:size])
        del self._replies[:size]
        return taken

    def _receive(self) -> bytes:
        with suppress(OSError):
            if data := self._stream.recv(2**16):
                return bytes(data)
        last_words = self._complaints.decode(errors="replace").strip().rpartition("\n")[2]
        raise SandboxError(f"The sandbox's container has stopped. Check that Docker is running. {last_words}".strip())

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            with suppress(DockerException, OSError):
                self._engine.remove_container(self._id, force=True)
            if self._stream:
                self._attached.close()
                self._stream.close()


class _DockerChild(Child):
    def __init__(self, container: _Container, opening: bytes, *, alone: bool) -> None:
        self._container, self._alone = container, alone
        self._number = next(container.numbers)
        self._closed = False
        container.tell(relay.SPAWN, self._number, opening, now=False)

    def send(self, data: bytes) -> None:
        self._container.tell(relay.SEND, self._number, data)

    def receive(self, timeout_s: float) -> bytes | None:
        return self._ask(relay.RECEIVE, b"%f" % timeout_s)

    def charged_s(self) -> float:
        return float(self._ask(relay.CHARGED) or b"")

    def ending(self) -> str:
        return (self._ask(relay.ENDING) or b"").decode()

    def close(self) -> None:
        if self._alone:
            self._container.close()
        elif not self._closed:
            self._container.tell(relay.CLOSE, self._number)
        self._closed = True

    def _ask(self, letter: bytes, body: bytes = b"") -> bytes | None:
        self._container.tell(letter, self._number, body)
        return self._container.hear()
