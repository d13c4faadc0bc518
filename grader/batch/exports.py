"""Reading the gradebook that an instructor exported from Canvas, Moodle or Brightspace."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from grader.batch.table import Row, Table, heading, read_number, read_table
from grader.errors import Rejected
from grader.intake.shelf import listed

_CANVAS_IDS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID")
_CANVAS_IDENTITY = ("Student", "LastName", "FirstName", *_CANVAS_IDS, "Root Account", "Section")
_CANVAS_TOTAL = re.compile(r"(?:current|final|override) (?:score|points|grade)|^notes$", re.IGNORECASE)
_BRIGHTSPACE_ITEM = re.compile(r"(.*?) Points Grade\s*(?:<.*>)?", re.IGNORECASE)
_NUMBERING = re.compile(r"\b(?:hw|homework|lab|assignment|exercise|project|week|the|[a-z])? ?\d*\b", re.IGNORECASE)
_EXPECTED = (
    "Student and ID (Canvas), Identifier and Grade (Moodle), or Username or OrgDefinedId (Brightspace). "
    "For a Moodle worksheet in another language, name its grade column"
)


class Seat(NamedTuple):
    """One learner's row."""

    row: Row
    ids: tuple[str, ...]
    """One for each of the export's id columns, the LMS's own first. Some may be empty."""
    name: str
    groups: tuple[str, ...] = ()
    """Its group; or, where the headings are not in English, each cell that could be that."""
    locked: bool = False


class Gradebook(NamedTuple):
    lms: str
    table: Table
    columns: dict[int, str]
    """What the LMS's import takes, in its order: the index in the export, and the header to write."""
    column: int
    maximum: float
    decimal_comma: bool
    seats: list[Seat]
    verbatim: tuple[int, ...] = ()
    """Columns of the instructor's own text, which the import would store with any change."""


def read_gradebook(
    data: bytes,
    shown: str,
    titles: Sequence[str] = (),
    column: str | None = None,
    out_of: float | None = None,
) -> Gradebook:
    """`titles` are the names that our assignment may go by. Raises Rejected, naming the cause."""

    def is_header(keys: set[str]) -> bool:
        named = column is not None and heading(column) in keys and len(keys) > 2
        return named or _is_canvas(keys) or _is_brightspace(keys) or {"identifier", "grade"} <= keys

    table = read_table(data, shown, is_header, _EXPECTED)
    keys = set(map(heading, table.header))
    read = _canvas if _is_canvas(keys) else _brightspace if _is_brightspace(keys) else _moodle
    try:
        book, maximum = read(table, titles, column)
        if not book.seats:
            raise Rejected("it lists no learners.")
        if not (out_of := out_of or read_number(maximum)):
            found = f"is {maximum.strip()!r}, which is no clear number above 0" if maximum.strip() else "is missing"
            raise Rejected(
                f"the maximum of {table.header[book.column]!r} {found}, so scores cannot be scaled. "
                "Export it again, or say what it is out of."
            )
    except Rejected as problem:
        raise Rejected(f"{shown}: {problem}") from problem
    numbers = [maximum, *(seat.row.cells[book.column] for seat in book.seats)]
    comma = any(re.fullmatch(r"[\d.]+,\d\d?", cell.strip()) for cell in numbers)
    return book._replace(maximum=out_of, decimal_comma=comma)


def _is_canvas(keys: set[str]) -> bool:
    return "id" in keys and ("student" in keys or ({"lastname", "section"} <= keys))


def _is_brightspace(keys: set[str]) -> bool:
    items = any("pointsgrade" in key or key == "endoflineindicator" for key in keys)
    return items and bool({"username", "orgdefinedid"} & keys)


def _canvas(table: Table, titles: Sequence[str], column: str | None) -> tuple[Gradebook, str]:
    identity = {index: name for name in _CANVAS_IDENTITY if (index := table.column(name)) is not None}
    first = next(iter(identity))
    points = next((row for row in table.rows if heading(row.cells[first]) == "pointspossible"), None)
    items = {
        index: re.sub(r"\s*\(\d+\)$", "", cell)
        for index, cell in enumerate(table.header)
        if cell and index not in identity and not _CANVAS_TOTAL.search(cell)
        if not (points and heading(points.cells[index]) == "readonly")
    }
    numbered = {index: title for index, title in items.items() if title != table.header[index]}
    ours = _our_column(table, items if column else numbered or items, titles, column)
    seats = []
    for row in table.rows:
        ids = tuple(table.cell(row, name) for name in _CANVAS_IDS)
        name = table.cell(row, "Student") or f"{table.cell(row, 'LastName')}, {table.cell(row, 'FirstName')}"
        if any(ids) and row is not points:
            if ids[0] and not ids[0].isdecimal():
                advice = "A spreadsheet may have changed it: export the gradebook again."
                raise Rejected(f"line {row.line} has the ID {ids[0]!r}, and Canvas's are digits. {advice}")
            seats.append(Seat(row, ids, name))
    # Canvas would take a row that was added below the class, such as a total, for an unknown learner.
    rows = [row for row in table.rows if row is points or not seats or row.line <= seats[-1].row.line]
    book = Gradebook(
        "Canvas",
        Table(table.header, rows, table.delimiter),
        {**identity, ours: table.header[ours]},
        ours,
        0,
        False,
        seats,
    )
    return book, points.cells[ours] if points else ""


