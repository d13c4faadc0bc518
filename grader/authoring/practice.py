"""A practice copy: an exercise that grades offline from answer keys, with nothing in it to keep from a learner.

Its code is chosen by what is needed, and never by what is secret: it has only the statements that the visible
checks reach, without comments and without the bodies that make cases.
"""

import ast
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.authoring.verify import answer_keys, submission_of
from grader.authoring.writing import Contents, toml, write
from grader.errors import ExerciseError
from grader.exercise import MANIFEST, Exercise, load_exercise, read_manifest
from grader.exercise.authoring import Check, Drawing
from grader.exercise.loading import read_text, run_file
from grader.exercise.practice import StoredKey, encode_key, key_path
from grader.grading import Grader
from grader.grading.bench import Bench
from grader.grading.key import Key
from grader.sandbox.guest.names import bound_by

KEYS = 8


def practice_copy(bench: Bench, sandbox: str) -> Contents:
    exercise = bench.exercise
    keys = answer_keys(bench, KEYS)
    visible = [check for check in exercise.checks if not check.hidden]
    if not any(check.group for check in visible):
        raise ExerciseError(f"{exercise.folder / 'rubric.py'}: every check is hidden, so there is nothing to practise.")
    files: dict[str, str | bytes] = {
        MANIFEST: _manifest(exercise, visible),
        "handout.md": exercise.handout,
        "probes.py": _probes(exercise, visible),
        "rubric.py": _rubric(exercise),
        **{f"starter/{name}": text for name, text in exercise.wanted.starters.items()},
        **{key_path(Path(), key.seed).as_posix(): encode_key(_stored(key, visible)) for key in keys},
        **exercise.data,
    }
    _try_out(exercise, files, visible, sandbox)
    return files


def _manifest(exercise: Exercise, visible: list[Check]) -> str:
    hidden_points = round(sum(check.points for check in exercise.checks if check.hidden), 6)
    manifest = read_manifest(exercise.folder)
    manifest.pop("reference", None)
    manifest["data"] = list(exercise.data)
    groups = {check.group for check in visible}
    manifest["groups"] = {group: title for group, title in exercise.manifest.groups.items() if group in groups}
    if "pass_mark" in manifest:
        manifest["pass_mark"] = round(exercise.pass_mark * (1 - hidden_points / exercise.max_score), 6)
    return toml(manifest | {"practice": {"keys": KEYS, "hidden_points": hidden_points}})


def _stored(key: Key, visible: list[Check]) -> StoredKey:
    inputs = {check.id: [case.inputs for case in key.tasks[check].cases] for check in visible}
    return StoredKey(key.kinds or {}, inputs, {check.id: key.tasks[check].expected for check in visible})


def _probes(exercise: Exercise, visible: list[Check]) -> str:
    """Feedback quotes a probe's own lines, so they keep their layout."""
    others = [node for node in exercise.probes.body if not isinstance(node, ast.FunctionDef | ast.Assign)]
    wanted = {check.probe for check in visible}.union(*map(_read_by, others), *map(bound_by, others))
    kept = {*_reached(exercise.probes, wanted), *others} - {n for n in others if _is_docstring(n)}
    lines = exercise.probes_text.split("\n")
    spans = [
        (min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1, node.end_lineno)
        for node in exercise.probes.body
        if node in kept
    ]
    return "\n\n\n".join("\n".join(lines[first:last]) for first, last in dict.fromkeys(spans)) + "\n"


def _rubric(exercise: Exercise) -> str:
    path = exercise.folder / "rubric.py"
    tree, names = ast.parse(text := read_text(path)), run_file(path, text)
    checks = [value for value in names.values() if isinstance(value, Check)]
    makers = {check.cases.__name__ for check in checks}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name in makers and node.decorator_list:
            node.body = [node.body[0] if _is_docstring(node.body[0]) else ast.Pass()]
    wanted = [
        name
        for name, value in names.items()
        if isinstance(value, Drawing) or (isinstance(value, Check) and not value.hidden)
    ]
    heading = "# A practice copy: the cases and their answers are in keys/.\n\n"
    return heading + "\n\n".join(map(ast.unparse, _reached(tree, wanted))) + "\n"


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _read_by(node: ast.AST) -> set[str]:
    """The module's names that a statement may read. A function's own variables are not among them."""
    read = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Load)}
    if isinstance(node, ast.FunctionDef):
        outside = [*node.decorator_list, node.args]
        own = {argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg)}
        return read.difference(own, *map(bound_by, node.body)).union(*map(_read_by, outside))
    return read


def _set_by(node: ast.stmt) -> set[str]:
    """With `TABLE.update(...)`, and `*` for an import whose names cannot be seen."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return {name}
        case ast.ImportFrom("__future__"):
            return {"*"}
        case ast.For() | ast.While() | ast.If() | ast.With() | ast.Try():
            inner = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)]
            return set(bound_by(node)).union(*map(_set_by, inner))
    return set(bound_by(node))


def _reached(tree: ast.Module, names: Collection[str]) -> list[ast.stmt]:
    """The top-level statements that these names depend on, in order."""
    wanted, kept = {"*", *names}, set[ast.stmt]()
    while found := [node for node in tree.body if node not in kept and not wanted.isdisjoint(_set_by(node))]:
        kept.update(found)
        wanted.update(*map(_read_by, found))
    return [node for node in tree.body if node in kept]


def _try_out(exercise: Exercise, files: Contents, visible: list[Check], sandbox: str) -> None:
    """The copy must have just the visible checks, and give the reference full marks on every key."""
    with TemporaryDirectory() as temporary:
        write(Path(temporary), files)
        try:
            copy = load_exercise(temporary)
            if [check.id for check in copy.checks] != [check.id for check in visible]:
                raise ExerciseError("one statement makes both hidden and visible checks")
            with Grader(copy, sandbox) as grader:
                for seed in range(KEYS):
                    report = grader.grade(submission_of(exercise.reference), seed)
                    if report.score != report.max_score:
                        problems = [check.message for check in report.checks if check.status != "passed"]
                        raise ExerciseError(report.message or problems[0])
        except ExerciseError as error:
            raise ExerciseError(
                f"{exercise.folder}: its practice copy would not work: {str(error).replace(temporary, 'copy')}. "
                "Define each check by a decorated function of its own, and open no file outside a check's body."
            ) from None
