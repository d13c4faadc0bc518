"""Values as bounded plain data: JSON, with `{"$": kind}` objects for what JSON lacks.

Both sides use this module. Decoding never runs or imports anything, whatever the bytes.
"""

import json
import math
import sys
from collections.abc import Callable, Iterable
from numbers import Integral, Number
from typing import Any

# What the host says, and gets no reply to: here are the probes; here are the next jobs.
SETUP, PLAN = b"S", b"N"
# What it asks. Each ends in a reply of the same letter, and JOB in one for each job that was planned.
PROVE, LOAD, TRUSTED_LOAD, JOB, OUTLINE, FIND, WATCH = (bytes([letter]) for letter in b"PLTJOFW")
# What a child says besides: it is confined; it has reached a line; a statement failed, or was slow;
# it has run out of memory and is leaving.
HELLO, AT, FAULT, SLOW, SPENT = (bytes([letter]) for letter in b"H@!~M")
RUN_PLAN = JOB + b"null\n"

MAX_LINE_BYTES = 2 * 2**20
MAX_ITEMS = 100_000
MAX_DEPTH = 40
MAX_MESSAGE_CHARS = 400


class WireError(ValueError):
    """The bytes are not a value."""


class Array:
    """A NumPy array of one dimension or more, on a side that may have no NumPy."""

    __slots__ = ("dtype", "flat", "shape")

    def __init__(self, shape: tuple[int, ...], flat: list[Any], dtype: str | None = None) -> None:
        self.shape, self.flat, self.dtype = shape, flat, dtype

    def tolist(self) -> list[Any]:
        rows = self.flat
        for axis in range(len(self.shape) - 1, 0, -1):
            width = self.shape[axis]
            rows = [rows[at * width : (at + 1) * width] for at in range(math.prod(self.shape[:axis]))]
        return rows


class Opaque:
    """Something that is not plain data. It equals nothing."""

    __slots__ = ("description",)

    def __init__(self, description: str) -> None:
        self.description = description


class Raised:
    """An exception: its class and that class's bases, and the innermost learner's line that it passed."""

    __slots__ = ("file", "kinds", "line", "message")

    def __init__(self, kinds: list[str], message: str = "", file: str = "", line: int = 0) -> None:
        self.kinds, self.message, self.file, self.line = kinds, message, file, line


class _TooLarge(Exception):
    pass


_AS_IS = frozenset({float, bool, str, type(None)})


def freeze(value: object) -> object:
    """A snapshot of the value that `json` can write."""
    try:
        return _freeze(value, MAX_DEPTH)
    except _TooLarge:
        return {"$": "opaque", "v": "a value that is too large, too deep or holds itself"}


def _freeze(value: Any, depth: int) -> object:
    kind = type(value)
    if kind in _AS_IS:
        return value
    if kind is int:
        # Python refuses to read a very long number in decimal.
        return value if value.bit_length() < 2000 else {"$": "int", "v": hex(value)}
    if not depth:
        raise _TooLarge
    depth -= 1
    if isinstance(value, dict):
        if "$" not in value and set(map(type, value)) <= {str}:
            return {name: item if type(item) in _AS_IS else _freeze(item, depth) for name, item in value.items()}
        return {"$": "dict", "v": [[_freeze(k, depth), _freeze(v, depth)] for k, v in value.items()]}
    if isinstance(value, float):
        return float(value)
    if isinstance(value, list):
        return _freeze_all(value, depth)
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.ndarray):
            return _freeze_array(numpy.asarray(value), depth)
        if isinstance(value, numpy.generic):
            item = value.item()
            return float(item) if isinstance(item, numpy.floating) else _freeze(item, depth)
    if isinstance(value, tuple):
        return {"$": "tuple", "v": _freeze_all(value, depth)}
    if kind is Array:
        return {"$": "array", "shape": value.shape, "v": _freeze_all(value.flat, depth), "dtype": value.dtype}
    return _freeze_rare(value, depth)


def _freeze_all(items: Any, depth: int) -> list[object]:
    if len(items) > MAX_ITEMS:
        raise _TooLarge
    return [item if type(item) in _AS_IS else _freeze(item, depth) for item in items]


def _freeze_array(array: Any, depth: int) -> object:
    if not array.ndim:
        return _freeze(array.item(), depth)
    if array.size > MAX_ITEMS:
        raise _TooLarge
    flat = array.ravel().tolist()
    if array.dtype.char not in "dl?fqi":
        flat = _freeze_all(flat, depth)
    return {"$": "array", "shape": list(array.shape), "v": flat}


