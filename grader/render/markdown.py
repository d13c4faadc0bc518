"""GitHub-flavoured Markdown, for job summaries. Every text passes through `inline` or `block`."""

import re

from grader.render import words
from grader.report import Diagnosis, Finding, Report, printable

_TEXT_CHARACTERS = 4000
_MARKUP = re.compile(r"[\\`*\[\]<>&~|#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_OR_RULE = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+]))")
# Links, mentions, references, emoji and mathematics are found after escapes are undone, except in code.
_ACTIVE = re.compile(r"[@$]|://|www\.|#\d|:[\w+-]+:|(?:mailto|xmpp):", re.IGNORECASE)


def render(report: Report, base: Report | None = None, name: str = "") -> str:
    """With `base`, the rubric also shows what changed since that report. `name` tells submissions apart."""
    title = inline(report.title or report.exercise) + (f", {inline(name)}" if name else "")
    mark = "" if report.score is None else f"The pass mark is {words.number(report.pass_mark)}."
    standing = f"**{words.headline(report)}.** {mark} {words.since_base(report, base)}"
    parts = [f"## {title}", standing, inline(report.message)]
    parts += [f"> {inline(note)}" for note in report.notes]
    for order, diagnosis in enumerate(report.diagnoses, 1):
        parts += [f"### {order}. {inline(diagnosis.title)}", *_finding(report, diagnosis)]
    if report.score is not None:
        parts += ["### Rubric", _rubric(report, base)]
    for advice in report.advice:
        parts += [f"### Advice: {inline(advice.title)}", *_finding(report, advice)]
    if report.output:
        parts.append(_folded("What it printed as it loaded", block(report.output)))
    if report.seed is not None:
        parts.append(f"Seed {report.seed}, sandbox {report.sandbox}.")
    return words.paragraphs(*parts) + "\n"


def inline(text: str) -> str:
    """Text on one line, as text."""
    pieces = words.clip(printable(text), _TEXT_CHARACTERS).split()
    line = " ".join(_span(word) if _ACTIVE.search(word) else _MARKUP.sub(r"\\\g<0>", word) for word in pieces)
    return _LIST_OR_RULE.sub(r"\1\\", line)


def block(text: str, language: str = "text") -> str:
    text = words.clip(text, _TEXT_CHARACTERS).rstrip("\n")
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _span(word: str) -> str:
    fence = _fence(word, 1)
    return f"{fence} {word} {fence}" if "`" in word else f"`{word}`"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _finding(report: Report, finding: Finding) -> list[str]:
    place = report.place(finding)
    parts = [place and f"**Where:** {inline(place)}", inline(finding.message)]
    if isinstance(finding, Diagnosis) and finding.worked:
        parts.append(block(finding.worked))
    parts.append(finding.hint and f"**Hint:** {inline(finding.hint)}")
    if isinstance(finding, Diagnosis) and finding.example:
        parts.append(_folded("Run it yourself", block(finding.example, "python")))
    return parts


def _rubric(report: Report, base: Report | None) -> str:
    before = {group.id: group.points for group in base.groups} if base and base.score is not None else {}
    rows = [["", "Part", "Points", "Change"], [":-:", "---", "--:", "--:"]]
    for group in report.groups:
        rows.append(
            [
                "✓" if group.points == group.max_points else "✗",
                inline(group.title),
                f"{words.number(group.points)} / {words.number(group.max_points)}",
                words.change(group.points, before.get(group.id, 0)),
            ]
        )
    table = "\n".join(f"| {' | '.join(row if before else row[:-1])} |" for row in rows)
    failed = [
        f"- **{inline(check.title)}** {inline(check.message or words.OUTCOMES[check.status])}"
        for check in report.checks
        if check.status != "passed"
    ]
    summary = f"{words.counted(len(failed), 'check')} did not pass"
    return words.paragraphs(table, _folded(summary, "\n".join(failed)) if failed else None)
