"""The host's side of the sandboxes. `guest/` is all that runs inside one."""

import sys

from grader.errors import SandboxError
from grader.sandbox.base import Child, Facts, Needs, Sandbox

__all__ = ["Child", "Facts", "Needs", "Sandbox", "open_sandbox"]


def open_sandbox(kind: str, needs: Needs) -> Sandbox:
    """Start a sandbox without waiting for it, so that the host's own imports overlap the guest's."""
    if kind not in ("auto", "native") or sys.platform != "linux":
        raise SandboxError(f"The {kind} sandbox is not available here.")
    from grader.sandbox.native import NativeSandbox

    return NativeSandbox(needs)
