"""`valeria_[LATE_]311_88020_nn.py`: a name, the user's id, the file's id and the file's name."""

import re
import statistics
from collections.abc import Collection
from typing import NamedTuple

from grader.intake.lms.download import Download, Item, Learner, Part

_ANONYMOUS = re.compile(r"(LATE_|late_)?anon_([A-Za-z0-9]+)_(?:(\d{1,20})_(.+)|(?:text|link)\.html)", re.S)
_AFTER_NAME = re.compile(r"(?=_(LATE_|late_)?(\d{1,20})_(?:(\d{1,20})_(.+)|(?:text|link)\.html$))", re.S)
_CLASH_SUFFIX = re.compile(r"-(?:\d+|[0-9a-f-]{36})(?=\.[^.]+$)")


class _Reading(NamedTuple):
    name: str
    late: bool
    user: str
    file_id: str
    """Empty for a typed entry or a link."""
    file: str


def read(items: list[Item], known_ids: Collection[str]) -> Download:
    download = Download("Canvas")
    readings = [_readings(item.name) if item.entry else [] for item in items]
    lengths = [len(found[0].file_id) for found in readings if len(found) == 1 and found[0].file_id]
    usual = statistics.median(lengths or [20])
    uploads: dict[str, list[tuple[_Reading, Item]]] = {}
    doubts = {}
    for item, found in zip(items, readings, strict=True):
        # `team_3_311_88020_nn.py` reads two ways. The gradebook knows its users; file ids are of a length.
        found = [reading for reading in found if reading.user in known_ids] or found
        if not found:
            download.set_aside(item, "not understood")
            continue
        best = min(found, key=lambda r: abs(len(r.file_id) - usual) if r.file_id else -1)
        uploads.setdefault(best.user, []).append((best, item))
        if len(found) > 1 and best.file_id:
            ids = " or ".join(reading.user for reading in found)
            doubts[best.user] = f"The id in {item.name} could be {ids}. The gradebook export would settle it."
    names = {(reading.name, user) for user, files in uploads.items() for reading, _ in files}
    if len(names) > 1.5 * len(uploads):  # As in `ria_2027_01_nn.py`, the number is nobody's id.
        return Download("Canvas")
    download.learners = [_learner(files, download, doubts.get(user, "")) for user, files in uploads.items()]
    return download


def _readings(name: str) -> list[_Reading]:
    if found := _ANONYMOUS.fullmatch(name):
        return [_Reading("", bool(found[1]), found[2], found[3] or "", found[4] or "")]
    readings = [
        _Reading(name[: found.start()], bool(found[1]), found[2], found[3] or "", found[4] or "")
        for found in _AFTER_NAME.finditer(name[:300])
        if re.fullmatch(r"\w*", name[: found.start()]) and not name[: found.start()].endswith(("_LATE", "_late"))
    ]
    return [reading for reading in readings if reading.late][:1] or readings


def _learner(files: list[tuple[_Reading, Item]], download: Download, warning: str) -> Learner:
    """One download holds one attempt. In several that were merged, the higher file id is the later upload."""
    files.sort(key=lambda file: -int(file[0].file_id or 0))
    newest = files[0][0]
    learner = Learner(newest.user, newest.name, [], late=newest.late, warning=warning, newest_first=True)
    taken = set()
    for reading, item in files:
        original = _CLASH_SUFFIX.sub("", reading.file)
        if not reading.file_id:
            download.set_aside(item, "not understood", learner.id)
        elif reading.late != newest.late or original in taken:
            download.set_aside(item, "superseded", learner.id)
        else:
            taken.add(original)
            learner.parts.append(Part(item, reading.file))
    if not learner.parts:
        learner.problem = "Only typed text or a link was handed in. Upload the file itself."
    return learner
