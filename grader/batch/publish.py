"""The files about the whole class, written afresh at the end of each run."""

import base64
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from grader.batch.files import Folder, feedback_name, report_name
from grader.batch.journal import Journal, Record
from grader.batch.outcome import Outcome, adjustment, concerns, label, shown
from grader.batch.overview import Member, overview, overview_stylesheet
from grader.batch.table import write_table
from grader.render import render
from grader.render.templating import environment, stylesheet
from grader.report import printable


def publish(outcome: Outcome, folder: Folder, journal: Journal) -> None:
    _remark_on_adjusted_scores(folder, journal)
    if outcome.filled:
        # Remembered first: once uploaded, a value that we had forgotten would pass for the instructor's.
        if new := {key: values for key, values in outcome.filled.written.items() if journal.written.get(key) != values}:
            journal.add("written", new)
            journal.sync()
        folder.write("gradebook.csv", outcome.filled.data)
    elif outcome.graded_now or outcome.changes:
        with suppress(FileNotFoundError):  # An earlier run's is out of date, and must not be uploaded.
            os.remove(folder / "gradebook.csv")
    folder.write("grades.csv", write_table(_grades(outcome)))
    folder.write("entries.csv", write_table(_entries(outcome)))
    folder.write("changes.csv", write_table(_changes(outcome)))
    folder.write("index.html", _dashboard(outcome).encode())
    if outcome.feedback_zips:
        from grader.batch.feedback import pack_feedback

        pack_feedback(outcome, folder)
    journal.add("finished", True)
    journal.sync()


def _remark_on_adjusted_scores(folder: Folder, journal: Journal) -> None:
    """A feedback page must not contradict the gradebook in silence. An override's reason stays private."""
    for id, record in list(journal.records.items()):
        score = journal.score(id)
        remark = f"Your instructor has recorded a score of {shown(score)} out of {shown(journal.max_score)}."
        remark *= score != record.summary["score"]
        if remark != record.remark and folder.holds(report_name(record.stem), record.report_crc):
            report = folder.report(record.stem)
            page = render(
                report.model_copy(update={"notes": (*filter(None, [remark]), *report.notes)}), "html"
            ).encode()
            journal.save(record._replace(remark=remark, feedback_crc=folder.write(feedback_name(record.stem), page)))


def _grades(outcome: Outcome) -> Iterator[list[str]]:
    results, maximum = outcome.results, shown(outcome.rubric.max_score)
    before, after = ["id", "name", "status", "score", "max_score"], ["late", "submitted", "mistake", "note"]
    groups = [group.id for group in outcome.rubric.groups]
    yield [*before, *(f"{group} points" if group in before + after else group for group in groups), *after]
    for id, record in sorted(results.records.items()):
        summary, about = record.summary, record.about
        yield [
            *(id, about["name"], summary["status"], shown(results.score(id)), maximum),
            *(shown(summary["groups"].get(group)) for group in groups),
            {None: "", True: "yes", False: "no"}[about["late"]],
            about["submitted"],
            "".join(summary["mistakes"][:1]),
            adjustment(results, id) or summary["message"],
        ]


def _entries(outcome: Outcome) -> list[tuple[str, str, str]]:
    records = outcome.results.records
    used = [
        (item.path, records[learner.id].summary["status"], learner.id)
        for learner in outcome.download.learners
        for item, _ in learner.parts
    ]
    return [("entry", "fate", "id"), *sorted([*used, *outcome.download.others])]


def _changes(outcome: Outcome) -> Iterator[list[str]]:
    yield ["id", "name", "before", "after", "why"]
    for id, before, after, why in outcome.changes:
        yield [id, outcome.results.records[id].about["name"], shown(before), shown(after), why]


def _dashboard(outcome: Outcome) -> str:
    def link(record: Record) -> str:
        return quote(feedback_name(record.stem))

    results = outcome.results
    records = [record for _, record in sorted(results.records.items())]
    members = [Member(label(record), link(record), results.score(record.id), record.summary) for record in records]
    jinja = environment("grader.batch")
    script = jinja.get_template("search.js").render()
    return jinja.get_template("index.html").render(
        outcome=outcome,
        stylesheet=stylesheet() + overview_stylesheet(),
        overview=overview(outcome.rubric, members, most_names=len(members)),
        concerns=concerns(outcome),
        rows=zip(members, (record.about["late"] for record in records), strict=True),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        link=link,
        label=label,
        shown=shown,
        printable=printable,
    )
