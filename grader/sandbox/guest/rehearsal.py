"""The fork server plays a child's part once, on a toy of its own.

Python and NumPy fill caches and rewrite their bytecode on first use. In a child, each page that they write to
would have to be copied first.
"""

import sys

from . import wire
from .child import Child, read_request
from .surroundings import Surroundings

_PROBES = """
def use(toy, values, count):
    return {"result": toy.Toy(values).results(values, count), "count": (count, None)}
"""
_PLAIN = """
class Toy:
    def __init__(self, values):
        self.values = list(values)

    def results(self, values, count):
        if not count:
            raise ValueError(f"{count} is too few")
        return [float(a * b) >= int(count) for a, b in zip(values, self.values, strict=True)]
"""
_NUMPY = """
import numpy as np

class Toy:
    def __init__(self, values):
        self.values = np.array(values, dtype=float) + np.random.default_rng(0).normal(0, 0.1, len(values))

    def results(self, values, count):
        x = np.asarray(values)
        rows = np.stack([x, np.ones(2), np.zeros(np.shape(x))], axis=-1).T
        one, many = np.dot(x, self.values) + 0.5, rows @ self.values - count * 0.5
        signs = [(np.asarray(z) >= 0).astype(int) for z in (one, many)]
        curves = [np.where(z > 0, 1, 0) / (1 + np.exp(-z)) for z in (one, many)]
        return [signs, curves, int(signs[0]), x.mean(), x.std(), np.abs(x).max(), np.array_equal(x, x), 1 / count]
"""


def rehearse(surroundings: Surroundings) -> None:
    has_numpy = "numpy" in sys.modules
    inputs = [[1, 2], [0.5, -2.0], *[wire.Array((2,), [1, 2]), wire.Array((2,), [0.5, -2.0])] * has_numpy]
    files = [["toy.py", _NUMPY if has_numpy else _PLAIN, []]]
    requests = wire.encode(wire.SETUP, {"probes": _PROBES, "names": ["Toy"], "ignored_imports": [], "data": {}})
    requests += wire.encode(wire.LOAD, {"files": files, "skip": [], "only_needed": False})
    for count in range(10):
        requests += wire.jobs([wire.job("use", [{"values": values, "count": count} for values in inputs])])
    child = Child(len, surroundings)
    for line in requests.splitlines():
        child.answer(*read_request(line))
    child.program.forget()
    sys.meta_path.remove(child.program)
    surroundings.disk.clear()
