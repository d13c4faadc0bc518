"""The rubric, in the order in which the lesson debugs: score, activation, one update, training, layer.

Each check has fixed cases, which catch a mistake on every seed, and then drawn ones, which cannot be memorised.
So that one bug costs once, drawn scores stay well off zero, and each input type has a check of its own.
"""

import math

from grader import Boundary, Figure, Point, Series, advice, array, case, check, figure

INIT, LINEAR, FORWARD = "Neuron.__init__", "Neuron.linear", "Neuron.forward"
PREDICT, UPDATE, LAYER = "Neuron.predict_one", "Neuron.perceptron_update", "Layer.forward"

ROWS = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
AND, OR, XOR = [0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0]


def number(rng, most=3):
    """In hundredths, and at least 0.1 from zero."""
    draw = rng.random() * 2 - 1
    return round(math.copysign(10, draw) + draw * (100 * most - 10)) / 100


def numbers(rng, size, most=3):
    return [number(rng, most) for _ in range(size)]


def dot(x, w):
    return sum(a * b for a, b in zip(x, w, strict=True))


def clear_example(rng, side, size=None):
    """An example of class `side`. Each product alone decides that, so a slip in the score leaves it in its class."""
    w = [rng.choice([-1, 1]) * rng.randint(150, 300) / 100 for _ in range(size or rng.randint(2, 5))]
    # Never a multiple of 0.05, so that rounded weights show on every seed.
    x = [math.copysign(rng.randrange(151, 300, 5) / 100, weight if side else -weight) for weight in w]
    return {"w": w, "b": number(rng, 1), "x": array(x)}


def rate(rng):
    """Between 0 and 1. The handout gives no range, and right code may refuse any other."""
    return rng.choice([0.05, 0.1, 0.3, 0.5, 0.75, 0.9])


# The arithmetic that feedback works by hand.


def written(value):
    return f"({value:g})" if value < 0 else f"{value:g}"


def worked_score(w, b, x, **_):
    lines = []
    for row in x if isinstance(x[0], list) else [x]:
        products = " + ".join(f"{written(weight)}·{written(value)}" for weight, value in zip(w, row, strict=True))
        z = round(dot(row, w) + b, 10) + 0.0
        lines.append(f"z = {products} {'-' if b < 0 else '+'} {abs(b):g} = {z:g}")
    return "\n".join(lines)


def worked_class(w, b, x, **_):
    return f"{worked_score(w, b, x)}, so the class is {int(dot(x, w) + b >= 0)}"


def worked_update(w, b, x, target, lr=0.2):
    prediction = int(dot(x, w) + b >= 0)
    error = target - prediction
    moved = ", ".join(f"{weight + lr * error * value:g}" for weight, value in zip(w, x, strict=True))
    before, inputs = (", ".join(f"{value:g}" for value in values) for values in (w, x))
    return (
        f"{worked_score(w, b, x)}, so the prediction is {prediction}\n"
        f"error = {target} - {prediction} = {error}\n"
        f"w = [{before}] + {lr:g}·{written(error)}·[{inputs}] = [{moved}]\n"
        f"b = {b:g} + {lr:g}·{written(error)} = {round(b + lr * error, 10) + 0.0:g}"
    )


def worked_sigmoid(z):
    if isinstance(z, list) or abs(z) > 100:
        return None
    return f"1 / (1 + e^{written(-z + 0.0)}) = 1 / {1 + math.exp(-z):.4g} = {1 / (1 + math.exp(-z)):.4g}"


# The score.


@check("parameters", group="score", points=2, about=INIT)
def keeps_parameters(rng):
    """A neuron keeps its weights in w and its bias in b."""
    yield case(w=[2.0, -1.0], b=-1.0).gives(w=[2, -1], b=-1)
    yield case(w=[0.123456, -25.5, 0.0], b=0.654321)
    yield case(w=[0], b=0)
    yield case(w=numbers(rng, rng.randint(3, 8)), b=number(rng))


@check("parameters", group="score", points=1, about=INIT)
def takes_an_array_of_weights(rng):
    """The weights may be an array, of ints or of floats."""
    yield case(w=array([3, -4]), b=-6)
    yield case(w=array([0.0, 0.0]), b=0.5)
    yield case(w=array(numbers(rng, rng.randint(3, 8))), b=number(rng))


@check("two_neurons", group="score", points=1, about=INIT, needs=[keeps_parameters])
def has_its_own_parameters(rng):
    """Making a second neuron leaves the first as it was."""
    yield case(w=numbers(rng, 2), b=number(rng))


