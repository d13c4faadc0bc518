"""A notebook becomes Python files: its own code, and what its `%%writefile` cells write.

Each line keeps its number within its cell, so that feedback can point at it.
"""

import json
import posixpath
import re

from grader.errors import Rejected
from grader.intake.text import unix_lines
from grader.submission import SourceFile

_RUNS_ITS_BODY = ("time", "timeit", "capture", "prun", "debug", "memit")
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+%%(\w*+)(.*)")
_TIMED = re.compile(r"^((?:[\w., ]++=\s*+)?)%time\s++(?=\S)")
_MAGIC = re.compile(
    r"[%!?]|[\w.*]++\?\??\s*+$|(?:pip3?|conda) ++(?:install|list|show|freeze)\b"
    r"|(?:cd|ls|cat|mkdir) ++[\w/.~\"']|(?:ls|pwd)\s*+$"
    r"|get_ipython\(\)\.(?:run_\w+_magic|system|magic)\(.*\)\s*+$"
)
_ASSIGNED_MAGIC = re.compile(r"([\w., ]++=\s*+)[%!]")
_EXPORTED_CELL = re.compile(rf"^get_ipython\(\)\.run_cell_magic\('(?:{'|'.join(_RUNS_ITS_BODY)})', '[^']*+', ")
_TOKEN = re.compile(r"\\.?|'''|\"\"\"|['\"#()\[\]{}]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_notebook(text: str, origin: str) -> list[SourceFile]:
    """The notebook's own code, then the files that it writes. Each is named by where it would lie."""
    own: list[tuple[int, str]] = []
    written: dict[str, list[tuple[int, str]]] = {}
    for number, source in _code_cells(text, origin):
        magic = _CELL_MAGIC.match(source)
        if not magic:
            own.append((number, without_magics(source)))
            continue
        head, body = _commented(magic[0]), source[magic.end() :]
        if magic[1] in _RUNS_ITS_BODY:
            own.append((number, head + without_magics(body)))
        elif magic[1] in ("writefile", "file"):
            words = magic[2].split()
            target = " ".join(word for word in words if word not in ("-a", "--append"))
            earlier = written.get(_inside(target), []) if target != " ".join(words) else []
            earlier.append((number, head + body))
            written[_inside(target)] = earlier
    folder = posixpath.dirname(origin)
    return [
        _joined(origin, origin, own),
        *(_joined(posixpath.join(folder, name), f"{origin}/{name}", cells) for name, cells in written.items()),
    ]


def without_magics(source: str) -> str:
    """Turn IPython's own lines into comments. A `%` or `!=` that continues a statement stays."""
    lines = source.split("\n")
    first = next((line for line in lines if line.strip()), "")
    if margin := first[: len(first) - len(first.lstrip())]:  # IPython forgives an indented cell.
        lines = [line.removeprefix(margin) for line in lines]
    quote, depth, continued, in_magic = "", 0, False, False
    for index, line in enumerate(lines):
        if in_magic:
            lines[index], in_magic = f"# {line}", line.endswith("\\")
            continue
        if not (quote or depth or continued):
            code = line.lstrip()
            indent = line[: len(line) - len(code)]
            code = _EXPORTED_CELL.sub("exec(", _TIMED.sub(r"\1", code))
            assigned = _ASSIGNED_MAGIC.match(code)
            if assigned or _MAGIC.match(code):
                # Calling get_ipython fails at no cost, and so then does whatever uses the result.
                stand_in = f"{assigned[1]}get_ipython()  " if assigned else "pass  " if indent else ""
                lines[index], in_magic = f"{indent}{stand_in}# {code}", line.endswith("\\")
                continue
            lines[index] = line = indent + code
        quote, depth, continued = _after(line, quote, depth)
    return "\n".join(lines)


def _after(line: str, quote: str, depth: int) -> tuple[str, int, bool]:
    """The open quote, the count of open brackets, and whether a backslash joins the next line."""
    token = ""
    for token in _TOKEN.findall(line):
        if quote:
            quote = "" if token.startswith(quote) else quote
        elif token == "#":
            break
        elif token[0] in "'\"":
            quote = token
        elif token[0] != "\\":
            depth = depth + 1 if token in "([{" else max(depth - 1, 0)
    continued = token == "\\"
    return quote if len(quote) == 3 or continued else "", depth, continued


def _code_cells(text: str, origin: str) -> list[tuple[int, str]]:
    try:
        notebook = json.loads(text, strict=False)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        sources = [
            (number, "".join(cell.get("source") or cell.get("input") or ""))
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        advice = "Open it in Jupyter, save it, and hand it in again."
        raise Rejected(f"{origin} is a damaged notebook, or was cut short. {advice}") from error
    return [(number, _SURROGATE.sub("\ufffd", unix_lines(code))) for number, code in sources if code.strip()]


def _commented(text: str) -> str:
    return "\n".join(f"# {line}" for line in text.split("\n"))


def _inside(target: str) -> str:
    """Colab's `/content/nn.py`, or any other path out of the notebook's folder, keeps only its last part."""
    path = posixpath.normpath(target.strip("'\"").replace("\\", "/"))
    return posixpath.basename(path) if path.startswith(("/", "..", "~")) or ":" in path else path


def _joined(name: str, origin: str, cells: list[tuple[int, str]]) -> SourceFile:
    texts = [text if text.endswith("\n") else text + "\n" for _, text in cells]
    starts, line = [], 1
    for (number, _), text in zip(cells, texts, strict=True):
        starts.append((number, line))
        line += text.count("\n")
    return SourceFile(name, "".join(texts), origin, tuple(starts))
