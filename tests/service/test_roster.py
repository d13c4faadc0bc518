import pytest

from grader.errors import Rejected
from grader.service import accounts, roster

RIA = ("0042", "Ría Vale", "ria@example.edu")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("id,name,email\n0042,Ría Vale,ria@example.edu\n".encode(), RIA),
        ("Class list\r\n\r\nE-mail;Student ID;Name\r\nria@example.edu; 0042 ;Ría Vale\r\n;;\r\n".encode("cp1252"), RIA),
        ("ID number\tFirst name\tSurname\tEmail address\n0042\tRía\tVale\tria@example.edu\n".encode("utf-16"), RIA),
        ("OrgDefinedId,Last Name,First Name,Email\n#0042,Vale,Ría,ria@example.edu\n".encode("utf-8-sig"), RIA),
        (b'Student,ID,Section,Lab (5)\n,,,Muted\n  Points Possible,,,10\n"Vale, R",311,A,7\n', ("311", "Vale, R", "")),
        (
            b"Identifier,Full name,ID number,Email address\nParticipant 5,R,,r@example.edu\n",
            ("r@example.edu", "R", "r@example.edu"),
        ),
    ],
)
def test_a_roster_is_read_as_people_save_it(data, expected):
    assert roster.read(data) == [expected]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("name\nRia\n", "no header row"),
        ("id,name\n", "no learners"),
        ("id,name\n1,Ria\n,Sam\n", "line 3 has no ID"),
        ("id,name\n1,Ria\n1,Sam\n", "line 3 repeats the ID 1"),
        ("id,name,email\n1,Ria,\nTotal: 1,,\n", "line 3 has no name"),
        ("email,name\nr@example.edu,Ria\nExported on Monday\n", "line 3 has no name"),
        ("id,name\n1.23457E+11,Ria\n", "rounded the id"),
        (f"id,name\n1,{'R' * 201}\n", "over 200 characters"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(text, cause):
    with pytest.raises(Rejected, match=cause):
        roster.read(text.encode())


def test_importing_again_removes_no_one_and_leaves_the_staff(db):
    assistant = accounts.add(db, "ta", "Tam", role="assistant")
    roster.merge(db, roster.read(b"id,name,email\n1,Ria,r@example.edu\n2,Sam,\n"))
    imported = roster.merge(db, roster.read(b"id,name\n1,Ria Vale\n3,Uma\nta,Other\n"))
    assert (imported.added, imported.updated, [person.name for person in imported.absent]) == (1, 1, ["Sam"])
    assert [person[2:4] for person in accounts.learners(db)] == [
        ("Ria Vale", "r@example.edu"),
        ("Sam", ""),
        ("Uma", ""),
    ]
    assert accounts.find(db, assistant.id) == assistant


def test_an_id_that_is_spelt_another_way_does_not_split_a_learner(db):
    roster.merge(db, [roster.Entry(*RIA), roster.Entry("sam7", "Sam", "")])
    for again in (b"id,email\n9,RIA@example.edu\n", b"id\n42\n", b"id\n42.0\n", b"id,name\nSAM7,Sam\n"):
        with pytest.raises(Rejected, match="split in two"):
            roster.merge(db, roster.read(again))


@pytest.mark.parametrize(
    "again",
    [
        "id,email\n1,b@example.edu\n2,r@example.edu\n",
        "id,name\n1,Bo\n2,Ria\n",
        "id,name\n1,Al\n2,Bo\n3,Ria\n",
        "id,name\n1,Bo\n",
        "id,name,email\n1,Dan,d@example.edu\n",
    ],
)
def test_a_renumbered_roster_gives_no_one_another_s_work(db, again):
    roster.merge(db, roster.read(b"id,name,email\n1,Ria,r@example.edu\n2,Bo,b@example.edu\n"))
    with pytest.raises(Rejected, match="from one learner to another"):
        roster.merge(db, roster.read(again.encode()))


def test_namesakes_and_new_names_are_no_renumbering(db):
    roster.merge(db, roster.read(b"id,name\n1,Ria\n2,Bo\n3,Bo\n4,Al\n"))
    imported = roster.merge(db, roster.read(b"id,name\n1,Ria\n2,Bob\n3,Bo\n5,Ria\n6,Al\n"))
    assert (imported.added, imported.updated) == (2, 1)
    for name in ("Al", "Zoë"):
        assert roster.merge(db, [roster.Entry("4", name, "al@example.edu")]).updated == 1
