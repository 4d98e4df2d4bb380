"""Which equations define a symbol, and for how long."""

import pytest


@pytest.mark.parametrize(
    "before",
    [
        "A sure event, with $P(x) = 1$, is no surprise.\n\n",
        "A coin with $P_X(1) = p$ is biased.\n\n",
        "Typical choices are \\[ a = b/2. \\]\n\n",
        "When $n$ coins are tossed, let $S = 2n$.\n\n",
        "Supposing that $g(z) = z$, the method converges.\n\n",
        "This is the law given $Y = y$.\n\n",
        r"\section{One} We run it with $a = 1/t$. \section{Two}",
        r"\subsection{An example} Let $a := x + y$. \subsection{Two}",
        r"\section{Non-convex problems} Let $a > 1$. \section{Two}",
        r"\begin{definition} A map is flat if it is linear. In other words, \[ g(z) = g(0). \] \end{definition}",
        r"\chapter{One} \section{A} Let $a = x + y$. \section{B} \chapter{Two}",
        r"\chapter{Background} Let $a := x + y$, and let $b > 0$. \chapter{Two}",
    ],
)
def test_what_is_said_in_passing_does_not_reach_a_later_theorem(read_proof, before):
    assert not read_proof(before=before).facts


@pytest.mark.parametrize(
    "before",
    [
        r"\section{One} Let $g(z) = z^2$. \section{Two}",
        "We know that $w^2 \\ge 0$. Define $g(z) = z^2$.\n\n",
        r"\chapter{One} \begin{definition} Let $g(z) := z^2$. \end{definition} \chapter{Two}",
    ],
)
def test_a_definition_lasts(read_proof, before):
    assert read_proof(before=before).facts["g(z) == z^2"].general == {"z"}


def test_a_definition_that_has_ended_leaves_a_doubt_on_its_symbol(read_proof):
    last = read_proof(before=r"\section{One} We run it with $a = 1/t$. \section{Two}")
    assert last.doubts("a") and not last.doubts("t")


@pytest.mark.parametrize("statement", ["Let $y>0$.", "Let $y$ be a point."])
def test_a_proof_does_not_get_back_what_its_theorem_set_aside(read_proof, statement):
    assert "y == x + 1" not in read_proof(statement, before="Let $y = x + 1$.").facts


def test_a_later_shape_takes_the_place_of_an_earlier(read):
    facts = read(r"It has weights $w \in \mathbb{R}^d$. Here $w \in \mathbb{R}^{m \times n}$. So STEP").facts
    assert list(facts) == ["matrix(w, m, n)"]


def test_a_proof_in_an_appendix_has_the_nearest_definitions(read):
    last = read(
        r"""Let $e_i = x_i - y_i$. \begin{theorem}\label{t} Then $b \le e_1$. \end{theorem}
        \section{Discussion} One finds \[ b = x_1^2. \]
        \section{Appendix} Let $e_i = y_i - x_i$. Here $c>0$. \begin{proof}[Proof of \ref{t}] So STEP \end{proof}"""
    )
    assert list(last.facts) == ["e[i] == y[i] - x[i]", "c > 0"]


@pytest.mark.parametrize(
    "proof", ["The minimum is in $x=0$.", "Sum from $s=1$ to $s=t$.", "With $n=1$ this is trivial."]
)
def test_a_value_that_is_only_mentioned_is_no_fact(read_proof, proof):
    assert not read_proof(proof=proof + " Now STEP").facts


@pytest.mark.parametrize(
    "proof",
    [r"Let $y = x_t$. Then \[y \le z_t.\]", r"Suppose $g(x^*) = 0$.", r"Let $a_{m+1} = 1$."],
)
def test_one_point_is_not_generalised(read_proof, proof):
    facts = read_proof(proof=proof + " Now STEP").facts
    assert facts and not any(fact.general for fact in facts.values())


@pytest.mark.parametrize("proof", ["We have $x = y$.", "Recall that $x = y$.", r"Recall that \[x = y.\]"])
def test_a_conclusion_is_no_definition(read_proof, proof):
    assert read_proof("Then $x = y$.", proof + " Now STEP").facts["x == y"].needs_proof


@pytest.mark.parametrize(
    "proof",
    [
        "We write $A_t$ for $x_t+y$.",
        "Denote $x_t+y$ by $A_t$.",
        "Let $A_t$ denote the sum $x_t+y$.",
        r"The gap $A_t$ is defined as \[x_t+y.\]",
        "Recall that $A_t = x_t+y$.",
        r"Let $A_t \doteq x_t+y$.",
        r"Then \[z \le \sum_{t=1}^n \underbrace{x_t+y}_{=: A_t}.\]",
        r"Then \[z \le \underbrace{x_t+y}_{A_t}.\]",
    ],
)
def test_wordings_of_a_definition(read_proof, proof):
    assert read_proof(proof=proof + " Now STEP").facts["A[t] == x[t] + y"].defined


@pytest.mark.parametrize(
    "proof",
    [
        r"Let $A$ be $n \times n$.",
        "Let $A$ be $N(0,1)$.",
        "Let $A$ be $(L+1)$-smooth.",
        "The norm of $A$ is defined as $x+y$.",
        r"Thus $A \doteq x+y$.",
        r"Then \[z \le \sum_{t=1}^n \underbrace{(x_t+y)}_{=: A}.\]",
        r"Then \[z \le \underbrace{x+y}_{\le A} + \underbrace{x^2}_{=A}.\]",
    ],
)
def test_wordings_that_define_nothing(read_proof, proof):
    assert not any(fact.defined for fact in read_proof(proof=proof + " Now STEP").facts.values())


def test_a_number_of_things_is_an_integer(read_proof):
    facts = read_proof("Let $K$ be the number of arms, where $n$ is the number of pulls.").facts
    assert facts.keys() == {"integer(K)", "K >= 1", "integer(n)", "n >= 0"}
    assert not read_proof("Let $n$ be the expected number of pulls.").facts


def test_a_macro_may_give_a_label(read):
    last = read(
        r"""\begin{theorem}\theoremlabel{one} Let $x>1$. Then $x^2>x$. \end{theorem}
        \begin{theorem} Let $x<0$. Then $x^2>x$. \end{theorem}
        \begin{proof}[Proof of \theoremref{one}] We have STEP \end{proof}"""
    )
    assert list(last.facts) == ["x > 1"]
