"""Check your work with: grader grade perceptron_checks.py --exercise perceptron-checks"""

from nn import Layer, Neuron  # noqa: F401

ROWS = [[0, 0], [0, 1], [1, 0], [1, 1]]

# 1. Train a neuron on AND. Print its weights and bias, and assert its four predictions.

# 2. Do the same for OR, with a new neuron.

# 3. Build the two-layer network by hand, and assert that it gives XOR.
