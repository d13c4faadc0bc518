"""Known mistakes, each as one or more edits of the reference. A hint teaches, and does not hand over the fix."""

from grader import mistake

INIT, LINEAR, FORWARD = "Neuron.__init__", "Neuron.linear", "Neuron.forward"
PREDICT, UPDATE, LAYER = "Neuron.predict_one", "Neuron.perceptron_update", "Layer.forward"

# The pieces of the reference that are replaced.
STEP = "np.where(np.asarray(z) >= 0, 1, 0)"
SIGMOID = "np.where(z >= 0, 1 / (1 + small), small / (1 + small))"
DRAW = "rng.normal(0.0, 0.1, size=n_inputs)"
KEEP_W = "self.w = np.array(weights, dtype=float)"
SCORE = "x @ self.w + self.b"
GUARD = 'if self.activation != "step":'
ERROR = "int(target) - self.predict_one(inputs)"
MOVE_W, MOVE_B = "self.w += lr * error * inputs", "self.b += lr * error"
STACK = "np.stack(outputs, axis=-1)"
WHOLE_SCORES = [
    f"x = np.asarray(x)\n        return {score}"
    for score in (f"({SCORE}).astype(x.dtype)", "x @ self.w.astype(x.dtype) + self.b")
]


def instead(old, *new):
    return [{old: text} for text in new]


# The constructor.

weights_ignored = mistake(
    INIT,
    "The weights that are passed in are not used.",
    "Drawing is only for a neuron that was given no weights. Follow the weights argument: where does it end up?",
    *instead("if weights is None:", "if True:"),
    *instead(KEEP_W, "self.w = np.zeros(n_inputs)"),
)
bias_ignored = mistake(
    INIT,
    "The bias that is passed in is not used.",
    "0 is only the default. What should b be when the caller names another bias?",
    *instead("float(bias)", "0.0"),
)
bias_lost_with_drawn_weights = mistake(
    INIT,
    "The bias that is passed in is used only when weights are too.",
    "Only the weights are ever drawn. Follow the branch that has none: what does b become there?",
    *instead("if rng is None:", "bias = 0.0\n            if rng is None:"),
)
weights_cut_to_whole_numbers = mistake(
    INIT,
    "The weights lose their fractions.",
    "An array of ints cannot hold 0.5, and learning moves weights in small steps. What type should w have?",
    *instead(KEEP_W, "self.w = np.array(weights).astype(int).astype(float)"),
)
truth_test_on_weights = mistake(
    INIT,
    "The weights are tested as if they were true or false.",
    'An array of several numbers is neither true nor false. The question is only "were weights given at all?"',
    *instead("if weights is None:", "if not weights:"),
    says="truth value of an array",
)
weights_must_be_an_array = mistake(
    INIT,
    "The constructor takes an array of weights, but not a list.",
    "A list has none of an array's methods. Make it an array before you treat it as one.",
    *instead(KEEP_W, "self.w = weights.astype(float)"),
    says="'list' object has no attribute",
)
weights_are_a_column = mistake(
    INIT,
    "w has two dimensions.",
    "One neuron has one weight for each input: shape (d,). A second axis is carried into every score.",
    *instead(KEEP_W, KEEP_W + ".reshape(-1, 1)", KEEP_W + ".reshape(1, -1)"),
)
parameters_shared_by_class = mistake(
    INIT,
    "All neurons share their parameters.",
    "What is stored on the class belongs to every neuron at once. Each neuron needs its own.",
    *instead("self.w = np", "Neuron.w = np"),
    *instead("self.b = float", "Neuron.b = float"),
    *instead("self.activation = activation", "Neuron.activation = activation"),
)
drawn_weights_too_wide = mistake(
    INIT,
    "The default weights have the wrong spread.",
    "Look up what each argument of the draw means, and compare the deviation with the handout's.",
    *instead(DRAW, *(f"rng.normal(0.0, {deviation}, size=n_inputs)" for deviation in (1.0, 0.01, 0.5, 0.1**0.5))),
    *instead(DRAW, "rng.normal(0.1, 0.0, size=n_inputs)"),
)
drawn_weights_not_normal = mistake(
    INIT,
    "The default weights are spread evenly, and not drawn from a normal.",
    "A generator has a method for each distribution. The handout asks for the bell-shaped one, centred on zero.",
    *instead(DRAW, *(f"rng.uniform({ends}, size=n_inputs)" for ends in ("-0.1, 0.1", "0, 0.1", "0, 1", "-1, 1"))),
)
default_weights_are_zero = mistake(
    INIT,
    "The default weights are all zero.",
    "Neurons that start alike stay alike. Without weights, each needs small random ones.",
    *instead(DRAW, "np.zeros(n_inputs)"),
)
generator_ignored = mistake(
    INIT,
    "The generator that is passed in is not used.",
    "A caller passes rng to decide the draw. Make a generator only when there is none.",
    *instead("if rng is None:", "if True:"),
    *instead("rng.normal(", "np.random.normal("),
)
default_generator_unseeded = mistake(
    INIT,
    "Without rng, the weights differ from one neuron to the next.",
    "A result can be repeated only if each such neuron gets a new generator that starts from the same seed.",
    *instead("default_rng(0)", "default_rng()"),
)
activation_not_kept = mistake(
    INIT,
    "The activation that is passed in is not kept.",
    "The step is only the default. What should the neuron remember when the caller names another?",
    *instead("self.activation = activation", 'self.activation = "step"'),
)
other_default_activation = mistake(
    INIT,
    "The default activation is not the step.",
    "Compare the constructor's defaults with the handout's.",
    *instead('str = "step"', 'str = "sigmoid"', 'str = "identity"'),
)

