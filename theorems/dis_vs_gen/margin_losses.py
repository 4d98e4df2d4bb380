"""The transforms of margin losses on two classes."""

from lemmata.theorems.dis_vs_gen.margin import margin_transform
from lemmata.theorems.dis_vs_gen.poster import cite
from lemmata.theorems.sections import Section

section = Section(cite)

_BINARY = "Awasthi, Mao, Mohri and Zhong (ICML 2022); recalled, the paper was not opened"
_QUADRATIC = "cases(t <= b, t^2, 2*b*t - b^2)"


def _binary(name: str, loss: str, transform: str, *parameters: str, bound: str = "b") -> None:
    """The claim that the transform of `loss`, from its definition, is the closed form `transform`."""
    scores, ranges = ("unbounded scores", ()) if bound == "inf" else ("scores in [-b, b]", ("b > 0",))
    section.proved(
        f"disgen.binary-{name}",
        source=_BINARY,
        says=f"On two classes and {scores}, the margin loss {loss} has this transform.",
        for_=("t in [0, 1]", *ranges, *parameters),
        let=f"T = {margin_transform(loss, bound=bound)}",
        holds=f"T == {transform}",
        effort=0.15,
    )


_binary("hinge", "max(0, 1 - v)", "min(b, 1)*t")
_binary("logistic", "log(1 + exp(-v))", "cases(t <= tanh(b/2), disgen.J(t), t*b/2 - log(cosh(b/2)))")
_binary("logistic-unbounded", "log(1 + exp(-v))", "disgen.J(t)", bound="inf")
_binary("exponential", "exp(-v)", "cases(t <= tanh(b), 1 - sqrt(1 - t^2), 1 - cosh(b) + t*sinh(b))")
_binary("squared", "(1 - v)^2", _QUADRATIC)
_binary("squared-hinge", "max(0, 1 - v)^2", _QUADRATIC)
_binary("sigmoid", "1 - tanh(k*v)", "tanh(k*b)*t", "k > 0")
_binary("rho-margin", "clip(1 - v/rho, 0, 1)", "min(b, rho)*t/rho", "rho > 0")
