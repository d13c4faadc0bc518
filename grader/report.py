"""The report: the one thing that every output reads. docs/report.md describes the format.

A report holds no clock time, so the same files and seed give the same report.
"""

import re
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

# Controls other than tab and newline, line separators, overrides of text direction, lone surrogates,
# and the two code points that XML forbids.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out, as `\\x1b`, each character that could steer a terminal or break an encoder."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


Text = Annotated[str, BeforeValidator(lambda value: printable(value) if isinstance(value, str) else value)]
Points = Annotated[float, Field(ge=0)]
Status = Literal["graded", "rejected", "grader_error"]
CheckStatus = Literal["passed", "failed", "error", "timeout", "memory", "crash", "skipped"]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )


class GradedFile(Model):
    name: Text = Field(description="The path that Python imports it by.")
    origin: Text = Field(description="Where it was found in what was handed in.")
    sha256: str = Field(description="Of the text as graded, in UTF-8.")
    text: Text = Field(description="Line numbers count in this text.")
    cells: tuple[tuple[int, int], ...] = Field(
        default=(), description="For a notebook, each code cell's number and its first line in the text."
    )


class GroupResult(Model):
    id: str
    title: str
    points: Points
    max_points: Points


class CheckResult(Model):
    id: str
    group: str
    title: str
    status: CheckStatus
    points: Points
    max_points: Points
    message: Text = Field(default="", description="What went wrong; for a hidden check, only its hint.")
    hidden: bool = False
    call: Text | None = Field(default=None, description="The smallest failing case, as Python that runs.")
    expected: Text | None = None
    got: Text | None = None


class Finding(Model):
    title: Text = Field(description="One short sentence, the same for all learners with this finding.")
    message: Text = Field(description="What was seen in this submission.")
    hint: Text = ""
    file: Text | None = Field(default=None, description="The origin of one of the report's files.")
    function: Text | None = None
    line: Annotated[int, Field(ge=1)] | None = Field(default=None, description="Null without evidence.")


class Diagnosis(Finding):
    mistake: str | None = Field(default=None, description="A known mistake's id, if all the evidence fits.")
    example: Text | None = Field(default=None, description="The smallest failing case, as Python that runs.")
    worked: Text | None = Field(default=None, description="That case's arithmetic, by hand.")
    checks: tuple[str, ...] = Field(default=(), description="The ids of the checks that it broke.")
    points_lost: Points = 0


class Advice(Finding):
    id: str


class Point(Model):
    x: float
    y: float
    kind: Literal[0, 1] = Field(description="The class that it belongs to.")
    label: Text = ""
    wrong: bool = Field(default=False, description="The learner's code put it in the other class.")


class Boundary(Model):
    """Class 1 lies where `wx * x + wy * y + bias >= 0`."""

    wx: float
    wy: float
    bias: float


class Series(Model):
    """Values at x = 1, 2, 3 and so on."""

    label: Text
    values: tuple[float, ...]


class Figure(Model):
    """Either a plane with points and perhaps a boundary, or a chart of series."""

    title: Text
    caption: Text = Field(description="What the picture shows, in words that can stand in for it.")
    x_label: Text = ""
    y_label: Text = ""
    points: tuple[Point, ...] = ()
    boundary: Boundary | None = None
    series: tuple[Series, ...] = ()


class Report(Model):
    schema_version: Literal[1] = 1
    status: Status
    message: Text = Field(default="", description="Why it was not graded, and what to do.")
    exercise: Text
    title: Text = Field(default="", description="The exercise's title.")
    exercise_sha256: str = Field(default="", description="Changes when any file of the exercise does.")
    seed: int | None = None
    sandbox: str | None = Field(default=None, description="Null if none was started.")
    protections: tuple[str, ...] = Field(default=(), description="What confined the learner's code.")
    versions: dict[str, str] = Field(default={}, description="The grader, and the sandbox's Python and packages.")
    files: tuple[GradedFile, ...] = Field(default=(), description="What was graded, the main file first.")
    notes: tuple[Text, ...] = ()
    score: Points | None = Field(default=None, description="Null unless the status is graded.")
    max_score: Points
    pass_mark: Points
    passed: bool = False
    groups: tuple[GroupResult, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = Field(default=(), description="Root causes, the first to fix first.")
    advice: tuple[Advice, ...] = Field(default=(), description="Remarks that cost no points.")
    figures: tuple[Figure, ...] = ()
    output: Text = Field(default="", description="The start of what the files printed as they loaded.")

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if (self.score is None) == (self.status == "graded"):
            raise ValueError("a report has a score if, and only if, it is graded")
        if self.score is not None and abs(self.score - sum(check.points for check in self.checks)) > 1e-6:
            raise ValueError("the score is not the sum of the checks' points")
        if self.passed != (self.score is not None and self.score >= self.pass_mark):
            raise ValueError("passed does not follow from the score and the pass mark")
        return self

    @property
    def exit_code(self) -> int:
        return {"graded": 0 if self.passed else 1, "rejected": 2, "grader_error": 3}[self.status]

    def file_of(self, finding: Finding) -> GradedFile | None:
        return next((file for file in self.files if file.origin == finding.file), None)

    def place(self, finding: Finding) -> str:
        """Where a finding is, as its learner would look for it: `work.ipynb, cell 3, line 4, in step`."""
        parts = [finding.file] if finding.file else []
        if finding.line:
            file = self.file_of(finding)
            cells = [cell for cell in file.cells if cell[1] <= finding.line] if file else []
            number, first = cells[-1] if cells else (0, 1)
            parts += [f"cell {number}"] * bool(cells) + [f"line {finding.line - first + 1}"]
        if finding.function:
            parts.append(f"in {finding.function}")
        return ", ".join(parts)
