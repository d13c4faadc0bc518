"""unittest, training until an epoch is clean, and a Layer for the output."""

import unittest

import numpy as np
from nn import Layer, Neuron

X = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])


class Checks(unittest.TestCase):
    def gate(self, y):
        neuron = Neuron(2)
        while sum(abs(neuron.perceptron_update(x, t)) for x, t in zip(X, np.array(y), strict=True)):
            pass
        print(vars(neuron))
        np.testing.assert_array_equal(neuron.forward(X), y)

    def test_and(self):
        self.gate([0, 0, 0, 1])

    def test_or(self):
        self.gate([0, 1, 1, 1])

    def test_xor(self):
        first = Layer([Neuron(2, weights=[1, 1], bias=b) for b in (-0.5, -1.5)])
        second = Layer([Neuron(2, weights=[1, -2], bias=-0.5)])
        self.assertEqual(second.forward(first.forward(X)).ravel().tolist(), [0, 1, 1, 0])


if __name__ == "__main__":
    unittest.main()
