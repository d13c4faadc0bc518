"""Ask a throwaway child where the fault is. `sandbox/guest/locate.py` is the other half.

The child is the one that answered the visible checks, or a fresh one. It is given expected values only now that
the score is final, and all that is taken from it afterwards is positions.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from grader.diagnosis.outline import Outline, Place
from grader.grading.judging import Verdict
from grader.grading.key import Task
from grader.grading.run import Run
from grader.sandbox.channel import Stopped
from grader.sandbox.guest import wire
from grader.submission import Submission

MOST_SEARCHES, MOST_ANNOUNCEMENTS = 6, 3000
SEARCH_S, WATCH_S, TOTAL_S = 1.0, 0.2, 1.5
"""The search is bounded by count. These stop only code that hangs, or is very slow."""


class Found(NamedTuple):
    place: Place | None = None
    healed: frozenset[Task] | None = None
    """The checks that pass once that line is edited. None if no edit was found."""


class Locator:
    def __init__(self, run: Run, submission: Submission) -> None:
        self._run, self._searches, self._left_s = run, 0, TOTAL_S
        self.outline = Outline(submission, self._ask(wire.OUTLINE, None, SEARCH_S)[1])

    def find(
        self,
        about: str,
        cleared: Sequence[str],
        own: Sequence[Verdict],
        kept: Sequence[Task],
        others: Sequence[Task],
        aims: dict[Task, Verdict],
        explained: bool,
    ) -> Found:
        """Look for an edit that mends `own`, or at least the first of them, and breaks none of `kept`.

        `aims` replaces the key where a second mistake, left as it is, will still show.
        If a known mistake has `explained` every failure, a plain trace will do without an edit.
        """
        self._searches += 1
        root = own[0]
        if self._searches > MOST_SEARCHES or (root.task.check.judge and not root.stop):
            return Found()
        if root.stop:
            return Found(self._ask(wire.WATCH, root.task.job.decode(), WATCH_S)[0])
        groups = {"own": [verdict.task for verdict in own], "kept": kept, "others": others}
        groups = {name: [task for task in tasks if not task.check.judge] for name, tasks in groups.items()}
        request = {name: [_goal(task, aims.get(task)) for task in tasks] for name, tasks in groups.items()}
        place, healed = self._ask(
            wire.FIND,
            {**request, "about": about, "cleared": list(cleared), "case": root.smallest, "explained": explained},
            SEARCH_S,
        )
        if place and isinstance(healed, list):
            tasks = [*groups["own"], *groups["others"]]
            return Found(place, frozenset(task for task, passes in zip(tasks, healed, strict=False) if passes))
        return Found(place)

    def _ask(self, letter: bytes, request: object, limit_s: float) -> tuple[Place | None, object]:
        """The last place that the child announced, and its reply if it gave one."""
        if self._left_s <= 0 or not (channel := self._run.live_channel()):
            return None, None
        place, reply, before_s = None, None, channel.used_s
        channel.send(wire.encode(letter, request))
        try:
            for _ in range(MOST_ANNOUNCEMENTS):
                said = channel.read(min(limit_s, self._left_s) - (channel.used_s - before_s))
                match said[:1], wire.decode(said[1:]):
                    case wire.AT, [str(file), int(line)]:
                        place = Place(file, line) if line else None
                    case kind, reply if kind == letter:
                        return place, reply
                    case _:
                        break
        except (Stopped, wire.WireError):
            pass
        finally:
            self._left_s -= channel.used_s - before_s
        self._run.close()
        return place, None


@lru_cache(1024)
def _goal(task: Task, aim: Verdict | None) -> list[object]:
    expected = wire.dump(wire.freeze(aim.seen if aim else task.expected))
    return [task.job.decode(), expected, task.rule.tolerance, task.rule.tuples_are_lists, list(task.rule.ignore)]
