"""Faults that show on only one kind of input, and right code that is strict where the handout is silent."""

import pytest

from tests.corpus import edited

FIRES, FORWARD = "np.asarray(z) >= 0", "return ACTIVATIONS[self.activation](self.linear(x))"
KNOWN, MISS = "self.activation not in ACTIVATIONS", "miss = int(target)"
COLUMNS, STACK = "unit.forward(x) for", "np.stack(columns, axis=-1)"


def before(statement, line):
    return statement, f"{line}\n        {statement}"


def forward_gives(value, condition):
    return before(FORWARD, f"z = self.linear(x)\n        if {condition}: return {value}")


FAULTS = {
    "step": {
        "by way of the sigmoid": [(FIRES, "sigmoid(z) >= 0.5")],
        "a tie in an array": [(FIRES, "np.asarray(z) > 0 if np.ndim(z) else np.asarray(z) >= 0")],
    },
    "Neuron.__init__": {
        "no bias with drawn weights": [("0.1, n_inputs)", "0.1, n_inputs); bias = 0")],
        "a drawn bias": [("0.1, n_inputs)", "0.1, n_inputs); bias = bias or rng.normal()")],
        "no activation with drawn weights": [("0.1, n_inputs)", "0.1, n_inputs); activation = 'step'")],
        "a generator that beats the weights": [
            ("if weights is None:", "if weights is None or given:"),
            before("if rng is None:", "given = rng"),
        ],
        "one activation for all": [("self.activation = activation", "Neuron.activation = activation")],
        "a bias of zero replaced": [("float(bias)", "float(bias or 0.1)")],
    },
    "Neuron.linear": {
        "weights in the input's type": [
            (
                "x = np.array(x, dtype=float)\n        return np.dot(x, self.w)",
                "x = np.array(x)\n        return np.dot(x, self.w.astype(x.dtype))",
            )
        ],
    },
    "Neuron.forward": {
        "a tie": [forward_gives("(z > 0) * 1", "self.activation == 'step'")],
        "a tie in a batch": [forward_gives("(z > 0) * 1", "self.activation == 'step' and np.ndim(z)")],
        "a sigmoid of a batch": [forward_gives("sigmoid(-z)", "self.activation == 'sigmoid' and np.ndim(z)")],
        "its own sigmoid": [forward_gives("np.exp(z) / (1 + np.exp(z))", "self.activation == 'sigmoid'")],
        "a list for a batch": [forward_gives("z.tolist()", "self.activation == 'identity' and np.ndim(z)")],
        "a clipped score": [("(self.linear(x))", "(np.clip(self.linear(x), -10, 10))")],
        "the input's type": [(FORWARD, f"{FORWARD}.astype(np.asarray(x).dtype)")],
        "a part of a name": [before(f"if {KNOWN}", "if self.activation in ('identity'): return self.linear(x)")],
        "a name of its own": [('{"step"', '{"relu": abs, "step"')],
    },
    "Neuron.predict_one": {
        "a tolerance": [("int(self.forward(x))", "int(self.forward(x) or np.isclose(self.linear(x), 0))")],
    },
    "Neuron.perceptron_update": {
        "a name compared by identity": [('self.activation != "step"', 'self.activation is not "step"')],
        "a rate of zero replaced": [before(MISS, "lr = lr or 0.2")],
        "a rate capped": [before(MISS, "lr = min(lr, 1)")],
        "a rate remembered": [
            ("lr=0.2", "lr=None"),
            before(MISS, "lr = self.lr = getattr(self, 'lr', 0.2) if lr is None else lr"),
        ],
    },
    "Layer.forward": {
        "a tie": [(COLUMNS, "(unit.linear(x) > 0) * 1 if unit.activation == 'step' else unit.forward(x) for")],
        "the input's type": [(STACK, f"{STACK}.astype(np.asarray(x).dtype)")],
        "rounded outputs": [(STACK, f"{STACK}.round(4)")],
        "the first batch's size": [(STACK, f"{STACK}.reshape(vars(self).setdefault('shape', {STACK}.shape))")],
    },
}


@pytest.mark.parametrize(
    ("function", "fault"), [(function, fault) for function in FAULTS for fault in FAULTS[function]]
)
def test_it_costs_the_same_on_each_seed_and_its_function_is_named(grade, function, fault):
    first, second = (grade(edited(*FAULTS[function][fault]), seed) for seed in (1, 2))
    assert 85 < first.score == second.score < 100
    assert [found.function for found in first.diagnoses] == [function]


def test_a_layer_may_refuse_the_same_neuron_twice(grade):
    assert grade(edited(before("self.neurons = list", "assert len(set(neurons)) == len(neurons)"))).score == 100


def test_weights_may_be_in_the_standard_librarys_array(grade):
    kept = (
        ("np.array(weights, dtype=float)", "array('d', weights)"),
        ("self.w + lr * miss * x", "array('d', self.w + lr * miss * x)"),
    )
    assert grade(edited(*kept, ("as np\n", "as np\nfrom array import array\n"))).score == 100


@pytest.mark.parametrize("guard", ["assert 0 < lr < 1", "if not 0 < lr <= 1: raise ValueError(lr)"])
def test_code_may_refuse_an_unusual_rate(grade, guard):
    assert {grade(edited(before(MISS, guard)), seed).score for seed in range(8)} == {100}
