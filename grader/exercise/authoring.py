"""What an exercise's author writes with, in `rubric.py` and `mistakes.py`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, Self

from grader.exercise.manifest import ONLY_GROUP
from grader.sandbox.guest.wire import Array, Raised

if TYPE_CHECKING:
    from grader.report import Figure


class Case:
    """One call of a probe."""

    __slots__ = ("inputs", "pinned")

    def __init__(self, inputs: dict[str, Any]) -> None:
        self.inputs = inputs
        self.pinned: dict[str, Any] = {}
        """Answers worked by hand, by observation; "" stands for all that the probe returns."""

    def gives(self, *whole: object, **by_name: object) -> Self:
        """Pin the answer, or some of its named observations. The reference is then checked too."""
        if len(whole) + bool(by_name) != 1:
            raise TypeError("gives() takes one value, or observations by name")
        self.pinned = by_name or {"": whole[0]}
        return self

    def raises(self, kind: type[BaseException] | str) -> Self:
        """Expect this exception, or a subclass. Name a class that the learner defines in a string."""
        if not isinstance(kind, str | type):
            raise TypeError("raises() takes a class of exception, such as ValueError, or its name")
        self.pinned = {"": Raised([kind if isinstance(kind, str) else kind.__name__])}
        return self


def case(**inputs: object) -> Case:
    """The probe's arguments, after the module."""
    return Case(inputs)


def array(values: Sequence[Any], dtype: str | None = None) -> Array:
    """An input that the probe receives as a NumPy array. The rubric itself needs no NumPy."""
    shape, flat = [len(values)], list(values)
    while flat and isinstance(flat[0], list | tuple):
        shape.append(len(flat[0]))
        if any(len(row) != shape[-1] for row in flat):
            raise ValueError("the rows of an array must have one length")
        flat = [item for row in flat for item in row]
    return Array(tuple(shape), flat, dtype)


Cases = Callable[[Random], Iterable[Case]]


@dataclass(frozen=True, eq=False)
class Check:
    id: str
    title: str
    cases: Cases
    probe: str
    group: str | None
    """None for advice."""
    points: float
    about: str | None = None
    needs: Sequence["Check"] = ()
    requires: Sequence["Check"] = ()
    hidden: bool = False
    hint: str = ""
    ignore: Sequence[str] = ()
    tolerance: float | None = None
    judge: Callable[..., str | None] | None = None
    worked: Callable[..., str | None] | None = None
    depends_on: frozenset["Check"] = field(init=False)
    """All that it needs or requires, directly or not."""

    def __post_init__(self) -> None:
        if isinstance(self.needs, Check) or isinstance(self.requires, Check):
            raise TypeError(f"check {self.id}: needs and requires are lists; put the check in [brackets]")
        direct = [*self.needs, *self.requires]
        if not all(isinstance(other, Check) for other in direct):
            raise TypeError(f"check {self.id}: needs and requires list checks, without quotes, defined above it")
        object.__setattr__(self, "depends_on", frozenset(direct).union(*(other.depends_on for other in direct)))


def check(
    probe: str,
    *,
    points: float,
    group: str = ONLY_GROUP,
    about: str | None = None,
    needs: Sequence[Check] = (),
    requires: Sequence[Check] = (),
    hidden: bool = False,
    hint: str = "",
    ignore: Sequence[str] = (),
    tolerance: float | None = None,
    judge: Callable[..., str | None] | None = None,
    worked: Callable[..., str | None] | None = None,
) -> Callable[[Cases], Check]:
    """Make a check of a function that yields cases, given a `random.Random`. Its docstring is the title.

    probe: the function in `probes.py` that runs each case. The reference's result is what is expected.
    group: its id in the manifest's [groups], if there are any.
    about: the learner's function that it tests, such as "Stack.push".
    needs: checks whose failure would explain this one's. It still runs, and may still earn its points.
    requires: checks without which it earns nothing.
    hidden: the learner sees only its title, its points and the hint.
    ignore: named observations that are not compared.
    judge: in place of the comparison, `judge(seen, **inputs)` says what is wrong, or returns None.
    worked: `worked(**inputs)` gives a case's arithmetic, by hand.
    """
    return lambda cases: Check(
        cases.__name__,
        " ".join((cases.__doc__ or "").split()),
        cases,
        *(probe, group, points, about, needs, requires, hidden, hint, ignore, tolerance, judge, worked),
    )


def advice(probe: str, *, hint: str, about: str | None = None, needs: Sequence[Check] = ()) -> Callable[[Cases], Check]:
    """A check that costs no points. Its docstring is what the learner is told if it fails and `needs` pass."""
    return check(probe, group=None, points=0, about=about, needs=needs, hint=hint)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Drawing:
    checks: tuple[Check, ...]
    draw: Callable[..., "Figure"]


def figure(*checks: Check) -> Callable[[Callable[..., "Figure"]], Drawing]:
    """Draw what the learner's code did. The function gets what was seen in each check's first case.

    Wrong code shows anything at all, so a figure whose function raises is left out.
    """
    return lambda draw: Drawing(checks, draw)


@dataclass(frozen=True, eq=False)
class Mistake:
    about: str | None
    title: str
    hint: str
    variants: tuple[dict[str, str], ...]
    says: str | None


def mistake(about: str | None, title: str, hint: str, *variants: dict[str, str], says: str | None = None) -> Mistake:
    """A known mistake in the function `about`, or None in a script. The variable that it is assigned to is its id.

    Each variant is one way to make it: a dict from text that occurs once in the reference to what replaces it.
    A learner is told of it if their code behaves as a variant does. Exceptions match if their messages do, apart
    from numbers; or, with `says`, if that regular expression is found in the learner's message.
    """
    return Mistake(about, title, hint, variants, says)
