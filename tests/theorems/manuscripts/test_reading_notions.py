"""Means, calculus, matrices and dots: what each is read as, or why it is refused."""

import random
import re

import pytest

from lemmata import InputError, load_claims
from lemmata.theorems.manuscripts.relation import claim_from_latex

RANGES = [
    "t, s > 0",
    "random X, Y in reals",
    "random Z in [0, 1]^n",
    "random U, W in 1..K",
    "random G ~ Normal(0, s)",
    "f: reals^d -> reals",
    "g: reals -> reals",
    "x, y in reals^d",
    "A, B in reals^(d, d)",
    "p, q in simplex(K)",
    "a in reals^n",
    "k in 1..n",
]


def read(latex):
    return claim_from_latex(latex, RANGES, let="h(u) = u^3")


QUANTITIES = [
    (r"\mathbb{E}[X] + \mathbf{E}(Y) + \operatorname{E}\{XY\} + E[X^2]", "E(X) + E(Y) + E(X*Y) + E(X^2)"),
    (r"\mathbb{E} XY - \mathbb{E}X \, \mathbb{E}Y + \mathbb{E}|X|^2 / t", "E(X*Y) - E(X)*E(Y) + E(abs(X)^2)/t"),
    (r"\ln \mathbb{E} e^{tX} + \mathbb{E}[X]^2 + \mathbb{E}(X-t)_+", "log(E(exp(t*X))) + E(X)^2 + E(max(X - t, 0))"),
    (r"\mathbb{E}\|Z\|^2 + \mathbb{E} 2tX", "E(norm(Z)^2) + E(2*t*X)"),
    (r"\Pr(|X| \ge t) + P(X > 0, Y > 0)", "P(abs(X) >= t) + P(X > 0 and Y > 0)"),
    (r"\mathbb{P}(\{X > 0\} \cup \{Y > 0\})", "P(X > 0 or Y > 0)"),
    (r"\Pr[\exists i \in [n] : Z_i > t]", "P(any(Z[i] > t for i in 1..n))"),
    (r"\Pr\Bigl(\bigcup_{i=1}^n \{Z_i > t\}\Bigr)", "P(any(Z[i] > t for i in 1..n))"),
    (r"\Pr(Z_1 > t, \dots, Z_n > t)", "P(all(Z[i] > t for i in 1..n))"),
    (r"\operatorname{Var}(X) + Var[Y] + \mathrm{Cov}(X, Y \mid U)", "Var(X) + Var(Y) + Cov(X, Y | U)"),
    (r"\mathbb{E}[|X| | Y] + \mathbb{E}\left[X \middle| Y, U\right]", "E(abs(X) | Y) + E(X | Y, U)"),
    (r"\mathbb{E}[Z_k \mid Z_1, \dots, Z_{k-1}]", "E(Z[k] | Z[1..k - 1])"),
    (r"\mathbb{E}[Z_k \mid Z_{<k}] + \mathbb{E}[X \mid Z_{2:k}]", "E(Z[k] | Z[1..k - 1]) + E(X | Z[2..k])"),
    (r"\mathbb{E}[X \mid Y > 0]", "E(X*indicator(Y > 0))/P(Y > 0)"),
    (r"\Pr(X > 0 \mid U = 1)", "P(X > 0 and U == 1)/P(U == 1)"),
    (r"\mathbb{E}_X[X] + \mathbb{E}_{X, Y \sim \mathcal{D}}[XY]", "E(X) + E(X*Y)"),
    (r"\mathbb{E}_{G \sim \mathcal{N}(0, s^2)}[G^2]", "E(G^2)"),
    (r"\mathbb{E}_{i \sim p}[q_i] + \mathbb{E}_p[q^2]", "sum(p[i]*q[i] for i in 1..K) + sum(p*q^2)"),
    (r"\mathbb{E}_{i \sim p} \ln(p_i/q_i)", "sum(p[i]*log(p[i]/q[i]) for i in 1..K if p[i] > 0)"),
    (r"\Pr_{i \sim p}(q_i > t)", "sum(p[i]*indicator(q[i] > t) for i in 1..K)"),
    (r"H(U, W) - H(U | W) + I(U; W) + H(p)", "H(U, W) - H(U | W) + I(U; W) + entropy(p)"),
    (r"\mathbf{1}\{t > 1, s > 1\}", "indicator(t > 1 and s > 1)"),
    (r"\int_0^\infty e^{-tu} \,du + \int_1^t \frac{dv}{v}", "integral(exp(-t*u), u, 0, inf) + integral(1/v, v, 1, t)"),
    (r"\int_0^1 \int_0^u uv \,\mathrm{d}v \,\mathrm{d}u", "integral(integral(u*v, v, 0, u), u, 0, 1)"),
    (r"\int_{\mathbb{R}} e^{-u^2} du", "integral(exp(-u^2), u, -inf, inf)"),
    (r"\sum_{j \ge 1} 2^{-j}", "sum(2^(-j) for j in 1..inf)"),
    (r"\lim_{u \to 0^+} u \ln u + \lim_{m\to\infty} 1/m", "limit(u*log(u), u, 0, 1) + limit(1/m, m, inf)"),
    (
        r"\frac{\mathrm{d}}{\mathrm{d}t} t^2 + \frac{\partial h(t)}{\partial t}",
        "derivative(t^2, t) + derivative(h(t), t)",
    ),
    (r"\frac{\partial^2}{\partial t^2} s e^t", "derivative(derivative(s*exp(t), t), t)"),
    (r"g'(t)^2 + h''(t) + \nabla f(x)^\top y", "grad(g, t)^2 + derivative(grad(h, t), t) + sum(grad(f, x)*y)"),
    (r"\|x - y\|^2 + \|A\|_F + \|x\|_{A^{-1}}", "norm(x - y)^2 + norm(A) + sqrt(x @ inv(A) @ x)"),
    (r"x^\top A^\top B y + \|A(x + y)\|", "x @ transpose(A) @ B @ y + norm(A @ (x + y))"),
    (r"\operatorname{tr}(AB) + \mathrm{Tr}\, A^2 + \ln\det A", "trace(A @ B) + trace(A @ A) + log(det(A))"),
    (r"\det(A + tI) + \det(I_d + xx^T)", "det(A + t*identity(d)) + det(identity(d) + outer(x, x))"),
    (r"\sum_{v \in \mathcal{V}} p(v)", "sum(p[v] for v in 1..K)"),
    (r"a_1 + a_2 + \dots + a_n - t", "sum(a[i] for i in 1..n) - t"),
    (r"t - a_1^2 - \cdots - a_k^2", "t - sum(a[i]^2 for i in 1..k)"),
    (r"1 + \frac12 + ... + \frac1n", "sum(1/i for i in 1..n)"),
    (r"1 + t + t^2 + \dots + t^n", "sum(t^i for i in 0..n)"),
    (r"\Pr(X \in [0, t) \,|\, |Y| > 1)", "P(0 <= X and X < t and abs(Y) > 1)/P(abs(Y) > 1)"),
    (r"1 + 2 + \dots + n", "sum(i for i in 1..n)"),
    (r"2 (1 - a_1) \cdots (1 - a_n)", "2*prod(1 - a[i] for i in 1..n)"),
    (
        r"\max\{a_1, \dots, a_n\} + \min(0, a_1, \ldots, a_k)",
        "max(a[i] for i in 1..n) + min(0, min(a[i] for i in 1..k))",
    ),
]


