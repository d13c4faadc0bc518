"""Files, notebooks, folders and zips become Submissions. docs/submissions.md has the rules and the limits."""

import os
import posixpath
import re
from contextlib import ExitStack

from grader.errors import Rejected
from grader.intake import code
from grader.intake.choose import Chooser, is_copy, is_named
from grader.intake.entries import Budget, Entry, in_memory, list_folder, on_disk
from grader.intake.helpers import with_helpers
from grader.intake.shelf import CODE_SUFFIX, ZIP_MARKS, Beside, Shelf
from grader.submission import SourceFile, Submission, Wanted

__all__ = ["read_path", "read_upload"]

_STATEMENT = re.compile(r"^(?:(?:def|class) \w++ ?[(:]|(?:from [\w.]++ )?import [\w*(]|\w++ ?[=(])", re.MULTILINE)


def read_path(path: str | os.PathLike[str], wanted: Wanted) -> Submission:
    """Read a file, a notebook, a folder or a zip. A file brings the modules beside it that it imports."""
    path = os.fspath(path)
    if os.path.isdir(path):
        return read_folder(list_folder(path), wanted)
    if not os.path.lexists(path):
        raise Rejected(f"There is no file or folder {path}.")
    folder, name = os.path.split(path)
    with ExitStack() as closing:
        return _read_one(Beside(on_disk(name, path), folder, Budget(), closing), wanted, closing)


def read_upload(file_name: str, data: bytes, wanted: Wanted) -> Submission:
    """Read a file, a notebook or a zip that is held in memory."""
    name = file_name.replace("\\", "/").rpartition("/")[2][-255:]
    return read_file(in_memory(name or wanted.files[0], data), wanted)


def read_file(entry: Entry, wanted: Wanted) -> Submission:
    """Read one file, notebook or zip, and nothing that lies beside it."""
    with ExitStack() as closing:
        return _read_one(Shelf([entry], Budget(), closing), wanted, closing)


def read_folder(entries: list[Entry], wanted: Wanted) -> Submission:
    with ExitStack() as closing:
        return _read_many(Shelf(entries, Budget(), closing), wanted)


def _read_many(shelf: Shelf, wanted: Wanted) -> Submission:
    chooser = Chooser(shelf, wanted)
    return _around(chooser.main(), chooser)


def _read_one(shelf: Shelf, wanted: Wanted, closing: ExitStack) -> Submission:
    (entry,) = shelf.entries
    if entry.path.lower().endswith(".zip") or entry.read(4) in ZIP_MARKS:
        return _read_many(Shelf(shelf.members(entry), shelf.budget, closing), wanted)
    chooser = Chooser(shelf, wanted)
    main = shelf.read(entry)
    if any(_could_be_main(file, wanted) for file in shelf.written):
        main = chooser.main()
    elif not (CODE_SUFFIX.search(entry.path) or main.cells or not main.text.strip() or _STATEMENT.search(main.text)):
        raise Rejected(f"{entry.path} holds no Python. Hand in your {wanted.files[0]}.")
    elif entry.name in wanted.provided:
        raise Rejected(f"The exercise supplies its own {entry.name}. Hand in your {wanted.files[0]}.")
    elif entry.name in wanted.files[1:]:
        raise Rejected(
            f"{entry.name} is only a part of the work. Hand it in with {wanted.files[0]}, in a folder or zip."
        )
    submission = _around(main, chooser)
    if isinstance(shelf, Beside):
        _refuse_the_work_of_others(submission, entry, wanted)
    return submission


def _could_be_main(file: SourceFile, wanted: Wanted) -> bool:
    defines = file.name.endswith(".py") and not code.defined(file.text).isdisjoint(wanted.names)
    return defines or is_copy(file.name, wanted.files[0])


def _around(main: SourceFile, chooser: Chooser) -> Submission:
    """The main file, the other wanted files, and what they import."""
    first, *others = chooser.wanted.files
    folder = main.name.removesuffix(first).rstrip("/") if is_named(main.name, first) else None
    folder = posixpath.dirname(main.name) if folder is None else folder
    files, notes = [main._replace(name=first)], chooser.notes
    for name in others:
        if file := chooser.other(name, folder):
            files.append(file._replace(name=name))
        else:
            notes.append(f"{name} is missing.")
    renamed = [f"Graded {file.origin} as {file.name}." for file in files if not is_named(file.origin, file.name)]
    return Submission(tuple(with_helpers(files, folder, chooser.shelf, chooser.wanted.provided)), (*renamed, *notes))


def _refuse_the_work_of_others(submission: Submission, given: Entry, wanted: Wanted) -> None:
    """A file may lie beside a whole class's, or the reference: `import bob` must not earn Bob's score."""
    main_name = posixpath.basename(wanted.files[0])
    for file in submission.files[1:]:
        if file.name in wanted.files or file.came_from(given.path):
            continue
        solves = not wanted.names or code.defines_most(file.text, wanted.names)
        if posixpath.basename(file.name) == main_name or (solves and given.name != main_name):
            raise Rejected(
                f"{given.name} imports {file.origin}, which could be another submission. "
                f"If both are yours, name the first {main_name} and grade the folder that holds them."
            )
