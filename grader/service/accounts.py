"""People, and the secrets that stand for them. There are no passwords.

A link signs one browser in, once. That browser then holds a session. A program holds an API token.
Each is 256 random bits, so an unsalted hash is enough to store it by.
"""

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

import sqlalchemy as sa

from grader.service.errors import NotFound, Refused
from grader.service.policy import DAY_S
from grader.service.tables import Row, people, tokens

Role = Literal["learner", "assistant", "instructor"]
Kind = Literal["link", "session", "api"]
LIFETIME_DAYS: dict[Kind, int] = {"link": 14, "session": 120, "api": 365}
MAX_API_TOKENS = 20
IS_LEARNER = sa.and_(people.c.role == "learner", people.c.active)


class Person(NamedTuple):
    id: int
    login: str
    name: str
    email: str
    role: Role
    active: bool

    @property
    def is_staff(self) -> bool:
        return self.role != "learner"


def add(db: sa.Connection, login: str, name: str, email: str = "", role: Role = "learner") -> Person:
    _check_unused(db, login)
    values = {"login": login, "name": name or login, "email": email, "role": role, "active": True}
    return Person._make(db.execute(sa.insert(people).returning(people), values).one())


def find(db: sa.Connection, person_id: int) -> Person:
    if row := db.execute(sa.select(people).where(people.c.id == person_id)).first():
        return Person._make(row)
    raise NotFound("person")


def everyone(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Person]:
    """By name."""
    rows = db.execute(sa.select(people).where(*conditions)).all()
    return sorted(map(Person._make, rows), key=lambda person: (person.name.casefold(), person.login))


def learners(db: sa.Connection) -> list[Person]:
    return everyone(db, IS_LEARNER)


def learner_ids(db: sa.Connection) -> set[int]:
    return set(db.scalars(sa.select(people.c.id).where(IS_LEARNER)).all())


def change(db: sa.Connection, person_id: int, **values: object) -> None:
    if "login" in values:
        _check_unused(db, str(values["login"]), person_id)
    db.execute(sa.update(people).where(people.c.id == person_id), values)
    if values.get("active") is False:
        revoke(db, person_id)


def first_instructor(db: sa.Connection) -> Person:
    """The course's oldest active instructor, made if it has none."""
    query = sa.select(people).where(people.c.role == "instructor", people.c.active).order_by(people.c.id)
    row = db.execute(query).first()
    return Person._make(row) if row else add(db, "instructor", "Instructor", role="instructor")


def issue(db: sa.Connection, person_id: int, kind: Kind, label: str = "") -> str:
    if kind == "api" and sum(token.kind == "api" for token in held_by(db, person_id)) >= MAX_API_TOKENS:
        raise Refused(f"You have {MAX_API_TOKENS} tokens already. Revoke one first.", 409)
    return issue_each(db, [person_id], kind, label)[0]


def issue_each(db: sa.Connection, person_ids: Sequence[int], kind: Kind, label: str = "") -> list[str]:
    """A new secret for each person. It cannot be had again. A new link replaces an unused one."""
    if not person_ids:
        return []
    now = time.time()
    spent = sa.or_(tokens.c.expires_at < now, tokens.c.kind == "link" if kind == "link" else sa.false())
    db.execute(sa.delete(tokens).where(tokens.c.person_id.in_(person_ids), spent))
    made = [f"grader_{secrets.token_hex(32)}" for _ in person_ids]
    common = {
        "kind": kind,
        "label": label,
        "created_at": now,
        "expires_at": now + LIFETIME_DAYS[kind] * DAY_S,
    }
    rows = [
        {"person_id": person_id, "sha256": _hashed(secret), **common}
        for person_id, secret in zip(person_ids, made, strict=True)
    ]
    db.execute(sa.insert(tokens), rows)
    return made


_HOLDER = (
    sa.select(people)
    .join(tokens)
    .where(
        tokens.c.sha256 == sa.bindparam("sha256"),
        tokens.c.kind == sa.bindparam("kind"),
        tokens.c.expires_at > sa.bindparam("now"),
        people.c.active,
    )
)


def holder(db: sa.Connection, secret: str, kind: Kind) -> Person | None:
    row = db.execute(_HOLDER, {"sha256": _hashed(secret), "kind": kind, "now": time.time()}).first()
    return Person._make(row) if row else None


def spend(db: sa.Connection, secret: str) -> bool:
    """Of any number of callers with one secret, one is told True."""
    return db.execute(sa.delete(tokens).where(tokens.c.sha256 == _hashed(secret))).rowcount == 1


def is_of(token: Row, secret: str) -> bool:
    return bool(token.sha256 == _hashed(secret))


def held_by(db: sa.Connection, person_id: int) -> Sequence[Row]:
    live = tokens.c.expires_at > time.time()
    return db.execute(sa.select(tokens).where(tokens.c.person_id == person_id, live).order_by(tokens.c.id)).all()


def holding(db: sa.Connection, *kinds: Kind) -> set[int]:
    """The ids of the people who hold a secret of one of these kinds."""
    live = tokens.c.expires_at > time.time()
    return set(db.scalars(sa.select(tokens.c.person_id).where(tokens.c.kind.in_(kinds), live)))


def revoke(db: sa.Connection, person_id: int, token_id: int | None = None) -> None:
    """One of a person's secrets, or all of them."""
    theirs = sa.delete(tokens).where(tokens.c.person_id == person_id)
    if token_id is None:
        db.execute(theirs)
    elif not db.execute(theirs.where(tokens.c.id == token_id)).rowcount:
        raise NotFound("token")


def issue_link(db: sa.Connection, person_id: int, url: str) -> str:
    return issue_links(db, [person_id], url)[0]


def issue_links(db: sa.Connection, person_ids: Sequence[int], url: str) -> list[str]:
    return [f"{url}/signin/{secret}" for secret in issue_each(db, person_ids, "link")]


def _check_unused(db: sa.Connection, login: str, owner_id: int | None = None) -> None:
    if db.scalar(sa.select(people.c.id).where(people.c.login == login)) not in (None, owner_id):
        raise Refused(f"Someone already has the id {login}.", 409)


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
