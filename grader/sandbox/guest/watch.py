"""Find the line at which a job hangs or crashes: each is announced before it runs, and the host keeps the last."""

import ast
from collections.abc import Callable
from types import FrameType

from . import wire
from .goals import Call
from .loader import Program
from .suspects import holds
from .tracing import MOST_STEPS, Trace

MOST_ANNOUNCEMENTS = 2000


def watch(program: Program, call: Call, job: str, announce: Callable[[str, int], None]) -> None:
    """Line 0 takes back what was announced."""
    announced = 0

    def on_line(frame: FrameType) -> None:
        nonlocal announced
        announced += 1
        if announced <= MOST_ANNOUNCEMENTS:
            announce(frame.f_code.co_filename, frame.f_lineno if announced < MOST_ANNOUNCEMENTS else 0)

    trace = Trace(program.texts, on_line)
    probe, cases = wire.read_inputs(job)
    for inputs in cases:
        with trace:
            call(probe, inputs)
        for code, line in trace.stack if trace.steps > MOST_STEPS else ():
            tops = [top.node for top in program.statements.get(code.co_filename, []) if holds(top.node, line)]
            loops = [node for top in tops for node in ast.walk(top) if isinstance(node, ast.While)]
            if around := [loop for loop in loops if holds(loop, line)]:
                announce(code.co_filename, around[0].lineno)
                return
    announce("", 0)