@check("score", group="score", points=3, about=LINEAR, needs=[keeps_parameters], worked=worked_score)
def scores_by_hand(rng):
    """The score of one example is x · w + b."""
    for w, b, inputs in [
        ([2.0, -1.0], -1.0, {(2, 1): 2, (0, 3): -4, (1, 1): 0}),
        ([-2.0, 1.0], 1.0, {(2, 1): -2, (0, 3): 4, (1, 1): 0}),
        ([3.0, -4.0], -6.0, {(4, 1): 2, (4, 2): -2}),
        ([0.8, -0.5, 0.1], -0.2, {(0.6, -1.2, 0.3): 0.91, (1, 0, -0.4): 0.56, (-0.2, 0.5, 0.8): -0.53}),
    ]:
        for x, z in inputs.items():
            yield case(w=w, b=b, x=array(list(x))).gives(z)
    yield case(w=numbers(rng, 2), b=number(rng), x=array(numbers(rng, 2)))


@check("score", group="score", points=2, about=LINEAR, needs=[keeps_parameters], worked=worked_score)
def bias_decides(rng):
    """With a zero input or zero weights, the score is the bias."""
    for b in (0.4, 0.0):
        yield case(w=[5.0, -3.0], b=b, x=array([0.0, 0.0])).gives(b)
    for b in (-2.0, 2.0, number(rng)):
        yield case(w=[0.0, 0.0], b=b, x=array([100.0, -7.0])).gives(b)


@check("score", group="score", points=3, about=LINEAR, needs=[keeps_parameters], worked=worked_score)
def scores_any_size(rng):
    """The score is right for 1 to 8 inputs, large and small."""
    yield case(w=[0.12345, 0.00321], b=0.00047, x=array([0.777, 0.0123]))
    yield case(w=[250.25, 40.5], b=-100.5, x=array([121, -30]))
    for size in (1, rng.randint(3, 5), rng.randint(6, 7), 8):
        yield case(w=numbers(rng, size), b=number(rng), x=array(numbers(rng, size)))


@check("score", group="score", points=1, about=LINEAR, needs=[keeps_parameters], worked=worked_score)
def scores_a_list(rng):
    """The input may be a plain list."""
    yield case(w=[0.5, -0.25], b=-1.5, x=[4, 1]).gives(0.25)
    yield case(w=numbers(rng, 3), b=number(rng), x=numbers(rng, 3))


@check("score", group="score", points=2, about=LINEAR, needs=[keeps_parameters], worked=worked_score)
def scores_a_batch(rng):
    """A batch gets one score per row."""
    rows = [[0.6, -1.2, 0.3], [1, 0, -0.4], [-0.2, 0.5, 0.8]]
    yield case(w=[2.0, -0.5], b=-1.0, x=array([[2, 1], [0, 3], [1, 2]])).gives([2.5, -2.5, 0])
    yield case(w=[0.8, -0.5, 0.1], b=-0.2, x=array(rows)).gives([0.91, 0.56, -0.53])
    size = rng.randint(2, 5)
    yield case(w=numbers(rng, size), b=number(rng), x=[numbers(rng, size) for _ in range(rng.randint(2, 6))])


@check("parameter_shapes", group="shapes", points=1, about=INIT)
def shapes_of_parameters(rng):
    """w has one entry per input, and b is one number."""
    for size in (2, 1, rng.randint(3, 8)):
        yield case(n_inputs=size)


@check("score_shape", group="shapes", points=3, about=LINEAR, needs=[keeps_parameters])
def shapes_of_scores(rng):
    """One example gets one score, and a batch (n, d) gets (n,)."""
    for shape in [(2,), (1,), (4, 2), (1, 3), (3, 1), (1, 1), (3, 3), (rng.randint(5, 9), rng.randint(2, 4))]:
        yield case(d=shape[-1], size=shape)


@check("score_type", group="shapes", points=0.25, about=LINEAR, needs=[keeps_parameters])
def scores_are_an_array(rng):
    """The scores of a batch are a NumPy array."""
    yield case(rows=array(ROWS))


# Activations.


@check("step", group="activation", points=0.75, about="step")
def step_has_two_sides(rng):
    """step gives 1 for a positive score and 0 for a negative one."""
    for z in (2.0, -4.0, 0.25, -0.25, 0.75, -0.75, 1e-4, -1e-4, abs(number(rng, 50)), -abs(number(rng, 50))):
        yield case(z=z).gives(int(z > 0))


@check("step_of", group="activation", points=0.5, about="step")
def step_takes_an_array(rng):
    """step works on each entry of an array."""
    yield case(z=array([2.0, -4.0, 0.25])).gives([1, 0, 1])
    yield case(z=array([[3, -1], [-2, -5]]))
    yield case(z=array(numbers(rng, 8)))


