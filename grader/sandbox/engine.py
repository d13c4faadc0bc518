"""Reaching a Docker engine, and words for each way in which that fails."""

from collections.abc import Iterator
from contextlib import contextmanager

import docker
from docker.errors import DockerException

from grader.errors import SandboxError
from grader.sandbox.base import Unavailable

LABEL = "grader.sandbox"
"""On every container and image that the grader makes. It touches no others."""


def connect() -> docker.APIClient:
    try:
        engine = docker.from_env().api
        system = engine.version()["Os"]
    except (DockerException, OSError) as error:
        if "PermissionError" in repr(error) or "Access is denied" in str(error):
            raise Unavailable(
                "This user may not use Docker's socket. Run `sudo usermod -aG docker $USER` "
                "(on Windows, join the group docker-users), then log in again."
            ) from None
        raise Unavailable(
            "No Docker engine answers. Install Docker (https://docs.docker.com/get-docker/) and start it, "
            "or point DOCKER_HOST at an engine."
        ) from None
    if system != "linux":
        raise Unavailable("Docker is set to run Windows containers. Switch it to Linux containers.")
    return engine


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        problem = getattr(error, "explanation", None) or error
        raise SandboxError(f"Docker failed: {problem}. Check that it is running, and try again.") from None
