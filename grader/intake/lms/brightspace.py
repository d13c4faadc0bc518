"""`4410-90210 - Ria Vale - Jan 1, 2027 930 AM/nn.py`, or flat. The first number is the learner."""

import re
from datetime import datetime

from grader.intake.lms.download import Download, Item, Learner, Part

_NAME = re.compile(
    r"(?P<id>\d+)-\d+ ?- (?:(?P<number>[^\s]*\d[^\s]*) - )?(?P<name>.+?) ?- "
    r"(?P<when>(?:(?! - ).){0,30}?\b20\d\d\b(?:(?! - ).){1,30}?)(?: ?- (?P<file>.+))?",
    re.S,
)
_TIME = re.compile(r"(.+?),? (\d\d?)[:_.h]?(\d\d)(?: ?([ap])\.? ?m\.?)?", re.IGNORECASE)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def read(items: list[Item]) -> Download:
    download = Download("Brightspace")
    attempts: dict[str, dict[str, Learner]] = {}
    for item in items:
        found = _NAME.fullmatch(item.name[:400])
        if not found or bool(item.entry) != bool(found["file"]):
            download.set_aside(item, "litter" if item.name == "index.html" else "not understood")
            continue
        id, when = found["id"], found["when"]
        attempt = Learner(id, found["name"], [], (found["number"],) if found["number"] else (), submitted=_iso(when))
        attempts.setdefault(id, {}).setdefault(when, attempt).parts.append(Part(item, found["file"] or ""))
    for by_time in attempts.values():
        if len(by_time) > 1 and not all(attempt.submitted for attempt in by_time.values()):
            dates = " and ".join(map(repr, by_time))
            for attempt in by_time.values():
                attempt.problem = f"It is not clear which attempt is the newest of {dates}. Remove the others."
        download.add_newest(list(by_time.values()))
    return download


def _iso(when: str) -> str:
    """Empty unless the month is named in English, or the year comes first: 1/2/2027 has two readings."""
    if not (found := _TIME.fullmatch(" ".join(when.split()))):
        return ""
    date, hour, minute, half = found.groups()
    numbers = [int(digits) for digits in re.findall(r"\d+", date)]
    months = [_MONTHS.index(word[:3]) + 1 for word in re.findall(r"[^\W\d]+", date.lower()) if word[:3] in _MONTHS]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    if len(numbers) != 3 or numbers[0] < 2000:
        return ""
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    try:
        return datetime(numbers[0], numbers[1], numbers[2], hours, int(minute)).isoformat()
    except (ValueError, OverflowError):
        return ""
