"""Forward propagation: dense layers, chained into a network that keeps what each one computed."""

import numpy as np


def relu(z):
    """Each entry of z, or 0 where it is negative."""
    return np.maximum(z, 0)


class Layer:
    """d_out neurons that all read the same d_in inputs. Each neuron is a column of W."""

    def __init__(self, d_in, d_out, activation):
        # He initialisation: this spread keeps the size of the signal steady from one ReLU layer to the next.
        self.W = np.random.default_rng().normal(0.0, np.sqrt(2 / d_in), size=(d_in, d_out))
        self.b = np.zeros(d_out)
        self.activation = activation

    def forward(self, X):
        """From a batch (n, d_in) to (n, d_out). Z and A are kept, as backpropagation will need them."""
        self.Z = X @ self.W + self.b
        self.A = self.activation(self.Z)
        return self.A


class MLP:
    """Layers in a row, each reading the output of the one before."""

    def __init__(self, layers):
        self.layers = layers

    def forward(self, X):
        """The last layer's output, and a cache of the input and of each layer's Z and A."""
        cache = {"A0": X}
        A = X
        for i, layer in enumerate(self.layers):
            A = layer.forward(A)
            cache[i] = {"Z": layer.Z, "A": layer.A}
        return A, cache


def count_parameters(layers):
    """The number of weights and biases."""
    return sum(layer.W.size + layer.b.size for layer in layers)
