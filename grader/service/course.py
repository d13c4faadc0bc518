"""What the server and each worker hold open: the database, its queue, and the installed exercises."""

from collections.abc import Sequence
from typing import NamedTuple

from grader import __version__
from grader.errors import ExerciseError
from grader.exercise import Exercise, builtin_names, load_exercise
from grader.service.database import Database
from grader.service.jobs import Jobs


class Course(NamedTuple):
    database: Database
    jobs: Jobs
    exercises: dict[str, Exercise]
    url: str
    """Where browsers reach the server, with no slash at the end."""


def install(folders: Sequence[str]) -> dict[str, Exercise]:
    """By name, the exercises in `folders` and then the built-in ones that they do not replace."""
    exercises: dict[str, Exercise] = {}
    for exercise in map(load_exercise, folders):
        if exercises.setdefault(exercise.name, exercise).sha256 != exercise.sha256:
            raise ExerciseError(f"Two different exercises are named {exercise.name}. Rename one.")
    return exercises | {name: load_exercise(name) for name in builtin_names() if name not in exercises}


def edition(exercises: dict[str, Exercise]) -> dict[str, str]:
    """What two processes must agree on for a file to get the same score from both."""
    return {"grader itself": __version__} | {name: exercise.sha256 for name, exercise in exercises.items()}