@pytest.mark.parametrize(("latex", "text"), QUANTITIES)
def test_quantities(latex, text):
    assert read(rf"0 \le {latex}").holds == f"0 <= {text}"


def test_the_order_of_matrices():
    claim = read(r"A \preceq B = B^\top \quad \text{for } A \succ 0")
    assert (claim.holds, claim.given) == ("psd(B - A) and B == transpose(B)", ("psd(A) and det(A) != 0",))


def test_a_declared_letter_keeps_its_meaning():
    ranges, lets = ["V, a, r, I, P, det_A > 0", "A in reals^(d, d)"], ["E_star(u) = u", "H(u) = u"]
    claim = claim_from_latex(r"Var(1 + a) + I + P(1 + a) + \mathrm{det}_A \ge E^*(a) H(a)", ranges, let=lets)
    assert claim.holds == "V*a*r*(1 + a) + I + P*(1 + a) + det_A >= E_star(a)*H(a)"


def test_a_plain_norm_has_a_remark():
    assert "Euclidean" in read(r"\|x\| \ge 0").note


REFUSED = [
    (r"\mathbb{E}[t]", "is declared random"),
    (r"\mathbb{E}(X - Y)^2", "inside the mean or outside"),
    (r"\mathbb{E}[X - Y]^2", "inside the mean or outside"),
    (r"\mathbb{E}_X[XY]", "may average over Y too"),
    (r"\mathbb{E}_k[X]", "may name a law, a condition"),
    (r"\mathbb{E}_{X \sim P}[X] - \mathbb{E}_{X \sim Q}[X]", "drawn from both"),
    (r"\mathbb{E}_{G \sim \mathcal{N}(0, 1)}[G]", "may differ from the law"),
    (r"\mathbb{E}[X \mid \mathcal{F}_k]", "list what is observed"),
    (r"\Pr(X, Y > 0)", "a comma may list names"),
    (r"\Pr(0 < X, Y < 1)", "a comma may list names"),
    (r"\operatorname{Var}(Z)", "may be a matrix"),
    (r"\int g(u) \,du", "over no interval"),
    (r"\int_0^1 g(u) \,d\mu(u)", "does not end in d"),
    (r"\frac{\partial}{\partial t} g(t) h(t)", "the first factor or all"),
    (r"\frac{\partial s}{\partial t}", "not declared to change"),
    (r"\lim_{u \to 0} g(u) + u", "inside or outside"),
    (r"\nabla h(x)", "a vector or each entry"),
    (r"\|A\|_2", "spectral norm"),
    (r"\|x\|_*", "dual of a norm"),
    (r"x^\top A", "a power or a row"),
    (r"\|x A\|", "an inner or a matrix product"),
    (r"\operatorname{tr} AB", "add brackets"),
    (r"\operatorname{tr}(A^{1/2})", "entry by entry"),
    (r"\sum_{i \in S} p_i", "no interval or range"),
    (r"a_1 + a_3 + \dots + a_n", "to be guessed"),
    (r"a_1 - a_2 + \dots + a_n", "to be guessed"),
    (r"a_n + \dots + a_1", "to be guessed"),
    (r"a_2 + \dots + a_{2k}", "to be guessed"),
    (r"1 + 2 + \dots + 2^n", "to be guessed"),
    (r"\operatorname{tr} e^{A + B}", "a function of the matrix"),
    (r"\det(A + t)", "a function of the matrix"),
    (r"x^\top \sqrt{A} x", "a function of the matrix"),
    (r"\frac{d}{dt} g(t)", "as d is declared"),
    (r"a_0", "start at 1"),
    (r"t \preceq s", "only between matrices"),
]


