"""A proved sandbox, set up for one exercise."""

import importlib.util
import marshal
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from grader.exercise import Exercise
from grader.sandbox import Facts, Sandbox
from grader.sandbox.channel import Channel, Stopped
from grader.sandbox.guest import wire

TRUSTED_LIMIT_S = 10
Programs = Sequence[tuple[Mapping[str, str], Sequence[bytes]]]
"""The exercise's own code: each program's files, with its jobs."""


class Bench:
    def __init__(self, exercise: Exercise, sandbox: Sandbox, facts: Facts) -> None:
        self.exercise, self.facts = exercise, facts
        self._sandbox = sandbox
        self._variants: Channel | None = None
        probes: str | bytes = exercise.probes_text
        if facts.bytecode == importlib.util.MAGIC_NUMBER:
            probes = marshal.dumps(compile(exercise.probes, "probes.py", "exec"))
        manifest = exercise.manifest
        self._settings = {"names": [*manifest.names], "ignored_imports": [*manifest.ignored_imports]}
        script = {"script": True} if manifest.script else {}
        self._setup = wire.encode(wire.SETUP, {"probes": probes, "data": exercise.data, **self._settings, **script})

    def open(self, requests: bytes, shared: bytes = b"") -> Channel:
        """A fresh child that holds the probes, and has been sent `shared` and then `requests`.

        All learners with this seed get the same `shared`, so a sandbox may keep it for the next.
        """
        channel = Channel(self._sandbox.spawn(shared and self._setup + shared))
        channel.send(requests if shared else self._setup + requests)
        channel.resume()
        return channel

    def start_reference(self, jobs: Sequence[bytes]) -> "TrustedRun":
        """In a fresh child, as a learner's code gets."""
        return TrustedRun(self, self.open(b""), [(self.exercise.reference, jobs)])

    def run_variants(self, programs: Programs) -> list[list[bytes]]:
        """Each one's answers. No score depends on them, so one child takes all that come. Raises Stopped."""
        # With the plain reference compiled first, a child need compile only what each variant changes.
        first = [] if self._variants else [(self.exercise.reference, ())]
        self._variants = self._variants or self.open(b"")
        try:
            results = TrustedRun(self, self._variants, [*first, *programs]).finish()
        except BaseException:
            self.close()
            raise
        return [answers for _, answers in results[len(first) :]]

    def close(self) -> None:
        if self._variants:
            self._variants.close()
        self._variants = None

    def fault_in_setup(self) -> wire.Raised | None:
        """What the top level of probes.py or of a companion raises. A child that is set up with it just ends."""
        data = self.exercise.data
        modules = {name: text.decode(errors="replace") for name, text in data.items() if name.endswith(".py")}
        others = {name: content for name, content in data.items() if name not in modules}
        with closing(Channel(self._sandbox.spawn())) as channel, suppress(Stopped):
            channel.send(wire.encode(wire.SETUP, {"probes": "", "data": others, **self._settings}))
            channel.resume()
            for name, text in (modules | {"probes.py": self.exercise.probes_text}).items():
                channel.send(trusted_load({name: text} | modules))
                if isinstance(said := wire.decode(channel.reply(wire.TRUSTED_LOAD, TRUSTED_LIMIT_S)), wire.Raised):
                    return said
        return None


def trusted_load(files: Mapping[str, str]) -> bytes:
    return wire.encode(wire.TRUSTED_LOAD, [[name, text, []] for name, text in files.items()])


class TrustedRun:
    """Programs that take turns in a child which no learner's code shares."""

    def __init__(self, bench: Bench, channel: Channel, programs: Programs) -> None:
        self.bench, self._channel, self._programs = bench, channel, programs
        self._limit_s = max(TRUSTED_LIMIT_S, bench.exercise.manifest.limits.check_s)
        self.close = channel.close
        self.loaded = self.answered = 0
        channel.send(b"".join(trusted_load(files) + wire.jobs(jobs) for files, jobs in programs))

    def finish(self) -> list[tuple[object, list[bytes]]]:
        """For each program, what its load gave and its answers. Raises Stopped."""
        self._channel.resume()
        return [(self._load(), [self._answer() for _ in jobs]) for _, jobs in self._programs]

    def _load(self) -> object:
        said = wire.decode(self._channel.reply(wire.TRUSTED_LOAD, self._limit_s))
        self.loaded += 1
        return said

    def _answer(self) -> bytes:
        answer = self._channel.reply(wire.JOB, self._limit_s)
        self.answered += 1
        return answer
