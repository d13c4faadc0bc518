import io
import json
import shutil
import zipfile

import pytest

from grader.exercise import find_folder
from grader.report import Report
from tests.batch.command import batch, rows, scores, snapshot
from tests.batch.exports import CANVAS, MOODLE
from tests.corpus import PLAIN, UNRULY, WRONG
from tests.intake import saved
from tests.intake.saved import BUGGY, notebook, write, zipped


def report_of(out, stem):
    return Report.model_validate_json((out / "reports" / f"{stem}.json").read_bytes())


def test_in_a_mixed_class_each_gets_the_score_of_grading_alone(grader, tmp_path):
    tree = {f"{name}/nn.py": case.text for name, case in UNRULY.items()} | saved.RIGHT | saved.REJECTED
    source, out = write(tmp_path / "class", tree), tmp_path / "out"
    batch(source, out, "--jobs", "6")
    found = scores(out)
    assert len(found) == len(tree)
    (seed,) = {report_of(out, id).seed for id in found}
    for name, case in UNRULY.items():
        assert case.score[0] <= found[name] <= case.score[1], name
    for path in source.iterdir():
        # Those that run out of time take seconds, and have been checked against their expected scores.
        if "loops" not in path.name and "sleeps" not in path.name:
            assert found[path.stem] == grader.grade_path(path, seed).score, path.name


def test_results_are_the_same_for_any_number_of_jobs(tmp_path):
    source = write(tmp_path / "class", {f"{name}.py": case.text for name, case in WRONG.items()})
    results = []
    for jobs in "13":
        batch(source, tmp_path / jobs, "--jobs", jobs, "--seed", "5")
        results.append({name: data for name, data in snapshot(tmp_path / jobs).items() if ".grader" not in name})
    assert results[0] == results[1]
    assert all(row["mistake"] for row in rows(tmp_path / "1/grades.csv"))


def test_canvas_from_download_to_upload(grader, tmp_path):
    download = {
        "valeria_LATE_311_88020_nn-1.py": BUGGY.replace("\n", "\r\n").encode("utf-16"),
        "müllerzoë_312_88021_work.ipynb": notebook(BUGGY),
        "leebob_313_88022_essay.pdf": "%PDF-1.7",
        "wukim_314_88023_hw.zip": zipped({"hw/nn.py": PLAIN}),
        "readme.txt": "",
    }
    write(tmp_path, {"submissions.zip": zipped(download), "export.csv": CANVAS})
    out = tmp_path / "out"
    said = batch(tmp_path / "submissions.zip", out, "--gradebook", tmp_path / "export.csv")
    ria = report_of(out, "311")
    assert [row["Perceptron (5120)"] for row in rows(out / "gradebook.csv")][2:] == [
        f"{ria.score / 10:g}",
        "EX",
        "6.50",
        "10",
    ]
    assert all(words in said for words in ("It has EX", "essay.pdf is a PDF", "readme.txt"))
    first, _, third, _ = rows(out / "grades.csv")
    assert (first["name"], first["late"], first["mistake"]) == ("Vale, Ria", "yes", ria.diagnoses[0].title)
    assert float(first["update"]) == next(group.points for group in ria.groups if group.id == "update")
    assert (third["status"], third["score"], third["update"]) == ("rejected", "", "")
    assert {row["entry"] for row in rows(out / "entries.csv")} == set(download)

    with zipfile.ZipFile(out / "feedback-canvas.zip") as archive:
        script, cells, inner = (archive.read(name) for name in download if name.endswith((".py", "nb", ".zip")))
        assert len(archive.namelist()) == 3
    comments = script.decode().removesuffix(BUGGY)
    assert ria.diagnoses[0].title in comments and all(line[:1] in "#" for line in comments.split("\n"))
    assert ria.diagnoses[0].title in json.loads(cells)["cells"][-1]["source"]
    assert "100 / 100" in zipfile.ZipFile(io.BytesIO(inner)).read("nn.py").decode()


