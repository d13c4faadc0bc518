"""The `grader` command. Each subcommand is `command` in the module of its name, imported when it runs."""

from importlib import import_module

import click

from grader import __version__
from grader.errors import GraderError, Rejected, UnknownExercise

COMMANDS = {
    "start": "Write out an exercise's starter file.",
    "grade": "Grade a file, a notebook, a folder or a zip.",
    "batch": "Grade a class, from an LMS download to its gradebook.",
    "ci": "Grade a checkout or a pull request.",
    "exercise": "List, write, verify and pack exercises.",
    "serve": "Run the autograding service.",
    "worker": "Grade for a service from another process or machine.",
    "submit": "Hand in work to a service.",
    "doctor": "Say which sandboxes work here, and how to fix the others.",
    "schema": "Print the report's JSON Schema.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"grader.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (Rejected, GraderError) as error:
            from grader.report import printable

            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, Rejected | UnknownExercise) else 3)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="grader")
def main() -> None:
    """Grade Python exercises in a sandbox, with feedback that names the mistake and its line."""
