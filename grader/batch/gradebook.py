"""Filling in an exported gradebook, without ever erasing or replacing a grade that is not ours."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.batch.exports import Gradebook, Seat
from grader.batch.matching import Grade, match
from grader.batch.table import read_number, write_table
from grader.render.words import number


class Filled(NamedTuple):
    data: bytes
    graded: int
    """How many rows now hold our score."""
    written: dict[str, list[float]]
    """For each cell, the values of ours that an export may still hold, oldest first. Pass it to the next `fill`."""
    kept: list[tuple[Grade, str]]
    """Those whose cell was left as it is and is not their score, with what it holds."""
    lowered: list[tuple[Grade, str]]
    """Those whose cell held a higher value that we once wrote. Someone may have put it back on purpose."""
    unmatched: list[Grade]
    by_name: list[Grade]
    """Those that only their name could match to a row."""
    missing: list[Seat]
    """The rows that no grade belongs to."""
    seats: list[tuple[Seat, Grade]]


def fill(
    book: Gradebook,
    grades: Sequence[Grade],
    max_score: float,
    written: Mapping[str, list[float]] | None = None,
    source: str = "",
) -> Filled:
    """`source` is the LMS whose download the ids come from, if any."""
    matches, by_name = match(book, grades, source)
    ours = dict(written or {})
    values: dict[int, str] = {}
    kept, lowered = [], []
    for index, grade in matches.items():
        seat = book.seats[index]
        key = f"{book.table.header[book.column]}\n{next(filter(None, seat.ids))}"
        present = seat.row.cells[book.column].strip()
        held, earlier = read_number(present), ours.get(key, [])
        if is_ours := held is not None and held in earlier:
            # That one was uploaded, so if an older, higher value comes back, someone has granted an appeal.
            since = earlier[earlier.index(held) :]
            earlier = ours[key] = [other for other in earlier if other in since or other < since[0]]
        if grade.score is None:
            kept += [(grade, present)] * is_ours
            continue
        value = round(grade.score * book.maximum / max_score + 1e-9, 2)  # A half rounds up.
        if held == value:
            values[seat.row.line] = present
        elif seat.locked or (present not in ("", "-") and not is_ours):
            kept.append((grade, f"{present or 'no grade'}{' (locked)' * seat.locked}"))
        else:
            values[seat.row.line] = number(value).replace(".", "," if book.decimal_comma else ".")
            ours[key] = [*(other for other in earlier if other != value), value]
            lowered += [(grade, present)] * (value < (held or 0))
    rows = [list(book.columns.values())]
    for line, cells in book.table.rows:
        rows.append([values.get(line, cells[i]) if i == book.column else cells[i] for i in book.columns])
    verbatim = [place for place, index in enumerate(book.columns) if index in book.verbatim]
    data = write_table(rows, ";" if book.table.delimiter == ";" else ",", verbatim)
    matched = {grade.id for grade in matches.values()}
    unmatched = [grade for grade in grades if grade.id not in matched]
    missing = [seat for index, seat in enumerate(book.seats) if index not in matches]
    seats = [(book.seats[index], grade) for index, grade in matches.items()]
    by_name = [grade for grade in by_name if grade.id in matched]
    return Filled(data, len(values), ours, kept, lowered, unmatched, by_name, missing, seats)
