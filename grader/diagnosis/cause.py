from dataclasses import dataclass, field

from grader.diagnosis.outline import Place
from grader.grading.judging import Verdict


@dataclass
class Cause:
    """A diagnosis in the making."""

    mistake: str | None
    title: str
    hint: str = ""
    message: str = ""
    """Left empty, it is what the verdict saw."""
    place: Place | None = None
    function: str | None = None
    verdict: Verdict | None = None
    checks: list[str] = field(default_factory=list)
    repaired: bool = False
    """The child has an edit that mends it."""
    settled: bool = False
    """That edit leaves no check of its function failing."""
