"""Gradescope's autograder zip: two scripts, the grader's own wheel and the exercise."""

import os
import posixpath
import shlex
from importlib.resources import files as resources
from pathlib import Path

from grader.errors import ExerciseError
from grader.exercise import MANIFEST
from grader.exercise.loading import Exercise
from grader.grading.reports import ungraded
from grader.platforms import wheel
from grader.platforms.requirements import requirements
from grader.render import render

_UNFINISHED = (
    "The grader stopped before it finished. This is no fault of your work. "
    "Submit again, and tell your instructor if it happens twice."
)


def pack(exercise: Exercise, destination: Path) -> None:
    folder, files = _exercise_files(exercise, destination)
    for name in ("setup.sh", "run_autograder"):
        script = (resources(__package__) / "templates" / name).read_text(encoding="utf-8")
        files[name] = script.replace("@EXERCISE@", shlex.quote(folder)).encode()
    files["requirements.txt"] = f"./{wheel.NAME}\n{requirements(exercise.manifest)}".encode()
    files["unfinished.json"] = render(ungraded(exercise, "grader_error", _UNFINISHED), "gradescope").encode()
    files[wheel.NAME] = wheel.build()
    destination.write_bytes(wheel.zipped(files))


def _exercise_files(exercise: Exercise, destination: Path) -> tuple[str, dict[str, bytes]]:
    """The exercise's folder in the zip, and its files.

    The folder lies deep enough for the manifest's `../` paths to stay inside, so the manifest is packed as
    it is and the exercise keeps its hash.
    """
    named = [*exercise.manifest.reference, *exercise.manifest.data]
    if absolute := next(filter(os.path.isabs, named), None):
        raise ExerciseError(
            f"{exercise.folder / MANIFEST}: to pack it, give {absolute} as a path from the exercise's folder."
        )
    depth = max(posixpath.normpath(path).split("/").count("..") for path in named)
    folder = "/".join(["exercise", *exercise.folder.parts[len(exercise.folder.parts) - depth :]])
    files = wheel.files_in(exercise.folder, f"{folder}/")
    if (earlier := destination.resolve()).is_relative_to(exercise.folder):
        files.pop(f"{folder}/{earlier.relative_to(exercise.folder).as_posix()}", None)
    return folder, files | {
        posixpath.normpath(f"{folder}/{path}"): (exercise.folder / path).read_bytes() for path in named
    }
