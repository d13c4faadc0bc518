"""A practice copy's answer keys. `keys/N.json` holds each check's inputs and expected observations for one seed."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from grader.errors import ExerciseError
from grader.sandbox.guest import wire

FORMAT = 1


class StoredKey(NamedTuple):
    kinds: dict[str, str]
    """What sort of thing each required name is."""
    inputs: dict[str, list[dict[str, Any]]]
    expected: dict[str, list[Any]]
    """Both by check."""


def key_path(folder: Path, number: int) -> Path:
    return folder / "keys" / f"{number}.json"


def encode_key(key: StoredKey) -> bytes:
    return wire.encode(b"", {"format": FORMAT, **key._asdict()})


def read_key(path: Path, checks: list[str]) -> StoredKey:
    try:
        fields = json.loads(path.read_bytes(), object_hook=_thaw)
        if fields.pop("format") != FORMAT:
            raise ExerciseError(f"{path}: a later grader wrote this. Upgrade yours.")
        key = StoredKey(**fields)
        if all(len(key.inputs[check]) == len(key.expected[check]) > 0 for check in checks):
            return key
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        pass
    raise ExerciseError(f"{path}: it is missing, or does not fit rubric.py. Get a fresh practice copy.")


def _thaw(tagged: dict[str, Any]) -> object:
    """An input's array has a dtype, which the wire does not take from a sandbox."""
    value = wire._thaw(tagged)
    if isinstance(value, wire.Array):
        value.dtype = tagged.get("dtype")
    return value
