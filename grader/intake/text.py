"""Bytes become text, or a refusal that says what they were instead."""

import re

from grader.errors import Rejected

_SAVE_AS_TEXT = "Save the code as plain text, in a .py file."
_USE_ZIP = "Hand in a zip, or the files themselves."
_OTHER_FORMATS = (
    (rb"%PDF-", "a PDF", _SAVE_AS_TEXT),
    (rb"\{\\rtf", "rich text (RTF)", _SAVE_AS_TEXT),
    (rb"\xd0\xcf\x11\xe0", "an Office document", _SAVE_AS_TEXT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture", _SAVE_AS_TEXT),
    (rb"(?:\xef\xbb\xbf)?\s*<(?i:!doctype html|html)", "a web page", "Download the raw file instead."),
    (
        rb"Rar!\x1a|7z\xbc\xaf|\x1f\x8b|\xfd7zXZ|BZh\d1AY|(?s:.{257})ustar[ \0]",
        "an archive, but no zip",
        _USE_ZIP,
    ),
    (rb"(?s:..)\r\n[\0-\3]\0\0\0", "compiled Python", "Hand in the .py file."),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the file itself with `git lfs pull`."),
)
_OTHER_FORMAT = re.compile(b"|".join(b"(%b)" % pattern for pattern, _, _ in _OTHER_FORMATS))
_CONTROL = re.compile(r"[\0-\x08\x0e-\x1a\x1c-\x1f]")


def refuse_other_formats(data: bytes, shown: str) -> None:
    if other := _OTHER_FORMAT.match(data, 0, 1024):
        _, kind, advice = _OTHER_FORMATS[(other.lastindex or 1) - 1]
        raise Rejected(f"{shown} is {kind}. {advice}")


def decode(data: bytes, shown: str) -> str:
    """The text of a file, without its byte-order mark."""
    from charset_normalizer import from_bytes

    # The first encoding that fits wins. Left to weigh how much like prose the result looks, the library
    # turns down some code and misreads some names. Latin-1 lets in comments in any other legacy encoding.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    best = from_bytes(data, cp_isolation=encodings, steps=1, chunk_size=1, threshold=100).best()
    text = str(best).lstrip("\ufeff")
    if best is None or len(_CONTROL.findall(text, 0, 1024)) > 24:
        raise Rejected(f"{shown} is not text. Save it as plain text, in UTF-8.")
    return text


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
