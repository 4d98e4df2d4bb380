"""One record for each way to bind a variable."""

from typing import NamedTuple


class Reduction(NamedTuple):
    """Over a range of integers, or over the entries of an array."""

    # What joins two terms, and what a term that is left out counts as.
    operation: str
    neutral: int | str
    latex: str
    sympy: str = ""
    of_conditions: bool = False
    # Its value is the first index at which `operation` takes its term.
    gives_index: bool = False

    @property
    def needs_terms(self) -> bool:
        return isinstance(self.neutral, str)


class Solver(NamedTuple):
    """Over an open interval. `body` is what its first argument is called."""

    body: str
    latex: str


REDUCTIONS = {
    "sum": Reduction("+", 0, "\\sum", sympy="Sum"),
    "prod": Reduction("*", 1, "\\prod", sympy="Product"),
    "max": Reduction("max", "-inf", "\\max"),
    "min": Reduction("min", "inf", "\\min"),
    "argmax": Reduction("max", "-inf", "\\operatorname*{arg\\,max}", gives_index=True),
    "argmin": Reduction("min", "inf", "\\operatorname*{arg\\,min}", gives_index=True),
    "all": Reduction("min", 1, "\\bigwedge", of_conditions=True),
    "any": Reduction("max", 0, "\\bigvee", of_conditions=True),
}
SOLVERS = {
    "infimum": Solver("f", "\\inf"),
    "supremum": Solver("f", "\\sup"),
    "root": Solver("equation", "\\operatorname*{root}"),
    "integral": Solver("f", "\\int"),
}
# How each is written. A user's definition may take one of these names.
CALCULUS = {
    "integral": "integral(f, t, low, high)",
    "limit": "limit(f, t, a), or limit(f, t, a, 1) from above, or limit(f, t, a, -1) from below",
    "derivative": "derivative(f, t)",
}
