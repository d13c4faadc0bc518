"""The grader's own failures. Workers are forked, so they inherit what a test patches."""

import os

import pytest
from click.testing import CliRunner

from grader import Grader
from grader.batch import workers
from grader.cli import main
from grader.errors import SandboxError
from grader.grading.reports import ungraded
from tests.batch.command import rows, scores
from tests.batch.exports import CANVAS
from tests.corpus import PLAIN
from tests.intake.saved import write

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")


def run(folder, *options):
    return CliRunner().invoke(main, ["batch", str(folder / "class"), "--out", str(folder / "out"), *options])


def fails(grader, submission, seed):
    return ungraded(grader.exercise, "grader_error", "It broke.", submission, seed)


def dies(grader, submission, seed):
    os._exit(1)


@pytest.mark.parametrize("failure", [fails, dies])
def test_a_grader_error_is_no_score_erases_none_and_is_tried_again(tmp_path, monkeypatch, failure):
    write(tmp_path, {"class/rvale.py": PLAIN, "export.csv": CANVAS})
    assert run(tmp_path).exit_code == 0
    report = (tmp_path / "out/reports/rvale.json").read_bytes()
    write(tmp_path / "class", {"rvale.py": PLAIN + "# fails", "blee.py": PLAIN + "# fails", "kwu.py": PLAIN})
    real = Grader.grade
    with monkeypatch.context() as patch:
        patch.setattr(
            Grader, "grade", lambda *given: (failure if "# fails" in given[1].files[0].text else real)(*given)
        )
        result = run(tmp_path, "--gradebook", str(tmp_path / "export.csv"))
    assert result.exit_code == 3 and "The earlier result stands" in result.output
    assert scores(tmp_path / "out") == {"rvale": 100, "blee": None, "kwu": 100}
    assert [row["Perceptron (5120)"] for row in rows(tmp_path / "out/gradebook.csv")][2:] == ["10", "EX", "6.50", "10"]
    assert (tmp_path / "out/reports/rvale.json").read_bytes() == report
    result = run(tmp_path)
    assert result.exit_code == 0 and "2 done now, 1 unchanged" in result.output


def test_a_worker_that_dies_is_held_against_none_of_those_graded_with_the_culprit(tmp_path, monkeypatch):
    texts = {f"s{number:02}": PLAIN + "# fails" * (number % 5 == 2) for number in range(16)}
    write(tmp_path / "class", {f"{id}.py": text for id, text in texts.items()})
    real = Grader.grade
    monkeypatch.setattr(Grader, "grade", lambda *given: (dies if "# fails" in given[1].files[0].text else real)(*given))
    monkeypatch.setattr(workers, "_BURST_S", 60)
    assert run(tmp_path, "--jobs", "1").exit_code == 3
    assert scores(tmp_path / "out") == {id: None if "# fails" in text else 100 for id, text in texts.items()}


def test_without_a_sandbox_the_run_stops(tmp_path, monkeypatch):
    def refuse(grader):
        raise SandboxError("Nothing confines here.")

    monkeypatch.setattr(Grader, "prove", refuse)
    write(tmp_path / "class", {"a.py": PLAIN, "b.py": PLAIN})
    result = run(tmp_path)
    assert (result.exit_code, result.output) == (3, "Error: Nothing confines here.\n")
    assert not list(tmp_path.glob("out/reports/*"))
