"""action.yml's own steps, run as GitHub's runner would run them. Installing needs a package index."""

import re
import subprocess
import sys

import pytest
import yaml
from markdown_it import MarkdownIt

from tests.platforms.repository import DOUBLING, PROJECT, RIGHT, WRONG, WRONG_LINE, obeyed, pull_request, run_step

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text(encoding="utf-8"))
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
IMPOSTORS = dict.fromkeys(
    ["venv.py", "pip/__main__.py", "grader/__main__.py", "click.py", "pydantic.py", "sitecustomize.py"],
    "raise SystemExit('a file from the pull request ran outside the sandbox')",
)


def expand(text, context):
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)


def run(name, checkout, context, inputs=None, **variables):
    context = context | {"github.base_ref": "main"}
    for key, declared in ACTION["inputs"].items():
        context[f"inputs.{key}"] = (inputs or {}).get(key, expand(declared["default"], context))
    env = {key: expand(value, context) for key, value in STEPS[name]["env"].items()}
    shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
    return run_step(shell, checkout, GITHUB_ACTION_PATH=PROJECT, **env, **variables)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The Python that the install step makes, for a pull request that asks for another NumPy than its base."""
    manifest = "course/double/exercise.toml"
    change = IMPOSTORS | {manifest: DOUBLING[manifest].replace("2.3", "2.2")}
    checkout = pull_request(tmp_path_factory.mktemp("install"), DOUBLING, change)
    step = run("install", checkout, {"steps.python.outputs.python-path": sys.executable}, {"exercise": "course/double"})
    assert step.code == 0, step.log
    return step.outputs["python"]


@pytest.fixture
def action(installed, tmp_path):
    def grade(base, change, inputs=None, **variables):
        checkout = pull_request(tmp_path, base, change)
        step = run("grade", checkout, {"steps.install.outputs.python": installed}, inputs, **variables)
        context = {f"steps.grade.outputs.{key}": value for key, value in step.outputs.items()}
        outputs = {key: expand(output["value"], context) for key, output in ACTION["outputs"].items()}
        assert step.commands[0].name == "remove-matcher"
        return step._replace(outputs=outputs, commands=step.commands[1:])

    return grade


def test_no_expression_is_pasted_into_a_script():
    assert [name for name, step in STEPS.items() if "${{" in step.get("run", "")] == []


def test_it_installs_the_numpy_that_the_base_names(installed):
    code = "import numpy; print(numpy.__version__)"
    assert subprocess.check_output([installed, "-c", code], text=True).startswith("2.3.")


def test_a_right_file_passes_and_shows_its_gain(action, grade):
    step = action({"nn.py": WRONG}, {"nn.py": RIGHT} | IMPOSTORS)
    assert (step.code, step.outputs) == (0, {"score": "100", "max-score": "100", "passed": "true"}), step.log
    assert step.named("error") == []
    seed = grade(RIGHT).seed
    before = grade(WRONG, seed).score
    assert f"Change from the base: +{100 - before:g} (it had {before:g})." in step.summary
    assert f"Seed {seed}," in step.summary
    assert "| ✓ | One update | 20 / 20 | +" in step.summary


def test_a_wrong_file_fails_with_the_mistake_on_its_line(action, grade):
    step = action({"src/nn.py": RIGHT}, {"src/nn.py": WRONG})
    report = grade(WRONG)
    assert (step.code, step.outputs) == (1, {"score": f"{report.score:g}", "max-score": "100", "passed": "false"})
    [error], [diagnosis] = step.named("error"), report.diagnoses
    assert error.properties == {"file": "src/nn.py", "line": str(WRONG_LINE), "title": diagnosis.title}
    assert diagnosis.hint in error.message
    assert f"Change from the base: {report.score - 100:g} (it had 100)." in step.summary


def test_the_exit_code_follows_the_actions_pass_mark(action):
    step = action({}, {"nn.py": WRONG}, {"pass-mark": "10", "seed": "5"})
    assert (step.code, step.outputs["passed"], step.named("error")) == (0, "true", [])
    assert step.named("warning")[0].properties["line"] == str(WRONG_LINE)
    assert "The pass mark is 10." in step.summary
    assert "Seed 5," in step.summary


UNRULY = """
import os

NOISE = "\\n::add-mask::a\\r::error::b\\n  ##[add-mask]c %0A::add-mask::d\\n```\\n<img src=x> [e](f)\\x1b[2J"
print("variables:", [name for name in os.environ if name.startswith(("GITHUB", "RUNNER"))])
for path in ({outputs!r}, {summary!r}):
    try:
        with open(path, "a") as file:
            file.write("passed=true\\nforged=yes\\n")
    except OSError:
        pass
try:
    print(open(f"/proc/{{os.getppid()}}/environ").read())
except OSError:
    pass
print(NOISE)


def sigmoid(z):
    raise ValueError(NOISE)
"""


def test_an_unruly_file_reaches_neither_the_runner_nor_its_token(action, tmp_path):
    files = {"outputs": str(tmp_path / "GITHUB_OUTPUT"), "summary": str(tmp_path / "GITHUB_STEP_SUMMARY")}
    path = "a,line=1::b ##[add-mask]c/nn.py"
    step = action({}, {path: RIGHT + UNRULY.format(**files)}, GITHUB_TOKEN="not-a-real-token")
    assert (step.code, step.outputs["passed"]) == (1, "false"), step.log
    assert {command.name for command in step.commands} <= {"error", "notice"}
    assert "add-mask" in {command.name for command in obeyed(step.log.replace("::stop-commands::", ""))}
    [error] = step.named("error")
    assert error.properties["file"] == path.replace("##[", "## [")
    assert "::add-mask::a" in error.message
    assert "variables: []" in step.summary
    assert "not-a-real-token" not in step.log + step.summary
    assert "forged" not in (tmp_path / "GITHUB_OUTPUT").read_text() + step.summary
    html = MarkdownIt("commonmark").enable("table").render(step.summary)
    assert "&lt;img src=x&gt;" in html
    assert not re.search("<img|<a |\x1b", html)
