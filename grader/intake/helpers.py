"""The learner's own modules that the chosen files import, directly or through one another."""

import posixpath
import re
from collections.abc import Iterator

from grader.intake import code
from grader.intake.entries import MAX_FOLDER_DEPTH, MB, OverLimit
from grader.intake.shelf import Shelf
from grader.submission import SourceFile

MAX_MODULES = 200
MAX_TOTAL_BYTES = 4 * MB
MAX_IMPORTED_NAMES = 5_000

_SEARCH_PATH_LINE = re.compile(r"sys\.path\.(?:append|insert)\(.*")
_FOLDER_LITERAL = re.compile(r"['\"]([\w./ -]++)['\"]")


def with_helpers(files: list[SourceFile], folder: str, shelf: Shelf, provided: tuple[str, ...]) -> list[SourceFile]:
    """`files` have their import names; `folder` is where the first of them lay on the shelf."""
    roots = _roots(folder, files[0].text)
    files = list(files)
    seen = {*provided, *(file.name for file in files)}
    for file in files:
        for name in _paths_imported(file):
            if name in seen:
                continue
            seen.add(name)
            if len(seen) > MAX_IMPORTED_NAMES:
                raise OverLimit(f"The code imports over {MAX_IMPORTED_NAMES:,} names, which is the limit.")
            found = (shelf.module(posixpath.join(root, name)) for root in roots)
            if helper := next(filter(None, found), None):
                files.append(helper._replace(name=name))
        if len(files) > MAX_MODULES or sum(len(file.text) for file in files) > MAX_TOTAL_BYTES:
            limit = f"{MAX_MODULES} files or {MAX_TOTAL_BYTES // MB} MB"
            raise OverLimit(f"The code and the modules that it imports come to over {limit}, which is the limit.")
    return files


def _roots(folder: str, text: str) -> list[str]:
    """The main file's folder, those that it adds to `sys.path`, then those above it (`from src import x`)."""
    added = [name for line in _SEARCH_PATH_LINE.findall(text) for name in _FOLDER_LITERAL.findall(line)]
    roots = [folder, *(posixpath.normpath(posixpath.join(folder, name)) for name in added[:8])]
    for _ in range(min(folder.count("/") + bool(folder), MAX_FOLDER_DEPTH)):
        folder = posixpath.dirname(folder)
        roots.append(folder)
    return [root for root in roots if root != "." and not root.startswith(("/", ".."))]


def _paths_imported(file: SourceFile) -> Iterator[str]:
    """Each path that an import could load. `from a import b` may mean a.py, a/__init__.py or a/b.py."""
    for module, names in code.imports(file.text):
        dots = len(module) - len(module.lstrip("."))
        parts = (file.name.split("/")[:-dots] if dots else []) + [part for part in module.split(".") if part]
        if len(parts) > MAX_FOLDER_DEPTH:
            continue
        stems = ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
        stems += ["/".join([*parts, name]) for name in names if name.isidentifier()]
        for stem in stems:
            yield f"{stem}/__init__.py"
            yield f"{stem}.py"
