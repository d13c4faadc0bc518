"""`numpy.random.default_rng(n)`, with the hash of `n` remembered. Imported only where NumPy is.

Learners' constructors often seed a generator each time, and a rubric calls them hundreds of times. NumPy's hashing
of the seed is then a fifth of all that their code does. The generator is NumPy's own, and so is each number drawn.
"""

from functools import cached_property, lru_cache, wraps
from typing import Any

from numpy import random

_default_rng = random.default_rng
_Bits = type(_default_rng(0).bit_generator)


@lru_cache(64)
def _hashed(seed: int, *how: Any) -> Any:
    return random.SeedSequence(seed).generate_state(*how)


class _Seed(random.bit_generator.ISpawnableSeedSequence):
    """For anything but a hash, it makes the real `SeedSequence` and defers to that."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    @cached_property
    def _real(self) -> random.SeedSequence:
        return random.SeedSequence(self._seed)

    def generate_state(self, n_words: int, dtype: Any = "uint32") -> Any:
        return _hashed(self._seed, n_words, dtype).copy()

    def spawn(self, n_children: int) -> Any:
        return self._real.spawn(n_children)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __reduce__(self) -> Any:
        return self._real.__reduce__()

    def __repr__(self) -> str:
        return repr(self._real)


@wraps(_default_rng)
def default_rng(seed: Any = None) -> random.Generator:
    return random.Generator(_Bits(_Seed(seed))) if type(seed) is int else _default_rng(seed)


def install() -> None:
    random.default_rng = default_rng
