from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.corpus import edited


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs `grader` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def median(cli):
    """Scaffolds the folder `median`. Gives a function that adds text to one of its files, or edits it."""
    assert cli("exercise", "new", "median").exit_code == 0

    def change(file, *changes):
        path = Path("median", file)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = path.read_text() if path.exists() else ""
        for one in changes:
            text = text + dedent(one) if isinstance(one, str) else edited(one, text=text)
        path.write_text(text)

    return change
