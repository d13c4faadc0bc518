"""Follow learner code as it runs: which lines, in which functions."""

import sys
from collections.abc import Callable, Collection
from types import CodeType, FrameType
from typing import Any

MOST_STEPS = 20_000


class TooLong(BaseException):
    """Raised into code that has run for more lines than any sound case needs."""


class Trace:
    """A context in which learner lines are recorded, and counted, so that a loop cannot run on."""

    def __init__(self, files: Collection[str], on_line: Callable[[FrameType], None] | None = None) -> None:
        self.lines: dict[CodeType, set[int]] = {}
        self.calls: set[tuple[CodeType | None, CodeType]] = set()
        """Caller and callee. The probe, as a caller, is None."""
        self.finals: list[tuple[CodeType, dict[str, Any]]] = []
        """Each function's variables as it returned, during the last case."""
        self.stack: list[tuple[CodeType, int]] = []
        """Where the last case raised, or was stopped: the innermost call first."""
        self.steps = 0
        self._files, self._on_line = files, on_line
        self._error: object = None

    def __enter__(self) -> None:
        self.steps, self.finals, self.stack = 0, [], []
        sys.settrace(self._call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(None)

    def _call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename not in self._files:
            return None
        self.lines.setdefault(frame.f_code, set())
        caller = frame.f_back
        while caller and caller.f_code.co_filename not in self._files:
            caller = caller.f_back
        self.calls.add((caller and caller.f_code, frame.f_code))
        return self._step

    def _step(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.lines[frame.f_code].add(frame.f_lineno)
            self.steps += 1
            if self._on_line:
                self._on_line(frame)
            if self.steps > MOST_STEPS:
                self._keep_stack(frame)
                raise TooLong
        elif event == "return" and len(self.finals) < 50:
            self.finals.append((frame.f_code, dict(frame.f_locals)))
        elif event == "exception" and argument[1] is not self._error:
            self._error = argument[1]
            self._keep_stack(frame)
        return self._step

    def _keep_stack(self, frame: FrameType | None) -> None:
        self.stack = []
        while frame:
            if frame.f_code.co_filename in self._files:
                self.stack.append((frame.f_code, frame.f_lineno))
            frame = frame.f_back
