"""Putting a report on standard output or in files."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.render import render

if TYPE_CHECKING:
    from grader.report import Report


def write_report(report: "Report", destinations: list[tuple[str, Path | None]], verbose: bool) -> None:
    """Each destination is a format with its file, or with None for standard output."""
    for name, file in destinations:
        if name == "text":
            from grader.render import text

            colour = file is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            content = text.render(report, verbose=verbose, colour=colour and os.environ.get("TERM") != "dumb")
        else:
            content = render(report, name)
        if file:
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode())
            except OSError as error:
                raise click.UsageError(f"{file} cannot be written: {error.strerror}.") from None
        elif name == "text":
            encoding = sys.stdout.encoding or "utf-8"
            click.echo(content.encode(encoding, "replace").decode(encoding), nl=False)
        else:
            click.echo(content.encode(), nl=False)
