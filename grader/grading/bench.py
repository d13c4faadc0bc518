"""A proved sandbox, set up for one exercise."""

import importlib.util
import marshal
from collections.abc import Mapping, Sequence
from contextlib import closing

from grader.exercise import Exercise
from grader.sandbox import Facts, Sandbox
from grader.sandbox.channel import Channel
from grader.sandbox.guest import wire

TRUSTED_LIMIT_S = 10


class Bench:
    def __init__(self, exercise: Exercise, sandbox: Sandbox, facts: Facts) -> None:
        self.exercise, self.facts = exercise, facts
        self._sandbox = sandbox
        probes: str | bytes = exercise.probes_text
        if facts.bytecode == importlib.util.MAGIC_NUMBER:
            probes = marshal.dumps(compile(exercise.probes, "probes.py", "exec"))
        self._setup = wire.encode(
            wire.SETUP,
            {
                "probes": probes,
                "names": list(exercise.manifest.names),
                "ignored_imports": list(exercise.manifest.ignored_imports),
                "data": exercise.data,
            },
        )

    def open(self, requests: bytes) -> Channel:
        """A fresh child that holds the probes, and has been sent these requests."""
        channel = Channel(self._sandbox.spawn())
        channel.send(self._setup + requests)
        channel.resume()
        return channel

    def start_trusted(self, programs: Sequence[tuple[Mapping[str, str], Sequence[bytes]]]) -> "TrustedRun":
        """Start the exercise's own programs, each with its jobs, in one child that no learner's code shares."""
        requests = [
            wire.encode(wire.TRUSTED_LOAD, [[name, text, []] for name, text in files.items()]) + b"".join(jobs)
            for files, jobs in programs
        ]
        return TrustedRun(self.open(b"".join(requests)), [len(jobs) for _, jobs in programs])


class TrustedRun:
    def __init__(self, channel: Channel, job_counts: list[int]) -> None:
        self._channel, self._job_counts = channel, job_counts
        self.close = channel.close
        self.answered = 0

    def finish(self) -> list[tuple[object, list[bytes]]]:
        """For each program, what its load gave and its answers. Raises Stopped."""
        with closing(self._channel):
            return [
                (
                    wire.decode(self._channel.reply(wire.TRUSTED_LOAD, TRUSTED_LIMIT_S)),
                    [self._answer() for _ in range(count)],
                )
                for count in self._job_counts
            ]

    def _answer(self) -> bytes:
        answer = self._channel.reply(wire.JOB, TRUSTED_LIMIT_S)
        self.answered += 1
        return answer
