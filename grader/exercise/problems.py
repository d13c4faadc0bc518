"""An author's mistakes that show without running anything. Each is worded with its fix."""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from grader.exercise import MANIFEST
from grader.exercise.authoring import Check, Mistake
from grader.exercise.manifest import DEFINES, LOADING, LOADS, Limits, Manifest

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

    from grader.exercise.loading import Exercise

_PATTERNS = {
    "name": "use lower-case letters, digits, - and _",
    "files": 'give a name that Python can import, such as "stats.py"',
    "numpy": 'give a minor version, such as "2.4"',
}


def closest(word: object, choices: Iterable[str]) -> str:
    import difflib

    return "".join(f" Did you mean {found!r}?" for found in difflib.get_close_matches(str(word), list(choices), 1))


def in_manifest(error: "ErrorDetails") -> str:
    first, last = error["loc"][0], error["loc"][-1]
    key = ".".join(part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    if first != last and last in Manifest.model_fields:
        return f"`{last}` stands under [{first}]; move it above the first [table]."
    match error["type"]:
        case "missing":
            return f"add `{key}`."
        case "extra_forbidden":
            return f"there is no setting `{key}`.{closest(last, [*Manifest.model_fields, *Limits.model_fields])}"
        case "tuple_type":
            return f"`{key}` is a list; put it in [brackets]."
        case "string_pattern_mismatch":
            return f"`{key}` cannot be {error['input']!r}; {_PATTERNS.get(key, 'use a Python name')}."
        case "literal_error" if key == "format":
            return "this grader reads `format = 1`; a later format needs a later grader."
    return f"`{key}`: {error['msg']}."


def in_exercise(exercise: "Exercise", code: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each problem, after its file."""
    manifest = exercise.manifest
    if not exercise.checks:
        yield "rubric.py", "it has no check; write a function under @check(...), at the top level."
    # A second definition replaces the first without a word, and a check or a mistake would be lost.
    ids = Counter(check.id for check in exercise.checks)
    for file, pattern, names, noun in [
        ("probes.py", r"\ndef (\w+)", [*exercise.probe_functions], "probe"),
        ("rubric.py", r"\ndef (\w+)", [*ids], "check"),
        ("mistakes.py", r"\n(\w+) = mistake\(", [*exercise.mistakes], "mistake"),
    ]:
        for name, count in Counter(re.findall(pattern, "\n" + code[file])).items():
            if count > 1 and name in names:
                yield file, f"{noun} {name}: it is defined twice; rename one of the two."
    yield from _left_unused(code, ids)
    if "numpy" not in manifest.packages and re.search(r"from grader import .*\barray\b", code["rubric.py"]):
        yield MANIFEST, 'array(...) in rubric.py makes a NumPy array; add "numpy" to `packages`, or use a list.'
    for node in exercise.probes.body:
        if isinstance(node, ast.Return):
            yield "probes.py", f"line {node.lineno}: this return is outside its probe; indent it."
    for check in exercise.checks:
        if ids[check.id] > 1:
            yield "rubric.py", f"check {check.id}: two checks have this name; give each function its own."
        for problem in _in_check(exercise, check):
            yield "rubric.py", f"check {check.id}: {problem}"
    for group in manifest.groups:
        if group == LOADING:
            yield MANIFEST, "the group `loading` is built in; remove it, and set `loading_points`."
        if not any(check.group == group for check in exercise.checks):
            yield MANIFEST, f"the group `{group}` has no check; write one in rubric.py, or remove the group."
    if exercise.pass_mark > exercise.max_score:
        yield MANIFEST, f"`pass_mark` is in points; lower it to {exercise.max_score:g} or less."
    if manifest.script and manifest.names:
        yield MANIFEST, "a script is not imported, so it defines nothing; remove `names`, or `script`."
    for name in exercise.data.keys() & manifest.files:
        yield MANIFEST, f"{name} is under both `files` and `data`; learners either write it or are given it."
    if any(check.hidden for drawing in exercise.drawings for check in drawing.checks):
        yield "rubric.py", "a figure would show a hidden check; draw it from a visible one."
    for name, mistake in exercise.mistakes.items():
        for problem in _in_mistake(exercise, mistake):
            yield "mistakes.py", f"mistake {name}: {problem}"


def _left_unused(code: dict[str, str], checks: Iterable[str]) -> Iterator[tuple[str, str]]:
    """What is written and would never count. Every run loads the rubric, so it is parsed only on suspicion."""
    rubric = code["rubric.py"]
    for name in set(re.findall(r"\ndef (\w+)\(rng\):(?=(?:\n .*)*?\n +yield case\()", rubric)).difference(checks):
        if len(re.findall(rf"\b{name}\b", rubric)) == 1:
            yield "rubric.py", f"{name} yields cases that nothing uses; put @check(...) above it, or remove it."
    for node in ast.walk(ast.parse(rubric)) if re.search(r"\n +case\(", rubric) else ():
        if isinstance(node, ast.Expr) and ast.unparse(node).startswith("case("):
            yield "rubric.py", f"line {node.lineno}: this case would never run; put `yield` before it."
    if "\nmistake(" in code["mistakes.py"]:
        yield "mistakes.py", "a mistake has no id; write `some_name = mistake(...)`."


def _takes(function: Callable[..., object], leading: int, names: Iterable[str] = ()) -> bool:
    try:
        inspect.signature(function).bind(*[None] * leading, **dict.fromkeys(names))
    except TypeError:
        return False
    return True


def _in_signatures(check: Check, probe: ast.arguments) -> Iterator[str]:
    if not _takes(check.cases, 1):
        yield f"it is given a random generator; write `def {check.id}(rng):`."
    names = [argument.arg for argument in probe.args[1:]]
    # Where the probe's inputs are optional, only the cases show which are given.
    if not (probe.defaults or probe.kwonlyargs or probe.kwarg):
        for role, function, leading in [("judge", check.judge, ["seen"]), ("worked", check.worked, [])]:
            if function and not _takes(function, len(leading), names):
                yield f"its {role} gets the case's inputs; have it take ({', '.join([*leading, *names])})."


def _in_check(exercise: "Exercise", check: Check) -> Iterator[str]:
    if not check.title:
        yield "give it a docstring, which is its title."
    if check.id in (LOADS, DEFINES):
        yield "that name is a built-in check's; choose another."
    if not isinstance(check.probe, str) or check.probe not in exercise.probe_functions:
        suggestion = closest(check.probe, exercise.probe_functions)
        yield f"probes.py has no function {check.probe!r}; name one, in quotes.{suggestion}"
    if not exercise.probe_functions[check.probe].args.args:
        yield f"its probe {check.probe} takes no argument; give it a first one, for the learner's module."
    if check.group is not None and check.group not in exercise.manifest.groups:
        if "groups" in exercise.manifest.model_fields_set:
            yield f"give it group= one of {', '.join(map(repr, exercise.manifest.groups))}, as {MANIFEST} has them."
        yield f"add its group {check.group!r} to [groups] in {MANIFEST}."
    if check.group is not None and not (isinstance(check.points, int | float) and 0 < check.points < 1e6):
        yield "give it a number of points above 0, or make it @advice."
    if check.tolerance is not None and not (isinstance(check.tolerance, int | float) and check.tolerance >= 0):
        yield "its tolerance must be a number, 0 or more."
    if isinstance(check.ignore, str):
        yield f"ignore is a list; write ignore=[{check.ignore!r}]."
    if not isinstance(check.hint, str) or not isinstance(check.about, str | None):
        yield "its hint and about are text; put them in quotes."
    if not all(function is None or callable(function) for function in (check.judge, check.worked)):
        yield "judge and worked are functions; name them without quotes or a call."
    yield from _in_signatures(check, exercise.probe_functions[check.probe].args)
    if not isinstance(check.hidden, bool):
        yield "write hidden=True or hidden=False, without quotes."
    if check.about and exercise.reference:
        name = check.about.rpartition(".")[2]
        if not any(name in text for text in exercise.reference.values()):
            yield f"the reference has no {check.about!r}; set about= to a function of it, or to 'Class.method'."
    if not all(other in exercise.checks for other in check.depends_on):
        yield "it needs a check whose name a later one has taken; rename one of the two."
    if any(other.group is None for other in check.requires):
        yield "advice earns nothing, so it cannot be required; list it under needs."
    if not check.hidden and any(other.hidden for other in check.depends_on):
        yield "a visible check cannot need a hidden one; hide both, or neither."


def _in_mistake(exercise: "Exercise", mistake: Mistake) -> Iterator[str]:
    if not any(check.about == mistake.about for check in exercise.checks):
        yield f"no check has about={mistake.about!r}; use the same name in both."
    if not isinstance(mistake.title, str) or not isinstance(mistake.hint, str):
        yield "after its function come a title and a hint, both in quotes, and then its variants."
    try:
        if mistake.says is not None:
            re.compile(mistake.says)
    except (re.error, TypeError) as error:
        yield f"says= is a regular expression; mend it ({error})."
    if not mistake.variants or not all(isinstance(variant, dict) and variant for variant in mistake.variants):
        yield 'after its function, title and hint, give at least one variant: {"old text": "new text"}.'
    for variant in mistake.variants:
        if not all(isinstance(text, str) for edit in variant.items() for text in edit):
            yield "a variant maps text to text; put both in quotes."
        if not exercise.edited_reference(variant):
            counts = {old: sum(text.count(old) for text in exercise.reference.values()) for old in variant}
            for old, count in counts.items():
                if count != 1:
                    yield f"{old!r} occurs {count} times in the reference; quote text that occurs once."
            yield "two edits of one variant touch the same text; join them."
