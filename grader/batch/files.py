"""Where a batch's files go, and writing them so that each is whole or absent."""

import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from grader.report import Report

STATE = ".grader"
_SAFE_STEM = re.compile(r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w[\w.,@+=()' -]*(?<![. ])")
_MAX_STEM_BYTES = 150


def stem_for(id: str, taken: set[str]) -> str:
    """The id itself where that is a safe file name. `taken` is in lower case, as some disks ignore case."""
    data = id.encode(errors="surrogatepass")
    stem = id
    if not _SAFE_STEM.fullmatch(id) or len(data) > _MAX_STEM_BYTES or id.casefold() in taken:
        stem = f"{re.sub(r'[^A-Za-z0-9]+', '_', id)[:40]}~{hashlib.sha256(data).hexdigest()[:16]}"
    taken.add(stem.casefold())
    return stem


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path

    def __truediv__(self, name: str) -> str:
        return os.path.join(self.path, name)

    def read(self, name: str) -> bytes:
        with open(self / name, "rb", buffering=0) as file:
            return file.read()

    def report(self, stem: str) -> Report:
        return Report.model_validate_json(self.read(report_name(stem)))

    def holds(self, name: str, checksum: int) -> bool:
        try:
            return zlib.crc32(self.read(name)) == checksum
        except OSError:
            return False

    def write(self, name: str, data: bytes) -> int:
        """Returns the checksum. Nothing waits for the disk: after a power cut, the checksum shows what to redo."""
        with self.replacing(name) as file:
            file.write(data)
        return zlib.crc32(data)

    @contextmanager
    def replacing(self, name: str) -> Iterator[IO[bytes]]:
        draft = self / f"{STATE}/{os.getpid()}.tmp"
        try:
            with open(draft, "wb") as file:
                yield file
            os.replace(draft, self / name)
        except BaseException:
            with suppress(OSError):
                os.remove(draft)
            raise

    def supersede(self, stem: str, revision: int) -> None:
        """If the old report is already there, a killed run moved it, and the current one was never recorded."""
        os.makedirs(self / "superseded", exist_ok=True)
        for name, suffix in ((report_name(stem), "json"), (feedback_name(stem), "html")):
            target = self / f"superseded/{stem}.{revision}.{suffix}"
            if not os.path.exists(target):
                with suppress(FileNotFoundError):
                    os.replace(self / name, target)


def report_name(stem: str) -> str:
    return f"reports/{stem}.json"


def feedback_name(stem: str) -> str:
    return f"feedback/{stem}.html"
