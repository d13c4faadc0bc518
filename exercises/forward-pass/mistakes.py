"""Known mistakes, each as one or more edits of the reference. A hint teaches, and does not hand over the fix."""

from grader import mistake

INIT, FORWARD, NETWORK = "Layer.__init__", "Layer.forward", "MLP.forward"
RELU, SCALE, SCORES = "np.maximum(z, 0)", "np.sqrt(2 / d_in)", "X @ self.W + self.b"
ENTRY = 'cache[i] = {"Z": layer.Z, "A": layer.A}'
COUNT = "layer.W.size + layer.b.size"
DRAW, NEW_CACHE = "normal(0.0, np.sqrt(2 / d_in), size=(d_in, d_out))", 'cache = {"A0": X}'

relu_takes_one_maximum = mistake(
    "relu",
    "relu gives the largest entry, and not one result for each entry.",
    "NumPy has two functions with nearly this name. One reduces an array along an axis; the other compares entrywise.",
    {RELU: "np.max(z, 0)"},
)
relu_for_scalars_only = mistake(
    "relu",
    "relu works on one number only.",
    "Python's max and if need a single value. NumPy can compare each entry of an array.",
    {RELU: "max(z, 0)"},
    says="truth value of an array",
)
relu_is_a_step = mistake(
    "relu",
    "relu gives 1 for every positive entry.",
    "That is its slope. The function itself lets a positive score through as it is.",
    {RELU: "(z > 0) * 1.0"},
)
relu_changes_its_input = mistake(
    "relu",
    "relu changes the array that it is given.",
    "That array is the layer's Z, which must keep its negative scores. Make a new array for the result.",
    {RELU: "np.maximum(z, 0, out=z)"},
)
a2_layer = mistake(
    INIT,
    "This is module A2's Layer, which is made from neurons.",
    "This exercise's Layer is made from two sizes and an activation. If the file has both, the lower one counts.",
    {"self, d_in, d_out, activation": "self, neurons"},
    says=r"__init__\(\) takes 2 positional arguments but 4",
)
column_bias = mistake(
    INIT,
    "The bias is a column.",
    "b is added to every row of an (n, d_out) array. A column lines up with the rows, and not with the neurons.",
    {"np.zeros(d_out)": "np.zeros((d_out, 1))"},
)
row_bias = mistake(
    INIT,
    "The bias has two dimensions.",
    "NumPy already repeats a plain vector for each row, so b needs no axis for the batch.",
    {"np.zeros(d_out)": "np.zeros((1, d_out))"},
)
weights_transposed = mistake(
    INIT,
    "W has one row for each neuron.",
    "Some books lay it out so. Here the examples are the rows of X, so which size of W must meet X's columns?",
    {"size=(d_in, d_out)": "size=(d_out, d_in)"},
)
wrong_initial_scale = mistake(
    INIT,
    "The first weights have the wrong spread.",
    "He's rule sets the weights' deviation from the number of inputs alone. Compare a large layer's W.std() with it.",
    *({SCALE: scale} for scale in ("1.0", "0.1", "0.01", "2 / d_in", "np.sqrt(1 / d_in)", "np.sqrt(2 / d_out)")),
    {DRAW: f"uniform(-1, 1, (d_in, d_out)) * {SCALE}"},
)
scale_rounded_down = mistake(
    INIT,
    "The first weights are rounded to 0 in a layer with many inputs.",
    "Their spread is a fraction, less than 1. Both // and int drop a fraction.",
    {SCALE: "np.sqrt(2 // d_in)"},
)
weights_not_random = mistake(
    INIT,
    "The first weights are not drawn at random around 0.",
    "Neurons that start alike compute the same thing, and stay alike. Each needs random weights, of both signs.",
    {SCALE: "0.0"},
    {"size=(d_in, d_out))": "size=(d_in, 1)) * np.ones(d_out)"},
)
layers_share_state = mistake(
    INIT,
    "All layers share one W, b or activation.",
    "What is set on the class, or in a global, exists once, and each new layer replaces it. What belongs to one layer?",
    {"self.W = ": "Layer.W = "},
    {"self.b = ": "Layer.b = "},
    {"self.activation = activation": "Layer.activation = staticmethod(activation)"},
)
operands_reversed = mistake(
    FORWARD,
    "The product has W on the left.",
    "X is (n, d_in) and W is (d_in, d_out). In a matrix product, the two sizes that meet in the middle must be equal.",
    {SCORES: "self.W @ X + self.b"},
    {SCORES: "np.dot(self.W, X) + self.b"},
)
entrywise_product = mistake(
    FORWARD,
    "X and W are multiplied entry by entry.",
    "A score is a sum over all the inputs. * never sums; which operator does?",
    {SCORES: "X * self.W + self.b"},
)
scores_without_bias = mistake(
    FORWARD,
    "The scores leave out the bias.",
    "A new layer's bias may be zero, which hides this. What should a row of zeros score once b has been learned?",
    {SCORES: "X @ self.W"},
)
bias_added_as_a_column = mistake(
    FORWARD,
    "The bias is added as a column.",
    "Each neuron has one bias, and a neuron is a column of Z. So b must lie along each row.",
    {SCORES: "X @ self.W + self.b[:, None]"},
)
scores_truncated = mistake(
    FORWARD,
    "The scores lose their fractions when X holds ints.",
    "An array of ints drops the fraction of whatever is put in it. Does Z take its dtype from X?",
    {SCORES: f"({SCORES}).astype(X.dtype)"},
)
activation_in_pieces = mistake(
    FORWARD,
    "The activation is given Z a piece at a time.",
    "Some activations, such as softmax, compare the scores along an axis of the batch. They need all of Z at once.",
    {"self.activation(self.Z)": "np.vectorize(self.activation)(self.Z)"},
    {"self.activation(self.Z)": "np.array([self.activation(row) for row in self.Z])"},
)
activation_skipped = mistake(
    FORWARD,
    "The layer gives its scores, with no activation.",
    "Without activations, any number of layers is no more than one. What happens to Z before it is passed on?",
    {"self.activation(self.Z)": "self.Z"},
    {"return self.A": "return self.Z"},
)
always_relu = mistake(
    FORWARD,
    "The layer applies relu, whatever its activation.",
    "An output layer seldom wants relu. The layer was given a function when it was made.",
    {"self.activation(self.Z)": "np.maximum(self.Z, 0)"},
)
z_is_activated = mistake(
    FORWARD,
    "Z holds the activations, and not the scores.",
    "Backpropagation needs both: Z from before the activation, and A from after it.",
    {"self.A = self.activation(self.Z)": "self.A = self.Z = self.activation(self.Z)"},
)
layers_share_results = mistake(
    FORWARD,
    "All layers share one Z and A.",
    "What is set on the class exists once, so each layer's pass replaces the last one's. What belongs to one layer?",
    {"self.Z = ": "Layer.Z = ", "self.A = ": "Layer.A = "},
)
networks_share_layers = mistake(
    "MLP.__init__",
    "All networks share one list of layers.",
    "A list on the class, in a global or in a default argument exists once. Each network needs to keep its own.",
    {"self.layers = layers": "MLP.layers = layers"},
)
layers_not_chained = mistake(
    NETWORK,
    "Every layer reads the network's input.",
    "Only the first layer sees X. What should the second one be given?",
    {"layer.forward(A)": "layer.forward(X)"},
)
passes_on_scores = mistake(
    NETWORK,
    "The network passes on each layer's Z, and skips its activation.",
    "Z is kept only for later. What goes on to the next layer is what came out of the activation.",
    {ENTRY: f"{ENTRY}; A = layer.Z"},
)
stops_after_one_layer = mistake(
    NETWORK,
    "The network stops after its first layer.",
    "A return ends the function, even from inside a loop. How far is yours indented?",
    {ENTRY: f"{ENTRY}; break"},
)
output_squeezed = mistake(
    NETWORK,
    "The network's output drops an axis of length one.",
    "A batch of one row is still a batch, and a layer of one neuron still has a column.",
    {"return A, cache": "return A.squeeze(), cache"},
    {"return A, cache": "return A[0] if len(A) == 1 else A, cache"},
)
cache_misses_a_layer = mistake(
    NETWORK,
    "The cache misses a layer.",
    "Every layer needs an entry of its own, the first and the last too. Is yours made on each turn of the loop?",
    {ENTRY: f"if i < len(self.layers) - 1: {ENTRY}"},
    {ENTRY: f"if i > 0: {ENTRY}"},
    {ENTRY: f"if i == len(self.layers) - 1: {ENTRY}"},
)
cache_counts_from_one = mistake(
    NETWORK,
    "The cache numbers its layers from 1.",
    'The input has a key of its own, "A0". The layers are numbered as Python numbers a list.',
    {"cache[i]": "cache[i + 1]"},
)
cache_misses_the_input = mistake(
    NETWORK,
    "The cache does not hold the input.",
    "The first layer's gradient will need what that layer read. The handout gives the key for it.",
    {'{"A0": X}': "{}"},
)
cache_overwritten = mistake(
    NETWORK,
    "A later pass changes the cache that an earlier one returned.",
    "Returning a dict or an array does not copy it. Which of those in your cache does the next pass write to again?",
    {NEW_CACHE: 'cache = vars(self).setdefault("cache", {}); cache["A0"] = X'},
    {NEW_CACHE: 'cache = globals().setdefault("CACHE", {}); cache["A0"] = X'},
    {ENTRY: "cache[i] = vars(layer)"},
)
biases_not_counted = mistake(
    "count_parameters",
    "The count leaves out the biases.",
    "A bias is learned, just as a weight is, and each neuron has one.",
    {COUNT: "layer.W.size"},
)
zeros_not_counted = mistake(
    "count_parameters",
    "The count leaves out parameters that are 0.",
    "A weight or a bias of 0 is still there to be learned. The count depends on the shapes alone.",
    {COUNT: "np.count_nonzero(layer.W) + layer.b.size"},
    {COUNT: "layer.W.size + np.count_nonzero(layer.b)"},
    {COUNT: "np.count_nonzero(layer.W) + np.count_nonzero(layer.b)"},
)
like_layers_counted_once = mistake(
    "count_parameters",
    "Layers of the same shape are counted once.",
    "Each layer has parameters of its own. A set, or a dict's keys, keeps only one of the things that are equal.",
    {"for layer in layers)": "for layer in {one.W.shape: one for one in layers}.values())"},
)
count_not_returned = mistake(
    "count_parameters",
    "count_parameters returns nothing.",
    "Printing shows a number to you. The caller gets only what is returned.",
    {f"return sum({COUNT} for layer in layers)": "return None"},
)
