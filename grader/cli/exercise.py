import shlex
import sys
from pathlib import Path

import click

from grader.cli import options
from grader.errors import ExerciseError, Rejected
from grader.exercise import builtin_names, find_folder, load_exercise, read_manifest

_COLOURS = {"ok": "green", "look": "yellow", "FAIL": "red"}
_exercise = click.argument("exercise", metavar="NAME_OR_FOLDER")


@click.group()
def command() -> None:
    """List, write, verify and pack exercises."""


@command.command("list")
@click.option("--names", is_flag=True, help="Print only the names.")
def list_(names: bool) -> None:
    """List the built-in exercises."""
    width = max(map(len, builtin_names()))
    for name in builtin_names():
        manifest = read_manifest(find_folder(name))
        click.echo(name if names else f"{name:{width}}  {manifest['title']} ({', '.join(manifest['files'])})")


@command.command()
@_exercise
@click.option("--handout", is_flag=True, help="Print the handout, and not the rubric.")
def show(exercise: str, handout: bool) -> None:
    """Print an exercise's rubric."""
    from grader.authoring.outline import outline

    loaded = load_exercise(exercise)
    click.echo(loaded.handout.rstrip() if handout else "\n".join(outline(loaded)))


@command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--from", "original", metavar="NAME_OR_FOLDER", help="Copy this exercise, to adjust it.")
def new(folder: Path, original: str | None) -> None:
    """Write a small exercise that already works into FOLDER."""
    from grader.authoring.scaffold import TEMPLATE, copy_of, name_for
    from grader.authoring.writing import write

    if folder.suffix == ".zip":
        raise click.UsageError("Name a folder: an exercise is edited and graded as one.")
    write(folder, copy_of(load_exercise(original or TEMPLATE), name_for(folder)))
    made = load_exercise(folder.resolve())
    sample = folder / "starter" / made.wanted.files[0] if made.wanted.starters else made.wanted.files[0]
    click.echo(f"Wrote {folder}. Try it, then make it your own:")
    click.echo(f"  grader grade {shlex.quote(str(sample))} --exercise {as_argument(folder)}")
    click.echo(f"  grader exercise verify {as_argument(folder)}")


@command.command()
@_exercise
@click.option("--seeds", type=click.IntRange(1, 1000), default=20, show_default=True, help="How many seeds to try.")
@click.option("--strict", is_flag=True, help="Also fail if a mutant keeps full marks and is not listed as equivalent.")
@options.sandbox
def verify(exercise: str, seeds: int, strict: bool, sandbox: str) -> None:
    """Prove a rubric, on right solutions, the starter, the known mistakes and mutants of the reference.

    The exit code is 0 if it is sound, 1 if it is not, and 3 if the exercise cannot be run at all.
    """
    from grader.authoring import verify
    from grader.grading import Grader
    from grader.report import printable

    statuses = set()
    with Grader(exercise, sandbox) as grader:
        for finding in verify.verify(grader.bench(), seeds):
            statuses.add(finding.status)
            click.echo(click.style(f"{finding.status:6}", fg=_COLOURS[finding.status]) + finding.claim)
            for line in printable("\n".join(finding.details)).splitlines():
                click.echo(f"        {line}")
    if "FAIL" in statuses or (strict and "look" in statuses):
        click.echo(f"{grader.exercise.name} is not sound.")
        sys.exit(1)
    click.echo(f"{grader.exercise.name} is sound{', but look at its mutants' * ('look' in statuses)}.")


@command.command()
@_exercise
@click.option("--for", "audience", type=click.Choice(["students", "gradescope"]), required=True, help="Who gets it.")
@click.option("--output", type=click.Path(path_type=Path), help="By default NAME-practice, or NAME-gradescope.zip.")
@options.sandbox
def pack(exercise: str, audience: str, output: Path | None, sandbox: str) -> None:
    """Write a practice copy for students, as a folder or a .zip, or an autograder for Gradescope.

    A practice copy holds no reference, no code of the known mistakes and no hidden check.
    """
    from grader.grading import Grader

    with Grader(exercise, sandbox) as grader:
        loaded = grader.exercise
        if loaded.manifest.practice:
            raise ExerciseError(f"{exercise} is a practice copy. Name the exercise that it was packed from.")
        if audience == "students":
            from grader.authoring.practice import practice_copy
            from grader.authoring.writing import write

            output = output or Path(f"{loaded.name}-practice")
            write(output, practice_copy(grader.bench(), sandbox))
            folder = as_argument(Path(output.name.removesuffix(".zip")))
            usage = f"grader grade {loaded.wanted.files[0]} --exercise {folder}"
            click.echo(f"Wrote {output}. With that folder beside their work, a student runs: {usage}")
            return
    from grader.platforms import gradescope

    output = output or Path(f"{loaded.name}-gradescope.zip")
    if output.suffix != ".zip":
        raise click.UsageError("Gradescope takes a zip: give --output a name that ends in .zip.")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        gradescope.pack(loaded, output)
    except OSError as error:
        raise Rejected(f"{output} cannot be written: {error.strerror}.") from None
    click.echo(f"Wrote {output}. Upload it to Gradescope as the autograder. It holds the reference: keep it private.")


def as_argument(folder: Path) -> str:
    return shlex.quote(f"./{folder}" if str(folder) in builtin_names() else str(folder))
