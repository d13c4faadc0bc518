"""Keep all of a results folder's scores out of one total: that of the exercise as it is now."""

from grader.batch.files import Folder, report_name
from grader.batch.journal import Journal


def adopt_total(journal: Journal, folder: Folder, max_score: float) -> None:
    if journal.max_score is None:
        _recover_total(journal, folder)
    if journal.max_score != max_score:
        journal.add("max_score", max_score)


def _recover_total(journal: Journal, folder: Folder) -> None:
    """A journal from before 0.3.0 names no total, and its learners may have been graded out of different ones."""
    editions = {id: record.basis.get("the exercise") for id, record in journal.records.items()}
    totals: dict[str | None, float] = {}
    for id, record in journal.records.items():
        if editions[id] not in totals and folder.holds(report_name(record.stem), record.report_crc):
            totals[editions[id]] = folder.report(record.stem).max_score
    if not journal.last_graded or not (latest := totals.get(editions[journal.last_graded.id])):
        return
    others = {id: total for id, edition in editions.items() if (total := totals.get(edition)) and total != latest}
    journal.add("max_score", latest)
    for id, total in others.items():
        journal.save(journal.records[id].scaled(latest / total))
    if others:
        journal.add("finished", True)  # Or `--never-lower` would go back to their unscaled scores.
