"""What a step with no comment gets, by what its paper says and leaves unsaid."""

import pytest

from lemmata.checks.inferred.examiner import Examiner
from lemmata.checks.results import Result
from lemmata.checks.runner.targets import checks_for
from lemmata.numerics.effort import deep_recursion


@pytest.fixture
def checked(tmp_path):
    def checked(text, run=lambda task, seconds: task.run(), timeout=600):
        (tmp_path / "paper.tex").write_text(text)
        examiner = Examiner(run, timeout)
        with deep_recursion():
            return [examiner.result(display) for display in checks_for([tmp_path / "paper.tex"])]

    return checked


def lemma(statement, proof):
    return f"\\begin{{lemma}}\n{statement}\n\\end{{lemma}}\n\\begin{{proof}}\n{proof}\n\\end{{proof}}\n"


def hypotheses(result):
    return {entry["formula"]: int(entry["location"].rpartition(":")[2]) for entry in result.hypotheses}


def test_a_proof_lists_only_the_hypotheses_that_it_needs(checked):
    statement = "Let $a > 0$ and $c > 0$,\nand suppose that $b \\ge a$ and $c \\ge 2a$. Then all is well."
    needs_one, needs_none = checked(lemma(statement, r"So \[ b^2 \ge a^2 \] and \[ (a+b)^2 \ge 4ab. \]"))
    assert (needs_one.verdict, hypotheses(needs_one)) == ("proved", {"a > 0": 2, "b >= a": 3})
    assert (needs_none.verdict, needs_none.hypotheses) == ("proved", [])


def test_a_slip_is_refuted_only_where_all_was_understood(checked):
    proof = r"Clearly \[ x^2 \le x. \]"
    (understood,) = checked(lemma("Let $x > 0$. Then all is well.", proof))
    assert understood.verdict == "refuted" and understood.missing_hypothesis == "x <= 1"
    (in_words,) = checked(lemma("Let $x > 0$ be an admissible weight. Then all is well.", proof))
    assert (in_words.verdict, in_words.missing_hypothesis, in_words.comment) == ("doubtful", "x <= 1", "given x <= 1")
    assert "admissible" in in_words.not_understood[0]["text"] and in_words.witness


def test_a_range_that_is_nowhere_given_is_suggested_and_never_assumed(checked):
    (result,) = checked(r"We have \[ \eta x^2 \le 2 \eta x^2. \]")
    assert (result.verdict, result.comment) == ("doubtful", "for eta > 0")
    (defined,) = checked(r"We have \[ \log(1 + x) \le x. \]")
    assert defined.verdict == "proved" and "1 + x > 0" in hypotheses(defined) and "defined" in defined.reason


def test_algebra_is_proved_around_what_is_not_read_and_nothing_is_refuted_by_it(checked):
    strange = r"\operatorname{vol}(K \cap B)"
    true, unknown, slip = checked(
        r"Now \[ (V + 1)^2 \ge 4 V \] and \[ V \le 3 \] and \[ (V + 1)^2 = V^2 + 1 \]".replace("V", strange)
    )
    assert (true.verdict, unknown.verdict) == ("proved", "unread") and "vol" in unknown.turns_on[0]
    assert slip.verdict in ("doubtful", "unread")


def test_a_failed_step_is_no_fact_but_the_ends_of_its_chain_may_be(checked):
    proof = r"""First \[ y \le x^2 \le x^3 \le x. \] Hence \[ 2 y \le 2 x \] and \[ 2 x^2 \le 2 x^3. \]"""
    chain, from_the_ends, from_the_slip = checked(lemma(r"Let $x \in (0, 1)$ and $y = x^4$. Then all is well.", proof))
    assert [step.verdict for step in chain.steps] == ["proved", "refuted", "proved"]
    assert (chain.conclusion.verdict, from_the_ends.verdict, from_the_slip.verdict) == ("proved", "proved", "refuted")


def test_an_earlier_display_serves_at_every_index(checked):
    proof = r"""For each $t$, one finds \[ r_t \le D_t - D_{t+1}. \]
    Summing gives \[ \sum_{t=1}^T r_t \le D_1 - D_{T+1}, \] and not \[ \sum_{t=1}^T r_t \le D_1 - 2 D_{T+1}. \]"""
    earlier, summed, wrong = checked(lemma("The regret is small.", proof))
    assert (earlier.verdict, summed.verdict) == ("unread", "proved")
    assert wrong.verdict == "doubtful" and wrong.not_understood[0]["text"].startswith("why r[t] <= ")
    assert any("r[t] <= D[t] - D[t + 1]" in formula for formula in hypotheses(summed))


def test_a_missing_independence_is_refuted_and_named(checked):
    statement = r"Let $X$ and $Y$ be {}random variables. Then all is well."
    proof = r"We have \[ \mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]. \]"
    (with_it,) = checked(lemma(statement.format("independent "), proof))
    (without,) = checked(lemma(statement.format(""), proof))
    assert (with_it.verdict, without.verdict, without.missing_hypothesis) == ("proved", "refuted", "independent(X, Y)")