def test_moodle_from_download_to_upload(tmp_path):
    download = {"Ria Vale_5507_assignsubmission_file_/nn.py": PLAIN, "Bob_5508_assignsubmission_file_nn.py": BUGGY}
    write(tmp_path, {"download.zip": zipped(download), "export.csv": MOODLE})
    out = tmp_path / "out"
    batch(tmp_path / "download.zip", out, "--gradebook", tmp_path / "export.csv")
    assert [row["Grade"] for row in rows(out / "gradebook.csv")] == ["20", ""]
    with zipfile.ZipFile(out / "feedback-moodle.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "Ria Vale_5507_assignsubmission_file_/feedback.html": (out / "feedback/5507.html").read_bytes(),
            "Bob_5508_assignsubmission_file/feedback.html": (out / "feedback/5508.html").read_bytes(),
        }


def test_moodle_feedback_for_groups_reaches_no_other_group_under_either_numbering(tmp_path):
    download = {"Red_12_assignsubmission_file/nn.py": PLAIN, "Blue_13_assignsubmission_file/nn.py": BUGGY}
    export = "Identifier,Full name,Group,Grade,Maximum grade\nP 12,Bo,Blue,,10\nP 14,Ria,Red,,10\n"
    out = tmp_path / "out"
    options = "--gradebook", write(tmp_path / "export.csv", export)
    assert "share a number (2)" in batch(write(tmp_path / "class", download), out, *options)
    batch(write(tmp_path / "later", dict([download.popitem()])), out, *options)
    with zipfile.ZipFile(out / "feedback-moodle.zip") as archive:
        assert {name.split("_assign")[0]: archive.read(name) for name in archive.namelist()} == {
            "Ria_14": (out / "feedback/12.html").read_bytes(),
            "Blue_13": (out / "feedback/13.html").read_bytes(),
        }


def test_an_id_cannot_choose_a_path_or_run_as_a_formula(tmp_path):
    ids = ["../../escape", "=1+1", "Ria", "ria", "CON", "x" * 300]
    metadata = {f"s{n}": {":submitters": [{":sid": id, ":name": "@x"}]} for n, id in enumerate(ids)}
    write(
        tmp_path / "class", {"submission_metadata.yml": json.dumps(metadata)} | {f"{s}/nn.py": PLAIN for s in metadata}
    )
    batch(tmp_path / "class", tmp_path / "out")
    assert {path.name for path in tmp_path.iterdir()} == {"class", "out"}
    assert len({path.name.lower() for path in (tmp_path / "out/reports").iterdir()}) == len(ids)
    assert scores(tmp_path / "out") == {id.replace("=", "'="): 100 for id in ids}


@pytest.fixture
def graded(tmp_path):
    source, out = write(tmp_path / "class", {"a.py": PLAIN, "b.py": BUGGY, "c.py": PLAIN}), tmp_path / "out"
    batch(source, out)
    return source, out


def test_a_rerun_grades_only_what_changed_and_says_why(graded):
    source, out = graded
    low, before = scores(out)["b"], snapshot(out)
    write(source, {"b.py": PLAIN, "c.py": PLAIN.encode("utf-16"), "d.py": PLAIN})
    assert f"b: {low:g} -> 100: the submission changed; update +" in batch(source, out, "--dry-run")
    assert snapshot(out) == before
    assert "2 done now, 2 unchanged" in batch(source, out)
    assert [(row["id"], row["after"]) for row in rows(out / "changes.csv")] == [("b", "100")]
    assert (out / "superseded/b.1.json").read_bytes() == before["reports/b.json"]
    assert report_of(out, "d").seed == report_of(out, "a").seed
    assert "0 done now" in batch(source, out) and not rows(out / "changes.csv")


