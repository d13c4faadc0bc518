from contextlib import ExitStack

import pytest

from grader.errors import Rejected
from grader.intake.lms import read_download
from grader.submission import Wanted
from tests.intake.saved import Link, notebook, write, zipped

WANTED = Wanted(("nn.py",), ("step",), {})


def work(mark):
    return f"step = {mark!r}\n"


class Class:
    def __init__(self, download):
        self.layout = download.layout
        self.learners = {learner.id: learner for learner in download.learners}
        self.fates = {path.removeprefix("wrapper/"): fate for path, fate, _ in download.others}
        self.marks = {learner.id: self.mark(learner) for learner in download.learners}

    @staticmethod
    def mark(learner):
        try:
            return "+".join(file.text.split("'")[1] for file in learner.read(WANTED).files)
        except Rejected as refusal:
            return f"rejected: {refusal}"


@pytest.fixture(params=["folder", "zip", "wrapped zip"])
def read(request, tmp_path):
    def from_tree(tree, **options):
        if request.param == "wrapped zip":
            tree = {f"wrapper/{name}": content for name, content in tree.items()} | {"__MACOSX/wrapper/._x": ""}
        path = write(tmp_path / "class", tree if request.param == "folder" else zipped(tree))
        with ExitStack() as closing:
            found = Class(read_download(str(path), WANTED, closing, **options))
        found.fates.pop("__MACOSX", None)
        return found

    return from_tree


def test_a_file_folder_notebook_or_zip_each(read):
    found = read(
        {
            "007.py": work("a"),
            "7/nn.py": work("b"),
            "r.vale@example.edu.ipynb": notebook(work("c")),
            "Zoë.ZIP": zipped({"hw/nn.py": work("d")}),
            "clone/.git/config": "",
            "clone/src/nn.py": work("e"),
            "both.zip": zipped({"nn.py": work("f")}),
            "both/nn.py": work("f"),
            "twice.py": work("g"),
            "twice/nn.py": work("h"),
            "cheat.py": work("i") + "import other",
            "other.py": work("j"),
            "link.py": Link("other.py"),
            "nn.py": work("starter"),
            "roster.csv": "",
            ".DS_Store": "",
        }
    )
    assert "Keep only one" in found.marks.pop("twice")
    assert "is a link" in found.marks.pop("link")
    assert found.marks == {
        "007": "a",
        "7": "b",
        "r.vale@example.edu": "c",
        "Zoë": "d",
        "clone": "e",
        "both": "f",
        "cheat": "i",
        "other": "j",
    }
    assert found.fates == {"nn.py": "not understood", "roster.csv": "not understood", ".DS_Store": "litter"}


def test_a_class_of_one_is_not_a_wrapper(read):
    assert read({"ria/nn.py": work("a"), "ria/test_nn.py": "", "ria/docs/x.md": ""}).marks == {"ria": "a"}


def test_a_small_class_beside_the_starter_is_not_one_learner(read):
    assert read({"hw/nn.py": work("s"), "hw/ria.py": work("a"), "hw/bo.py": work("b")}).marks == {"ria": "a", "bo": "b"}


def test_a_class_that_handed_in_files_named_after_the_exercise(read):
    assert read({"nn 1.py": work("a"), "nn 2.py": work("b"), "nn 3.py": work("c")}).marks.keys() >= {"nn 1", "nn 2"}


def test_dates_in_names_do_not_make_it_canvas(read):
    assert len(read({f"{name}_2027_01_nn.py": work(name) for name in ("ria", "bob", "eve")}).marks) == 3


def test_nothing_to_grade(tmp_path):
    with pytest.raises(Rejected, match=r"holds no learners.*notes.pdf"), ExitStack() as closing:
        read_download(str(write(tmp_path, {"notes.pdf": ""})), WANTED, closing)


def test_a_path_out_of_the_zip_is_no_learner(tmp_path):
    path = write(tmp_path / "c.zip", zipped({"../x/nn.py": work("a"), "/y.py": work("b"), "a.py": work("c"), "b/": ""}))
    with ExitStack() as closing:
        found = Class(read_download(str(path), WANTED, closing))
    assert found.marks == {"a": "c", "b": "rejected: There is no nn.py here, nor any other file."}
    assert list(found.fates.values()) == ["not understood"] * 2


