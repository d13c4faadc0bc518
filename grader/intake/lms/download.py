"""A class's folder or zip as a tree of items, and the learners that a layout finds in it."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from grader.errors import Rejected
from grader.intake import code, read_file, read_folder
from grader.intake.entries import ESCAPES, Budget, Entry, list_folder, list_zip, on_disk, scan, without_litter
from grader.submission import Submission, Wanted

MAX_CLASS_ENTRIES = 2_000_000

Fate = Literal["graded", "superseded", "litter", "not understood"]


class Item(NamedTuple):
    """A file or a folder in the download."""

    path: str
    entry: Entry | None
    """None for a folder."""
    children: Callable[[], list["Item"]] = list
    files: Callable[[], list[Entry]] = list
    """All that lies below a folder, by paths from there, without litter."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def contents(self, name: str) -> list[Entry]:
        """A folder's files, or this file under the name that its learner gave it."""
        return [self.entry._replace(path=name)] if self.entry else self.files()


class Part(NamedTuple):
    item: Item
    name: str = ""
    """For a file, what its learner called it."""


@dataclass
class Learner:
    id: str
    name: str
    parts: list[Part]
    """One whole attempt."""
    aliases: tuple[str, ...] = ()
    late: bool | None = None
    submitted: str = ""
    problem: str = ""
    """Why there is nothing to grade."""
    warning: str = ""
    """Something that the instructor should check."""
    rivals: bool = False
    """Each part claims to be the whole work, as `ria.zip` and `ria/` do."""
    newest_first: bool = False
    """The parts are in order of upload, and may be of several attempts."""

    def read(self, wanted: Wanted) -> Submission:
        if self.problem:
            raise Rejected(self.problem)
        if not self.rivals:
            entries = [entry for item, name in self.parts for entry in item.contents(name)]
            work = read_file(entries[0], wanted) if len(entries) == 1 else read_folder(entries, wanted)
            if self.newest_first and (later := _later_work(entries, work, wanted)):
                self.warning = f"{work.files[0].origin} was graded, but {later} was uploaded after it and differs."
            return work
        works = [
            read_file(item.contents(name)[0], wanted) if item.entry else read_folder(item.files(), wanted)
            for item, name in self.parts
        ]
        if len({work.digest for work in works}) > 1:
            names = " and ".join(item.name for item, _ in self.parts)
            raise Rejected(f"{names} are both this learner's, and they differ. Keep only one.")
        return works[0]


def _later_work(newest_first: list[Entry], graded: Submission, wanted: Wanted) -> str | None:
    """A resubmission under another name cannot be told from a second file of the same attempt."""
    main, origins = graded.files[0], [file.origin for file in graded.files]
    for entry in newest_first:
        if main.came_from(entry.path):
            break
        with suppress(Rejected):
            other = read_file(entry, wanted).files[0]
            is_used = other.origin in origins or code.essence(other.text) == code.essence(main.text)
            if not is_used and code.defines_most(other.text, wanted.names):
                return entry.path
    return None


@dataclass
class Download:
    layout: str
    """The LMS, or "" for one file or folder a learner."""
    learners: list[Learner] = field(default_factory=list)
    others: list[tuple[str, Fate, str]] = field(default_factory=list)
    """Each item that is no part of a graded attempt: its path, its fate, and its learner's id if known."""

    def set_aside(self, item: Item, fate: Fate, id: str = "") -> None:
        self.others.append((item.path, fate, id))

    def add_newest(self, attempts: list[Learner]) -> None:
        """Of one learner's attempts, take the last that was submitted. The others are superseded."""
        *earlier, newest = sorted(attempts, key=lambda attempt: attempt.submitted)
        self.learners.append(newest)
        for attempt in earlier:
            for item, _ in attempt.parts:
                self.set_aside(item, "superseded", attempt.id)


def top_items(path: str, skip: str, closing: ExitStack) -> list[Item]:
    """`skip` is a folder to leave out: the results, where they lie among the submissions."""
    if os.path.isdir(path):
        return _on_disk(os.path.realpath(path), "", os.path.realpath(skip))
    name = os.path.basename(path)
    stream = closing.enter_context(on_disk(name, os.path.realpath(path)).opened())
    if stream.read(2) != b"PK":
        raise Rejected(f"{name} is neither a folder nor a zip.")
    return _in_zip(list_zip(stream, name, Budget(MAX_CLASS_ENTRIES)), "")


def _on_disk(folder: str, prefix: str, skip: str) -> list[Item]:
    items = []
    for found in scan(folder, prefix):
        path = prefix + found.name
        if not found.is_dir(follow_symlinks=False):
            items.append(Item(path, on_disk(path, found)))
        elif found.path != skip:
            children = partial(_on_disk, found.path, f"{path}/", skip)
            items.append(Item(path, None, children, partial(list_folder, found.path)))
    return items


def _in_zip(entries: list[Entry], prefix: str) -> list[Item]:
    items = []
    folders: dict[str, list[Entry]] = {}
    for entry in entries:
        first, slash, rest = entry.path.partition("/")
        if slash and entry.refusal != ESCAPES:
            folders.setdefault(first, []).extend([entry._replace(path=rest)] if rest else [])
        else:
            items.append(Item(prefix + entry.path, entry))
    for name, inside in folders.items():
        path = prefix + name
        items.append(Item(path, None, partial(_in_zip, inside, f"{path}/"), partial(without_litter, inside)))
    return sorted(items, key=lambda item: item.path)
