"""How the learner's script is run. Learners are given rehearsal.py, so that they can repeat any of this."""

from rehearsal import with_broken_nn, with_right_nn, work_done


def ending(script):
    return with_right_nn(script)


def work(script):
    return work_done(script)


def alarm(script, gate, gives):
    return with_broken_nn(script, gate, gives)
