"""Which of a submission's files is the one that the exercise asks for. docs/submissions.md has the rules."""

import posixpath
import re

from grader.errors import Rejected
from grader.intake import code
from grader.intake.entries import Entry
from grader.intake.shelf import CODE_SUFFIX, Shelf, cannot_tell, listed, plain_name
from grader.submission import SourceFile, Wanted

_WORD = re.compile(r"[^\W\d_]+")
_OTHER_ARCHIVE = re.compile(r"\.(?:rar|7z|tgz|tar(?:\.\w+)?)$", re.IGNORECASE)
_NOT_THE_WORK = {"test", "tests", "conftest", "setup", "old", "backup", "bak", "draft", "checkpoint"}


class Chooser:
    def __init__(self, shelf: Shelf, wanted: Wanted) -> None:
        self.shelf, self.wanted = shelf, wanted
        self.notes: list[str] = []

    def main(self) -> SourceFile:
        name = self.wanted.files[0]
        if exact := self._exact(name):
            if copies := [e.path for e in self.shelf.entries if is_copy(e.path, name) and not is_named(e.path, name)]:
                self.notes.append(f"Passed over {listed(copies)}: {exact.origin} has the exact name.")
            return exact
        self.shelf.open_zips()
        if exact := self._exact(name):
            return exact
        files = self._candidates(name)
        worked = [file for file in files if not self.is_untouched(file, name)]
        chosen = self._best(name, worked)
        if not chosen and self.shelf.problems:  # The work may be in the file that could not be read.
            raise Rejected(self.shelf.problems[0])
        chosen = chosen or self._last_resort(name, files)
        self.notes += [
            f"Passed over {file.origin}: it is {'the untouched starter' if file.text.strip() else 'empty'}."
            for file in files
            if file not in worked and file is not chosen and is_named(file.name, name)
        ][:3]
        self.notes += [f"Not read: {problem}" for problem in self.shelf.problems[:3]]
        return chosen

    def other(self, name: str, folder: str) -> SourceFile | None:
        """A further file that the exercise wants: the one beside the main file, or else one of its name."""
        beside = self.shelf.module(posixpath.join(folder, name))
        if beside and not self.is_untouched(beside, name):
            return beside
        entries = [entry for entry in self.shelf.entries if is_copy(entry.path, name)]
        files = [*map(self.shelf.read, entries), *(f for f in self.shelf.written if is_named(f.name, name))]
        worked = [file for file in files if not self.is_untouched(file, name)]
        return _only(name, worked) if worked else beside or next(iter(files), None)

    def is_untouched(self, file: SourceFile, name: str) -> bool:
        lines = code.essence(file.text)
        return not lines or lines == code.essence(self.wanted.starters.get(name, ""))

    def _exact(self, name: str) -> SourceFile | None:
        """Of several, one that lies above all the others wins: it is where the exercise asked for it."""
        entries = [entry for entry in self.shelf.entries if is_named(entry.path, name) and not entry.refusal]
        entries.sort(key=lambda entry: entry.path.count("/"))
        worked: list[SourceFile] = []
        below = []
        for entry in entries:
            home = worked[0].name.removesuffix(name) if worked else None
            if home is not None and entry.path.startswith(home) and entry.path != worked[0].name:
                below.append(entry.path)
            elif not self.is_untouched(file := self.shelf.read(entry), name):
                worked.append(file)
        if below:
            self.notes.append(f"Passed over {listed(below)}: {worked[0].origin} is nearer the top.")
        return _only(name, worked) if worked else None

    def _candidates(self, name: str) -> list[SourceFile]:
        """All the Python files and notebooks that are not there to be another wanted or provided file."""

        def could_be(path: str) -> bool:
            return not any(is_copy(path, other) for other in self.wanted.files[1:] + self.wanted.provided)

        entries = [e for e in self.shelf.entries if _holds_code(e, name) and could_be(e.path)]
        files = [
            self.shelf.read(entry) if is_copy(entry.path, name) and not entry.refusal else self.shelf.try_read(entry)
            for entry in entries
        ]
        written = [file for file in self.shelf.written if could_be(file.name) and CODE_SUFFIX.search(file.name)]
        return [*filter(None, files), *written]

    def _best(self, name: str, files: list[SourceFile]) -> SourceFile | None:
        if exact := [file for file in files if is_named(file.name, name)]:
            return _only(name, exact)
        required = set(self.wanted.names)
        if required:
            files = [file for file in files if code.defined(file.text) & required]
        else:
            files = [file for file in files if not _words(file.name) & _NOT_THE_WORK - _words(name)]
        imported = {module.rpartition(".")[2] + ".py" for f in files for module, _ in code.imports(f.text)}
        whole = [file for file in files if required <= _bound(file)]
        leaves = [file for file in files if posixpath.basename(file.name) not in imported]
        renamed = [file for file in leaves if _is_renamed(file.name, name)]
        for group in (renamed, [file for file in whole if file in leaves], whole, leaves, files):
            if group:
                return _only(name, group)
        return None

    def _last_resort(self, name: str, files: list[SourceFile]) -> SourceFile:
        """With no work in sight, a file of the right name is still graded: an empty one, or the starter."""
        named = [file for file in files if is_copy(file.name, name)]
        worked = [file for file in named if not self.is_untouched(file, name)]
        starters = [file for file in files if file.text.strip() and self.is_untouched(file, name)]
        if worked or named or starters:
            return _only(name, worked) if worked else (named or starters)[0]
        paths = [entry.path for entry in self.shelf.entries]
        if not paths:
            raise Rejected(f"There is no {name} here, nor any other file.")
        defines = f", nor a Python file that defines {listed(list(self.wanted.names))}" * bool(self.wanted.names)
        raise Rejected(f"There is no {name} here{defines}. Found: {listed(paths)}.")


def _only(name: str, files: list[SourceFile]) -> SourceFile:
    if len(files) > 1 and len({tuple(code.essence(file.text)) for file in files}) > 1:
        raise Rejected(cannot_tell(name, files))
    return files[0]


def _bound(file: SourceFile) -> set[str]:
    return code.defined(file.text).union(*(names for _, names in code.imports(file.text)))


def _words(path: str) -> set[str]:
    return set(_WORD.findall(CODE_SUFFIX.sub("", posixpath.basename(path)).lower()))


def is_named(path: str, name: str) -> bool:
    return path == name or path.endswith(f"/{name}")


def is_copy(path: str, name: str) -> bool:
    """`NN.py`, `nn (1).py`, `nn.py.txt`, `nn.ipynb`."""
    return is_named(path, name) or (bool(CODE_SUFFIX.search(path)) and is_named(plain_name(path), name.lower()))


def _is_renamed(path: str, name: str) -> bool:
    """A copy, or `nn_final.py` or `Copy of nn.py`; but not `test_nn.py` or `nn_old.py`."""
    words, wanted = _words(path), _words(name)
    return is_copy(path, name) or (wanted <= words and not (words - wanted) & _NOT_THE_WORK)


def _holds_code(entry: Entry, name: str) -> bool:
    """An archive that we cannot open counts, so that its refusal is heard."""
    stem = posixpath.basename(name).removesuffix(".py").lower()
    suffix = CODE_SUFFIX.search(entry.path) or _OTHER_ARCHIVE.search(entry.path)
    return bool(suffix) or entry.name.lower() in (stem, f"{stem}.txt")
