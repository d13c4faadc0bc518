"""A class's download becomes learners. Each LMS has a module here, with one function: `read(items)`."""

from collections.abc import Collection
from contextlib import ExitStack
from functools import partial

from grader.errors import Rejected
from grader.intake.entries import ESCAPES, is_litter
from grader.intake.lms import blackboard, brightspace, canvas, gradescope, moodle, plain
from grader.intake.lms.download import Download, Item, Learner, top_items
from grader.intake.shelf import listed
from grader.submission import Wanted

__all__ = ["Download", "Learner", "read_download"]

_MAX_WRAPPERS = 3


def read_download(
    path: str, wanted: Wanted, closing: ExitStack, skip: str = "", canvas_ids: Collection[str] = ()
) -> Download:
    """List the class. Its work is not read yet, and stays readable until `closing` closes."""
    items = top_items(path, skip or path, closing)
    outside = Download("")
    for depth in range(_MAX_WRAPPERS + 1):
        items = _usable(items, outside)
        download = _from_an_lms(items, canvas_ids)
        wrapper = None if download or depth == _MAX_WRAPPERS else plain.wrapper(items, wanted)
        if not wrapper:
            break
        for item in items:
            if item is not wrapper:
                outside.set_aside(item, "not understood")
        items = wrapper.children()
    download = download or plain.read(items, wanted)
    download.others += outside.others
    download.learners.sort(key=lambda learner: learner.id)
    if not download.learners:
        found = f" Found: {listed([item.path for item in items])}." if items else ""
        raise Rejected(f"{path} holds no learners. Give an LMS's download, or a file or folder for each.{found}")
    return download


def _usable(items: list[Item], outside: Download) -> list[Item]:
    usable = []
    for item in items:
        if item.entry and item.entry.refusal == ESCAPES:
            outside.set_aside(item, "not understood")
        elif is_litter(item.name):
            outside.set_aside(item, "litter")
        else:
            usable.append(item)
    return usable


def _from_an_lms(items: list[Item], canvas_ids: Collection[str]) -> Download | None:
    """The first layout that fits more of the items than could be learners without it."""
    read_canvas = partial(canvas.read, known_ids=canvas_ids)
    if (download := gradescope.read(items)).learners:
        return download
    for read in (moodle.read, brightspace.read, blackboard.read, read_canvas):
        download = read(items)
        strays = {path for path, fate, _ in download.others if fate == "not understood"}
        rivals = sum(plain.id_of(item) is not None for item in items if item.path in strays)
        if download.learners and len(items) - len(strays) >= rivals:
            return download
    return None