@check("step", group="activation", points=0.75, about="step", needs=[step_takes_an_array])
def step_fires_at_zero(rng):
    """step gives 1 at exactly zero, and 0 just below it."""
    yield case(z=0.0).gives(1)
    yield case(z=-0.0).gives(1)
    yield case(z=-1e-18).gives(0)
    yield case(z=[0.0, -0.0, -1e-18]).gives([1, 1, 0])


@check("step_shape", group="shapes", points=2, about="step")
def step_keeps_the_shape(rng):
    """step keeps the shape of its input."""
    for shape in [(3,), (), (1,), (2, 1), (rng.randint(2, 5), rng.randint(2, 5))]:
        yield case(size=shape)


@check("sigmoid", group="activation", points=1, about="sigmoid", worked=worked_sigmoid)
def sigmoid_values(rng):
    """sigmoid is 1 / (1 + e^-z), for a number or an array."""
    yield case(z=2.0)
    yield case(z=0).gives(0.5)
    yield case(z=-1.0)
    yield case(z=array([[-9, -3], [1, 9]]))
    yield case(z=array([0.5, -0.5, *numbers(rng, 3, 6)]))


@check("sigmoid", group="activation", points=0.5, about="sigmoid")
def sigmoid_at_the_extremes(rng):
    """sigmoid is 1 at 1000 and 0 at -1000."""
    yield case(z=1000.0).gives(1)
    yield case(z=-1000.0).gives(0)
    yield case(z=array([-1000.0, 1000.0, number(rng)]))


@check("sigmoid_shape", group="shapes", points=1, about="sigmoid")
def sigmoid_keeps_the_shape(rng):
    """sigmoid keeps the shape of its input."""
    for shape in [(3,), (), (1,), (rng.randint(2, 5), rng.randint(2, 5))]:
        yield case(size=shape)


@check("signature", group="activation", points=0.5, about=INIT, needs=[keeps_parameters])
def has_the_signature(rng):
    """Neuron takes its arguments in the handout's order, with its defaults, and keeps the activation's name."""
    yield case(activation=rng.choice(["sigmoid", "identity"]), w=numbers(rng, 2), b=number(rng))


SCORES = [scores_by_hand, scores_any_size]
CLASSES = [*SCORES, step_has_two_sides]


@check("forward", group="activation", points=0.5, about=FORWARD, needs=CLASSES, worked=worked_class)
def forward_with_step(rng):
    """A step neuron's output is the step of its score."""
    yield case(activation="step", w=[2.0, -1.0], b=-1.0, x=array([2.0, 1.0])).gives(1)
    yield case(activation="step", w=[2.0, -1.0], b=-1.0, x=array([0.0, 3.0])).gives(0)
    yield case(activation="step", **clear_example(rng, rng.randint(0, 1)))


@check(
    "forward",
    group="activation",
    points=0.5,
    about=FORWARD,
    needs=[*SCORES, scores_a_batch, sigmoid_values],
    worked=worked_score,
)
def forward_with_sigmoid(rng):
    """A sigmoid neuron's output is the sigmoid of its score."""
    yield case(activation="sigmoid", w=[2.0, -1.0], b=-1.0, x=array([2.0, 1.0]))
    yield case(activation="sigmoid", w=[2.0, -1.0], b=-1.0, x=array([[0, 3], [1, 0], [8, 1]]))
    yield case(activation="sigmoid", w=numbers(rng, 3, 1), b=number(rng, 1), x=array(numbers(rng, 3, 1)))


@check("forward", group="activation", points=0.5, about=FORWARD, needs=SCORES, worked=worked_score)
def forward_with_identity(rng):
    """An identity neuron's output is its score."""
    yield case(activation="identity", w=[2.0, -0.5], b=-1.0, x=array([0, 45])).gives(-23.5)
    yield case(activation="identity", w=numbers(rng, 3), b=number(rng), x=array(numbers(rng, 3)))


@check(
    "forward",
    group="activation",
    points=0.25,
    about=FORWARD,
    needs=[forward_with_step, forward_with_sigmoid, step_fires_at_zero, sigmoid_at_the_extremes],
    worked=worked_score,
)
def forward_at_the_edges(rng):
    """A neuron's output is right for a score of exactly zero, and for one far from it."""
    yield case(activation="step", w=[2.0, -1.0], b=-1.0, x=array([1.0, 1.0])).gives(1)
    yield case(activation="step", w=[2.0, -1.0], b=-1.0, x=array([[1.0, 1.0], [1.0, 1.25]])).gives([1, 0])
    yield case(activation="sigmoid", w=[1000.0], b=0.0, x=array([[1.0], [-1.0]])).gives([1, 0])


@check("forward_by_name", group="activation", points=0.5, about=FORWARD, needs=SCORES)
def refuses_unknown_activations(rng):
    """An unknown activation raises ValueError."""
    for name in ("relu", "tanh", "id"):
        yield case(activation=name).raises(ValueError)
    yield case(activation=f"kind_{rng.randint(1, 999)}").raises(ValueError)
    yield case(activation="identity")


