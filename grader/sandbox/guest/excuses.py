"""Which failures of top-level statements are the grader's doing, or only follow from an earlier one."""

import ast
import errno
import os
import re
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

from .names import bound_by, free_in, globals_read_by
from .statements import Statement
from .surroundings import Surroundings, Unavailable

# How threads, SQLite, `tempfile` and `ndarray.tofile` word a refusal, or a file that is only in memory.
_REFUSED = re.compile(r"can't start new thread|unable to open database file|temporary directory|^fileno$")


class Excuses:
    def __init__(self, surroundings: Surroundings) -> None:
        # A notebook has these without an import.
        self.unsound = {"display", "get_ipython", "_"}
        """The names that an unfinished statement should have set, or may have left half changed."""
        self._surroundings = surroundings
        self._any_unfinished = self._any_excused = False

    def finished(self, statement: Statement) -> None:
        if self._any_unfinished:
            self.unsound.difference_update(bound_by(statement.node))

    def unfinished(self, statement: Statement) -> None:
        self._any_unfinished = True
        self.unsound.update(bound_by(statement.node))

    def excuse(self, statement: Statement, error: BaseException, file: list[Statement], names: dict[str, Any]) -> bool:
        """Whether this failure is free. `file` is all of its file's statements, and `names` their module's."""
        used = _reached(free_in(statement.node), names)
        is_starred = isinstance(error, NameError) and self._imports_all_of_ignored(file)
        is_free = self._is_the_sandboxes(error) or is_starred or not self.unsound.isdisjoint(used)
        is_free |= isinstance(error, NameError) and error.name in self.unsound
        self.unfinished(statement)
        if is_free:
            # A loop that trains and plots has stopped at its first plot.
            self._any_excused = True
            self.unsound.update(name for name in used & names.keys() if _holds_data(names[name]))
        return is_free

    def _is_the_sandboxes(self, error: BaseException) -> bool:
        if isinstance(error, FileNotFoundError) and (self._any_excused or self._surroundings.wrote):
            return True
        if isinstance(error, OSError) and error.errno:
            is_listing = error.errno == errno.EACCES and str(error.filename) in (os.curdir, os.getcwd(), "None")
            if is_listing or error.errno in (errno.EROFS, errno.EPERM):
                return True
        said = error.args[-1] if error.args else ""
        return isinstance(error, Unavailable) or (type(said) is str and bool(_REFUSED.search(said)))

    def _imports_all_of_ignored(self, file: list[Statement]) -> bool:
        return any(
            isinstance(other.node, ast.ImportFrom)
            and other.node.names[0].name == "*"
            and (other.node.module or "").partition(".")[0] in self._surroundings.ignored_imports
            for other in file
        )


def _reached(start: Iterable[str], names: dict[str, Any]) -> set[str]:
    """These names, and the globals that the module's own functions among them read."""
    found: set[str] = set()
    waiting = list(start)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            if type(value := names.get(name)) is FunctionType and value.__globals__ is names:
                waiting += globals_read_by(value.__code__) & names.keys()
    return found


def _holds_data(value: object) -> bool:
    return not isinstance(value, ModuleType | type | FunctionType | str | int | float)
