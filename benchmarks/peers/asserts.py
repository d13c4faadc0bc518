"""The one rubric that every peer is given: a dozen expressions over the learner's names, and their values."""

ROWS = "np.array([[0., 0.], [0., 1.], [1., 0.], [1., 1.]])"
SCORER = "Neuron(3, weights=[0.8, -0.5, 0.1], bias=-0.2)"
HIDDEN = "Layer([Neuron(2, weights=[1, 1], bias=-0.5), Neuron(2, weights=[1, 1], bias=-1.5)])"


def _ints(values):
    return f"np.asarray({values}).astype(int).tolist()"


def _updated(neuron, arguments):
    return f"(lambda n: [int(n.perceptron_update({arguments})), *(round(float(v), 4) for v in [*n.w, n.b])])({neuron})"


def _trained(targets, epochs):
    updates = f"[n.perceptron_update(x, t, lr=0.2) for _ in range({epochs}) for x, t in zip(rows, {targets})]"
    return f"(lambda n, rows: {updates} and [int(n.predict_one(x)) for x in rows])(Neuron(2, weights=[0., 0.]), {ROWS})"


ASSERTS = [
    (_ints("step(np.array([-1., 0., 2.]))"), [0, 1, 1]),
    ("round(float(sigmoid(2.0)), 4)", 0.8808),
    (f"round(float({SCORER}.linear([0.6, -1.2, 0.3])), 4)", 0.91),
    (f"list(np.shape({SCORER}.linear(np.ones((4, 3)))))", [4]),
    ("int(Neuron(2, weights=[2, -1], bias=-1).predict_one([1, 1]))", 1),
    (_updated("Neuron(2, weights=[0., 0.], bias=-0.2)", "[1, 1], 1, lr=0.2"), [1, 0.2, 0.2, 0.0]),
    (_updated("Neuron(2, weights=[0.5, 0.5])", "[3, 1], 0, lr=0.1"), [-1, 0.2, 0.4, -0.1]),
    (_trained([0, 0, 0, 1], 8), [0, 0, 0, 1]),
    (_trained([0, 1, 1, 1], 8), [0, 1, 1, 1]),
    (f"{_trained([0, 1, 1, 0], 20)} == [0, 1, 1, 0]", False),
    (_ints(f"{HIDDEN}.forward({ROWS})"), [[0, 0], [1, 0], [1, 0], [1, 1]]),
    (_ints(f"Neuron(2, weights=[1, -2], bias=-0.5).forward({HIDDEN}.forward({ROWS}))"), [0, 1, 1, 0]),
]