BATCHES = [shapes_of_scores, step_keeps_the_shape, sigmoid_keeps_the_shape]


@check("forward_shape", group="shapes", points=2, about=FORWARD, needs=BATCHES)
def shapes_of_outputs(rng):
    """forward gives the same shape as the score, with any activation."""
    for activation in ("step", "sigmoid", "identity"):
        for shape in [(2,), (1, 2), (rng.randint(2, 5), 3)]:
            yield case(activation=activation, d=shape[-1], size=shape)


@check("forward_type", group="shapes", points=0.25, about=FORWARD, needs=[*BATCHES, scores_are_an_array])
def outputs_are_an_array(rng):
    """A neuron's outputs for a batch are a NumPy array."""
    for activation in ("step", "sigmoid", "identity"):
        yield case(activation=activation, rows=array(ROWS))


@check(
    "predict",
    group="activation",
    points=1,
    about=PREDICT,
    needs=[has_the_signature, forward_with_step],
    worked=worked_class,
)
def predicts_one(rng):
    """predict_one gives the class of one example."""
    yield case(w=[3.0, -4.0], b=-6.0, x=array([4.0, 1.0])).gives(1)
    yield case(w=[3.0, -4.0], b=-6.0, x=array([4.0, 2.0])).gives(0)
    yield case(w=[5.0, -3.0], b=0.4, x=array([0.0, 0.0])).gives(1)
    yield case(w=[0.0, 0.0], b=-2.0, x=array([100.0, -7.0])).gives(0)
    yield case(w=[1.0], b=0.0, x=array([-0.25])).gives(0)
    for side in rng.sample([0, 1], 2):
        yield case(**clear_example(rng, side))


@check(
    "predict",
    group="activation",
    points=0.25,
    about=PREDICT,
    needs=[forward_with_step, step_fires_at_zero, forward_at_the_edges],
    worked=worked_class,
)
def the_line_is_class_one(rng):
    """An example exactly on the line is in class 1, and one just below it is not."""
    yield case(w=[2.0, -1.0], b=-1.0, x=array([1.0, 1.0])).gives(1)
    yield case(w=[-2.0, 1.0], b=1.0, x=array([1.0, 1.0])).gives(1)
    yield case(w=[1.0], b=0.0, x=array([-1e-9])).gives(0)


@check("drawn_weights", group="activation", points=0.5, about=INIT, tolerance=0.01)
def draws_small_weights(rng):
    """Without weights, they are drawn from a normal of mean 0 and deviation 0.1."""
    yield case(seed=rng.randint(1, 9999)).gives(mean=0.0, deviation=0.1)


@check("given_generator", group="activation", points=0.5, about=INIT)
def draws_with_the_given_generator(rng):
    """The weights are drawn with the generator that is passed in."""
    yield case(n_inputs=rng.randint(2, 8), seed=rng.randint(1, 9999))


@check("no_generator", group="activation", points=0.5, about=INIT)
def draws_the_same_by_default(rng):
    """Without a generator, a neuron gets the same small weights each time."""
    yield case(n_inputs=50)


# One update.

ONE_UPDATE = {"group": "update", "about": UPDATE, "needs": [predicts_one], "worked": worked_update}
FALSE_NEGATIVE = {"w": [0.0, 0.0], "b": -0.2, "x": array([1.0, 1.0]), "target": 1, "lr": 0.2}
FALSE_POSITIVE = {"w": [0.5, 0.5], "b": 0.0, "x": array([3.0, 1.0]), "target": 0, "lr": 0.1}
BOLD_STEP = {"w": [-0.2, 0.1], "b": -0.5, "x": array([1.0, 2.0]), "target": 1, "lr": 0.5}


@check("update", points=4, ignore=["error"], **ONE_UPDATE)
def false_negative(rng):
    """A missed 1 moves the weights towards the example, and raises the bias."""
    yield case(**BOLD_STEP).gives(w=[0.3, 1.1], b=0, error=1)
    yield case(**FALSE_NEGATIVE).gives(w=[0.2, 0.2], b=0, error=1)
    yield case(w=[0.12345, -0.5, 0.25], b=-0.31234, x=array([-0.777, 2.0, 0.0]), target=1, lr=0.013)
    for size in (1, rng.randint(3, 8)):
        yield case(**clear_example(rng, 0, size), target=1, lr=rate(rng))


