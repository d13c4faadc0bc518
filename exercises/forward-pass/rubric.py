"""The rubric. Each check has fixed cases, which catch a mistake on every seed, and then drawn ones."""

from itertools import pairwise

from grader import array, case, check

INIT, FORWARD, NETWORK = "Layer.__init__", "Layer.forward", "MLP.forward"

W, B = [[1.0, -1.0, 0.0], [2.0, 0.0, -3.0]], [0.5, -0.5, 1.0]
SQUARE = [[1.0, -2.0], [0.5, 3.0]]
TWO_LAYERS = [(W, B, "relu"), ([[0.5], [1.0], [-0.25]], [-3.0], "tanh")]
ALL_SQUARE = [(SQUARE, [0.5, -1.0], "relu"), ([[0.25, 1.0], [-0.5, 2.0]], [1.0, -4.0], "identity")]
ROWS, INT_ROWS = [[1.0, 2.0], [-1.0, 0.25]], [[1, 2], [-1, 0]]
# On INT_ROWS the first layer's scores are whole, so that a layer that truncates them does not fail the network too.
WHOLE_AT_FIRST = [(W, [-4.0, 1.0, 1.0], "tanh"), TWO_LAYERS[1]]


def numbers(rng, size):
    return [rng.randint(-200, 200) / 100 for _ in range(size)]


def matrix(rng, rows, columns):
    return [numbers(rng, columns) for _ in range(rows)]


def drawn_layer(rng, n, d_in, d_out):
    return {"W": array(matrix(rng, d_in, d_out)), "b": array(numbers(rng, d_out)), "X": array(matrix(rng, n, d_in))}


def fixed_layer(rows=ROWS):
    return {"W": array(W), "b": array(B), "X": array(rows)}


def drawn_network(rng, depth):
    sizes = [rng.randint(2, 4) for _ in range(depth + 1)]
    layers = [
        (matrix(rng, d_in, d_out), numbers(rng, d_out), rng.choice(["relu", "tanh", "identity"]))
        for d_in, d_out in pairwise(sizes)
    ]
    return {"layers": layers, "X": array(matrix(rng, rng.randint(2, 5), sizes[0]))}


def worked_scores(W, b, X, **_):
    def written(value):
        return f"({value:g})" if value < 0 else f"{value:g}"

    column = [row[0] for row in W]
    products = " + ".join(f"{written(x)}·{written(w)}" for x, w in zip(X[0], column, strict=True))
    z = round(sum(x * w for x, w in zip(X[0], column, strict=True)) + b[0], 10)
    return f"Z[0, 0] takes row 0 of X and column 0 of W: {products} + {written(b[0])} = {z:g}"


def worked_count(sizes):
    parts = " + ".join(f"({d_in}·{d_out} + {d_out})" for d_in, d_out in pairwise(sizes))
    return f"{parts} = {sum((d_in + 1) * d_out for d_in, d_out in pairwise(sizes))}"


@check("relu", group="relu", points=6, about="relu")
def relu_of_a_vector(rng):
    """relu keeps positive entries, and turns negative ones to 0."""
    yield case(z=array([-2.0, 0.0, 0.5, 30.0])).gives([0, 0, 0.5, 30])
    yield case(z=array([-0.001, 0.001]))
    yield case(z=array(numbers(rng, 6)))


@check("relu", group="relu", points=4, about="relu")
def relu_of_a_batch(rng):
    """relu keeps the shape of a batch."""
    yield case(z=array([[-1.0, 2.5], [0.25, -4.0], [7.0, 0.0]]))
    yield case(z=array([[3, -1]]))
    yield case(z=array(matrix(rng, rng.randint(2, 5), rng.randint(1, 4))))


@check("new_shapes", group="start", points=5, about=INIT)
def shapes_of_parameters(rng):
    """W is (d_in, d_out), and b is (d_out,)."""
    yield case(d_in=2, d_out=3).gives(W=(2, 3), b=(3,))
    yield case(d_in=1, d_out=1)
    yield case(d_in=rng.randint(2, 9), d_out=rng.randint(1, 9))


