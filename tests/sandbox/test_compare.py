import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.sandbox.guest.compare import Rule
from grader.sandbox.guest.wire import Raised
from tests.sandbox.test_wire import across, values

RULE = Rule(1e-5)
floats = arrays.arrays(float, arrays.array_shapes(min_dims=0, max_dims=3, max_side=3), elements=st.floats(-1e6, 1e6))


def same(expected, got, rule=RULE):
    return rule.same(across(expected), across(got))


@given(floats, st.floats(-1e-3, 1e-3))
def test_agrees_with_numpy(expected, error):
    got = expected + error
    assume(np.allclose(got, expected, 0.99e-5, 0.99e-5) == np.allclose(got, expected, 1.01e-5, 1.01e-5))
    assert same(expected, got) == np.allclose(got, expected, 1e-5, 1e-5)


@given(floats)
def test_types_do_not_matter_and_shapes_do(expected):
    assert same(expected, expected.astype(np.float32))
    assert same(expected, expected.tolist())
    assert not same(expected, expected[..., None])
    assert not same(expected, expected * np.nan)


@given(values, values)
def test_any_two_values_can_be_compared_and_equal_ones_match(expected, got):
    assert same(expected, got) in ([True] if expected == got else [True, False])


@pytest.mark.parametrize(
    ("expected", "got", "matches"),
    [
        (np.array([1, 0]), [True, False], True),
        (1, 1.0, True),
        ({3.3, 7.7, "a"}, {3 * 1.1, 7 * 1.1, "a"}, True),
        ({("a", 3.3), ("b", 3.3)}, {("b", 3 * 1.1), ("a", 3 * 1.1)}, True),
        ({3.3, 7.7}, {3.3, 3 * 1.1}, False),
        ({1, 2}, {1, 2.000001}, False),
        (1, 1.000001, False),
        (10**30, 10**30 + 1, False),
        (1.0, 10**400, False),
        (float("inf"), float("inf"), True),
        (float("inf"), 1e308, False),
        (float("nan"), float("nan"), False),
        (0.0, None, False),
        (1.0, "1.0", False),
        (1.0, [1.0], False),
        ([1, 2], (1, 2), False),
        ((1, 2), np.array([1, 2]), False),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        (print, print, False),
        (Raised(["ValueError"]), Raised(["UnicodeError", "ValueError"]), True),
        (Raised(["ValueError"]), Raised(["TypeError"]), False),
    ],
)
def test_examples(expected, got, matches):
    assert same(expected, got) is matches


def test_an_author_may_take_a_tuple_for_a_list():
    assert same([[1], 2], ((1,), 2), Rule(0, tuples_are_lists=True))


def test_wrong_observations_are_named_and_ignored_ones_are_not():
    assert Rule(0, ignore=("c",)).wrong_names({"a": 1, "b": 2, "c": 3}, {"a": 1, "b": 0, "c": 0}) == ["b"]
