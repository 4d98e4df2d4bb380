"""Each end of an enclosure is what it says, and a guess is called one."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import fmpq

import lemmata
from lemmata import Claim, InputError
from lemmata.checks.cli import run
from lemmata.checks.constants import enclosure, optima
from lemmata.checks.constants.answer import Question
from lemmata.checks.constants.closed_forms import closed_form, guess_of
from lemmata.checks.constants.solving import solved
from lemmata.checks.kernel.certificate import verified
from lemmata.checks.output.constants import show_best
from lemmata.checks.output.terminal import Terminal
from lemmata.checks.runner.verdict import check_claim
from lemmata.theorems.derived_constants import DERIVED_CONSTANTS
from lemmata.theorems.library import library


def derived(formula, *ranges, **options):
    return solved(Question(formula, ranges, **{"constant": "c", **options}))


def value(formula, **at):
    return Fraction(lemmata.evaluate(formula, at=at, digits=30).value)


@pytest.mark.parametrize(
    ("question", "direction", "exact"),
    [
        (DERIVED_CONSTANTS["disgen.constant-bits"], "smallest", "sqrt(2*log(2))"),
        (DERIVED_CONSTANTS["pacman.constant-g-lower"], "largest", "2/3"),
        (("x/c <= log(1 + x)", ("x in [0, 1]",)), "smallest", "1/log(2)"),
        (("exp(x) <= 1 + x + c*x^2", ("x in [0, 3]",)), "smallest", "-4/9 + exp(3)/9"),
        (("x^2 <= 3*x", ("x in [0, c]",)), "largest", "3"),
        (("hellinger2(p, q) <= c*tv(p, q)", ("p, q in simplex",)), "smallest", "2"),
        (("max(p) >= c or min(p) >= c", ("p in simplex(2)",)), "largest", "1/2"),
        (("x^4 >= c*x^2", ("x in reals",)), "largest", "0"),
    ],
)
def test_one_end_has_a_proof_and_the_other_a_witness(question, direction, exact):
    best = solved(Question(*question, constant="c"))
    assert (best.verdict, best.direction, best.exact, best.guess) == ("proved", direction, exact, False)
    assert Fraction(best.low) <= value(exact) <= Fraction(best.high) < Fraction(best.low) + Fraction(1, 10**10)
    assert best.value == lemmata.evaluate(exact, digits=10).value and best.uncertain is None
    claim = verified(best.certificate, library()).obligations.statement.wording
    assert claim.let[0] == f"c = {exact}" and best.fails_at == (best.high if direction == "largest" else best.low)
    better = Claim(claim.holds, claim.for_, let=[f"c = {best.fails_at}", *claim.let[1:]], witness=best.witness)
    refutation = check_claim(better)
    assert (refutation.verdict, refutation.witness) == ("refuted", best.witness)


def test_a_constant_with_no_closed_form_gets_none():
    best = derived("log(1 + x) >= x - x^2", "x >= c")
    assert (best.verdict, best.exact, best.value) == ("proved", None, "-0.6838026238")
    assert value("log(1 + x) - x + x^2", x=best.low) < 0 < value("log(1 + x) - x + x^2", x=best.high)


def test_without_a_proof_the_form_is_a_guess_and_an_end_is_uncertain(monkeypatch, capsys):
    monkeypatch.setattr(enclosure, "check_claim", lambda *args: replace(check_claim(*args), verdict="checked"))
    monkeypatch.setattr(enclosure, "quick_proof", lambda *args: None)
    best = derived("log(x) <= c*x", "x > 0")
    assert (best.verdict, best.exact, best.guess, best.uncertain) == ("checked", "1/E", True, "high")
    show_best(Terminal(), best, explain=False)
    shown = capsys.readouterr().out
    assert "(a guess)" in shown and "upper end is NOT certain" in shown


def test_a_planted_wrong_guess_is_dropped(monkeypatch):
    monkeypatch.setattr(enclosure, "closed_form", lambda *args: guess_of("0.367879"))
    best = derived("log(x) <= c*x", "x > 0")
    assert best.verdict == "proved" and best.exact is None and value("1/E") < Fraction(best.proved_at)


def test_a_value_that_is_only_approached_is_not_said_to_hold():
    best = derived("x*(1 - x) < c", "x in [0, 1]")
    assert (best.exact, best.guess) == ("1/4", True) and Fraction(best.proved_at) > Fraction(1, 4)
    assert "only approached" in best.note


def test_an_integer_constant():
    best = derived("2^n >= n^2", "c in [1, inf) integer", "n in [c, inf) integer")
    assert (best.verdict, best.exact, best.fails_at, best.witness) == ("proved", "4", "3", {"n": "3"})


@pytest.mark.parametrize(
    ("formula", "verdict", "reason"),
    [("exp(x) <= c*x", "undecided", "no constant seems to do"), ("log(x - 1) <= c", "error", "undefined")],
)
def test_there_may_be_no_constant(formula, verdict, reason):
    best = derived(formula, "x > 0")
    assert (best.verdict, best.value, best.exact) == (verdict, None, None) and reason in best.reason


@pytest.mark.parametrize("text", ["-2/3", "E - 2", "4*log(2)", "sqrt(2*pi)", "pi^2/6", "exp(1/E)"])
def test_closed_forms(text):
    number = guess_of(text).value
    assert closed_form(number + fmpq(1, 10**20), 1).text == text


def test_a_fraction_is_not_disguised():
    assert closed_form(1 + fmpq(1, 10**12), 1).text == "1"


def test_a_closed_form_is_never_beyond_a_witness():
    assert closed_form(fmpq(2) - fmpq(1, 10**12), 1) is None


@pytest.mark.parametrize(
    ("formula", "ranges", "options", "reason"),
    [
        ("x <= 1", ["x < 0"], {}, "does not occur"),
        ("x <= c", ["x < 0"], {"constant": None}, "--constant"),
        ("x <= c", ["x < 0"], {"constant": "c + 1"}, "one name"),
        ("x == c", ["x < 0"], {}, "equation"),
        ("x <= c", ["x < 0", "c > x"], {}, "depends on a variable"),
        ("x/c + c", ["x > 0"], {}, "give the range"),
    ],
)
def test_bad_questions(formula, ranges, options, reason):
    with pytest.raises(InputError, match=reason):
        derived(formula, *ranges, **options)


def test_a_step_size_is_tuned():
    best = derived("log(K)/c + c*T/8", "c > 0", "K >= 2", "T >= 1")
    assert (best.verdict, best.exact, best.optimiser) == ("proved", "sqrt(T*log(K)/2)", "sqrt(8*log(K)/T)")


def test_g_is_solved_on_the_lower_branch():
    best = derived("pacman.g(delta, nu)", "delta in (0, 1)", "nu > 0", constant=None)
    at = {"delta": "1/20", "nu": "3"}
    assert best.verdict == "proved" and value(best.exact, **at) == value("pacman.g(delta, nu)", **at)


def test_a_planted_wrong_optimum_is_not_reported(monkeypatch):
    # The first is not the least, and the second is never reached.
    monkeypatch.setattr(optima, "candidates", lambda f, t, low, high: [(t**0 * 2, f.subs(t, 2)), (t**0, t**0)])
    assert derived("c + 1/c", "c > 0").verdict == "undecided"


def test_a_constant_is_the_largest_only_if_all_beyond_it_fails(capsys):
    show_best(Terminal(), derived("x >= c", "x in [1, 2]"), False)
    assert "The largest c is 1" in capsys.readouterr().out
    best = derived("x^2*(c - 1)^2*(c - 5) >= 0", "x in [1, 2]")
    show_best(Terminal(), best, False)
    assert (best.direction, best.edge) == ("upper edge", True) and "largest" not in capsys.readouterr().out


def test_an_optimum_at_an_open_end_is_not_reached():
    open_end, closed_end = (derived("(c - log(K))^2", f"c {sign} log(K)", "K >= 2") for sign in (">", ">="))
    assert (open_end.verdict, open_end.exact, open_end.optimiser) == ("proved", "0", None)
    assert closed_end.optimiser == "log(K)"


def test_an_optimum_keeps_the_conditions_and_names_of_definitions():
    undefined = derived("infimum(f(t), t, -1, 1)", let=("f(u) = u^2 given u > 1",), constant=None)
    assert undefined.verdict == "error" and "f needs u > 1" in undefined.reason
    assert derived("c", "c >= E", let=("E = 2",)).exact == "2"


def test_the_command(capsys):
    question = ["best", r"e^x \le 1 + x + \alpha x^2", "--constant", "alpha", "--for", "x <= 1", "--timeout", "300"]
    assert run([*question, "--digits", "5", "--json"]) == 0
    (entry,) = json.loads(capsys.readouterr().out)["results"]
    assert [entry[key] for key in ("value", "exact", "verdict", "witness")] == [
        "0.71828",
        "E - 2",
        "proved",
        {"x": "1"},
    ]
    assert run(["best", "disgen.constant"]) == 2 and "disgen.constant-nats" in capsys.readouterr().err
    assert run([*question, "--digits", "0"]) == 2 and "digits" in capsys.readouterr().err


def test_a_constant_between_means_is_enclosed_by_a_law_and_a_proof():
    found = derived("P(abs(X - E(X)) >= t) <= c*Var(X)/t^2", "random X in reals", "t > 0")
    assert (found.direction, found.exact, found.guess, found.edge) == ("smallest", "1", False, None)
    assert found.taken_as_finite == ["Var(X)"] and verified(found.certificate, library())
    ranges, let = ["random X in reals", "t > 0"], f"c = {found.fails_at}"
    claim = Claim("P(abs(X - E(X)) >= t) <= c*Var(X)/t^2", ranges, let=let, witness=found.witness)
    assert check_claim(claim).verdict == "refuted"


def test_a_constant_that_laws_only_approach_is_still_enclosed():
    found = derived("E(exp(lam*(X - E(X)))) <= exp(c*lam^2)", "random X in [0, 1]", "lam in reals")
    assert found.proved_at == "1/8" and Fraction("0.124") < Fraction(found.low) < Fraction(found.high) == Fraction(1, 8)


def test_a_random_variable_is_no_constant():
    with pytest.raises(InputError, match="must not be random"):
        derived("E(c) <= 1", "random c in [0, 1]")
