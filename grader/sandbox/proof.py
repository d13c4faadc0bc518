"""The host's half of the start-up test. The child's half is `guest/proof.py`."""

from grader.errors import SandboxError
from grader.sandbox.base import Child
from grader.sandbox.channel import Channel, Stopped
from grader.sandbox.guest import wire


def prove_confined(child: Child, secret: str, memory_mb: int) -> list[str]:
    """What the child was refused. `secret` is a file that it could read if it were not confined."""
    try:
        worked = Channel(child).ask(wire.PROVE, {"secret": secret, "memory_mb": memory_mb}, limit_s=10)
    except Stopped as stop:
        raise SandboxError(f"its start-up test {stop.reason}") from None
    finally:
        child.close()
    assert isinstance(worked, dict)
    allowed, *forbidden = worked
    if not worked[allowed]:
        raise SandboxError(f"confined code cannot {allowed}")
    if leaks := [attempt for attempt in forbidden if worked[attempt]]:
        raise SandboxError(f"confined code could still {', '.join(leaks)}")
    return forbidden
