"""What is not in the paper: g in closed form, and sharper constants in its main bounds."""

from typing import Any

from lemmata.theorems.pacman.paper import DELTA, cite
from lemmata.theorems.pacman.renyi_bounds import CS, CS_AS_MOMENT, D_A, D_B, HL, HL_AS_MOMENT
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)


def _g_in_closed_form() -> Any:
    """The equation pacman.g(delta, nu) = its objective at the stationary point, derived with SymPy."""
    import sympy

    delta, nu, lam, u, level = sympy.symbols("delta nu lam u L", positive=True)
    objective = (-nu / 2 * sympy.log(1 - lam) + level) / lam
    # With u = 1/(1 - lam), the slope has the sign of u - log(u) - 1 - 2 L/nu.
    slope = sympy.expand((2 * lam**2 / nu * objective.diff(lam)).subs(lam, 1 - 1 / u))
    stationary = sympy.expand(sympy.cancel(slope))
    (level_at_u,) = sympy.solve(stationary, level, check=False, simplify=False)
    least = sympy.cancel(sympy.expand_log(objective.subs(lam, 1 - 1 / u).subs(level, level_at_u)))
    (principal,) = sympy.solve(stationary, u, check=False, simplify=False)
    # solve gives only branch 0, where u <= 1 and so lam <= 0. The minimiser is the root on branch -1.
    root = principal.replace(sympy.LambertW, lambda x: sympy.LambertW(x, -1, evaluate=False))
    closed_form = least.subs(u, root).subs(level, -sympy.log(delta))
    return sympy.Eq(sympy.Function("pacman.g")(delta, nu), closed_form, evaluate=False)


section.proved(
    "extra.g-closed-form",
    says="g is nu u/2, where u >= 1 solves u - log(u) = 1 + 2 log(1/delta)/nu: a value of Lambert's W on branch -1.",
    for_=(DELTA, "nu > 0"),
    holds=_g_in_closed_form(),
    proof=["extra.g-closed-form-step-least", "extra.g-closed-form-step-attained"],
    note="At delta = 1 the infimum is nu/2, and is not attained.",
    effort=0.12,
)
section.proved(
    "extra.g-closed-form-step-least",
    says="In units of nu/2, with the level written in terms of u, the objective is never below u.",
    for_=("u >= 1", "lam in (0, 1)"),
    holds="(-log(1 - lam) + u - 1 - log(u))/lam >= u",
)
section.proved(
    "extra.g-closed-form-step-attained",
    says="It equals u at lam = 1 - 1/u.",
    for_="u > 1",
    let="lam = 1 - 1/u",
    holds="(-log(1 - lam) + u - 1 - log(u))/lam == u",
)

section.proved(
    "extra.g-sandwich",
    says="g is nu/2 + sqrt(nu L) plus between 2/3 and all of L = log(1/delta).",
    for_=("delta in (0, 1)", "nu > 0"),
    let="L = log(1/delta)",
    holds="nu/2 + sqrt(nu*L) + 2*L/3 < pacman.g(delta, nu) < nu/2 + sqrt(nu*L) + L",
    proof=["extra.g-closed-form", "extra.g-sandwich-step-one-variable"],
    # With less, no exact value of the infimum is reached near the close calls.
    effort=0.5,
)
section.proved(
    "extra.g-sandwich-step-one-variable",
    says="The same in units of nu/2, where g is u and L is x.",
    for_="u > 1",
    let="x = u - 1 - log(u)",
    holds="1 + sqrt(2*x) + 2*x/3 < u < 1 + sqrt(2*x) + x",
)

section.theorem(
    "extra.thm-4.1-sharp",
    says="Theorem 4.1 holds with log(1/delta) for log(2/delta): Hölder's inequality replaces the union bound.",
    over=PROBLEMS,
    for_=("a > 0", "b > 1", DELTA),
    let=(D_A, D_B),
    given="a != 1",
    holds="prob(gap > ((a - 1)/a*D_a + D_b + (1/a + 1/(b - 1))*log(1/delta))/n) <= delta",
    proof=[
        "pacman.eq-4.4",
        "pacman.app-A.4-step-sample-moment",
        "pacman.app-A.4-step-posterior-moment",
        "extra.thm-4.1-sharp-step-holder",
        "pacman.app-A.4-step-chernoff",
    ],
    expect="proved",
)
section.proved(
    "extra.thm-4.1-sharp-step-holder",
    says="If exp(U/u) and exp(V/v) have means of at most 1, so does exp((U + V)/(u + v)), by this convexity.",
    for_=("U, V in reals", "u, v > 0"),
    holds="exp((U + V)/(u + v)) <= (u*exp(U/u) + v*exp(V/v))/(u + v)",
)
section.theorem(
    "extra.thm-4.1-sharp-hellinger",
    says="So does Corollary 4.1.",
    over=PROBLEMS,
    for_=DELTA,
    let=(HL, CS),
    holds="prob(gap > (2*log(1 - Hl/2) + log(1 + CS) + 3*log(1/delta))/n) <= delta",
    have=[HL_AS_MOMENT, CS_AS_MOMENT],
    proof=["extra.thm-4.1-sharp", "pacman.eq-A.32", "pacman.eq-A.33"],
    expect="proved",
)

section.theorem(
    "extra.cor-4.2-sharp",
    says="Corollary 4.2 holds with b/(b - 1) log(1/delta) as its last term: at b = 2, "
    "2 log(1/delta) in place of 3 log(2/delta).",
    over=PROBLEMS,
    for_=("r in simplex(size)", "b > 1", DELTA),
    holds="prob(gap > (renyi(b, posterior, r) + b/(b - 1)*log(1/delta))/n) <= delta",
    proof=["pacman.eq-4.2-unit-mean", "extra.thm-4.1-sharp-step-holder", "pacman.app-A.4-step-chernoff"],
    expect="proved",
)

section.theorem(
    "extra.thm-4.2-sharp",
    says="Theorem 4.2 holds with log 2 in place of 1.",
    over=PROBLEMS,
    for_=DELTA,
    holds="prob(gap > (info + log(2))/(n*delta)) <= delta",
    expect="proved",
)
