"""Cutting a file at its definitions must give what Python's own parser gives."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.sandbox.guest.statements import statements_in

PIECES = [
    "def f(x):\n    return x",
    "def g(\n    x,\n):\n    pass",
    "def h(): pass",
    "class A:\n\tdef m(self):\n\n# at the margin\n\t\treturn 1",
    'class B:\n    """\ndef inside():\n    pass\n"""',
    "@property",
    "'''",
    "x = (",
    ")",
    "x = 1 + \\",
    "    y = 2",
    "if x:",
    "else:",
    "a = 1; b = 2",
    "define = 3",
    "\fz = 4",
    "# def no():",
    "  ",
    "",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(["", "\n"]), st.integers(1, 3))
def test_statements_are_the_parsers(pieces, ending, first):
    text = "\n".join(pieces) + ending
    try:
        expected = ast.parse("\n" * (first - 1) + text).body
    except SyntaxError as error:
        with pytest.raises(SyntaxError) as ours:
            statements_in("nn.py", text, first)
        assert (ours.value.msg, ours.value.lineno) == (error.msg, error.lineno)
    else:
        found = statements_in("nn.py", text, first)
        assert [statement.line for statement in found] == [node.lineno for node in expected]
        assert [ast.dump(statement.node, include_attributes=True) for statement in found] == [
            ast.dump(node, include_attributes=True) for node in expected
        ]
