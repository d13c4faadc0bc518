"""The host's half of the start-up test. The child's half is `guest/proof.py`."""

from collections.abc import Collection

from grader.errors import SandboxError
from grader.sandbox.base import Child, Unavailable
from grader.sandbox.channel import Channel, Stopped
from grader.sandbox.guest import wire


def prove_confined(child: Child, secret: str, memory_mb: int, harmless: Collection[str] = ()) -> tuple[str, ...]:
    """What the child was refused. `secret` is a file that it could read if it were not confined."""
    try:
        worked = Channel(child).ask(wire.PROVE, {"secret": secret, "memory_mb": memory_mb}, limit_s=10)
    except Stopped as stop:
        raise SandboxError(f"The sandbox's start-up test {stop.reason}. Run `grader doctor`.") from None
    finally:
        child.close()
    assert isinstance(worked, dict)
    allowed, *forbidden = (attempt for attempt in worked if attempt not in harmless)
    if not worked[allowed]:
        raise Unavailable(f"Confined code cannot {allowed}. Install Python on a local disk, readable by this user.")
    if leaks := [attempt for attempt in forbidden if worked[attempt]]:
        raise Unavailable(
            f"Confined code could still {', '.join(leaks)}. "
            "Install the grader outside Python's standard library, on a kernel that enforces its guards."
        )
    return tuple(forbidden)
