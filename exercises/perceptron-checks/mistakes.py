"""Known mistakes, each as one or more edits of the reference."""

from grader import mistake

GATE, NETWORK = "assert predictions == targets", "assert predictions == [0, 1, 1, 0]"
NEW = "Neuron(2, weights=[0.0, 0.0], bias=0.0)"
CALLS = 'check_gate("AND", [0, 0, 0, 1])\n    check_gate("OR", [0, 1, 1, 1])\n    check_xor_network()'

nothing_can_fail = mistake(
    None,
    "The script raises no error, whatever the neurons predict.",
    "Printing a result checks nothing. Nor does an assert whose error is caught, or one written as a tuple.",
    {GATE: "assert True", NETWORK: "assert True"},
    {CALLS: f"try:\n        {CALLS.replace('    ', '        ')}\n    except AssertionError as e:\n        print(e)"},
)


def comparing(rows, gates):
    """The edit that checks only this slice of the rows, for these gates."""
    gate = f"assert (predictions{rows} == targets{rows} if name in {gates!r} else predictions == targets)"
    return {GATE: gate} | ({NETWORK: f"assert predictions{rows} == [0, 1, 1, 0]{rows}"} if "XOR" in gates else {})


row_not_checked = mistake(
    None,
    "One of the four rows is never checked.",
    "A neuron can be wrong on one row alone. Where does your slice or your range start, and where does it stop?",
    *(
        comparing(rows, gates)
        for rows in ("[1:]", "[:3]")
        for gates in (["AND"], ["OR"], ["XOR"], ["AND", "OR"], ["AND", "OR", "XOR"])
    ),
)
neuron_reused = mistake(
    None,
    "OR does not get a neuron of its own.",
    "A neuron that knows AND is part of the way to OR, so it shows less. What would a new one start from?",
    {NEW: f'globals().setdefault("only", {NEW})'},
)
network_trained = mistake(
    None,
    "The XOR network is trained.",
    "The point is that two layers can express XOR, whatever training finds. Give new neurons their weights.",
    {"predictions = output.forward": "output.perceptron_update([1, 0], 1)\n    predictions = output.forward"},
)
asserts_without_messages = mistake(
    None,
    "A failure does not say what went wrong.",
    "An assert takes a message after a comma. Say which gate failed, and what it gave.",
    {f"{GATE}, ": f"{GATE}  # ", f"{NETWORK}, ": f"{NETWORK}  # "},
)
