"""From failed checks to their root causes: one for each bug, with the checks that it broke folded beneath it.

Checks are taken in the rubric's order. A failure belongs to an earlier cause if that cause's repair mends it, or if
it is the same exception. If it merely depends on an earlier failure, it needs evidence of its own to stand apart.
"""

import re
from collections.abc import Sequence

from grader.diagnosis import beginners
from grader.diagnosis.cause import Cause
from grader.diagnosis.locating import Found, Locator
from grader.diagnosis.naming import Blend, Namer, Variant, home_of
from grader.diagnosis.outline import Place
from grader.exercise import Exercise
from grader.exercise.authoring import Check
from grader.exercise.loading import DEFINES, LOADS
from grader.grading.judging import Verdict
from grader.grading.key import Task
from grader.grading.run import Fault, Run
from grader.sandbox.guest.wire import Raised

_STOPS = {
    "timeout": ("does not finish.", "Look for a loop whose condition never changes, or for a wait."),
    "memory": ("runs out of memory.", "Look for an array or a list that is far larger than its input."),
    "crash": ("stops Python.", "A function should return or raise, and not end the program."),
}
_READ_THE_ERROR = "Run the example, and print each value that the failing line uses. Which is not what you meant?"
_FOLLOW_THE_VALUES = (
    "Run the example, and print each value as it is computed. Which is the first that you did not expect?"
)


