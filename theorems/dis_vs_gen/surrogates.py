"""The transforms of other surrogate losses: margin losses on two classes, and the comp-sum family."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.dis_vs_gen.entries import CLASSES, step, theorem
from lemmata.theorems.dis_vs_gen.margin import margin_transform

_BINARY = "Awasthi, Mao, Mohri and Zhong (ICML 2022); recalled, the paper was not opened"
_COMP_SUM = "Mao, Mohri and Zhong (ICML 2023); recalled, the paper was not opened"

_QUADRATIC = "cases(t <= b, t^2, 2*b*t - b^2)"
# The least conditional risk on H_all: below s = 2 the best q is proportional to p^(1/(2 - s)), and from there on it
# puts all its mass on the likeliest class.
_COMP_SUM_EXCESS = (
    "best = max(p)*cases(s < 2, sum((p/max(p))^(1/(2 - s)))^(2 - s), 1)",
    "excess = cases(s == 1, kl(p, q), (sum(p*q^(s - 1)) - best)/(1 - s))",
)


def _binary(name: str, loss: str, transform: str, *parameters: str, bound: str = "b") -> Claim:
    """The claim that the transform of `loss`, from its definition, is the closed form `transform`."""
    scores = "unbounded scores" if bound == "inf" else "scores in [-b, b]"
    return step(
        name=f"disgen.binary-{name}",
        source=_BINARY,
        says=f"On two classes and {scores}, the margin loss {loss} has this transform.",
        for_=("t in [0, 1]", *["b > 0"] * (bound != "inf"), *parameters),
        let=f"T = {margin_transform(loss, bound=bound)}",
        holds=f"T == {transform}",
        effort=0.15,
    )


CLAIMS = (
    _binary("hinge", "max(0, 1 - v)", "min(b, 1)*t"),
    _binary("logistic", "log(1 + exp(-v))", "cases(t <= tanh(b/2), disgen.J(t), t*b/2 - log(cosh(b/2)))"),
    _binary("logistic-unbounded", "log(1 + exp(-v))", "disgen.J(t)", bound="inf"),
    _binary("exponential", "exp(-v)", "cases(t <= tanh(b), 1 - sqrt(1 - t^2), 1 - cosh(b) + t*sinh(b))"),
    _binary("squared", "(1 - v)^2", _QUADRATIC),
    _binary("squared-hinge", "max(0, 1 - v)^2", _QUADRATIC),
    _binary("sigmoid", "1 - tanh(k*v)", "tanh(k*b)*t", "k > 0"),
    _binary("rho-margin", "clip(1 - v/rho, 0, 1)", "min(b, rho)*t/rho", "rho > 0"),
    theorem(
        name="disgen.comp-sum",
        source=_COMP_SUM,
        says="For the loss (q_y^(s - 1) - 1)/(1 - s) of the softmax q, on H_all, the tabled g is at most the "
        "transform. s = 0 is the sum-exponential loss, 1 the logistic loss and 2 the mean absolute error.",
        for_=(CLASSES, "s >= 0", "p in simplex(K)", "q in open simplex(K)"),
        let=_COMP_SUM_EXCESS,
        holds="disgen.comp_sum_transform(disgen.zero_one_excess(p, q), K, s) <= excess",
        note="With disgen.comp-sum-convex, Theorem 1 applies. For s > 1, g is in general only a lower bound.",
    ),
    step(
        name="disgen.comp-sum-convex",
        source=_COMP_SUM,
        says="g is convex.",
        for_=(CLASSES, "s >= 0", "t, u, a in [0, 1]"),
        let="g(x) = disgen.comp_sum_transform(x, K, s)",
        holds="g(a*t + (1 - a)*u) <= a*g(t) + (1 - a)*g(u)",
    ),
    step(
        name="disgen.comp-sum-attained",
        source=_COMP_SUM,
        says="For two classes and s <= 2, a tie attains g, which is therefore the transform.",
        for_=("s in [0, 2]", "t in [0, 1]"),
        let=("p = [(1 - t)/2, (1 + t)/2]", "q = [1/2, 1/2]", *_COMP_SUM_EXCESS),
        holds="excess == disgen.comp_sum_transform(t, 2, s)",
    ),
)
