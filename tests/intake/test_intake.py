import io
import json
import os
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import Rejected
from grader.intake import code, read_path, read_upload
from grader.intake.entries import MAX_ENTRIES, MB
from grader.submission import Wanted
from tests.corpus import PLAIN
from tests.intake import saved
from tests.intake.saved import BUGGY, HELPER, LAYER, NEURON, WITH_HELPER, Link, notebook, write, zipped

STARTER = "def step(z):\n    ...\n\ndef sigmoid(z):\n    ...\n\nclass Neuron:\n    ...\n\nclass Layer:\n    ...\n"
WANTED = Wanted(("nn.py",), ("step", "sigmoid", "Neuron", "Layer"), {"nn.py": STARTER})


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    """The same tree must read the same way, zipped or not."""

    def from_tree(tree, wanted=WANTED):
        if request.param == "zip":
            return read_upload("work.zip", zipped(tree), wanted)
        return read_path(write(tmp_path / "work", tree), wanted)

    return from_tree


def origins(submission):
    return {file.name: file.origin for file in submission.files}


@pytest.mark.parametrize("name", saved.RIGHT)
def test_a_right_answer_gets_full_marks_however_it_was_saved(grader, tmp_path, name):
    report = grader.grade_path(write(tmp_path / name, saved.RIGHT[name]))
    assert report.score == 100, report.message or [check.message for check in report.checks if check.message]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("comment", ["é", "Ã, Å – ’", "# é\n" * 40 + "#"])
def test_text_comes_through_exactly(encoding, comment):
    text = f"# {comment}\n{PLAIN}"
    assert read_upload("nn.py", text.replace("\n", "\r\n").encode(encoding), WANTED).files[0].text == text


@pytest.mark.parametrize(
    ("tree", "chosen"),
    [
        ({"nn.py": BUGGY, "nn (1).py": PLAIN, "other.py": PLAIN}, "nn.py"),
        ({"nn.py": "def (", "other.py": PLAIN}, "nn.py"),
        ({"nn.py": STARTER, "nn (1).py": PLAIN}, "nn (1).py"),
        ({"nn.py": "# Ria Vale\n" + STARTER.replace("\n", "  \r\n"), "mine.py": PLAIN}, "mine.py"),
        ({"nn.py": STARTER, "work.ipynb": notebook(PLAIN)}, "work.ipynb"),
        ({"nn.py": STARTER, "work.ipynb": notebook("%%writefile /content/nn.py\n" + PLAIN)}, "work.ipynb/nn.py"),
        ({"nn.py": STARTER, "final.zip": zipped({"nn.py": PLAIN})}, "final.zip/nn.py"),
        ({"nn.py": STARTER, "mine/nn.py": PLAIN}, "mine/nn.py"),
        ({"nn.py": "", "solution.py": PLAIN}, "solution.py"),
        ({"nn.py": PLAIN, "old/nn.py": BUGGY}, "nn.py"),
        ({"a/nn.py": PLAIN, "b/nn.py": PLAIN + "\n\n"}, "a/nn.py"),
        ({"nn_final.py": PLAIN, "lecture.py": BUGGY}, "nn_final.py"),
        ({"Copy of nn.py": PLAIN, "nn_old.py": BUGGY, "test_nn.py": "from nn import *"}, "Copy of nn.py"),
        ({"hw.py": PLAIN, "check.py": "from hw import step, sigmoid, Neuron, Layer"}, "hw.py"),
        ({"hw.py": "from nn_parts import *\n" + LAYER, "nn_parts.py": NEURON}, "hw.py"),
        ({"hw.py": NEURON, "plot.py": "print(1)"}, "hw.py"),
        ({"nn.ipynb": notebook("print(1)"), "hw.py": PLAIN}, "hw.py"),
        ({"nn.txt": PLAIN, "notes.txt": "def step(z): ..."}, "nn.txt"),
        ({"nn.py.py": PLAIN}, "nn.py.py"),
        ({"nn.ipynb.json": notebook(PLAIN)}, "nn.ipynb.json"),
        ({"nn.py": notebook(PLAIN)}, "nn.py"),
        ({"hw.py": PLAIN, "pyvenv.cfg": "", "Lib/nn.py": BUGGY, "bin/nn.py": BUGGY}, "hw.py"),
        ({"hw.py": PLAIN, "e/conda-meta/history": "", "e/lib/python3.11/nn.py": BUGGY}, "hw.py"),
        ({"nn.py": PLAIN, "data.zip": b"PK\3\4 cut short", "big.py": "#" * 3 * MB}, "nn.py"),
        ({"nn.py": STARTER, "test_nn.py": "import nn"}, "nn.py"),
        ({"nn.py": "", "demo.py": "print(1)"}, "nn.py"),
        ({"nn (1).py": "not Python at all"}, "nn (1).py"),
    ],
)
def test_which_file_is_graded(read, tree, chosen):
    assert origins(read(tree))["nn.py"] == chosen


