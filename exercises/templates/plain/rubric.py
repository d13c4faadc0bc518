"""A check gives a probe its cases. What the reference gives for them is what is expected."""

from grader import case, check


@check("median", points=4, about="median")
def odd_length(rng):
    """The median of an odd number of values is the middle one."""
    yield case(numbers=[9, 1, 5]).gives(5)
    yield case(numbers=rng.sample(range(100), 7))


@check("median", points=3, about="median")
def even_length(rng):
    """The median of an even number of values is the mean of the middle two."""
    yield case(numbers=[8, 1, 2, 5]).gives(3.5)
    yield case(numbers=rng.sample(range(100), 6))


@check("median", points=1, about="median")
def empty_list(rng):
    """An empty list raises ValueError."""
    yield case(numbers=[]).raises(ValueError)


@check("list_afterwards", points=2, about="median", hidden=True, hint="Does the caller's list keep its order?")
def leaves_the_list_alone(rng):
    """The list is left as it was."""
    yield case(numbers=[50, *rng.sample(range(50), 4)])