class Inquiry:
    def __init__(self, exercise: Exercise, verdicts: dict[Check, Verdict], namer: Namer, locator: Locator) -> None:
        """`verdicts` are those of the visible checks that carry points."""
        self._exercise, self._verdicts, self._namer, self._locator = exercise, verdicts, namer, locator
        self._outline = locator.outline
        self._open = {check: verdict for check, verdict in verdicts.items() if not verdict.passed}
        self._cause_of: dict[Check, Cause] = {}
        self._causes: list[Cause] = []
        self._known: Blend = ()
        self._standing: Blend = ()
        """The known mistakes that the child has not repaired."""

    def causes(self, run: Run, missing: list[str], unearned: list[Check]) -> list[Cause]:
        demos = self._loading(run, missing)
        tried: set[str | None] = set()
        while self._open:
            check, verdict = next(iter(self._open.items()))
            upstream = [self._cause_of[other] for other in self._cause_of if other in check.depends_on]
            sibling = next((c for c in self._causes if c.verdict and _alike(c.verdict.task.check, check)), None)
            if not upstream and not sibling:
                self._inquire(verdict, needs_evidence=False)
            elif check.about not in tried and self._can_see_past([*upstream, *filter(None, [sibling])], verdict):
                tried.add(check.about)
                self._inquire(verdict, needs_evidence=bool(sibling) or not all(c.settled for c in upstream))
            if check in self._open:
                self._fold(sibling or upstream[0], [check])
        for check in unearned:
            causes = [self._cause_of[other] for other in self._cause_of if other in check.depends_on]
            if causes:
                causes[-1].checks.append(check.id)
        return self._with_demos(demos)

    def _fold(self, cause: Cause, checks: list[Check]) -> None:
        for check in checks:
            if self._open.pop(check, None):
                self._cause_of[check] = cause
                cause.checks.append(check.id)

    def _raising(self, words: str) -> list[Check]:
        return [
            check
            for check, verdict in self._open.items()
            if isinstance(verdict.got, Raised) and re.search(words, verdict.got.message)
        ]

    # Loading.

    def _loading(self, run: Run, missing: list[str]) -> list[tuple[Fault, Cause]]:
        """Adds the causes that took definitions away. Returns the failed demos, which took nothing."""
        demos = []
        wanted, unexplained = self._exercise.manifest.names, list(missing)
        for fault in run.faults.values():
            cause = beginners.of_fault(self._exercise, fault, self._outline)
            words = set(re.findall(r"\w+", self._outline.text_at(Place(fault.file, fault.line)) or ""))
            spans = [e for e in self._outline.entries if e.file == fault.file and e.line <= fault.line <= e.last_line]
            lost = {entry.name for entry in spans} | (words if cause.mistake != "demo_fails" else set())
            if (
                cause.mistake == "syntax_error"
                or run.kinds is None
                or "import *" in (self._outline.text_at(cause.place) or "")
            ):
                lost.update(unexplained)
            lost.update(name for name in unexplained if self._fell_with(fault, name, run))
            names = "|".join(map(re.escape, lost))
            broken = self._raising(rf"(name|has no attribute) '({names})'|^({names}) is not avail") if lost else []
            if wanted:
                took_all = len(unexplained) == len(wanted) and lost >= set(unexplained)
            else:
                took_all = cause.mistake == "syntax_error" and self._open == self._verdicts
            if run.kinds is None or took_all:
                broken = list(self._open)
            if broken or not lost.isdisjoint(unexplained):
                cause.checks += [LOADS] * (not self._causes) + [DEFINES] * (unexplained == missing != [])
                unexplained = [name for name in unexplained if name not in lost]
                self._causes.append(cause)
                self._fold(cause, broken)
            else:
                demos.append((fault, cause))
        absent = [
            beginners.of_missing_name(name, (run.kinds or {}).get(name), wanted, self._outline) for name in unexplained
        ]
        if len(absent) == len(wanted) > 1 and all(cause.mistake == "missing_name" for cause in absent):
            hint = "Is this the right file, and is it saved? The handout lists what to define."
            title, message = "The file defines none of what is asked for.", f"It has no {', '.join(wanted)}."
            self._causes.append(
                Cause("nothing_defined", title, hint, message, checks=[DEFINES, *[LOADS] * (not demos)])
            )
            self._fold(self._causes[-1], list(self._open))
            return demos
        for name, cause in zip(unexplained, absent, strict=True):
            cause.checks += [DEFINES] * (not any(DEFINES in other.checks for other in self._causes))
            self._causes.append(cause)
            about_it = [check for check in self._open if (check.about or "").partition(".")[0] == name]
            self._fold(cause, about_it + self._raising(rf"(name|module '\w+' has no attribute) '{name}'"))
        return demos

    def _fell_with(self, fault: Fault, name: str, run: Run) -> bool:
        """A later statement would have defined it, and is not blamed itself: it needed what this one did not set."""
        entry = self._outline.last(name, "def", "class", "name")
        if not entry or name in (run.kinds or {}) or entry.file != fault.file or entry.line < fault.line:
            return False
        return not any(file == entry.file and entry.line <= line <= entry.last_line for file, line in run.faults)

    def _with_demos(self, demos: list[tuple[Fault, Cause]]) -> list[Cause]:
        """A demo that trips over a diagnosed bug is one more of its effects. Other demos come last."""
        alone: list[Cause] = []
        for fault, demo in demos:
            cause = next((cause for cause in self._causes if self._explains(cause, fault)), None)
            if not any(LOADS in other.checks for other in [*self._causes, *alone]):
                (cause or demo).checks.append(LOADS)
            if not cause:
                alone.append(demo)
                if any(other.verdict for other in self._causes) and demo.mistake == "demo_fails":
                    demo.hint = f"Fix the above first: this may be only its effect. {demo.hint}"
        return [*self._causes, *alone]

    def _explains(self, cause: Cause, fault: Fault) -> bool:
        raised = fault.cause
        if not isinstance(raised, Raised):
            return False
        seen = [self._verdicts[check].got for check, its in self._cause_of.items() if its is cause]
        if any(isinstance(other, Raised) and _same_error(raised, other) for other in seen):
            return True
        if missing := re.match(r"name '(\w+)'", raised.message):
            return missing[1] in cause.title.split()
        return raised.kinds[0] == "AssertionError" and len(cause.checks) > 1

    # Functions.

    def _can_see_past(self, earlier: list[Cause], verdict: Verdict) -> bool:
        """Only if each earlier cause can be undone in the learner's code, or made in the reference."""
        known = {variant.mistake for variant in self._known}
        return not verdict.stop and all(cause.repaired or cause.mistake in known for cause in earlier)

    def _inquire(self, root: Verdict, needs_evidence: bool) -> None:
        check, raised = root.task.check, root.got
        slip = beginners.of_exception(self._exercise, raised, self._outline) if isinstance(raised, Raised) else None
        if slip:
            slip.verdict = root
            self._add(slip, Found(slip.place))
            return
        # A check that depends on another failure of this function shows that failure's knock-on effects.
        failing = {
            other for other, verdict in self._verdicts.items() if other.about == check.about and not verdict.passed
        }
        evidence = [
            verdict
            for other, verdict in self._verdicts.items()
            if other is check or (other.about == check.about and failing.isdisjoint(other.depends_on))
        ]
        if not failing.isdisjoint(check.depends_on):
            return
        blend = self._namer.name(check.about, evidence, self._known) if not root.stop else ()
        own = [root, *(v for v in evidence if v is not root and v.task.check in self._open and not v.stop)]
        # If the earlier mistakes alone fail this check too, a fit may be only their effect in another style.
        needs_repair = needs_evidence and bool(blend) and self._namer.fails(self._known, root.task)
        for at, variant in enumerate(blend):
            self._named(variant, own, blend[at + 1 :], needs_repair)
        # Beside a mistake that is still there, an edit may only be making up for that one.
        if not blend and not (needs_evidence and self._standing):
            found = self._find(check.about or "", own, {})
            cause = self._unnamed(root, found)
            cause.verdict = root
            if self._exercise.manifest.script and isinstance(raised, Raised) and raised.line:
                # A script is not traced, so its traceback is all that there is to go by.
                cause.place = Place(raised.file, raised.line)
            places = [other.place for other in self._causes]
            if (found.healed and found.place not in places) or not needs_evidence:
                self._add(cause, found if found.healed or not cause.place else Found(cause.place))
            elif found.healed:
                self._fold(self._causes[places.index(found.place)], [task.check for task in found.healed])

    def _unnamed(self, root: Verdict, found: Found) -> Cause:
        """Its title names the function that the evidence points to, which may not be the one under test."""
        raised, outline = root.got, self._outline
        culprit = found.place and outline.function_at(found.place)
        if not isinstance(raised, Raised):
            return _described(root, culprit if found.healed else None)
        slip = beginners.bad_signature(raised, outline) or beginners.unset_attribute(raised, outline)
        raiser = outline.function_at(Place(raised.file, raised.line))
        return slip or _described(root, culprit if culprit == raiser else None)

    def _named(self, variant: Variant, own: list[Verdict], later: Blend, needs_repair: bool) -> None:
        """`later` are mistakes in the same function that get diagnoses of their own."""
        mistake, rest = self._exercise.mistakes[variant.mistake], self._standing + later
        tasks = [verdict.task for verdict in own]
        self._namer.run([(variant,), *[rest] * bool(rest)], tasks)
        its = [verdict for verdict in own if not self._namer.verdict((variant,), verdict.task).passed] or own
        aims = {task: self._namer.verdict(rest, task) for task in tasks if rest}
        home = home_of(self._exercise, variant)
        cause = Cause(variant.mistake, mistake.title, mistake.hint, function=home, verdict=its[0])
        # A check that fails just as it does under the known mistakes needs no repair to explain it.
        effects = (
            [] if later or needs_repair else self._namer.effects((*self._known, variant), list(self._open.values()))
        )
        found = self._find(home or "", its, aims, effects)
        if needs_repair and not found.healed:
            return
        if not found.place and isinstance(its[0].got, Raised):
            found = Found((beginners.bad_signature(its[0].got, self._outline) or cause).place)
        self._add(cause, found._replace(healed=found.healed and found.healed - {t for t in aims if not aims[t].passed}))
        cause.repaired = found.healed is not None
        self._fold(cause, [verdict.task.check for verdict in [*its, *effects]])
        self._known += (variant,)
        self._standing += (variant,) * (not cause.repaired)

    def _find(
        self, about: str, own: list[Verdict], aims: dict[Task, Verdict], effects: Sequence[Verdict] = ()
    ) -> Found:
        root = own[0].task.check
        passing = [check for check, verdict in self._verdicts.items() if verdict.passed]
        unsure = {check.about for check in self._open if check is root or check in root.depends_on} | {
            root.about,
            about,
        }
        sound = [check for check in passing if check.about not in unsure]
        tested = {check.about for check in sound if check in root.depends_on or root not in check.depends_on}
        cleared = sorted(name for name in tested | {root.about} if name and name != about)
        kept = [self._verdicts[check].task for check in passing if check.about in (about, root.about)]
        others = [
            verdict.task for verdict in self._open.values() if verdict not in [*own, *effects] and not verdict.stop
        ]
        return self._locator.find(about, cleared, own, kept, others, aims, explained=bool(effects) and not others)

    def _add(self, cause: Cause, found: Found) -> None:
        assert cause.verdict
        root, raised = cause.verdict.task.check, cause.verdict.got
        cause.place, cause.repaired = found.place, found.healed is not None
        cause.function = cause.function or root.about
        self._causes.append(cause)
        broken = [root, *(check for check in self._open if self._open[check].task in (found.healed or ()))]
        if isinstance(raised, Raised):
            broken += [c for c, v in self._open.items() if isinstance(v.got, Raised) and _same_error(raised, v.got)]
        self._fold(cause, broken)
        left = [check for check in self._open if _alike(check, root) and root not in check.depends_on]
        cause.settled = cause.repaired and not left


