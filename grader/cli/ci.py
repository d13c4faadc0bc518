import sys
from contextlib import nullcontext
from pathlib import Path

import click

from grader.cli import options
from grader.exercise import builtin_names, find_folder
from grader.platforms import ci, git, github, workflows
from grader.platforms.outputs import documents
from grader.render import FORMATS

_base = click.option("--base", metavar="REF", help="Grade only what changed since this branch or commit.")
_path = click.option("--path", default=".", help="The file or folder in which to look for submissions.")
_pass_mark = click.option(
    "--pass-mark", type=click.FloatRange(min=0), metavar="POINTS", help="In place of the exercise's own."
)


@click.group(invoke_without_command=True)
@_base
@_path
@options.exercise
@_pass_mark
@click.option("--format", "formats", type=click.Choice(FORMATS), multiple=True, help="An output; may be repeated.")
@click.option(
    "--output",
    "outputs",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="The file for each --format, in the same order.",
)
@options.seed
@options.sandbox
@click.pass_context
def command(
    context: click.Context,
    base: str | None,
    path: str,
    exercise: str,
    pass_mark: float | None,
    formats: tuple[str, ...],
    outputs: tuple[Path, ...],
    seed: int | None,
    sandbox: str,
) -> None:
    """Grade the submissions in a checkout, or those that a pull request changed.

    On GitHub it also writes annotations, a job summary and the step's outputs. The exit code is that of
    `grader grade` for the submission that fared worst.
    """
    if context.invoked_subcommand:
        return
    if not len(outputs) <= len(formats) <= len(outputs) + 1 or len(set(outputs)) < len(outputs):
        raise click.UsageError("Give each --format an --output of its own. Only the last may go without one.")
    if any(file.suffix in (".py", ".ipynb") for file in outputs):
        raise click.UsageError("--output would put a report in the place of code. Name another file.")
    top = git.top_of(Path.cwd().resolve())
    with github.errors_annotated():
        with ci.open_job(top, base, exercise) as job:
            run = ci.grade(job, path, sandbox=sandbox, seed=seed, pass_mark=pass_mark)
        for format, file in zip(formats, outputs, strict=False):
            for name, text in documents(run, format).items():
                _write(_beside(file, name), text, top)
        printed = formats[-1] if len(formats) > len(outputs) else "text"
        with github.fenced() if github.is_running() else nullcontext():
            click.echo("".join(documents(run, printed).values()).encode(), nl=False)
        if github.is_running():
            github.publish(run, top)
    sys.exit(run.exit_code)


@command.command()
@click.argument("platform", type=click.Choice(list(workflows.PATHS)))
@click.argument("repository")
@_path
@options.exercise
@_pass_mark
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def init(platform: str, repository: str, path: str, exercise: str, pass_mark: float | None, force: bool) -> None:
    """Write the workflow that grades each pull request.

    REPOSITORY holds the grader: OWNER/NAME or its URL, best followed by @TAG_OR_COMMIT.
    """
    top = git.top_of(Path.cwd().resolve())
    if exercise not in builtin_names():
        exercise = "./" + _from_top(top, find_folder(exercise))
    inputs = {"exercise": exercise, "path": _from_top(top, path) if path != "." else path}
    if pass_mark is not None:
        inputs["pass-mark"] = f"{pass_mark:g}"
    text = workflows.workflow(platform, repository, inputs)
    file = top / workflows.PATHS[platform]
    if file.exists() and not force:
        raise click.UsageError(f"{file} exists. Move it away and merge the two, or replace it with --force.")
    _write(file, text, top)
    click.echo(f"Wrote {workflows.PATHS[platform]}. Commit it to the base branch.")
    click.echo("A learner can edit it, so take the grade of record from `grader batch` or the service.")


@command.command()
@_base
@options.exercise
def requirements(base: str | None, exercise: str) -> None:
    """Print the pip requirements of the exercise, with its NumPy version."""
    from grader.platforms.requirements import requirements

    with github.errors_annotated(), ci.open_job(git.top_of(Path.cwd().resolve()), base, exercise) as job:
        click.echo(requirements(job.exercise.manifest), nl=False)


def _from_top(top: Path, path: str | Path) -> str:
    if (inside := git.within(top, path)) is None:
        raise click.UsageError(f"{path} is outside the repository, where the workflow cannot reach it.")
    return inside or "."


def _beside(file: Path, name: str) -> Path:
    return file.with_stem(f"{file.stem}-{name}") if name else file


def _write(file: Path, text: str, top: Path) -> None:
    inside = git.within(top, file)
    if inside is not None and file.resolve() != top / inside:
        raise click.UsageError(f"{file} is a link in the checkout, or lies behind one. Name another file.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    except OSError as error:
        raise click.UsageError(f"{file} cannot be written: {error.strerror}.") from None
