"""Make an interpreter ready for children: import the exercise's packages, then hide all other packages."""

import gc
import importlib
import importlib.util
import random
import sys

from .surroundings import Surroundings

YOUNG_OBJECTS = 10_000
"""Most children make fewer, and so never collect. At Python's own 700 they do so several times."""


def prepare(packages: list[str], package_folders: list[str]) -> tuple[Surroundings, dict[str, object]]:
    """The surroundings, and the facts that the host records: versions, and the bytecode that this Python runs."""
    gc.disable()
    surroundings = Surroundings()
    standard = sys.path[:]
    sys.path += package_folders
    versions = {"python": sys.version.split()[0]}
    for package in packages:
        try:
            versions[package] = str(getattr(importlib.import_module(package), "__version__", "unknown"))
        except Exception as error:
            problem = str(error).strip().rpartition("\n")[2]
            raise ImportError(
                f"The exercise needs {package}, which fails to import ({problem}). Reinstall it."
            ) from None
    if "numpy" in packages:
        from . import seeding

        seeding.install()
    seed_globals()
    sys.path[:] = standard
    sys.dont_write_bytecode = True
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    gc.enable()
    return surroundings, {"versions": versions, "bytecode": importlib.util.MAGIC_NUMBER}


def seed_globals() -> None:
    """So that code which draws from a global generator gets the same report each time."""
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)
