"""Optional. A learner whose code behaves like one of these edits of the reference gets its title and hint."""

from grader import mistake

not_sorted = mistake(
    "median",
    "The numbers are taken in the order given.",
    "The middle of a list is its median only if the list is in order.",
    {"sorted(numbers)": "numbers"},
)
