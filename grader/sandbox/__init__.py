"""The host's side of the sandboxes. `guest/` is what runs inside one. docs/trust.md says what each stops."""

import sys
from contextlib import suppress

from grader.sandbox.base import Child, Facts, Needs, Sandbox, Unavailable

__all__ = ["Child", "Facts", "Needs", "Sandbox", "Unavailable", "open_sandbox"]


def open_sandbox(kind: str, needs: Needs) -> Sandbox:
    """Start a sandbox without waiting for it, so that the host's own imports overlap the guest's."""
    match kind:
        case "auto":
            return _Best(needs)
        case "native" if sys.platform == "linux":
            from grader.sandbox.native import NativeSandbox

            return NativeSandbox(needs)
        case "native":
            raise Unavailable("The native sandbox needs Linux. On Windows, WSL 2 is one.")
        case "docker":
            from grader.sandbox.containers import DockerSandbox

            return DockerSandbox(needs)
        case "none":
            from grader.sandbox.unconfined import NoSandbox

            return NoSandbox(needs)
    raise Unavailable(f"There is no sandbox called {kind!r}. Choose auto, native, docker or none.")


class _Best(Sandbox):
    """The first that proves itself. It is never `none`."""

    def __init__(self, needs: Needs) -> None:
        self._needs = needs
        self._sandbox: Sandbox | None = None
        with suppress(Unavailable):
            self._sandbox = open_sandbox("native", needs)

    def prove(self) -> Facts:
        problems = []
        for kind in ("native", "docker"):
            try:
                self._sandbox = self._sandbox or open_sandbox(kind, self._needs)
                return self._sandbox.prove()
            except Unavailable as problem:
                problems.append(f"{kind}: {problem}")
                self.close()
        last_resort = "For code that you trust, such as your own, `--sandbox none` runs it unconfined."
        raise Unavailable("\n".join(["No sandbox works on this machine. Mend either one.", *problems, last_resort]))

    def spawn(self, opening: bytes = b"") -> Child:
        assert self._sandbox
        return self._sandbox.spawn(opening)

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = None
