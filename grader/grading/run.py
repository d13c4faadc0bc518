"""Run a submission: load its files and put each job to it, replacing a child that crashes or runs out of time."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.grading.bench import Bench
from grader.grading.key import Task
from grader.sandbox.channel import Channel, Stopped, garbled
from grader.sandbox.guest import wire
from grader.submission import Submission

SHORT_S = 0.05
"""The limit for a check that uses a function which has already run out of time, for each second of the usual one."""
LEAST_S = 0.05
"""What is kept back for each check still to come."""
LATE_STATEMENT_S = 0.25
"""The limit for a statement once demos have used up the time for loading."""
PATIENT_LOADS, MOST_LOADS = 6, 12
"""After the first number of children have died loading, demos are left out. After the second, so is the rest."""
MOST_FAULTS, MOST_ANNOUNCEMENTS = 10, 500_000


class Fault(NamedTuple):
    """A top-level statement that failed."""

    file: str
    line: int
    cause: wire.Raised | Stopped


class Run:
    def __init__(self, bench: Bench, submission: Submission) -> None:
        self.answers: dict[bytes, bytes | Stopped] = {}
        """By job."""
        self.faults: dict[tuple[str, int], Fault] = {}
        self.kinds: dict[str, str] | None = None
        """What sort of thing each required name is. None until a load has finished, which fixes `faults` too."""
        self.printed = ""
        self.channel: Channel | None = None
        """The child that took the last job, if it is still alive."""
        self._bench, self._limits = bench, bench.exercise.manifest.limits
        self._files = [
            [file.name, file.text, [first for _, first in file.cells]]
            for file in submission.files
            if file.name not in bench.exercise.data
        ]
        self._skip: set[tuple[str, int]] = set()
        self._only_needed = False
        self._failed_loads = 0
        self._closed_s = 0.0
        self._hung: list[Task] = []
        self._waiting: dict[bytes, Task] = {}

    @property
    def left_s(self) -> float:
        return self._limits.total_s - self._closed_s - (self.channel.used_s if self.channel else 0)

    def start(self, tasks: Sequence[Task]) -> None:
        """The visible checks, in a fresh child. It works while the host does something else."""
        self._waiting = {task.job: task for task in tasks}
        self.channel = self._bench.open(self._load_request() + wire.RUN_PLAN, shared=wire.plan(self._waiting))

    def finish(self) -> None:
        while channel := self._loaded():
            for job, task in list(self._waiting.items()):
                limit_s = 0 if channel.has_line else self._limit_s(task)
                del self._waiting[job]
                try:
                    self.answers[job] = channel.reply(wire.JOB, limit_s)
                except Stopped as stop:
                    self.answers[job] = stop
                    self._hung += [task] * (stop.status == "timeout")
                    self.close()
                    break
            if not self._waiting:
                return
        reason = (
            "was not run, as the time was used up" if self.left_s <= 0 else "was not run, as the file does not load"
        )
        self.answers |= dict.fromkeys(self._waiting, Stopped("skipped", reason))
        self._waiting = {}

    def answer_hidden(self, tasks: Sequence[Task]) -> None:
        """A child that has seen hidden inputs is asked nothing more, and no later child hears what it said."""
        skip = set(self._skip)
        self.close()
        # It must not answer again for a visible check that has the same cases.
        self._waiting = {task.job: task for task in tasks if task.job not in self.answers}
        self.finish()
        self.close()
        self._skip = skip

    def live_channel(self) -> Channel | None:
        """A child with the files loaded, for questions after the last job."""
        if self.channel:
            self.channel.resume()
        return self.channel or self._loaded()

    def close(self) -> None:
        if self.channel:
            self._closed_s += self.channel.used_s
            self.channel.close()
        self.channel = None

    def _load_request(self) -> bytes:
        load = {"files": self._files, "skip": list(map(list, self._skip)), "only_needed": self._only_needed}
        return wire.encode(wire.LOAD, load)

    def _limit_s(self, task: Task) -> float:
        limit_s = min(self._limits.check_s, self.left_s - LEAST_S * len(self._waiting))
        for hung in self._hung:
            if hung.check in task.check.depends_on or (hung.check.about or hung) == task.check.about:
                limit_s = min(limit_s, SHORT_S * max(1, self._limits.check_s))
        return max(limit_s, LEAST_S)

    def _loaded(self) -> Channel | None:
        while self.left_s > 0 and self._failed_loads < MOST_LOADS:
            self.channel = self.channel or self._bench.open(self._load_request() + wire.jobs(self._waiting))
            if self._follow_load(self.channel):
                return self.channel
            self.close()
            self._failed_loads += 1
            self._only_needed |= self._failed_loads >= PATIENT_LOADS
        return None

    def _follow_load(self, channel: Channel) -> bool:
        """Whether the load finished. If not, the next one leaves out the statement that stopped it."""
        file, number, line = str(self._files[0][0]), -1, 0
        try:
            for _ in range(MOST_ANNOUNCEMENTS):
                spare_s = self._limits.load_s - (self._limits.total_s - self.left_s)
                if self.left_s <= 0 or (spare_s < -1 and self.kinds is None and not self._only_needed):
                    self._only_needed = True
                    self._blame(Fault(file, 0, Stopped("timeout", "did not finish in time")))
                    return False
                # A definition that loaded once is given the same time again.
                said = channel.read(max(spare_s, LATE_STATEMENT_S) if self.kinds is None else self._limits.load_s)
                match said[:1], wire.decode(said[1:]):
                    case wire.AT, [str(at_file), int(at_number), int(at_line)]:
                        file, number, line = at_file, at_number, at_line
                    case wire.SLOW, [str(slow_file), int(slow_number)]:
                        self._skip.add((slow_file, slow_number))
                    case wire.FAULT, [str(in_file), int(on_line), wire.Raised() as raised]:
                        self._blame(Fault(in_file, on_line, raised))
                    case wire.LOAD, [dict(kinds), str(printed)]:
                        if self.kinds is None:
                            self.kinds, self.printed = kinds, printed[:4000]
                        return True
                    case _:
                        break
            stop = garbled()
        except wire.WireError:
            stop = garbled()
        except Stopped as stopped:
            stop = stopped
        self._blame(Fault(file, line, stop))
        self._skip.add((file, number))
        if number < 0:
            # It was the parsing that stopped, and it would again.
            self._failed_loads = MOST_LOADS
        return False

    def _blame(self, fault: Fault) -> None:
        if self.kinds is None and len(self.faults) < MOST_FAULTS:
            self.faults.setdefault((fault.file, fault.line), fault)
