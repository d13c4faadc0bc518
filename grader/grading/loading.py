"""The two checks that every exercise has: the file loads, and it defines what is asked for."""

from functools import lru_cache
from typing import cast

from grader.exercise import Exercise
from grader.exercise.loading import DEFINES, LOADING, LOADS
from grader.grading.run import Fault
from grader.grading.wording import listed, show
from grader.report import CheckResult, CheckStatus
from grader.sandbox.channel import Stopped


@lru_cache(64)
def loading_results(exercise: Exercise, *outcomes: tuple[CheckStatus, str]) -> tuple[CheckResult, ...]:
    """Given each one's status and message. An exercise that asks for no names has only the first."""
    manifest = exercise.manifest
    checks = [(LOADS, f"{manifest.files[0]} loads without error.", 0.4 if manifest.names else 1)]
    if manifest.names:
        checks.append((DEFINES, f"It defines {listed(manifest.names)}.", 0.6))
    return tuple(
        CheckResult(
            id=name,
            group=LOADING,
            title=title,
            status=status,
            points=round(share * manifest.loading_points, 6) * (status == "passed"),
            max_points=round(share * manifest.loading_points, 6),
            message=message,
        )
        for (name, title, share), (status, message) in zip(checks, outcomes, strict=False)
    )


def missing_names(wanted: dict[str, str], found: dict[str, str] | None) -> list[str]:
    """Those that are not there, or that should be functions or classes and are not."""
    found = found or {}
    return [name for name, kind in wanted.items() if name not in found or (kind == "callable" != found[name])]


def what_happened(fault: Fault) -> str:
    if isinstance(fault.cause, Stopped):
        return fault.cause.reason
    if "SyntaxError" in fault.cause.kinds:
        return f"is not valid Python: {fault.cause.message}"
    if "SystemExit" in fault.cause.kinds:
        return "ends the whole program"
    if "EOFError" in fault.cause.kinds:
        return "asks for input, and nobody is there to type it"
    return f"raised {show(fault.cause).rstrip('.')}"


def judge_loading(exercise: Exercise, faults: list[Fault], missing: list[str]) -> tuple[CheckResult, ...]:
    loads: tuple[CheckStatus, str] = ("passed", "")
    if faults:
        status = faults[0].cause.status if isinstance(faults[0].cause, Stopped) else "error"
        places = [f"{fault.file}, line {fault.line}," if fault.line else fault.file for fault in faults]
        message = "\n".join(f"{at} {what_happened(fault)}." for at, fault in zip(places, faults, strict=True))
        loads = (cast(CheckStatus, status), message)
    elif missing and len(missing) == len(exercise.manifest.names):
        loads = ("failed", "It holds none of what the exercise asks for.")
    defines: tuple[CheckStatus, str] = (
        ("failed", f"It does not define {listed(missing)}.") if missing else ("passed", "")
    )
    return loading_results(exercise, loads, defines)
