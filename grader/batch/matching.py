"""Which row of a gradebook is whose. In doubt, a grade gets no row, and is listed."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize

from grader.batch.exports import Gradebook, Seat
from grader.batch.table import heading

_ACCENTS = dict.fromkeys(range(0x300, 0x370))


class Grade(NamedTuple):
    id: str
    score: float | None
    """None for work that was not graded: its cell stays as it is."""
    name: str = ""
    aliases: tuple[str, ...] = ()
    """Other things that identify the learner: an email address, a student number."""
    is_absent: bool = False
    """It is from an earlier download, and so yields to a learner in this one, who may be the same under a new id."""


Index = dict[str, list[int]]
"""The places of the seats that have each value."""


def match(book: Gradebook, grades: Sequence[Grade], source: str) -> tuple[dict[int, Grade], list[Grade]]:
    """Each seat's grade, and the grades that only a name could place. A seat that two could claim goes to neither."""
    by_name = []
    if source == book.lms == "Moodle" and (groups := _by_group(book.seats, grades)):
        found = groups
    else:
        found = _by_id(book, grades, source)
        if source == "Brightspace":  # Its download and its export have no id in common.
            names = _index([_name_key(seat.name)] for seat in book.seats)
            namesakes = Counter(_name_key(grade.name) for grade in grades)
            for at, grade in enumerate(grades):
                if not found[at] and not grade.aliases and namesakes[name := _name_key(grade.name)] == 1:
                    found[at] = names.get(name, [])
                    by_name.append(grade)
        found = [seats if len({book.seats[seat].ids for seat in seats}) == 1 else [] for seats in found]
    taken = {seat for grade, seats in zip(grades, found, strict=True) if not grade.is_absent for seat in seats}
    found = [
        [] if grade.is_absent and taken.intersection(its) else its for grade, its in zip(grades, found, strict=True)
    ]
    claims = Counter(seat for seats in found for seat in seats)
    matches = {seat: grade for grade, seats in zip(grades, found, strict=True) for seat in seats if claims[seat] == 1}
    return matches, by_name


def _by_id(book: Gradebook, grades: Sequence[Grade], source: str) -> list[list[int]]:
    columns = [_index([seat.ids[place]] for seat in book.seats) for place in range(len(book.seats[0].ids))]
    # Canvas and Moodle put numbers from their databases first, which others' ids can equal by accident.
    is_numbered = book.lms != "Brightspace"
    is_canvas_own = source == book.lms == "Canvas"
    skipped = is_numbered and not is_canvas_own and _mismatches(book.seats, columns[0], grades)
    if is_numbered and source == book.lms:
        return [[] if skipped else columns[0].get(grade.id, []) for grade in grades]
    folded = _index([id.casefold() for id in seat.ids[is_numbered:]] for seat in book.seats)

    def holding(*ids: str) -> list[int]:
        return sorted({seat for id in ids for seat in folded.get(id.casefold(), [])})

    if source in ("Canvas", "Moodle", "Brightspace"):
        return [holding(*grade.aliases) for grade in grades]
    # One learner's student number may be another's LMS id: the column that fits the class best decides.
    best = max(columns[skipped:], key=lambda column: sum(grade.id in column for grade in grades))

    def seats_of(grade: Grade) -> list[int]:
        if len(by_email := holding(*grade.aliases)) == 1:
            return by_email
        found = best.get(grade.id) or holding(grade.id)
        # In Gradescope, learners type their own ids.
        return [at for at in found if source != "Gradescope" or not are_strangers(grade.name, book.seats[at].name)]

    return list(map(seats_of, grades))


def _mismatches(seats: Sequence[Seat], column: Index, grades: Sequence[Grade]) -> bool:
    """Whether most of those whom this column pairs up are plainly different people. A few may use nicknames."""
    votes = 0
    namesakes = Counter(grade.name for grade in grades)
    for grade in (grade for grade in grades if grade.name not in ("", grade.id)):
        for seat in (seats[at] for at in column.get(grade.id, [])):
            # Anonymous marking calls everyone "Participant", in the teacher's language.
            is_anonymous = namesakes[grade.name] > 1 or heading(seat.row.cells[0]).startswith(heading(grade.name))
            votes += int(not is_anonymous) if are_strangers(grade.name, seat.name) else -1
    return votes > 0


def are_strangers(one: str, other: str) -> bool:
    """Both names are given, and no word of one is, or starts, a word of the other."""
    ours, theirs = (_name_key(normalize("NFKD", name).translate(_ACCENTS)).split() for name in (one, other))
    pairs = [sorted((a, b), key=len) for a in ours for b in theirs]
    return bool(pairs) and not any(long.startswith(short) and (short == long or short[1:]) for short, long in pairs)


def _by_group(seats: Sequence[Seat], grades: Sequence[Grade]) -> list[list[int]]:
    """Empty unless the download is by group. Moodle then gives the group's id, which may equal a participant's."""
    exact = _index([group.replace("_", " ") for group in seat.groups] for seat in seats)
    loose: dict[str, list[str]] = {}
    for group in exact:
        loose.setdefault(_name_key(group), []).append(group)
    # A folder's name has lost some punctuation, which may be all that tells "C#" from "C++".
    alike = (loose.get(_name_key(grade.name), []) for grade in grades)
    found = [
        exact[names[0]] if len(names) == 1 else exact.get(grade.name, [])
        for grade, names in zip(grades, alike, strict=True)
    ]
    people = {(seat.ids[0], _name_key(seat.name)) for seat in seats}
    alone = sum((grade.id, _name_key(grade.name)) in people for grade in grades)
    return found if sum(map(bool, found)) > alone else []


def _index(values_by_seat: Iterable[Iterable[str]]) -> Index:
    index: Index = {}
    for place, values in enumerate(values_by_seat):
        for value in filter(None, set(values)):
            index.setdefault(value, []).append(place)
    return index


def _name_key(name: str) -> str:
    """`Vale, Ria` is `Ria Vale`."""
    last, comma, first = name.partition(",")
    return " ".join(re.findall(r"[^\W_]+", f"{first} {last}" if comma else name)).casefold()