# The score.

score_without_bias = mistake(
    LINEAR,
    "The score leaves out the bias.",
    "With an input of all zeros, the weights add nothing. What should the score be then?",
    *instead(SCORE, "x @ self.w"),
)
bias_subtracted = mistake(
    LINEAR,
    "The bias pushes the score the wrong way.",
    "A threshold is subtracted, but a bias is not a threshold: a larger bias makes the neuron fire more readily.",
    *instead(SCORE, "x @ self.w - self.b"),
)
bias_multiplied = mistake(
    LINEAR,
    "The bias scales the score.",
    "A bias shifts every score by the same amount, whatever the input.",
    *instead(SCORE, "x @ self.w * self.b"),
)
bias_added_for_each_input = mistake(
    LINEAR,
    "The bias is mixed into the sum.",
    "First come the products and their sum. The bias joins once, after that.",
    *instead(SCORE, "np.sum(x * self.w + self.b, axis=-1)", "x @ (self.w + self.b)", "(x + self.b) @ self.w"),
)
products_not_summed = mistake(
    LINEAR,
    "The products are never added up.",
    "* multiplies entry by entry, and leaves one number for each input. A score is a single number.",
    *instead(SCORE, "x * self.w + self.b"),
)
products_averaged = mistake(
    LINEAR,
    "The products are averaged.",
    "A dot product does not depend on how many inputs there are, only on what they add up to.",
    *instead(SCORE, "x @ self.w / len(self.w) + self.b"),
)
batch_collapses = mistake(
    LINEAR,
    "A whole batch is summed into one score.",
    "Each row is an example of its own. Which axis should the sum run along?",
    *instead(SCORE, "np.sum(x * self.w) + self.b"),
)
summed_down_the_columns = mistake(
    LINEAR,
    "A batch is summed down its columns.",
    "That gives one number for each input, and mixes the examples. Which axis is the inputs' in (d,) and in (n, d)?",
    *instead(SCORE, "np.sum(x * self.w, axis=0) + self.b"),
)
operands_reversed = mistake(
    LINEAR,
    "The product is in the wrong order for a batch.",
    "A batch is (n, d) and w is (d,). In a matrix product, the two sizes that meet in the middle must be the same.",
    *instead(SCORE, "self.w @ x + self.b", "np.dot(self.w, x) + self.b"),
)
two_inputs_only = mistake(
    LINEAR,
    "The score assumes two inputs.",
    "A neuron may have any number of inputs. Can you write the sum without naming each one?",
    *instead(SCORE, *(f"x[{rows}0] * self.w[0] + x[{rows}1] * self.w[1] + self.b" for rows in ("..., ", ""))),
    says="out of (bounds|range)",
)
score_for_one_example_only = mistake(
    LINEAR,
    "The score is forced into a single number.",
    "A batch has one score for each row, and those do not fit in one float.",
    *instead(SCORE, f"float({SCORE})", "float(x @ self.w) + self.b"),
    says="arrays can be converted",
)
score_takes_the_inputs_type = mistake(
    LINEAR,
    "With an input of whole numbers, the score loses its fractions.",
    "An array of ints cannot hold 0.5. Is anything given the input's type, as zeros_like and dtype=x.dtype do?",
    *instead("x = np.asarray(x, dtype=float)\n        return " + SCORE, *WHOLE_SCORES),
)
score_already_activated = mistake(
    LINEAR,
    "linear gives the class, and not the score.",
    "The activation is forward's job. linear stops one step earlier.",
    *instead(SCORE, f"step({SCORE})"),
)
scores_are_a_list = mistake(
    LINEAR,
    "The scores of a batch are a list.",
    "Callers compare them with 0 and use their shape, which takes an array.",
    *instead(SCORE, f"({SCORE}).tolist()"),
)
linear_returns_nothing = mistake(
    LINEAR,
    "linear returns nothing.",
    "A value that is computed and not handed back is lost: the caller gets None.",
    *instead(SCORE, "None"),
)

