"""A check as the search for a line sees it: inputs, and what they should give."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any

from . import wire
from .compare import Rule

Call = Callable[[str, dict[str, Any]], object]
"""Runs a probe on one case's inputs."""


class Goal:
    """Nothing is decoded until it is needed, as most goals are tried once or never."""

    def __init__(self, job: str, expected: str, tolerance: float, tuples_are_lists: bool, ignore: list[str]) -> None:
        self.rule = Rule(tolerance, tuples_are_lists, tuple(ignore))
        self.hardest = 0
        """The case that failed last, and so is tried first."""
        self._job, self._expected = job, expected

    @cached_property
    def expected(self) -> list[Any]:
        return list(wire.decode(self._expected.encode()))

    @cached_property
    def _frozen(self) -> list[object]:
        return list(json.loads(self._expected))

    def inputs(self) -> tuple[str, list[dict[str, Any]]]:
        """The probe and its cases, made afresh: the last try may have changed them."""
        probe, cases = wire.read_inputs(self._job)
        return probe, cases

    def is_met(self, call: Call) -> bool:
        probe, cases = self.inputs()
        for at in sorted(range(len(cases)), key=self.hardest.__ne__):
            seen = wire.freeze(call(probe, cases[at]))
            if seen != self._frozen[at] and self.rule.wrong_names(self.expected[at], wire.thaw(seen)):
                self.hardest = at
                return False
        return True