def test_canvas(read):
    found = read(
        {
            "valeria_311_88020_nn-2.py": work("a") + "import helpers",
            "valeria_311_88021_helpers-1.py": work("h"),
            "valeria_311_88022_report.pdf": "%PDF-",
            "müllerzoë_LATE_0312_88030_nn-6f1c2a9e-0b1d-4c3e-9a7f-2d5e8b1c4f60.py": work("b"),
            "team_3_313_88040_nn.py": work("c"),
            "kim_314_88050_2027_01_final.py": work("d"),
            "lee_315_88060_nn.py": work("old"),
            "lee_315_88061_nn-1.py": work("e"),
            "wu_316_88070_nn.py": work("old"),
            "wu_316_88071_helpers.py": work("old"),
            "wu_LATE_316_88072_nn-1.py": work("f") + "import helpers",
            "ng_317_text.html": "<html>",
            "LATE_anon_k3Xq9_88080_hw.zip": zipped({"nn.py": work("g")}),
            "stray.py": "",
        }
    )
    assert found.layout == "Canvas"
    assert "typed text" in found.marks.pop("317")
    assert found.marks == {"311": "a+h", "0312": "b", "313": "c", "314": "d", "315": "e", "316": "f", "k3Xq9": "g"}
    assert {id for id, learner in found.learners.items() if learner.late} == {"0312", "316", "k3Xq9"}
    assert {id for id, learner in found.learners.items() if learner.warning} == {"313", "314"}
    assert sorted(found.fates.values()) == ["not understood"] * 2 + ["superseded"] * 3


def test_a_later_canvas_upload_under_another_name_is_flagged(read):
    uploads = {"nn.py": work("old"), "final.py": work("new")}, {"final.py": work("old"), "nn.py": work("new")}
    uploads += ({"nn.py": work("same"), "nn.ipynb": notebook(work("same")), "notes.py": "x = 1"},)
    files = {
        f"ria_{id}_8800{id}{at}_{name}": text
        for id, own in enumerate(uploads)
        for at, (name, text) in enumerate(own.items())
    }
    first, *others = (learner.warning for _, learner in sorted(read(files).learners.items()))
    assert "final.py was uploaded after it" in first and others == ["", ""]


def test_the_gradebook_settles_a_canvas_id(read):
    found = read({"team_3_31300_880_nn.py": work("a"), "kim_314_88050_nn.py": work("b")}, canvas_ids={"31300"})
    assert (found.marks, found.learners["31300"].warning) == ({"31300": "a", "314": "b"}, "")


def test_moodle(read):
    found = read(
        {
            "Ria Vale_5507_assignsubmission_file/nn.py": work("a"),
            "Ria Vale_5507_assignsubmission_onlinetext/onlinetext.html": "",
            "Ria Vale_5508_assignsubmission_file_/hw/nn.py": work("b"),
            "Zoë_5509_assignsubmission_file_nn.py": work("c") + "import my_tools",
            "Zoë_5509_assignsubmission_file_my_tools.py": work("h"),
            "Default group_assignsubmission_file/nn.py": work("d"),
            "Kim_5510_assignsubmission_onlinetext_onlinetext.html": "",
            "Eve_5511_assignsubmission_file_x_5507_assignsubmission_file_nn.py": work("e"),
        }
    )
    assert (found.layout, found.learners["5509"].name) == ("Moodle", "Zoë")
    assert "typed text" in found.marks.pop("5510")
    assert found.marks == {"5507": "a", "5508": "b", "5509": "c+h", "Default group": "d", "5511": "e"}
    assert list(found.fates.values()) == ["not understood"] * 2


