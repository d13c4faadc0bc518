"""A probe uses the learner's module and returns what it saw. Learner code can read this file: put no answer here."""


def median(stats, numbers):
    return stats.median(numbers)


def list_afterwards(stats, numbers):
    stats.median(numbers)
    return numbers
