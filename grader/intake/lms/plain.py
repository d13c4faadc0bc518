"""One file, notebook, zip or folder for each learner, whose id is its name."""

import re

from grader.errors import Rejected
from grader.intake import code, read_file
from grader.intake.choose import is_copy
from grader.intake.lms.download import Download, Item, Learner, Part
from grader.intake.shelf import CODE_SUFFIX
from grader.submission import Wanted

_ZIP_SUFFIX = re.compile(r"\.zip$", re.IGNORECASE)


def read(items: list[Item], wanted: Wanted) -> Download:
    download = Download("")
    parts: dict[str, list[Part]] = {}
    for item in items:
        if (id := id_of(item)) and item.name not in wanted.files:  # A bare nn.py names nobody.
            parts.setdefault(id, []).append(Part(item, item.name))
        else:
            download.set_aside(item, "not understood")
    download.learners = [Learner(id, "", found, rivals=True) for id, found in parts.items()]
    return download


def id_of(item: Item) -> str | None:
    if not item.entry:
        return item.name
    suffix = CODE_SUFFIX.search(item.name) or _ZIP_SUFFIX.search(item.name)
    return item.name[: suffix.start()] if suffix else None


def wrapper(items: list[Item], wanted: Wanted) -> Item | None:
    """A lone folder holds the class, unless it is the work of a class of one."""
    works = [item for item in items if id_of(item)]
    if len(works) != 1 or works[0].entry:
        return None
    inside = [item for item in works[0].children() if id_of(item)]
    main = wanted.files[0]
    if sum(bool(item.entry) and is_copy(item.name, main) for item in inside) != 1:
        return works[0] if inside else None
    # That file is the one learner's work, or else a starter that was left among the class's.
    others = sum(any(is_copy(entry.path, main) for entry in item.files()) for item in inside)
    files = [item for item in inside if item.entry and not is_copy(item.name, main)]
    is_class = others > 1 or len(files) >= 10 or sum(_solves(item, wanted) for item in files) > 1
    return works[0] if is_class else None


def _solves(item: Item, wanted: Wanted) -> bool:
    try:
        return code.defines_most(read_file(item.contents(item.name)[0], wanted).files[0].text, wanted.names)
    except Rejected:
        return False
