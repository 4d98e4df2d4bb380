"""One display at a time: what it is read as, or why it is refused."""

import json
import random
import re
from pathlib import Path

import pytest

from lemmata import InputError, evaluate
from lemmata.numerics.formulas.parse import parse_formula, split_outside_brackets
from lemmata.numerics.formulas.printing import to_text
from lemmata.theorems.manuscripts.comments import is_latex
from lemmata.theorems.manuscripts.relation import claim_from_latex

CASES = json.loads((Path(__file__).parents[2] / "cases" / "latex.json").read_text())
RANGES = [
    "x, y, a, b > 0",
    "n in [1, inf) integer",
    "t in 1..T",
    "p, q in simplex(K)",
    "l in [0, 1]^(T, K)",
    "eta, delta, eta_t, p_hat, mu_star, Reg, epsilon in (0, 1)",
]
MACROS = r"""
\newcommand{\E}{\mathbb{E}} \DeclareMathOperator*{\argmin}{arg\,min} \DeclareMathOperator{\KL}{KL}
\DeclarePairedDelimiter\abs{\lvert}{\rvert} \DeclarePairedDelimiter{\norm}{\lVert}{\rVert}
\DeclarePairedDelimiterX{\ip}[2]{\langle}{\rangle}{#1,#2} \def\half{{1\over 2}} \def\ratio#1/#2;{\frac{#1}{#2}}
\newcommand{\pow}[2][2]{{#2}^{#1}} \let\oldln\ln \renewcommand{\ln}{\oldln} \providecommand{\half}{3}
\newcommand\paren[1]{\mathopen{}\left(#1\right)\mathclose{}} \NewDocumentCommand{\twice}{m}{2#1}
\newcommand{\loop}{1 + \again} \newcommand{\again}{\loop}
"""


def read(latex):
    return claim_from_latex(MACROS + latex, RANGES, let="h(u) = u^2")


@pytest.mark.parametrize("case", [case for case in CASES if case["plain"]], ids=lambda case: case["plain"][:30])
def test_the_cases_are_read_as_intended(case):
    holds, *condition = split_outside_brackets(case["plain"], " for | given ")
    wanted = parse_formula(holds)
    names = sorted(name for name in wanted.free if name not in ("exp", "log", "sqrt", "cosh", "abs", "min", "E"))
    ranges = [f"{name} > 0" for name in names if not (condition and condition[0] == " for ")]
    claim = claim_from_latex(case["latex"], ranges)
    assert claim.meaning.formula.operators == wanted.operators
    at = {name: f"{place + 2}/11" for place, name in enumerate(names)} | {"K": "3", "n": "5"}
    for ours, theirs in zip(claim.meaning.formula.args, wanted.args):
        assert evaluate(to_text(ours), at=at, digits=20).value == evaluate(to_text(theirs), at=at, digits=20).value
    assert [*claim.given, *claim.for_[len(ranges) :]] == condition[1:]


def test_the_ambiguous_cases_are_refused_or_explained():
    first, *others = [case["latex"] for case in CASES if not case["plain"]]
    assert "natural logarithm" in claim_from_latex(first, "p in (0, 1)").note
    reasons = [
        r"may be -t^2/(2*sigma^2) or (-t^2/2)*sigma^2",
        "may be log(2/delta) or log(2)/delta",
        "may be a function at 1+x or the product c*(1+x)",
        r"\lesssim hides a constant",
        "states no constant and no limit",
        r"unknown macro \rbr",
    ]
    for latex, reason in zip(others, reasons, strict=True):
        with pytest.raises(InputError, match=re.escape(reason)):
            claim_from_latex(latex, "t, sigma, delta, n, epsilon, x, d, eta, ell > 0")


