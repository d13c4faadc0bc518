"""What a learner's code finds around it: a capped screen, files in memory, and no plotting.

These keep an ordinary demo from failing. They confine nothing: `confine.py` does that.
"""

import builtins
import io
import os
import site
import sys
import time
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MAX_OUTPUT_BYTES = 2000


class Unavailable(ImportError):
    """Code used a package that the exercise ignores."""


class Absent(ModuleType):
    """An ignored package, or anything in it. It can be named, as annotations and defaults do, but not used."""

    def __init__(self, name: str, surroundings: "Surroundings") -> None:
        super().__init__(name)
        self._surroundings = surroundings

    def __getattr__(self, name: str) -> Any:
        if name == "__path__":
            return []
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        return self

    def __or__(self, other: object) -> Any:
        return self

    def __call__(self, *args: object, **kwargs: object) -> Any:
        if self._surroundings.is_lenient:
            return self
        raise Unavailable(f"{self.__name__.partition('.')[0]} is not available while grading")

    __ror__ = __or__
    __getitem__ = __setitem__ = __iter__ = __call__


class _Screen(io.RawIOBase):
    def __init__(self) -> None:
        self.start = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.start += data[: MAX_OUTPUT_BYTES - len(self.start)]
        return len(data)

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stay open, also when a wrapper that the learner made is collected."""


class _MemoryFile(io.BytesIO):
    def __init__(self, disk: dict[str, bytes], name: str, mode: str) -> None:
        super().__init__(b"" if "w" in mode else disk.get(name, b""))
        self.name, self._disk = name, disk
        if "a" in mode:
            self.seek(0, os.SEEK_END)
        self.flush()

    def flush(self) -> None:
        self._disk[self.name] = self.getvalue()

    def close(self) -> None:
        if not self.closed:
            self.flush()
        super().close()


def _name(path: Any) -> str:
    """One name for a file, however its path is spelt."""
    return os.path.abspath(os.fsdecode(path)).removeprefix(os.path.join(os.getcwd(), "")).replace(os.sep, "/")


class Surroundings:
    """Made once in a process, before packages are imported: NumPy keeps the `open` that it first sees."""

    def __init__(self) -> None:
        self.disk: dict[str, bytes] = {}
        self.ignored_imports: list[str] = []
        self.wrote = self.is_lenient = False
        self.slept_s = 0.0
        self._screen = _Screen()
        self._open, self._stat, self._sleep = open, os.stat, time.sleep
        builtins.open = io.open = self.open
        time.sleep = self.sleep  # type: ignore[assignment]
        os.stat = self.stat
        site.setquit()
        site.sethelper()
        sys.meta_path.insert(0, self)

    def take_streams(self) -> None:
        """From here on nothing reaches the real screen, and there is no input to read."""
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self._screen,
            encoding="utf-8",
            errors="backslashreplace",
            newline="\n",
            write_through=True,
        )
        warnings.simplefilter("ignore")

    @property
    def printed(self) -> str:
        return self._screen.start.decode(errors="replace")

    def open(
        self,
        file: Any,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        closefd: bool = True,
        opener: Any = None,
    ) -> Any:
        if not isinstance(file, int) and opener is None:
            name = _name(file)
            writes = not set(mode).isdisjoint("wax")
            if writes or name in self.disk:
                self.wrote |= writes
                data = _MemoryFile(self.disk, name, mode)
                return data if "b" in mode else io.TextIOWrapper(data, encoding or "utf-8", errors, newline)
        return self._open(file, mode, buffering, encoding, errors, newline, closefd, opener)

    def stat(self, path: Any, **options: Any) -> os.stat_result:
        if self.disk and not isinstance(path, int) and (name := _name(path)) in self.disk:
            return os.stat_result((0o100644, 0, 0, 1, 0, 0, len(self.disk[name]), 0, 0, 0))
        return self._stat(path, **options)

    def sleep(self, seconds: float) -> None:
        self._sleep(seconds)
        self.slept_s += seconds

    @contextmanager
    def standing_in(self, lacking: Collection[str], names: dict[str, Any]) -> Iterator[None]:
        """For a moment these names exist, and what is absent can even be called."""
        names.update({name: Absent(name, self) for name in lacking})
        self.is_lenient = True
        try:
            yield
        finally:
            self.is_lenient = False
            for name in lacking:
                names.pop(name, None)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        ignored = name.partition(".")[0] in self.ignored_imports
        return ModuleSpec(name, self, is_package=True) if ignored else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Absent(spec.name, self)

    def exec_module(self, module: ModuleType) -> None:
        """An absent package has no code."""
