"""Options that several commands share."""

import click

exercise = click.option(
    "--exercise",
    default="perceptron",
    show_default=True,
    metavar="NAME_OR_FOLDER",
    help="A built-in exercise, or the folder of your own.",
)
sandbox = click.option(
    "--sandbox",
    type=click.Choice(["auto", "native", "docker", "none"]),
    default="auto",
    show_default=True,
    help="What confines the learner's code. With none, nothing does.",
)
seed = click.option("--seed", type=click.IntRange(0, 2**53 - 1), metavar="N", help="Draw the inputs from this seed.")
