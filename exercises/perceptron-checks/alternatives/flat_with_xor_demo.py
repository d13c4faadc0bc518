"""No functions, drawn weights, training that stops early and only on mistakes, and a lone neuron on XOR."""

import sys

import nn
import numpy as np

X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
problems = []
for name, y in {"OR": [0, 1, 1, 1], "AND": [0, 0, 0, 1], "XOR": [0, 1, 1, 0]}.items():
    n = nn.Neuron(2, rng=np.random.default_rng(len(name)))
    for _ in range(50):
        missed = [(x, t) for x, t in zip(X, y, strict=True) if n.predict_one(x) != t]
        if not missed:
            break
        n.perceptron_update(*missed[0], lr=0.1)
    print(name, np.round(n.w, 1), f"{n.b:+.1f}")
    if np.array_equal(X @ n.w + n.b >= 0, y) == (name == "XOR"):
        problems.append(name)

hidden = nn.Layer([nn.Neuron(2, "step", [1, -1], -0.5), nn.Neuron(2, "step", [-1, 1], -0.5)])
out = nn.Neuron(2, "step", [1, 1], -0.5)
if [out.predict_one(hidden.forward(x)) for x in X] != [0, 1, 1, 0]:
    problems.append("network")
print("wrong:", problems)
sys.exit(1 if problems else 0)