def test_a_goal_is_never_flagged(checked):
    (goal,) = checked(lemma("Let $x > 0$. Then all is well.", r"It suffices to show that \[ x^2 \le x. \]"))
    assert goal.verdict == "unread" and "goal" in goal.reason


def test_a_step_that_stalls_or_crashes_leaves_the_others_alone(checked):
    def run(task, seconds):
        wording = task.arguments[0]
        if "y" in wording.holds:
            raise ZeroDivisionError("planted")
        if "z" in wording.holds:
            return Result(id="", verdict="undecided", statement="", reason="", seconds=seconds)
        return task.run()

    crashed, stalled, fine = checked(r"So \[ y^2 \ge 0 \] and \[ z^2 \ge 0 \] and \[ x^2 \ge 0 \]", run)
    assert (crashed.verdict, stalled.verdict, fine.verdict) == ("unread", "unread", "proved")
    assert "planted" in crashed.reason and "time limit" in stalled.reason


def test_a_step_that_fails_only_for_the_shortest_sum_is_not_refuted(checked):
    (result,) = checked(r"We have \[ \sum_{i=1}^{m-1} a_i = \sum_{i=1}^{m-2} a_i + a_{m-1}. \]")
    assert (result.verdict, result.comment) == ("doubtful", "given m >= 2")


def test_a_fact_about_some_indices_is_not_used_at_others(checked):
    statement = r"Suppose that $a_i \ge 0$ for all $i \in S$. Then all is well."
    inside, outside = checked(
        lemma(statement, r"So \[ \sum_{j \in S} a_j \ge 0 \] and \[ \sum_{j \in T} a_j \ge 0. \]")
    )
    assert inside.verdict == "proved" and outside.verdict not in ("proved", "checked")


def test_a_slip_in_a_parameter_that_only_one_side_has_is_flagged(checked):
    statement = r"Let $a, b \in \mathbb{R}$ and $\tau > 0$. Then all is well."
    (result,) = checked(lemma(statement, r"By Young's inequality, \[ 2ab \le \tau a^2 + b^2 / (2\tau). \]"))
    assert result.verdict == "refuted"


def test_a_point_that_is_presumed_to_lie_in_a_set_is_listed(checked):
    statement = r"Suppose that $f(x) \ge 0$ for all $x \in A$. Then all is well."
    (result,) = checked(lemma(statement, r"So \[ 2 f(y) \ge f(y). \]"))
    assert result.verdict == "proved" and "presumably y in A" in hypotheses(result)


def test_a_bound_on_a_symbol_that_the_step_lacks_leaves_no_doubt(checked):
    statement = r"Let $D > 0$, and suppose that $R \le D / \eta + \eta$ for every $\eta > 0$. Then all is well."
    (result,) = checked(lemma(statement, r"So \[ 2 \sqrt{D} \le \sqrt{2D}. \]"))
    assert result.verdict == "refuted"


def test_a_symbol_on_one_side_need_not_matter(checked):
    results = checked(r"So \[ \sum_{j=1}^n x_j \cdot 0 = 0 \] and \[ \sum_{x \in S} 1 = |S|. \]")
    assert [result.verdict for result in results] == ["proved", "proved"]


@pytest.mark.parametrize(
    "step", [r"\sum_{k=0}^\infty \|w_{k+1} - w_k\|^2 < \infty", r"\mathbb{E}[X^2] < +\infty", r"\inf_x f(x) > -\infty"]
)
def test_that_something_is_finite_is_not_proved_by_taking_it_for_a_number(checked, step):
    (result,) = checked(rf"So \[ {step} \]")
    assert result.verdict == "unread" and "finite" in result.reason


@pytest.mark.parametrize(
    ("statement", "step"),
    [
        (r"Let $z \in \mathbb{C}$.", r"|z|^2 = z^2"),
        (r"Let $z$ be a complex number.", r"|z|^2 = z^2"),
        (r"Let $S, T$ be linear operators.", r"ST = TS"),
        (r"Let $g, h$ be elements of a group.", r"gh = hg"),
    ],
)
def test_what_the_paper_says_is_no_real_number_is_not_proved_as_one(checked, statement, step):
    (result,) = checked(lemma(f"{statement} Then all is well.", rf"So \[ {step}. \]"))
    assert result.verdict == "unread"


@pytest.mark.parametrize("words", ["By symmetry we order them. So", "In the first case,", "At the optimum,"])
def test_a_step_that_words_may_restrict_is_not_refuted(checked, words):
    (result,) = checked(lemma("Let $x > 0$ and $y > 0$. Then all is well.", words + r" \[ x^2 \ge y^2. \]"))
    assert result.verdict in ("doubtful", "unread")


def test_a_product_that_only_matrices_are_written_in_is_not_proved_of_numbers(checked):
    (result,) = checked(r"So \[ (A^{-1/2} B A^{-1/2})^t = A^{-t} B^t. \]")
    assert result.verdict not in ("proved", "checked")


def test_a_relation_inside_double_brackets_is_no_step(checked):
    (result,) = checked(r"So \[ \llbracket x = x \rrbracket = \llbracket x = x \rrbracket. \]")
    assert {step.verdict for step in result.steps} == {"unread"}
