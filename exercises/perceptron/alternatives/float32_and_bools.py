"""float32 weights, bools for classes, a sigmoid from tanh, and an unknown activation refused at once."""

import numpy as np


def step(z):
    return np.greater_equal(z, 0)


def sigmoid(z):
    return 0.5 + 0.5 * np.tanh(0.5 * z)


ACTIVATIONS = {"step": step, "sigmoid": sigmoid, "identity": np.positive}


class Neuron:
    def __init__(self, n_inputs, activation="step", weights=None, bias=0.0, rng=None):
        if activation not in ACTIVATIONS:
            raise ValueError(activation)
        if weights is None:
            weights = 0.1 * (rng or np.random.default_rng(0)).standard_normal(n_inputs)
        self.w, self.b, self.activation = np.float32(weights), np.float32(bias), activation

    def linear(self, x):
        return (np.float32(x) * self.w).sum(axis=-1) + self.b

    def forward(self, x):
        return ACTIVATIONS[self.activation](self.linear(x))

    def predict_one(self, x):
        return 1 if self.forward(x) else 0

    def perceptron_update(self, x, target, lr=0.2):
        if self.activation != "step":
            raise ValueError(self.activation)
        overshoot = self.predict_one(x) - target
        self.w -= np.float32(lr * overshoot) * np.float32(x)
        self.b -= np.float32(lr * overshoot)
        return -overshoot


class Layer:
    def __init__(self, neurons):
        self.neurons = tuple(neurons)

    def forward(self, x):
        return np.array([neuron.forward(x) for neuron in self.neurons]).T
