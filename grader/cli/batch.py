"""`grader batch`: a class, from an LMS's download to its gradebook."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from grader.cli import options

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    help="The folder for the results. Use the same one to resume or regrade.",
)
@click.option("--gradebook", type=_FILE, help="Your Canvas, Moodle or Brightspace export, to be filled in.")
@click.option("--column", metavar="NAME", help="The gradebook's column for this assignment, if that is not clear.")
@click.option(
    "--out-of",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="POINTS",
    help="That column's maximum, if the export does not say.",
)
@click.option("--overrides", type=_FILE, help="A CSV of id, score and reason. It replaces any given earlier.")
@click.option("--never-lower", is_flag=True, help="Keep an earlier score where the new one is lower.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@click.option("--jobs", "-j", type=click.IntRange(1, 256), help="How many to grade at once.  [default: one a core]")
@options.exercise
@options.seed
@options.sandbox
def command(exercise: str, jobs: int | None, **given: Any) -> None:
    """Grade a class.

    SOURCE is a download from Canvas, Moodle, Blackboard, Brightspace or Gradescope, or a folder or zip with
    one file, notebook, folder or zip for each learner.

    The exit code is 0 when every learner has a result, whatever the scores; 2 for input that cannot be used;
    3 if the grader failed; and 130 after Ctrl-C.
    """
    if not given["gradebook"] and (given["column"] or given["out_of"]):
        raise click.UsageError("--column and --out-of describe the file that --gradebook gives.")
    try:
        from grader.batch.run import Options, run_batch
        from grader.batch.terminal import describe
        from grader.batch.workers import usable_cores
        from grader.exercise import load_exercise

        chosen = Options(jobs=jobs or usable_cores(), **given)
        outcome = run_batch(load_exercise(exercise), chosen, _progress_bar)
    except KeyboardInterrupt:
        click.echo(
            "\nStopped." + " What was graded is saved: the same command resumes." * (not given["dry_run"]), err=True
        )
        sys.exit(130)
    click.echo(describe(outcome, chosen.out, chosen.dry_run))
    sys.exit(3 if outcome.failures else 0)


@contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[], None]]:
    if not sys.stderr.isatty():
        yield lambda: None
        return
    # Click's own estimate averages the whole run, and a resumed run passes over its first learners at once.
    recent: deque[float] = deque(maxlen=100)

    def time_left(_: object) -> str:
        if len(recent) < 5:
            return ""
        seconds = round((total - bar.pos) * (recent[-1] - recent[0]) / (len(recent) - 1))
        return f"{seconds // 60}:{seconds % 60:02} left"

    def advance() -> None:
        recent.append(time.monotonic())
        bar.update(1)

    with click.progressbar(
        range(total), label="Grading", show_pos=True, show_eta=False, item_show_func=time_left, file=sys.stderr
    ) as bar:
        yield advance
