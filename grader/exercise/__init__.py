"""Exercises: finding and loading them. This module is light, as a sandbox is started before an exercise loads."""

import tomllib
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.errors import ExerciseError, UnknownExercise

if TYPE_CHECKING:
    from grader.exercise.loading import Exercise

__all__ = ["Exercise", "builtin_names", "find_folder", "load_exercise", "read_manifest"]

MANIFEST = "exercise.toml"
_PACKAGE = Path(__file__).parent.parent
# A wheel carries the exercises inside the package; a checkout keeps them beside it.
BUILTIN = (_PACKAGE / "builtin" if (_PACKAGE / "builtin").is_dir() else _PACKAGE.parent) / "exercises"


def builtin_names() -> list[str]:
    return sorted(path.parent.name for path in BUILTIN.glob(f"*/{MANIFEST}"))


def find_folder(exercise: str | PathLike[str]) -> Path:
    """A built-in name wins over a folder of that name, which a learner could have made. Say `./name` for that."""
    if exercise in builtin_names():
        return BUILTIN / exercise
    if (Path(exercise) / MANIFEST).is_file():
        return Path(exercise).resolve()
    raise UnknownExercise(
        f"There is no exercise {str(exercise)!r}. "
        f"Name a built-in one ({', '.join(builtin_names())}), or a folder that holds {MANIFEST}."
    )


def read_manifest(folder: Path) -> dict[str, Any]:
    """As written, and not yet validated."""
    try:
        return tomllib.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ExerciseError(f"{folder / MANIFEST}: {error}") from None


def load_exercise(exercise: str | PathLike[str]) -> "Exercise":
    from grader.exercise.loading import load

    return load(find_folder(exercise))


def __getattr__(name: str) -> object:
    if name == "Exercise":
        from grader.exercise.loading import Exercise

        return Exercise
    raise AttributeError(f"module 'grader.exercise' has no attribute {name!r}")