@pytest.mark.parametrize(("latex", "reason"), REFUSED)
def test_nothing_is_guessed(latex, reason):
    with pytest.raises(InputError, match=re.escape(reason)) as error:
        read(rf"0 \le {latex}")
    assert not re.search(r"for \w+ >=? 0", str(error.value))


def test_damaged_input_is_read_or_refused_and_never_crashes():
    rng, outcomes = random.Random(0), set()
    samples = [re.findall(r"\\[a-zA-Z]+|\\.|.", latex) for latex, _ in (*QUANTITIES, *REFUSED)]
    for _ in range(300):
        tokens = ["0 < ", *rng.choice(samples)]
        place = rng.randrange(len(tokens))
        tokens[place : place + rng.randrange(3)] = rng.choices(rng.choice(samples), k=rng.randrange(3))
        try:
            outcomes.add(type(read(" ".join(tokens))).__name__)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"Claim", "refused"}


def statements(text, tmp_path):
    (tmp_path / "paper.tex").write_text(text)
    return [claim.statement for claim in load_claims(tmp_path / "paper.tex")]


def test_a_step_gets_only_the_random_variables_and_functions_that_bear_on_it(tmp_path):
    text = r"""
    % lemmata context: for random X in [0, 1]^n; random G ~ Normal(0, s); s > 0; given iid(X)
    % lemmata context: for f: reals^n -> reals, x in reals^n; given convex(f)
    % lemmata:
    \[ \mathbb{E}[X_1] = \mathbb{E}[X_n] \]
    % lemmata:
    \[ \mathbb{E}[G] = 0 \]
    % lemmata:
    \[ f(x/2) \le f(x) \]
    % lemmata:
    \[ \|x\| \ge 0 \]
    """
    assert statements(text, tmp_path) == [
        "E(X[1]) == E(X[n]) for random X in [0, 1]^n given iid(X)",
        "E(G) == 0 for random G ~ Normal(0, s); s > 0",
        "f(x/2) <= f(x) for f: reals^n -> reals; x in reals^n given convex(f)",
        "norm(x) >= 0 for x in reals^n",
    ]


def test_they_may_be_declared_in_latex():
    ranges = [r"random \xi \in [0, 1]", r"random \zeta ~ Poisson(1)", r"\phi : \mathbb{R} \to [0, 1]"]
    claim = claim_from_latex(r"\mathbb{E}[\phi(\xi)] \le \mathbb{E}\zeta", ranges)
    assert claim.for_ == ("random xi in [0, 1]", "random zeta ~ Poisson(1)", "phi: reals -> [0, 1]")


@pytest.mark.parametrize(
    ("comment", "latex", "holds"),
    [
        (
            r"let N(v) = sum(abs(v)); term N(v) = \|v\|",
            r"\|x+y\| \le \lVert x\rVert + ||y||",
            "N(x + y) <= N(x) + N(y)",
        ),
        (r"for M >= 0; term M = \|x+y\|", r"\|x+y\|^2 \ge \|x\|", "M^2 >= norm(x)"),
        (r"for random X >= 0; for m >= 0; term m = \mathbb{E}[X]", r"\mathbb{E}[X] \le \mathbb{E}[X^2]", "m <= E(X^2)"),
        (r"let w(i) = x[i + 1]; term w(i) = x_i", r"x_0 \le x_1", "w(0) <= w(1)"),
    ],
)
def test_a_term_wins(comment, latex, holds, tmp_path):
    (statement,) = statements(f"% lemmata: for x, y in reals^d; {comment}\n\\[ {latex} \\]", tmp_path)
    assert statement.startswith(f"{holds} for ")
