"""The command and the environment that start the guest under this Python."""

import importlib.util
import os
import sys

from grader.sandbox.base import Unavailable

ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    # The list of users cannot be read, so `Path.home` and `getpass.getuser` need these.
    "HOME": "/",
    "USER": "learner",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    # Or each child would look up the same C functions anew.
    "LD_BIND_NOW": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
# All that is taken from the host's: what Python needs to start, and what picks a processor's BLAS kernels.
_PASSED_ON = ("LD_LIBRARY_PATH", "SYSTEMROOT", "TMPDIR", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def environment() -> dict[str, str]:
    return ENVIRONMENT | {name: os.environ[name] for name in _PASSED_ON if name in os.environ}


def package_folders(packages: tuple[str, ...]) -> list[str]:
    """Where the host would import them from. The guest starts without site-packages."""
    folders = []
    for package in packages:
        spec = importlib.util.find_spec(package)
        if spec is None:
            raise Unavailable(f"The exercise needs {package}. Install it in the grader's own Python environment.")
        folders.append(os.path.dirname(next(iter(spec.submodule_search_locations or [spec.origin or ""]))))
    return folders


def command(module: str, *arguments: object) -> list[str]:
    """Calls `main(*arguments)` in a module of the guest, which is imported apart from `grader`."""
    here = os.path.dirname(__file__)
    code = f"import sys; sys.path.append({here!r}); import guest.{module} as m; sys.path.pop(); m.main(*{arguments!r})"
    return [sys.executable, "-S", "-P", "-c", code]
