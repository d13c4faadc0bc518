"""How the learner's module is used. This file goes into the sandbox whole, so it knows no answers."""

import warnings

import numpy as np


def parameters(nn, w, b):
    neuron = nn.Neuron(len(w), weights=w, bias=b)
    return {"w": neuron.w, "b": neuron.b}


def two_neurons(nn, w, b):
    first = nn.Neuron(len(w), weights=w, bias=b)
    activation = getattr(first, "activation", None)
    nn.Neuron(3, activation="identity", weights=[9.0, 9.0, 9.0], bias=9.0)
    return {"w": first.w, "b": first.b, "same activation": getattr(first, "activation", None) == activation}


def signature(nn, activation, w, b):
    plain = [nn.Neuron(2), nn.Neuron(2, weights=w)]
    in_order = [nn.Neuron(2, activation, None, b), nn.Neuron(2, activation, w, b)]
    return {
        "default activations": [neuron.activation for neuron in plain],
        "default biases": [neuron.b for neuron in plain],
        "activations": [neuron.activation for neuron in in_order],
        "biases": [neuron.b for neuron in in_order],
    }


def drawn_weights(nn, seed):
    w = np.array(nn.Neuron(4000, rng=np.random.default_rng(seed)).w, dtype=float)
    return {
        "number of weights": w.size,
        "mean": w.mean(),
        "deviation": w.std(),
        "bell-shaped": np.abs(w - w.mean()).max() > 2.5 * w.std(),
    }


def given_generator(nn, n_inputs, seed):
    rng = np.random.default_rng(seed)
    first = np.array(nn.Neuron(n_inputs, rng=rng).w)
    second = nn.Neuron(n_inputs, rng=rng).w
    again = nn.Neuron(n_inputs, rng=np.random.default_rng(seed)).w
    try:
        kept = np.array_equal(nn.Neuron(1, weights=[5.0], rng=rng).w, nn.Neuron(1, weights=[5.0]).w)
    except (ValueError, AssertionError):  # It may refuse to be given both.
        kept = True
    return {
        "given weights are kept": kept,
        "same seed, same weights": np.array_equal(first, again),
        "next neuron, same weights": np.array_equal(first, second),
    }


def no_generator(nn, n_inputs):
    first = np.array(nn.Neuron(n_inputs).w, dtype=float)
    second = nn.Neuron(n_inputs).w
    return {
        "same weights each time": np.array_equal(first, second),
        "small, and not all equal": 0.02 < first.std() < 0.3,
    }


def score(nn, w, b, x):
    neuron = nn.Neuron(len(w), weights=w, bias=b)
    return neuron.linear(x)


def step(nn, z):
    return nn.step(np.float64(z))


def step_of(nn, z):
    return nn.step(z)


def sigmoid(nn, z):
    return nn.sigmoid(z)


def forward(nn, activation, w, b, x):
    neuron = nn.Neuron(len(w), activation=activation, weights=w, bias=b)
    return neuron.forward(x)


def forward_by_name(nn, activation):
    neuron = nn.Neuron(2, activation=activation, weights=[1.0, 1.0], bias=0.0)
    neuron.forward(np.array([1.0, 2.0]))
    return "accepted"


def predict(nn, w, b, x):
    neuron = nn.Neuron(len(w), weights=w, bias=b)
    return neuron.predict_one(x)


def update(nn, w, b, x, target, lr):
    neuron = nn.Neuron(len(w), weights=w, bias=b)
    error = neuron.perceptron_update(x, target, lr=lr)
    return {"w": neuron.w, "b": neuron.b, "error": error}


def update_by_default(nn, w, b, x, target):
    neuron = nn.Neuron(len(w), weights=w, bias=b)
    neuron.perceptron_update(x, target)
    return {"w": neuron.w, "b": neuron.b}


def default_after_a_rate(nn, lr):
    neuron = nn.Neuron(1, weights=[9.0], bias=9.0)
    neuron.perceptron_update(np.array([1.0]), 0, lr=lr)
    neuron.perceptron_update(np.array([2.0]), 0)
    return {"w": neuron.w, "b": neuron.b}


def unusual_rate(nn, lr):
    neuron = nn.Neuron(1, weights=[0.0], bias=-1.0)
    try:
        neuron.perceptron_update(np.array([1.0]), 1, lr=lr)
    except (ValueError, AssertionError):
        return "refused"
    return neuron.b + 1


def update_then_score(nn, w, b, x, target, lr):
    neuron = nn.Neuron(len(w), weights=w, bias=b)
    neuron.linear(x)
    neuron.perceptron_update(x, target, lr)
    return {"new score": neuron.linear(x)}


def update_smooth(nn, activation, target):
    neuron = nn.Neuron(2, activation=activation, weights=[1.0, 1.0], bias=0.0)
    neuron.perceptron_update(np.array([1.0, 2.0]), target, lr=0.2)
    return "accepted"


