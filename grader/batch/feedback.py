"""The zips that Moodle and Canvas take back, to hand each learner their feedback."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO

from grader.batch.files import Folder, feedback_name
from grader.batch.outcome import Outcome
from grader.errors import Rejected
from grader.intake.entries import Entry
from grader.intake.shelf import CODE_SUFFIX, MAX_NOTEBOOK_BYTES
from grader.intake.text import decode, refuse_other_formats, unix_lines
from grader.render import words
from grader.report import Finding, Report, printable

Members = Iterator[tuple[str, bytes]]


def pack_feedback(outcome: Outcome, folder: Folder) -> None:
    for name in outcome.feedback_zips:
        with folder.replacing(name) as file:
            _pack(file, (_for_moodle if "moodle" in name else _for_canvas)(outcome, folder))


def _pack(file: IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members:
            archive.writestr(printable(name).replace("\\", "_"), data)


def _for_moodle(outcome: Outcome, folder: Folder) -> Members:
    """Moodle goes by the number in a folder's name.

    For group work, some releases take that for a group's id and others for a participant's. So both get a folder,
    except where one number could mean either, and would show one group's code to another.
    """
    downloaded = {who.id: who for who in outcome.download.learners if outcome.download.layout == "Moodle"}
    targets = {id: (who.name, id) for id, who in downloaded.items() if id.isdecimal()}
    if outcome.filled and outcome.book and outcome.book.lms == "Moodle":
        seats = {seat.ids[0]: (seat.name, grade.id) for seat, grade in outcome.filled.seats}
        clashing = outcome.clashing_numbers
        targets = {number: target for number, target in (seats | targets).items() if number not in clashing}
    for participant, (name, id) in targets.items():
        own = downloaded[id].parts if participant == id and id in downloaded else []
        made = f"{re.sub(r'^[.~]|[_/]', ' ', name)}_{participant}_assignsubmission_file"
        home = next((item.name for item, _ in own if not item.entry), made)
        record = outcome.results.records[id]
        if folder.holds(feedback_name(record.stem), record.feedback_crc):
            yield f"{home}/feedback.html", folder.read(feedback_name(record.stem))


def _for_canvas(outcome: Outcome, folder: Folder) -> Members:
    """Canvas goes by the ids in a file's name, and shows the file under the name that its learner gave it."""
    for learner in outcome.download.learners:
        if learner.id in outcome.failures:
            continue
        record = outcome.results.records[learner.id]
        report = folder.report(record.stem)
        comments = as_comments(report, record.remark)
        for item, name in learner.parts:
            if data := item.entry and _with_comments(item.entry._replace(path=name), report, comments):
                yield item.name, data


def _with_comments(entry: Entry, report: Report, comments: str) -> bytes | None:
    """A file of the kind that was handed in. None for one that holds no code, such as a PDF."""
    try:
        if entry.path.lower().endswith(".zip"):
            sources = [(file.name, f"{comments}\n{file.text}".encode()) for file in report.files]
            _pack(stream := io.BytesIO(), sources or [("feedback.txt", comments.encode())])
            return stream.getvalue()
        if not CODE_SUFFIX.search(entry.path) and entry.path not in (file.origin for file in report.files):
            return None
        data = entry.read(MAX_NOTEBOOK_BYTES)
        refuse_other_formats(data, entry.path)
        text = unix_lines(decode(data, entry.path))
    except Rejected:
        return comments.encode() if CODE_SUFFIX.search(entry.path) else None
    try:
        notebook = json.loads(text) if text.lstrip().startswith("{") else {}
        # Last, so that the cells keep the numbers that the feedback gives them.
        notebook["cells"].append(_code_cell(comments, notebook))
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        return f"{comments}\n{text}".encode(errors="replace")
    return json.dumps(notebook, indent=1).encode()


def _code_cell(source: str, notebook: dict[str, int]) -> dict[str, object]:
    cell: dict[str, object] = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    return cell | {"source": source} | ({"id": "grader-feedback"} if notebook.get("nbformat_minor", 0) >= 5 else {})


def as_comments(report: Report, remark: str = "") -> str:
    """The first two lines are ours alone, since Python looks there for an encoding."""
    parts = ["===== Feedback =====", f"{report.title}: {words.headline(report)}", remark, report.message, *report.notes]
    if report.status == "graded":
        points = (f"{g.title}: {words.number(g.points)} / {words.number(g.max_points)}" for g in report.groups)
        parts.append("\n".join(points))
    parts += [_finding(f"Fix {order}", finding, report) for order, finding in enumerate(report.diagnoses, 1)]
    explained = {check for diagnosis in report.diagnoses for check in diagnosis.checks}
    for check in report.checks:
        if report.status == "graded" and check.status != "passed" and check.id not in explained:
            parts.append(f"Not passed: {check.title}\n{words.failure(check)}")
    parts += [_finding("Advice", finding, report) for finding in report.advice]
    parts.append("===== Line numbers count in your file as you handed it in. =====")
    return "".join(f"# {line}".rstrip() + "\n" for line in printable(words.paragraphs(*parts)).split("\n"))


def _finding(kind: str, finding: Finding, report: Report) -> str:
    file = report.file_of(finding)
    quoted = file.text.split("\n")[finding.line - 1 : finding.line] if file and finding.line else []
    lines = [f"{kind}: {finding.title}", report.place(finding), *(f"    {line.strip()}" for line in quoted)]
    return "\n".join(filter(None, [*lines, words.explain(finding)]))
