"""Lay out a figure: from its numbers to coordinates in the SVG's box.

The numbers come from learner code, so they may be 1e308 or 5e-324. Fractions neither overflow nor round
a boundary to the wrong side of a point.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from grader.report import Boundary, Figure, Point

LEFT, RIGHT, TOP, BOTTOM = 46, 252, 6, 196
"""The plotting area. figure.html draws the labels around it."""


class Axis:
    def __init__(self, values: Iterable[float], start: int, end: int, margin: Fraction) -> None:
        seen = [Fraction(value) for value in values] or [Fraction(0)]
        self.least, self.most = min(seen), max(seen)
        if self.least == self.most:
            self.least, self.most = min(self.least, Fraction(0)), max(self.most, Fraction(1))
        room = (self.most - self.least) * margin
        self.low, self.high = self.least - room, self.most + room
        self.start, self.scale = start, (end - start) / (self.high - self.low)

    def place(self, value: float | Fraction) -> float:
        return round(float(self.start + (Fraction(value) - self.low) * self.scale), 1)

    def ticks(self) -> list[tuple[float, str]]:
        """Round numbers between small whole ends; else the two ends."""
        values = [self.least, self.most]
        if all(end.denominator == 1 and abs(end) < 1000 for end in values):
            step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 500) if self.most - self.least <= 8 * step)
            values = [Fraction(n) for n in range(-(-self.least // step) * step, int(self.most) + 1, step)]
        return [(self.place(value), f"{float(value):.3g}") for value in values]


class Spot(NamedTuple):
    """A place in the plane. Several points may have landed on it."""

    x: float
    y: float
    kinds: list[int]
    wrong: bool
    label: str


class Plot(NamedTuple):
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    region: str = ""
    """The corners of class 1's side."""
    boundary: str = ""
    spots: tuple[Spot, ...] = ()
    lines: tuple[list[tuple[float, float]], ...] = ()


def lay_out(figure: Figure) -> Plot:
    return _chart(figure) if figure.series else _plane(figure)


def _chart(figure: Figure) -> Plot:
    values = [value for series in figure.series for value in series.values]
    across = Axis([1, max(2, *(len(series.values) for series in figure.series))], LEFT, RIGHT, Fraction(1, 20))
    up = Axis([0, *values], BOTTOM, TOP, Fraction(1, 12))
    lines = tuple([(across.place(x), up.place(y)) for x, y in enumerate(series.values, 1)] for series in figure.series)
    return Plot(across.ticks(), up.ticks(), lines=lines)


def _plane(figure: Figure) -> Plot:
    across = Axis((point.x for point in figure.points), LEFT, RIGHT, Fraction(2, 5))
    up = Axis((point.y for point in figure.points), BOTTOM, TOP, Fraction(2, 5))
    landed: dict[tuple[float, float], list[Point]] = {}
    for point in figure.points:
        landed.setdefault((across.place(point.x), up.place(point.y)), []).append(point)
    spots = tuple(
        Spot(
            x,
            y,
            kinds=sorted({point.kind for point in points}),
            wrong=any(point.wrong for point in points),
            label=", ".join(point.label for point in points if point.label),
        )
        for (x, y), points in landed.items()
    )
    region, boundary = _split(figure.boundary, across, up) if figure.boundary else ([], [])
    return Plot(across.ticks(), up.ticks(), " ".join(region), " ".join(boundary), spots)


def _split(line: Boundary, across: Axis, up: Axis) -> tuple[list[str], list[str]]:
    """Walk round the plotting area, keeping the corners in class 1 and the places where the class changes."""
    corners = [(across.low, up.low), (across.high, up.low), (across.high, up.high), (across.low, up.high)]
    scored = [(x, y, Fraction(line.wx) * x + Fraction(line.wy) * y + Fraction(line.bias)) for x, y in corners]
    region, crossings = [], []
    for (x, y, score), (next_x, next_y, next_score) in zip(scored, scored[1:] + scored[:1], strict=True):
        if score >= 0:
            region.append(f"{across.place(x)},{up.place(y)}")
        if (score >= 0) != (next_score >= 0):
            part = score / (score - next_score)
            crossings.append(f"{across.place(x + part * (next_x - x))},{up.place(y + part * (next_y - y))}")
            region.append(crossings[-1])
    return region, crossings
