"""What a child may read: the standard library, the exercise's packages, and the libraries that they link."""

import os
import sys

_THIRD_PARTY = ("site-packages", "dist-packages")
STANDARD_LIBRARY = os.path.dirname(os.__file__)


def entries(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def modules(package_folders: list[str]) -> list[str]:
    """Never a whole site-packages: an installed grader keeps its references there."""
    paths = []
    for folder in {STANDARD_LIBRARY, *(entry for entry in sys.path if entry.endswith("lib-dynload"))}:
        names = entries(folder)
        if any(name in _THIRD_PARTY for name in names):
            paths += [f"{folder}/{name}" for name in names if name not in _THIRD_PARTY]
        else:
            paths.append(folder)
    # The exercise's packages have been imported, and so have those that they depend on.
    for name, module in sys.modules.items():
        if "." not in name and name != __package__ and (spec := getattr(module, "__spec__", None)):
            for path in spec.submodule_search_locations or [spec.origin or ""]:
                if os.path.dirname(path) in package_folders:
                    paths += [path, f"{path}.libs"]
    return paths


def shared_libraries() -> list[str]:
    """Modules such as `ssl` and `sqlite3` load theirs when they are first imported."""
    with open("/proc/self/maps", "rb") as maps:
        loaded = [line.split(None, 5)[-1] for line in maps if b"/libc." in line or b"/ld-" in line]
    system = {os.path.dirname(os.fsdecode(path)) for path in loaded}
    # Where /lib is not a link to /usr/lib, the C library is in the one and most others are in the other.
    system |= {f"/usr{folder}" for folder in system}
    paths = ["/etc/ld.so.cache"]
    for folder in {*system, f"{sys.base_prefix}/lib"}:
        if folder.endswith("-linux-gnu"):
            paths.append(folder)
        else:
            # Such a folder holds more than libraries: a Python's site-packages, for one.
            paths += [f"{folder}/{name}" for name in entries(folder) if ".so." in name or name.endswith(".so")]
    return paths
