"""A new exercise's files: the template's, or another exercise's."""

import re
from pathlib import Path

from grader.authoring.writing import Contents, toml
from grader.exercise import BUILTIN, MANIFEST, Exercise, read_manifest

TEMPLATE = BUILTIN / "templates" / "plain"


def name_for(folder: Path) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", folder.resolve().name.lower()).strip("-_") or "exercise"


def copy_of(exercise: Exercise, name: str) -> Contents:
    """It stands alone: what the manifest takes from outside the folder is brought in."""
    paths = [path.relative_to(exercise.folder) for path in sorted(exercise.folder.rglob("*")) if path.is_file()]
    files: dict[str, str | bytes] = {
        path.as_posix(): (exercise.folder / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    }
    manifest = read_manifest(exercise.folder) | {"name": name}
    if any(
        not (exercise.folder / path).resolve().is_relative_to(exercise.folder) for path in exercise.manifest.reference
    ):
        del manifest["reference"]
        files |= {f"reference/{file}": text for file, text in exercise.reference.items()}
    if exercise.data:
        manifest["data"] = list(exercise.data)
    return files | exercise.data | {MANIFEST: toml(manifest)}
