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


# For each kind of formula, its leaves and its other shapes.
PLAIN = {
    "#": (NUMBERS + CONSTANTS, OF_NUMBERS + OF_NUMBERS[:9] * 3),
    "@": (["p", "q"], OF_VECTORS),
    "?": (["x < y", "n == 1"], OF_CONDITIONS),
}
NOTION_RANGES = ["x, y > 0", "random X, Y in 1..n", "random Z in reals^n", "u, v in reals^d", "A, B in reals^(d, d)"]
NOTION_RANGES += ["f: reals^d -> reals", "g: reals -> reals", "i in 1..n"]
OF_CHANCE = ["E(X*(#))", "E(X - (#))", "P(X > # and ?)", "Var(Y + (#))", "Cov(X, #)", "E(Z[i]*(#) | Z[1..i - 1], Y)"]
OF_CALCULUS = ["integral(t*(#), t, 0, y)", "limit(t + (#), t, 0, 1)", "derivative(x*(#), x)", "g(#)", "grad(g, #)"]
OF_MATRICES = ["f(@)", "norm(@)", "norm(%)", "trace(%)", "det(%)", "dot(@, @)", "(@) & (%) & (@)", "sum(@)"]
NOTIONS = {
    "#": (["x", "2", "H(X | Y)", "I(X; Y)"], [*OF_NUMBERS[:9], *OF_CHANCE, *OF_CALCULUS, *OF_MATRICES]),
    "@": (["u", "v"], ["(%) & (@)", "(@) - (@)", "(#)*(@)", "(@)*(@)", "grad(f, @)"]),
    "%": (
        ["A", "B", "identity(d)"],
        ["(%) & (%)", "(%)*(%)", "(%) + (%)", "(#)*(%)", "inv(%)", "transpose(%)", "outer(@, @)", "(%)^2"],
    ),
    "?": (["x < y", "psd(A)"], ["# <= #", "psd(%)", "all(f(z) >= # for z in [0, 1]^d)"]),
}


def formula(kind, depth, rng, grammar=PLAIN):
    """# stands for a number, @ for a vector, % for a matrix, and ? for a condition. & is the matrix product."""
    shape = rng.choice(grammar[kind][depth > 0])
    return "".join(
        formula(part, depth - rng.choice([1, 1, 2]), rng, grammar) if part in grammar else part.replace("&", "@")
        for part in shape
    )


def normal(node):
    """Print cannot tell (-a)*b from -(a*b), E^x from exp(x), or two spellings of a product of arrays."""
    node = node.rebuilt(normal)
    match node:
        case Operation((Operation((left,), "neg"), right), "*" | "/"):
            return Operation((normal(replace(node, args=(left, right))),), "neg")
        case Operation((Name("E"), exponent), "^"):
            return Call((exponent,), "exp")
        case Call(args, "dot"):
            return Call((normal(Operation(args, "*")),), "sum")
        case Call(args, "matmul"):
            return Operation(args, "@")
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


def test_means_calculus_and_matrices_read_back():
    rng = random.Random(0)
    printer = Printer(presented(Claim("x > 0", NOTION_RANGES).meaning).setting)
    for _ in range(150):
        tree = parse_formula(f"{formula('#', 3, rng, NOTIONS)} <= {formula('#', 3, rng, NOTIONS)}")
        latex = display(tree, replace(printer, compact=rng.random() < 0.2), {}, ".")
        read = claim_from_latex(latex, NOTION_RANGES)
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
