"""`grader exercise verify` finds each way in which a rubric can be unsound."""

import ast

import pytest

from grader.authoring.mutate import mutants
from grader.exercise import builtin_names, load_exercise


def check(body, probe="median", options=""):
    return f'\n@check("{probe}", points=1, about="median"{options})\ndef extra(rng):\n    "Extra."\n    {body}\n'


def mistake(old, new):
    return f'\nextra = mistake("median", "Extra.", "A hint.", {{{old!r}: {new!r}}})\n'


UNSOUND = {
    "extra gives other cases each time": {
        "rubric.py": "import random" + check("yield case(numbers=[random.random()])")
    },
    "alternatives/mean.py gets": {"alternatives/mean.py": "def median(numbers):\n    return sum(numbers) / 3"},
    "It passes odd_length": {
        "starter/stats.py": ("raise NotImplementedError", "return sorted(numbers)[len(numbers) // 2]")
    },
    "That passes. Raise `pass_mark`": {"exercise.toml": "pass_mark = 0"},
    "extra: it keeps full marks": {"mistakes.py": mistake("sorted(numbers)", "sorted(set(numbers))")},
    "extra: of 10 seeds, it fails extra on": {
        "rubric.py": check("yield case(numbers=[rng.choice([1, 2]), 1, 3])"),
        "mistakes.py": mistake("sorted(numbers)", "sorted(set(numbers))"),
    },
    "extra: on seed 0 it is not named": {"mistakes.py": mistake("sorted(numbers)", "list(numbers)")},
    "extra: the edit is not valid Python": {"mistakes.py": mistake("sorted(numbers)", "sorted(")},
    "extra: an empty file passes it": {
        "probes.py": "def length(stats, numbers):\n    return len(numbers)",
        "rubric.py": check("yield case(numbers=[1])", "length"),
    },
    "its probe list_afterwards returns nothing": {"probes.py": ("    return numbers\n", "")},
    "extra: worked raises IndexError": {
        "rubric.py": check("yield case(numbers=[1])", options=", worked=lambda numbers: numbers[1]")
    },
    "1 figure cannot be drawn": {"rubric.py": "from grader import figure\nplot = figure(odd_length)(lambda seen: 1)"},
}


@pytest.mark.parametrize("words", UNSOUND)
def test_an_unsound_rubric_fails_with_the_reason(cli, median, words):
    for file, change in UNSOUND[words].items():
        median(file, change)
    result = cli("exercise", "verify", "median", "--seeds", "10")
    assert words in result.output
    assert result.exit_code == 1


def test_a_surviving_mutant_fails_strict_until_it_is_listed_and_a_stale_entry_fails_too(cli, median):
    def verified(*options):
        return cli("exercise", "verify", "median", "--seeds", "2", *options)

    median("reference/stats.py", ("sorted(numbers)", "sorted(list(numbers))"))
    median("mistakes.py", ("sorted(numbers)", "sorted(list(numbers))"))
    lenient = verified()
    assert (lenient.exit_code, verified("--strict").exit_code) == (0, 1)
    assert "median: ordered = sorted(numbers)\n" in lenient.output
    median("equivalent.toml", """"sorted copies." = ['median: ordered = sorted(numbers)']\n""")
    assert verified("--strict").exit_code == 0
    median("equivalent.toml", """"It is gone." = ['median: pass']\n""")
    assert verified("--strict").exit_code == 1


def test_a_check_that_a_mistake_forfeits_anyway_may_waver(cli, median):
    median("rubric.py", check("yield case(numbers=rng.sample(range(9), 3))", options=", requires=[odd_length]"))
    result = cli("exercise", "verify", "median", "--seeds", "10")
    assert result.exit_code == 0, result.output


def test_a_mutant_that_never_ends_counts_as_caught(cli, median):
    median("exercise.toml", "[limits]\ncheck_s = 0.2")
    median("reference/stats.py", ("    middle =", "    while ordered is None:\n        pass\n    middle ="))
    result = cli("exercise", "verify", "median", "--seeds", "2", "--strict")
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("name", builtin_names())
def test_each_mutant_is_valid_python_and_unlike_the_reference_and_the_others(name):
    exercise = load_exercise(name)
    [(file, text)] = exercise.reference.items()
    made = list(mutants(file, text, exercise.manifest.script))
    assert len(made) > 40
    assert len({ast.dump(ast.parse(code)) for code in [text, *(mutant.text for mutant in made)]}) == len(made) + 1
    assert all(text.split("\n")[mutant.line - 1].strip() == mutant.was for mutant in made)
