"""`grader serve`, and what `grader worker` shares with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import click

from grader.errors import GraderError


def _confining(_context: click.Context, _option: click.Parameter, value: str) -> str:
    if value == "none":
        raise click.BadParameter("the service does not run learners' code without a sandbox.")
    return value


def _origin(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.netloc or any(urlsplit(value.rstrip("/"))[2:]):
        raise click.BadParameter("give a scheme and a host with no path, such as https://grader.example.edu.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


data = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default="grader-data",
    envvar="GRADER_DATA",
    show_default=True,
    help="The folder of the course's database, unless GRADER_DATABASE_URL names a PostgreSQL one.",
)
exercises = click.option(
    "--exercise",
    "folders",
    multiple=True,
    metavar="FOLDER",
    help="An exercise of your own, to install beside the built-in ones. May be repeated.",
)
sandbox = click.option(
    "--sandbox",
    type=click.Choice(["auto", "native", "docker", "none"]),
    metavar="[auto|native|docker]",
    default="auto",
    show_default=True,
    callback=_confining,
    help="What confines the learners' code.",
)


@contextmanager
def needs_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GraderError(
            f"The service needs the extra `service` ({error.name} is missing). "
            "In your clone of grader, run: pip install '.[service]'"
        ) from error


@click.command("serve")
@data
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")
@click.option("--url", envvar="GRADER_URL", callback=_origin, help="Where browsers reach it, behind a proxy.")
@click.option(
    "--workers",
    type=click.IntRange(0, 64),
    metavar="N",
    help="How many submissions to grade at once here.  [default: one more than the cores, up to 8]",
)
@exercises
@sandbox
@click.option("--demo", is_flag=True, help="Start with a sample course, and write its tokens to demo.json.")
@click.option("--new-link", is_flag=True, help="Print a new sign-in link for the instructor, and exit.")
@click.option(
    "--backup",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Copy the SQLite database to this file, and exit. It is safe while the service runs.",
)
def command(
    data: Path,
    host: str,
    port: int,
    url: str | None,
    workers: int | None,
    folders: tuple[str, ...],
    sandbox: str,
    demo: bool,
    new_link: bool,
    backup: Path | None,
) -> None:
    """Run a course's autograder: its pages, its API and its workers."""
    with needs_extra():
        from grader.service import server

    if backup:
        server.back_up(data, backup)
        return
    if new_link:
        click.echo(server.new_link(data, url))
        return
    if demo and not folders:
        folders = ("perceptron",)
    server.serve(data, host, port, url, workers, folders, sandbox, demo, click.echo)
