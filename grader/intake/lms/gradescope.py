"""`submission_9001/nn.py`, with `submission_metadata.yml` saying whose each folder is."""

import re
from datetime import UTC, datetime
from typing import Any

from grader.errors import Rejected
from grader.intake.entries import MB
from grader.intake.lms.download import Download, Item, Learner, Part
from grader.intake.text import decode

_METADATA = "submission_metadata.yml"
_MAX_METADATA_BYTES = 512 * MB
# Earlier attempts and test output make up nearly all of the file, and are slow to parse.
_UNUSED = re.compile(r"^  :(?:results|history):.*+(?:\n(?:   .*+|  - .*+|(?=\r?\n)\r?))*+|^\.\.\.\r?$", re.MULTILINE)


def read(items: list[Item]) -> Download:
    download = Download("Gradescope")
    index = next((item for item in items if item.name == _METADATA and item.entry), None)
    if not index:
        return download
    download.set_aside(index, "litter")
    metadata = _load(index)
    present = {item.name for item in items}
    absent = [Item(name, None) for name in metadata if name not in present]
    attempts: dict[str, list[Learner]] = {}
    for item in [*items, *absent]:
        found = _learners(item, metadata.get(item.name))
        if not found and item is not index:
            download.set_aside(item, "not understood")
        for learner in found:
            attempts.setdefault(learner.id, []).append(learner)
    for id, found in attempts.items():
        by_email: dict[tuple[str, ...], list[Learner]] = {}
        for learner in found:
            by_email.setdefault(learner.aliases, []).append(learner)
        for aliases, own in by_email.items():
            if len(by_email) > 1:  # Learners type their own student ids.
                for learner in own:
                    learner.id, learner.warning = "".join(aliases) or id, f"Another learner also has the id {id}."
            download.add_newest(own)
    return download


def _load(index: Item) -> dict[str, Any]:
    import yaml

    text = decode(index.contents(_METADATA)[0].read(_MAX_METADATA_BYTES), index.path)
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # It builds only strings: 0042 stays 0042.
    try:
        return {
            key: value for page in yaml.load_all(_UNUSED.sub("", text), loader) for key, value in (page or {}).items()
        }
    except (yaml.YAMLError, AttributeError, RecursionError) as error:
        raise Rejected(f"{index.path} is damaged, so the folders cannot be matched to learners: {error}") from error


def _learners(item: Item, submission: Any) -> list[Learner]:
    """Each member of a group gets the group's work."""
    people = submission.get(":submitters") if isinstance(submission, dict) else None
    learners = []
    for person in people if isinstance(people, list) else []:
        sid, email, name = (_text(person, key) for key in (":sid", ":email", ":name"))
        aliases = (email.casefold(),) if email else ()
        submitted = _utc(_text(submission, ":created_at"))
        learners.append(Learner(sid or email or item.name, name, [Part(item, item.name)], aliases, submitted=submitted))
    return learners


def _text(mapping: Any, key: str) -> str:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, str) and value not in ("~", "null") else ""


def _utc(stamp: str) -> str:
    try:
        time = datetime.fromisoformat(re.sub(r" (?=Z$|[+-]\d)", "", stamp.replace("UTC", "Z")))
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        return ""
