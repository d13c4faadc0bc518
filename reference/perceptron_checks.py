"""One neuron learns AND, another learns OR, and two layers, set by hand, compute XOR."""

import numpy as np
from nn import Layer, Neuron

ROWS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], dtype=float)


def check_gate(name: str, targets: list[int], epochs: int = 8) -> None:
    """Train a fresh neuron on one truth table, and see that it has learned it."""
    neuron = Neuron(2, weights=[0.0, 0.0], bias=0.0)
    for _ in range(epochs):
        for row, target in zip(ROWS, targets, strict=True):
            neuron.perceptron_update(row, target, lr=0.2)
    predictions = [neuron.predict_one(row) for row in ROWS]
    print(f"{name}: w = {neuron.w}, b = {neuron.b:.2f}, predictions = {predictions}")
    assert predictions == targets, f"{name} should give {targets}, and gave {predictions}"


def check_xor_network() -> None:
    """XOR is "at least one, and not both": an OR neuron and an AND neuron feed a third. Nothing is trained."""
    hidden = Layer([Neuron(2, weights=[1, 1], bias=-0.5), Neuron(2, weights=[1, 1], bias=-1.5)])
    output = Neuron(2, weights=[1, -2], bias=-0.5)
    predictions = output.forward(hidden.forward(ROWS)).tolist()
    print(f"XOR: hidden = {hidden.forward(ROWS).tolist()}, predictions = {predictions}")
    assert predictions == [0, 1, 1, 0], f"XOR should give [0, 1, 1, 0], and gave {predictions}"


if __name__ == "__main__":
    check_gate("AND", [0, 0, 0, 1])
    check_gate("OR", [0, 1, 1, 1])
    check_xor_network()
    print("All three checks passed.")
