"""The kernel's own table of functions. It reads no function that is not here, and each has its domain.

A domain here may be smaller than the language's, which can only lose a proof. Texts are formulas in the parameters and
`value`; a power whose exponent is no number has a positive base.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from operator import add, mul, neg, sub, truediv
from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Relation, conjuncts
from lemmata.numerics.primitives.record import Calculator

Fact = tuple[Term, Signs]
EVERYWHERE = ""


class Function(NamedTuple):
    parameters: str
    domain: str
    # What it is read as, if it is no operation of the kernel's terms.
    formula: str = ""
    # By its last argument. It is then continuous in that one on the domain, and analytic strictly inside.
    derivative: str = ""
    # For the rule `known`: at each point of the domain where a condition holds, so does its fact.
    known: tuple[tuple[str, str], ...] = ()
    # For that rule too: it never falls (1) or never rises (−1) in each argument, on a domain that is a box.
    directions: tuple[int, ...] = ()
    # The primitive whose balls enclose it, if that has another name.
    primitive: str = ""

    def named(self, args: Sequence[Term]) -> dict[str, Term]:
        parameters = self.parameters.split(", ")
        require(len(args) == len(parameters), "a function has the wrong number of arguments")
        return dict(zip(parameters, args))


_LAMBERT_SLOPE = "exp(-value)/(value + 1)"
# |polygamma(n, x)|, and (n − 1)!/xⁿ.
_SIZE, _LEAD = "-cos(pi*n)*value", "exp(lgamma(n))/x^n"

FUNCTIONS = {
    "exp": Function("x", EVERYWHERE, derivative="value"),
    "log": Function("x", "x > 0", derivative="1/x"),
    "sin": Function("x", EVERYWHERE, derivative="cos(x)"),
    "cos": Function("x", EVERYWHERE, derivative="-sin(x)"),
    "atan": Function("x", EVERYWHERE, derivative="1/(x^2 + 1)"),
    "erfc": Function("x", EVERYWHERE, derivative="-2*exp(-x^2)/pi^(1/2)"),
    "lambertw0": Function("x", "x + exp(-1) >= 0", derivative=_LAMBERT_SLOPE, primitive="lambertw(x, 0)"),
    "lambertw-1": Function("x", "x + exp(-1) >= 0 and x < 0", derivative=_LAMBERT_SLOPE, primitive="lambertw(x, -1)"),
    "lgamma": Function(
        "x",
        "x > 0",
        derivative="digamma(x)",
        known=(("x == 1/2", "value == log(pi)/2"), ("x == 3/2", "value == log(pi)/2 - log(2)")),
    ),
    "floor": Function("x", EVERYWHERE),
    # A convex f that falls to 0 has ∫f + f(x)/2 < Σ f(x + k) < ∫f + f(x), over [x, ∞) and k ≥ 0: the trapezoids lie
    # above it, and the lower steps below. With f = x⁻ˢ that bounds zeta, and |polygamma(n, x)| = n!·zeta(n + 1, x).
    # Integrating the case n = 1 from x to ∞, where digamma − log tends to 0, bounds digamma.
    "digamma": Function(
        "x",
        "x > 0",
        derivative="polygamma(1, x)",
        known=((EVERYWHERE, "digamma(x + 1) == value + 1/x and log(x) - 1/x < value < log(x) - 1/(2*x)"),),
    ),
    "polygamma": Function(
        "n, x",
        "n >= 0 and n == floor(n) and x > 0",
        derivative="polygamma(n + 1, x)",
        known=(
            ("n == 0", "value == digamma(x)"),
            ("n >= 1", f"{_SIZE} > 0 and {_LEAD}*(1 + n/(2*x)) < {_SIZE} < {_LEAD}*(1 + n/x)"),
            ("n >= 1", f"polygamma(n, x + 1) == value + cos(pi*n)*{_LEAD}*n/x"),
            ("n == 1 and x == 1", "value == pi^2/6"),
        ),
    ),
    "zeta": Function(
        "s, q",
        "s > 1 and q > 0",
        derivative="-s*zeta(s + 1, q)",
        known=(
            (EVERYWHERE, "zeta(s, q + 1) == value - q^-s and value > q^-s"),
            (EVERYWHERE, "q^(1 - s)/(s - 1) + q^-s/2 < value < q^(1 - s)/(s - 1) + q^-s"),
            ("s == 2 and q == 1", "value == pi^2/6"),
            ("s == 4 and q == 1", "value == pi^4/90"),
        ),
    ),
    "erfinv": Function(
        "x",
        "-1 < x < 1",
        derivative="pi^(1/2)/2*exp(value^2)",
        known=(
            (EVERYWHERE, "erfc(value) == 1 - x and erfinv(-x) == -value"),
            *[(f"x {sign} 0", f"value {sign} 0") for sign in ("<", "<=", ">=", ">")],
        ),
    ),
    "gammainc": Function(
        "a, x",
        "a > 0 and x >= 0",
        derivative="x^(a - 1)*exp(-x - lgamma(a))",
        known=(
            ("x == 0", "value == 0"),
            ("x > 0", "0 < value < 1 and gammainc(a + 1, x) == value - x^a*exp(-x - lgamma(a + 1))"),
            ("a == 1", "value == 1 - exp(-x)"),
        ),
        # A greater a multiplies the density by a rising power of x, which moves mass upwards. So too for betainc.
        directions=(-1, 1),
    ),
    "betainc": Function(
        "a, b, x",
        "a > 0 and b > 0 and 0 <= x <= 1",
        derivative="x^(a - 1)*(1 - x)^(b - 1)*exp(lgamma(a + b) - lgamma(a) - lgamma(b))",
        known=(
            (EVERYWHERE, "betainc(b, a, 1 - x) == 1 - value"),
            ("x == 0", "value == 0"),
            ("x == 1", "value == 1"),
            ("0 < x < 1", "0 < value < 1"),
            ("0 < x < 1 and b == 1", "value == x^a"),
            ("0 < x < 1 and a == 1", "value == 1 - (1 - x)^b"),
        ),
        directions=(-1, 1, 1),
    ),
    "betaincinv": Function(
        "a, b, p",
        "a > 0 and b > 0 and 0 <= p <= 1",
        known=(
            (EVERYWHERE, "betainc(a, b, value) == p"),
            ("p == 0", "value == 0"),
            ("p == 1", "value == 1"),
            ("0 < p < 1", "0 < value < 1"),
        ),
        directions=(1, -1, 1),
    ),
    # kl(q, p) rises from 0 to infinity as p goes from q to 1, and falls to 0 as q goes from 0 to p.
    "kl_inverse": Function(
        "q, c",
        "0 <= q <= 1 and c >= 0",
        known=(
            ("q == 1", "value == 1"),
            ("c == 0", "value == q"),
            ("q == 0", "value == 1 - exp(-c)"),
            ("0 < q < 1 and c > 0", "q < value < 1 and c == q*log(q/value) + (1 - q)*log((1 - q)/(1 - value))"),
        ),
        directions=(1, 1),
    ),
}
ABBREVIATIONS = {
    "sinh": Function("x", EVERYWHERE, "(exp(x) - exp(-x))/2"),
    "cosh": Function("x", EVERYWHERE, "(exp(x) + exp(-x))/2"),
    "tanh": Function("x", EVERYWHERE, "1 - 2/(exp(2*x) + 1)"),
    "tan": Function("x", "cos(x) != 0", "sin(x)/cos(x)"),
    "erf": Function("x", EVERYWHERE, "1 - erfc(x)"),
    "ceil": Function("x", EVERYWHERE, "-floor(-x)"),
    "ndtri": Function("p", "0 < p < 1", "2^(1/2)*erfinv(2*p - 1)"),
    "gammaincc": Function("a, x", "a > 0 and x >= 0", "1 - gammainc(a, x)"),
    "kl_inverse_lower": Function("q, c", "0 <= q <= 1 and c >= 0", "1 - kl_inverse(1 - q, c)"),
}


def applied(name: str, *args: Term) -> Term:
    require(name in FUNCTIONS, f"there is no function {name}")
    FUNCTIONS[name].named(args)
    return terms.function(name, *args)


def names_in(term: Term) -> dict[str, Term]:
    """The parameters of the function that `term` applies, and its value."""
    return FUNCTIONS[term.op].named(term.args) | {"value": term}


def facts(condition: str, names: Mapping[str, Term]) -> list[Fact]:
    found = []
    for link in conjuncts(parse_formula(condition)) if condition else ():
        assert isinstance(link, Relation), "to pass over a part of a condition would widen it"
        left, right = (calculate.value(side, names) for side in link.args)
        found.append((left - right, sg.RELATIONS.index(link.operators[0])))
    return found


def _power(base: Term, exponent: Term) -> Term:
    return base ** exponent.data[0] if exponent.op == "number" else terms.exp(exponent * terms.log(base))


def _constant(value: Fraction | str) -> Term:
    return {"pi": terms.PI}[value] if isinstance(value, str) else terms.number(fmpq(value.numerator, value.denominator))


_OPERATORS: dict[str, Callable[..., Term]] = {"+": add, "-": sub, "*": mul, "/": truediv, "neg": neg, "^": _power}
calculate: Calculator[Term] = Calculator(
    lambda op, *args: _OPERATORS[op](*args) if op in _OPERATORS else applied(op, *args), _constant
)
