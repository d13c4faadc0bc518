"""A practice copy grades as its exercise does, and holds nothing to keep from a student."""

import json
import shutil
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest

from grader import Grader
from grader.authoring.mutate import mutants
from grader.authoring.verify import submission_of
from grader.exercise import builtin_names

SECRETS = '''
# A comment with a secret.
SECRET_ROWS = [[918273]]


def secret_judge(seen, numbers):
    return None if seen == 918273 else "secret"


@check("secret_probe", points=10, hidden=True, judge=secret_judge, hint="A secret hint.")
def secret_check(rng):
    """A secret title."""
    yield case(numbers=SECRET_ROWS[0])
'''


def packed(cli, *options):
    result = cli("exercise", "pack", *options, "--for", "students")
    assert result.exit_code == 0, result.output


def test_it_holds_no_reference_no_mistake_and_no_hidden_check(cli, median):
    median("rubric.py", SECRETS)
    median("probes.py", "def secret_probe(stats, numbers):\n    return stats.median(numbers)")
    median("notes.txt", "secret")
    packed(cli, "median", "--output", "out/copy.zip")
    with ZipFile("out/copy.zip") as archive:
        everything = " ".join(f"{name} {archive.read(name).decode()}" for name in archive.namelist()).lower()
    assert "odd_length" in everything
    secrets = ["secret", "918273", "ordered", "sorted", "reference", "mistake", "both_ends", "leaves_the_list_alone"]
    assert [word for word in secrets if word in everything] == []


def test_a_student_grades_with_it_alone_and_is_told_what_it_leaves_out(cli, median):
    median("exercise.toml", "pass_mark = 5")
    packed(cli, "median")
    shutil.rmtree("median")
    assert cli("start", "--exercise", "median-practice").exit_code == 0
    assert cli("grade", "stats.py", "--exercise", "median-practice").exit_code == 1
    Path("stats.py").write_text("def median(numbers):\n    return sorted(numbers)[len(numbers) // 2]\n")
    report = json.loads(cli("grade", "stats.py", "--exercise", "median-practice", "--format", "json").stdout)
    assert (report["score"], report["max_score"], report["pass_mark"], report["passed"]) == (4, 8, 4, True)
    assert report["notes"] == ["This practice copy leaves out hidden checks, worth 2 more."]
    assert "3.5" in report["diagnoses"][0]["message"]


@pytest.mark.parametrize("name", builtin_names())
def test_it_gives_mutants_of_the_reference_the_points_that_the_exercise_does(cli, name):
    packed(cli, name)
    rng, scores = Random(0), set()
    with Grader(name) as original, Grader(f"{name}-practice") as copy:
        [(file, text)] = original.exercise.reference.items()
        for mutant in rng.sample(list(mutants(file, text, original.exercise.manifest.script)), 4):
            work, seed = submission_of({file: mutant.text}), rng.randrange(8)
            wanted, got = original.grade(work, seed), copy.grade(work, seed)
            assert [check.points for check in got.checks] == [check.points for check in wanted.checks], mutant.name
            assert [note for note in got.notes if "NumPy" not in note] == []
            scores.add(got.score)
    assert len(scores) > 1


def test_a_damaged_key_is_not_the_students_zero(cli, median):
    packed(cli, "median")
    Path("median-practice/keys/0.json").write_text("{}")
    result = cli("grade", "median/reference/stats.py", "--exercise", "median-practice", "--seed", "0")
    assert result.exit_code == 3
    assert "Get a fresh practice copy" in " ".join(result.output.split())


def test_a_practice_copy_is_neither_verified_nor_packed_again(cli, median):
    packed(cli, "median")
    assert "is a practice copy" in cli("exercise", "verify", "median-practice").stderr
    assert "is a practice copy" in cli("exercise", "pack", "median-practice", "--for", "students").stderr
