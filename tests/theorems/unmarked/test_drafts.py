"""A draft means what its step does, or says where it may not."""

import random
import re

import pytest

from lemmata import evaluate
from lemmata.checks.inferred.attempts import attempt
from lemmata.checks.inferred.plans import Plan
from lemmata.theorems.unmarked.choosing.selection import Selector
from lemmata.theorems.unmarked.drafting.drafts import drafted
from lemmata.theorems.unmarked.drafting.sorts import Sorts
from lemmata.theorems.unmarked.facts import Standing
from lemmata.theorems.unmarked.reading import read_manuscript

DOCUMENT = r"""\documentclass{article}
\newcommand{\E}{\mathbb{E}}
\newcommand{\R}{\mathbb{R}}
\begin{document}
\begin{lemma} %s Then something holds. \end{lemma}
\begin{proof} We have \[ %s . \] \end{proof}
\end{document}
"""
NO_TIME_LIMIT = 600


@pytest.fixture
def drafts_of(tmp_path):
    """Of 'hypotheses :: step'. The first has the fewest facts, and the last has all."""

    def drafts(text):
        hypotheses, _, formula = text.rpartition("::")
        path = tmp_path / "paper.tex"
        path.write_text(DOCUMENT % (hypotheses, formula))
        step = read_manuscript(path)[-1].steps[0]
        if step.relation is None:
            return []
        selector = Selector(step, lambda fact: Standing.UNREAD)
        selections = dict.fromkeys([*selector.selections(), selector.everything()])
        made = [drafted(step.relation, selection, Sorts(step.neighbours)) for selection in selections]
        return [draft for draft in made if draft]

    return drafts


def is_proved(drafts, work):
    wordings = dict.fromkeys(draft.wording for draft in drafts)
    return any(attempt(wording, Plan(first_work=work), NO_TIME_LIMIT).verdict == "proved" for wording in wordings)


