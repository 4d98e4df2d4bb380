import pytest

from lemmata import Claim
from lemmata.theorems.typesetting.statements import statement


@pytest.mark.parametrize(
    ("claim", "parts"),
    [
        (Claim("integral(t + 1, t, 0, inf)^2 > 0"), [r"\biggl(\int_0^{\infty} (t + 1) \,\mathrm{d}t\biggr)^2"]),
        (Claim("limit(1/t, t, 0, -1)*2 < 0"), [r"\biggl(\lim_{t \uparrow 0} \frac{1}{t}\biggr) \cdot 2"]),
        (Claim("derivative(x + 1, x) > 0", "x > 0"), [r"\frac{\mathrm{d}}{\mathrm{d}x} (x + 1)"]),
        (
            Claim("x @ A @ transpose(A) @ x <= norm(A)*norm(x, 1)", ["A in reals^(d, d)", "x in reals^d"]),
            [r"x^{\top} A A^{\top} x", r"\lVert A\rVert _{\mathrm{F}}", r"\lVert x\rVert _1"],
        ),
        (
            Claim("all(f(z) >= dot(grad(f, z), z) for z in [0, 1]^d)", "f: reals^d -> reals", given="smooth(f, 2)"),
            [r"f \colon \mathbb{R}^d \to \mathbb{R}", r"2\text{-smooth}", r"\forall z \in [0, 1]^d", r"\nabla f(z)"],
        ),
        (Claim("E(X) == 0", ["s > 0", "random X ~ Normal(0, s)"]), [r"X \sim \mathcal{N}(0, s^2)"]),
    ],
)
def test_it_is_set_as_in_a_paper_and_can_be_checked_again(claim, parts):
    text = " ".join(statement(claim, comment=[])).replace("\\allowbreak ", "")
    assert [part for part in parts if part not in text] == []
    assert "% lemmata" in text