def _moodle(table: Table, titles: Sequence[str], column: str | None) -> tuple[Gradebook, str]:
    """In any language the identifier comes first and then the name, and the maximum follows the grade."""
    ours = table.column(column or "Grade")
    if ours is None:
        raise Rejected(f"it has no column {column!r}. A Moodle worksheet has one grade column, and needs no name.")
    if table.column("Scale") is not None:
        raise Rejected("the assignment is graded on a scale. Set it to points, and export it again.")
    identifier, is_english = table.column("Identifier") or 0, table.column("Identifier") is not None
    maximum = table.column("Maximum grade") or ours + 1
    seats = []
    for row in table.rows:
        if found := re.fullmatch(r"\D+(\d+)", row.cells[identifier].strip()):
            email = next((cell.strip() for cell in row.cells[:6] if re.fullmatch(r"\S+@\S+", cell.strip())), "")
            ids = (found[1], table.cell(row, "ID number"), table.cell(row, "Username"), email)
            locked = table.cell(row, "Grade can be changed").casefold() == "no"
            name, *groups = table.cell(row, "Full name"), table.cell(row, "Group")
            if not is_english:
                name, *groups = [cell.strip() for cell in row.cells[1:ours]] or [""]
            seats.append(Seat(row, ids, name, tuple(groups), locked))
    maxima = {cell for seat in seats for cell in seat.row.cells[maximum : maximum + 1] if cell.strip()}
    if len({read_number(cell) for cell in maxima}) > 1:
        raise Rejected(f"its rows give different maximum grades: {listed(sorted(maxima))}.")
    comments = table.column("Feedback comments")
    columns = {index: cell for index, cell in enumerate(table.header) if cell}
    book = Gradebook("Moodle", table, columns, ours, 0, False, seats, (comments,) if comments else ())
    return book, max(maxima, default="")


def _brightspace(table: Table, titles: Sequence[str], column: str | None) -> tuple[Gradebook, str]:
    items = {i: found[1] for i, cell in enumerate(table.header) if (found := _BRIGHTSPACE_ITEM.fullmatch(cell))}
    ours = _our_column(table, items, titles, column)
    columns = {index: name for name in ("OrgDefinedId", "Username") if (index := table.column(name)) is not None}
    seats = []
    for row in table.rows:
        ids = tuple(table.cell(row, name).removeprefix("#") for name in ("OrgDefinedId", "Username", "Email"))
        if any(ids):
            seats.append(Seat(row, ids, f"{table.cell(row, 'First Name')} {table.cell(row, 'Last Name')}".strip()))
    columns |= {ours: table.header[ours], len(table.header): "End-of-Line Indicator"}
    ended = Table(table.header, [Row(seat.row.line, [*seat.row.cells, "#"]) for seat in seats], ",")
    maximum = re.search(r"MaxPoints:\s*([\d.,]*\d)", table.header[ours], re.IGNORECASE)
    return Gradebook("Brightspace", ended, columns, ours, 0, False, seats), maximum[1] if maximum else ""


def _our_column(table: Table, items: dict[int, str], titles: Sequence[str], column: str | None) -> int:
    """The one that was named; or the only one; or the one called `Perceptron` or `Lab 2: Perceptron`."""
    if not items:
        raise Rejected("it has no column for an assignment. Create and publish ours, then export it again.")
    if column:
        found = [index for index in items if heading(table.header[index]) == heading(column)]
        found = found or [index for index, title in items.items() if heading(title) == heading(column)]
    elif len(items) == 1:
        found = list(items)
    else:
        ours = {heading(_NUMBERING.sub("", title)) for title in titles} - {""}
        found = [index for index, title in items.items() if heading(_NUMBERING.sub("", title)) in ours]
    if len(found) != 1:
        choices = listed([repr(table.header[index]) for index in found or items], 30)
        problem = f"it has no assignment {column!r}" if column and not found else "it is not clear which column is ours"
        raise Rejected(f"{problem}. Name the column, from {choices}.")
    return found[0]
