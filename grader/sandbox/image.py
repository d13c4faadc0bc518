"""The sandbox's image: a stock Python, the exercise's packages and the guest. It holds no exercise and no reference.

The host fetches the wheels, with its own pip settings, so the build needs neither a network nor pip in the base.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from docker import APIClient
from docker.errors import APIError, ImageNotFound

from grader.errors import SandboxError
from grader.sandbox.base import Needs, Unavailable
from grader.sandbox.engine import LABEL

BASE_VARIABLE = "GRADER_DOCKER_BASE"
DEFAULT_BASE = f"python:3.{sys.version_info.minor}-slim"
"""The host's own version, so that the same syntax is valid in every sandbox."""
_CODE = ["errors.py", *(f"sandbox/{name}.py" for name in ("base", "channel", "launch", "native", "proof", "relay"))]
# The root is read-only, and stock images come without compiled modules, so all is compiled here.
_DOCKERFILE = """\
FROM {base}
LABEL {label}=1
USER 0
COPY opt /opt
RUN ["python3", "-c", "import compileall, os, re; \
[compileall.compile_dir(folder, rx=re.compile('/tests?/'), quiet=2, workers=0) \
for folder in (os.path.dirname(os.__file__), '/opt/packages', '/opt/code')]"]
ENV PYTHONPATH=/opt/code:/opt/packages
USER 65534:65534
WORKDIR /
ENTRYPOINT ["python3", "-S", "-m", "grader.sandbox.relay"]
CMD []
"""
_DESCRIBE = "import os, platform, sys; print(sys.version_info[1], os.uname().machine, *platform.libc_ver())"


def image_for(engine: APIClient, needs: Needs) -> str:
    """Its name, which is a hash of all that it holds. It is built if the engine lacks it."""
    base_name = os.environ.get(BASE_VARIABLE) or DEFAULT_BASE
    code = _code()

    def name_on(base: str) -> str:
        holds = ascii([_DOCKERFILE, base, needs.packages, needs.numpy, code])
        return f"grader-sandbox:{hashlib.sha256(holds.encode()).hexdigest()[:16]}"

    if _id_of(engine, name := name_on(_id_of(engine, base_name))):
        return name
    from filelock import FileLock

    # A batch's workers all come here at once. One builds, and the others find it done.
    user = os.getuid() if sys.platform != "win32" else 0
    with FileLock(Path(tempfile.gettempdir(), f"grader-image-{user}.lock")):
        base = _id_of(engine, base_name) or _pull(engine, base_name)
        if not _id_of(engine, name := name_on(base)):
            _build(engine, name, base, needs, code)
    return name


def _build(engine: APIClient, name: str, base: str, needs: Needs, code: dict[str, bytes]) -> None:
    _say(f"Building the Docker image {name}. This is done once.")
    with tempfile.TemporaryDirectory(prefix="grader-") as context:
        _install(needs.requirements(), _pip_options(engine, base), Path(context, "opt/packages"))
        for path, content in {**code, "Dockerfile": _DOCKERFILE.format(base=base, label=LABEL).encode()}.items():
            Path(context, path).parent.mkdir(parents=True, exist_ok=True)
            Path(context, path).write_bytes(content)
        # The container's user must read them, whatever the umask here.
        for entry in Path(context).rglob("*"):
            entry.chmod(0o755)
        _follow(engine.build(context, tag=name, rm=True, forcerm=True, network_mode="none", decode=True))


def _code() -> dict[str, bytes]:
    package = Path(__file__).parent.parent
    files = [*(package / name for name in _CODE), *sorted(package.glob("sandbox/guest/*.py"))]
    return {f"opt/code/grader/{file.relative_to(package).as_posix()}": file.read_bytes() for file in files}


def _pull(engine: APIClient, name: str) -> str:
    _say(f"Pulling {name}.")
    try:
        _follow(engine.pull(name, stream=True, decode=True))
    except (APIError, SandboxError) as error:
        raise Unavailable(
            f"The base image {name} cannot be pulled ({getattr(error, 'explanation', error)}). "
            f"Check the network, or set {BASE_VARIABLE} to an image that has Python 3.11 or later."
        ) from None
    return _id_of(engine, name)


def _id_of(engine: APIClient, name: str) -> str:
    with suppress(ImageNotFound):
        return str(engine.inspect_image(name)["Id"])  # type: ignore[no-untyped-call]
    return ""


def _pip_options(engine: APIClient, base: str) -> list[str]:
    """Those that choose wheels for the base's Python, processor and C library, which may not be the host's."""
    container = engine.create_container(
        base,
        entrypoint=["python3", "-c", _DESCRIBE],
        labels=[LABEL],
        host_config=engine.create_host_config(auto_remove=True, network_mode="none"),
    )
    said = engine.attach(container["Id"], stream=True, stderr=False)
    try:
        engine.start(container["Id"])
        minor, machine, *library = b"".join(said).decode().split()
    except (APIError, ValueError):
        minor = "0"
    if int(minor) < 11:
        raise Unavailable(f"The base image has no python3 of 3.11 or later. Set {BASE_VARIABLE} to one that has.")
    systems = ["musllinux_1_2", "musllinux_1_1"]
    if library[:1] == ["glibc"]:
        systems = [*(f"manylinux_2_{age}" for age in range(int(library[1].split(".")[1]), 16, -1)), "manylinux2014"]
    return [f"--python-version=3.{minor}", *(f"--platform={system}_{machine}" for system in systems)]


def _install(requirements: list[str], options: list[str], folder: Path) -> None:
    folder.mkdir(parents=True)
    if requirements:
        _say(f"  Fetching {', '.join(requirements)}")
        # -P, as the current folder may be a learner's, with a pip.py in it.
        pip = [sys.executable, "-P", "-m", "pip", "install", "--only-binary=:all:", "--no-compile", "--no-input"]
        done = subprocess.run([*pip, "--target", folder, *options, *requirements], capture_output=True)
        if done.returncode:
            lines = done.stderr.decode(errors="replace").strip().splitlines() or [""]
            problem = next((line for line in lines if line.startswith("ERROR")), lines[-1])
            raise Unavailable(
                f"The image's packages cannot be fetched ({problem[:300]}). "
                "Check the network, or set PIP_FIND_LINKS to a folder that holds their Linux wheels."
            )


def _follow(events: Iterable[dict[str, Any]]) -> None:
    for event in events:
        if "error" in event:
            raise SandboxError(f"Docker could not make the image: {event['error']}")
        if event.get("stream", "").startswith("Step"):
            _say(f"  {event['stream'].strip()[:76]}")
        elif event.get("status") == "Pull complete":
            _say(f"  Pulled layer {event['id']}")


def _say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)
