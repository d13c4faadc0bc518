"""Weights in a list, exact sums, a clipped sigmoid, and a batch taken one row at a time."""

import math

import numpy as np


def step(z):
    return np.heaviside(z, 1)


def sigmoid(z):
    return 1 / (1 + np.exp(-np.clip(z, -30, 30)))


class Neuron:
    def __init__(self, n_inputs, activation="step", weights=None, bias=0.0, rng=None):
        if weights is None:
            rng = np.random.default_rng(0) if rng is None else rng
            weights = [rng.normal(0, 0.1) for _ in range(n_inputs)]
        self.w = [float(weight) for weight in weights]
        self.b = bias
        self.activation = activation

    def linear(self, x):
        if np.ndim(x) == 2:
            return np.array([self.linear(row) for row in x])
        return math.fsum([self.b, *(weight * value for weight, value in zip(self.w, x, strict=True))])

    def forward(self, x):
        match self.activation:
            case "step":
                return step(self.linear(x))
            case "sigmoid":
                return sigmoid(self.linear(x))
            case "identity":
                return self.linear(x)
        raise ValueError("unknown activation")

    def predict_one(self, x):
        return int(self.linear(x) >= 0)

    def perceptron_update(self, x, target, lr=0.2):
        if self.activation != "step":
            raise ValueError("not a step neuron")
        if self.predict_one(x) == target:
            return 0
        error = 1 if target else -1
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
