"""`exercise.toml`."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from grader.sandbox.base import DEFAULT_MEMORY_MB

LOADING = "loading"
"""The group that every exercise has, and the ids of its two checks."""
LOADS, DEFINES = "loads", "defines"
ONLY_GROUP = "checks"
"""The group of an exercise that names none."""

Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Seconds = Annotated[float, Field(gt=0, le=600)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Limits(_Table):
    """Time is what the code spends running or asleep, and never waiting for a core."""

    load_s: Seconds = 3
    check_s: Seconds = 1
    total_s: Seconds = 7
    memory_mb: Annotated[int, Field(ge=32, strict=True)] = DEFAULT_MEMORY_MB


class Practice(_Table):
    """`grader exercise pack` writes this table into a practice copy, which has answer keys and no reference."""

    keys: Annotated[int, Field(ge=1)]
    hidden_points: Annotated[float, Field(ge=0)]


class Manifest(_Table):
    format: Literal[1]
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
    title: str
    files: Annotated[tuple[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*\.py$")], ...], Field(min_length=1)]
    """What a learner hands in. Probes receive the first as a module."""
    names: tuple[Name, ...] = ()
    """What the first file must define."""
    script: bool = False
    """The first file is never imported. Probes receive its name, and run it."""
    reference: tuple[str, ...] = ()
    """The model solution: a path for each of `files`, from the exercise's folder. By default, in `reference/`."""
    packages: tuple[Name, ...] = ()
    numpy: Annotated[str, Field(pattern=r"^\d+\.\d+$")] | None = None
    ignored_imports: tuple[Name, ...] = (
        "matplotlib",
        "mpl_toolkits",
        "pylab",
        "seaborn",
        "plotly",
        "turtle",
        "IPython",
        "google",
    )
    """A demo that uses one of these fails at no cost."""
    data: tuple[str, ...] = ()
    """Files that learner code may open, or import if they end in .py."""
    tolerance: Annotated[float, Field(ge=0)] = 1e-9
    tuples_are_lists: bool = False
    loading_points: Annotated[float, Field(ge=0)] = 0
    pass_mark: Annotated[float, Field(ge=0)] | None = None
    """In points. Without it, every check must pass."""
    limits: Limits = Limits.model_construct()
    groups: dict[Name, str] = {ONLY_GROUP: "Checks"}
    """Each group's title, by id, in the order of the report."""
    practice: Practice | None = None
