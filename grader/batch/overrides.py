"""Scores that the instructor sets by hand."""

from collections.abc import Collection, Mapping

from grader.batch.journal import Override
from grader.batch.table import read_number, read_table
from grader.errors import Rejected
from grader.render.words import number


def read_overrides(
    data: bytes, shown: str, ids: Collection[str], max_score: float, earlier: Mapping[str, Override]
) -> dict[str, Override]:
    """A line that is among the `earlier` ones may be out of an earlier total."""
    table = read_table(data, shown, lambda keys: {"id", "score"} <= keys, "id, score and reason")
    overrides: dict[str, Override] = {}
    for row in table.rows:
        id, cell = table.cell(row, "id"), table.cell(row, "score")
        id = id if id in ids else id.removeprefix("'")  # As grades.csv escapes it.
        score, reason = read_number(cell), table.cell(row, "reason")
        if id not in ids:
            problem = f"no learner has the id {id!r}. Write it as in grades.csv, with any leading zeros"
        elif score is None or (score > max_score and earlier.get(id) != (score, reason)):
            problem = f"the score {cell!r} is not a clear number from 0 to {number(max_score)}"
        elif id in overrides and overrides[id].score != score:
            problem = f"{id!r} already has another score, on an earlier line"
        else:
            overrides[id] = Override(score, reason)
            continue
        raise Rejected(f"{shown}, line {row.line}: {problem}.")
    return overrides
