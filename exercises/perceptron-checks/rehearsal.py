"""Run a script as `python SCRIPT` would, against an nn.py that is watched and may be broken on purpose.

Each run gets a new `nn` module, from the nn.py beside this file. A fault shows only in what its neurons compute.
"""

import contextlib
import io
import re
import sys
import types
from pathlib import Path

import numpy as np

ROWS = [(0, 0), (0, 1), (1, 0), (1, 1)]
GATES = {"AND": [0, 0, 0, 1], "OR": [0, 1, 1, 1], "XOR": [0, 1, 1, 0]}
# For each way in which a gate is made to come out wrong, the weights and the bias that do it.
LINES = {
    "0000": (0.25, 0.25, -0.75),
    "0011": (0.5, 0.125, -0.25),
    "0101": (0.125, 0.5, -0.25),
    "1111": (0.25, 0.25, 0.125),
    "0010": (0.5, -0.5, -0.25),
    "1110": (-0.25, -0.25, 0.375),
}
# No line gives these, so the neuron's scores are altered. It shows a line that gets the same row wrong, among others,
# so that a script that works from the weights sees a fault too.
NO_LINE = {"1001": "1111", "0110": "0000"}
# A hidden layer may make rows 01 and 10 one point. To get just one of them wrong, it reads that row as 00.
MISREAD = {"0010": (0, 1), "0100": (1, 0)}
MOST_IDLE_UPDATES = 50_000

_NN = compile(Path(__file__).with_name("nn.py").read_text(encoding="utf-8"), "nn.py", "exec")
_NUMBER = re.compile(r"(?:([-−–])( *))?(\d+\.?\d*(?:e[-+]?\d+)?)")


class Endless(BaseException):
    """The script goes on training a neuron that will never be right."""


class Screen(io.BytesIO):
    def close(self):
        """Stay open, also when a wrapper that the script made is collected."""


# One for all runs: a logger that the script sets up in the first run writes to it in the others too.
_SCREEN = Screen()


class Lesson:
    """One neuron's updates towards one truth table."""

    def __init__(self, neuron):
        self.neuron = neuron
        self.start = self.learned = self.shown = parameters(neuron)
        self.targets = {}
        self.idle = 0
        self.settled_at = _SCREEN.tell()
        """How much had been printed when the parameters last changed."""

    def has_learned(self, gate):
        table = dict(zip(ROWS, GATES[gate], strict=True))
        return self.targets.items() <= table.items() and classes(self.learned, ROWS) == GATES[gate]


def parameters(neuron):
    return (*np.ravel(neuron.w).tolist(), float(neuron.b))


def classes(line, rows):
    *w, b = line
    return [int(sum(v * x for v, x in zip(w, row, strict=True)) + b >= 0) for row in rows if len(row) == len(w)]


def flipped(z, x, rows):
    """The scores z of the inputs x, with those of these rows moved to the other class."""
    is_wrong = (np.asarray(x)[..., None, :] == rows).all(axis=-1).any(axis=-1)
    return np.where(is_wrong, np.where(z >= 0, -0.5, 0.5), z)[()]


def differing(rows, gives, due):
    return [row for row, got, right in zip(rows, gives, due, strict=True) if int(got) != int(right)]


def printed(start=0):
    return _SCREEN.getvalue()[start:].decode(errors="replace")


def numbers_in(text):
    """A dash that stands apart may be a minus, as in an equation, or only a dash."""
    for dash, gap, digits in set(_NUMBER.findall(text)):
        if dash:
            yield -float(digits)
        if gap or not dash:
            yield float(digits)


def was_printed(lesson):
    """One decimal is enough."""
    numbers = list(numbers_in(printed(lesson.settled_at)))
    return all(any(abs(number - value) < 0.0501 for number in numbers) for value in lesson.learned)


