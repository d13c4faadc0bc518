import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.batch.table import read_number, read_table, write_table
from grader.errors import Rejected

CLEAN = 'id,name\n007,"Müller, Zoë"\n8,Ria\n'


def read(data):
    return read_table(data, "class.csv", lambda keys: {"id", "name"} <= keys, "id and name")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        "id\tname\r\n007\tMüller, Zoë\r\n8\tRia".encode("utf-16"),
        "sep=;\nid;name\n007;Müller, Zoë\n8;Ria\n".encode(),
        '"Grades, "term 1\n\n ID , Name ,,\n007, "Müller, Zoë",,\n,,,\n\n8, Ria\n'.encode(),
        ',id,name\n,007,"Müller, Zoë"\n,id,name\n,8,Ria\n'.encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    table = read(data)
    assert [(table.cell(row, "id"), table.cell(row, "name")) for row in table.rows] == [
        ("007", "Müller, Zoë"),
        ("8", "Ria"),
    ]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"id,name\n\n1,Vale, Ria\n", "line 3 has more cells"),
        (b'id,name\n1,"Ria\n2,Bob\n', "line 2: a quotation mark"),
        (b'id, name\n1, "Ria\n2, Bob\n', "line 2: a quotation mark"),
        (b"1,Ria\n", "no header row with id and name"),
        (b"PK\3\4", "workbook"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(data, words):
    with pytest.raises(Rejected, match=words):
        read(data)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("7.5", 7.5), (" 7,50 ", 7.5), (".5", 0.5), ("1,000.50", 1000.5), ("1.000,50", 1000.5), ("0,125", 0.125)],
        ("9.25E+01", 92.5),
        *[(cell, None) for cell in ("", "EX", "1,000", "1.000", "nan", "-1", "1e3", "75%", "1.2.3")],
    ],
)
def test_numbers(cell, value):
    assert read_number(cell) == value


def test_formulas_stay_text():
    cells = ["=1+1", " @SUM(A1)", "+1+1", "-2+3", "\t=1", "-", "-2.5", "a=b", "\x1b[2J"]
    assert write_table([cells]) == b"'=1+1,' @SUM(A1),'+1+1,'-2+3,'\t=1,-,-2.5,a=b,\\x1b[2J\r\n"


@given(st.lists(st.text(st.characters()), min_size=2, max_size=4))
def test_any_text_stays_in_its_cell(cells):
    (row,) = csv.reader(io.StringIO(write_table([cells]).decode("utf-8-sig"), newline=""))
    assert len(row) == len(cells)
    assert not any(cell.lstrip().startswith(("=", "@")) for cell in row)


@given(st.binary() | st.text('id,name;"\n\r\0 1').map(lambda text: f"id,name\n{text}".encode()))
def test_any_bytes_give_a_table_or_a_refusal(data):
    try:
        table = read(data)
    except Rejected as refusal:
        assert str(refusal).startswith("class.csv")
    else:
        assert all(len(row.cells) == len(table.header) for row in table.rows)
