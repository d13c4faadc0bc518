"""float32 weights from NumPy's global generator, a count that prints, and a cache of copies."""

import numpy as np


def relu(z):
    return z * (z > 0)


class Layer:
    def __init__(self, d_in, d_out, activation):
        self.W = (np.random.randn(d_in, d_out) * (2.0 / d_in) ** 0.5).astype(np.float32)
        self.b = np.full(d_out, 0.01)
        self.f = activation
        self.Z = self.A = None

    def forward(self, X):
        self.Z = np.dot(X, self.W) + self.b
        self.A = self.f(self.Z)
        return self.A


class MLP:
    def __init__(self, layers):
        self.stack = tuple(layers)

    def forward(self, X):
        self.cache = {"A0": X.copy()}
        for i in range(len(self.stack)):
            X = self.stack[i].forward(X)
            self.cache[i] = {"A": X.copy(), "Z": self.stack[i].Z.copy()}
        return X, self.cache


def count_parameters(layers):
    total = np.sum([np.prod(layer.W.shape) + len(layer.b) for layer in layers])
    print(f"{total} parameters")
    return total
