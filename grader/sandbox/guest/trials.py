"""Put an edit into the running program, and take it out again."""

import ast
import gc
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType

from .edits import Source
from .loader import Program, module_name
from .recompile import compile_function
from .statements import Statement
from .suspects import Function

Test = Callable[[ModuleType], bool]


class Workshop:
    def __init__(self, program: Program, module: ModuleType) -> None:
        self._program, self._module = program, module
        self._sources: dict[str, Source] = {}
        self._live: dict[Function, list[FunctionType]] = {}

    def source(self, file: str) -> Source:
        if file not in self._sources:
            self._sources[file] = Source(self._program.texts[file])
        return self._sources[file]

    def passes(self, top: Statement, function: Function | None, node: ast.AST, text: str, test: Test) -> bool:
        """Whether the test passes with this text in place of the node, which is in the function's body if given."""
        try:
            return self._swapped(function, node, text, test) if function else self._reloaded(top, node, text, test)
        except (SyntaxError, ValueError, MemoryError):
            return False

    def _swapped(self, function: Function, node: ast.AST, text: str, test: Test) -> bool:
        """Compiling one function takes a fraction of the time of its class."""
        file, definition = function.top.file, function.node
        edited = self.source(file).edited(node, text, definition.lineno, definition.end_lineno)
        code = compile_function(edited, file, function.name)
        if function not in self._live:
            self._live[function] = [user for user in gc.get_referrers(function.code) if type(user) is FunctionType]
        try:
            for live in self._live[function]:
                live.__code__ = code
            return test(self._module)
        finally:
            for live in self._live[function]:
                live.__code__ = function.code

    def _reloaded(self, top: Statement, node: ast.AST, text: str, test: Test) -> bool:
        """A default, a constant or a lambda takes effect only when the definitions are run again."""
        program, original = self._program, top.code
        first = min(inner.lineno for inner in [top.node, *getattr(top.node, "decorator_list", ())])
        edited = self.source(top.file).edited(node, text, first, top.node.end_lineno)
        modules = {name: sys.modules[name] for name in map(module_name, program.texts) if name in sys.modules}
        top.code = compile(edited, top.file, "exec", dont_inherit=True)
        only_needed, program.only_needed = program.only_needed, True
        try:
            return test(program.load())
        finally:
            top.code, program.only_needed = original, only_needed
            sys.modules.update(modules)