@pytest.fixture
def exercise(tmp_path):
    """A copy of the perceptron exercise, to edit."""
    original = find_folder("perceptron")
    shutil.copytree(original / "../../reference", tmp_path / "reference")
    return shutil.copytree(original, tmp_path / "exercises/perceptron")


def test_an_edit_to_the_exercise_regrades_everyone(exercise, tmp_path):
    source, out = write(tmp_path / "class", {"a.py": PLAIN, "b.py": BUGGY}), tmp_path / "out"
    batch(source, out, "--exercise", exercise)
    manifest = exercise / "exercise.toml"
    manifest.write_text(manifest.read_text().replace("loading_points = 5", "loading_points = 10"))
    assert "a: 100 -> 105: the exercise changed; loading +5" in batch(source, out, "--exercise", exercise)


@pytest.mark.parametrize("total", [10, 200])
@pytest.mark.parametrize("is_stated", [True, False], ids=["total in the journal", "only in the reports"])
def test_a_new_total_moves_no_share_that_was_not_regraded(exercise, tmp_path, total, is_stated):
    source, out = write(tmp_path / "class", {f"{id}.py": PLAIN for id in ("rvale", "blee", "kwu")}), tmp_path / "out"
    options = ["--exercise", exercise, "--gradebook", write(tmp_path / "export.csv", CANVAS.replace("6.50", ""))]
    options += ["--overrides", write(tmp_path / "appeals.csv", "id,score\nblee,90\n")]
    batch(source, out, *options)
    before, journal = (out / "gradebook.csv").read_bytes(), out / ".grader/journal.jsonl"
    if not is_stated:
        journal.write_text(journal.read_text().replace('{"max_score": 100.0}\n', "", 1))
        assert "max_score" not in journal.read_text()

    (source / "kwu.py").unlink()
    write(source, {"rvale.py": "step = 0\n"})
    (exercise / "mistakes.py").unlink()
    rubric = f'from grader import case, check\n@check("step", group="score", points={total - 5})\n'
    write(exercise, {"rubric.py": rubric + 'def only(rng):\n    """Step."""\n    yield case(z=1.0)\n'})
    manifest = (exercise / "exercise.toml").read_text()
    write(exercise, {"exercise.toml": manifest[: manifest.index("[groups]")] + '[groups]\nscore = "Score"\n'})
    assert f"kwu): 100 -> {total}: it was scaled" in batch(source, out, *options, "--never-lower")
    assert "0 done now" in batch(source, out, *options)
    assert scores(out) == {"rvale": total, "blee": 0.9 * total, "kwu": total}
    assert (out / "gradebook.csv").read_bytes() == before


def test_a_journal_that_names_no_total_may_hold_several(exercise, tmp_path):
    out, manifest = tmp_path / "out", exercise / "exercise.toml"
    journal = out / ".grader/journal.jsonl"
    batch(write(tmp_path / "all", {"a.py": PLAIN, "late.py": PLAIN}), out, "--exercise", exercise)
    manifest.write_text(manifest.read_text().replace("loading_points = 5", "loading_points = 105"))
    again = write(tmp_path / "again", {"a.py": PLAIN}), out, "--exercise", exercise
    batch(*again, "--overrides", write(tmp_path / "appeals.csv", "id,score\na,180\n"))
    journal.write_text("".join(line for line in journal.read_text().splitlines(True) if '{"max_score"' not in line))
    for _ in range(2):
        batch(*again, "--never-lower")
        assert scores(out) == {"a": 180, "late": 200}


def test_an_earlier_attempt_that_replaces_a_later_one_is_called_so(tmp_path):
    for day, text in [(5, PLAIN), (1, BUGGY)]:
        source = write(tmp_path / f"{day}", {f"P_{id}_attempt_2027-01-0{day}-09-30-00_nn.py": text for id in "ab"})
        said = batch(source, tmp_path / "out")
    assert "holds an earlier attempt" in said


