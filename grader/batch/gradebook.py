"""Filling in an exported gradebook, without ever erasing or replacing a grade that is not ours."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.batch.exports import Gradebook, Seat
from grader.batch.table import read_number, write_table
from grader.render.words import number


class Grade(NamedTuple):
    id: str
    score: float | None
    """None for work that was not graded: its cell stays as it is."""
    name: str = ""
    aliases: tuple[str, ...] = ()
    """Other things that identify the learner: an email address, a student number."""


class Filled(NamedTuple):
    data: bytes
    graded: int
    """How many rows now hold our score."""
    written: dict[str, list[float]]
    """Every value that we have ever put in each cell. Keep it, and pass it to the next `fill`."""
    kept: list[tuple[Grade, str]]
    """Those whose cell holds something that is not ours, with what it holds."""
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
    matches, by_name = _match(book, grades, source)
    ours = dict(written or {})
    values: dict[int, str] = {}
    kept = []
    for index, grade in matches.items():
        if grade.score is None:
            continue
        seat = book.seats[index]
        value = round(grade.score * book.maximum / max_score + 1e-9, 2)  # A half rounds up.
        key = f"{book.table.header[book.column]}\n{next(filter(None, seat.ids))}"
        present = seat.row.cells[book.column].strip()
        if read_number(present) == value:
            values[seat.row.line] = present
        elif seat.locked or (present not in ("", "-") and read_number(present) not in ours.get(key, [])):
            kept.append((grade, f"{present or 'no grade'}{' (locked)' * seat.locked}"))
        else:
            values[seat.row.line] = number(value).replace(".", "," if book.decimal_comma else ".")
            ours[key] = sorted({*ours.get(key, []), value})
    rows = [list(book.columns.values())]
    for line, cells in book.table.rows:
        rows.append([values.get(line, cells[i]) if i == book.column else cells[i] for i in book.columns])
    verbatim = [place for place, index in enumerate(book.columns) if index in book.verbatim]
    data = write_table(rows, ";" if book.table.delimiter == ";" else ",", verbatim)
    matched = {grade.id for grade in matches.values()}
    unmatched = [grade for grade in grades if grade.id not in matched]
    missing = [seat for index, seat in enumerate(book.seats) if index not in matches]
    seats = [(book.seats[index], grade) for index, grade in matches.items()]
    return Filled(data, len(values), ours, kept, unmatched, [g for g in by_name if g.id in matched], missing, seats)


def _match(book: Gradebook, grades: Sequence[Grade], source: str) -> tuple[dict[int, Grade], list[Grade]]:
    """Each seat's grade. A seat that two learners could claim goes to neither."""
    own = source == book.lms and source != "Brightspace"
    # These are numbers from an LMS's database, which in any other column would match by accident.
    internal = source in ("Canvas", "Moodle", "Brightspace")
    columns = [_index([seat.ids[place] for seat in book.seats]) for place in range(len(book.seats[0].ids))]
    folded = _index([id.casefold() for seat in book.seats for id in seat.ids], len(columns))
    groups = _index([_name_key(seat.group) for seat in book.seats])
    names = _index([_name_key(seat.name) for seat in book.seats])
    namesakes = Counter(_name_key(grade.name) for grade in grades)
    # Moodle names a group's work by the group's id, which may equal some participant's.
    in_groups = own and any(name in groups for name in namesakes)
    # One learner's student number may be another's LMS id: the column that fits the class best decides.
    best = max(columns, key=lambda column: sum(grade.id in column for grade in grades))

    claims: dict[int, list[Grade]] = {}
    by_name = []
    for grade in grades:
        name = _name_key(grade.name)
        if own:
            seats = groups.get(name, []) if in_groups else columns[0].get(grade.id, [])
        elif internal or not (seats := best.get(grade.id, [])):
            ids = grade.aliases if internal else (grade.id, *grade.aliases)
            seats = sorted({seat for id in ids for seat in folded.get(id.casefold(), [])})
        if not seats and source == "Brightspace" and not grade.aliases and namesakes[name] == 1:
            seats = names.get(name, [])  # Its download and its export have no id in common.
            by_name.append(grade)
        if in_groups or len({book.seats[seat].ids for seat in seats}) == 1:
            for seat in seats:
                claims.setdefault(seat, []).append(grade)
    return {seat: found[0] for seat, found in claims.items() if len(found) == 1}, by_name


def _index(values: list[str], per_seat: int = 1) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for place, value in enumerate(values):
        if value:
            index.setdefault(value, []).append(place // per_seat)
    return index


def _name_key(name: str) -> str:
    """`Vale, Ria` is `Ria Vale`."""
    last, comma, first = name.partition(",")
    return " ".join(re.findall(r"[^\W_]+", f"{first} {last}" if comma else name)).casefold()
