"""The workflow files that `grader ci init` writes."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files as resources

from grader.errors import Rejected

PATHS = {"github": ".github/workflows/grade.yml", "gitlab": ".gitlab-ci.yml"}

_ADDRESS = re.compile(
    r"(?:(?:git\+)?https://(?P<web>[\w.-]+(?::\d+)?)/|(?:ssh://)?git@(?P<ssh>[\w.-]+)[:/]|(?P<bare>[\w-]+(?:\.[\w-]+)+)/)?"
    r"(?P<path>[\w.-]+(?:/[\w.-]+?)+)(?:\.git)?/?(?:@(?P<ref>[\w./-]+))?",
    re.ASCII,
)


def workflow(platform: str, repository: str, inputs: Mapping[str, str]) -> str:
    """`inputs` has the action's names: exercise, path and pass-mark."""
    address = _ADDRESS.fullmatch(repository)
    if not address:
        raise Rejected(
            "Give the grader's repository as OWNER/NAME or https://HOST/OWNER/NAME, with no password in it, "
            "and perhaps @TAG_OR_COMMIT after it."
        )
    host = address["web"] or address["ssh"] or address["bare"] or f"{platform}.com"
    ref = address["ref"]
    template = (resources(__package__) / "templates" / f"{platform}.yml").read_text(encoding="utf-8")
    if platform == "gitlab":
        source = f"git+https://{host}/{address['path']}.git" + (f"@{ref}" if ref else "")
        variables = {f"GRADER_{key.upper().replace('-', '_')}": value for key, value in inputs.items()}
        escaped = {key: value.replace("$", "$$") for key, value in variables.items()}
        return template.replace("@VARIABLES@", _mapping({"GRADER_SOURCE": source} | escaped, indent=4))
    if host.removeprefix("www.") != "github.com" or address["path"].count("/") != 1:
        raise Rejected("GitHub runs an action only from one of its own repositories. Give it as OWNER/NAME.")
    escaped = {key: value.replace("${{", "${{ '${{' }}") for key, value in inputs.items()}
    action = f"{address['path']}@{ref or 'main'}"
    return template.replace("@ACTION@", action).replace("@INPUTS@", _mapping(escaped, indent=10))


def _mapping(values: Mapping[str, str], indent: int) -> str:
    # A JSON string is a YAML string.
    return "\n".join(f"{' ' * indent}{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
