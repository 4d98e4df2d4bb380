"""The names that have neither a record nor a definition in the language."""

CONSTANTS = ("pi", "E", "inf")

PROBLEM_SIZES = ("n", "size", "inputs", "labels")
# Each quantity of a learning problem that is no definition, with the sizes of its axes.
PROBLEM_CONSTANTS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*PROBLEM_SIZES, "drawn"), ()),
    **dict.fromkeys(("joint", "counts"), ("inputs", "labels")),
    "hypotheses": ("size", "inputs", "labels"),
    "posterior": ("size",),
}
PROBLEM_FUNCTIONS = ("mean", "mean_given_h", "train_mean", "train_product", "by_sample", "by_hypothesis")
PROBLEM_NAMES = frozenset({*PROBLEM_CONSTANTS, *PROBLEM_FUNCTIONS})
# Among the `uses` of an expression that reads a random variable, and of one that takes a mean of some.
RANDOM_VARIABLE, MEAN = "#random", "#mean"
# Among those of an expression that reads an arbitrary function.
FUNCTION = "#function"
# What may differ between the outcomes, or the samples and hypotheses, over which a mean is taken.
RANDOM = PROBLEM_NAMES - {*PROBLEM_SIZES, "joint", "hypotheses"} | {RANDOM_VARIABLE}

# The number of arguments of each form that the elaborator knows itself. Only the library may use those with a _.
FORMS = {"cases": 3, "len": 1, "is_distribution": 1, "mean": 1, "_law": 1, "_outer": 2, "_augustin": 3}
FORMS |= {"_dot": 2, "_norm": 1, "_vector": 1, "_matmul": 2, "grad": 2, "differentiable": 1}
FORMS["_powers"] = 2
OF_MATRICES = ("_det", "_inv", "_psd")
FORMS |= dict.fromkeys(("_square", "_size", *OF_MATRICES), 1)
