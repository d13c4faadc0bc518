"""Read an exercise's folder, and refuse an author's mistake before any learner meets it."""

import ast
import hashlib
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from grader.errors import ExerciseError
from grader.exercise import MANIFEST, read_manifest
from grader.exercise.authoring import Check, Drawing, Mistake
from grader.exercise.manifest import Manifest
from grader.submission import Wanted

LOADING = "loading"
"""The group that every exercise has, and the ids of its two checks."""
LOADS, DEFINES = "loads", "defines"


@dataclass(frozen=True, eq=False)
class Exercise:
    folder: Path
    manifest: Manifest
    sha256: str
    reference: dict[str, str]
    """The model solution's text, by the name that a learner's file has."""
    probes_text: str
    probes: ast.Module
    data: dict[str, bytes]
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
        return _text(path) if path.exists() else f"# {self.title}\n"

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
def authors_code(path: Path, where: str = "") -> Iterator[None]:
    """Whatever the exercise's own code raises is its author's to fix, and never a learner's failure."""
    try:
        yield
    except ExerciseError:
        raise
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = ", ".join(filter(None, [str(path), lines and f"line {lines[-1]}", where]))  # type: ignore[list-item]
        raise ExerciseError(f"{place}: {type(error).__name__}: {error}") from error


def load(folder: Path) -> Exercise:
    manifest = _manifest(folder)
    if len(manifest.reference) != len(manifest.files):
        raise ExerciseError(f"{folder / MANIFEST}: give `reference` one path for each of `files`.")
    reference = {name: _text(folder / path) for name, path in zip(manifest.files, manifest.reference, strict=True)}
    starters = {name: _text(path) for name in manifest.files if (path := folder / "starter" / name).exists()}
    data = {name: _bytes(folder / name) for name in manifest.data}
    code = {name: _text(folder / name) for name in ("probes.py", "rubric.py")}
    code["mistakes.py"] = _text(folder / "mistakes.py") if (folder / "mistakes.py").exists() else ""
    with authors_code(folder / "probes.py"):
        probes = ast.parse(code["probes.py"], "probes.py")
    rubric = _run(folder / "rubric.py", code["rubric.py"]).values()
    mistakes = _run(folder / "mistakes.py", code["mistakes.py"]).items()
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
        wanted=Wanted(manifest.files, manifest.names, starters),
    )
    for file, problem in _problems(exercise):
        raise ExerciseError(f"{folder / file}: {problem}")
    return exercise


def _manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate(read_manifest(folder))
    except ValidationError as error:
        problems = "; ".join(f"`{'.'.join(map(str, found['loc']))}`: {found['msg']}" for found in error.errors())
        raise ExerciseError(f"{folder / MANIFEST}: {problems}.") from None


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ExerciseError(f"{path}: {error.strerror}. The exercise needs this file.") from None


def _text(path: Path) -> str:
    with authors_code(path):
        return _bytes(path).decode("utf-8-sig").replace("\r\n", "\n")


def _run(path: Path, text: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": path.stem, "__file__": str(path)}
    with authors_code(path):
        exec(compile(text, str(path), "exec"), names)
    return names


def _problems(exercise: Exercise) -> Iterator[tuple[str, str]]:
    manifest = exercise.manifest
    for check in exercise.checks:
        for problem in _check_problems(exercise, check):
            yield "rubric.py", f"check {check.id}: {problem}"
    for group in manifest.groups:
        if group == LOADING:
            yield MANIFEST, "the group `loading` is built in; remove it, and set `loading_points`."
        if not any(check.group == group for check in exercise.checks):
            yield MANIFEST, f"the group `{group}` has no check; write one in rubric.py, or remove the group."
    if not manifest.groups:
        yield MANIFEST, "list at least one group under [groups]."
    if exercise.pass_mark > exercise.max_score:
        yield MANIFEST, f"`pass_mark` is in points; lower it to {exercise.max_score:g} or less."
    if any(check.hidden for drawing in exercise.drawings for check in drawing.checks):
        yield "rubric.py", "a figure would show a hidden check; draw it from a visible one."
    for name, mistake in exercise.mistakes.items():
        if not any(check.about == mistake.about for check in exercise.checks):
            yield (
                "mistakes.py",
                f"mistake {name}: no check has about={mistake.about!r}; use the same name in both.",
            )
        if not mistake.variants or not all(map(exercise.edited_reference, mistake.variants)):
            yield (
                "mistakes.py",
                f"mistake {name}: each variant must replace text that occurs once in the reference.",
            )


def _check_problems(exercise: Exercise, check: Check) -> Iterator[str]:
    if not check.title:
        yield "give it a docstring, which is its title."
    if check.id in (LOADS, DEFINES):
        yield "that name is a built-in check's; choose another."
    if check.probe not in exercise.probe_functions:
        yield f"probes.py has no function {check.probe!r}; name one, in quotes."
    if check.group is not None and check.group not in exercise.manifest.groups:
        yield f"add its group {check.group!r} to [groups] in {MANIFEST}."
    if check.group is not None and not (isinstance(check.points, int | float) and 0 < check.points < 1e6):
        yield "give it more than 0 points, or make it @advice."
    if not check.depends_on <= set(exercise.checks):
        yield "it needs a check whose name a later one has taken; rename one of the two."
    if not check.hidden and any(other.hidden for other in check.depends_on):
        yield "a visible check cannot need a hidden one; hide both, or neither."