def test_the_obvious_needs_no_note(read):
    assert read({"nn.py": PLAIN}).notes == ()


def test_it_says_what_it_passed_over(read):
    assert read({"nn.py": PLAIN, "nn (1).py": ""}).notes == ("Passed over nn (1).py: nn.py has the exact name.",)
    assert read({"nn.py": STARTER, "mine.py": PLAIN}).notes == (
        "Graded mine.py as nn.py.",
        "Passed over nn.py: it is the untouched starter.",
    )


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        ({"nn (1).py": PLAIN, "nn (2).py": BUGGY}, "they differ: nn (1).py, nn (2).py"),
        ({"nn (1).py": PLAIN, "nn_final.py": BUGGY}, "they differ"),
        ({"a/nn.py": PLAIN, "b/c/nn.py": BUGGY}, "they differ"),
        ({"one.py": PLAIN, "two.ipynb": notebook(BUGGY)}, "they differ"),
        ({"1.zip": zipped({"nn.py": PLAIN}), "2.zip": zipped({"nn.py": BUGGY})}, "they differ"),
        ({"nn.py": WITH_HELPER, "helpers (1).py": HELPER, "helpers (2).py": "x = 1"}, "your helpers.py"),
        ({"notes.md": "", "hello.py": "print(1)"}, "Found: hello.py, notes.md"),
        ({".DS_Store": ""}, "nor any other file"),
        ({"nn.py": STARTER, "work.ipynb": notebook(PLAIN)[:200]}, "work.ipynb is a damaged notebook"),
        ({"nn.py": STARTER, "final.zip": zipped({"nn.py": PLAIN})[:200]}, "final.zip is damaged"),
        ({"nn.py": STARTER, "final.tar.gz": b"\x1f\x8b\x08"}, "final.tar.gz is an archive, but no zip"),
        ({f"{n}.zip": "" for n in range(201)}, "over 200 zips"),
        ({"a.ipynb": notebook(*(f"%%writefile {n}.py" for n in range(2_001)))}, "over 2,000 files"),
        ({"nn.py": "import m0"} | {f"m{n}.py": f"import m{n + 1}" for n in range(200)}, "over 200 files"),
        ({"nn.py": "#" * (2 * MB + 1)}, "over the limit of 2 MB"),
        ({"nn.py": Link("/etc/passwd")}, "nn.py is a link"),
        ({"nn.py": WITH_HELPER, "helpers.py": Link("/etc/passwd")}, "helpers.py is a link"),
        ({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"e.zip": ""})})})})}, "nested"),
    ],
)
def test_it_refuses_with_the_cause(read, tree, words):
    with pytest.raises(Rejected) as refusal:
        read(dict(sorted(tree.items())))
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("nn.py", b"{\\rtf1\\ansi def step}", "rich text"),
        ("nn.py", b"\n\n<!DOCTYPE html><html>", "web page"),
        ("nn.pdf", b"%PDF-1.7", "PDF"),
        ("nn.docx", zipped({"[Content_Types].xml": ""}), "Office document"),
        ("nn.pyc", b"\xa7\r\r\n\0\0\0\0", "compiled"),
        ("nn.rar", b"Rar!\x1a\7", "no zip"),
        ("nn.py", PLAIN.encode("utf-16-le"), "not text"),
        ("notes.md", b"I ran out of time, apart\nfrom the first part.", "holds no Python"),
        ("work.zip", b"", "damaged"),
        ("work.zip", zipped({"../nn.py": PLAIN}), "leads out of its zip"),
        ("work.zip", zipped({"/tmp/nn.py": PLAIN}), "leads out of its zip"),
        ("work.zip", zipped({"nn.py": PLAIN}, zipfile.ZIP_BZIP2), "unusual method"),
        ("work.zip", zipped({"nn.py": PLAIN}).replace(b"\x14\0\0\0\x08\0", b"\x14\0\1\0\x08\0"), "password"),
        ("work.zip", zipped({"nn.py": PLAIN}, zipfile.ZIP_STORED).replace(b"self.b", b"self.c"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_upload_that_is_not_python_is_named_for_what_it_is(name, data, words):
    with pytest.raises(Rejected, match=words):
        read_upload(name, data, WANTED)


@pytest.mark.parametrize(("name", "text"), [("nn.py", ""), ("x", ""), ("a.py", "def ("), ("a", PLAIN), ("", STARTER)])
def test_a_file_of_any_name_is_graded_even_if_empty_or_broken(name, text):
    assert [(file.name, file.text) for file in read_upload(name, text.encode(), WANTED).files] == [("nn.py", text)]


def test_two_members_of_one_name_are_not_guessed_between():
    with pytest.raises(Rejected, match="they differ"):
        read_upload("work.zip", zipped({"nn.py": PLAIN, "./nn.py": BUGGY}), WANTED)


def test_a_zip_may_hold_a_whole_environment_but_not_more_than_the_limit():
    small = zipped({"nn.py": PLAIN} | {f".venv/lib/{n}.py": "" for n in range(5_000)}, zipfile.ZIP_STORED)
    assert origins(read_upload("work.zip", small, WANTED)) == {"nn.py": "nn.py"}
    one = zipped({"a": ""}, zipfile.ZIP_STORED)
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    index = one[start:end] * (MAX_ENTRIES + 1)
    lying = one[:start] + index + one[end : end + 12] + len(index).to_bytes(4, "little") + one[end + 16 :]
    with pytest.raises(Rejected, match="more than 200,000 files"):
        read_upload("work.zip", lying, WANTED)


def test_a_zip_bomb_is_refused():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip, zip.open("in.zip", "w") as inner:
        for _ in range(513):
            inner.write(bytes(MB))
    with pytest.raises(Rejected, match="unpacks to over 512 MB"):
        read_upload("work.zip", stream.getvalue(), WANTED)


def test_links_and_pipes_are_never_opened(tmp_path):
    write(tmp_path, {"secret/nn.py": PLAIN, "work/inner": Link("../secret"), "link.py": Link("secret/nn.py")})
    os.mkfifo(tmp_path / "pipe.py")
    for name, words in [
        ("work", "no nn.py"),
        ("link.py", "is a link"),
        ("pipe.py", "not an ordinary"),
        ("x", "no file"),
    ]:
        with pytest.raises(Rejected, match=words):
            read_path(tmp_path / name, WANTED)


def test_only_imported_modules_come_along(read):
    main = "import os, a.b as c\ntry: from tools import (x,  # the (first) one\n  y)\nexcept: pass\n" + PLAIN
    tree = {"nn.py": main, "a/__init__.py": "", "a/b.py": "from . import d\nfrom .e import f", "a/d.py": "import nn"}
    tree |= {"a/e.py": "import last", "Last (1).py": "", "tools/y.py": ""}
    unused = {"a/unused.py": "", "tools/z.py": "", "test_nn.py": "", "old/os.py": ""}
    found = origins(read({f"hw/{name}": text for name, text in (tree | unused).items()}))
    assert found == {name.replace("Last (1)", "last"): f"hw/{name}" for name in tree}


@pytest.mark.parametrize(
    ("start", "name"),
    [("from src.helpers import x", "src/helpers.py"), ("sys.path.append('lib')\nimport more", "more.py")],
)
def test_imports_from_the_top_folder_or_an_added_one(read, start, name):
    tree = {"src/nn.py": f"{start}\n{PLAIN}", "src/helpers.py": "", "src/lib/more.py": ""}
    assert list(origins(read(tree))) == ["nn.py", name]


def test_a_file_brings_the_modules_beside_it(tmp_path):
    write(tmp_path, {"mine.py": WITH_HELPER, "helpers.py": HELPER, "nn.py": BUGGY})
    assert origins(read_path(tmp_path / "mine.py", WANTED)) == {"nn.py": "mine.py", "helpers.py": "helpers.py"}
    write(tmp_path, {"nn.py": "from mine import *"})
    assert list(origins(read_path(tmp_path / "nn.py", WANTED))) == ["nn.py", "mine.py", "helpers.py"]


@pytest.mark.parametrize(("name", "text"), [("ria.py", "from bob import *"), ("nn.py", "from reference.nn import *")])
def test_a_file_never_brings_the_work_of_another(tmp_path, name, text):
    write(tmp_path, {name: text, "bob.py": PLAIN, "reference/nn.py": PLAIN})
    with pytest.raises(Rejected, match="could be another submission"):
        read_path(tmp_path / name, WANTED)


def test_an_exercise_may_want_several_files(read):
    wanted = Wanted(("main.py", "stats.py", "plots.py"), ("run",), {"stats.py": "todo = 1\n"})
    submission = read({"Main.py": "def run(): ...", "stats.py": "todo = 1", "stats (1).py": "def run(): 1"}, wanted)
    assert origins(submission) == {"main.py": "Main.py", "stats.py": "stats (1).py"}
    assert "plots.py is missing." in submission.notes


def test_a_module_that_the_exercise_provides_is_never_taken(read):
    wanted = Wanted(("checks.py",), (), {}, provided=("nn.py",))
    assert origins(read({"mine.py": "import nn", "nn (1).py": PLAIN}, wanted)) == {"checks.py": "mine.py"}
    with pytest.raises(Rejected, match="supplies its own"):
        read_upload("nn.py", PLAIN.encode(), wanted)


def test_a_script_need_define_nothing(read):
    wanted = Wanted(("hello.py",), (), {"hello.py": "print(...)\n"})
    tree = {"hello.py": "print(...)", "mine.py": "import util", "util.py": "x = 1", "test_it.py": "assert 1"}
    assert origins(read(tree, wanted)) == {"hello.py": "mine.py", "util.py": "util.py"}


@pytest.mark.parametrize(
    "unit", ["import ", "import (", ":", " ", "from a", "import (#(", "def ", ";import a\\\n", "x"]
)
def test_patterns_cope_with_repetitive_text(unit):
    """Each would take hours if a pattern were quadratic."""
    text = unit * (MB // 2 // len(unit))
    assert not code.defined(text) - {"def"}
    assert read_upload("a.ipynb", notebook(text).encode(), WANTED).files[0].cells or not text.strip()


def _spliced(data, at, patch):
    return data[: at % len(data)] + patch + data[at % len(data) + len(patch) :]


NAMES = st.sampled_from(["nn.py", "nn.ipynb", "a.zip", "a/nn.py", "helpers.py", "", "../x", "NN (1).py"]) | st.text()
SAMPLES = [
    value.encode() if isinstance(value, str) else value for value in saved.RIGHT.values() if not isinstance(value, dict)
]
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "%%writefile", "%%writefile -a ..\nx", "\ud800", "!'''"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["cells", "cell_type", "source"]), inner),
).map(lambda value: json.dumps({"cells": value}).encode())
DAMAGED = st.builds(_spliced, st.sampled_from(SAMPLES), st.integers(-120, 4000), st.binary(max_size=6))
CONTENTS = st.binary() | DAMAGED | JSON | st.text().map(notebook).map(str.encode)
ZIPS = st.dictionaries(NAMES.filter(lambda name: name.strip("\0") and name[0] != "\0"), CONTENTS, max_size=4).map(
    zipped
)


@settings(max_examples=600)
@given(NAMES, CONTENTS | ZIPS)
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_any_bytes_give_a_submission_or_a_refusal(name, data):
    try:
        submission = read_upload(name, data, WANTED)
    except Rejected as refusal:
        assert str(refusal).endswith(".")
    else:
        assert submission.files[0].name == "nn.py"
        assert all(b"\r" not in file.text.encode() for file in submission.files)
