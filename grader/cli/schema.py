import json

import click


@click.command()
def command() -> None:
    """Print the JSON Schema of the report that `grader grade --format json` gives."""
    from grader.report import Report

    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Report.model_json_schema(mode="serialization"),
    }
    click.echo(json.dumps(schema, indent=2))
