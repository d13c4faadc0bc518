"""What grading needs of any sandbox."""

import signal
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from grader.errors import SandboxError

DEFAULT_MEMORY_MB = 512
# A child cannot send signals, so any other that ends it came from outside, and is not the learner's fault.
_OWN_SIGNALS = {"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT", "SIGTRAP", "SIGSYS"}
_OWN_SIGNALS |= {"SIGALRM", "SIGVTALRM", "SIGPROF"}


class Unavailable(SandboxError):
    """This machine cannot give that sandbox, so a second try would not help. The message has the fix."""


def ending_of(exit_code: int) -> str:
    """What `Child.ending` gives for a process's exit code."""
    if exit_code >= 0:
        return ""
    name = next((known.name for known in signal.Signals if known == -exit_code), f"signal {-exit_code}")
    if name not in _OWN_SIGNALS:
        raise SandboxError(f"Something outside the sandbox ended its process ({name}). Is memory short? Try again.")
    return name


class Needs(NamedTuple):
    """What an exercise needs of a sandbox."""

    packages: tuple[str, ...]
    memory_mb: int
    numpy: str | None = None
    """The minor version for an environment that we build."""

    @classmethod
    def of(cls, manifest: dict[str, Any]) -> "Needs":
        memory_mb = manifest.get("limits", {}).get("memory_mb", DEFAULT_MEMORY_MB)
        return cls(tuple(manifest.get("packages", ())), int(memory_mb), manifest.get("numpy"))

    def requirements(self) -> list[str]:
        """For pip. A package that is installed here shows the name of its distribution: sklearn is scikit-learn."""
        from importlib.metadata import packages_distributions

        known = packages_distributions()
        names = [known.get(package, [package])[0] for package in self.packages]
        return [f"numpy=={self.numpy}.*" if name == "numpy" and self.numpy else name for name in names]


class Facts(NamedTuple):
    """What a proved sandbox is. Reports record it."""

    name: str
    protections: tuple[str, ...]
    versions: dict[str, str]
    bytecode: bytes
    """The magic number of its Python's compiled code."""
    refused: tuple[str, ...] = ()
    """What the start-up test tried in vain."""


class Child(ABC):
    """One process for one run. Each method raises SandboxError for a failure that is not the child's doing."""

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Never blocks: a child that has stopped reading must not stop the host."""

    @abstractmethod
    def receive(self, timeout_s: float) -> bytes | None:
        """Some bytes; None if there are none yet; no bytes once the child has ended."""

    @abstractmethod
    def charged_s(self) -> float:
        """The time that it has spent running or asleep. Only differences count."""

    @abstractmethod
    def ending(self) -> str:
        """After its end: a signal's name if it crashed, or "" if it left."""

    @abstractmethod
    def close(self) -> None: ...


class Sandbox(ABC):
    """Creating one starts it and does not wait. Several of its children may be alive at once."""

    @abstractmethod
    def prove(self) -> Facts:
        """Show that it confines, or raise SandboxError with the fix. Called once, before any `spawn`."""

    @abstractmethod
    def spawn(self, opening: bytes = b"") -> Child:
        """A fresh child that has run nobody's code, and has been sent `opening`.

        An opening is requests that get no reply, and that other learners' children may get too. Close a child that
        had one before asking for another.
        """

    @abstractmethod
    def close(self) -> None: ...
