"""The wording that several outputs share, as plain text. Each output escapes it in its own way."""

from grader.report import CheckResult, CheckStatus, Diagnosis, Finding, Report

OUTCOMES: dict[CheckStatus, str] = {
    "passed": "passed",
    "failed": "failed",
    "error": "raised an error",
    "timeout": "ran out of time",
    "memory": "ran out of memory",
    "crash": "crashed",
    "skipped": "not run",
}


def number(value: float) -> str:
    return f"{value:.10g}"


def counted(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if amount == 1 else 's'}"


def verdict(report: Report) -> str:
    if report.status == "rejected":
        return "Not graded"
    if report.status == "grader_error":
        return "Not graded: the grader failed"
    return "Passed" if report.passed else "Not passed yet"


def headline(report: Report) -> str:
    if report.score is None:
        return verdict(report)
    return f"{number(report.score)} / {number(report.max_score)}: {verdict(report).lower()}"


def change(now: float, before: float) -> str:
    return f"{round(now - before, 6):+g}" if now != before else ""


def since_base(report: Report, base: Report | None) -> str:
    if report.score is None or base is None or base.score is None:
        return ""
    return f"Change from the base: {change(report.score, base.score) or 'none'} (it had {number(base.score)})."


def explain(finding: Finding) -> str:
    """What was seen, the arithmetic and the hint, a paragraph each."""
    worked = finding.worked if isinstance(finding, Diagnosis) else None
    return paragraphs(finding.message, worked and f"By hand: {worked}", finding.hint and f"Hint: {finding.hint}")


def failure(check: CheckResult) -> str:
    """Why a check did not pass, with its smallest failing case."""
    if check.status == "passed":
        return ""
    message = check.message or f"{OUTCOMES[check.status].capitalize()}."
    seen = f"Expected: {check.expected}\nGot: {check.got}" if check.expected and check.got else ""
    return paragraphs(message, check.call, seen)


def overview(report: Report) -> str:
    """All but the rubric, for platforms that show one block of text above their own list of tests."""
    parts: list[str | None] = [headline(report), report.message, *report.notes]
    for order, diagnosis in enumerate(report.diagnoses, 1):
        parts += [f"{order}. {diagnosis.title}\n{report.place(diagnosis)}", explain(diagnosis)]
        parts.append(diagnosis.example and f"Run it yourself:\n{diagnosis.example}")
    for advice in report.advice:
        parts += [f"Advice, which costs no points: {advice.title}\n{report.place(advice)}", explain(advice)]
    return paragraphs(*parts)


def check_names(report: Report) -> list[str]:
    """Each check's title, after its group's."""
    groups = {group.id: f"{group.title}: " for group in report.groups}
    return [groups.get(check.group, "") + check.title for check in report.checks]


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(text.rstrip() for text in texts if text)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
