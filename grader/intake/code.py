"""What a file defines and imports, by patterns that take linear time: the host never parses learner code."""

import re
from collections.abc import Collection, Iterator

_DEFINITION = re.compile(r"^(?:(?:async ++)?def[ \t]++(\w++)|class[ \t]++(\w++)|(\w++)[ \t]*+(?::|=(?!=)))", re.M)
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from(?=[ \t.])[ \t]*+([\w.]++)[ \t]*+)?import\b[ \t]*+"
    r"(\((?:[\w\s,]++|#[^\n(]*+(?:\([^\n()]*+\)[^\n(]*+)*+)*+|(?:[\w., \t*]++|\\\n)*+)",
    re.M,
)
_IMPORT_BY_NAME = re.compile(r"(?:import_module|__import__)\(\s*+['\"]([\w.]++)")
_COMMENT = re.compile(r"#.*")


def defined(text: str) -> set[str]:
    """The names that top-level statements define."""
    return {"".join(groups) for groups in _DEFINITION.findall(text)}


def defines_most(text: str, names: Collection[str]) -> bool:
    return 2 * len(defined(text).intersection(names)) > len(names)


def imports(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each imported module, with its leading dots, and the names taken from it."""
    for source, listed in _IMPORT.findall(text):
        items = _COMMENT.sub("", listed).replace("\\", " ").lstrip("(").split(",")
        names = [item.split()[0] for item in items if item.strip()]
        yield from [(source, names)] if source else [(name, []) for name in names]
    if "import_" in text:
        yield from ((name, []) for name in _IMPORT_BY_NAME.findall(text))


def essence(text: str) -> list[str]:
    """Equal for two files that differ only in blank lines, comment lines and trailing spaces."""
    return [line.rstrip() for line in text.split("\n") if line.lstrip()[:1] not in ("", "#")]
