"""All that runs inside a sandbox. It knows no exercise, and needs only the standard library and what one asks for.

The *host* (the grader's own process) starts a *fork server*, which imports the exercise's packages once and
forks a *child* for each run. The child confines itself, and only then reads what the host sends. The server
never reads a child's pipes, so no child can inherit another's files or answers.

The children of a class all get the same *opening*: the probes, and the visible checks' inputs. The server can fork
a *primed* copy of itself, which decodes one opening and then forks only children that would have been sent it.

A child and the host exchange lines: one letter from `wire.py`, then a value in its encoding. The host trusts
nothing that a child says once it has been given a learner's files.
"""

FORK, PRIME, END, WAIT = b"F", b"P", b"E", b"W"
"""The host's orders to a fork server. Each is followed by a name for the child."""
