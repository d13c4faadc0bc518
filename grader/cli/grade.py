import sys
from itertools import zip_longest
from pathlib import Path

import click

from grader.cli import options
from grader.cli.output import write_report
from grader.errors import ExerciseError, UnknownExercise
from grader.grading import Grader
from grader.render import FORMATS


@click.command()
@click.argument("path", type=click.Path(path_type=Path, readable=False))
@options.exercise
@click.option(
    "--format",
    "formats",
    type=click.Choice(FORMATS),
    multiple=True,
    help="Text unless given. Repeat it, each time with its --output, for several outputs.",
)
@click.option(
    "--output",
    "outputs",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    multiple=True,
    help="Write to this file, and not to standard output.",
)
@options.seed
@options.sandbox
@click.option("--verbose", "-v", is_flag=True, help="Show every check, and all that was printed.")
@click.option("--watch", is_flag=True, help="Grade again at each save, and say what changed.")
def command(
    path: Path,
    exercise: str,
    formats: tuple[str, ...],
    outputs: tuple[Path, ...],
    seed: int | None,
    sandbox: str,
    verbose: bool,
    watch: bool,
) -> None:
    """Grade PATH: a file, a notebook, a folder or a zip.

    The exit code is 0 if it passes, 1 if it does not, 2 if there is nothing to grade, and 3 if the grader failed.
    """
    destinations = _destinations(path, formats or ("text",), outputs)
    try:
        grader = Grader(exercise, sandbox, consent=lambda problem: _consent(path, problem))
    except UnknownExercise:
        raise
    except ExerciseError as error:
        from grader.report import Report

        report = Report(status="grader_error", message=str(error), exercise=exercise, max_score=0, pass_mark=0)
        write_report(report, destinations, verbose)
        sys.exit(report.exit_code)
    with grader:
        if watch:
            from grader.cli.watch import watch_path

            report = watch_path(grader, path, seed, lambda report: write_report(report, destinations, verbose))
        else:
            report = grader.grade_path(path, seed)
            write_report(report, destinations, verbose)
    sys.exit(report.exit_code)


def _consent(path: Path, problem: str) -> bool:
    from grader.cli.consent import may_run_unconfined

    return may_run_unconfined(path, problem)


def _destinations(graded: Path, formats: tuple[str, ...], outputs: tuple[Path, ...]) -> list[tuple[str, Path | None]]:
    """Each format with its file, or with None for standard output."""
    files = [None if str(output) == "-" else output for output in outputs]
    pairs = list(zip_longest(formats, files))
    places = [file and file.resolve() for _, file in pairs]
    if len(files) > len(formats) or len(set(places)) < len(places):
        raise click.UsageError("Give each --format an --output of its own. Only the last may go without one.")
    for file in filter(None, files):
        if file.suffix in (".py", ".ipynb") or file.resolve() == graded.resolve():
            raise click.UsageError(f"--output {file} would put a report in the place of your work. Name another file.")
    return pairs
