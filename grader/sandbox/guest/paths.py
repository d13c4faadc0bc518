"""What a child may read: the standard library, the exercise's packages, and the libraries that they link."""

import os
import sys

_THIRD_PARTY = ("site-packages", "dist-packages")
STANDARD_LIBRARY = os.path.dirname(os.__file__)


def _entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def readable(packages: list[str]) -> list[str]:
    """Never a whole site-packages: an installed grader keeps its references there."""
    paths = ["/etc/ld.so.cache", "/dev/urandom", os.devnull]
    for folder in {STANDARD_LIBRARY, *(entry for entry in sys.path if entry.endswith("lib-dynload"))}:
        names = _entries(folder)
        if any(name in _THIRD_PARTY for name in names):
            paths += [f"{folder}/{name}" for name in names if name not in _THIRD_PARTY]
        else:
            paths.append(folder)
    for package in packages:
        module = sys.modules[package]
        for path in getattr(module, "__path__", None) or [module.__file__ or ""]:
            paths += [path, f"{path}.libs"]
    return paths + _shared_libraries()


def _shared_libraries() -> list[str]:
    """Modules such as `ssl` and `sqlite3` load theirs when they are first imported."""
    with open("/proc/self/maps") as maps:
        system = {os.path.dirname(line.split()[-1]) for line in maps if "/libc." in line or "/ld-" in line}
    paths = []
    for folder in {*system, f"{sys.base_prefix}/lib"}:
        if folder.endswith("-linux-gnu"):
            paths.append(folder)
        else:
            # Such a folder holds more than libraries: a Python's site-packages, for one.
            paths += [f"{folder}/{name}" for name in _entries(folder) if ".so." in name or name.endswith(".so")]
    return [path for path in paths if path.endswith("-linux-gnu") or not os.path.islink(path)]