@check("update", points=4, ignore=["error"], **ONE_UPDATE)
def false_positive(rng):
    """A false 1 moves the weights away from the example, and lowers the bias."""
    yield case(**FALSE_POSITIVE).gives(w=[0.2, 0.4], b=-0.1, error=-1)
    yield case(w=[-1.0, 12.0], b=25.5, x=array([20.0, -0.125]), target=0, lr=0.9)
    for size in (2, rng.randint(3, 8)):
        yield case(**clear_example(rng, 1, size), target=0, lr=rate(rng))


@check("update", points=3, ignore=["error"], **ONE_UPDATE)
def right_answer_changes_nothing(rng):
    """A right prediction leaves the weights and the bias alone."""
    yield case(w=[2.0, -1.0], b=-1.0, x=array([2.0, 1.0]), target=1, lr=0.5)
    yield case(w=[2.0, -1.0], b=-1.0, x=array([0.0, 3.0]), target=0, lr=0.5)
    for side in (0, 1):
        yield case(**clear_example(rng, side), target=side, lr=rate(rng))


@check("update", points=2, ignore=["w", "b"], **ONE_UPDATE)
def returns_the_error(rng):
    """The update returns the error: 1, -1 or 0."""
    yield case(**BOLD_STEP).gives(error=1)
    yield case(**FALSE_POSITIVE).gives(error=-1)
    yield case(w=[2.0, -1.0], b=-1.0, x=array([2.0, 1.0]), target=1, lr=0.5).gives(error=0)
    yield case(**clear_example(rng, 0), target=0, lr=rate(rng)).gives(error=0)
    yield case(**clear_example(rng, rng.randint(0, 1)), target=rng.randint(0, 1), lr=rate(rng))


@check("update_by_default", points=0.5, **ONE_UPDATE)
def default_rate(rng):
    """The learning rate is 0.2 unless it is given."""
    yield case(w=[0.0, 0.0], b=-1.0, x=array([1.0, 2.0]), target=1).gives(w=[0.2, 0.4], b=-0.8)
    yield case(**clear_example(rng, 1), target=0)


@check("default_after_a_rate", group="update", points=0.25, about=UPDATE, needs=[false_positive, default_rate])
def rate_is_not_remembered(rng):
    """A rate that is given holds for that update only."""
    yield case(lr=rng.choice([0.1, 0.5, 0.9]))


def is_used_or_refused(seen, lr):
    if seen == "refused" or abs(seen - lr) < 1e-5:
        return None
    return f"With lr={lr:g} and an error of 1, b should gain {lr:g}. It gained {seen:g}."


@check("unusual_rate", group="update", points=0.25, about=UPDATE, needs=[false_negative], judge=is_used_or_refused)
def unusual_rates_are_not_replaced(rng):
    """A rate of 0, or one over 1, is either used or refused."""
    yield case(lr=0.0)
    yield case(lr=1.5)


@check("update", points=2, ignore=["error"], **ONE_UPDATE)
def updates_from_lists_and_ints(rng):
    """The update works when the weights are ints and the example is a list."""
    yield case(w=[2, -1], b=-1, x=[2, 1], target=0, lr=0.25)
    yield case(w=array([2, -1]), b=-1, x=array([0, 3]), target=1, lr=0.0625)
    example = clear_example(rng, 0)
    yield case(w=example["w"], b=example["b"], x=example["x"].tolist(), target=1, lr=rate(rng))


@check("update_then_score", points=2, **ONE_UPDATE)
def update_changes_the_score(rng):
    """After an update, the same example gets a new score."""
    yield case(**BOLD_STEP).gives(**{"new score": 2.5})
    yield case(**FALSE_NEGATIVE).gives(**{"new score": 0.4})
    yield case(**FALSE_POSITIVE).gives(**{"new score": 0.9})
    yield case(**FALSE_POSITIVE | {"lr": 0.125})
    yield case(**clear_example(rng, 1, 2), target=0, lr=0.1)


@check("updates", group="update", points=2, about=UPDATE, needs=[predicts_one])
def two_updates_add_up(rng):
    """A second update starts from where the first one left off."""
    yield case(w=[1.0, 1.0], b=2.0, rows=array([[4.0, 2.0], [1.0, 8.0]]), targets=array([0, 0]), lr=0.125)
    yield case(w=[0.5, 0.5], b=0.0, rows=array([[3.0, 1.0], [3.0, 1.0]]), targets=array([0, 0]), lr=0.5)
    w, rows = (
        [4 + abs(weight) for weight in numbers(rng, 2)],
        [[1 + abs(v) for v in numbers(rng, 2)] for _ in "ab"],
    )
    yield case(w=w, b=number(rng, 1), rows=array([rows[0], [-v for v in rows[1]]]), targets=array([0, 1]), lr=0.3)