QUANTITIES = [
    (r"\half y + \pow{y} + \pow[3]{y} + \ratio a+1/b; + \twice x", "1/2*y + y^2 + y^3 + (a + 1)/b + 2*x"),
    (r"\ln\sum_{i} p_i e^{-\eta \ell_t(i)}", "log(sum(p[i]*exp(-eta*l[t, i]) for i in 1..K))"),
    (r"-\eta\ip{p}{\ell_t} + \mathbf{p}^\top \ell_t", "-eta*sum(p*l[t]) + sum(p*l[t])"),
    (r"\sum_{i\in[K]} p(i)\ell_{t,i}^2", "sum(p[i]*l[t, i]^2 for i in 1..K)"),
    (
        r"\max_i \ell_t^2(i) - \min_{1\le j\le K} \ell_j^{(t)}",
        "max(l[t, i]^2 for i in 1..K) - min(l[t, j] for j in 1..K)",
    ),
    (r"\sum_{i\ne j} p_iq_j", "sum(p[i]*q[j] for i in 1..K for j in 1..K if i != j)"),
    (r"\sum_{i: p_i > 0} p_i", "sum(p[i] for i in 1..K if p[i] > 0)"),
    (r"\sum_{\substack{i=1 \\ x > 1}}^K p_i", "sum(p[i] for i in 1..K if x > 1)"),
    (r"\prod\nolimits_{s<t} (1 - \ell_s(1))", "prod(1 - l[s, 1] for s in 1..t - 1)"),
    (r"\sum p_i + \sum_t 1", "sum(p[i] for i in 1..K) + sum(1 for t in 1..T)"),
    (r"\inf_{\lambda>0} \left\{ \lambda x + \frac{y}{\lambda}\right\}", "infimum(lambda*x + y/lambda, lambda, 0, inf)"),
    (r"\sup_{u\in[0,1)} u^2", "max(supremum(u^2, u, 0, 1), 0^2)"),
    (r"\KL(p\,\|\,q) + D_{\mathrm{KL}}(p || q)", "kl(p, q) + kl(p, q)"),
    (r"\mathrm{kl}(\eta, \delta)", "kl(bernoulli(eta), bernoulli(delta))"),
    (r"\norm{p-q}_1^2 + \norm*{p}^2_2 + ||p||_\infty", "sum(abs(p - q))^2 + sqrt(sum(p^2))^2 + max(abs(p))"),
    (r"\abs[\big]{x-y} + ||a|-|b|| + 2|x||y|", "abs(x - y) + abs(abs(a) - abs(b)) + 2*abs(x)*abs(y)"),
    (r"\hat{p}(1-\widehat p) + \mu^\star\eta_{t} + \text{Reg} Reg", "p_hat*(1 - p_hat) + mu_star*eta_t + Reg*Reg"),
    (r"{n \choose 2} n! + \Bigl\lceil x\Bigr\rceil", "binomial(n, 2)*factorial(n) + ceil(x)"),
    (r"(x-y)_+ + (x \wedge y)", "max(x - y, 0) + min(x, y)"),
    (r"\log\log n + \log(n)^2 + \log n\log x + \log_b a", "log(log(n)) + log(n)^2 + log(n)*log(x) + log(a)/log(b)"),
    (r"\underbrace{a + b}_{=: S} + {\color{red} 2x} + \paren{a+b}^2", "a + b + 2*x + (a + b)^2"),
    (r"\begin{cases} a & \text{if } x \le 1, \\ b & \text{otherwise.}\end{cases}", "cases(x <= 1, a, b)"),
    (r"\mathbf{1}_{\{a \le b\}} + \mathbb{I}[a=b]", "indicator(a <= b) + indicator(a == b)"),
    (r"1{,}000 + 10\,000 + 2\times 10^{-3}", "1000 + 10000 + 2*10^(-3)"),
    (r"h^2(a) + \sqrt[3]{x} + ex + a/b \cdot y", "h(a)^2 + x^(1/3) + E*x + a/b*y"),
    (r"\max\{\eta\, \mathbf{p} \cdot \ell_t, p_1\}", "max(sum(eta*p*l[t]), p[1])"),
    (r"η² − δ·y", "eta^2 - delta*y"),
]


@pytest.mark.parametrize(("latex", "text"), QUANTITIES)
def test_quantities(latex, text):
    assert read(rf"0 \le {latex}").holds == f"0 <= {text}"


