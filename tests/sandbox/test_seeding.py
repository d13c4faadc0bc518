"""A generator in the sandbox does just what one from an untouched NumPy does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import default_rng

from grader.sandbox.guest import seeding
from tests.corpus import PLAIN

USES = {
    "drawing": "[rng.normal(size=2).tolist() for rng in (default_rng(7), default_rng(7), default_rng(seed=8))]",
    "its type and state": "type(rng := default_rng(7)).__name__, rng.bit_generator.state",
    "spawning": "[[rng.spawn(1)[0].random() for _ in 'ab'] for rng in (default_rng(7), default_rng(7))]",
    "copying": "__import__('copy').deepcopy(default_rng(7)).random()",
    "pickling": "(pickle := __import__('pickle')).loads(pickle.dumps(default_rng(7))).random()",
    "its seed": "(seed := default_rng(7).bit_generator.seed_seq), seed.entropy, seed.generate_state(2).tolist()",
    "other seeds": "[default_rng(seed).random() for seed in (True, [1, 2], default_rng(7))]",
    "no seed": "default_rng().random() == default_rng().random()",
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_learner_code_sees_no_difference(grade, use):
    report = grade(f"{PLAIN}from numpy.random import default_rng\nprint(({use}))\n")
    assert report.output == f"{eval(use)}\n"


@given(st.integers(0, 2**200))
def test_any_seed_gives_numpys_own_numbers_each_time(seed):
    assert [seeding.default_rng(seed).bytes(32) for _ in range(2)] == [default_rng(seed).bytes(32)] * 2


def test_a_negative_seed_is_refused():
    with pytest.raises(ValueError, match="non-negative"):
        seeding.default_rng(-1)
