"""Beginners' errors get plain words, one diagnosis, and no frame of the grader."""

import pytest

from tests.corpus import PLAIN, edited

LAYER = PLAIN[PLAIN.index("class Layer") :]
A3_LAYER = """class Layer:
    def __init__(self, d_in, d_out, activation):
        self.W = np.zeros((d_in, d_out))
"""
CASES = {
    "a missing colon": (edited(("def step(z):", "def step(z)")), "syntax_error", 6, "colon"),
    "an open bracket": (edited(("fires.astype(int)", "fires.astype(int")), "syntax_error", 8, "brackets"),
    "curly quotes": (edited(('!= "step"', "!= “step”")), "syntax_error", 42, "curly"),
    "no self": (edited(("predict_one(self, x)", "predict_one(x)")), "missing_self", 38, "first argument"),
    "no self in the constructor": (edited(("(self, n_inputs", "(n_inputs")), "missing_self", 20, "self"),
    "no self dot": (edited(("self.w) + self.b", "self.w) + b")), "missing_self_dot", 31, "through self"),
    "_init_": (edited(("__init__(self, neurons", "_init_(self, neurons")), "misspelt_constructor", 52, "__init__?"),
    "__int__": (edited(("__init__(self, n_", "__int__(self, n_")), "misspelt_constructor", 20, "__init__?"),
    "neuron": (edited(("class Neuron", "class neuron")), "misspelt_name", 19, "Did you mean Neuron?"),
    "step_function": (
        PLAIN.replace("def step", "def step_function").replace(": step", ": step_function"),
        "misspelt_name",
        6,
        "step?",
    ),
    "weights for w": (PLAIN.replace("self.w", "self.weights"), "misspelt_name", 25, "Did you mean w?"),
    "bias for b": (PLAIN.replace("self.b", "self.bias"), "misspelt_name", 26, "Did you mean b?"),
    "predict": (PLAIN.replace("predict_one", "predict"), "misspelt_name", 38, "Did you mean predict_one?"),
    "two names for one attribute": (edited(("x, self.w)", "x, self.weights)")), "misspelt_attribute", 31, "it has w"),
    "a misspelt variable": (edited(("fires.astype", "fire.astype")), "undefined_name", 8, "'fire'"),
    "no import": (edited(("import numpy as np", "")), "undefined_name", 22, "import"),
    "another package": (
        edited(("as np\n", "as np\nfrom scipy.special import expit\n"), ("1 / (1 + np.exp(-z))", "expit(z)")),
        "import_not_allowed",
        4,
        "numpy",
    ),
    "an unused package": (edited(("as np\n", "as np\nimport torch\n")), "import_not_allowed", 4, "torch"),
    "A3's layer": (edited((LAYER, A3_LAYER)), "a3_layer", 52, "A3"),
    "A3's layer, further down": (PLAIN + A3_LAYER, "a3_layer", 59, "A3"),
    "a loop variable": (PLAIN + "for step in range(3):\n    pass\n", "name_reused", 58, "type int"),
    "no layer": (edited((LAYER, "")), "missing_name", None, "Layer"),
    "a method outside its class": (
        edited(("    def forward(self, x):\n        columns", "def forward(self, x):\n        columns")),
        "wrongly_indented",
        55,
        "indented",
    ),
    "another keyword": (PLAIN.replace("lr", "rate"), "other_parameters", 41, "parameters"),
    "an unwritten function": (
        edited(("return 1 / (1 + np.exp(-z))", "raise NotImplementedError")),
        "not_written",
        13,
        "yet",
    ),
    "an empty file": ("", "nothing_defined", None, "right file"),
}


@pytest.mark.parametrize(("text", "mistake", "line", "words"), CASES.values(), ids=CASES)
def test_slip_is_named(grade, text, mistake, line, words):
    report = grade(text)
    assert [(diagnosis.mistake, diagnosis.line) for diagnosis in report.diagnoses] == [(mistake, line)]
    diagnosis = report.diagnoses[0]
    assert words in f"{diagnosis.title} {diagnosis.message} {diagnosis.hint}"
    assert diagnosis.points_lost == 100 - report.score
    assert not any(frame in report.model_dump_json() for frame in ("Traceback", "probes.py", "guest/"))


def test_the_untouched_starter(grader, grade):
    report = grade(grader.exercise.wanted.starters["nn.py"])
    assert (report.score, [diagnosis.mistake for diagnosis in report.diagnoses]) == (5, ["untouched_starter"])