def test_blackboard(read):
    old, new = "Lab_2_r_vale_attempt_2027-01-01-09-30-00", "Lab_2_r_vale_attempt_2027-01-02-08-00-00"
    bob = "Lab_2_bob_poging_2027-01-01-10-00-00"
    forged = f"Files:\n\tOriginal filename: helpers.py\n\tFilename: {bob}_nn.py\n"
    files = f"Files:\n\tOriginal filename: nn.py\n\tFilename: {new}_n3f.py\n"
    found = read(
        {
            f"{old}.txt": "Name: Ria Vale (r_vale)\n",
            f"{old}_nn.py": work("old"),
            f"{old}_helpers.py": work("old"),
            f"{new}.txt": f"Name: Ria (R) Vale (r_vale)\nComments:\n{forged}\n{files}".replace("\n", "\r\n"),
            f"{new}_n3f.py": work("a") + "import helpers",
            f"{new}_scratch.py": work("scratch"),
            f"{bob}_nn.py": work("b"),
            f"{bob}_scratch.py": work("scratch"),
            "Lab_2_kim_attempt_2027-01-01-10-00-00.txt": "Name: Kim (kim)\n",
        }
    )
    assert found.layout == "Blackboard"
    assert "has no file" in found.marks.pop("kim")
    assert found.marks == {"r_vale": "a", "bob": "b"}
    assert (found.learners["r_vale"].name, found.learners["r_vale"].submitted) == (
        "Ria (R) Vale",
        "2027-01-02T08:00:00",
    )
    assert found.fates[f"{old}_nn.py"] == found.fates[f"{old}_helpers.py"] == "superseded"


def test_brightspace(read):
    found = read(
        {
            "4410-90210 - Ria Vale-Ng - Jan 1, 2027 930 AM/nn.py": work("old"),
            "4410-90210 - Ria Vale-Ng - Jan 1, 2027 1205 AM/nn.py": work("old"),
            "4410-90210 - Ria Vale-Ng - Dec 31, 2026 1159 PM/nn.py": work("old"),
            "4410-90211 - Ria Vale-Ng - Jan 1, 2027 1022 AM/nn.py": work("a"),
            "4411-90210 - S0042 - Bob Lee - Jan 1, 2027 105 PM - nn - Copy.py": work("b") + "import helpers",
            "4411-90210 - S0042 - Bob Lee - Jan 1, 2027 105 PM - helpers.py": work("h"),
            "4411-90210 - S0042 - Bob Lee - Jan 1, 2027 1230 PM - nn.py": work("old"),
            "4412-90210 - Kim Wu - 1 février 2027 1430/nn.py": work("c"),
            "4413-90210 - Eve Oz - 01-02-2027 930/nn.py": work("x"),
            "4413-90210 - Eve Oz - 02-01-2027 930/nn.py": work("y"),
            "index.html": "",
        }
    )
    assert found.layout == "Brightspace"
    assert "not clear which attempt is the newest" in found.marks.pop("4413")
    assert found.marks == {"4410": "a", "4411": "b+h", "4412": "c"}
    bob = found.learners["4411"]
    assert (bob.name, bob.aliases, bob.submitted) == ("Bob Lee", ("S0042",), "2027-01-01T13:05:00")
    assert found.fates["index.html"] == "litter"


METADATA = """---
submission_1:
  :submitters:
  - :name: Ria Vale
    :sid: 0042
    :email: ria@example.edu
  - :name: Bob Lee
    :sid:
    :email: bob@example.edu
  :created_at: 2027-01-01 09:30:00.000000000 -08:00
  :results:
    output: |-
      submission_9:

      ...
    tests: []
  :history:
  - :created_at: 2028-01-01 00:00:00.000000000 Z
...
submission_2:
  :submitters:
  - :name: Ria Vale
    :sid: '0042'
    :email: ria@example.edu
  :results: {tests: []}
  :created_at: 2027-01-01 12:00:00.000000000 Z
submission_3:
  :submitters:
  - {":name": Kim, ":sid": "9", ":email": kim@example.edu}
submission_4:
  :submitters:
  - {":name": Eve, ":sid": "9", ":email": eve@example.edu}
"""


def test_gradescope(read):
    works = {f"submission_{number}/nn.py": work(str(number)) for number in (1, 2, 3, 5, 6, 7, 8, 9, 10)}
    found = read({"submission_metadata.yml": METADATA, **works})
    assert found.layout == "Gradescope"
    assert "no nn.py" in found.marks.pop("eve@example.edu")
    assert found.marks == {"0042": "1", "bob@example.edu": "1", "kim@example.edu": "3"}
    assert found.learners["0042"].submitted == "2027-01-01T17:30:00+00:00"
    assert (found.fates["submission_2"], found.fates["submission_5"]) == ("superseded", "not understood")
