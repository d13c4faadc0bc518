"""`Perceptron_rvale_attempt_2027-01-01-09-30-00_nn.py`, with a receipt `…-00.txt` for each attempt."""

import os
import re

from grader.errors import Rejected
from grader.intake.lms.download import Download, Item, Learner, Part
from grader.intake.text import decode, unix_lines

_NAME = re.compile(
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)(?:\.txt|_(?P<file>.+))", re.S
)
_RECEIPT_NAME = re.compile(r"[^:\n]+: *(.*?) *\(([^()\n]+)\)\s*")
_RECEIPT_FILE = re.compile(r"^\t[^:\n]+: (.+)\n\t[^:\n]+: (.+)$", re.MULTILINE)
_MAX_RECEIPT_BYTES = 2**20


def read(items: list[Item]) -> Download:
    download = Download("Blackboard")
    files: dict[str, dict[str, list[Part]]] = {}
    people: dict[str, tuple[str, str]] = {}
    originals: dict[str, str] = {}
    receipts = []
    for item in items:
        if not (item.entry and (found := _NAME.fullmatch(item.name[:400]))):
            download.set_aside(item, "not understood")
            continue
        head = found["head"]
        parts = files.setdefault(head, {}).setdefault(f"{found['day']}T{found['time'].replace('-', ':')}", [])
        if found["file"]:
            parts.append(Part(item, found["file"]))
            continue
        receipts.append((item, head))
        text = _receipt(item)
        person = _RECEIPT_NAME.fullmatch(text.partition("\n")[0][:400])
        if person and head.endswith(f"_{person[2]}"):
            people[head] = person[2], person[1]
        # The learner's comments come earlier, and could imitate this block or name another's file.
        for original, stored in _RECEIPT_FILE.findall(text.rpartition("\nFiles:\n")[2]):
            if stored.startswith(item.name.removesuffix(".txt")):
                originals[stored] = original.replace("\\", "/").rpartition("/")[2]

    # Titles and usernames may both hold `_`. Without a receipt, the title is what the others' names share.
    titles = [head.removesuffix(id) for head, (id, _) in people.items()]
    title = titles[0] if titles else "".join(os.path.commonprefix(list(files)).rpartition("_")[:2])  # noqa: RUF071
    attempts: dict[str, list[Learner]] = {}
    for head, by_time in files.items():
        id, name = people.setdefault(head, (head.removeprefix(title), ""))
        for when, parts in by_time.items():
            named = [Part(item, originals.get(item.name) or file) for item, file in parts]
            problem = "" if parts else "The newest attempt has no file. Upload the file itself."
            attempts.setdefault(id, []).append(Learner(id, name, named, submitted=when, problem=problem))
    for found_attempts in attempts.values():
        download.add_newest(found_attempts)
    for item, head in receipts:
        download.set_aside(item, "litter", people[head][0])
    return download


def _receipt(item: Item) -> str:
    try:
        return unix_lines(decode(item.contents("receipt")[0].read(_MAX_RECEIPT_BYTES), item.path))
    except Rejected:
        return ""
