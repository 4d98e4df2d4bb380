"""Gradient methods on an arbitrary function, in any dimension. y is a minimiser only where a claim says so."""

from lemmata.theorems.classic.sources import cite
from lemmata.theorems.sections import Section
from lemmata.theorems.verdicts import Verdict

section = Section(cite)

_FUNCTION = ("f: reals^d -> reals", "y in reals^d")
_ITERATES = (*_FUNCTION, "T >= 1 integer", "x in reals^(T + 1, d)")
_SMOOTH = ("L > 0", "eta in (0, 1/L]")
_MINIMISER = "all(f(z) >= f(y) for z in reals^d)"
_DESCENT = "all(x[t + 1] == x[t] - eta*grad(f, x[t]) for t in 1..T)"
_ANY_STEPS = "all(x[t + 1] == x[t] - eta*g[t] for t in 1..T)"
_AVERAGE = "f(sum(x[t] for t in 1..T)/T)"
_NESTEROV, _TEXTBOOK = "Nesterov (2004)", "Shalev-Shwartz and Ben-David (2014)"

section.proved(
    "classic.descent-lemma",
    at=_NESTEROV,
    says="A smooth function stays within a parabola of its tangent.",
    for_=(*_FUNCTION, "x in reals^d", "L > 0"),
    given="smooth(f, L)",
    holds="f(y) <= f(x) + dot(grad(f, x), y - x) + L/2*norm(y - x)^2",
)
section.proved(
    "classic.cocoercivity",
    at=_NESTEROV,
    says="The gradient of a smooth convex function is cocoercive.",
    for_=(*_FUNCTION, "x in reals^d", "L > 0"),
    given=("convex(f)", "smooth(f, L)"),
    holds="norm(grad(f, x) - grad(f, y))^2 <= L*dot(grad(f, x) - grad(f, y), x - y)",
    effort=0.2,
)
section.theorem(
    "classic.gradient-descent",
    at=_NESTEROV,
    says="On a smooth convex function, T steps of gradient descent leave an excess of order 1/T.",
    for_=(*_ITERATES, *_SMOOTH),
    given=("convex(f)", "smooth(f, L)", _DESCENT),
    holds="f(x[T + 1]) - f(y) <= norm(x[1] - y)^2/(2*eta*T)",
    expect=Verdict.PROVED,
)
section.theorem(
    "classic.gradient-descent-strongly-convex",
    at=_NESTEROV,
    says="On a smooth and strongly convex function, the distance to the minimiser falls geometrically.",
    for_=(*_ITERATES, *_SMOOTH, "mu in (0, L)"),
    given=("strongly_convex(f, mu)", "smooth(f, L)", _MINIMISER, _DESCENT),
    holds="norm(x[T + 1] - y)^2 <= (1 - eta*mu)^T*norm(x[1] - y)^2",
    expect=Verdict.PROVED,
    effort=1,
)
section.theorem(
    "classic.gradient-descent-nonconvex",
    at=_NESTEROV,
    says="On any smooth function with a minimum, the mean squared gradient over T steps is of order 1/T.",
    for_=(*_ITERATES, *_SMOOTH),
    given=("smooth(f, L)", _MINIMISER, _DESCENT),
    holds="sum(norm(grad(f, x[t]))^2 for t in 1..T)/T <= 2*(f(x[1]) - f(y))/(eta*T)",
    expect=Verdict.PROVED,
)
section.theorem(
    "classic.gradient-descent-lipschitz",
    at=f"{_TEXTBOOK}, Corollary 14.2",
    says="On a Lipschitz convex function, the mean iterate has an excess of R*G/sqrt(T) at the step R/(G*sqrt(T)).",
    for_=(*_ITERATES, "eta, G, R > 0"),
    given=("convex(f)", "differentiable(f)", "lipschitz(f, G)", "norm(x[1] - y) <= R", _DESCENT),
    holds=f"{_AVERAGE} - f(y) <= R^2/(2*eta*T) + eta*G^2/2",
    expect=Verdict.PROVED,
)
