"""CSV as people save it, and CSV that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from grader.errors import Rejected
from grader.intake.text import decode, unix_lines
from grader.report import printable

MAX_TABLE_BYTES = 64 * 2**20
_MAX_ROWS_ABOVE_HEADER = 50
_FORMULA = re.compile(r"[\t\n]|\s*+(?:[=@＝＠＋－]|[+-](?!(?:\d++(?:[.,]\d++)?)?\Z))")  # noqa: RUF001
_NUMBER = re.compile(r"(\d+|\d{1,3}(?:([,. '])\d{3})(?:\2\d{3})*|(?=[.,]\d))(?:(?!\2)[.,](\d*))?", re.ASCII)


class Row(NamedTuple):
    line: int
    cells: list[str]
    """As many as the header has."""


class Table:
    def __init__(self, header: list[str], rows: list[Row], delimiter: str) -> None:
        self.header, self.rows, self.delimiter = header, rows, delimiter
        self._keys = [heading(cell) for cell in header]

    def column(self, *names: str) -> int | None:
        """The first column that has one of these names, whatever its case, spaces and punctuation."""
        return next((self._keys.index(key) for key in map(heading, names) if key in self._keys), None)

    def cell(self, row: Row, *names: str) -> str:
        """Without its padding. Empty if there is no such column."""
        index = self.column(*names)
        return "" if index is None else row.cells[index].strip()


@lru_cache(maxsize=256)
def heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).casefold()


def read_table(data: bytes, shown: str, is_header: Callable[[set[str]], bool], expected: str) -> Table:
    """Read from the first row whose `heading`s satisfy `is_header`. `expected` describes such a row."""
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise Rejected(f"{shown} is a workbook. Save it as CSV.")
    if len(data) > MAX_TABLE_BYTES:
        raise Rejected(f"{shown} is over the limit of {MAX_TABLE_BYTES // 2**20} MB.")
    text = decode(data, shown).rstrip("\x1a")
    lines = io.StringIO(text if "\n" in text else unix_lines(text), newline="").readlines()
    for start, line in enumerate(islice(lines, _MAX_ROWS_ABOVE_HEADER)):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line[:100_000].replace("\0", "")], delimiter=delimiter, skipinitialspace=True))
            if is_header({heading(cell) for cell in cells}):
                return _table(lines, start, delimiter, shown)
    raise Rejected(f"{shown} has no header row with {expected}.")


def _table(lines: list[str], start: int, delimiter: str, shown: str) -> Table:
    padded = f"{delimiter} " in re.sub(r'"[^"]*"', "", lines[start])
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=padded, strict=True)
    rows, line = [], start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(line, cells))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise Rejected(f"{shown}, line {line}: a quotation mark is not closed, or is out of place.") from error
    header = [cell.strip() for cell in rows[0].cells]
    width = max(index for index, cell in enumerate(header, 1) if cell)
    body = []
    for line, cells in rows[1:]:
        if any(cell.strip() for cell in cells[width:]):
            advice = f"Put quotation marks around any cell that holds {delimiter!r}."
            raise Rejected(f"{shown}, line {line} has more cells than the header. {advice}")
        if cells != rows[0].cells:
            body.append(Row(line, (cells + [""] * width)[:width]))
    return Table(header[:width], body, delimiter)


def read_number(cell: str) -> float | None:
    """`7.5`, `7,5` or `1,000.00`. None for anything else, and for `1,000`, which has two readings."""
    text = re.sub(r"\s", " ", cell.strip())
    if re.fullmatch(r"\d(?:[.,]\d+)?E[+-]0\d", text, re.ASCII):  # A spreadsheet's scientific format.
        return float(text.replace(",", "."))
    found = _NUMBER.fullmatch(text)
    if not found or len(text) > 30 or re.fullmatch(r"[1-9]\d{0,2},\d{3}|[1-9]\.000", text):
        return None
    return float(f"0{re.sub('[^0-9]', '', found[1])}.{found[3] or 0}")


def write_table(rows: Iterable[Sequence[str]], delimiter: str = ",", verbatim: Collection[int] = ()) -> bytes:
    """A cell that a spreadsheet would run gets a leading apostrophe, unless its column is `verbatim`."""
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(
        [cell if index in verbatim else _as_text(cell) for index, cell in enumerate(row)] for row in rows
    )
    text = stream.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark to see UTF-8.


def _as_text(cell: str) -> str:
    if not cell.isprintable():
        cell = printable(unix_lines(cell))
    return f"'{cell}" if _FORMULA.match(cell) else cell