# The draw is the learner's own, and may be unseeded, so it is judged by its statistics. With 20,000 weights, 5% is
# seven standard errors of the mean and ten of the deviation, and yet no other usual scale comes that near.


def is_centred(seen, d_in, **_):
    if not seen["deviation"] > 1e-9:
        return f"With {d_in} inputs, every weight is {seen['mean'] + 0:.2g}."
    if seen["repeats"]:
        return "Whole rows or columns of W are the same. Each weight needs a draw of its own."
    if not abs(seen["mean"]) <= 0.05 * seen["deviation"]:
        return f"The weights' mean is {seen['mean']:.2g}, and it should be near 0."
    return None


def has_hes_spread(seen, d_in, **_):
    def near(value, aim):
        return abs(value - aim) <= 0.05 * aim

    deviation, wanted = seen["deviation"], (2 / d_in) ** 0.5
    if near(deviation, wanted):
        return None
    problem = f"With {d_in} inputs the deviation is {deviation:.2g}, and it should be near {wanted:.2g}."
    if near(seen["largest"], wanted):
        return f"{problem} An even spread between ±{wanted:.2g} has a deviation of only {wanted:.2g} / sqrt(3)."
    if near(deviation, wanted**2):
        return f"{problem} Yours is near 2 / d_in, which is the variance."
    return problem


@check("new_draw", group="start", points=2, about=INIT, judge=is_centred)
def random_weights(rng):
    """W is drawn at random, around 0."""
    yield case(d_in=100, d_out=200)
    # Here 2 // d_in is not 0, which tells a scale that is rounded down from weights that are never drawn.
    yield case(d_in=2, d_out=10_000)


@check("new_weights", group="start", points=6, about=INIT, requires=[random_weights], judge=has_hes_spread)
def he_initialisation(rng):
    """W is drawn with deviation sqrt(2 / d_in)."""
    yield case(d_in=5, d_out=4000)
    yield case(d_in=400, d_out=50)
    yield case(d_in=rng.randint(25, 40), d_out=800)


@check("scores", group="layer", points=8, about=FORWARD, worked=worked_scores)
def scores_a_batch(rng):
    """A layer's scores are X @ W + b."""
    yield case(**fixed_layer([[1.0, 2.0]])).gives([[5.5, -1.5, -5]])
    yield case(**fixed_layer())
    yield case(**fixed_layer(INT_ROWS))
    yield case(**drawn_layer(rng, rng.randint(4, 6), rng.randint(2, 3), 1))


@check("scores", group="layer", points=4, about=FORWARD, worked=worked_scores)
def scores_a_square_batch(rng):
    """The scores are right when X and W are square, where a wrong order raises no error."""
    yield case(W=array(SQUARE), b=array([0.5, -1.0]), X=array(ROWS))
    yield case(**drawn_layer(rng, 3, 3, 3))


SCORES = [scores_a_batch, scores_a_square_batch]


@check("activated", group="layer", points=7, about=FORWARD, needs=SCORES)
def applies_its_activation(rng):
    """A layer returns its own activation of the scores."""
    yield case(**fixed_layer([[1.0, 2.0]]), activation="relu").gives([[5.5, 0, 0]])
    yield case(**fixed_layer(), activation="tanh")
    yield case(**fixed_layer(), activation="softmax")
    yield case(**drawn_layer(rng, 3, 4, 2), activation=rng.choice(["relu", "tanh"]))


@check("kept", group="layer", points=4, about=FORWARD, needs=SCORES)
def keeps_z_and_a(rng):
    """A layer keeps the Z and the A of its latest pass."""
    yield case(**fixed_layer())
    yield case(**drawn_layer(rng, 2, 3, 4))