DISPLAYS = [
    (r"x &\le y && \text{by Jensen} \\ &\le a && (1+z \le e^z) \\[2pt] &= b \tag*{by \eqref{a}}", "x <= y <= a == b"),
    (r"x &\le \left( a + b \right. \\ &\qquad \left. + y \right) \\ &\quad \times a", "x <= (a + b + y)*a"),
    (r"\begin{multline} x + y \\ + a \le b \\ - a \end{multline}", "x + y + a <= b - a"),
    (r"\begin{alignat}{2} x &\le y &\quad& \text{so it is} \\ &\le a \end{alignat}", "x <= y <= a"),
    (r"\begin{split} &x + y \\ \le\;& a \\ \overset{(a)}{=}\; & b\end{split}", "x + y <= a == b"),
    (r"\begin{eqnarray} \lefteqn{x+y} \nonumber\\ & & \le a \\ & & {} - b \end{eqnarray}", "x + y <= a - b"),
    (r"x \leq_{(a)} y \\ \intertext{and then} &\le a \\ & \quad (\text{using } a \le 1) \\ &< b", "x <= y <= a < b"),
    (r"x &\le y \\ -a &\le b & x &< 2 + a", "x <= y and -a <= b and x < 2 + a"),
    (r"x + 1 \le y \quad\text{and}\quad a := b \quad (3)", "x + 1 <= y and a == b"),
    (r"x \le y, \quad \text{with equality iff } x = 1", "x <= y"),
    (r"x \le 1 \text{ or } y > 2", "x <= 1 or y > 2"),
]


@pytest.mark.parametrize(("latex", "text"), DISPLAYS)
def test_rows_and_margins(latex, text):
    claim = read(latex)
    assert (claim.holds, claim.given) == (text, ())


@pytest.mark.parametrize(
    ("latex", "hypotheses"),
    [
        (r"x \le zw \quad \text{for } z \in (0,1), \ w > z", ["z in (0, 1)", "w > z"]),
        (r"x \le zw, \qquad 0 < z, w \le 1", ["z in (0, 1]", "w in (0, 1]"]),
        (r"x \le z \text{ for all $z \geq 0$.}", ["z >= 0"]),
        (r"\forall z \in \mathbb{R}: \quad z \le e^z", ["z in reals"]),
        (r"p_i \le 1, \qquad i = 1, \dots, K", ["i in 1..K"]),
        (r"x \le m \quad \text{for all integers } m \ge 2", ["m in [2, inf) integer"]),
        (r"x \le c \quad \text{where } c = 2x", ["c = 2*x"]),
        (r"x^2 \le x \quad (x \le 1)", ["x <= 1"]),
        (r"x \ge 1 \implies x^2 \ge x", ["x >= 1"]),
    ],
)
def test_side_conditions(latex, hypotheses):
    claim = read(latex)
    assert [*claim.for_[len(RANGES) :], *claim.given, *claim.let] == hypotheses


