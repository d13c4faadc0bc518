"""What a submission defines, as its child reports it. Only places that lie in its files are believed."""

from difflib import SequenceMatcher
from typing import NamedTuple

from grader.submission import Submission


class Place(NamedTuple):
    file: str
    line: int


class Entry(NamedTuple):
    file: str
    kind: str
    name: str
    line: int
    last_line: int
    first_parameter: str

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


class Outline:
    def __init__(self, submission: Submission, rows: object) -> None:
        self.files = {file.name: file for file in submission.files}
        self.entries = [
            Entry(*row)
            for row in (rows if isinstance(rows, list) else [])
            if isinstance(row, list) and list(map(type, row)) == [str, str, str, int, int, str] and len(row[2]) < 200
        ]

    def text_at(self, place: Place | None) -> str | None:
        """None unless there is such a line."""
        if place and place.file in self.files and 0 < place.line < 2**31:
            lines = self.files[place.file].text.split("\n", place.line)
            return lines[place.line - 1] if place.line <= len(lines) else None
        return None

    def function_at(self, place: Place) -> str | None:
        """The function or method that holds a line, and not one nested in that."""
        holders = (e for e in self.entries if e.kind == "def" and e.file == place.file)
        return next((entry.name for entry in holders if entry.line <= place.line <= entry.last_line), None)

    def last(self, name: str, *kinds: str) -> Entry | None:
        """A scratch file may define a name twice. The later one counts."""
        return next((entry for entry in reversed(self.entries) if entry.name == name and entry.kind in kinds), None)


def closest(wanted: str, entries: list[Entry]) -> Entry | None:
    """The entry that was probably meant to have this name: `neuron` for `Neuron`, or `weights` for `w`."""

    def likeness(entry: Entry) -> float:
        ours, theirs = (name.replace("_", "").lower() for name in (wanted, entry.short_name))
        if ours == theirs:
            return 1
        extends = bool(theirs) and (
            theirs.startswith(ours) or ours.startswith(theirs) or (len(theirs) > 2 and theirs in ours)
        )
        return max(SequenceMatcher(None, ours, theirs).ratio(), 0.75 * (extends or (len(ours) > 2 and ours in theirs)))

    best = max(entries[:500], key=likeness, default=None)
    return best if best and likeness(best) >= 0.75 else None
