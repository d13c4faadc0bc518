"""A child's life: answer the host's requests, one line at a time, until it is ended."""

import io
import marshal
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from types import CodeType, ModuleType
from typing import Any, NoReturn

from . import locate, proof, wire
from .loader import Program, describe, module_name
from .outline import outline
from .prepare import seed_globals
from .recompile import Original
from .surroundings import Surroundings
from .watch import watch

Request = tuple[bytes, Any]


def read_request(line: bytes) -> Request:
    """Its letter and its body. Nothing in it is run."""
    letter, text = line[:1], line[1:]
    body = wire.read_inputs(text.decode()) if letter == wire.PLAN else wire.decode(text)
    if letter == wire.SETUP and isinstance(body["probes"], bytes):
        body["probes"] = marshal.loads(body["probes"])
    return letter, body


class Child:
    def __init__(self, write: Callable[[bytes], object], surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        self.probes: dict[str, Any] = {"__name__": "probes"}
        self.names: list[str] = []
        self.program = Program([], [], surroundings)
        self.module = ModuleType("nothing")
        self._write = write
        self._is_script = False
        self._planned: list[tuple[str, list[dict[str, Any]]]] = []
        self._originals: dict[str, Original] = {}
        self._repaired: tuple[str, bytes] | None = None

    def tell(self, letter: bytes, value: object) -> None:
        self._write(wire.encode(letter, value))

    def answer(self, letter: bytes, body: Any) -> None:
        if letter == wire.JOB:
            for probe, cases in self._planned:
                seen = [wire.freeze(self.observe(self.module, probe, inputs)) for inputs in cases]
                self._write(letter + wire.dump(seen).encode() + b"\n")
        elif letter == wire.PLAN:
            self._planned = body
        elif letter == wire.SETUP:
            self._set_up(**body)
        elif letter == wire.LOAD:
            self.tell(letter, self._load(**body))
        elif letter == wire.TRUSTED_LOAD:
            self.tell(letter, self._load_trusted(body))
        elif letter == wire.OUTLINE:
            self.tell(letter, outline(self.program))
        elif letter == wire.FIND:
            self.tell(letter, self._find(body))
        elif letter == wire.WATCH:
            call = partial(self.observe, self.module)
            watch(self.program, call, body, lambda *place: self.tell(wire.AT, list(place)))
            self.tell(letter, None)
        elif letter == wire.PROVE:
            self.tell(letter, proof.attempts(**body))

    def observe(self, module: ModuleType, probe: str, inputs: dict[str, Any]) -> object:
        try:
            return self.probes[probe](module.__file__ if self._is_script else module, **inputs)
        except MemoryError:
            raise
        except BaseException as error:
            return describe(error, self.program.texts)

    def _set_up(
        self,
        probes: str | CodeType,
        names: list[str],
        ignored_imports: list[str],
        data: dict[str, bytes],
        script: bool = False,
    ) -> None:
        self.names, self._is_script = names, script
        self.surroundings.ignored_imports = ignored_imports
        self.surroundings.disk.update(data)
        for file, content in data.items():
            if file.endswith(".py"):
                self._import_whole(file, content)
        exec(probes, self.probes)

    def _load(self, files: list[Any], skip: list[list[Any]], only_needed: bool) -> object:
        program = self.program = Program(files, self.names, self.surroundings, self._is_script)
        program.skip, program.only_needed = {(file, number) for file, number in skip}, only_needed
        quiet, program.tell = program.tell, self.tell
        self.module = program.load()
        program.tell = quiet
        return [self._kinds(), self.surroundings.printed]

    def _load_trusted(self, files: list[Any]) -> object:
        """The exercise's own code: its reference, or a known mistake. One child may take several in turn."""
        self.program.forget()
        seed_globals()
        self.program = Program(files, self.names, self.surroundings)
        self.program.install()
        file, text, _ = files[0]
        try:
            self.module = self._import_whole(file, text.encode(), run=not self._is_script)
        except Exception as error:
            self.module = ModuleType("nothing")
            return describe(error, self.program.texts)
        return self._kinds()

    def _import_whole(self, file: str, content: bytes, run: bool = True) -> ModuleType:
        module = sys.modules[module_name(file)] = ModuleType(module_name(file))
        module.__file__, self.surroundings.disk[file] = file, content
        if file not in self._originals:
            self._originals[file] = Original(file, content)
        code = self._originals[file].variant(content)
        if run:
            exec(code, vars(module))
        return module

    def _find(self, request: dict[str, Any]) -> list[bool] | None:
        """Announces the line. If an edit there repairs the code, says which checks then pass, and keeps the edit."""
        if self._repaired:
            self.module, self._repaired = self.program.reload(*self._repaired), None
        finder = locate.Finder(self.program, self.module, self.observe, request)
        if guess := finder.evidence.guess():
            self.tell(wire.AT, list(guess))
        if (guess and request["explained"] and finder.evidence.is_plain) or not (repair := finder.repair()):
            return None
        self.tell(wire.AT, [repair.file, repair.line])
        self._repaired = repair.file, repair.text
        return repair.healed

    def _kinds(self) -> dict[str, str]:
        found = vars(self.module)
        return {
            name: "callable" if callable(found[name]) else type(found[name]).__name__
            for name in self.names
            if name in found
        }


class _Connection(io.FileIO):
    """Waking the host costs more than a check does. So it sleeps until the bell rings, or until its next tick."""

    _UNHEARD_BYTES = 2**14

    def __init__(self, reading: int, writing: int, bell: int | None) -> None:
        super().__init__(reading)
        self._write_some = os.write  # Learner code may replace it in `os`.
        self._writing, self._bell, self._unheard = writing, bell, 0

    def readinto(self, buffer: Any) -> int:
        """Called only when every request so far has its answer."""
        self._ring()
        return super().readinto(buffer)

    def say(self, data: bytes) -> None:
        """It rings before the pipe can fill."""
        done = 0
        while done < len(data):
            done += (size := self._write_some(self._writing, data[done : done + self._UNHEARD_BYTES]))
            self._unheard += size
            if self._unheard >= self._UNHEARD_BYTES:
                self._ring()

    def _ring(self) -> None:
        if self._unheard and self._bell is not None:
            self._write_some(self._bell, b".")
        self._unheard = 0


def serve(
    hello: bytes,
    surroundings: Surroundings,
    reading: int,
    writing: int,
    bell: int | None = None,
    opening: Iterable[Request] = (),
) -> NoReturn:
    leave, connection = os._exit, _Connection(reading, writing, bell)
    child = Child(connection.say, surroundings)
    try:
        connection.say(hello)
        for request in chain(opening, map(read_request, io.BufferedReader(connection, 2**16))):
            child.answer(*request)
    except MemoryError:
        # What took the memory may still hold it, so a fresh child takes over.
        connection.say(wire.SPENT + b"null\n")
    finally:
        leave(0)
