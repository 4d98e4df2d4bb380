"""No fact reaches further than its author meant, and one that is cut short leaves a doubt."""

import pytest

from lemmata.theorems.unmarked.choosing.selection import Selector
from lemmata.theorems.unmarked.facts import Standing
from lemmata.theorems.unmarked.forms import shown

CASE = r"If $x>1$, then \[x^2>x.\] "


@pytest.mark.parametrize(
    "statement",
    [
        r"Let $x>0$. Then $x^2 \le y$.",
        r"Let $x>0$. Then \[x^2 \le y.\]",
        r"Let $x>0$ and $y>0$, $x^2 \le y$.",
        r"Suppose $x>0$, \[x^2 \le y.\]",
        r"Every iterate $x>0$ of the method satisfies $x^2 \le y$.",
        r"With $x>0$ the output satisfies $x^2 \le y$.",
        r"Let $x>0$. We can find a point in a few updates such that \[x^2 \le y.\]",
        r"On a channel, any code with rate $x>0$ has an error $x^2 \le y$.",
        r"If $x>0$, then the following hold: \begin{enumerate}\item $x^2 \le y$.\end{enumerate}",
    ],
)
def test_a_conclusion_is_no_fact_in_its_proof(read_proof, statement):
    facts = read_proof(statement).facts
    assert "x > 0" in facts and "x^2 <= y" not in facts


@pytest.mark.parametrize("repeated", [r"Recall that $x \le y$.", r"The statement reads \[y \ge x.\]"])
def test_a_conclusion_that_its_proof_repeats_serves_only_if_proved(read_proof, repeated):
    facts = read_proof(r"Then $x \le y$.", f"{repeated} We have STEP").facts
    assert [fact.needs_proof for fact in facts.values()] == [True]


@pytest.mark.parametrize(
    "proof",
    [
        r"If $x>1$, then \[x^2>x;\] otherwise STEP",
        r"If $x>1$, then \[x^2>x,\] and otherwise STEP",
        CASE + "If not, STEP",
        CASE + "In general, STEP",
        CASE + "\n\n Next, STEP",
        r"If $x>1$, the claim is trivial. Hence STEP",
        r"Suppose that $x>1$. Then \[x^2>x.\] In the remaining case, STEP",
        r"Suppose for contradiction that $x>1$. Then \[x^2>x,\] a contradiction. Hence STEP",
        r"Case 1: $x>1$. Then \[x^2>x.\] Case 2: $x<0$. Then STEP",
        r"First let $x>1$. Then \[x^2>x.\] Next let $x<0$. Then STEP",
        r"\begin{itemize}\item Let $x>1$. Then \[x^2>x.\] \item We have STEP \end{itemize}",
    ],
)
def test_a_case_ends_with_all_that_it_gave(read_proof, proof):
    last = read_proof(proof=proof)
    assert not {"x > 1", "x^2 > x"} & last.facts.keys()
    assert last.doubts("x")


@pytest.mark.parametrize("second", ["Suppose also that $y>1$. Then", "If $y>1$, then"])
def test_cases_nest(read_proof, second):
    assert list(read_proof(proof=f"Suppose $x>1$. {second} STEP").facts) == ["x > 1", "y > 1"]


@pytest.mark.parametrize(
    "statement",
    [
        r"If $y>1$ then $y^2>y$. In general, $y^2 \ge 0$.",
        r"We have $y^2 \ge 0$. If moreover $y>1$, then $y^2>y$.",
        r"We have $y^2 \ge 0$. Suppose moreover $y>1$. Then $y^2>y$.",
        r"\begin{enumerate}\item If $y>1$ then $y^2>y$. \item We have $y^2 \ge 0$. \end{enumerate}",
        r"We have $y^2 \ge 0$. Let $y>1$. Then $y^2>y$.",
        r"Suppose one of the following holds: \begin{itemize}\item $y>1$ \item $y<0$\end{itemize} Then $y^2>y$.",
        r"The step size satisfies $y>1$. Then $z>y$.",
    ],
)
def test_what_may_hold_for_only_a_part_of_a_theorem_is_a_doubt_in_its_proof(read_proof, statement):
    last = read_proof(statement)
    assert "y > 1" not in last.facts and last.doubts("y")


