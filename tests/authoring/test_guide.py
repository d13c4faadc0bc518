"""docs/authors.md, followed from top to bottom."""

import inspect
import re
import shlex
from pathlib import Path

from grader import check, grade
from grader.exercise.manifest import Limits, Manifest

GUIDE = (Path(__file__).parents[2] / "docs" / "authors.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL)


def write(block):
    path = Path(re.match(r"# ([\w/.]+)", block)[1])
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(block)


def test_each_command_prints_what_the_guide_shows(cli):
    commands = []
    for language, block in BLOCKS:
        if language != "console":
            write(block)
            continue
        for command, shown in re.findall(r"^\$ grader (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
            result = cli(*shlex.split(command))
            assert re.fullmatch(re.escape(shown).replace(re.escape("...\n"), r"(?:.*\n)*"), result.output), (
                result.output
            )
            assert result.exit_code == 0
            commands.append(command)
    assert len(commands) == GUIDE.count("$ grader") > 3


def test_its_last_probe_sees_a_changed_argument_and_what_is_printed(cli):
    for language, block in BLOCKS:
        if language != "console":
            write(block)
    solution = Path("words/reference/words.py").read_text()
    write('# words/reference/words.py\ndef greet(names):\n    print("Hello", *sorted(names))\n')
    write('# words/rubric.py\n@check("side_effects", points=1)\ndef greets(rng):\n    "Hi."\n')
    write('# words/rubric.py\n    yield case(names=["Bo", "Al"])\n')
    Path("words.py").write_text(f'{solution}def greet(names):\n    names.sort()\n    print("Hi", *names)\n')
    [failed] = [result for result in grade("words.py", "words").checks if result.status != "passed"]
    assert failed.got == """"names afterwards": ['Al', 'Bo'], printed = 'Hi Al Bo\\n'"""


def test_its_tables_have_every_setting_and_option():
    options = {*Manifest.model_fields, *inspect.signature(check).parameters} - {"practice", "probe"}
    assert [name for name in options if not re.search(rf"^\|[^|]*`\[?{name}\]?`", GUIDE, re.MULTILINE)] == []
    assert all(f"`{name} = {field.default}`" in GUIDE for name, field in Limits.model_fields.items())
