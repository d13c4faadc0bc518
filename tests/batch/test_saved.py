"""What a released grader stored must open whole in this one. Add a zip for each new format, and never replace one."""

import json
import zipfile
from pathlib import Path

import pytest

from grader import Report
from grader.render import FORMATS, render
from tests.batch.command import batch, scores
from tests.corpus import PLAIN
from tests.intake.saved import write


@pytest.fixture
def results(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("saved") / "results-1.zip") as saved:
        saved.extractall(tmp_path / "results")
    return tmp_path / "results"


def test_a_stored_report_is_read_whole_and_renders(results):
    text = (results / "reports/wrong.json").read_text(encoding="utf-8")
    report = Report.model_validate_json(text)
    assert report.model_dump(mode="json", exclude_unset=True) == json.loads(text)
    assert [
        name for name in FORMATS if name != "classroom50" and "replaced by its step" not in render(report, name)
    ] == []


def test_stored_results_keep_their_scores_overrides_and_seed(results, tmp_path):
    batch(write(tmp_path / "class", {"late.py": PLAIN}), results)
    assert scores(results) == {"appealed": 40, "late": 100, "right": 100, "wrong": 57}
    assert json.loads((results / "reports/late.json").read_bytes())["seed"] == 7