@pytest.mark.parametrize(
    "before",
    [
        r"\begin{lemma} Let $x>1$. Then $x^2>x$. \end{lemma}",
        r"\begin{remark} Let $x>1$. \end{remark}",
        r"\section{One} Let $x>1$. \section{Two}",
        r"\begin{assumption}\label{a} $x>1$. \end{assumption} We use Assumption \ref{a} later.",
    ],
)
def test_the_hypotheses_of_another_block_do_not_reach_a_theorem(read_proof, before):
    assert "x > 1" not in read_proof("Let $y>0$.", before=before).facts


def test_a_theorem_has_the_assumptions_that_it_cites_but_no_alternatives(read_proof):
    before = r"\begin{assumption}\label{a} $x>1$.\end{assumption} \begin{assumption}\label{b} $x<0$.\end{assumption}"
    assert list(read_proof(r"Let Assumption \ref{b} hold.", before=before).facts) == ["x < 0"]
    either = read_proof(r"Let Assumption \ref{a} or \ref{b} hold.", before=before)
    assert not either.facts and either.doubts("x")


def test_a_proof_in_an_appendix_has_the_hypotheses_of_its_own_theorem(read):
    last = read(
        r"""\begin{restatable}{theorem}{first}\label{one} Let $x>1$. Then $x^2>x$. \end{restatable}
        \begin{theorem} Let $x<0$. Then $x^2>x$. \end{theorem}
        \section{Proofs} \first* \begin{proof} We have STEP \end{proof}"""
    )
    assert list(last.facts) == ["x > 1"]


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        ("", r"Suppose that $a_n \le 1$."),
        ("", r"By induction, $a_n \le 1$."),
        ("", r"Assume the claim holds for $n$, that is, \[a_n \le 1.\]"),
        (r"Let $n$ be such that $a_n \le 1$.", ""),
        (r"Suppose that $a_n \le 1$ for some $n$.", ""),
    ],
)
def test_what_holds_at_one_index_is_not_generalised(read_proof, statement, proof):
    facts = read_proof(statement, proof + r" Then \[a_n \le 2.\] Hence STEP").facts
    assert not facts["a[n] <= 1"].general and not facts["a[n] <= 2"].general


def test_a_base_case_ends(read_proof):
    assert list(read_proof(proof=r"For $n=1$, \[n^2=n.\] For $n>1$, STEP").facts) == ["n > 1"]


def test_running_text_may_turn_to_another_range(read):
    assert list(read("Suppose $x>1$ and $y>0$.\n\nNow suppose $x<0$. Then STEP").facts) == ["y > 0", "x < 0"]


def test_the_range_of_a_quoted_rule_is_its_own(read_proof):
    facts = read_proof("Let $x>0$.", r"Recall that for $x\le 1$ we have $e^x\le 1+x+x^2$. Now STEP").facts
    assert "x <= 1" not in facts and list(map(shown, facts["exp(x) <= 1 + x + x^2"].guards)) == ["x <= 1"]


def test_each_hypothesis_keeps_its_own_proviso(read_proof):
    facts = read_proof(r"Let $a_i>0$ for $i\le k$ and $a_i<0$ for $i>k$.").facts
    assert [list(map(shown, fact.guards)) for fact in facts.values()] == [["i <= k"], ["i > k"]]


def test_a_new_definition_takes_away_what_came_of_the_old(read_proof):
    facts = read_proof(proof=r"Let $x=2$ and $y=x+1$. Then \[y^2=9.\] Now let $x=3$. Then STEP").facts
    assert list(facts) == ["y == x + 1", "x == 3"]


def test_what_holds_on_an_event_says_nothing_of_a_mean(read_proof):
    likely = r"With probability at least $1/2$, \[X \le 1.\]"
    assert "X <= 1" in read_proof(proof=likely + r"Hence \[X \le 2\]").facts
    assert "X <= 1" not in read_proof(proof=likely + r"Hence \[\mathbb{E}[X] \le 1\]").facts


def cited(read_proof, lemma, statement):
    before = rf"\begin{{lemma}}\label{{l}} {lemma} \end{{lemma}}"
    return read_proof(statement, r"By Lemma \ref{l}, STEP", before)


def test_a_cited_lemma_brings_its_ranges(read_proof):
    fact = cited(read_proof, r"Let $a>1$ and $x>a$. Then $x^2>x$.", "Let $y>0$.").cited["x^2 > x"]
    assert set(map(shown, fact.guards)) == {"a > 1", "x > a"}


