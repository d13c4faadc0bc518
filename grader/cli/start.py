from pathlib import Path

import click

from grader.cli import options
from grader.errors import Rejected
from grader.exercise import load_exercise


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@options.exercise
def command(folder: Path, exercise: str) -> None:
    """Write an exercise's starter file and handout into FOLDER. Nothing is ever overwritten."""
    chosen = load_exercise(exercise)
    starters = {name: chosen.wanted.starters.get(name, "") for name in chosen.wanted.files}
    files = {name: text.encode() for name, text in {**starters, f"{chosen.name}.md": chosen.handout}.items()}
    kept = []
    for name, content in (files | chosen.data).items():
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            kept.append(name)
        except OSError as error:
            raise Rejected(f"{path} cannot be written: {error.strerror}.") from None
        else:
            click.echo(f"Wrote {path}")
    if in_the_way := [str(folder / name) for name in kept if name in starters]:
        raise Rejected(f"{', '.join(in_the_way)} is already there, and was left alone. Name another folder.")
    option = "" if exercise == "perceptron" else f" --exercise {exercise}"
    click.echo(f"Check your work with: grader grade {folder / chosen.wanted.files[0]}{option}")