def watched_nn(gate, gives, lessons, networks):
    """An nn module that fills `lessons` and `networks`. With `gives`, that is what it makes of `gate`."""
    nn = types.ModuleType("nn")
    exec(_NN, vars(nn))
    real_update, real_linear, real_layer = nn.Neuron.perceptron_update, nn.Neuron.linear, nn.Layer.__init__
    layers, latest, updating, used = [], {}, [], set()
    misread = MISREAD.get(gives) if gate == "XOR" else None

    def put(neuron, line):
        neuron.w, neuron.b = np.array(line[:-1]), line[-1]

    def perceptron_update(self, x, target, lr=0.2):
        row, lesson = tuple(np.ravel(x).tolist()), latest.get(id(self))
        if not lesson or lesson.targets.get(row, target) != target or lesson.shown != parameters(self):
            lessons.append(lesson := Lesson(self))
            latest[id(self)] = lesson
        if lesson.shown != lesson.learned:
            put(self, lesson.learned)
        updating.append(self)
        try:
            error = real_update(self, x, target, lr)
        finally:
            updating.pop()
        lesson.targets[row] = int(target)
        lesson.learned = lesson.shown = parameters(self)
        if error:
            lesson.settled_at = _SCREEN.tell()
        if gives and gate != "XOR" and lesson.has_learned(gate):
            lesson.shown = LINES[NO_LINE.get(gives, gives)]
            put(self, lesson.shown)
            lesson.idle += 1
            if lesson.idle > MOST_IDLE_UPDATES:
                raise Endless
        return error

    def linear(self, x):
        z = real_linear(self, x)
        if updating:
            return z
        used.add(self)
        if gate != "XOR" and gives in NO_LINE and id(self) in latest and parameters(self) == LINES[NO_LINE[gives]]:
            return flipped(z, x, differing(ROWS, gives, NO_LINE[gives]))
        if misread and len(self.w) == 2 and any(self in layer.neurons for layer in layers if len(layer.neurons) > 1):
            z = np.where(np.all(np.asarray(x) == misread, axis=-1), self.b, z)[()]
        for layer in layers:
            if not used.issuperset(layer.neurons):
                continue
            columns = [classes(parameters(neuron), ROWS) for neuron in layer.neurons]
            features = list(zip(*columns, strict=False))
            if self in layer.neurons or classes(parameters(self), features) != GATES["XOR"]:
                continue
            # This is the output neuron of a network that computes XOR.
            networks[id(self), id(layer)] = [self, *layer.neurons]
            if gives and gate == "XOR" and not misread:
                return flipped(z, x, differing(features, gives, GATES["XOR"]))
        return z

    def __init__(self, neurons):
        real_layer(self, neurons)
        layers.append(self)

    nn.Neuron.perceptron_update, nn.Neuron.linear, nn.Layer.__init__ = perceptron_update, linear, __init__
    return nn


def run(script, nn):
    """How it ended ("passes", "fails", "never ends" or "stops at a plot"), and what it said about that."""
    main = types.ModuleType("__main__")
    main.__file__ = script
    code = compile(Path(script).read_text(encoding="utf-8"), script, "exec", dont_inherit=True)
    ending, error, message = "passes", None, ""
    try:
        with as_a_program(main, nn):
            exec(code, vars(main))
    except Endless:
        ending = "never ends"
    except SystemExit as leaving:
        if leaving.code:
            ending, message = "fails", leaving.code if isinstance(leaving.code, str) else printed()[-200:]
    except MemoryError:
        raise
    except Exception as raised:
        is_plot = isinstance(raised, ImportError) and "not available while grading" in str(raised)
        ending, error, message = "stops at a plot" if is_plot else "fails", raised, str(raised)[:200]
    return types.SimpleNamespace(ending=ending, error=error, message=message.strip())


@contextlib.contextmanager
def as_a_program(main, nn):
    """With its own modules and arguments, a blank screen, and someone who presses Enter when asked."""
    modules, before = dict(sys.modules), (sys.argv, sys.stdin, sys.stdout, sys.stderr)
    sys.modules.update(nn=nn, __main__=main)
    sys.argv, sys.stdin = [main.__file__], io.StringIO("\n" * 100)
    sys.stdout, sys.stderr = (io.TextIOWrapper(_SCREEN, "utf-8", "replace", write_through=True) for _ in range(2))
    _SCREEN.seek(0)
    _SCREEN.truncate()
    try:
        yield
    finally:
        with contextlib.suppress(AttributeError, ValueError):
            sys.stdout.flush()
        sys.argv, sys.stdin, sys.stdout, sys.stderr = before
        # The script's own modules have imported this nn, so the next run needs new ones.
        for name in sys.modules.keys() - modules.keys():
            file = getattr(sys.modules[name], "__file__", None)
            if name == "nn" or (file and not Path(file).is_absolute()):
                del sys.modules[name]
        sys.modules.update(modules)


def with_right_nn(script):
    """What the script did. An exception that ends it is raised again, unless it is a plot's, after all the work."""
    lessons, networks = [], {}
    result = run(script, watched_nn(None, None, lessons, networks))
    learned = [any(lesson.has_learned(gate) for lesson in lessons) for gate in ("AND", "OR")]
    if result.ending == "stops at a plot" and all(learned) and networks:
        return "passes"
    if result.error:
        raise result.error
    if result.ending == "passes" and not lessons and not networks:
        return "trains nothing, and runs no network"
    return result.ending


def work_done(script):
    """The gates that it trained, and the networks that it ran, whether or not it then passed."""
    lessons, networks = [], {}
    run(script, watched_nn(None, None, lessons, networks))
    neurons = list({id(lesson.neuron): None for lesson in lessons})
    done = {
        gate: [
            {
                "neuron": neurons.index(id(lesson.neuron)),
                "first w": [round(weight, 6) for weight in lesson.start[:-1]],
                "last w": [round(weight, 6) for weight in lesson.learned[:-1]],
                "printed": was_printed(lesson),
            }
            for lesson in [lesson for lesson in lessons if lesson.has_learned(gate)][:20]
        ]
        for gate in ("AND", "OR")
    }
    trained = [sum(id(neuron) in neurons for neuron in members) for members in networks.values()]
    return done | {"trained neurons in each XOR network": sorted(trained)[:20]}


def with_broken_nn(script, gate, gives):
    """How the script ends if nn.py makes `gate` give these four predictions. With None, nothing is broken."""
    result = run(script, watched_nn(gate, gives, [], {}))
    return {"ending": result.ending, "message": result.message}
