"""Find the submissions in a checkout, whether it holds one learner's work or a folder for each.

A submission's *home* is a folder that holds the exercise's main file, or a file that defines most of its
names. Homes are written as prefixes: `""` is the top of the checkout, `"learners/ria/"` a folder in it.
"""

import posixpath
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from grader.errors import Rejected
from grader.intake import code, read_file, read_folder, read_path
from grader.intake.choose import is_named
from grader.intake.entries import Budget, Entry, list_folder
from grader.intake.shelf import CODE_SUFFIX, plain_name
from grader.submission import Submission, Wanted

Work = Submission | Rejected


class Checkout:
    def __init__(
        self, top: Path, scope: str, wanted: Wanted, skip: tuple[str, ...], touched: Collection[str] | None
    ) -> None:
        """Look at the path `scope` alone, passing over the prefixes in `skip`.

        `touched` holds the folders that lead to a changed file. Elsewhere, homes are known only by file names.
        """
        self.top, self._wanted = top, wanted
        self._below: dict[str, list[Entry]] = {}
        self._works: dict[str, Work] = {}
        path = top / scope
        if path.resolve() != path:
            raise Rejected(f"{scope} is a link or lies behind one, and links are never followed.")
        self._is_folder = path.is_dir()
        if not self._is_folder:
            self.scope, self.homes = scope, {scope} if path.exists() else set()
            return
        self.scope = f"{scope}/".lstrip("/")
        marks: dict[str, list[Entry]] = {}
        for entry in list_folder(str(path), Budget(), self.scope):
            if entry.path.startswith(skip):
                continue
            folders = folders_above(entry.path)
            for folder in folders:
                self._below.setdefault(folder, []).append(entry)
            if self._has_main_name(entry) or ((touched is None or folders[-1] in touched) and self._is_work(entry)):
                marks.setdefault(folders[-1], []).append(entry)
        # A starter above other homes is the one that was handed out.
        outer = {folder for home in marks for folder in folders_above(home)[:-1]}
        self.homes = {home for home in marks if home not in outer or not all(map(self._is_starter, marks[home]))}

    def submissions(self, matters: Callable[[str, Work], bool], among: Collection[str]) -> Iterator[tuple[str, Work]]:
        """Of the homes in `among`, those whose work `matters`.

        As in any folder that is handed in, a main file speaks for the copies below it.
        """
        taken: set[str] = set()
        for home in sorted(self.homes.intersection(among)):
            if not taken.intersection(folders_above(home)) and matters(home, work := self.read(home)):
                if self._is_main(home, work):
                    taken.add(home)
                yield home, work

    def read(self, home: str) -> Work:
        """The work in a home, with each file's origin given from the top of the checkout."""
        if home not in self._works:
            self._works[home] = self._work_in(home)
        return self._works[home]

    def _work_in(self, home: str) -> Work:
        if not self._is_folder:
            return _attempt(posixpath.dirname(home), lambda: read_path(self.top / home, self._wanted))
        entries = self._below.get(home, [])
        own = [e for e in entries if self.homes.isdisjoint(folders_above(e.path)[home.count("/") + 1 :])]
        work = self._read(home, own)
        if len(own) < len(entries) and self._is_main(home, work):
            return self._read(home, entries)  # Its helper modules may be what made those folders homes.
        return work

    def passed_over(self, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each of these files that could be a submission and is no part of its folder's, with the one that is."""
        for home in sorted(self.homes.intersection(folders_above(path)[-1] for path in paths)):
            if isinstance(work := self.read(home), Rejected):
                continue
            own = [e for e in self._below.get(home, []) if e.path in paths and folders_above(e.path)[-1] == home]
            for entry in own:
                if not any(file.came_from(entry.path) for file in work.files) and self._is_work(entry):
                    yield entry.path, work.files[0].origin

    def _read(self, home: str, entries: list[Entry]) -> Work:
        relative = [entry._replace(path=entry.path.removeprefix(home)) for entry in entries]
        return _attempt(home, lambda: read_folder(relative, self._wanted))

    def _is_main(self, home: str, work: Work) -> bool:
        return isinstance(work, Submission) and work.files[0].origin == home + self._wanted.files[0]

    def _has_main_name(self, entry: Entry) -> bool:
        return bool(CODE_SUFFIX.search(entry.name)) and plain_name(entry.name) == self._wanted.files[0].lower()

    def _is_work(self, entry: Entry) -> bool:
        if not (CODE_SUFFIX.search(entry.name) or entry.name.lower().endswith(".zip")):
            return False
        work = _attempt("", lambda: read_file(entry, self._wanted))
        if isinstance(work, Rejected):
            return False
        main = work.files[0]
        return code.defines_most(main.text, self._wanted.names) or is_named(main.origin, main.name)

    def _is_starter(self, entry: Entry) -> bool:
        work = _attempt("", lambda: read_file(entry, self._wanted))
        starter = code.essence(self._wanted.starters.get(self._wanted.files[0], ""))
        return isinstance(work, Submission) and code.essence(work.files[0].text) in ([], starter)


def folders_above(path: str) -> list[str]:
    """`a/b/c.py` and `a/b/` both give `""`, `a/` and `a/b/`."""
    return ["", *(path[: index + 1] for index, character in enumerate(path) if character == "/")]


def _attempt(folder: str, read: Callable[[], Submission]) -> Work:
    try:
        work = read()
    except Rejected as refusal:
        return refusal
    return work._replace(files=tuple(file._replace(origin=posixpath.join(folder, file.origin)) for file in work.files))
