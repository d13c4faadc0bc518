"""The class list in, and its sign-in links out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from grader.batch.matching import are_strangers
from grader.batch.table import Row, Table, heading, read_table, write_table
from grader.errors import Rejected
from grader.report import printable
from grader.service import accounts
from grader.service.accounts import Person
from grader.service.tables import people

MAX_LEARNERS = 20_000
_MAX_CELL_CHARACTERS = 200
_EMAILS = ("Email", "Email address")
# The first that the file fills in is the learner's id. Moodle's Identifier differs with each assignment.
_IDS = ("ID", "Student ID", "Student number", "SID", "ID number", "OrgDefinedId", "Username", "Login", *_EMAILS)


class Entry(NamedTuple):
    login: str
    name: str
    email: str


class Imported(NamedTuple):
    added: int
    updated: int
    unchanged: int
    absent: list[Person]
    """In the course, and not in the file."""
    left: list[Person]
    """In the file, and marked as having left."""


def read(data: bytes) -> list[Entry]:
    wanted = set(map(heading, _IDS))
    table = read_table(data, "The roster", lambda keys: bool(keys & wanted), "an id or email column")
    if len(table.header) == 1 and any(re.search(r"[,;\t]", row.cells[0]) for row in table.rows):
        raise Rejected("The roster's rows have more cells than its header.")
    rows = [row for row in table.rows if not _is_canvas_heading(table, row)]
    if len(rows) > MAX_LEARNERS:
        raise Rejected(f"The roster has over {MAX_LEARNERS:,} rows, which is the limit.")
    column = next((name for name in _IDS if any(table.cell(row, name) for row in rows)), None)
    if column is None:
        raise Rejected("The roster lists no learners.")
    found = [_entry(table, row, column) for row in rows]
    described = any(_is_described(entry) for entry in found)
    entries: dict[str, Entry] = {}
    for row, entry in zip(rows, found, strict=True):
        where = f"The roster, line {row.line}"
        if not entry.login:
            raise Rejected(f"{where} has no {column}. Fill it in, or delete the line.")
        if described and not _is_described(entry):  # such as a total or a note below the table
            raise Rejected(f"{where} has no name: is {entry.login[:40]!r} a learner? Add one, or delete the line.")
        if max(map(len, entry)) > _MAX_CELL_CHARACTERS:
            raise Rejected(f"{where} has a cell of over {_MAX_CELL_CHARACTERS} characters.")
        if re.fullmatch(r"\d(?:[.,]\d+)?[Ee]\+\d+", entry.login):
            raise Rejected(f"{where}: a spreadsheet has rounded the id to {entry.login}. Save the ids as text.")
        if entries.setdefault(entry.login, entry) != entry:
            raise Rejected(f"{where} repeats the {column} {entry.login} for someone else.")
    return list(entries.values())


def merge(db: sa.Connection, entries: Sequence[Entry]) -> Imported:
    """Add and update learners. No one is removed, and staff stay as they are."""
    known = {person.login: person for person in accounts.everyone(db)}
    _refuse_renumbering(known, entries)
    listed = {entry.login for entry in entries}
    absent = [person for person in known.values() if person.login not in listed and not person.is_staff]
    absent_by_email = {person.email.casefold(): person for person in absent if person.email}
    absent_by_id = {_loosely(person.login): person for person in absent}
    new, updated = [], 0
    for login, name, email in entries:
        if (person := known.get(login)) is None:
            if twin := absent_by_email.get(email.casefold()) or absent_by_id.get(_loosely(login)):
                raise Rejected(
                    f"{twin.name} has the id {twin.login} in the course, but seems to be {login} in this file, so "
                    "their work would be split in two. Has a spreadsheet dropped leading zeros? "
                    "If the file is right, first change the id on their page."
                )
            new.append({"login": login, "name": name or login, "email": email, "role": "learner", "active": True})
        elif not person.is_staff and (name or person.name, email or person.email) != (person.name, person.email):
            accounts.change(db, person.id, name=name or person.name, email=email or person.email)
            updated += 1
    if new:
        db.execute(sa.insert(people), new)
    left = [person for person in known.values() if person.login in listed and not person.active]
    unchanged = len(entries) - len(new) - updated
    return Imported(len(new), updated, unchanged, [person for person in absent if person.active], left)


def links(db: sa.Connection, learners: Sequence[Person], url: str) -> bytes:
    made = accounts.issue_links(db, [person.id for person in learners], url)
    rows = [(person.login, person.name, person.email, link) for person, link in zip(learners, made, strict=True)]
    return write_table([("id", "name", "email", "link"), *rows])


def _refuse_renumbering(known: dict[str, Person], entries: Sequence[Entry]) -> None:
    """Work stays with an id. If the ids are row numbers, sorting the file would deal it out to other people."""
    for login, name, email in entries:
        if not (holder := known.get(login)) or holder.is_staff or holder.name == login:
            continue
        if are_strangers(holder.name, name) and not (email and email.casefold() == holder.email.casefold()):
            raise Rejected(
                f"The id {login} is {holder.name}'s in the course, but {name}'s in this file, so work would pass "
                "from one learner to another. Give a newcomer a new id, or first change the name on that page."
            )
    for field in ("email", "name"):
        given = {entry.login: getattr(entry, field).casefold() for entry in entries}
        holders = {value: login for login, value in given.items() if value}
        for person in known.values():
            own = getattr(person, field).casefold()
            # Someone who is not in the file may have a namesake in it, but not on a row that was somebody else's.
            if not (login := holders.get(own, "")) or given.get(person.login) in (own, ""):
                continue
            is_new_there = login not in known or getattr(known[login], field).casefold() != own
            if is_new_there and (person.login in given or login in known) and not person.is_staff:
                raise Rejected(
                    f"{person.name} has the id {person.login} in the course, but {login} in this file, so work would "
                    "pass from one learner to another. If the file is right, first change the ids on their pages."
                )


def _loosely(login: str) -> str:
    """What is left of an id after a spreadsheet or a typist has been at it."""
    return login.casefold().removesuffix(".0").lstrip("0")


def _is_described(entry: Entry) -> bool:
    return bool(entry.name) or entry.email not in ("", entry.login)


def _is_canvas_heading(table: Table, row: Row) -> bool:
    """Canvas puts Points Possible and posting policies between the header and the learners."""
    is_canvas = table.column("Section") is not None and table.column("ID") is not None
    return is_canvas and not table.cell(row, "ID") and heading(row.cells[0]) in ("", "pointspossible")


def _entry(table: Table, row: Row, column: str) -> Entry:
    parts = (table.cell(row, "First name", "Given name"), table.cell(row, "Last name", "Surname", "Family name"))
    name = table.cell(row, "Name", "Full name", "Student name", "Student") or " ".join(parts)
    login = table.cell(row, column).removeprefix("#")  # Brightspace marks its ids so
    return Entry(*(printable(" ".join(cell.split())) for cell in (login, name, table.cell(row, *_EMAILS))))
