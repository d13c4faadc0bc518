from pathlib import Path

import click

from grader.cli import serve


@click.command("worker")
@serve.data
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    metavar="N",
    help="How many submissions to grade at once.  [default: one more than the cores, up to 8]",
)
@serve.exercises
@serve.sandbox
def command(data: Path, workers: int | None, folders: tuple[str, ...], sandbox: str) -> None:
    """Grade for a service, from any machine that reaches GRADER_DATABASE_URL.

    It needs the server's release and the server's --exercise folders.
    """
    with serve.needs_extra():
        from grader.service import pool

    pool.work(data, workers, folders, sandbox, click.echo)
