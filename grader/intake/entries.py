"""The files in a folder or a zip, listed without being read. Nothing is ever unpacked under its own name."""

import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple

from grader.errors import Rejected

MB = 2**20
MAX_ENTRIES = 200_000
MAX_READ_BYTES = 512 * MB
MAX_FOLDER_DEPTH = 40
MAX_ZIP_DEPTH = 4

ESCAPES = "has a path that leads out of its zip, and was not read"

# What systems, editors and installers leave behind. Every hidden name counts.
_LITTER = re.compile(
    r"(?:^|/)(?:\.(?!\.?(?:/|$))|~\$|(?:__MACOSX|__pycache__|node_modules|site-packages|dist-packages"
    r"|conda-meta|Thumbs\.db|desktop\.ini|Icon\r)(?:/|$))",
    re.IGNORECASE,
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# Only these are passed over, since `python -m venv .` puts them beside the learner's own files.
_ENVIRONMENT_PARTS = {"bin", "etc", "include", "lib", "lib64", "library", "scripts", "share", "tools"}


class Entry(NamedTuple):
    path: str
    """With `/` between folders. It is the learner's text: never use it to make a file."""
    open: Callable[[], IO[bytes]]
    refusal: str = ""
    """Why it will not be read, to follow its name: "is a link, ..."."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def opened(self) -> IO[bytes]:
        if self.refusal:
            raise Rejected(f"{self.path} {self.refusal}.")
        with _damage_explained(self.path):
            return self.open()

    def read(self, most_bytes: int) -> bytes:
        with self.opened() as stream, _damage_explained(self.path):
            return stream.read(most_bytes)

    def chunks(self, budget: "Budget") -> Iterator[bytes]:
        with self.opened() as stream, _damage_explained(self.path):
            while chunk := stream.read(64 * 1024):
                budget.spend(len(chunk))
                yield chunk


class Budget:
    """What one submission may still make us list and read."""

    def __init__(self, entries: int = MAX_ENTRIES) -> None:
        self._limit = self._entries = entries
        self._bytes = MAX_READ_BYTES

    def count(self, entries: int) -> None:
        self._entries -= entries
        if self._entries < 0:
            raise OverLimit(f"There are more than {self._limit:,} files here. Hand in only your own code.")

    def spend(self, size: int) -> None:
        self._bytes -= size
        if self._bytes < 0:
            raise OverLimit(f"This unpacks to over {MAX_READ_BYTES // MB} MB. Hand in only your own code.")


class OverLimit(Rejected):
    """The whole submission is too large, as against one file of it."""


def is_litter(path: str) -> bool:
    return _LITTER.search(path) is not None


def in_memory(path: str, data: bytes) -> Entry:
    return Entry(path, partial(io.BytesIO, data))


def on_disk(path: str, found: "os.DirEntry[str] | os.PathLike[str] | str") -> Entry:
    mode = stat.S_IFREG
    if not (isinstance(found, os.DirEntry) and found.is_file(follow_symlinks=False)):
        with _damage_explained(path):
            mode = os.lstat(found).st_mode
    return Entry(path, partial(_open_unless_link, os.fspath(found)), _refusal(mode))


def scan(folder: str, shown: str) -> "list[os.DirEntry[str]]":
    with _damage_explained(shown or folder), os.scandir(folder) as found:
        return sorted(found, key=lambda item: item.name)


def list_folder(folder: str, budget: Budget | None = None, prefix: str = "") -> list[Entry]:
    """Every file below a folder, but for litter and Python environments."""
    if prefix.count("/") > MAX_FOLDER_DEPTH:
        raise OverLimit(f"Folders are nested more than {MAX_FOLDER_DEPTH} deep. Hand in only your own code.")
    budget = budget or Budget()
    found = scan(folder, prefix)
    budget.count(len(found))
    environment = any(item.name in _ENVIRONMENT_MARKS for item in found)
    entries = []
    for item in found:
        if is_litter(item.name) or (environment and item.name.lower() in _ENVIRONMENT_PARTS):
            continue
        if item.is_dir(follow_symlinks=False):
            entries += list_folder(item.path, budget, f"{prefix}{item.name}/")
        else:
            entries.append(on_disk(prefix + item.name, item))
    return entries


def list_zip(stream: IO[bytes], shown: str, budget: Budget) -> list[Entry]:
    """Every member of a zip, litter included; a folder's path ends in `/`. The stream must stay open."""
    import zipfile

    counted = _CountedIndex(stream, budget)
    with _damage_explained(shown):
        archive = zipfile.ZipFile(counted)
    archive.fp = stream
    entries = []
    for member in archive.infolist():
        # Some Windows tools write backslashes.
        parts = _member_name(member.filename, member.flag_bits).replace("\\", "/").split("/")
        path = "/".join([part for part in parts[:-1] if part not in ("", ".")] + parts[-1:])
        refusal = _refusal(member.external_attr >> 16) if not member.is_dir() else ""
        if ".." in parts or (len(parts) > 1 and (not parts[0] or parts[0][1:] == ":")):
            refusal = ESCAPES
        elif member.flag_bits & 1:
            refusal = "is locked with a password. Zip it again without one"
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile cannot bound what the other methods unpack to.
            refusal = "is packed by an unusual method. Zip it again with the standard one, Deflate"
        if path:
            entries.append(Entry(path, partial(archive.open, member), refusal))
    return entries


def without_litter(entries: list[Entry]) -> list[Entry]:
    """Leave out of a zip's members what `list_folder` leaves out of a folder."""
    marks = (entry.path.partition(mark) for entry in entries for mark in _ENVIRONMENT_MARKS if mark in entry.path)
    installed = {f"{home}{part}".lower() for home in {home for home, _, _ in marks} for part in _ENVIRONMENT_PARTS}

    def is_installed(path: str) -> bool:
        parts = path.lower().split("/", MAX_FOLDER_DEPTH)
        return any("/".join(parts[:depth]) in installed for depth in range(1, len(parts)))

    kept = [entry for entry in entries if entry.name and not is_litter(entry.path)]
    return [entry for entry in kept if not is_installed(entry.path)] if installed else kept


def _member_name(name: str, flags: int) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    if flags & 0x800 or name.isascii():
        return name
    try:
        return name.encode("cp437").decode()
    except UnicodeError:
        return name


def _refusal(mode: int) -> str:
    if stat.S_ISLNK(mode):
        return "is a link, and links are never followed. Use the file itself"
    return "" if stat.S_IFMT(mode) in (0, stat.S_IFREG, stat.S_IFDIR) else "is not an ordinary file"


def _open_unless_link(path: str) -> IO[bytes]:
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    return open(path, "rb", buffering=0, opener=lambda path, usual: os.open(path, usual | flags))


@contextmanager
def _damage_explained(path: str) -> Iterator[None]:
    try:
        yield
    except Rejected:
        raise
    except Exception as error:  # zipfile raises a dozen kinds, from EOFError to zlib.error.
        if isinstance(error, OSError) and error.filename:
            raise Rejected(f"{path} cannot be read: {error.strerror}.") from error
        raise Rejected(f"{path} is damaged or was cut short. Zip it and hand it in again.") from error


class _CountedIndex(io.RawIOBase):
    """Counts a zip's members as its index is read: zipfile would take many seconds to list millions."""

    def __init__(self, stream: IO[bytes], budget: Budget) -> None:
        self._stream, self._budget = stream, budget

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        if size > MAX_READ_BYTES:
            self._budget.spend(size)
        data = self._stream.read(size)
        if data.startswith(b"PK\1\2"):
            self._budget.count(data.count(b"PK\1\2"))
        return data
