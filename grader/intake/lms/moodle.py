"""`Ria Vale_5507_assignsubmission_file/nn.py`, or flat. The number is the worksheet's participant id."""

import re

from grader.intake.lms.download import Download, Item, Learner, Part

NAME = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d+)_)?assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?", re.S)


def read(items: list[Item]) -> Download:
    download = Download("Moodle")
    learners: dict[str, Learner] = {}
    for item in items:
        found = NAME.fullmatch(item.name)
        if not found or (item.entry and not found["file"]):
            download.set_aside(item, "not understood")
            continue
        id = found["id"] or found["name"]  # The default group has no number.
        learner = learners.setdefault(id, Learner(id, found["name"], []))
        if found["plugin"] == "file":
            learner.parts.append(Part(item, found["file"] or ""))
        else:
            download.set_aside(item, "not understood", id)
    for learner in learners.values():
        if not learner.parts:
            learner.problem = "Only typed text was handed in. Upload the file itself."
    download.learners = list(learners.values())
    return download