@pytest.mark.parametrize(
    ("hypothesis", "other"),
    [
        ("Let $f$ be convex.", "Let $f$ be concave."),
        ("Let $n$ be an integer.", "Let $n>0$."),
        ("Let $n=2$.", "Let $n=3$."),
    ],
)
def test_a_cited_lemma_needs_its_other_hypotheses_to_be_known(read_proof, hypothesis, other):
    lemma = hypothesis + r" Then $f(n) \le n$."
    assert list(cited(read_proof, lemma, hypothesis).cited) == ["f(n) <= n"]
    last = cited(read_proof, lemma, other)
    assert not last.cited and last.doubts("u")


def test_a_comment_overrides_the_prose_and_what_came_of_it(read):
    facts = read("Let $x>1$. Then \\[x^2>x.\\]\n% lemmata context: for x < 0\nSo STEP").facts
    assert "x < 0" in facts and not {"x > 1", "x^2 > x"} & facts.keys()


def test_a_result_lasts_as_long_as_the_comment_that_it_came_of(read):
    start = "% lemmata context: for x > 1\nWe have \\[x^2>x.\\]\n"
    assert "x^2 > x" in read(start + "So STEP").facts
    assert "x^2 > x" not in read(start + "% lemmata context: for x > 0\nSo STEP").facts


@pytest.mark.parametrize(
    "proof",
    [
        r"Putting it all together $x^2 \le y$.",
        r"Taking expectations $x^2 \le y$.",
        r"Assuming $x>0$, by smoothness, \[x^2 \le y.\]",
        r"There is a $c$ such that \[x \le c,\] which gives \[x^2 \le y.\]",
    ],
)
def test_what_a_proof_concludes_is_checked_and_not_supposed(read_proof, proof):
    assert read_proof(proof=proof + " Now STEP").facts["x^2 <= y"].steps


@pytest.mark.parametrize(
    "sentence",
    [
        "We don't assume $x>1$.",
        "We do not even assume $x>1$.",
        "Instead of assuming $x>1$, we work in general.",
        "It is common to assume that $x>1$, but we avoid this.",
        "It may happen that $x>1$.",
        "The bound $x>1$ does not hold.",
        r"The bound \[x>1\] holds if and only if all is well.",
        r"We iterate until \[x>1.\]",
        "Let $p$ be the probability that $x>1$.",
        "Let $N$ be the number of rounds where $x>1$.",
        "We rule out $x>1$.",
        "There is no point such that $x>1$.",
        "We treat $x>1$ and $x<1$ separately.",
        "The case $x>1$ is similar.",
        "Call a round good if $x>1$.",
        "Suppose $x>1$ in expectation.",
        "Suppose $x>1$, unless $n=1$.",
        "Suppose that $x>1$ implies $y>1$.",
        "Suppose that $x>1$ whenever the algorithm stops.",
        "Suppose $f$ is convex or $x>1$.",
        "Let $x=n/2$, rounded up.",
        "Let $x$ be $n/2$, up to constants.",
        "Let $n>0$. Let $x=1$ with probability $p$ and $x=0$ with probability $1-p$.",
    ],
)
def test_what_is_denied_qualified_or_only_described_is_a_doubt(read_proof, sentence):
    last = read_proof(proof=sentence + " Now STEP")
    assert not any("x" in fact.names for fact in last.facts.values()) and last.doubts("x")


def test_a_denial_ends_with_its_clause(read_proof):
    assert list(read_proof("We do not assume $x>1$, but we assume $y>1$.").facts) == ["y > 1"]


@pytest.mark.parametrize(
    "turn",
    [
        "We now remove this assumption.",
        "Now we treat the general case.",
        "For general $x$, we argue as follows.",
        "Now suppose not.",
        "If this fails, we argue as follows.",
        "Now assume $y>1$ instead.",
        "The other case is similar.",
        "This contradicts Lemma 2.",
        "Contradiction.",
        r"\textbf{Case 2} (small).",
        "(ii) We argue as follows.",
        "For the second claim, we argue as follows.",
        r"($\Leftarrow$) We argue as follows.",
    ],
)
def test_a_proof_that_turns_to_something_else_leaves_its_case(read_proof, turn):
    last = read_proof(proof=rf"Suppose $x>1$. Then \[x^2>x.\] {turn} We have STEP")
    assert not {"x > 1", "x^2 > x"} & last.facts.keys() and last.doubts("x")