# Activations.

tie_goes_to_zero = mistake(
    "step",
    "A score of exactly zero gives 0.",
    "An example that lies on the line has to go to one side. Which side does the handout choose?",
    *instead(STEP, "np.where(np.asarray(z) > 0, 1, 0)"),
)
threshold_not_zero = mistake(
    "step",
    "step switches at the wrong score.",
    "0.5 is where a probability switches. step gets a raw score, and the bias has already moved its threshold.",
    *instead(STEP, *(f"np.where(np.asarray(z) >= {threshold}, 1, 0)" for threshold in (0.5, 1))),
)
step_reversed = mistake(
    "step",
    "step is upside down.",
    "A neuron fires when the evidence is for the class. Which sign of score is that?",
    *instead(STEP, "np.where(np.asarray(z) < 0, 1, 0)", "np.where(np.asarray(z) <= 0, 1, 0)"),
)
plus_minus_one = mistake(
    "step",
    "step gives -1 for the negative class.",
    "Some books label the classes -1 and 1. Here the error is target minus prediction, with targets of 0 and 1.",
    *instead(STEP, "np.where(np.asarray(z) >= 0, 1, -1)", "np.sign(z)"),
)
step_for_scalars_only = mistake(
    "step",
    "step works on one number only.",
    "if and int() need a single value. A comparison on an array already gives one answer for each entry.",
    *instead(STEP, "1 if z >= 0 else 0", "int(z >= 0)"),
    says="truth value of an array|arrays can be converted",
)
removed_numpy_alias = mistake(
    "step",
    "step uses a type name that NumPy has removed.",
    "np.int and np.float were only other names for Python's own types. Older tutorials still use them.",
    *instead(STEP, "(np.asarray(z) >= 0).astype(np.int)"),
    says="module 'numpy' has no attribute '(int|float)'",
)
sigmoid_lost_minus = mistake(
    "sigmoid",
    "sigmoid is mirrored: it falls as z grows.",
    "For a large z the result should be near 1, so the denominator should be near 1. What must the exponential do?",
    *instead(SIGMOID, "1 / (1 + np.exp(z))"),
)
sigmoid_lost_brackets = mistake(
    "sigmoid",
    "sigmoid divides by only part of its denominator.",
    "Python divides before it adds. How much of the sum is under your fraction bar?",
    *instead(SIGMOID, "1 / 1 + np.exp(-z)"),
)
sigmoid_subtracts = mistake(
    "sigmoid",
    "sigmoid leaves the range from 0 to 1.",
    "Try z = 0 by hand: the result should be a half. What is your denominator there?",
    *instead(SIGMOID, "1 / (1 - np.exp(-z))"),
)
sigmoid_nan = mistake(
    "sigmoid",
    "sigmoid gives NaN for a score far from zero.",
    "e^1000 overflows to infinity, and infinity over infinity is not a number. One over infinity is just 0.",
    *instead(SIGMOID, "np.exp(z) / (1 + np.exp(z))"),
)
sigmoid_clipped_too_tightly = mistake(
    "sigmoid",
    "sigmoid levels off before it reaches 0 and 1.",
    "Clipping z avoids overflow, but only limits at which the curve is already flat leave its values as they were.",
    *instead(SIGMOID, *(f"1 / (1 + np.exp(-np.clip(z, -{limit}, {limit})))" for limit in (10, 5, 6))),
)
sigmoid_for_scalars_only = mistake(
    "sigmoid",
    "sigmoid works on one number only.",
    "The math module takes one number at a time. NumPy has the same functions for whole arrays.",
    *instead(SIGMOID, "1 / (1 + __import__('math').exp(-z))"),
    says="arrays can be converted",
)
activation_ignored = mistake(
    FORWARD,
    "forward applies the step, whatever the activation.",
    "A neuron keeps its activation's name so that forward can choose. Where does yours look at it?",
    {'if self.activation == "step":': "if True:"},
    {'if self.activation == "step":': 'if self.activation in ("step", "sigmoid", "identity"):'},
)
activation_skipped = mistake(
    FORWARD,
    "forward gives the raw score.",
    "The score is only the first half of a neuron. What happens to it next?",
    {'if self.activation == "step":': 'if self.activation in ("step", "sigmoid"):', "return step(z)": "return z + 0"},
    *instead("return step(z)", "return z + 0"),
    *instead("return sigmoid(z)", "return z + 0"),
)
activations_mixed_up = mistake(
    FORWARD,
    "An activation's name leads to another activation.",
    "Follow each of the three names to the function that it calls.",
    *instead("return sigmoid(z)", "return step(z + 0)"),
    *instead("return step(z)", "return sigmoid(z + 0)"),
    {"return step(z)": "return sigmoid(z + 0)", "return sigmoid(z)": "return step(z + 0)"},
)
forward_breaks_the_tie = mistake(
    FORWARD,
    "forward gives 0 for a score of exactly zero, though step gives 1.",
    "forward decides the class by itself. Could it leave that decision to step?",
    *instead("return step(z)", "return (z > 0) * 1", "return (z > 0) * 1 if np.ndim(z) else step(z)"),
)
activation_of_the_input = mistake(
    FORWARD,
    "forward activates the input, and not its score.",
    "The weights and the bias come first. What does the activation receive?",
    *instead("z = self.linear(x)", "z = np.asarray(x)"),
)
forward_returns_nothing = mistake(
    FORWARD,
    "forward returns nothing.",
    "A value that is computed and not handed back is lost: the caller gets None.",
    {"return step(z)": "return None", "return sigmoid(z)": "return None", "return z\n": "return None\n"},
)
outputs_are_a_list = mistake(
    FORWARD,
    "A neuron's outputs for a batch are a list.",
    "Callers use their shape and their tolist(), which only an array has.",
    *instead("return step(z)", "return step(z).tolist()"),
)
unknown_activation_accepted = mistake(
    FORWARD,
    "An unknown activation is accepted.",
    "A misspelt name should stop the program, and not give wrong numbers. If no name matches, is an error raised?",
    *instead('if self.activation == "identity":', "if True:"),
)
unknown_activation_key_error = mistake(
    FORWARD,
    "An unknown activation raises KeyError.",
    "That is the dict's complaint. Callers are promised a ValueError, so check the name before looking it up.",
    *instead('ValueError(f"unknown activation: {self.activation!r}")', "KeyError(self.activation)"),
)
prediction_from_raw_score = mistake(
    PREDICT,
    "predict_one gives the score, and not the class.",
    "A class is 0 or 1. Which method turns a score into that?",
    *instead("int(self.forward(x))", "int(self.linear(x))", "self.linear(x)"),
)
prediction_breaks_the_tie = mistake(
    PREDICT,
    "predict_one puts an example on the line in class 0.",
    "It disagrees with step at a score of exactly zero. Could it leave that decision to step?",
    *instead("int(self.forward(x))", "int(self.linear(x) > 0)"),
)
prediction_threshold_not_zero = mistake(
    PREDICT,
    "predict_one switches at a score of 0.5.",
    "0.5 is where a probability switches, and a score is not one. Could it leave that decision to step?",
    *instead("int(self.forward(x))", "int(self.linear(x) >= 0.5)"),
)