@pytest.mark.parametrize(
    "text",
    [
        r"x^\top G y = y^\top G x",
        r"Let $a, b, c \in \R^d$. :: (a \cdot b) c = a (b \cdot c)",
        r"\|f g\|_2 \le \|f\|_2 \|g\|_2",
        r"Let $A \in \R^{m \times n}$. :: \mathrm{tr}(I_m) = \mathrm{tr}(I_n)",
        r"\|2 x\|_0 = 2 \|x\|_0",
        r"\|X Y\|_{\psi_1} = |X| \|Y\|_{\psi_1}",
        r"\langle x, y \rangle_{\mathcal H} = \langle x, y \rangle",
        r"\E[(\E_t[X])^2] = \E[X^2]",
        r"\E[\E_t[X] Y] = \E[X Y]",
        r"Assume $\E_P[X] = 0$ and $\E_Q[X] = 1$. :: \E_P[X] \ge \E_Q[X]",
        r"Assume $\E[X \mid A] = 1$. :: \E[X] = 1",
        r"\E_{S \sim D} \E_{h \sim \rho_S} \E_{T \sim D} [f(h, T)] = \E_{S \sim D} \E_{h \sim \rho_S} [f(h, S)]",
        r"\E_{a \sim D} \E_{b \sim D} [f(a) \E_{c \sim D} [g(b, c)]] = \E_{a \sim D} \E_{b \sim D} [f(a) g(b, b)]",
        r"Let $N$ be a random variable. :: \E[\sum_{i=1}^N X_i] = \sum_{i=1}^N \E[X_i]",
        r"H(Y \mid X_1, \dots, X_n) = H(Y \mid X_1, X_n)",
        r"\Pr(A_1 \cup \dots \cup A_n) \le \Pr(A_1 \cup A_n) + \Pr(B_1 \cup \dots \cup B_n)",
        r"a (\dots) + b (\dots) = (a + b) (\dots)",
        r"\sup_{f \in \mathcal F} (A + B) = \sup_{f \in \mathcal F} A + \sup_{f \in \mathcal F} B",
        r"\E[g(I)] \le \max_i \E[g(i)]",
        r"\frac{d}{dt} f(t) = f(t)/t",
        r"\int f g \, d\mu = f \int g \, d\mu",
        r"\|\lambda x + y\|_* \le \lambda \|x\|_* + \|y\|_*",
        r"\max_{0 \le t \le 1} t (1 - t) = 0",
        r"e^{i \theta} > 0",
        r"\|X\|_2 = \|X\|_F",
        r"x_t + \sum_{t=1}^T a_t - x_t = x_t + \sum_{t=1}^T (a_t - x_t)",
        r"\sum_x \sum_y p(x, y) (p(x) - p(y)) = \sum_x \sum_y p(x, y) p(x) - \sum_x \sum_y p(y, x) p(x)",
        r"\log \sum_{i=1}^n e^{a_i} - a_i = \log (\sum_{i=1}^n (e^{a_i} - a_i))",
        r"\lim_{n \to \infty} R = R",
        r"\max_i a_i - a_i = 0",
        r"Let $x_{2i} \ge 0$ for all $i$. :: \sum_{i=1}^n x_{2i} + \sum_{i=1}^{2n} x_i \ge 0",
        r"Let $A \in \R^{d \times d}$. :: G A = A G",
        r"\sum_{x \in A} P_X(x) = 1",
        r"\int_0^1 f(t) \, dt \le \int_0^2 f(t) \, dt",
        r"\int_1^0 f(t)^2 \, dt \ge 0",
        r"\int_0^1 f(t)^2 \, dW(t) \ge 0",
        r"\sum_{(i_1, \dots, i_K)} a_{i_1} b_{i_K} = a_{i_1} \sum_{(i_1, \dots, i_K)} b_{i_K}",
        r"\sum_{\{w : a_w > 0\}} b_w = \sum_{\{w : a_w < 0\}} b_w",
        r"\sum_{(x^*, y^n) \in A} f(x^*) g(y^n) = f(x^*) \sum_{(x^*, y^n) \in A} g(y^n)",
        r"\mathrm{kl}(0 \| p) \le -1 - p^2",
        r"Let $q = 1$. :: \mathrm{kl}(q \| p) \le -q - p^2",
        r"H(W \mid Y = 0) \le H(W \mid Y = 1)",
        r"\int_0^2 f(t) \, dt = \int_0^1 f(t) \, dt + \int_1^2 g(t) \, dt",
        r"\sum_{i=1}^\infty (a_i - a_{i+1}) = a_1",
        r"(f - g)(x) + (f - g)(y) = (f - g)(x + y)",
        r"(f \circ g)(2 x) = 2 (f \circ g)(x)",
        r"\frac{\partial f}{\partial x}(0) = 0",
        r"f * g = g f",
        r"\mu(A \cup B) \nu = \nu(A \cup B) \mu",
        r"|\mathcal A + \mathcal B| \le |\mathcal A| + |\mathcal B|",
        r"|\{2\}| = 2",
        r"a^n \ge 0",
        r"V^\pi \ge 0",
        r"\overline{x^2} = \bar x^2",
        r"\E X Y = Y \E X",
        r"\int_\infty^0 f(t)^2 \, dt \ge 0",
        r"\sum_{(u, v) \in E} a_v = \sum_{(v, w) \in E} a_v",
        r"\mathbb{P}^\alpha(X > 0) + \mathbb{P}^\beta(X \le 0) = 1",
        r"\Pr(\exists i, \forall j, X_{ij} > 0) = \Pr(\forall j, \exists i, X_{ij} > 0)",
    ],
)
def test_a_false_step_is_not_proved(drafts_of, text):
    assert not is_proved(drafts_of(text), 40_000)


