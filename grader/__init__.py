"""Grade a learner's Python in a sandbox.

Each public name is imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from grader.exercise.authoring import advice, array, case, check, figure, mistake
    from grader.grading import Grader, grade
    from grader.report import Boundary, Figure, Point, Report, Series

__all__ = [
    "Boundary",
    "Figure",
    "Grader",
    "Point",
    "Report",
    "Series",
    "advice",
    "array",
    "case",
    "check",
    "figure",
    "grade",
    "mistake",
]


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in ("grading", "report", "exercise.authoring"):
            if name in (names := vars(import_module(f"grader.{home}"))):
                return names[name]
    raise AttributeError(f"module 'grader' has no attribute {name!r}")
