import platform
import sys
import textwrap

import click

from grader import __version__
from grader.cli import options
from grader.errors import SandboxError
from grader.exercise import Exercise, load_exercise
from grader.grading import Grader
from grader.grading.key import Key


@click.command()
@options.exercise
def command(exercise: str) -> None:
    """Try each sandbox, show its guards holding, and say how to fix those that do not work.

    The exit code is 0 if a sandbox confines, and 3 if none does.
    """
    loaded = load_exercise(exercise)
    system = f"{platform.system()} {platform.release()} on {platform.machine()}"
    click.echo(f"grader {__version__}, Python {platform.python_version()}, {system}\n")
    confining = [kind for kind in ("native", "docker") if _examine(loaded, kind)]
    _examine(loaded, "none")
    if not confining:
        click.echo("No sandbox works, so nothing is graded here unless you choose `--sandbox none`.")
        sys.exit(3)
    click.echo(f"`--sandbox auto`, the default, uses {confining[0]}.")


def _examine(exercise: Exercise, kind: str) -> bool:
    try:
        with Grader(exercise, kind) as grader:
            facts, key = grader.prove(), Key(exercise, seed=0)
            key.finish(key.start(grader.bench()))
    except SandboxError as problem:
        _show(kind, click.style("does not work", fg="red"), [str(problem)])
        return False
    lines = [f"Runs the reference of {exercise.name}: " + ", ".join(map(" ".join, facts.versions.items()))]
    named, used = exercise.manifest.numpy, facts.versions.get("numpy")
    if named and used and not used.startswith(f"{named}."):
        lines.append(f"The exercise names NumPy {named}. To accept the same code: pip install 'numpy=={named}.*'")
    lines += [f"Refused: {attempt}" for attempt in facts.refused]
    verdict = f"works ({', '.join(facts.protections)})" if facts.protections else "works, and confines nothing"
    _show(kind, click.style(verdict, fg="green" if facts.protections else "yellow"), lines)
    return True


def _show(kind: str, verdict: str, lines: list[str]) -> None:
    click.echo(f"{kind}: {verdict}")
    for line in lines:
        click.echo(textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))
    click.echo()
