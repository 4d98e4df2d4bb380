import numpy as np
import pytest

from lemmata import InputError, evaluate
from lemmata.numerics.core.standard import standard_library
from lemmata.numerics.core.statement import Wording, elaborated
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.packed import measured
from lemmata.numerics.evaluation.values import Value

AT = {"half": "[1/2, 1/2]", "sure": "[1, 0]", "other": "[0, 1]", "W": "[[3/4, 1/4], [1/4, 3/4]]"}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("entropy(sure)", "0"),
        ("kl(sure, half)", "log(2)"),
        ("kl(half, sure)", "inf"),
        ("kl(sure, sure)", "0"),
        ("renyi(2, half, sure)", "inf"),
        ("renyi(1/2, half, sure)", "log(2)"),
        ("renyi(1/2, other, sure)", "inf"),
        ("renyi(0, sure, half)", "log(2)"),
        ("renyi(1, half, [1/4, 3/4])", "log(4/3)/2"),
        ("renyi(inf, half, [1/4, 3/4])", "log(2)"),
        ("chi2(half, sure)", "inf"),
        ("chi2([1/2, 1/2, 0], [1/4, 3/4, 0])", "1/3"),
        ("log(1 + chi2(half, sure))", "inf"),
        ("js(sure, other)", "log(2)"),
        ("tv(sure, other)", "1"),
        ("hellinger2(sure, other)", "2"),
        ("kl(softmax([1, 2]), softmax([3, 4]))", "0"),
        ("kl(product_law(sure, sure), product_law(half, half))", "log(4)"),
        ("output_law(sure, W)[2]", "1/4"),
        ("mutual_information(joint_law(half, W))", "log(2) - entropy(W[1])"),
        ("conditional_entropy(joint_law(half, W))", "entropy(W[1])"),
        ("sibson_information(2, [[1/10, 0], [0, 9/10]])", "log(8/5)"),
        ("augustin_information(2, [[1/10, 0], [0, 9/10]])", "entropy([1/10, 9/10])"),
        ("augustin_information(2, [[1/2, 1/2], [0, 0]])", "0"),
        ("argmax([1, 3, 3]) + argmin((i - 5)^2 for i in 3..9)", "7"),
        ("sum(W[i] for i in 1..2)[1] + sum(W)", "3"),
        ("prod(i for i in 1..0) + sum(1/i for i in -2..2 if i != 0)", "1"),
        ("cases(1 < 0 and 1/0 > 0, log(0), 5)", "5"),
    ],
)
def test_values_at_zeros_and_infinities(formula, expected):
    assert evaluate(formula, at=AT).value == evaluate(expected, at=AT).value


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("kl([1/2, 1/3], half)", r"kl\(\[1/2, 1/3\], half\).*sum to 1"),
        ("entropy([2, -1])", "not negative"),
        ("kl(half, [1/3, 1/3, 1/3])", "size 2 does not match an array of size 3"),
        ("kl(half, sure) - kl(half, other)", "infinity minus infinity"),
        ("entropy(bernoulli([1/2, 1/3]))", "sum to 1"),
        ("infimum(max(i*t for i in 1..2 if t > 1), t, 0, 2)", "no terms"),
        ("any(i for i in 1..3)", "not a condition"),
        ("half[0]", "integer from 1 to 2"),
        ("half[3/2]", "integer from 1 to 2"),
        ("max(i for i in 1..0)", "no terms"),
        ("sum(i for i in 1..5/2)", "must be integers"),
    ],
)
def test_errors_name_the_place(formula, message):
    with pytest.raises(InputError, match=message):
        evaluate(formula, at=AT)


def test_an_array_is_evaluated_entry_by_entry():
    found = evaluate("W/2", at=AT, digits=2)
    assert (found.value[0], found.exact[1]) == (["0.38", "0.12"], ["1/8", "3/8"])


def test_a_definition_is_guarded_entry_by_entry():
    assert evaluate("sum(cases(p > 0, h(p), 0))", at={"p": [0, 2], "h(u)": "1/u"}).exact == "1/2"
    assert evaluate("sum(cases(p <= 1, disgen.J(p), 0))", at={"p": [1, 2]}).exact == "log(2)"


def test_a_row_takes_its_length_from_its_own_index_only():
    at = {"a": [1, 2, 3], "b": [1, 1], "w[i]": "1/sum(b[i] for i in 1..2)*a[i]", "v[i]": "a[i]*b[i]"}
    assert evaluate("sum(w)", at=at).exact == "3"
    with pytest.raises(InputError, match="not clear"):
        evaluate("sum(v)", at=at)


def test_recurrences():
    fibonacci = {"f[0]": 0, "f[1]": 1, "f[k+2]": "f[k+1] + f[k]"}
    assert evaluate("f[90]", at=fibonacci).exact == "2880067194370816120"
    assert evaluate("x[3000]", at={"x[1]": 2, "x[t+1]": "sqrt(1 + x[t])"}).value == evaluate("(1 + sqrt(5))/2").value
    with pytest.raises(InputError, match=r"no line defines f\[-1\]"):
        evaluate("f[-1]", at=fibonacci)
    with pytest.raises(InputError, match="in terms of itself"):
        evaluate("a[1]", at={"a[t]": "a[t] + 1"})


@pytest.mark.parametrize(
    "formula",
    [
        "sum(a[i]*sum(a[j] for j in 1..i) for i in 1..5)",
        "sum(a[i]*a[j]^k for i in 1..5 for j in i..5 for k in 1..j if a[j] > a[k])",
        "prod(1 + a[i] for i in 1..5 if i != 3) + max(a[i + 1] - a[i] for i in 1..4)",
        "argmin(a[i] for i in 2..5 if a[i] > 1/4) + sum(cases(i > 1, a[i - 1], 0) for i in 1..5)",
        "sum(sum([a[j] for j in 1..i]*i) for i in 1..5) + sum(transpose(outer(a, a^2))[2])",
        "sum(i for i in 1..argmax(a) for j in 1..floor(9*a[i]))",
        "renyi(3/2, softmax(a), a/sum(a)) + infimum(sum((t - a)^2), t, 0, inf) + root(t^2 == a[1], t, 0, 1)",
    ],
)
def test_the_float_arithmetic_agrees_within_its_own_error(formula):
    rows = np.array([[3, 1, 4, 7, 5], [6, 2, 1, 1, 3]]) / 8
    expr = elaborated(Wording(formula, ("a in reals^5",)), standard_library(), is_quantity=True).steps[0]
    found = Interpreter(Floats(True), {"a": Value(measured(rows)[:, None, None])})(expr).data
    for row, packed in zip(rows, found.ravel(), strict=True):
        assert abs(packed.real - float(evaluate(formula, at={"a": row}))) <= 2 * packed.imag < 1e-6
