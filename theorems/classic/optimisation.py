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
_RATE = "R^2/(2*eta*T) + eta*G^2/2"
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
    holds=f"{_AVERAGE} - f(y) <= {_RATE}",
    expect=Verdict.PROVED,
)

_SHORT_STEPS = "all(norm(g[t]) <= G for t in 1..T)"
_NOISE = "sum(dot({mean} - g[t], x[t] - y) for t in 1..T)"
_OWN_NOISE = _NOISE.format(mean="E(g[t] | x[t])")

section.theorem(
    "classic.sgd",
    at=f"{_TEXTBOOK}, Theorem 14.8",
    says="With bounded unbiased gradients, the mean iterate of SGD has the same excess on average.",
    for_=(*_FUNCTION, "T >= 1 integer", "eta, G, R > 0", "random x in reals^(T + 1, d)", "random g in reals^(T, d)"),
    given=(
        *("convex(f)", "differentiable(f)", "norm(y) <= R", "x[1] == 0", _ANY_STEPS, _SHORT_STEPS),
        "all(E(g[t] | x[t]) == grad(f, x[t]) for t in 1..T)",
    ),
    holds=f"E({_AVERAGE}) - f(y) <= {_RATE}",
    have=[
        "-G <= g <= G",
        "-eta*G*T <= x <= eta*G*T",
        f"E({_OWN_NOISE}) == 0",
        f"{_AVERAGE} - f(y) <= {_RATE} + {_OWN_NOISE}/T",
    ],
    using=[
        "classic.sgd-step-entries with g = g, G = G",
        "classic.sgd-step-drift with x = x, g = g, eta = eta, G = G",
        "classic.sgd-step-noise with x = x, g = g, y = y, G = G, B = eta*G*T",
        "classic.sgd-step-path with x = x, g = g, y = y, eta = eta, G = G, R = R, m = [E(g[t] | x[t]) for t in 1..T]",
    ],
    expect=Verdict.PROVED,
    effort=0.7,
)
section.proved(
    "classic.sgd-step-path",
    says="Along any bounded steps, the bound holds up to their errors against the gradients m.",
    for_=(*_ITERATES, "g, m in reals^(T, d)", "eta, G, R > 0"),
    given=(
        *("convex(f)", "differentiable(f)", "norm(x[1] - y) <= R", _ANY_STEPS, _SHORT_STEPS),
        "all(m[t] == grad(f, x[t]) for t in 1..T)",
    ),
    holds=f"{_AVERAGE} - f(y) <= {_RATE} + {_NOISE.format(mean='m[t]')}/T",
    effort=0.7,
)
section.proved(
    "classic.sgd-step-noise",
    says="Bounded errors that have mean 0 given the iterate add nothing on average.",
    for_=(
        *("y in reals^d", "T >= 1 integer", "B, G > 0"),
        *("random x in [-B, B]^(T + 1, d)", "random g in [-G, G]^(T, d)"),
    ),
    holds=f"E({_OWN_NOISE}) == 0",
    effort=0.4,
)
section.proved(
    "classic.sgd-step-drift",
    says="Bounded steps keep the iterates bounded, so that those errors have a mean.",
    for_=("T >= 1 integer", "x in reals^(T + 1, d)", "g in [-G, G]^(T, d)", "eta, G > 0"),
    given=("x[1] == 0", _ANY_STEPS),
    holds="-eta*G*T <= x <= eta*G*T",
    have="all(-eta*G*(t - 1) <= x[t, i] <= eta*G*(t - 1) for t in 1..T + 1 for i in 1..d)",
    effort=0.7,
)
section.proved(
    "classic.sgd-step-entries",
    says="A bound on the norm bounds each entry.",
    for_=("T >= 1 integer", "g in reals^(T, d)", "G > 0"),
    given=_SHORT_STEPS,
    holds="-G <= g <= G",
    effort=0.2,
)
