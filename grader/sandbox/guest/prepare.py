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
        _warm_numpy()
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


def _warm_numpy() -> None:
    """Do once what NumPy puts off until first use, or every child would."""
    import numpy as np

    rows = np.random.default_rng(0).normal(0, 1, (3, 2))
    for dtype in (float, int, bool):
        values = np.stack([rows[:, 0] >= 0, rows[:, 1] > 0], axis=-1).astype(dtype)
        results = (
            np.dot(values, rows[0]) + values @ rows.T @ rows[:, 0],
            np.where(values, 1, 0),
            np.exp(-rows),
        )
        str((results, rows.mean(), rows.std(), np.abs(rows).max(), 1 / (1 + 0.5 * values - 0.1)))