@pytest.mark.parametrize(
    ("text", "assumption"),
    [
        (r"\|x + y\|^2 + \|x - y\|^2 = 2 \|x\|^2 + 2 \|y\|^2", "‖·‖ is the Euclidean norm"),
        (r"\langle x, y \rangle \le \|x\| \|y\|", "‖·‖ is the Euclidean norm"),
        (r"(\theta \cdot u)^2 = (\theta \cdot \theta) (u \cdot u)", "theta is a number"),
        (r"\mathbf a \times \mathbf b = \mathbf b \times \mathbf a", "a_bf is a number"),
        (r"x' A y = x' y A", "x' is a number"),
        (r"x^t y = y x^t", "x is a number"),
        (r"\Delta x y = x \Delta y", "Delta is a number"),
        (r"|c \Sigma| = |c| |\Sigma|", "Sigma is a number"),
        (r"\langle L x, y \rangle = \langle x, L y \rangle", "L is a number"),
        (r"\lfloor n/2 \rfloor + \lceil n/2 \rceil = n", "n is an integer"),
        (r"n! \ge n", "n is an integer >= 0"),
        (r"Suppose $Q^\top Q = I$. :: Q Q^\top Q = Q", "the matrices are square"),
        (r"Suppose $\|A\|_F \le 1$. :: A^2 \ge 2 A - 1", "A is a number"),
        (r"A B = B A", "A is a number"),
        (r"X^\top Y = Y^\top X", "X is a vector"),
        (r"\|f\|_2 \le \|f\|_1", "f is a vector"),
        (r"Let $x \in \R^d$. :: \|x + y\|_1 \le \sqrt{d} \|x + y\|_2", "y has d entries"),
        (r"\|x\|^2 \le \sum_{i=1}^k x_i^2", "the x[i] are all the entries of x"),
        (r"\E[\E_t[X Y]] = \E[X \E_t[Y]]", "X is known in the mean [t]"),
        (r"\sum_{x \in A} 1 \ge 1", "the set A is finite and not empty"),
        (r"\sup_{x \in [0, 1]} f(x) \le \sup_{x \in [0, 1]} |f(x)|", "the extrema over [0, 1] are attained"),
        (r"f(s)^2 \le \sum_{i=1}^n f(i)^2", "s is a positive integer"),
        (r"\mathrm{KL}(p \| q) + 1 \ge 1", "KL(p ‖ q) >= 0"),
        (r"\|x + y\|_* \le \|x\|_* + \|y\|_*", "‖·‖[*] is a norm"),
        (r"\int_a^b f(t)^2 \, dt \ge 0", "a <= b"),
    ],
)
def test_what_is_taken_for_granted_is_listed(drafts_of, text, assumption):
    assert assumption in drafts_of(text)[-1].assumptions


@pytest.mark.parametrize(
    "text",
    [
        r"\max_{x \in [0, 1]} x f(x)^2 \ge 0",
        r"\sum_{x \in A} \mathbb{1}\{y = x\} \le 1",
        r"\E_{x \sim N(0, 1)} [x] = 0",
        r"\sum_{i=1}^n (x_i - \bar x) = 0",
        r"f'(x)^2 \le f'(x)",
        r"\Phi(x)^2 \le \Phi(x)",
        r"\sum_{t=1}^T f(x_t) - f(x^*) \ge 0",
        r"\sum_{i=1}^n (x^i - x^{i-1})^2 \le 1",
        r"H(X) \le \log_2 2",
        r"2^{\log n} = n",
        r"\log 8 = 3",
        r"d(x y) = x \, dy + y \, dx",
        r"\delta_{ij}^2 = \delta_{ij}",
        r"I_A^2 = I_A",
        r"\sum_{i=1}^n a_i + b = \sum_{i=1}^n a_i + n b",
        r"\|C x\|^2 \le \|x\|^2",
        r"\int_0^1 f(t) \, dt \le 1",
        r"Let $X$ and $Y$ be independent. :: \E[f(X, Y) Y] = \E[f(X, Y)] \E[Y]",
    ],
)
def test_a_draft_that_is_freer_than_its_step_says_so(drafts_of, text):
    assert drafts_of(text)[-1].unknowns


