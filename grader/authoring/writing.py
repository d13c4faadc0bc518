"""Write an exercise's files, and never over anything."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from grader.errors import Rejected

Contents = Mapping[str, str | bytes]


def toml(manifest: dict[str, Any]) -> str:
    """A manifest's values are all written in TOML as they are in JSON."""

    def lines(table: dict[str, Any]) -> str:
        plain = {key: value for key, value in table.items() if not isinstance(value, dict)}
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in plain.items())

    tables = [f"[{name}]\n{lines(table)}" for name, table in manifest.items() if isinstance(table, dict)]
    return "\n".join([lines(manifest), *tables])


def write(destination: Path, files: Contents) -> None:
    """As a folder, or as a zip of one if the name ends in .zip."""
    try:
        if destination.exists() and not (destination.is_dir() and not any(destination.iterdir())):
            raise Rejected(f"{destination} is already there, and was left alone. Remove it, or name another.")
        destination.parent.mkdir(parents=True, exist_ok=True)
        if destination.suffix == ".zip":
            with ZipFile(destination, "x", ZIP_DEFLATED) as archive:
                for name, content in files.items():
                    archive.writestr(f"{destination.stem}/{name}", content)
            return
        for name, content in files.items():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            (destination / name).write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise Rejected(f"{destination} cannot be written: {error.strerror}.") from None