@pytest.mark.parametrize(
    "proof",
    [
        "The base case $n=1$ is easy.",
        r"Take $n=1$ first. Then \[n^2=n.\] Now comes the inductive step.",
        "For instance, take $n=1$. In general this is harder.",
        "Set $n=1$. Now let $n$ be arbitrary.",
        "Apply Lemma 2 with $n=1$.",
        "Equality is attained with $n=1$.",
    ],
)
def test_a_special_value_does_not_last(read_proof, proof):
    assert list(read_proof("Let $n>0$.", proof + " We have STEP").facts) == ["n > 0"]


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        ("", r"We have $f(x) \le y$. Indeed, STEP"),
        ("", r"We have \[f(x) \le y.\] To see this, note that STEP"),
        ("", r"We have $f(x) \le y$, because STEP"),
        (r"Then $f(x) \le y$.", r"The lemma says $f(x)-y \le 0$. We have STEP"),
    ],
)
def test_a_claim_does_not_serve_in_its_own_justification(read_proof, statement, proof):
    assert all(fact.needs_proof for fact in read_proof(statement, proof).facts.values())


def test_what_holds_of_some_arms_is_not_generalised(read_proof):
    assert not read_proof("Suppose $a_i>0$ for every suboptimal arm $i$.").facts["a[i] > 0"].general


def test_what_is_derived_on_an_event_says_nothing_of_a_mean(read_proof):
    proof = "With probability at least $1/2$, \\[X \\le 1.\\]\n\nSo $X \\le 2$. Hence \\[\\mathbb{E}[X] \\le 2\\]"
    assert "X <= 2" not in read_proof(proof=proof).facts


def test_one_setting_of_many_ends_with_its_section(read):
    assert not read(r"\section{Bounds in the noisy setting} Assume $x>1$. \section{More} So STEP").facts


def test_an_assumption_that_a_theorem_does_without_is_no_fact(read_proof):
    before = r"\begin{assumption}\label{a} $x>1$.\end{assumption}"
    assert not read_proof(r"Even without Assumption \ref{a}, all is well.", before=before).facts


def test_a_citation_does_not_bring_back_what_was_supposed_for_a_contradiction(read_proof):
    last = read_proof(proof=r"Suppose that \[x>1.\label{e}\] This is absurd. By \eqref{e}, STEP")
    assert not last.facts and not last.cited and last.doubts("x")


def test_a_list_of_names_does_not_define_its_last_by_the_first_value(read):
    assert not read("Here $a$ and $b$ stands for $x+y$ and $x-y$. So STEP").facts


@pytest.mark.parametrize(
    ("supposed", "step"),
    [
        (r"$a_n \le 1$ for all $n \ge N$", r"a_1 \le 1"),
        (r"$a_i \le 1$ for all $i \le k$", r"\sum_{i=1}^n a_i \le n"),
        (r"$a_i \le 1$ for all $i \le k$, and let $j > k$", r"a_j \le 1"),
        (r"$a_t \le 1$ for all $t < T$, and let $t \le T$", r"a_t \le 1"),
        (r"$a_t \le 1$ for all $t \le \tau$", r"\sum_{t=1}^T a_t \le T"),
        (r"$a_t \le 1$ for all $t \le T$", r"a_{2T} \le 1"),
        (r"$f(x) \le 1$ for all $x \in A$, and let $y \in B$", r"f(y) \le 1"),
        (r"$f(x) \le 1$ for all $x \in A$, and let $y \notin A$", r"f(y) \le 1"),
    ],
)
def test_a_guard_is_not_presumed_against_the_paper(read_proof, supposed, step):
    assert not presumed(read_proof(f"Suppose {supposed}.", rf"So \[{step}.\]"))


def test_a_free_index_is_presumed_to_be_in_its_range(read_proof):
    assert presumed(read_proof(r"Suppose $a_t \le 1$ for all $t \le T$.", r"So \[a_s \le 1.\]")) == {"s <= T"}


def presumed(last):
    selections = Selector(last.step, lambda fact: Standing.UNREAD).selections()
    return {shown(guard) for selection in selections for one in selection.instances for guard in one.presumed}
