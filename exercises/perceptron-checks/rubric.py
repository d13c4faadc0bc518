"""The script is judged by what it does, so its names, its layout and its way of failing are the learner's choice."""

from grader import case, check

NETWORKS = "trained neurons in each XOR network"
# Each row of each gate is the only wrong one in some run. The last of each has as many 1s as the right answer.
WRONG = {
    "AND": ["0000", "0011", "0101", "1001", "0010"],
    "OR": ["1111", "0011", "0101", "0110", "1110"],
    "XOR": ["1110", "0010", "0100", "0111", "0000", "1001"],
}


@check(
    "ending",
    group="runs",
    points=10,
    hint="Run it yourself, beside a right nn.py, and read its last lines. If it prints nothing, what should start it?",
)
def passes_with_a_right_nn(rng):
    """With a right nn.py, the script uses it and ends without an error."""
    yield case().gives("passes")


def trained(gate):
    def judge(seen):
        return (
            None if seen[gate] else f"No neuron was trained on {gate}, with perceptron_update, until it had learned it."
        )

    return judge


def printed(gate):
    def judge(seen):
        if any(lesson["printed"] for lesson in seen[gate]):
            return None
        return f"Once {gate} is learned, the script does not print all of that neuron's weights and its bias."

    return judge


def or_is_fresh(seen):
    def problem(later):
        for earlier in seen["AND"]:
            if later["neuron"] == earlier["neuron"]:
                return "One neuron was trained on both AND and OR."
            if later["first w"] == earlier["last w"] != earlier["first w"]:
                return "The OR neuron started from the weights that were learned for AND."
        return None

    problems = [problem(lesson) for lesson in seen["OR"]] or ["No neuron learned OR."]
    return problems[0] if all(problems) else None


def network_was_run(seen):
    return None if seen[NETWORKS] else "No neuron that gives XOR from the outputs of a hidden Layer was ever run."


def network_is_untrained(seen):
    return None if 0 in seen[NETWORKS] else "No XOR network was run whose neurons were all set by hand."


@check("work", group="gates", points=8, judge=trained("AND"), needs=[passes_with_a_right_nn])
def trains_and(rng):
    """It trains a neuron on AND."""
    yield case()


@check("work", group="gates", points=4, judge=printed("AND"), needs=[trains_and])
def prints_and(rng):
    """It prints the AND neuron's weights and bias."""
    yield case()


@check("work", group="gates", points=8, judge=trained("OR"), needs=[passes_with_a_right_nn])
def trains_or(rng):
    """It trains a neuron on OR."""
    yield case()


@check("work", group="gates", points=4, judge=printed("OR"), needs=[trains_or])
def prints_or(rng):
    """It prints the OR neuron's weights and bias."""
    yield case()


@check(
    "work",
    group="gates",
    points=8,
    judge=or_is_fresh,
    needs=[trains_or],
    hint="A neuron that knows AND is part of the way to OR, so it shows less. What would a new one start from?",
)
def or_neuron_is_fresh(rng):
    """The OR neuron is a separate one, and does not start from the AND weights."""
    yield case()


@check("work", group="network", points=8, judge=network_was_run, needs=[passes_with_a_right_nn])
def runs_the_network(rng):
    """It runs a hidden Layer and an output neuron that give XOR."""
    yield case()


@check(
    "work",
    group="network",
    points=7,
    judge=network_is_untrained,
    needs=[runs_the_network],
    hint="The point is that two layers can express XOR, whatever training finds. Give new neurons their weights.",
)
def network_is_set_by_hand(rng):
    """None of that network's neurons is trained."""
    yield case()


def runs(rng, gate):
    """Right runs are drawn in among the broken ones, so that a script cannot go by counting its runs."""
    for gives in rng.sample([*WRONG[gate], None], len(WRONG[gate]) + 1):
        yield case(gate=gate, gives=gives)


def raises_the_alarm(seen, gate, gives):
    if gives is None:
        return None if seen["ending"] in ("passes", "stops at a plot") else "It failed with a right nn.py."
    if seen["ending"] == "fails":
        return None
    ending = {
        "never ends": "went on training without end. Limit the epochs, so that it reaches its assert",
        "stops at a plot": "raised no error before its first plot, where it stops",
        "passes": "still ended without an error",
    }[seen["ending"]]
    return f"With an nn.py whose {gate} gives [{', '.join(gives)}], the script {ending}."


def says_why(seen, gate, **_):
    if seen["ending"] == "fails" and seen["message"]:
        return None
    return f"With an nn.py whose {gate} is wrong, the script gave no error with a message."


ALARM = {
    "group": "alarms",
    "points": 11,
    "judge": raises_the_alarm,
    "requires": [passes_with_a_right_nn],
    "hint": "With a broken nn.py, the script must reach a comparison of all four predictions, and end in an error. "
    "Brackets around both parts of an assert make it a tuple, which always passes.",
}


@check("alarm", needs=[trains_and], **ALARM)
def fails_when_and_is_wrong(rng):
    """The script raises an error if the AND neuron gets any row wrong."""
    yield from runs(rng, "AND")


@check("alarm", needs=[trains_or], **ALARM)
def fails_when_or_is_wrong(rng):
    """The script raises an error if the OR neuron gets any row wrong."""
    yield from runs(rng, "OR")


@check("alarm", needs=[runs_the_network], **ALARM)
def fails_when_xor_is_wrong(rng):
    """The script raises an error if the network gets any row of XOR wrong."""
    yield from runs(rng, "XOR")


@check(
    "alarm",
    group="alarms",
    points=5,
    judge=says_why,
    needs=[fails_when_and_is_wrong, fails_when_or_is_wrong, fails_when_xor_is_wrong],
    requires=[passes_with_a_right_nn],
    hint="An assert takes a message after a comma. Say which gate failed, and what it gave.",
)
def failures_have_messages(rng):
    """Each of the three failures comes with a message."""
    for gate, ways in WRONG.items():
        yield case(gate=gate, gives=ways[0])
