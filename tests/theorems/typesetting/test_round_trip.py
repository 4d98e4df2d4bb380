"""What is printed reads back as the same formula."""

import random
from dataclasses import replace

import pytest

from lemmata import Claim, evaluate
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Name, Operation
from lemmata.theorems.manuscripts.relation import claim_from_latex
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.presentation import presented
from lemmata.theorems.typesetting.statements import display

NUMBERS = ["x", "y", "eta_t", "lambda", "p_hat", "mu_star", "eps", "epsilon", "x1", "train_ce", "δ", "x'", "T", "R_log"]
RANGES = [f"{', '.join(NUMBERS)} > 0", "p, q in simplex(K)", "l in [0, 1]^(K, K)", "n, i in 1..K"]
LETS = ["h(u) = u^2", "D_a = x + 1", "w[1] = 1", "w[t+1] = 2*w[t]"]
CONSTANTS = ["0", "1", "2", "10", "0.25", "12345", "pi", "E", "D_a", "n"]
FUNCTIONS = "exp log log2 log10 sqrt abs floor ceil sin tanh atan erf lgamma factorial h"
OF_NUMBERS = [
    *["(#) + (#)", "(#) - (#)", "(#)*(#)", "(#)*(#)", "(#)/(#)", "(#)/(#)", "(#)^(#)", "(#)^2", "-(#)"],
    *[f"{name}(#)" for name in FUNCTIONS.split()],
    *["min(#, #)", "max(#, #, #)", "binomial(#, #)", "xlogy(#, #)", "cases(?, #, #)", "indicator(?)", "clip(#, #, #)"],
    *["p[i]", "l[n, i]", "w[n + 1]", "(@)[i]", "sum(@)", "prod(@)", "max(@)", "len(@)", "argmax(@)", "pacman.g(#, #)"],
    *["kl(p, q)", "renyi(#, p, q)", "tv(p, q)", "entropy(p)", "chi2(q, p)", "infimum(s*(#), s, 0, inf)"],
    *["sum(p[i]*(#) for i in 1..K)", "prod(# for j in 1..n)", "max(q[j] - (#) for j in 1..K)", "root(s == #, s, 0, 1)"],
    *["sum(l[j, k]/(#) for j in 1..K for k in 1..j if ?)", "argmin(p[j]*(#) for j in 1..K)"],
]
OF_VECTORS = ["p", "q", "l[n]", "(@)*(@)", "(#)*(@)", "(@)*(#)", "(@) - (@)", "(@)/(#)", "(@)^(#)", "abs(@)", "exp(@)"]
OF_VECTORS += ["[#, #]", "[j*(#) for j in 1..K]"]
OF_CONDITIONS = [
    "# <= #",
    "# < # <= #",
    "# != #",
    "(?) and (?)",
    "(?) or (?)",
    "not (?)",
    "all(p[j] > # for j in 1..K)",
]


def formula(kind, depth, rng):
    """# stands for a number, @ for a vector, and ? for a condition."""
    if depth <= 0:
        return rng.choice({"#": NUMBERS + CONSTANTS, "@": ["p", "q"], "?": ["x < y", "n == 1"]}[kind])
    shape = rng.choice({"#": OF_NUMBERS + OF_NUMBERS[:9] * 3, "@": OF_VECTORS, "?": OF_CONDITIONS}[kind])
    return "".join(formula(part, depth - rng.choice([1, 1, 2]), rng) if part in "#@?" else part for part in shape)


def normal(node):
    """Print cannot tell (-a)*b from -(a*b), nor E^x from exp(x)."""
    node = node.rebuilt(normal)
    match node:
        case Operation((Operation((left,), "neg"), right), "*" | "/"):
            return Operation((normal(replace(node, args=(left, right))),), "neg")
        case Operation((Name("E"), exponent), "^"):
            return Call((exponent,), "exp")
    return node


@pytest.mark.parametrize("seed", range(4))
def test_what_is_printed_reads_back(seed):
    rng = random.Random(seed)
    printer = Printer(presented(Claim("x > 0", RANGES, let=LETS).meaning).setting)
    for _ in range(60):
        tree = parse_formula(
            rng.choice([" <= ", " == "]).join(formula("#", 4, rng) for _ in range(rng.choice([2, 2, 3])))
        )
        latex = display(tree, replace(printer, compact=rng.random() < 0.2), {}, ".")
        read = claim_from_latex(latex, RANGES, let=LETS)
        assert to_text(normal(read.meaning.formula)) == to_text(normal(tree)), latex


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("x - x^2/2 + 1", r"x - \frac{x^2}{2} + 1"),
        ("exp(-2*n*epsilon^2)", r"e^{-2 n \varepsilon^2}"),
        ("sqrt(log(2/x)/(2*n))", r"\sqrt{\frac{\ln(2/x)}{2 n}}"),
        ("eta_t*log(T) - p_hat*mu_star", r"\eta_t \ln T - \hat{p} \mu^*"),
        ("-x/2*3", r"-\frac{x}{2} \cdot 3"),
        ("2.5e-30 + 0.1234567890123", r"2.5 \cdot 10^{-30} + 0.1234567890123"),
        ("classic.pinsker(kl(p, q))", r"\sqrt{\frac{\mathrm{KL}(p \,\|\, q)}{2}}"),
        ("sum(p*log(p/q))", r"\sum_{j=1}^K p_j \ln(p_j/q_j)"),
    ],
)
def test_formulas_keep_their_order_and_look_usual(text, latex):
    shown = presented(Claim(f"{text} > 0", RANGES).meaning)
    assert Printer(shown.setting).quantity(shown.holds.args[0]).text == latex


@pytest.mark.parametrize("text", ["sum(p*exp(-x*l[2]))/max(p - q)", "prod(p + sum(q^2))", "sum(cases(p > q, p, 0))"])
def test_writing_out_indices_keeps_the_value(text):
    at = {"p": "[1/3, 2/3]", "q": "[3/4, 1/4]", "l": "[[0, 1], [1/2, 1/5]]", "x": "3", "K": "2"}
    shown = to_text(presented(Claim(f"{text} > 0", RANGES).meaning).holds.args[0])
    assert " for " in shown
    assert evaluate(shown, at=at, digits=20).value == evaluate(text, at=at, digits=20).value
