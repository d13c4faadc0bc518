"""A right answer in another style: loops and lists inside, and arrays only at the edges."""

import math

import numpy as np


def step(z):
    return np.heaviside(z, 1).astype(int)


@np.vectorize
def sigmoid(z):
    return 0.5 + 0.5 * math.tanh(z / 2)


class Neuron:
    def __init__(self, n_inputs, activation="step", weights=None, bias=0.0, rng=None):
        if activation not in ("step", "sigmoid", "identity"):
            raise ValueError(f"What is {activation}?")
        if weights is None:
            weights = (rng or np.random.default_rng(0)).standard_normal(n_inputs) * 0.1
        self.w = [float(weight) for weight in weights]
        self.b = bias
        self.activation = activation

    def linear(self, x):
        if np.ndim(x) == 2:
            return np.array([self.linear(row) for row in x])
        total = self.b
        for weight, value in zip(self.w, x, strict=True):
            total += weight * value
        return total

    def forward(self, x):
        z = self.linear(x)
        if self.activation == "identity":
            return z
        return step(z) if self.activation == "step" else sigmoid(z)

    def predict_one(self, x):
        return 1 if self.linear(x) >= 0 else 0

    def perceptron_update(self, x, target, lr=0.2):
        if self.activation != "step":
            raise ValueError("Only for step neurons.")
        error = target - self.predict_one(x)
        for i, value in enumerate(x):
            self.w[i] += lr * error * value
        self.b += lr * error
        return error


class Layer:
    def __init__(self, neurons):
        self.neurons = neurons

    def forward(self, x):
        if np.ndim(x) == 2:
            return np.array([self.forward(row) for row in x])
        return np.array([neuron.forward(x) for neuron in self.neurons])
