"""The running grader as a wheel, made from its installed files: it needs no checkout, index or build tool."""

import base64
import csv
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path

import grader
from grader.exercise import BUILTIN
from grader.intake.entries import Budget, list_folder

NAME = f"grader-{grader.__version__}-py3-none-any.whl"


def build() -> bytes:
    files = files_in(Path(grader.__file__).parent, "grader/")
    for folder in (BUILTIN, BUILTIN.with_name("reference")):  # A checkout keeps these beside the package.
        files |= files_in(folder, f"grader/builtin/{folder.name}/")
    info, installed = f"grader-{grader.__version__}.dist-info", distribution("grader")
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = io.StringIO()
    rows = [(path, f"sha256={_digest(data)}", len(data)) for path, data in files.items()]
    csv.writer(record).writerows([*rows, (f"{info}/RECORD", "", "")])
    return zipped(files | {f"{info}/RECORD": record.getvalue().encode()})


def files_in(folder: Path, prefix: str) -> dict[str, bytes]:
    """All but hidden files, caches and environments."""
    paths = [entry.path for entry in list_folder(str(folder), Budget())]
    return {prefix + path: (folder / path).read_bytes() for path in paths if (folder / path).is_file()}


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes. Those that start with `#!` are executable."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for path, data in files.items():
            member = zipfile.ZipInfo(path)
            member.create_system = 3  # Unix, even on Windows, or unzip ignores the mode.
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