# One update.

error_reversed = mistake(
    UPDATE,
    "The error has the wrong sign.",
    "When the target is 1 and the neuron said 0, the score must go up. Which sign should the error have then?",
    *instead(ERROR, "self.predict_one(inputs) - int(target)"),
)
error_from_raw_score = mistake(
    UPDATE,
    "The error is measured from the score, and not from the prediction.",
    "A perceptron learns only from its mistakes, so its error is -1, 0 or 1.",
    *instead(ERROR, "int(target) - float(self.linear(inputs))"),
)
error_loses_its_sign = mistake(
    UPDATE,
    "Both kinds of mistake move the weights the same way.",
    "A false 1 and a missed 1 need opposite corrections. The error has to say which it was.",
    *instead(ERROR, f"abs({ERROR})"),
)
target_in_place_of_error = mistake(
    UPDATE,
    "The update follows the target, and not the error.",
    "With a target of 0 nothing would ever move, and with a target of 1 it would move even when it is right.",
    {MOVE_W: "self.w += lr * target * inputs", MOVE_B: "self.b += lr * target"},
    *instead(MOVE_W, "self.w += lr * target * inputs"),
    *instead(MOVE_B, "self.b += lr * target"),
)
update_without_error = mistake(
    UPDATE,
    "A step is taken whatever the error.",
    "The error decides whether to move, and in which direction. It belongs in the steps of both w and b.",
    *instead(MOVE_W, "self.w += lr * inputs"),
    *instead(MOVE_B, "self.b += lr"),
)
learns_from_one_side_only = mistake(
    UPDATE,
    "Only one kind of mistake is corrected.",
    "The error can be 1 or -1. Which of them gets past your condition?",
    *(
        {MOVE_W: f"self.w += lr * {kept} * inputs", MOVE_B: f"self.b += lr * {kept}"}
        for kept in ("max(error, 0)", "min(error, 0)")
    ),
)
update_moves_wrong_way = mistake(
    UPDATE,
    "The whole update goes the wrong way.",
    "Gradient descent subtracts a gradient. The error here already points towards the right answer.",
    {"self.w += lr": "self.w -= lr", "self.b += lr": "self.b -= lr"},
)
weights_move_wrong_way = mistake(
    UPDATE,
    "The weights move the wrong way.",
    "After a missed 1, the same example should score higher. Does your step raise x · w, or lower it?",
    *instead("self.w += lr", "self.w -= lr"),
)
weights_step_without_input = mistake(
    UPDATE,
    "Every weight moves by the same amount.",
    "An input of 0 had no part in the mistake, and a large one had a large part. Each weight's step should show that.",
    *instead(MOVE_W, "self.w += lr * error"),
)
weights_step_without_rate = mistake(
    UPDATE,
    "The weights ignore the learning rate.",
    "The rate sets the size of every step. Halve it: does the change in w halve too?",
    *instead(MOVE_W, "self.w += error * inputs"),
)
weights_overwritten = mistake(
    UPDATE,
    "The weights are replaced by their step.",
    "An update is a nudge. What the neuron has learned so far must still be there afterwards.",
    *instead("self.w += lr", "self.w = lr"),
)
weights_never_updated = mistake(
    UPDATE,
    "The weights never change.",
    "The bias alone can only slide the line, not turn it. Is the new w stored on the neuron?",
    *instead(MOVE_W, "pass"),
)
weights_rounded = mistake(
    UPDATE,
    "The weights are rounded.",
    "Small steps vanish when they are rounded away. Round only what you print.",
    *instead(MOVE_W, *(f"self.w = np.round(self.w + lr * error * inputs, {places})" for places in (2, 1, 3))),
)
bias_never_updated = mistake(
    UPDATE,
    "The bias never changes.",
    "With its bias fixed, the line can turn but not slide. The bias is the weight of an input that is always 1.",
    *instead(MOVE_B, "pass"),
)
bias_overwritten = mistake(
    UPDATE,
    "The bias is replaced by its step.",
    "An update is a nudge. After a right answer the step is zero: what should b be then?",
    *instead("self.b += lr", "self.b = lr"),
)
bias_moves_wrong_way = mistake(
    UPDATE,
    "The bias moves the wrong way.",
    "After a missed 1, the neuron should fire more readily. Does that take a larger bias, or a smaller one?",
    *instead("self.b += lr", "self.b -= lr"),
)
bias_step_without_rate = mistake(
    UPDATE,
    "The bias ignores the learning rate.",
    "The bias is one more weight, whose input is always 1. Its step is sized like the others.",
    *instead(MOVE_B, "self.b += error"),
)
bias_step_with_input = mistake(
    UPDATE,
    "The bias's step depends on the input.",
    "The bias is one number, and the input that it weighs is always 1.",
    *instead(MOVE_B, "self.b = self.b + lr * error * inputs", "self.b += lr * error * inputs.sum()"),
)
bias_step_for_each_input = mistake(
    UPDATE,
    "The bias is updated once for each weight.",
    "There is one bias, however many inputs there are. What is inside your loop that should run only once?",
    *instead(MOVE_B, "self.b += lr * error * len(inputs)"),
)
rate_ignored = mistake(
    UPDATE,
    "The learning rate that is passed in is not used.",
    "Call the update with two different rates. The steps should differ in size.",
    *({MOVE_W: f"self.w += {rate} * error * inputs", MOVE_B: f"self.b += {rate} * error"} for rate in (1, 0.2, 0.1)),
)
update_does_nothing = mistake(
    UPDATE,
    "The update changes nothing.",
    "Finding the error is half of the rule. The other half changes the neuron's own w and b.",
    {MOVE_W: "pass", MOVE_B: "pass"},
)
returns_no_error = mistake(
    UPDATE,
    "The update does not return the error.",
    "A training loop counts its mistakes from what the update hands back.",
    *instead(
        "return error", "return None", "return 0", "return self.predict_one(inputs)", "return int(target) - error"
    ),
)
returned_error_has_wrong_sign = mistake(
    UPDATE,
    "The error that is returned has the wrong sign.",
    "The neuron learns well. But the caller is promised 1 for a missed 1, and -1 for a false 1.",
    *instead("return error", "return -error", "return abs(error)"),
)
returns_the_step = mistake(
    UPDATE,
    "The update returns the error times the learning rate.",
    "The rate sizes the step. The caller is promised the error itself: 1, -1 or 0.",
    *instead("return error", "return lr * error"),
)
other_default_rate = mistake(
    UPDATE,
    "The default learning rate is not the handout's.",
    "Compare your update's signature with the handout's.",
    *instead("lr: float = 0.2", *(f"lr: float = {rate}" for rate in (0.1, 0.01, 1.0, 0.5, 0.02, 0.05, 0.25))),
)
rate_remembered = mistake(
    UPDATE,
    "A rate that was given once takes the place of the default.",
    "lr belongs to one call. What is stored on self is still there at the next.",
    {
        "lr: float = 0.2": "lr=None",
        "error = int(": "lr = self.lr = vars(self).get('lr', 0.2) if lr is None else lr\n        error = int(",
    },
)
update_needs_an_array = mistake(
    UPDATE,
    "The update fails when x is a list.",
    "A number times a list means repeating the list. Only an array multiplies each of its entries.",
    *instead("inputs = np.asarray(x, dtype=float)", "inputs = x"),
)
weights_kept_as_ints = mistake(
    UPDATE,
    "Weights that are given as ints stay ints.",
    "An array keeps the type that it was made with, so it cannot take a fractional step. Choose it when w is made.",
    {KEEP_W: "self.w = np.array(weights)"},
    {KEEP_W: "self.w = np.array(weights)", MOVE_W: "self.w[:] = self.w + lr * error * inputs"},
)
any_activation_learns = mistake(
    UPDATE,
    "The update accepts neurons that are not step neurons.",
    "The rule needs a prediction of exactly 0 or 1. With another activation it should refuse, with a ValueError.",
    *instead(GUARD, "if False:", 'if self.activation == "sigmoid":'),
)