def updates(nn, w, b, rows, targets, lr):
    neuron = nn.Neuron(len(w), weights=w, bias=b)
    for x, target in zip(rows, targets, strict=True):
        neuron.perceptron_update(x, target, lr=lr)
    return {"w": neuron.w, "b": neuron.b}


def train(nn, rows, targets, lr, epochs, until_clean):
    neuron = nn.Neuron(len(rows[0]), weights=[0.0] * len(rows[0]), bias=0.0)
    mistakes = []
    for _ in range(epochs):
        mistakes.append(0)
        for x, target in zip(rows, targets, strict=True):
            mistakes[-1] += bool(neuron.predict_one(x) != target)
            neuron.perceptron_update(x, target, lr=lr)
        if until_clean and mistakes[-1] == 0:
            break
    predictions = [neuron.predict_one(x) for x in rows]
    return {"predictions": predictions, "mistakes": mistakes, "w": neuron.w, "b": neuron.b}


def layer_members(nn, biases):
    layer = nn.Layer([nn.Neuron(1, weights=[1.0], bias=b) for b in biases])
    nn.Layer([nn.Neuron(1, weights=[1.0], bias=9.0)])
    return {"biases of layer.neurons": [neuron.b for neuron in layer.neurons]}


def layer(nn, neurons, x):
    layer = nn.Layer([nn.Neuron(len(w), activation=name, weights=w, bias=b) for name, w, b in neurons])
    return layer.forward(x)


def layer_twice(nn, first, second):
    neurons = [nn.Neuron(2, weights=[1.0, -1.0]), nn.Neuron(2, weights=[-1.0, 1.0])]
    fresh = np.array(nn.Layer(neurons).forward(second))
    layer = nn.Layer(neurons)
    layer.forward(first)
    return {"outputs": fresh.size, "same as a new layer gives": np.array_equal(layer.forward(second), fresh)}


def network(nn, hidden, w, b, rows):
    layer = nn.Layer([nn.Neuron(len(weights), weights=weights, bias=bias) for weights, bias in hidden])
    output = nn.Neuron(len(w), weights=w, bias=b)
    features = layer.forward(rows)
    return {"hidden": features, "output": output.forward(features)}


def parameter_shapes(nn, n_inputs):
    drawn = nn.Neuron(n_inputs)
    given = nn.Neuron(n_inputs, weights=[1.0] * n_inputs, bias=0.5)
    return {
        "shape of drawn w": np.shape(drawn.w),
        "shape of given w": np.shape(given.w),
        "shape of b": np.shape(given.b),
    }


def step_shape(nn, size):
    return {"shape": np.shape(nn.step(np.ones(size)))}


def sigmoid_shape(nn, size):
    return {"shape": np.shape(nn.sigmoid(np.ones(size)))}


def score_shape(nn, d, size):
    neuron = nn.Neuron(d, weights=[1.0] * d)
    return {"shape": np.shape(neuron.linear(np.ones(size)))}


def forward_shape(nn, activation, d, size):
    neuron = nn.Neuron(d, activation=activation, weights=[1.0] * d)
    return {"shape": np.shape(neuron.forward(np.ones(size)))}


def layer_shape(nn, k, d, size):
    layer = nn.Layer([nn.Neuron(d, weights=[1.0] * d) for _ in range(k)])
    return {"shape": np.shape(layer.forward(np.ones(size)))}


def score_type(nn, rows):
    neuron = nn.Neuron(2, weights=[1.0, -1.0])
    return {"is an array": isinstance(neuron.linear(rows), np.ndarray)}


def forward_type(nn, activation, rows):
    neuron = nn.Neuron(2, activation=activation, weights=[1.0, -1.0])
    return {"is an array": isinstance(neuron.forward(rows), np.ndarray)}


def layer_type(nn, rows):
    layer = nn.Layer([nn.Neuron(2, weights=[1.0, -1.0]), nn.Neuron(2, weights=[1.0, 1.0])])
    return {"is an array": isinstance(layer.forward(rows), np.ndarray)}


def callers_arrays(nn, w, x):
    nn.Neuron(len(w), weights=w, bias=0.0).perceptron_update(x, 0, lr=0.5)
    return {"w": w, "x": x}


def sigmoid_warnings(nn, z):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        nn.sigmoid(z)
    return {"number of warnings": len(caught)}


def default_seed(nn):
    return {"same as from seed 0": np.array_equal(nn.Neuron(3).w, nn.Neuron(3, rng=np.random.default_rng(0)).w)}


def weight_type(nn, w):
    return {"w holds floats": np.asarray(nn.Neuron(len(w), weights=w).w).dtype.kind not in "iu"}


def layer_after_training(nn, x):
    layer = nn.Layer([nn.Neuron(1, weights=[1.0], bias=0.0)])
    layer.forward(x)
    layer.neurons[0].perceptron_update(x, 0, lr=0.9)
    return {"layer agrees with its neuron": np.array_equal(layer.forward(x), [layer.neurons[0].forward(x)])}
