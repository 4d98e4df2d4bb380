"""The methods that reorder sums, strengthen inductions and follow recurrences of arrays."""

import pytest

from lemmata import Claim

from .test_prover import proof_of

ROUNDS = ["x0, u in reals^d", "g in reals^(T, d)", "eta > 0"]
DESCENT = ["x[1] = x0", "x[t+1] = x[t] - eta*g[t]"]
REGRET = "sum(sum(g[t]*(x[t] - u)) for t in 1..T) <= sum((x0 - u)^2)/(2*eta) + eta/2*sum(g^2)"
# A method, a true claim with a place for a slip, and its other arguments.
BY_METHOD = [
    (
        "swapping two sums",
        "sum(sum(a[j] for j in 1..i) for i in 1..n) == sum((n - j + 1)*a[j] for j in 1..n){}",
        "a in reals^n",
    ),
    ("shifting and cutting sums", "sum(a[n + 1 - i] for i in 1..n) == sum(a){}", "a in reals^n"),
    ("cell by cell", "conditional_entropy(P) >= 0{}", "P in simplex(A, B)"),
    ("cell by cell", "0{} <= sum(p*l) - entropy(p)", ["p in simplex(K)", "l in reals^K"], "sum(exp(-l)) <= 1"),
    ("tails of sums", "3/4 >= sum(1/(t*(t + 2)) for t in 1..T){}", "T >= 1 integer"),
    ("tails of sums", "p/(p - 1) >= sum(1/t^p for t in 1..T){}", ["p > 1", "T >= 1 integer"]),
    ("the binomial theorem", "sum(k*binomial(n, k) for k in 1..n) == n*2^(n - 1){}", "n >= 1 integer"),
    (
        "constraints on sums",
        "entropy(p){} <= lam*m + log(sum(exp(-lam*x)))",
        ["p in simplex(K)", "x in reals^K", "lam > 0", "m in reals"],
        "sum(p*x) <= m",
    ),
    ("recurrences of arrays", REGRET.replace(" <=", "{} <="), ROUNDS, (), DESCENT),
]


@pytest.mark.parametrize("row", BY_METHOD, ids=[row[1][:30] for row in BY_METHOD])
def test_each_method_proves_its_kind_and_not_a_slip(row):
    method, text, ranges, *rest = row
    true, false = [Claim(text.format(slip), ranges, **dict(zip(("given", "let"), rest))) for slip in ("", " + 1e-30")]
    proof, prover = proof_of(true)
    assert proof and method in prover.search.tried
    assert proof_of(false, work=1e5)[0] is None
