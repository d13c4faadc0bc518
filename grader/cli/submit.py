import os
from pathlib import Path

import click

from grader.cli.output import write_report
from grader.errors import GraderError, Rejected
from grader.render import FORMATS

_PATIENCE_S = 600


@click.command("submit")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--server", required=True, envvar="GRADER_SERVER", metavar="URL", help="Or set GRADER_SERVER.")
@click.option("--assignment", required=True, metavar="ID", help="The last part of its page's address.")
@click.option("--format", "format_", type=click.Choice(FORMATS), default="text", show_default=True)
def command(path: Path, server: str, assignment: str, format_: str) -> None:
    """Hand in a file, a notebook, a folder or a zip, and print its feedback.

    GRADER_TOKEN holds a token from your account page. Of a folder, only the files that get graded are sent.
    The exit codes are those of `grader grade`.
    """
    from pydantic import ValidationError

    from grader.render.words import counted, number
    from grader.report import Report
    from grader.service.client import Client

    if not (token := os.environ.get("GRADER_TOKEN", "").strip()):
        raise Rejected("Set GRADER_TOKEN to a token from your account page on the server.")
    client = Client(server, token)
    submission_id = client.hand_in(client.assignment(assignment), path)
    address = f"{client.server}/submissions/{submission_id}"
    click.echo(f"Handed in: {address}", err=True)
    waiting = "Waiting for it to be graded. It is saved, so you may stop with Ctrl-C."
    submission = client.wait(submission_id, _PATIENCE_S, lambda: click.echo(waiting, err=True))
    try:
        report = Report.model_validate(submission["report"])
    except ValidationError as error:
        raise GraderError(f"This release cannot read the server's report. It is at {address}") from error
    write_report(report, [(format_, None)], verbose=False)

    standing = client.assignment(assignment)
    if (penalty := submission["late_penalty_percent"]) and report.score is not None:
        click.echo(f"This attempt is late, and loses {number(penalty)}%.", err=True)
    if standing["grade"] is not None:
        click.echo(f"Your grade is {number(standing['grade'])} / {number(standing['max_score'])}.", err=True)
    if standing["attempts_left"] is not None:
        click.echo(f"You have {counted(standing['attempts_left'], 'attempt')} left.", err=True)
    raise SystemExit(report.exit_code)
