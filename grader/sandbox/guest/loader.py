"""Load a scratch file one top-level statement at a time, so that a failing demo costs no definition."""

import ast
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import wire
from .excuses import Excuses
from .names import bound_by, free_in, globals_read_by, reachable
from .statements import UNPARSABLE, Statement, statements_in
from .surroundings import Absent, Surroundings, Unavailable

SLOW_S = 0.005


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def describe(error: BaseException, files: Collection[str]) -> wire.Raised:
    file, line = "", 0
    trace = error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename in files:
            file, line = trace.tb_frame.f_code.co_filename, trace.tb_lineno or 0
        trace = trace.tb_next
    try:
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename in files:
            message, file, line = error.msg, error.filename or "", error.lineno or 0
    except Exception:
        message = ""
    return wire.Raised([kind.__name__ for kind in type(error).__mro__], message[: wire.MAX_MESSAGE_CHARS], file, line)


class Program:
    """A submission's files, and the import hook through which they find each other."""

    def __init__(self, files: list[Any], names: list[str], surroundings: Surroundings, is_script: bool = False) -> None:
        """A script's main file is compiled and not run: its probes run it."""
        self._is_script = is_script
        self.texts: dict[str, str] = {name: text for name, text, _ in files}
        self.statements: dict[str, list[Statement]] = {}
        self.tell: Callable[[bytes, object], None] = lambda letter, value: None
        self.skip: set[tuple[str, int]] = set()
        self.only_needed = False
        self.slow: set[tuple[str, int]] = set()
        self._cells: dict[str, list[int]] = {name: cells for name, _, cells in files}
        self._files = {module_name(name): name for name in self.texts}
        self._names = names
        self._needed: dict[str, set[str]] = {}
        self._surroundings = surroundings
        self._excuses = Excuses(surroundings)

    def load(self) -> ModuleType:
        """Import the main file afresh. Whatever goes wrong, there is a module to probe."""
        self.forget()
        self.install()
        name, file = next(iter(self._files.items()))
        module = sys.modules[name] = ModuleType(name)
        try:
            self._run(file, module)
        except UNPARSABLE as error:
            self._unparsable(file, error)
        return module

    def reload(self, file: str, text: bytes) -> ModuleType:
        """Load again with one file changed, and without the slow demos."""
        self.texts[file] = text.decode()
        del self.statements[file]
        self.skip |= self.slow
        return self.load()

    def install(self) -> None:
        sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if not isinstance(finder, Program))]

    def forget(self) -> None:
        for name in self._files:
            sys.modules.pop(name, None)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_package = any(file.startswith(name.replace(".", "/") + "/") for file in self.texts)
        if is_package or name in self._files:
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Take Python's ordinary module."""

    def exec_module(self, module: ModuleType) -> None:
        if file := self._files.get(module.__name__):
            self._run(file, module)

    def parsed(self, file: str) -> list[Statement]:
        if file not in self.statements:
            statements: list[Statement] = []
            for first, text in self._chunks(file):
                try:
                    statements += statements_in(file, text, first)
                except UNPARSABLE as error:
                    if not self._cells[file]:
                        raise
                    self._unparsable(file, error)
            for number, statement in enumerate(statements):
                statement.number = number
            self.statements[file] = statements
        return self.statements[file]

    def _chunks(self, file: str) -> list[tuple[int, str]]:
        """A notebook's cells stand alone, as they do in Jupyter. A plain file is one chunk."""
        if not (starts := self._cells[file]):
            return [(1, self.texts[file])]
        lines = self.texts[file].split("\n")
        ends = [*starts[1:], len(lines) + 1]
        return [(start, "\n".join(lines[start - 1 : end - 1])) for start, end in zip(starts, ends, strict=True)]

    def _unparsable(self, file: str, error: Exception) -> None:
        raised = describe(error, self.texts)
        if not isinstance(error, SyntaxError):
            raised.kinds.insert(0, "SyntaxError")
        self.tell(wire.FAULT, [file, raised.line, raised])

    def _run(self, file: str, module: ModuleType) -> None:
        self.tell(wire.AT, [file, -1, 0])
        module.__file__ = file
        self._surroundings.disk[file] = self.texts[file].encode(errors="replace")
        clock_s = time.process_time() + self._surroundings.slept_s
        statements = self.parsed(file)
        for statement in [] if self._is_script and file == next(iter(self.texts)) else statements:
            key = file, statement.number
            if key in self.skip or (self.only_needed and not self.is_needed(statement)):
                self._excuses.unfinished(statement)
                continue
            self.tell(wire.AT, [*key, statement.line])
            try:
                exec(statement.code, vars(module))
            except MemoryError:
                raise
            except BaseException as error:
                self._failed(statement, error, vars(module))
            else:
                self._excuses.finished(statement)
            before_s, clock_s = clock_s, time.process_time() + self._surroundings.slept_s
            if clock_s - before_s > SLOW_S and not self.is_needed(statement):
                self.slow.add(key)
                self.tell(wire.SLOW, list(key))

    def _failed(self, statement: Statement, error: BaseException, names: dict[str, Any]) -> None:
        if self._define_anyway(statement, error, names):
            return
        if not self._excuses.excuse(statement, error, self.statements[statement.file], names):
            trace = error.__traceback__.tb_next if error.__traceback__ else None
            line = (trace and trace.tb_lineno) or statement.line
            self.tell(wire.FAULT, [statement.file, line, describe(error, self.texts)])

    def _define_anyway(self, statement: Statement, error: BaseException, names: dict[str, Any]) -> bool:
        """An annotation, a default or a colour map that needs an absent package must not cost a whole class."""
        lacking = (self._excuses.unset & free_in(statement.node)).difference(names, bound_by(statement.node))
        is_for_lack = isinstance(error, Unavailable) or (isinstance(error, NameError) and error.name in lacking)
        if not is_for_lack or not self.is_needed(statement):
            return False
        before = dict(names)
        with suppress(Exception), self._surroundings.standing_in(lacking, names):
            exec(statement.code, names)
            if not any(isinstance(names.get(name), Absent) for name in bound_by(statement.node)):
                self._excuses.finished(statement)
                return True
        names.clear()
        names.update(before)
        return False

    def is_needed(self, statement: Statement) -> bool:
        """It is a definition, or it sets a name that the exercise's names depend on."""
        if statement.is_definition:
            return True
        if statement.file not in self._needed:
            self._needed[statement.file] = self._needed_names(statement.file)
        is_loop = isinstance(statement.node, ast.For | ast.While)
        return not is_loop and not self._needed[statement.file].isdisjoint(bound_by(statement.node))

    def _needed_names(self, file: str) -> set[str]:
        reads: dict[str, set[str]] = {}
        for statement in self.statements[file]:
            for name in bound_by(statement.node):
                reads.setdefault(name, set()).update(globals_read_by(statement.code))
        is_main = file == next(iter(self.texts))
        return reachable(self._names if is_main and self._names else reads, lambda name: reads.get(name, ()))
