"""How the learner's module is used. This file goes into the sandbox whole, so it knows no answers."""

from itertools import pairwise

import numpy as np

# The learner's own relu is left out, so that a slip in it costs once.
ACTIVATIONS = {
    "identity": lambda z: z,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(axis=1, keepdims=True),
}


def layer_with(nn, W, b, activation):
    layer = nn.Layer(len(W), len(b), ACTIVATIONS[activation])
    layer.W, layer.b = np.array(W, dtype=float), np.array(b, dtype=float)
    return layer


def relu(nn, z):
    return nn.relu(z)


def new_shapes(nn, d_in, d_out):
    layer = nn.Layer(d_in, d_out, np.tanh)
    return {"W": np.shape(layer.W), "b": np.shape(layer.b)}


def new_weights(nn, d_in, d_out):
    W = np.asarray(nn.Layer(d_in, d_out, np.tanh).W, dtype=float)
    return {"mean": W.mean(), "deviation": W.std(), "largest": np.abs(W).max()}


def new_draw(nn, d_in, d_out):
    W = np.atleast_2d(nn.Layer(d_in, d_out, np.tanh).W).astype(float)
    # Short lines may be alike by chance: a draw of signs alone has only 2 ** length of them.
    repeats = any(len({line.tobytes() for line in lines}) < min(len(lines), 2 ** len(lines.T)) for lines in (W, W.T))
    return {"mean": W.mean(), "deviation": W.std(), "repeats": repeats}


def scores(nn, W, b, X):
    layer = nn.Layer(len(W), len(b), lambda z: z)
    layer.W, layer.b = W, b
    return layer.forward(X)


def activated(nn, W, b, activation, X):
    return layer_with(nn, W, b, activation).forward(X)


def kept(nn, W, b, X):
    layer = nn.Layer(len(W), len(b), np.tanh)
    layer.W, layer.b = W, b
    layer.forward(X + 1)
    layer.forward(X)
    layer_with(nn, W, b, "tanh").forward(X - 1)
    return {"Z": layer.Z, "A": layer.A}


def kept_with_own_relu(nn, W, b, X):
    layer = nn.Layer(len(W), len(b), nn.relu)
    layer.W, layer.b = W, b
    layer.forward(X)
    return {"Z": layer.Z, "A": layer.A}


def second_layer(nn, X):
    first = nn.Layer(2, 2, np.tanh)
    before = {"W": np.copy(first.W), "b": np.copy(first.b), "output": np.copy(first.forward(X))}
    nn.Layer(2, 1, np.exp)
    after = {"W": first.W, "b": first.b, "output": first.forward(X)}
    return {"changed": [name for name in before if not np.array_equal(before[name], after[name])]}


def second_network(nn, X):
    wide, narrow = nn.Layer(2, 2, np.tanh), nn.Layer(2, 1, np.tanh)
    first = nn.MLP([wide])
    before = np.copy(first.forward(X)[0])
    nn.MLP([narrow])
    return {"same output": np.array_equal(first.forward(X)[0], before)}


def output(nn, layers, X):
    network = nn.MLP([layer_with(nn, W, b, activation) for W, b, activation in layers])
    result, _ = network.forward(X)
    return result


def output_shape(nn, sizes, rows):
    network = nn.MLP([nn.Layer(d_in, d_out, np.tanh) for d_in, d_out in pairwise(sizes)])
    result, _ = network.forward(np.ones((rows, sizes[0])))
    return {"shape": np.shape(result)}


def cache_keys(nn, depth):
    nn.MLP([nn.Layer(2, 2, np.tanh) for _ in range(8)]).forward(np.ones((2, 2)))
    _, cache = nn.MLP([nn.Layer(2, 2, np.tanh) for _ in range(depth)]).forward(np.ones((2, 2)))
    return {"keys": set(cache)}


def cached_input(nn, X):
    _, cache = nn.MLP([nn.Layer(2, 2, np.tanh), nn.Layer(2, 2, np.tanh)]).forward(X)
    return cache["A0"]


def cached_layer(nn, layers, X, i):
    network = nn.MLP([layer_with(nn, W, b, activation) for W, b, activation in layers])
    network.forward(X + 1)
    _, cache = network.forward(X)
    network.forward(X - 1)
    return {"Z": cache[i]["Z"], "A": cache[i]["A"]}


def count(nn, sizes):
    layers = [layer_with(nn, np.eye(d_in, d_out), np.arange(d_out), "tanh") for d_in, d_out in pairwise(sizes)]
    return nn.count_parameters(layers)
