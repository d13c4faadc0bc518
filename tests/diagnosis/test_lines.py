"""Slips of layout, indexing and calling, whose line only the right edit can show."""

import pytest

from tests.corpus import PLAIN, edited, submission

PREDICT, SCORE = "        return int(self.forward(x))", "        return np.dot(x, self.w) + self.b"
STORE = "        self.w = np.array(weights, dtype=float)\n        self.b = float(bias)\n"
LEARN = "        self.w = self.w + lr * miss * x\n        self.b = self.b + lr * miss\n        return miss"
COLUMNS = "        columns = [unit.forward(x) for unit in self.neurons]"
FORWARD = PLAIN[PLAIN.index("        if self.activation not in") : PLAIN.index("\n\n    def predict_one")]
CHOICE = """\
        z = self.linear(x)
        if self.activation == "step":
            return step(z)
        elif self.activation == "sigmoid":
            return sigmoid(z)
        elif self.activation == "identity":
            return z
        raise ValueError("unknown")"""

# Each has the text that it replaces, and its own, in which a comment marks the faulty line.
SLIPS = {
    "a test before an early return": (
        PREDICT,
        "        if self.linear(x) > 0:  #!\n            return 1\n        return 0",
    ),
    "a return inside an if": (LEARN, "        if miss != 0:\n" + LEARN.replace("        ", " " * 12) + "  #!"),
    "a print for a return": ("        return miss", "        print(miss)  #!"),
    "a name without quotes": (FORWARD, CHOICE.replace('"sigmoid":', "sigmoid:  #!")),
    "a function that is not called": (FORWARD, CHOICE.replace("sigmoid(z)", "sigmoid  #!")),
    "a misspelt key": ('"identity": lambda z: z}', '"identify": lambda z: z}  #!'),
    "a test on a line of its own": (
        "        if weights is None:\n            weights = rng.normal(0, 0.1, n_inputs)",
        "        weights = (\n            weights\n            if weights  #!\n"
        "            else rng.normal(0, 0.1, n_inputs)\n        )",
    ),
    "a missing argument": ("0.1, n_inputs)", "0.1)  #!"),
    "a variable for an attribute": ("self.activation = activation", "activation = activation  #!"),
    "an attribute set in one branch": (
        "            weights = rng.normal(0, 0.1, n_inputs)\n" + STORE,
        "            self.w = rng.normal(0, 0.1, n_inputs)\n        else:\n"
        + STORE.replace("        ", " " * 12).replace("(bias)", "(bias)  #!"),
    ),
    "a statement after its loop": (
        COLUMNS,
        "        columns = []\n        for unit in self.neurons:\n            y = unit.forward(x)\n"
        "        columns.append(y)  #!",
    ),
    "indices that changed places": (
        SCORE,
        "        z = np.atleast_2d(x) @ self.w[:, None] + self.b\n        if x.ndim == 1:\n            return z[0, 0]\n"
        "        return z[0, :]  #!",
    ),
}


@pytest.mark.parametrize("name", SLIPS)
def test_the_line_is_found_and_comes_with_a_hint(grader, name):
    text = edited(SLIPS[name])
    (diagnosis,) = grader.grade(submission(text), 5).diagnoses
    assert diagnosis.line == text.count("\n", 0, text.index("#!")) + 1
    assert diagnosis.hint


def test_a_constructor_that_returns_is_not_said_to_raise(grader):
    first = grader.grade(submission(edited(("        self.b = float(bias)\n", "")))).diagnoses[0]
    assert (first.title, first.function) == ("A new Neuron has no b.", "Neuron.__init__")


def test_a_function_that_never_ran_is_not_blamed(grader):
    guard = "        if len(neurons) == 2 and len(neurons[0].w) == 2:\n            raise ValueError\n"
    text = edited(("        self.neurons = list", guard + "        self.neurons = list"))
    first = grader.grade(submission(text), 5).diagnoses[0]
    assert (first.title, first.line) == (
        "Layer.__init__ raises ValueError.",
        text.count("\n", 0, text.index(guard)) + 1,
    )


def test_a_method_that_is_attached_above_its_class_has_one_diagnosis(grader):
    early = "def predict_one(self, x):\n    return int(self.forward(x))\nNeuron.predict_one = predict_one\n"
    text = early + edited(("    def predict_one(self, x):\n" + PREDICT, ""))
    (diagnosis,) = grader.grade(submission(text), 5).diagnoses
    assert (diagnosis.title, diagnosis.line) == ("Neuron is used above its definition.", 3)


def test_the_hint_says_which_of_two_definitions_counts(grader):
    (diagnosis,) = grader.grade(submission(PLAIN + "def step(z):\n    return (np.asarray(z) > 0) * 1\n")).diagnoses
    assert "step is defined more than once" in diagnosis.hint


def test_a_function_that_returns_nothing_has_one_diagnosis(grader):
    text = edited((SCORE, "        z = np.dot(x, self.w) + self.b"))
    assert [diagnosis.function for diagnosis in grader.grade(submission(text), 5).diagnoses] == ["Neuron.linear"]


@pytest.mark.parametrize(
    ("advice", "edits"),
    [
        ("weights_are_floats", [("np.array(weights, dtype=float)", "np.array(weights)")]),
        (
            "layer_follows_its_neurons",
            [
                ("list(neurons)", "list(neurons)\n        self.copies = __import__('copy').deepcopy(neurons)"),
                ("for unit in self.neurons", "for unit in self.copies"),
            ],
        ),
    ],
)
def test_what_the_contract_leaves_open_gets_advice_and_costs_nothing(grader, advice, edits):
    report = grader.grade(submission(edited(*edits)))
    assert report.score == 100 and advice in [each.id for each in report.advice]
    assert advice not in [each.id for each in grader.grade(submission(PLAIN)).advice]
