"""The cases of corpus.toml, by kind and name."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from grader.submission import SourceFile, Submission

_CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
PLAIN = _CASES["plain"]


class Case(NamedTuple):
    text: str
    score: tuple
    lines: tuple = ()
    loses: tuple = ()
    keeps: tuple = ()
    mistake: str | None = None


def edited(*edits, text=PLAIN):
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def submission(text, **helpers):
    files = {"nn": text, **helpers}
    return Submission(tuple(SourceFile(f"{name}.py", code, f"{name}.py") for name, code in files.items()))


def _case(score, text=PLAIN, edits=(), append="", **labels):
    return Case(edited(*edits, text=text) + append, score, **labels)


RIGHT = {name: _case((100, 100), **case) for name, case in _CASES["right"].items()}
WRONG = {name: _case((0, 99.99), **case) for name, case in _CASES["wrong"].items()}
UNRULY = {name: _case(**case) for name, case in _CASES["unruly"].items()}
