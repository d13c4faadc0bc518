"""He's deviation from an even spread, a generator as a further argument, and a cache with more in each entry."""

import numpy as np


def relu(z):
    return np.clip(z, 0, None)


class Layer:
    def __init__(self, d_in, d_out, activation=relu, rng=None):
        limit = np.sqrt(6 / d_in)
        self.W = (rng or np.random.default_rng(42)).uniform(-limit, limit, (d_in, d_out))
        self.b = np.zeros(d_out)
        self.activation = activation

    def forward(self, X):
        self.X = np.asarray(X, dtype=float)
        self.Z = np.einsum("ni,io->no", self.X, self.W) + self.b
        self.A = self.activation(self.Z)
        return self.A


class MLP:
    def __init__(self, layers):
        self.layers = layers

    def forward(self, X):
        out = X
        for layer in self.layers:
            out = layer.forward(out)
        return out, {"A0": X} | {i: {"X": lay.X, "Z": lay.Z, "A": lay.A} for i, lay in enumerate(self.layers)}


def count_parameters(layers):
    return sum((len(layer.W) + 1) * len(layer.b) for layer in layers)
