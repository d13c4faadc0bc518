"""What a run came to: whose score moved, and what needs the instructor's attention."""

from typing import NamedTuple

from grader.batch.exports import Gradebook
from grader.batch.gradebook import Filled
from grader.batch.journal import Record, Results
from grader.intake.lms import Download
from grader.render.words import number
from grader.report import Report, printable


class Change(NamedTuple):
    id: str
    before: float | None
    after: float | None
    why: str


class Outcome(NamedTuple):
    rubric: Report
    """An ungraded report, for the exercise's title, groups and checks."""
    seed: int
    download: Download
    results: Results
    graded_now: int
    failures: dict[str, str]
    """The grader's own, by learner."""
    changes: list[Change]
    book: Gradebook | None
    filled: Filled | None

    @property
    def feedback_zips(self) -> list[str]:
        moodle = "Moodle" in (self.download.layout, self.book and self.book.lms)
        return ["feedback-moodle.zip"] * moodle + ["feedback-canvas.zip"] * (self.download.layout == "Canvas")

    @property
    def clashing_numbers(self) -> set[str]:
        """In Moodle, those that stand both for a group and for a participant who is not in it."""
        if not (self.book and self.filled and self.book.lms == self.download.layout == "Moodle"):
            return set()
        own = {grade.id for seat, grade in self.filled.seats if seat.ids[0] == grade.id}
        return {seat.ids[0] for seat in self.book.seats if seat.ids[0] in self.results.records} - own


class Concern(NamedTuple):
    record: Record | None
    text: str


def label(record: Record) -> str:
    return printable(f"{record.about['name']} ({record.id})" if record.about["name"] else record.id)


def shown(score: float | None) -> str:
    return "" if score is None else number(score)


def changes(before: Results, after: Results) -> list[Change]:
    """Each score that moved, and each that would have but for `--never-lower`."""
    found = []
    for id, old in sorted(before.records.items()):
        new = after.records[id]
        held = new.protected is not None and new.basis != old.basis and id not in after.overrides
        rescaled = before.max_score not in (None, after.max_score) and bool(after.score(id))
        if before.score(id) == after.score(id) and not held and not rescaled:
            continue
        if id in after.overrides:
            why = adjustment(after, id)
        elif id in before.overrides:
            why = "the override was withdrawn"
        elif old.summary["status"] == "grader_error":
            why = "the grader had failed"
        elif rescaled and new.basis == old.basis:
            why = "it was scaled"
        else:
            why = "; ".join(filter(None, [*_causes(old, new), adjustment(after, id)]))
        why += f"; the total went from {shown(before.max_score)} to {shown(after.max_score)}" * rescaled
        found.append(Change(id, before.score(id), after.score(id), why))
    return found


def _causes(old: Record, new: Record) -> list[str]:
    causes = [key for key, value in new.basis.items() if old.basis.get(key) != value]
    was, now = old.summary["groups"], new.summary["groups"]
    moves = [(group, round(now.get(group, 0) - was.get(group, 0), 6)) for group in was | now] if was and now else []
    return [
        f"{' and '.join(causes)} changed" if causes else "it was graded again",
        "this download holds an earlier attempt" * ("" < new.about["submitted"] < old.about["submitted"]),
        ", ".join(f"{group} {move:+.10g}" for group, move in moves if move),
        new.summary["message"],
    ]


def adjustment(results: Results, id: str) -> str:
    """Why the score is not the report's."""
    record = results.records[id]
    own = f"the report gives {shown(record.summary['score']) or 'no score'}"
    if override := results.overrides.get(id):
        return f"overridden ({own}){': ' * bool(override.reason)}{override.reason}"
    return "" if record.protected is None else f"the earlier score was kept ({own})"


def _beside(cell: str, score: float | None) -> str:
    ours = "we now have no score" if score is None else f"ours is {shown(score)} before scaling"
    return f"It has {cell}; {ours}."


def concerns(outcome: Outcome) -> dict[str, list[Concern]]:
    """By heading, the most pressing first."""
    results, download, filled = outcome.results, outcome.download, outcome.filled
    records = dict(sorted(results.records.items()))
    present = {learner.id for learner in download.learners}
    unsettled = [record for id, record in records.items() if id not in results.overrides]
    found = {
        "The grader failed; run the command again": [
            Concern(records[id], text + " The earlier result stands." * (records[id].score is not None))
            for id, text in sorted(outcome.failures.items())
        ],
        "Not graded": [Concern(r, r.summary["message"]) for r in unsettled if r.summary["status"] == "rejected"],
        "Entries not understood": [
            Concern(records.get(id), path) for path, fate, id in download.others if fate == "not understood"
        ],
        "In doubt": [Concern(records[who.id], who.warning) for who in download.learners if who.warning],
    }
    if filled:
        clashing = outcome.clashing_numbers
        found |= {
            "No single row in the gradebook": [Concern(records[grade.id], "") for grade in filled.unmatched],
            "Grades in the gradebook that were kept": [
                Concern(records[grade.id], _beside(cell, grade.score)) for grade, cell in filled.kept
            ],
            "Earlier grades of ours in the gradebook that were lowered": [
                Concern(records[grade.id], _beside(cell, grade.score)) for grade, cell in filled.lowered
            ],
            "Moodle may not get this feedback, as a group and a participant share a number": [
                Concern(records[grade.id], seat.name)
                for seat, grade in filled.seats
                if seat.ids[0] in clashing or grade.id in clashing
            ],
            "Matched to the gradebook by name alone": [Concern(records[grade.id], "") for grade in filled.by_name],
            "In the gradebook, with no submission": [
                Concern(None, f"{seat.name} ({next(filter(None, seat.ids))})".strip()) for seat in filled.missing
            ],
        }
    found |= {
        "Not in this download; the earlier result stands": [
            Concern(record, "") for id, record in records.items() if id not in present
        ],
        "Scored 0": [Concern(r, "".join(r.summary["mistakes"][:1])) for r in unsettled if r.score == 0],
        "Scores that are not the report's": [
            Concern(record, text) for id, record in records.items() if (text := adjustment(results, id))
        ],
    }
    return {
        heading: [Concern(record, printable(text)) for record, text in items]
        for heading, items in found.items()
        if items
    }