def _alike(one: Check, other: Check) -> bool:
    """They test the same function. Where the author has not said which, the probe stands for it."""
    return one.about == other.about and (one.about is not None or one.probe == other.probe)


def _same_error(one: Raised, other: Raised) -> bool:
    if one.kinds[0] != other.kinds[0]:
        return False
    if one.kinds[0] in ("NameError", "AttributeError") or not one.line:
        return one.message == other.message
    return (one.file, one.line) == (other.file, other.line)


def _described(verdict: Verdict, culprit: str | None) -> Cause:
    """For a failure that fits no known mistake."""
    check = verdict.task.check
    subject = (check.about and culprit) or check.about or "Your code"
    if verdict.stop:
        what, hint = _STOPS.get(verdict.stop.status, (f"{verdict.stop.reason}.", ""))
        return Cause(None, f"{subject} {what}", hint)
    if isinstance(verdict.got, Raised):
        hint = check.hint or beginners.error_hint(verdict.got) or _READ_THE_ERROR
        # With no line of the learner's in it, the error came from what the probe did with the result.
        doer = subject if verdict.got.line or not check.about else f"Using {subject}"
        return Cause(None, f"{doer} raises {verdict.got.kinds[0]}.", hint)
    owner, _, name = subject.rpartition(".")
    title = (
        f"A new {owner} is not set up as it should be." if name == "__init__" else f"{subject} gives a wrong result."
    )
    return Cause(None, title, check.hint or (_FOLLOW_THE_VALUES if check.about else ""))
