"""All that runs inside a sandbox. It needs only the standard library, and knows no exercise.

The *host* (the grader's own process) starts a *fork server*, which imports the exercise's packages once and
forks a *child* for each run. The child confines itself, and only then reads what the host sends. The server
never reads a child's pipes, so no child can inherit another's files or answers.

A child and the host exchange lines: one letter from `wire.py`, then a value in its encoding. The host trusts
nothing that a child says once it has been given a learner's files.
"""

FORK, END, WAIT = b"F", b"E", b"W"
"""The host's orders to the fork server. Each is followed by a name for the child."""