@pytest.mark.parametrize(
    "text",
    [
        r"(a + b)^2 = a^2 + b^2",
        r"Let $x, y \in \R^d$. :: \|x + y\|^2 \le \|x\|^2 + \|y\|^2",
        r"\sum_{t=1}^T (a_t - a_{t+1}) = a_1 - a_T",
        r"\sum_{i=0}^n q^i = n",
        r"Let $X$ be a random variable. :: \E[X^2] \le \E[X]^2",
    ],
)
def test_a_plain_step_has_no_unknowns(drafts_of, text):
    assert drafts_of(text)[-1].unknowns == []


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_{(i_1,\dots,i_K)} (a_{i_1} + b_{i_K}) = \sum_{(i_1,\dots,i_K)} a_{i_1} + \sum_{(i_1,\dots,i_K)} b_{i_K}",
        r"\sum_{\{w : a_w > 0\}} b_w \le \sum_{\{w : a_w > 0\}} |b_w|",
        r"\sum_{(x^n, y^n) \in A} 2 f(x^n, y^n) = 2 \sum_{(x^n, y^n) \in A} f(x^n, y^n)",
        r"\sum_{i < j} 2 a_i a_j = 2 \sum_{i < j} a_i a_j",
        r"\E_{Y_1, \dots, Y_m \sim D} [2 Y_1] = 2 \E_{Y_1, \dots, Y_m \sim D} [Y_1]",
        r"\langle a+b, c \rangle_{\mathcal Y} = \langle a, c \rangle_{\mathcal Y} + \langle c, b \rangle_{\mathcal Y}",
        r"H(W \mid E = 1, \hat W) \le H(W \mid \hat W, E = 1) + H(W \mid Y = y)",
        r"\|y_i \cdot y_i\|_{\Psi_1} = \|y_i^2\|_{\Psi_1}",
        r"\mathrm{kl}(a \| b) = a \ln \frac{a}{b} + (1 - a) \ln \frac{1 - a}{1 - b}",
        r"2 \mathrm{TV}(P, Q) = \sum_x |P(x) - Q(x)|",
        r"\int_0^2 f(t) \, dt \le \int_0^1 f(t) \, dt + \int_1^2 |f(t)| \, dt",
        r"\|x - z\|_* \le \|y - x\|_* + \|y - z\|_*",
        r"Let $\eta > 0$. :: \|-\eta g\|_* = \eta \|g\|_*",
        r"\|\sum_{i=1}^n v_i\|_K \le \sum_{i=1}^n \|v_i\|_K",
        r"\langle g, x - y \rangle \le \|g\|_* \|y - x\|",
        r"\sum_{t=1}^T \langle g_t, x_t \rangle \le \sum_{t=1}^T \|g_t\|_{A^{-1}} \|x_t\|_A",
        r"\|(I - \eta H) e_t + v\| \le \|I - \eta H\| \|e_t\| + \|v\|",
        r"Let $0 \le \tau \le 1$. :: \|\tau x + (1 - \tau) y - z\|_* \le \tau \|x - z\|_* + (1 - \tau) \|y - z\|_*",
        r"Let $\eta > 0$. :: \|I - \eta G_t\| \le \|I - \eta G_0\| + \eta \|G_t - G_0\|",
        r"\|A^{1/2} x\|^2 = x^\top A x",
        r"x^\top A x + 1 \ge \lambda_{\min}(A) \|x\|^2",
        r"\|x\|^2 = \sum_{i=1}^d x(i)^2",
        r"\frac{d}{dx} (x^2 + c x) = 2 x + c",
        r"\int (f + c g) \, d\mu = \int f \, d\mu + c \int g \, d\mu",
        r"H(X^n) = H(X^{n-1}) + H(X_n \mid X^{n-1})",
        r"H(X_1, \dots, X_n) \le H(X_1, \dots, X_{n-1}) + H(X_n)",
        r"\max_{s \in \{-1, 1\}} x s = |x|",
        r"\sum_{i=1}^{2^k} (a_i + 1) = 2^k + \sum_{i=1}^{2^k} a_i",
        r"\sum_{t=1}^T \ell_t(x_t) - \ell_t(u) = \sum_{t=1}^T \ell_t(x_t) - \sum_{t=1}^T \ell_t(u)",
        r"\sum_{i=1}^n a_i = \sum_{i=1}^k a_i + \sum_{i=k+1}^n a_i",
        r"\mathbb{1}_A(x) \le 1",
        r"\langle A, B \rangle = \mathrm{tr}(B^\top A)",
        r"\sum_x p(x) \log \frac{p(x)}{q(x)} \ge 0",
        r"\sum_x \sum_y p(x, y) \log p(x) = \sum_x p(x) \log p(x)",
        r"\|A B\| \le \|A\| \|B\|",
        r"x^\top A y \le \|x\| \|A\| \|y\|",
        r"\|f - g\|_{\mathcal H}^2 = \|f\|_{\mathcal H}^2 - 2 \langle f, g \rangle_{\mathcal H} + \|g\|_{\mathcal H}^2",
        r"\|x\|_A^2 = x^\top A x",
        r"Let $A \in \R^{d \times d}$ and $x \in \R^d$. :: A^{-1} (A x) = x",
        r"\int_X (f(x) + 2 g(x)) \, d\mu(x) = \int_X f(x) \, d\mu(x) + 2 \int_X g(x) \, \mu(dx)",
        r"\left| \int_0^1 f(t) \, dt \right| \le \int_0^1 |f(t)| \, dt",
        r"\int_0^1 (f(t) + c) \, dt = \int_0^1 f(t) \, dt + c",
        r"(\int f(x) g(x) \, dx)^2 \le \int f(x)^2 \, dx \cdot \int g(x)^2 \, dx",
        r"\sum_{i=0}^\infty a_i = a_0 + \sum_{i=1}^\infty a_i",
        r"\Pr(A \mid B) \Pr(B) = \Pr(A \cap B)",
        r"\E[X] = \E[X \mid Y > 0] \Pr(Y > 0) + \E[X \mid Y \le 0] \Pr(Y \le 0)",
        r"\E[\E_t[X]] = \E[X]",
        r"\E_P[X + Y] - \E_Q[X] = \E_P[X] + \E_P[Y] - \E_Q[X]",
        r"\E_{S \sim D} \E_{h \sim \pi} [f(h, S)] = \E_{h \sim \pi} \E_{S \sim D} [f(h, S)]",
        r"\E_{h \sim \rho} [f(h)] = \E_{h \sim \pi} [\frac{\rho(h)}{\pi(h)} f(h)]",
        r"\E_{h \sim \rho} [f(h) + \log \frac{\rho(h)}{\pi(h)}] = \E_{h \sim \rho} [f(h)] + \mathrm{KL}(\rho \| \pi)",
        r"Let $X$ and $Y$ be independent. :: \E[f(X) g(Y)] = \E[f(X)] \E[g(Y)]",
        r"\sum_{x \in \mathcal X} P_X(x) (a + 1) = a + 1",
        r"\sum_x \sum_y P_{XY}(x, y) f(x) = \sum_x P_X(x) f(x)",
        r"\sum_x P_X(x) (1 - \log P_X(x)) = H(X) + 1",
        r"\sum_x c \Pr(X = x) = c",
        r"\mathbb{P}^\alpha(X > 1) \le \mathbb{P}^\alpha(X > 0)",
        r"D_{\rm kl}(P||Q) \le 2 D_{\rm kl}({P} \| {Q})",
        r"\int_a^b 1 \, dt = b - a",
        r"\sum_{i \in S} a_i + \sum_{i \notin S} a_i = \sum_{i=1}^n a_i",
        r"\sum_{i=1}^n \sum_{j \in N(i)} c = c \sum_{i=1}^n |N(i)|",
        r"Let $x_i \ge 0$ for $i = 1, \dots, n$. :: \sum_{j=1}^{n-1} x_j \ge 0",
    ],
)
def test_a_true_step_is_proved(drafts_of, text):
    assert is_proved(drafts_of(text), 600_000)


