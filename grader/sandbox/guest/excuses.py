"""Which failures of top-level statements are the grader's doing, or only follow from an earlier one."""

import ast
import errno
import os
import re
from bisect import bisect_left
from types import FunctionType, ModuleType
from typing import Any

from .names import bound_by, changed_by, free_in, globals_read_by, reachable
from .statements import Statement
from .surroundings import Surroundings, Unavailable

# How threads, SQLite, `tempfile`, `locale` and `ndarray.tofile` word a refusal, or a file that is only in memory.
_REFUSED = re.compile("can't start new thread|unable to open database|temporary directory|unsupported locale|^fileno$")
_OF_STATE = (AssertionError, LookupError, ValueError, ArithmeticError, RuntimeError)
"""What sound code raises when a list is still empty, a model untrained or a thread not started."""


class Excuses:
    def __init__(self, surroundings: Surroundings) -> None:
        # A notebook has these without an import.
        self.unset = {"display", "get_ipython", "_"}
        """The names that an unfinished statement should have set."""
        self._half_changed: set[str] = set()
        self._surroundings = surroundings
        self._any_unfinished = self._any_excused = False

    def finished(self, statement: Statement) -> None:
        if self._any_unfinished:
            bound = set(bound_by(statement.node))
            self.unset -= bound
            self._half_changed -= bound

    def unfinished(self, statement: Statement) -> None:
        self._any_unfinished = True
        self.unset.update(bound_by(statement.node))

    def excuse(self, statement: Statement, error: BaseException, file: list[Statement], names: dict[str, Any]) -> bool:
        """Whether this failure is free. `file` is all of its file's statements, and `names` their module's."""
        used = reachable(free_in(statement.node), lambda name: _read_by_function(name, names))
        is_free = (
            self._is_the_sandboxes(error)
            or not self.unset.isdisjoint(used)
            or (isinstance(error, NameError) and (error.name in self.unset or self._imports_all_of_ignored(file)))
            or (isinstance(error, _OF_STATE) and not self._half_changed.isdisjoint(used))
        )
        self.unfinished(statement)
        if is_free:
            # A loop that trains and plots has stopped at its first plot.
            self._any_excused = True
            changed = _changed(statement, used, file, names)
            self._half_changed.update(name for name in changed if not isinstance(names.get(name), ModuleType))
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


def _read_by_function(name: str, names: dict[str, Any]) -> set[str]:
    """The globals that it reads, if it is one of the module's own functions."""
    return globals_read_by(names[name].__code__) & names.keys() if _is_own(names.get(name), names) else set()


def _is_own(value: object, names: dict[str, Any]) -> bool:
    return type(value) is FunctionType and value.__globals__ is names


def _changed(statement: Statement, used: set[str], file: list[Statement], names: dict[str, Any]) -> set[str]:
    """What it may change, by itself or through the functions that it uses."""
    changed = set(changed_by(statement.node))
    for start in (names[name].__code__.co_firstlineno for name in used if _is_own(names.get(name), names)):
        function = file[min(bisect_left(file, start, key=lambda other: other.line), len(file) - 1)].node
        if isinstance(function, ast.FunctionDef):
            changed |= (its := set(changed_by(function))) & used
            if any(parameter.arg in its for parameter in function.args.args):
                changed |= free_in(statement.node)
    return changed
