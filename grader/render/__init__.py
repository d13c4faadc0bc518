"""Outputs. Each is a module with one pure function, `render(report) -> str`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.report import Report

FORMATS = ("text", "json", "html", "markdown", "junit", "gradescope", "prairielearn", "classroom50")


def render(report: "Report", format: str) -> str:
    if format not in FORMATS:
        raise ValueError(f"{format!r} is not a format; choose from {', '.join(FORMATS)}")
    text: str = import_module(f"grader.render.{format}").render(report)
    return text