# Layers.

a3_layer = mistake(
    "Layer.__init__",
    "This is module A3's Layer, which is made from sizes.",
    "This exercise asks for module A2's, which is made from a list of neurons. Hand in your file as it was then.",
    *instead("self, neurons: list[Neuron])", "self, d_in, d_out, activation)"),
    says=r"__init__\(\) missing \d required positional arguments?: '\w*(out|neurons|units)",
)
layer_reorders_neurons = mistake(
    "Layer.__init__",
    "The layer keeps its neurons in reverse.",
    "The next layer's weights count on the order of the columns.",
    *instead("list(neurons)", "list(neurons)[::-1]"),
)
layers_share_neurons = mistake(
    "Layer.__init__",
    "All layers share one list of neurons.",
    "What is set in the class's body exists once. Where does each layer get a list of its own?",
    {"self.neurons = list(neurons)": "Layer.neurons = list(neurons)"},
)
layer_keeps_old_outputs = mistake(
    LAYER,
    "The layer's outputs pile up from call to call.",
    "The list of outputs outlives the call. When should it start empty?",
    {
        "outputs = [neuron.forward(x) for neuron in self.neurons]": "outputs = vars(self).setdefault('outputs', [])\n"
        "        outputs += [neuron.forward(x) for neuron in self.neurons]"
    },
)
layer_transposed = mistake(
    LAYER,
    "The layer gives one row per neuron.",
    "The next layer reads each row as one example. So which axis should the neurons lie along?",
    *instead(STACK, "np.stack(outputs)", "np.vstack(outputs)"),
)
layer_reshaped = mistake(
    LAYER,
    "The layer's outputs have the right shape, in the wrong places.",
    "reshape refills the rows in reading order. It does not turn rows into columns.",
    *instead(STACK, "np.array(outputs).reshape(*np.shape(x)[:-1], -1)"),
)
layer_flattened = mistake(
    LAYER,
    "The layer joins its neurons' outputs end to end.",
    "For a batch, each neuron gives a column. Columns go side by side, along a new axis.",
    *instead(STACK, "np.hstack(outputs)", "np.concatenate(outputs)"),
)
layer_for_batches_only = mistake(
    LAYER,
    "The layer is right for a batch, but not for one example.",
    "For one example each neuron gives a single number. Which axis is the neurons' in both cases?",
    *instead(STACK, "np.column_stack(outputs)", "np.stack(outputs, axis=1)"),
)
layer_squeezed = mistake(
    LAYER,
    "The layer drops an axis of length one.",
    "A batch of one row is still a batch, and a layer of one neuron still has a column.",
    *instead(STACK, STACK + ".squeeze()"),
)
layer_skips_activations = mistake(
    LAYER,
    "The layer gives scores, and not outputs.",
    "Without activations, two layers are no more than one line, and XOR stays out of reach.",
    *instead("neuron.forward(x) for", "neuron.linear(x) for"),
)
layer_uses_one_activation = mistake(
    LAYER,
    "The layer applies one activation to all its neurons.",
    "Each neuron knows its own activation. Let it apply that itself.",
    *instead("neuron.forward(x) for", "step(neuron.linear(x)) for"),
)
layer_returns_a_list = mistake(
    LAYER,
    "The layer's result is a list.",
    "Callers use its shape and its tolist(), which only an array has.",
    *instead(STACK, STACK + ".tolist()"),
)
