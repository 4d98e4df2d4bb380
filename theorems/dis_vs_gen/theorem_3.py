"""Theorem 3 as the poster prints it: false for three or more classes, true for two."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, EXCESSES, EXCESSES_AT_ONE_INPUT, ONE_INPUT, WHOLE_K, cite
from lemmata.theorems.sections import Section

section = Section(cite)

section.define("disgen.theta(K, e2B) = (e2B - 1)/(e2B + K - 1)", given=f"{WHOLE_K}, e2B >= 1")
section.stated(
    "disgen.assumption-1",
    at="Assumption 1",
    stated="assumption",
    says="The least logistic risk on H_lin exceeds that on H_all by at most nu, and nu < theta²/2.",
    note="The poster writes argmin where the least values are meant.",
)
section.proved(
    "disgen.assumption-1-gap",
    at="Assumption 1",
    says="The minimizability gap is at most the approximation error, so the assumption gives M <= nu.",
    for_=(CLASSES, "mass in simplex(M)", "p in simplex(K)^M", "v, w in (0, inf)^(M, K)"),
    let="C(weights) = [disgen.logistic_risk(p[i], weights[i]) for i in 1..M]",
    holds="disgen.minimizability_gap(mass, [C(v), C(w)])"
    " <= min(sum(mass*C(v)), sum(mass*C(w))) - sum(mass[i]*entropy(p[i]) for i in 1..M)",
    note="Checked for classes of two hypotheses.",
    have=[
        "disgen.logistic_risk(p[i], v[i]) >= entropy(p[i]) for i in 1..M",
        "disgen.logistic_risk(p[i], w[i]) >= entropy(p[i]) for i in 1..M",
    ],
    effort=2,
)

_THETA = "theta = disgen.theta(K, e2B)"
# Hypothesis (a), at every input and at the only one, and hypothesis (b).
_BALANCED = "all(max(p[i]) - min(p[i]) <= theta for i in 1..M)"
_BALANCED_HERE = "max(p) - min(p) <= theta"
_SMALL_EXCESS = "X_log <= theta^2/2"
section.define("disgen.sqrt_bound(X_log) = sqrt(2*X_log)", given="X_log >= 0", keywords={"X_log": "excess"})
_BOUND = "X_01 <= disgen.sqrt_bound(X_log)"
_P, _W = ["13/25", "47/100", "1/100"], ["499/100", "5", "1"]
section.refuted(
    "disgen.thm-3",
    at="Theorem 3",
    says="On H_lin, if (a) max p - min p <= theta at every input and (b) X_log <= theta²/2, then "
    "X_01 <= sqrt(2 X_log).",
    for_=ONE_INPUT,
    let=(*EXCESSES_AT_ONE_INPUT, _THETA),
    given=(_BALANCED_HERE, _SMALL_EXCESS),
    holds=_BOUND,
    finding="error",
    witness={"K": 3, "e2B": 5, "p": _P, "w": _W},
    note="Written for laws with all their mass at x = 0, where H_lin reaches exactly these weights whatever W is, "
    "so any witness refutes the theorem as printed. This concerns the poster's wording; the full paper may differ. "
    "disgen.thm-3-repaired changes hypothesis (a).",
)
section.refuted(
    "disgen.thm-3-witness",
    at="Theorem 3",
    says="Theorem 3 on its most favourable reading: Assumption 1, no probability of zero, no tie among "
    "the scores, and the larger right side that the loss in bits gives.",
    for_=(CLASSES, "e2B > 1", "p in open simplex(K)", "w in [1, e2B]^K"),
    let=(*EXCESSES_AT_ONE_INPUT, _THETA, "nu = disgen.logistic_risk(p, disgen.best_weights(p, e2B)) - entropy(p)"),
    given=(_BALANCED_HERE, "X_log/log(2) <= theta^2/2", "nu/log(2) < theta^2/2", "sum(w == max(w)) == 1"),
    holds="X_01 <= disgen.sqrt_bound(X_log/log(2))",
    finding="error",
    witness={"K": 3, "e2B": 5, "p": _P, "w": _W},
)


def _away_from_the_origin(ceiling: int, p: list[str]) -> None:
    section.refuted(
        f"disgen.thm-3-away-{ceiling}",
        at="Theorem 3",
        says=f"Theorem 3 for three classes and exp(2B) = 5, at an input x with exp(2(W|x| + B)) = {ceiling}.",
        for_=("p in simplex(3)", f"w in [1, {ceiling}]^3"),
        let=(
            "theta = disgen.theta(3, 5)",
            "X_01 = disgen.zero_one_excess(p, w)",
            f"X_log = disgen.logistic_excess(p, w, {ceiling})",
        ),
        given=(_BALANCED_HERE, _SMALL_EXCESS),
        holds=_BOUND,
        witness={"p": p, "w": [f"{ceiling} - 1/100", ceiling, 1]},
        finding="error",
    )


_away_from_the_origin(6, _P)
_away_from_the_origin(8, _P)
_away_from_the_origin(100, ["0.502", "0.498", "0"])
_away_from_the_origin(10_000, ["0.50002", "0.49998", "0"])
section.proved(
    "disgen.thm-3-no-rate",
    says="No other constant or rate helps: along these weights X_log tends to 0 and X_01 stays at 1/20.",
    for_="eps in (0, 4]",
    let=(f"p = [{', '.join(_P)}]", "w = [5 - eps, 5, 1]", "e2B = 5", *EXCESSES_AT_ONE_INPUT),
    holds="X_01 == 1/20 and X_log <= eps",
)

section.theorem(
    "disgen.thm-3-family",
    says="For every K >= 3 and B > 0, this law and these weights meet (a) and (b) and break the bound, in nats and "
    "in bits.",
    for_=("K in [3, inf) integer", "e2B > 1"),
    let=(
        _THETA,
        "S = 2*e2B + K - 2",
        "t = min((theta - (e2B - 1)/S)*(K - 2)/(K - 1), (K - 2)/S)/2",
        "p = [cases(y == 1, e2B/S + t, cases(y == 2, e2B/S, 1/S - t/(K - 2))) for y in 1..K]",
        "w = [cases(y == 1, e2B*(1 - t/100), cases(y == 2, e2B, 1)) for y in 1..K]",
        *EXCESSES_AT_ONE_INPUT,
    ),
    holds=f"{_BALANCED_HERE} and X_log/log(2) <= theta^2/2 and X_01^2 > 2*X_log/log(2)",
    effort=0.08,
)
section.proved(
    "disgen.thm-3-cause",
    says="The condition max p <= e2B min p, under which the bound does hold, implies (a).",
    for_=(CLASSES, "e2B >= 1", "p in simplex(K)"),
    given="max(p) <= e2B*min(p)",
    holds="max(p) - min(p) <= disgen.theta(K, e2B)",
)
section.proved(
    "disgen.thm-3-cause-two-classes",
    says="For two classes, and only then, (a) implies that condition in turn.",
    for_=("e2B >= 1", "p in [1/2, 1]"),
    given="p - (1 - p) <= disgen.theta(2, e2B)",
    holds="p <= e2B*(1 - p)",
)

section.theorem(
    "disgen.thm-3-two-classes",
    at="Theorem 3",
    says="For two classes Theorem 3 is true, and either of (a) and (b) is enough.",
    for_=("e2B > 1", "mass in simplex(M)", "p in simplex(2)^M", "w in [1, e2B]^(M, 2)"),
    let=(*EXCESSES, "theta = disgen.theta(2, e2B)"),
    given=f"{_BALANCED} or {_SMALL_EXCESS}",
    holds=_BOUND,
    proof=["disgen.thm-3-cause-two-classes", "disgen.thm-3-repaired", "disgen.j-box-two-classes", "disgen.thm-1"],
    note="(b) alone needs B > 0. At B = 0 every hypothesis is a tie, so X_log is 0 whatever X_01 is.",
    effort=0.2,
)
section.refuted(
    "disgen.thm-3-without-hypotheses",
    says="The bound for two classes, with neither (a) nor (b).",
    for_=("e2B > 1", "p in simplex(2)", "w in [1, e2B]^2"),
    let=EXCESSES_AT_ONE_INPUT,
    holds=_BOUND,
    finding="assumption",
    witness={"e2B": 2, "p": ["19/20", "1/20"], "w": ["1", "101/100"]},
    note="The poster does not claim this. It shows that its hypotheses are needed.",
)