@check("kept_with_own_relu", group="layer", points=2, about="relu", needs=[relu_of_a_batch, keeps_z_and_a])
def relu_leaves_z_alone(rng):
    """With your relu as its activation, a layer's Z still holds the negative scores."""
    yield case(**fixed_layer())
    yield case(**drawn_layer(rng, 2, 3, 4))


# What a constructor keeps shows only through forward. So its check comes after one that runs forward on a lone object,
# which takes the blame for a fault in forward, and before those that shared state would upset.


def first_layer_is_unchanged(seen, **_):
    if seen["changed"]:
        return f"Making a second layer changed the first one's {' and '.join(seen['changed'])}."
    return None


@check(
    "second_layer",
    group="start",
    points=2,
    about=INIT,
    needs=[shapes_of_parameters, applies_its_activation, keeps_z_and_a],
    judge=first_layer_is_unchanged,
)
def layers_are_separate(rng):
    """A layer keeps its own W, b and activation when another is made."""
    yield case(X=array(ROWS))


LAYER = [applies_its_activation, keeps_z_and_a, layers_are_separate]


@check("cached_input", group="cache", points=3, about=NETWORK, needs=LAYER)
def cache_has_the_input(rng):
    """cache["A0"] is the input."""
    yield case(X=array(ROWS))
    yield case(X=array(matrix(rng, 2, 2)))


@check("second_network", group="network", points=2, about="MLP.__init__", needs=[*LAYER, cache_has_the_input])
def networks_are_separate(rng):
    """A network keeps its own layers when another is made."""
    yield case(X=array(ROWS)).gives({"same output": True})


PARTS = [*LAYER, networks_are_separate]


@check("output", group="network", points=12, about=NETWORK, needs=PARTS)
def chains_its_layers(rng):
    """Each layer reads the output of the one before, and the network gives the last one's."""
    yield case(layers=ALL_SQUARE, X=array(ROWS))
    yield case(layers=TWO_LAYERS, X=array(ROWS))
    yield case(layers=WHOLE_AT_FIRST, X=array(INT_ROWS))
    for depth in (1, rng.randint(3, 4)):
        yield case(**drawn_network(rng, depth))


@check("output_shape", group="network", points=6, about=NETWORK, needs=[shapes_of_parameters, *PARTS])
def one_output_row_for_each_input_row(rng):
    """Sizes 8-16-12-8-3 give (10, 3) for ten rows, and (1, 3) for one."""
    yield case(sizes=[8, 16, 12, 8, 3], rows=10).gives(shape=(10, 3))
    yield case(sizes=[8, 16, 12, 8, 3], rows=1).gives(shape=(1, 3))
    yield case(sizes=[rng.randint(2, 6), rng.randint(2, 6), 1], rows=rng.randint(2, 6))


@check("cache_keys", group="cache", points=5, about=NETWORK, needs=PARTS)
def cache_has_every_layer(rng):
    """The cache has the key "A0", and a number for each layer, from 0."""
    yield case(depth=4).gives(keys={"A0", 0, 1, 2, 3})
    yield case(depth=1)
    yield case(depth=rng.randint(2, 7))


@check("cached_layer", group="cache", points=7, about=NETWORK, needs=[*PARTS, cache_has_every_layer])
def cache_has_each_z_and_a(rng):
    """cache[i] holds the Z and the A of layer i, and a later pass leaves them as they are."""
    for i in (0, 1):
        yield case(layers=TWO_LAYERS, X=array(ROWS), i=i)
    yield case(**drawn_network(rng, 3), i=rng.randint(0, 2))


@check("count", group="count", points=10, about="count_parameters", worked=worked_count)
def counts_weights_and_biases(rng):
    """count_parameters gives the number of weights and biases."""
    yield case(sizes=[4, 5, 3, 2]).gives(51)
    yield case(sizes=[3, 2]).gives(8)
    yield case(sizes=[3, 3, 3, 3]).gives(36)
    yield case(sizes=[rng.randint(1, 30) for _ in range(rng.randint(2, 6))])