def _freeze_rare(value: Any, depth: int) -> object:
    if isinstance(value, Raised):
        return {"$": "raised", "v": [value.kinds, value.message, value.file, value.line]}
    if isinstance(value, Opaque):
        return {"$": "opaque", "v": value.description}
    if isinstance(value, set | frozenset):
        return {"$": "set", "v": sorted(_freeze_all(value, depth), key=repr)}
    if isinstance(value, bytes | bytearray):
        return {"$": "bytes", "v": value.hex()}
    if isinstance(value, str):
        return str.__str__(value)
    if (array := sys.modules.get("array")) and isinstance(value, array.array):
        return {"$": "array", "shape": [len(value)], "v": _freeze_all(value, depth)}
    if isinstance(value, complex):
        return {"$": "complex", "v": [value.real, value.imag]}
    if isinstance(value, Integral):
        return _freeze(int(value), depth)
    if isinstance(value, Number):
        return float(value)  # type: ignore[arg-type]
    return {"$": "opaque", "v": f"a {type(value).__name__} object"}


dump = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def encode(letter: bytes, value: object) -> bytes:
    return letter + dump(freeze(value)).encode() + b"\n"


def job(probe: str, cases: list[dict[str, Any]]) -> bytes:
    return dump(freeze([probe, cases])).encode()


def plan(jobs: Iterable[bytes]) -> bytes:
    """One request for them all: a child reads them faster at one go."""
    return b"%b[%b]\n" % (PLAN, b",".join(jobs))


def jobs(jobs: Iterable[bytes]) -> bytes:
    return plan(jobs) + RUN_PLAN


def _thaw(tagged: dict[str, Any]) -> object:
    if "$" not in tagged:
        return tagged
    match tagged["$"], tagged.get("v"):
        case "array", list(flat):
            shape = tuple(tagged["shape"])
            if (
                0 < len(shape) <= MAX_DEPTH
                and all(type(size) is int and size >= 0 for size in shape)
                and math.prod(size or 1 for size in shape) <= MAX_ITEMS
                and math.prod(shape) == len(flat)
            ):
                return Array(shape, flat)
        case "tuple", list(items):
            return tuple(items)
        case "raised", [[str(), *_] as kinds, str(message), str(file), int(line)]:
            return Raised([str(kind)[:80] for kind in kinds[:20]], message[:MAX_MESSAGE_CHARS], file, line)
        case "opaque", str(description):
            return Opaque(description[:MAX_MESSAGE_CHARS])
        case "set", list(items):
            return frozenset(_keys(items))
        case "dict", list(pairs):
            return dict(zip(_keys([key for key, _ in pairs]), [item for _, item in pairs], strict=True))
        case "int", str(digits):
            return int(digits, 16)
        case "bytes", str(digits):
            return bytes.fromhex(digits)
        case "complex", [float(real), float(imaginary)]:
            return complex(real, imaginary)
    raise WireError("an unknown or malformed kind of value")


def _keys(keys: list[object]) -> list[object]:
    """Numbers that are chosen to share one hash would take quadratic time to put in a set."""
    if len(keys) - len({hash(key) for key in keys}) > 100 + len(keys) // 20:
        raise WireError("too many keys share a hash")
    return keys


def _thaw_input(tagged: dict[str, Any]) -> object:
    match tagged.get("$"):
        case None:
            return tagged
        case "array":
            array = sys.modules["numpy"].array(tagged["v"], tagged.get("dtype"))
            return array.reshape(tagged["shape"]) if len(tagged["shape"]) > 1 else array
        case "set":
            return set(tagged["v"])
    return _thaw(tagged)


_read = json.JSONDecoder(object_hook=_thaw).decode
read_inputs: Callable[[str], Any] = json.JSONDecoder(object_hook=_thaw_input).decode
"""In a child: the host's inputs, as fresh objects with real arrays and sets."""


def thaw(frozen: object) -> Any:
    """What the other side would make of a frozen value."""
    return frozen if type(frozen) in _AS_IS else decode(dump(frozen).encode())


def decode(body: bytes) -> Any:
    """A value, or WireError."""
    try:
        return _read(body.decode("ascii"))
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise WireError(f"not a value: {error}") from None
