"""The names that the interpreter implements itself. All others are defined in the language: see standard.py."""

import math

UNBOUNDED = "#inf"
CONSTANTS = ("pi", "E", "inf", UNBOUNDED)
ENTRYWISE = (
    *("exp", "log", "sqrt", "abs", "floor", "ceil", "sin", "cos", "tan", "atan"),
    *("sinh", "cosh", "tanh", "erf", "erfc", "lgamma"),
)
REDUCTIONS = ("sum", "prod", "max", "min", "argmax", "argmin", "all", "any")

# The least and the greatest number of arguments.
FUNCTIONS: dict[str, tuple[int, float]] = {
    **dict.fromkeys((*ENTRYWISE, *REDUCTIONS, "len", "is_distribution", "_law"), (1, 1)),
    **dict.fromkeys(("max", "min"), (1, math.inf)),
    **dict.fromkeys(("xlogy", "binomial"), (2, 2)),
    "lambertw": (1, 2),
    "cases": (3, 3),
    "_augustin": (3, 3),
}
CONDITIONS = ("all", "any", "is_distribution")

PROBLEM_SIZES = ("n", "size", "inputs", "labels")
PROBLEM_CONSTANTS = (*PROBLEM_SIZES, "joint", "hypotheses", "drawn", "counts", "posterior")
PROBLEM_FUNCTIONS = dict.fromkeys(
    ("mean", "mean_given_h", "train_mean", "train_product", "by_sample", "by_hypothesis"), (1, 1)
)
