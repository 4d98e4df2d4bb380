"""Plain wording is understood in full. Other wording gives no fact, and leaves a doubt."""

import pytest


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (r"Let $x, y$ be real numbers with $x<y$.", ["real(x)", "real(y)", "x < y"]),
        (r"Let $a$, $b$ and $c$ be nonnegative.", ["a >= 0", "b >= 0", "c >= 0"]),
        (r"Let $X_1,\dots,X_n$ be i.i.d. with mean $\mu$ and variance $v$.", ["iid(X[i])", "Var(X[i]) == v"]),
        (r"Let $X$ be a random variable taking values in $[0,1]$.", ["random(X)", "X >= 0", "X <= 1"]),
        (r"Consider a confidence level $\delta\in(0,1)$, and an accuracy $\epsilon>0$.", ["delta < 1", "epsilon > 0"]),
        (r"Let the rewards $r_0, r_1,\dots$ belong to $[0,1]$.", ["r[i] >= 0", "r[i] <= 1"]),
        (r"Let $x$ be between $0$ and $1$, and let $y$ be at least $2$.", ["x >= 0", "x <= 1", "y >= 2"]),
        (r"Let $f$ be a convex and $L$-smooth function.", ["convex(f)", "smooth(f, L)", "L > 0"]),
        (r"Let $A$ be an $n\times n$ symmetric matrix.", ["symmetric(A)"]),
        (r"Suppose that: \begin{enumerate}\item $x>1$; \item $y>x$.\end{enumerate} Then $y>1$.", ["x > 1", "y > x"]),
        (r"If $x>1$, $y^2>x$, and $z^2>y$, then $z^2>1$.", ["x > 1", "y^2 > x", "z^2 > y"]),
        (r"Suppose $|g_t| \le 1$ for all $t$ and $|w| \le 2$.", ["abs(g[t]) <= 1", "abs(w) <= 2"]),
        (r"Let $0 \le a_1 \le \dots \le a_n$.", ["0 <= a[1]", "a[i] <= a[i + 1]"]),
        (r"Denote by $h$ a convex function.", ["convex(h)"]),
        (r"Let $x>0$. Then $y = 2x$ is positive.", ["y == 2*x"]),
    ],
)
def test_plain_hypotheses(read_proof, statement, expected):
    last = read_proof(statement)
    assert set(expected) <= last.facts.keys()
    assert not last.step.scope.doubts


@pytest.mark.parametrize(
    "statement",
    [
        "Let $f$ be not convex.",
        "Let $f$ be convex or concave.",
        "Let $f$ be weakly convex.",
        "Let $f$ be exp-concave.",
        "Suppose $f$ is convex in its first argument.",
        "Suppose $f$ is convex on $[0,1]$.",
        "Suppose the logarithm of $f$ is concave.",
        "Let $f$ be a function with positive derivative.",
        "Let $f$ be the negative gradient.",
        r"Let $f_1,\dots,f_n$ be pairwise independent.",
        "Let $f$ and $g$ be convex and concave, respectively.",
        "Let $f_i>0$ for all but one $i$.",
        "Let $f(x)>0$ for all $x$ near $0$.",
        "Suppose $f>0$ or $g>0$.",
        "Let $f>0$ (resp. $f<0$).",
    ],
)
def test_other_wordings_are_doubts(read_proof, statement):
    last = read_proof(statement)
    assert not last.facts and last.doubts("f")


def test_a_constant_that_is_independent_of_something_is_not_random(read_proof):
    assert list(read_proof("Let $c$ be a constant independent of $y$.").facts) == ["fixed(c)"]


def test_an_unnamed_constant_is_a_doubt(read_proof):
    assert read_proof(proof=r"We have \[x \le c y\] for some $c>0$.").doubts("c")


@pytest.mark.parametrize(
    "proof",
    [
        "It suffices to show that STEP",
        "It is false that STEP",
        "One might hope that STEP",
        "Setting the derivative to zero, STEP",
        r"\[u \le v \quad \text{if } u \text{ is small}\]",
    ],
)
def test_a_display_that_is_not_asserted_cannot_be_wrong(read_proof, proof):
    assert not read_proof(proof=proof).step.is_asserted


@pytest.mark.parametrize(
    "proof",
    [
        "Let $z=2x$, so that STEP",
        "To prove this, we start from the sum to have STEP",
        "We first show that $f$ is convex: STEP",
        "The following derivation proves the claim: STEP",
        "For $x>0$ the triangle inequality gives STEP",
    ],
)
def test_a_display_that_is_asserted(read_proof, proof):
    step = read_proof(proof=proof).step
    assert step.is_asserted and not step.stated


@pytest.mark.parametrize("proof", ["Choose $u$ so that STEP", "Suppose that this gives STEP"])
def test_a_display_that_is_supposed(read_proof, proof):
    assert read_proof(proof=proof).step.stated == "a hypothesis"


@pytest.mark.parametrize(
    "proof",
    [
        r"We have STEP whenever $u<0$.",
        r"\[u<0 \implies u \le v\]",
        r"\begin{align} w &\le u \\ \intertext{and if $u<0$,} &\le v \end{align}",
    ],
)
def test_a_condition_beside_a_step_is_for_that_step_alone(read_proof, proof):
    assert "u < 0" in read_proof(proof=proof).facts
    assert "u < 0" not in read_proof(proof=proof + " Next, STEP").facts


def test_the_case_of_equality_is_no_hypothesis(read_proof):
    assert not read_proof(proof="We have STEP with equality when $u=v$.").facts


def test_an_algorithm_defines_what_it_always_sets(read_proof):
    algorithm = r"""\begin{algorithm}\begin{algorithmic} \Require step size $\eta$
        \State $w_{t+1} \gets w_t - \eta g_t$ \State $s \gets s + 1$ \State $z_t \gets 1$ \State $c \gets c + 1$
        \If{$g_t > 1$} \State $z_t \gets 0$ \EndIf \end{algorithmic}\end{algorithm}"""
    last = read_proof(before=algorithm)
    assert list(last.facts) == ["eta > 0", "w[t + 1] == w[t] - eta*g[t]"]
    assert last.doubts("z") and last.doubts("c") and not last.doubts("w")


@pytest.mark.parametrize(
    ("convention", "expected"),
    [
        ("Logarithms are to base $2$.", "log2(u)"),
        ("Entropy is measured in bits.", "log2(u)"),
        (r"We write $\log$ for $\log_2$.", "log2(u)"),
        ("All logarithms are to base $e$.", "log(u)"),
    ],
)
def test_the_base_of_logarithms(read, convention, expected):
    assert read(convention + r" We have \[\log u \le v\]").step.text == f"{expected} <= v"


def test_two_bases_are_a_doubt(read):
    assert read(r"Logs are to base 2. Later we take natural logarithms. We have \[\log u \le v\]").doubts("u")


def test_theorems_in_markdown(read):
    text = "**Lemma 1.** Let $x>1$. Then $x^2>x$.\n\n**Lemma\xa02.** Let $y<0$. Then $y^3<0$.\n\n*Proof.* So\n\nSTEP\n"
    assert list(read(text, ".md").facts) == ["y < 0"]