@check(
    "update",
    group="activation",
    points=0.25,
    about=UPDATE,
    needs=[predicts_one, the_line_is_class_one],
    ignore=["b", "error"],
    worked=worked_update,
)
def no_update_on_the_line(rng):
    """An example of class 1 that lies on the line needs no update."""
    yield case(w=[2.0, -1.0], b=-1.0, x=array([1.0, 1.0]), target=1, lr=0.5).gives(w=[2, -1])


@check("update_smooth", group="activation", points=0.5, about=UPDATE, needs=[keeps_parameters, predicts_one])
def only_step_neurons_learn(rng):
    """The update raises ValueError unless the activation is "step"."""
    yield case(activation="sigmoid", target=0).raises(ValueError)
    yield case(activation="identity", target=1).raises(ValueError)
    yield case(activation="step", target=1)


# Training. It is judged by its predictions alone: at lr=0.2 the final weights are an accident of rounding.

UPDATES = [
    false_negative,
    false_positive,
    right_answer_changes_nothing,
    two_updates_add_up,
    no_update_on_the_line,
]
TRAINING = {"about": UPDATE, "needs": UPDATES, "ignore": ["mistakes", "w", "b"]}


def gate(targets, epochs):
    return case(rows=array(ROWS), targets=targets, lr=0.2, epochs=epochs, until_clean=False)


@check("train", group="gates", points=5, **TRAINING)
def learns_and(rng):
    """Eight epochs from zero weights learn AND."""
    yield gate(AND, 8).gives(predictions=AND)


@check("train", group="gates", points=5, **TRAINING)
def learns_or(rng):
    """Eight epochs from zero weights learn OR."""
    yield gate(OR, 8).gives(predictions=OR)


def separable(rng, size):
    """Six points, with a wide gap between the classes.

    The perceptron theorem allows (radius / margin)² mistakes, under either rule for ties: at most 21 here.
    """
    signs = [rng.choice([-1, 1]) for _ in range(size)]
    targets = rng.sample([0, 0, 0, 1, 1, 1], 6)
    rows = [[sign * (2 * target - 1) * rng.randint(2, 8) / 4 for sign in signs] for target in targets]
    return case(rows=array(rows), targets=targets, lr=0.25, epochs=24, until_clean=True).gives(predictions=targets)


@check("train", group="gates", points=5, **TRAINING)
def learns_other_separable_sets(rng):
    """Training learns other sets that a line can separate."""
    for rows, targets in [(ROWS, [1, 1, 1, 0]), ([[1.0], [2.0], [-1.0], [8.0]], [0, 1, 0, 1])]:
        yield case(rows=array(rows), targets=targets, lr=0.25, epochs=24, until_clean=True).gives(predictions=targets)
    for size in (2, rng.randint(3, 5)):
        yield separable(rng, size)


NO_LINE = (
    "No line separates XOR, so that is a bug. The four rows need b < 0, w1 + b >= 0, w2 + b >= 0 and "
    "w1 + w2 + b < 0. Adding the middle two gives w1 + w2 + 2b >= 0; adding the outer two gives w1 + w2 + 2b < 0."
)
WALL = {"group": "xor_wall", "about": UPDATE, "needs": UPDATES, "requires": [learns_and, learns_or]}


def no_clean_epoch(seen, **_):
    if 0 in seen["mistakes"]:
        return f"Epoch {seen['mistakes'].index(0) + 1} on XOR had no mistake. {NO_LINE}"
    return None


def never_xor(seen, **_):
    return f"One neuron predicted {XOR}. {NO_LINE}" if seen["predictions"] == XOR else None


@check("train", points=6, judge=no_clean_epoch, **WALL)
def xor_has_no_clean_epoch(rng):
    """The rule that learns AND and OR makes a mistake on XOR in each of 20 epochs."""
    yield gate(XOR, 20)


@check("train", points=4, judge=never_xor, **WALL)
def xor_is_never_learned(rng):
    """After those 20 epochs, one neuron still does not predict XOR."""
    yield gate(XOR, 20)


# Layers.


@check("layer_members", group="xor_network", points=0.5, about="Layer.__init__", needs=[keeps_parameters])
def layer_keeps_its_neurons(rng):
    """A layer keeps its own neurons, in order, in neurons."""
    yield case(biases=[2.0, 3.0, 1.0])
    yield case(biases=numbers(rng, rng.randint(1, 4)))


LAYERS = [layer_keeps_its_neurons, has_its_own_parameters, forward_with_step]
LAYER_BATCHES = [*LAYERS, scores_a_batch, step_takes_an_array, shapes_of_outputs]
HIDDEN = [([1.0, 1.0], -0.5), ([1.0, 1.0], -1.5)]


