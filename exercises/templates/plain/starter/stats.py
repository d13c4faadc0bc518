def median(numbers):
    """The middle of a list of numbers, or the mean of the middle two. An empty list is a ValueError."""
    raise NotImplementedError