def test_never_lower_keeps_the_earlier_score_in_later_runs_too(graded):
    source, out = graded
    write(source, {"a.py": BUGGY, "c.py": "%PDF-"})
    assert "0 scores moved, 2 kept" in batch(source, out, "--never-lower")
    batch(source, out)
    assert scores(out)["a"] == scores(out)["c"] == 100
    assert "recorded a score of 100" in (out / "feedback/a.html").read_text()


def test_overrides_last_until_another_file_replaces_them(graded, tmp_path):
    source, out = graded
    low, page = scores(out)["b"], (out / "feedback/b.html").read_text()
    appeals = write(tmp_path / "appeals.csv", "ID;Score;Reason\nb;92,5;was ill\n")
    assert "was ill" in batch(source, out, "--overrides", appeals)
    assert "0 done now" in batch(source, out)
    assert (scores(out)["b"], report_of(out, "b").score) == (92.5, low)
    assert "92.5" in (remarked := (out / "feedback/b.html").read_text()) and "was ill" not in remarked
    assert "withdrawn" in batch(source, out, "--overrides", write(appeals, "id,score,reason\n"))
    assert (scores(out)["b"], (out / "feedback/b.html").read_text()) == (low, page)
    for line, words in [("z,1,", "no learner has the id 'z'"), ("b,101,", "from 0 to 100"), ("b,1,\nb,2,", "line 3")]:
        assert words in batch(source, out, "--overrides", write(appeals, f"id,score,reason\n{line}"), code=2)


def test_a_learner_who_is_not_in_a_later_download_keeps_their_result(graded):
    source, out = graded
    (source / "a.py").unlink()
    assert "Not in this download" in batch(source, out)
    assert scores(out)["a"] == 100


def test_a_regrade_replaces_the_grades_that_we_uploaded(tmp_path):
    source, out = write(tmp_path / "class", {"kwu.py": BUGGY}), tmp_path / "out"
    batch(source, out, "--gradebook", write(tmp_path / "export.csv", CANVAS))
    assert "would write over" in batch(source, out, "--gradebook", out / "gradebook.csv", code=2)
    write(source, {"kwu.py": PLAIN})
    batch(source, out, "--gradebook", shutil.copy(out / "gradebook.csv", tmp_path / "export.csv"))
    assert rows(out / "gradebook.csv")[-1]["Perceptron (5120)"] == "10"
    write(source, {"kwu.py": BUGGY})
    batch(source, out)
    assert not (out / "gradebook.csv").exists()


def test_files_that_are_not_ours_are_never_written_over(tmp_path):
    write(tmp_path, {"class/a.py": PLAIN, "out/grades.csv": "mine"})
    assert "would be lost" in batch(tmp_path / "class", tmp_path / "out", code=2)
    assert snapshot(tmp_path / "out") == {"grades.csv": b"mine"}


def test_results_among_the_submissions_are_no_learner(tmp_path):
    source = write(tmp_path / "class", {"a.py": PLAIN})
    for _ in range(2):
        assert "1 learner:" in batch(source, source / "results")


def test_a_results_folder_of_format_1_still_opens(tmp_path):
    summary = {"status": "graded", "score": 80, "message": "", "groups": {"update": 5}, "failed": [], "mistakes": ["M"]}
    record = {"id": "old", "stem": "old", "about": {"name": "Ria", "late": True, "submitted": "", "aliases": []}}
    record |= {"basis": {}, "revision": 1, "summary": summary, "report_crc": 0, "feedback_crc": 0}
    record |= {"protected": 90, "remark": ""}
    lines = [{"format": 1, "exercise": "perceptron", "layout": ""}, {"seed": 7}, {"record": record}, {"finished": True}]
    write(tmp_path, {"class/a.py": PLAIN, "out/.grader/journal.jsonl": "\n".join(map(json.dumps, lines))})
    batch(tmp_path / "class", tmp_path / "out")
    assert (scores(tmp_path / "out"), report_of(tmp_path / "out", "a").seed) == ({"a": 100, "old": 90}, 7)