@check("layer", group="xor_network", points=2, about=LAYER, needs=LAYER_BATCHES)
def hidden_layer_by_hand(rng):
    """An OR neuron and an AND neuron, side by side, give one column each."""
    neurons = [("step", w, b) for w, b in HIDDEN]
    yield case(neurons=neurons, x=array(ROWS)).gives([[0, 0], [1, 0], [1, 0], [1, 1]])
    yield case(neurons=neurons, x=array([rng.choice(ROWS) for _ in range(6)]))


@check("network", group="xor_network", points=3, about=LAYER, needs=LAYER_BATCHES)
def two_layers_give_xor(rng):
    """That hidden layer and an output neuron give XOR, with no training."""
    for rows in (ROWS, [rng.choice(ROWS) for _ in range(6)]):
        network = case(hidden=HIDDEN, w=[1.0, -2.0], b=-0.5, rows=array(rows))
        yield network.gives(output=[int(left != right) for left, right in rows])


@check("network", group="xor_network", points=3, about=LAYER, needs=LAYER_BATCHES)
def other_networks(rng):
    """Networks with uneven weights give the right hidden values and outputs."""
    uneven = [([2.0, -1.0], -0.75), ([-1.0, 3.0], 0.75)]
    yield case(hidden=uneven, w=[2.0, -1.0], b=0.25, rows=array([[1.0, 0.0], [2.0, 1.0]]))
    yield case(hidden=[*uneven, HIDDEN[1]], w=[2.0, -1.0, -3.0], b=0.25, rows=array([*ROWS, [-1.0, 0.0]]))
    for k in (3, rng.randint(2, 5)):
        # Whole weights and inputs with a bias that ends in a half keep every score off zero.
        d = rng.randint(2, 4)
        hidden = [([rng.randint(-4, 4) for _ in range(d)], rng.randint(-2, 1) + 0.5) for _ in range(k)]
        rows = [[rng.randint(-3, 3) for _ in range(d)] for _ in range(rng.randint(3, 6))]
        w = [rng.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0]) for _ in range(k)]
        yield case(hidden=hidden, w=w, b=rng.randint(-2, 1) + 0.5, rows=array(rows))


@check(
    "layer",
    group="xor_network",
    points=1,
    about=LAYER,
    needs=[*LAYERS, forward_with_identity, scores_a_list, scores_a_batch, shapes_of_outputs],
)
def neurons_keep_their_activations(rng):
    """Each neuron of a layer applies its own activation."""
    neurons = [("step", [2.0, -1.0], -1.0), ("identity", [0.5, 0.25], 0.125)]
    yield case(neurons=neurons, x=array([2, 1])).gives([1, 1.375])
    yield case(neurons=neurons, x=[[2, 1], [0, 5], [4, 1]])
    yield case(neurons=[("identity", numbers(rng, 2), 0.00005), neurons[0]], x=[0.0, 0.25])


@check("layer", group="activation", points=0.25, about=LAYER, needs=[hidden_layer_by_hand, forward_at_the_edges])
def layer_fires_on_the_line(rng):
    """In a layer too, a score of exactly zero gives 1."""
    neurons = [("step", [2.0, -1.0], -1.0)]
    yield case(neurons=neurons, x=array([[1.0, 1.0], [1.0, 1.25]])).gives([[1], [0]])


@check("layer_twice", group="xor_network", points=0.5, about=LAYER, needs=LAYER_BATCHES)
def layer_can_be_used_again(rng):
    """A layer's output does not depend on what it was given before."""
    yield case(first=array([[2.0, 1.0], [1.0, 3.0]]), second=array([[0.0, 1.0], [4.0, 2.0]]))
    yield case(first=array([[2.0, 1.0]]), second=array([[0.0, 1.0], [4.0, 2.0], [1.0, 5.0]]))


@check("layer_shape", group="shapes", points=2, about=LAYER, needs=[*LAYERS, shapes_of_outputs])
def layer_shape_for_one_example(rng):
    """A layer of k neurons gives (k,) for one example."""
    for k, d in [(3, 2), (1, 2), (2, 1), (rng.randint(2, 4), rng.randint(2, 5))]:
        yield case(k=k, d=d, size=(d,))


@check("layer_shape", group="shapes", points=3, about=LAYER, needs=[*LAYERS, shapes_of_outputs])
def layer_shape_for_a_batch(rng):
    """A layer of k neurons gives (n, k) for a batch of n."""
    for n, k, d in [
        (4, 3, 2),
        (1, 2, 3),
        (3, 1, 2),
        (1, 1, 1),
        (2, 2, 2),
        (rng.randint(5, 9), 2, rng.randint(1, 4)),
    ]:
        yield case(k=k, d=d, size=(n, d))


@check("layer_type", group="shapes", points=0.5, about=LAYER, needs=[*LAYERS, shapes_of_outputs])
def layer_gives_an_array(rng):
    """A layer's result for a batch is a NumPy array."""
    yield case(rows=array(ROWS))


