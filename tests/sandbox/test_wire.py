import json
import math
from collections import Counter, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.grading.wording import literal, show
from grader.sandbox.guest import wire
from grader.sandbox.guest.compare import Rule

keys = st.none() | st.booleans() | st.integers() | st.text() | st.binary() | st.floats(allow_nan=False)
values = st.recursive(
    keys | st.integers(2**3000, 2**3001) | st.frozensets(keys),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys | st.just("$"), inner),
    max_leaves=12,
)
kinds = st.sampled_from(["array", "tuple", "raised", "opaque", "set", "dict", "int", "bytes", "complex", "other"])
forged = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=4) | st.fixed_dictionaries({"$": kinds | inner}, optional={"v": inner, "shape": inner})
    ),
    max_leaves=12,
)


def across(value):
    return wire.decode(wire.encode(b"", value))


@given(values)
def test_plain_data_crosses_unchanged(value):
    assert across(value) == value
    assert Rule(0).same(across(value), across(value))


@given(values)
def test_an_input_can_be_written_as_python(value):
    assert eval(literal(across(value))) == value


@given(st.binary() | forged.map(lambda value: json.dumps(value).encode()))
def test_any_bytes_give_a_value_or_a_clear_error(data):
    try:
        value = wire.decode(data)
    except wire.WireError as error:
        assert str(error).startswith("not a value")
    else:
        assert 0 < len(show([value])) < 400
        assert not Rule(1e-5).same("something else", value)


@pytest.mark.parametrize(
    "data",
    [
        b"[" * 100_000,
        b"9" * 5000,
        b'{"$": "array", "shape": [1000000000, 0], "v": []}',
        b'{"$": "array", "shape": [2, 2], "v": [1]}',
        json.dumps({"$": "set", "v": [n * (2**61 - 1) for n in range(1000)]}).encode(),
    ],
    ids=["deep", "long number", "vast and empty", "wrong size", "one hash"],
)
def test_costly_or_malformed_values_are_refused(data):
    with pytest.raises(wire.WireError):
        wire.decode(data)


def test_numpy_and_other_types_become_plain():
    sent = [np.float32(0.5), np.bool_(True), np.array(3), Fraction(1, 4), Decimal("0.5"), Counter("aa")]
    assert across([*sent, namedtuple("Pair", "a b")(1, 2)]) == [0.5, True, 3, 0.25, 0.5, {"a": 2}, (1, 2)]
    array = across(np.arange(6, dtype=np.int8).reshape(2, 3).T)
    assert (array.shape, array.tolist()) == ((3, 2), [[0, 3], [1, 4], [2, 5]])
    assert math.isnan(across(np.nan))


def test_what_is_not_data_is_opaque():
    cycle = []
    cycle.append(cycle)
    assert [type(across(value)) for value in (cycle, print, np.zeros(10**6))] == [wire.Opaque] * 3
