"""With no sandbox, `grader grade` may run a file unconfined, if its user says so at a terminal."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import click

from grader.report import printable


def may_run_unconfined(path: Path, problem: str) -> bool:
    """A yes is remembered for that path."""
    place, store = str(path.resolve()), Path(click.get_app_dir("grader"), "unconfined.json")
    agreed = _agreed(store)
    if place in agreed:
        click.echo(f"No sandbox works here, so this runs unconfined, as you agreed in {store}.", err=True)
        return True
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return False
    click.echo(
        printable(
            f"{problem}\n\nWithout a sandbox, {place} runs as it would under `python`: it can do all that you can. "
            "Say yes only if it is your own work. A yes is remembered for this path."
        ),
        err=True,
    )
    try:
        if not click.confirm("Run it without a sandbox?", default=False, err=True):
            return False
    except click.Abort:
        return False
    # If it cannot be stored, the question is asked again next time.
    with suppress(OSError):
        store.parent.mkdir(parents=True, exist_ok=True)
        store.write_text(json.dumps({"format": 1, "paths": [*agreed, place]}, indent=2))
    return True


def _agreed(store: Path) -> list[str]:
    with suppress(OSError, ValueError):
        match json.loads(store.read_bytes()):
            case {"format": 1, "paths": list(paths)}:
                return paths
    return []