REFUSED = [
    (r"x \le a/2b", "a/(2*b) or (a/2)*b"),
    (r"x \le \log 2n", "log(2*n) or log(2)*n"),
    (r"x \le \log(1+x)^2", "log((1 + x)^(2)) or"),
    (r"x \le \sin^{-1} x", "an inverse"),
    (r"x \le 2{a+b}", "do not show"),
    (r"x \le \frac{a}{b}^2", "all or to the last part"),
    (r"x \le x^23", "only the first digit"),
    (r"x \le 2\frac12", "mixed number"),
    (r"x \le 1e-3", "power of ten"),
    (r"x \le \sum_i p_i + q_i", "inside or outside"),
    (r"x \le \prod_i p_i y", "inside or outside"),
    (r"x \le \sum_t \eta_t", "changes with the index t"),
    (r"x \le \sum_i \ell_{i,i}", "may run over 1..K or 1..T"),
    (r"x \le \max_{1 \le k \le n} k(3 - k)", "integers or reals"),
    (r"x \le \prod_{k=1}^\infty 2^{-k}", "infinitely many"),
    (r"x \le pq", "an inner or a matrix product"),
    (r"x \le \sum p \cdot q", "an inner or a matrix product"),
    (r"x \le \|\ell\|", "spectral norm or another"),
    (r"x \le \ell_t^n", "a power or an index"),
    (r"x \le y^{(n)}", "a power or an index"),
    (r"x \le y(n)", "a product or the value of a function"),
    (r"x \le p(1 - y)", "a subscript or a factor"),
    (r"x \le \E[X]", "name it, as in 'term"),
    (r"x \le \tilde{O}(\sqrt{T})", "no constant"),
    (r"x \le a \pm b", "+ or −"),
    (r"x \le 1 + \cdots + n", "terms to be guessed"),
    (r"x \le (a+b", "never closed"),
    (r"x \le E", "E has no range"),
    (r"\epsilon \le \varepsilon", "would both be epsilon"),
    (r"x \le \mathbf{x}", "would both be x"),
    (r"x \overset{d}{=} y", "only in law"),
    (r"x \le y \ge a", "mixes"),
    (r"x \le y \quad \text{with probability } 1-\delta", "is in words"),
    (r"x \le y \quad \text{for sufficiently large } n", "is in words"),
    (r"x \le m \quad \forall m \in \mathbb{N}", "may hold 0 or not"),
    (r"x \le y, \quad a \le b + 1", "a side condition or a second claim"),
    (r"x &\le y \\ &\quad (1 + a)", "may go on from the row before"),
    (r"x \le 2 (\text{number of arms})", "number of arms"),
    (r"x \le y \text{ times } a", "stand inside the formula"),
    (r"x &\le y \\ \text{total loss} &\le a", "total loss"),
    (r"x + y", "no relation"),
    (r"x \le \loop", r"\loop is recursive (\loop → \again → \loop)"),
    ("x" + " < x" * 2_001, "limit of 2,000 relations"),
    ("x \\le " + "(" * 101 + "y" + ")" * 101, "limit of 100 levels"),
    ("x \\le " + "\\twice{" * 30 + "\\pow[x]{y}" * 9_000 + "}" * 30, "limit of 50,000 tokens"),
]


@pytest.mark.parametrize(("latex", "reason"), REFUSED, ids=lambda text: text[:30])
def test_nothing_is_guessed(latex, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        read(latex)


def test_damaged_input_is_read_or_refused_and_never_crashes():
    rng, outcomes = random.Random(0), set()
    samples = [re.findall(r"\\[a-zA-Z]+|\\.|.", latex) for latex, _ in (*DISPLAYS, *REFUSED[:-3], *QUANTITIES)]
    for _ in range(300):
        tokens = ["0 < ", *rng.choice(samples)]
        place = rng.randrange(len(tokens))
        tokens[place : place + rng.randrange(3)] = rng.choices(rng.choice(samples), k=rng.randrange(3))
        try:
            outcomes.add(type(read(" ".join(tokens))).__name__)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"Claim", "refused"}


def test_ranges_conditions_and_definitions_may_be_latex_too():
    claim = claim_from_latex(
        r"$\rho \le \hat\theta$",
        [r"\lambda \in (0,1)", r"\hat\theta in [0, 1]", "eta_{t} > 0"],
        given=r"\lambda \le \hat{\theta}",
        let=r"\rho = \frac{\lambda}{2}",
    )
    assert claim.statement == (
        "rho <= theta_hat for lambda in (0, 1); theta_hat in [0, 1]; eta_t > 0 given lambda <= theta_hat"
        " where rho = lambda/2"
    )


def test_latex_is_told_from_the_claim_language():
    assert all(map(is_latex, [r"x \le 1", "$x < 1$", "e^{x} > 0"]))
    assert not any(map(is_latex, ["x <= 1", "sum(p[i] for i in 1..K) ≤ 1"]))


def test_a_sum_to_infinity_is_a_series():
    assert read(r"\sum_{k=0}^{\infty} 2^{-k} = 2").meaning.formula == parse_formula("sum(2^-k for k in 0..inf) == 2")
