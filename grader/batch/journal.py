"""What a results folder remembers between runs: one JSON object a line, only ever appended to.

The first line is `{"format": 1, ...}`. Each later one has one key: `seed`, `max_score`, `record`, `overrides`,
`written` or `finished`. A line that a crash cut short is passed over, and its work is done again.
"""

import glob
import json
import os
import sys
from typing import IO, Any, NamedTuple

from grader.batch.files import STATE, Folder
from grader.batch.summary import Summary
from grader.errors import Rejected

FORMAT = 1
OUTPUTS = (
    *("grades.csv", "gradebook.csv", "changes.csv", "entries.csv", "index.html"),
    *("feedback-canvas.zip", "feedback-moodle.zip", "reports", "feedback", "superseded"),
)


class Record(NamedTuple):
    """A learner's result."""

    id: str
    stem: str
    """Names the learner's files."""
    about: dict[str, Any]
    """`name`, `aliases`, `late` and `submitted`, as the download gave them."""
    basis: dict[str, str]
    """All that the report depends on. When a value changes, its key says why the work is graded again."""
    revision: int
    summary: Summary
    report_crc: int = 0
    feedback_crc: int = 0
    protected: float | None = None
    """An earlier, higher score that `--never-lower` kept."""
    remark: str = ""
    """What the feedback page says of a score that is not the report's."""

    @property
    def score(self) -> float | None:
        return self.summary["score"] if self.protected is None else self.protected

    def scaled(self, factor: float) -> "Record":
        summary = self.summary.copy()
        summary["score"] = summary["score"] and _times(summary["score"], factor)
        summary["groups"] = {group: _times(points, factor) for group, points in summary["groups"].items()}
        return self._replace(summary=summary, protected=self.protected and _times(self.protected, factor))


class Override(NamedTuple):
    score: float
    reason: str


class Results:
    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self.overrides: dict[str, Override] = {}
        self.max_score: float | None = None
        """What all of these are out of."""

    def score(self, id: str) -> float | None:
        return self.overrides[id].score if id in self.overrides else self.records[id].score


class Journal(Results):
    def __init__(self, folder: Folder, exercise: str, layout: str, dry_run: bool) -> None:
        super().__init__()
        self.seed: int | None = None
        self.written: dict[str, list[float]] = {}
        self.given: dict[str, Override] = {}
        """The overrides as their file had them, before any scaling."""
        self.last_graded: Record | None = None
        self.before = Results()
        """As the last finished run left them, so that a resumed regrade still tells of every score that moved."""
        self._file: IO[bytes] | None = None
        path = folder / f"{STATE}/journal.jsonl"
        if not os.path.exists(path) and (found := [name for name in OUTPUTS if os.path.lexists(folder / name)]):
            raise Rejected(f"{folder / found[0]} is not from an earlier run, and would be lost. Choose another --out.")
        if not dry_run:
            self._open(folder, path)
        try:
            self._load(path, {"format": FORMAT, "exercise": exercise, "layout": layout})
        except BaseException:
            self.close()
            raise

    def add(self, key: str, value: Any) -> None:
        self._apply(key, value)
        self._append({key: value})

    def save(self, record: Record) -> None:
        self.add("record", record._asdict())

    def sync(self) -> None:
        if self._file:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _open(self, folder: Folder, path: str) -> None:
        os.makedirs(folder / STATE, exist_ok=True)
        self._file = open(path, "a+b", buffering=0)  # noqa: SIM115
        if sys.platform != "win32":
            import fcntl

            try:  # Unlike flock's, this lock is not inherited, so it ends the moment that this process does.
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                self.close()
                raise Rejected(f"Another run is writing to {folder.path}. Wait for it to end.") from None
        for name in ("reports", "feedback"):
            os.makedirs(folder / name, exist_ok=True)
        for draft in glob.glob("*.tmp", root_dir=folder / STATE):
            os.remove(folder / f"{STATE}/{draft}")

    def _load(self, path: str, header: dict[str, Any]) -> None:
        data = b""
        if self._file:
            self._file.seek(0)
            data = self._file.read()
        elif os.path.exists(path):
            with open(path, "rb") as file:
                data = file.read()
        self._separator = b"" if data.endswith(b"\n") or not data else b"\n"
        started = False
        for line in data.splitlines():
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            if started:
                self._apply(*entry.popitem())
            else:
                _check(entry, header, os.path.dirname(os.path.dirname(path)))
                started = True
        if not started:
            self._append(header)
        factor = (self.before.max_score or 1) / (self.max_score or 1)
        unfinished = {id: record.scaled(factor) for id, record in self.records.items() if id not in self.before.records}
        self.before.records |= unfinished

    def _apply(self, key: str, value: Any) -> None:
        if key == "record":
            record, earlier = Record(**value), self.records.get(value["id"])
            self.records[record.id] = record
            if not earlier or earlier.basis != record.basis:
                self.last_graded = record
        elif key == "overrides":
            given = {id: Override(*override) for id, override in value.items()}
            # A line that has not been edited is still out of the total that it was written for.
            self.overrides = {id: self.overrides[id] if self.given.get(id) == new else new for id, new in given.items()}
            self.given = given
        elif key == "written":
            self.written |= value
        elif key == "seed":
            self.seed = value
        elif key == "max_score":
            self._rescale(value)
        elif key == "finished":
            self.before.records, self.before.overrides = dict(self.records), self.overrides
            self.before.max_score = self.max_score

    def _rescale(self, max_score: float) -> None:
        if self.max_score:
            factor = max_score / self.max_score
            self.records.update({id: record.scaled(factor) for id, record in self.records.items()})
            self.overrides = {id: Override(_times(score, factor), why) for id, (score, why) in self.overrides.items()}
        self.max_score, self.before.max_score = max_score, self.before.max_score or max_score

    def _append(self, entry: dict[str, Any]) -> None:
        data = self._separator + json.dumps(entry).encode() + b"\n"
        self._separator = b""
        while self._file and data:  # A full disk first takes only a part, and then says so.
            data = data[self._file.write(data) :]


def _times(points: float, factor: float) -> float:
    return round(points * factor, 6)


def _check(found: dict[str, Any], header: dict[str, Any], folder: str) -> None:
    if found.get("format") != FORMAT:
        raise Rejected(f"{folder} was written by a later release of grader. Upgrade, or choose another --out.")
    if found != header:
        source = f"a {found['layout']} download" if found["layout"] else "a plain folder or zip"
        raise Rejected(f"{folder} holds the results of {found['exercise']} from {source}. Choose another --out.")
