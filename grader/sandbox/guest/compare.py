"""Whether an observation matches what was expected: shape first, then values, never types or printed forms."""

from typing import Any

from .wire import Array, Raised

_NUMBERS = (float, int, bool, complex)


class Rule:
    """How one check compares. `tolerance` is both relative and absolute."""

    def __init__(self, tolerance: float, tuples_are_lists: bool = False, ignore: tuple[str, ...] = ()) -> None:
        self.tolerance, self.tuples_are_lists, self.ignore = tolerance, tuples_are_lists, ignore

    def wrong_names(self, expected: Any, got: Any) -> list[str]:
        """The observations of one case that differ. An observation without a name is called ""."""
        if is_named(expected) and type(got) is dict and got.keys() == expected.keys():
            return [n for n in expected if n not in self.ignore and not self.same(expected[n], got[n])]
        return [] if self.same(expected, got) else [""]

    def same(self, expected: Any, got: Any, loose: bool = False) -> bool:
        kind, other = type(expected), type(got)
        if kind is float or kind is complex:
            return other in _NUMBERS and self.close(expected, got)
        if kind is Array:
            if other is Array:
                return expected.shape == got.shape and self._all(expected.flat, got.flat, True)
            return self.same(expected.tolist(), got, True)
        if kind is list or kind is tuple:
            if other is Array:
                got, other = got.tolist(), list
            alike = other is kind or (other in (list, tuple) and (loose or self.tuples_are_lists))
            return alike and self._all(expected, got, loose)
        if kind is dict:
            return (
                other is dict
                and expected.keys() == got.keys()
                and self._all(list(expected.values()), [got[key] for key in expected], loose)
            )
        if kind is frozenset is other:
            return self._paired(list(expected - got), list(got - expected))
        if kind is Raised:
            return other is Raised and expected.kinds[0] in got.kinds
        # Whole numbers are exact at any size. What is opaque equals only itself.
        return bool(expected == got)

    def _all(self, expected: Any, got: Any, loose: bool) -> bool:
        return len(expected) == len(got) and all(map(self.same, expected, got, [loose] * len(got)))

    def _paired(self, missing: list[Any], extra: list[Any]) -> bool:
        """Whether the members that two sets do not share are alike, one for one. Floats may differ in a last digit."""
        if len(missing) != len(extra):
            return False
        missing, extra = sorted(missing, key=_rank), sorted(extra, key=_rank)
        for member in missing:
            twin = next((at for at, other in enumerate(extra) if self.same(member, other)), None)
            if twin is None:
                return False
            del extra[twin]
        return True

    def close(self, expected: complex, got: complex) -> bool:
        """NaN is close to nothing, and an infinity only to itself."""
        try:
            return expected == got or abs(expected - got) <= self.tolerance * (1 + abs(expected)) < float("inf")
        except OverflowError:
            return False


def _rank(member: object) -> tuple[float, ...]:
    """Puts members that are alike near each other."""
    if isinstance(member, tuple):
        return tuple(number for part in member for number in _rank(part))
    return (member,) if isinstance(member, int | float) else ()


def is_named(observed: object) -> bool:
    """A probe returns either one observation, or a dict of them by name."""
    return type(observed) is dict and bool(observed) and all(type(name) is str for name in observed)
