"""Read an exercise's folder, and refuse an author's mistake before any learner meets it."""

import ast
import hashlib
import posixpath
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from grader.errors import ExerciseError
from grader.exercise import MANIFEST, problems, read_manifest
from grader.exercise.authoring import Check, Drawing, Mistake
from grader.exercise.manifest import DEFINES, LOADING, LOADS, Manifest
from grader.submission import Wanted

__all__ = ["DEFINES", "LOADING", "LOADS", "Exercise", "authors_code", "blame", "load", "read_text", "run_file"]


@dataclass(frozen=True, eq=False)
class Exercise:
    folder: Path
    manifest: Manifest
    sha256: str
    reference: dict[str, str]
    """The model solution's text, by the name that a learner's file has. A practice copy has none."""
    probes_text: str
    probes: ast.Module
    data: dict[str, bytes]
    """By the name that learner code opens."""
    checks: tuple[Check, ...]
    """In the rubric's order, advice included."""
    drawings: tuple[Drawing, ...]
    mistakes: dict[str, Mistake]
    wanted: Wanted

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def title(self) -> str:
        return self.manifest.title

    @cached_property
    def handout(self) -> str:
        path = self.folder / "handout.md"
        return read_text(path) if path.exists() else f"# {self.title}\n"

    @property
    def notes(self) -> tuple[str, ...]:
        """What each of its reports says."""
        practice = self.manifest.practice
        if practice and practice.hidden_points:
            return (f"This practice copy leaves out hidden checks, worth {practice.hidden_points:g} more.",)
        return ()

    @cached_property
    def max_score(self) -> float:
        return round(self.manifest.loading_points + sum(check.points for check in self.checks), 6)

    @property
    def pass_mark(self) -> float:
        return self.max_score if self.manifest.pass_mark is None else self.manifest.pass_mark

    @cached_property
    def probe_functions(self) -> dict[str, ast.FunctionDef]:
        return {node.name: node for node in self.probes.body if isinstance(node, ast.FunctionDef)}

    def edited_reference(self, *variants: dict[str, str]) -> dict[str, str] | None:
        """The reference with these edits made, or None if two of them touch the same text."""
        files = self.reference
        for old, new in (edit for variant in variants for edit in variant.items()):
            if sum(text.count(old) for text in files.values()) != 1:
                return None
            files = {name: text.replace(old, new) for name, text in files.items()}
        return files


@contextmanager
def authors_code(path: Path) -> Iterator[None]:
    """Whatever the exercise's own code raises is its author's to fix, and never a learner's failure."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise ExerciseError(blame(path, error)) from error


def blame(path: Path, error: BaseException, *where: str) -> str:
    """An exception, after the last line of that file that it passed."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    message = str(error)
    if isinstance(error, SyntaxError) and not lines:
        lines, message = [error.lineno], error.msg
    elif re.fullmatch(r"\w+\(\) takes 0 positional arguments but 1 was given", message):
        message += "; a check takes `rng`, and case(...) takes its inputs by name"
    place = ", ".join([str(path), *(f"line {line}" for line in lines[-1:]), *where])
    return f"{place}: {type(error).__name__}: {message}"


def load(folder: Path) -> Exercise:
    manifest = _manifest(folder)
    reference = {name: read_text(folder / path) for name, path in zip(manifest.files, manifest.reference, strict=False)}
    starters = {name: read_text(path) for name in manifest.files if (path := folder / "starter" / name).exists()}
    data = {_data_name(path): _bytes(folder / path) for path in manifest.data}
    if len(data) < len(manifest.data):
        raise ExerciseError(f"{folder / MANIFEST}: two files under `data` would have one name; rename one.")
    code = {name: read_text(folder / name) for name in ("probes.py", "rubric.py")}
    code["mistakes.py"] = read_text(folder / "mistakes.py") if (folder / "mistakes.py").exists() else ""
    with authors_code(folder / "probes.py"):
        probes = ast.parse(code["probes.py"], "probes.py")
    rubric = run_file(folder / "rubric.py", code["rubric.py"]).values()
    mistakes = run_file(folder / "mistakes.py", code["mistakes.py"]).items()
    exercise = Exercise(
        folder=folder,
        manifest=manifest,
        sha256=hashlib.sha256(ascii((read_manifest(folder), reference, starters, data, code)).encode()).hexdigest(),
        reference=reference,
        probes_text=code["probes.py"],
        probes=probes,
        data=data,
        checks=tuple(dict.fromkeys(value for value in rubric if isinstance(value, Check))),
        drawings=tuple(value for value in rubric if isinstance(value, Drawing)),
        mistakes={name: value for name, value in mistakes if isinstance(value, Mistake)},
        wanted=Wanted(manifest.files, manifest.names, starters, tuple(name for name in data if name.endswith(".py"))),
    )
    for file, problem in problems.in_exercise(exercise, code):
        raise ExerciseError(f"{folder / file}: {problem}")
    return exercise


def _manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate(read_manifest(folder))
    except ValidationError as error:
        # A list whose only entry is refused is then called too short as well.
        found = {detail["loc"][0]: problems.in_manifest(detail) for detail in reversed(error.errors())}
        raise ExerciseError(f"{folder / MANIFEST}: {' Also, '.join(reversed(found.values()))}") from None
    if manifest.practice:
        return manifest
    if not manifest.reference:
        return manifest.model_copy(update={"reference": tuple(f"reference/{name}" for name in manifest.files)})
    if len(manifest.reference) != len(manifest.files):
        raise ExerciseError(f"{folder / MANIFEST}: give `reference` one path for each of `files`.")
    return manifest


def _data_name(path: str) -> str:
    """A file from outside the exercise's folder goes by its last name."""
    name = posixpath.normpath(path)
    return posixpath.basename(name) if name.startswith(("../", "/")) else name


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ExerciseError(f"{path}: {error.strerror}. The exercise needs this file.") from None


def read_text(path: Path) -> str:
    try:
        return _bytes(path).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise ExerciseError(f"{path}: it is not UTF-8; save it as that.") from None


def run_file(path: Path, text: str) -> dict[str, Any]:
    # Standard output may be carrying a report.
    names: dict[str, Any] = {"__name__": path.stem, "__file__": str(path), "print": partial(print, file=sys.stderr)}
    with authors_code(path):
        exec(compile(text, str(path), "exec"), names)
    return names