# Advice.


@advice(
    "callers_arrays",
    about=UPDATE,
    needs=[takes_an_array_of_weights, false_positive],
    hint="Two neurons made from one array would then train each other. np.array makes a copy; np.asarray does not.",
)
def leaves_the_callers_arrays_alone(rng):
    """Training changes an array that belongs to the caller."""
    yield case(w=array([1.0, 1.0]), x=array([1.0, 2.0]))


@advice(
    "sigmoid_warnings",
    about="sigmoid",
    needs=[sigmoid_values, sigmoid_at_the_extremes],
    hint="The result is still right, but NumPy warns. Can you arrange never to raise e to a large positive power?",
)
def sigmoid_does_not_overflow(rng):
    """sigmoid overflows for a score far from zero."""
    yield case(z=array([-1000.0, 1000.0]))


@advice(
    "step_of",
    about="step",
    needs=[step_has_two_sides, step_takes_an_array],
    hint="Comparing a Python number gives a bool, which has none of NumPy's methods. Make z an array first.",
)
def step_takes_a_python_number(rng):
    """step fails on a plain Python number."""
    yield case(z=2.0)


@advice(
    "default_seed",
    about=INIT,
    needs=[draws_the_same_by_default, draws_with_the_given_generator],
    hint="With a NumPy generator seeded with 0, your numbers will match your classmates'.",
)
def default_generator_is_seeded_with_zero(rng):
    """The default weights do not come from a generator seeded with 0."""
    yield case()


@advice(
    "weight_type",
    about=INIT,
    needs=[takes_an_array_of_weights, updates_from_lists_and_ints],
    hint="An array of ints cannot hold a fraction, so a step that is made in place would fail. Choose w's type.",
)
def weights_are_floats(rng):
    """Weights that are given as ints stay ints."""
    yield case(w=[2, -1])


@advice(
    "layer_after_training",
    about=LAYER,
    needs=[hidden_layer_by_hand, layer_shape_for_one_example, false_positive],
    hint="A copy of the weights goes out of date when a neuron learns. When does your layer read them?",
)
def layer_follows_its_neurons(rng):
    """A layer does not notice that one of its neurons has been trained."""
    yield case(x=array([1.0]))


# Pictures of what the learner's own code did.


def points(rows, targets, predictions):
    return [
        Point(x=x, y=y, kind=target, wrong=prediction != target)
        for (x, y), target, prediction in zip(rows, targets, predictions, strict=True)
    ]


def boundary_figure(name, targets, seen):
    (wx, wy), bias = seen["w"], seen["b"]
    marks = points(ROWS, targets, seen["predictions"])
    right = sum(not mark.wrong for mark in marks)
    return Figure(
        title=f"What your neuron learned for {name}",
        caption=f"w = [{wx:.3g}, {wy:.3g}] and b = {bias:.3g}. It gets {right} of the 4 rows right."
        + " No line can get all four." * (targets == XOR),
        x_label="x1",
        y_label="x2",
        points=marks,
        boundary=Boundary(wx=wx, wy=wy, bias=bias),
    )


@figure(learns_and)
def and_boundary(seen):
    return boundary_figure("AND", AND, seen)


@figure(learns_or)
def or_boundary(seen):
    return boundary_figure("OR", OR, seen)


@figure(xor_has_no_clean_epoch)
def xor_boundary(seen):
    return boundary_figure("XOR", XOR, seen)


@figure(learns_and, learns_or, xor_has_no_clean_epoch)
def mistakes_per_epoch(*runs):
    series = [
        Series(label=name, values=seen["mistakes"]) for name, seen in zip(("AND", "OR", "XOR"), runs, strict=True)
    ]
    endings = [
        f"{line.label} first has no mistake in epoch {line.values.index(0) + 1}"
        if 0 in line.values
        else f"{line.label} has a mistake in every epoch"
        for line in series
    ]
    caption = "; ".join(endings) + "."
    return Figure(title="Mistakes per epoch", caption=caption, x_label="epoch", y_label="mistakes", series=series)


@figure(two_layers_give_xor)
def hidden_space(seen):
    marks = [
        mark.model_copy(update={"label": f"{x:g}{y:g}"})
        for mark, (x, y) in zip(points(seen["hidden"], XOR, seen["output"]), ROWS, strict=True)
    ]
    places = ", ".join(f"{mark.label} to ({mark.x:g}, {mark.y:g})" for mark in marks)
    return Figure(
        title="XOR as your hidden layer sees it",
        caption=f"The layer moves {places}. The line is the output neuron's.",
        x_label="OR neuron",
        y_label="AND neuron",
        points=marks,
        boundary=Boundary(wx=1, wy=-2, bias=-0.5),
    )
