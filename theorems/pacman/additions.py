"""What is not in the paper: g in closed form, and sharper constants in its main bounds."""

from typing import Any

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, theorem
from lemmata.theorems.pacman.notation import CS, D_A, D_B, DELTA, HL, PROBLEMS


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


def claims() -> list[Claim]:
    return [
        fact(
            "extra.g-closed-form",
            "g is nu u/2, where u >= 1 solves u - log(u) = 1 + 2 log(1/delta)/nu: a value of Lambert's W on branch -1.",
            _g_in_closed_form(),
            DELTA,
            "nu > 0",
            proof=["extra.g-closed-form-step-least", "extra.g-closed-form-step-attained"],
            note="At delta = 1 the infimum is nu/2, and is not attained.",
            effort=0.12,
            expect="proved",
        ),
        fact(
            "extra.g-closed-form-step-least",
            "In units of nu/2, with the level written in terms of u, the objective is never below u.",
            "(-log(1 - lam) + u - 1 - log(u))/lam >= u",
            "u >= 1",
            "lam in (0, 1)",
            expect="proved",
        ),
        fact(
            "extra.g-closed-form-step-attained",
            "It equals u at lam = 1 - 1/u.",
            "(-log(1 - lam) + u - 1 - log(u))/lam == u",
            "u > 1",
            let="lam = 1 - 1/u",
            expect="proved",
        ),
        fact(
            "extra.g-sandwich",
            "g is nu/2 + sqrt(nu L) plus between 2/3 and all of L = log(1/delta).",
            "nu/2 + sqrt(nu*L) + 2*L/3 < pacman.g(delta, nu) < nu/2 + sqrt(nu*L) + L",
            "delta in (0, 1)",
            "nu > 0",
            let="L = log(1/delta)",
            proof=["extra.g-closed-form", "extra.g-sandwich-step-one-variable"],
            # With less, no exact value of the infimum is reached near the close calls.
            effort=0.5,
            expect="proved",
        ),
        fact(
            "extra.g-sandwich-step-one-variable",
            "The same in units of nu/2, where g is u and L is x.",
            "1 + sqrt(2*x) + 2*x/3 < u < 1 + sqrt(2*x) + x",
            "u > 1",
            let="x = u - 1 - log(u)",
            expect="proved",
        ),
        theorem(
            "extra.thm-4.1-sharp",
            "Theorem 4.1 holds with log(1/delta) for log(2/delta): Hölder's inequality replaces the union bound.",
            "prob(gap > ((a - 1)/a*D_a + D_b + (1/a + 1/(b - 1))*log(1/delta))/n) <= delta",
            "a > 0",
            "b > 1",
            DELTA,
            given="a != 1",
            let=[D_A, D_B],
            over=PROBLEMS,
            proof=[
                "pacman.eq-4.4",
                "pacman.app-A.4-step-sample-moment",
                "pacman.app-A.4-step-posterior-moment",
                "extra.thm-4.1-sharp-step-holder",
                "pacman.app-A.4-step-chernoff",
            ],
        ),
        fact(
            "extra.thm-4.1-sharp-step-holder",
            "If exp(U/u) and exp(V/v) have means of at most 1, so does exp((U + V)/(u + v)), by this convexity.",
            "exp((U + V)/(u + v)) <= (u*exp(U/u) + v*exp(V/v))/(u + v)",
            "U, V in reals",
            "u, v > 0",
            expect="proved",
        ),
        theorem(
            "extra.thm-4.1-sharp-hellinger",
            "So does Corollary 4.1.",
            "prob(gap > (2*log(1 - Hl/2) + log(1 + CS) + 3*log(1/delta))/n) <= delta",
            DELTA,
            let=[HL, CS],
            over=PROBLEMS,
            proof=["extra.thm-4.1-sharp", "pacman.eq-A.32", "pacman.eq-A.33"],
            effort=0.12,
        ),
        theorem(
            "extra.cor-4.2-sharp",
            "Corollary 4.2 holds with b/(b - 1) log(1/delta) as its last term: at b = 2, "
            "2 log(1/delta) in place of 3 log(2/delta).",
            "prob(gap > (renyi(b, posterior, r) + b/(b - 1)*log(1/delta))/n) <= delta",
            "r in simplex(size)",
            "b > 1",
            DELTA,
            over=PROBLEMS,
            proof=["pacman.eq-4.2-unit-mean", "extra.thm-4.1-sharp-step-holder", "pacman.app-A.4-step-chernoff"],
        ),
    ]