@pytest.mark.parametrize(
    ("text", "ranges"),
    [
        (r"\|x\| \ge 0", ("d in [1, inf) integer", "x in reals^d")),
        (r"\sum_i a_i^2 \ge 0", ("n in [1, inf) integer", "a in reals^n")),
        (r"Let $n \ge 2$ and $0 < \delta < 1$. :: \sqrt{\log(n/\delta)} \ge 1/\log n", None),
        (r"Let $p \in \Delta_K$. :: \log \sum_{i=1}^K p_i e^{a_i} \ge \sum_{i=1}^K p_i a_i", None),
    ],
)
def test_nothing_evident_is_listed(drafts_of, text, ranges):
    draft = drafts_of(text)[0]
    assert draft.assumptions == draft.for_definedness == []
    assert ranges in (None, draft.wording.for_)


def random_index(rng, letters):
    letter, offset = rng.choice(letters), rng.choice([0, 0, 1, -1, 2])
    return f"{letter}{offset:+}" if offset else letter, lambda at: at[letter] + offset


def random_formula(rng, letters, depth):
    """As LaTeX, and as a function of the values of n, the indices, and the sequences a and b."""
    kind = rng.choice(["sum", "sum", "max", "+", "-", "\\cdot"] if depth else ["entry", "entry", "index"])
    if kind in ("entry", "index"):
        name, (index, place) = rng.choice("ab"), random_index(rng, letters)
        return (f"{name}_{{{index}}}", lambda at: at[name](place(at))) if kind == "entry" else (f"({index})", place)
    if kind in ("sum", "max"):
        # An inner sum may hide the letter of an outer one.
        letter, low = rng.choice("ijk"), rng.choice([0, 1])
        high = rng.choice([other for other in letters if other != letter]) if kind == "sum" else "n"
        text, body = random_formula(rng, [*letters, letter], depth - 1)
        reduction = sum if kind == "sum" else max
        return (
            rf"(\{kind}_{{{letter}={low}}}^{{{high}}} ({text} + {letter}))",
            lambda at: reduction(body(at | {letter: k}) + k for k in range(low, at[high] + 1)),
        )
    (left, first), (right, second) = (random_formula(rng, letters, depth - 1) for _ in range(2))
    combine = {"+": int.__add__, "-": int.__sub__, "\\cdot": int.__mul__}[kind]
    return f"({left} {kind} {right})", lambda at: combine(first(at), second(at))


@pytest.mark.parametrize("seed", range(40))
def test_a_draft_has_the_value_of_its_formula(drafts_of, seed):
    rng = random.Random(seed)
    text, model = random_formula(rng, ["n"], 3)
    at = {"n": rng.randint(1, 3), "a": lambda k: 3 * k * k - 7 * k + 1, "b": lambda k: 5 - k**3}
    # The right side shows by how much each sequence was moved.
    wording = drafts_of(rf"0 + {text} \le \sum_{{i=1}}^n (a_i + b_i)")[0].wording
    left, right = wording.holds.split(" <= ")
    values = {"n": at["n"]}
    for name in "ab":
        shift = int(re.search(rf"{name}\[i(?: \+ (\d))?\]", right)[1] or 0)
        size = next(one.partition("^")[2] for one in wording.for_ if one.startswith(f"{name} in"))
        length = int(float(evaluate(size, at=values)))
        values[name] = [at[name](k - shift) for k in range(1, length + 1)]
    assert float(evaluate(left, at=values)) == model(at)


def test_only_the_strongest_condition_for_being_defined_is_listed(drafts_of):
    assert drafts_of(r"\log x \ge 1 - 1/x")[0].for_definedness == ["x > 0"]
