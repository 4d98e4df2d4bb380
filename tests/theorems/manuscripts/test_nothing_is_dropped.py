"""No relation or condition is dropped, narrowed or made a hypothesis without a word."""

import pytest

from lemmata import check
from lemmata.theorems.claim_files import read_file
from lemmata.theorems.manuscripts.items import labels_in, nest
from lemmata.theorems.manuscripts.layout import statements_of
from lemmata.theorems.manuscripts.tokens import tokenise


def marked(comment, display):
    return f"% lemmata: {comment}\n\\[ {display} \\]\n"


@pytest.fixture
def read(tmp_path):
    """The last derivation's statement or first problem, and its remarks."""

    def read(text, name="paper.tex"):
        (tmp_path / name).write_text(text)
        entry = read_file(tmp_path / name)[-1]
        return next((step.problem for step in entry.steps if step.problem), entry.statement), "; ".join(entry.remarks)

    return read


@pytest.mark.parametrize(
    ("comment", "display", "verdict"),
    [
        ("for t > 0", r"e^{-t} \le 1 \quad \forall t \in \mathbb{R}", "refuted"),
        ("for t > 0", r"e^{-t} \le 1 \quad \text{for all } t \in [-1, 1]", "refuted"),
        ("for x in [0, 1]; let a = 5*x; let b = -x", r"0 \le a, b \le 1", "refuted"),
        ("for n in [2, 3]", r"n \ge 1,000 \ge 0", "refuted"),
        ("for x > 0; for g > 0", r"g := x + \frac{1}{x} \ge 2", "proved"),
        ("for x in reals; for g > 0", r"0 \le x =: g", "refuted"),
        ("for x > 0", r"\forall y \in [0, 1], \quad \forall x > 0, x y \le x", "proved"),
        ("for x > 0", r"2x &\le 1 + x^2 \\ \intertext{and if $x \le 1$,} &\le 2", "proved"),
    ],
)
def test_verdicts(tmp_path, comment, display, verdict):
    (tmp_path / "paper.tex").write_text(marked(comment, display))
    (result,) = check(tmp_path / "paper.tex", timeout=120)
    assert result.verdict == verdict


@pytest.mark.parametrize(
    ("comment", "condition", "domain", "remark"),
    [
        ("for t > 0", r"\text{for all real } t", "t in reals", "not the comment's 't > 0'"),
        ("for t > 0", r"(t \in [-1, 1])", "t >= -1 given t <= 1", "not the comment's"),
        ("for t > 0", r"\text{for every } |t| \le 1", "t >= -1 given abs(t) <= 1", "not the comment's"),
        ("for t > 0", r"\forall t < 0", "t in reals given t < 0", "not the comment's"),
        ("for t in (0, 1)", r"\forall t > 0", "t > 0", "not the comment's"),
        ("for t in reals; given t > 0", r"\forall t \in \mathbb{R}", "t in reals", "t > 0"),
        ("for t >= 5 integer", r"\forall t \in \mathbb{N}", "t in [1, inf) integer", "not the comment's"),
        ("for t >= 1 integer", r"\forall t \in \mathbb{R}", "t in reals", "not the comment's"),
        ("for t in [0, 1]", r"\forall t \in [0, 1], t \ge 0", "t >= 0 given t <= 1", ""),
        ("for t > 0", r"\text{for } t \le 1", "t > 0 given t <= 1", "only as far as the comment allows"),
        ("for t > 0", r"\text{if } t \le 1", "t > 0 given t <= 1", ""),
        ("for t > 0", r"\text{if } t > -1", "t > 0", "only as far as the comment allows"),
        ("for t in [0, 1]", r"(t \ge 0)", "t in [0, 1]", "only as far as the comment allows"),
        ("for t > 0", r"\text{holds for all } t \in \mathbb{R}", "t in reals", "not the comment's"),
        ("for t > 0", r"\forall t \ge 2", "t > 0 given t >= 2", ""),
        ("for t > 0", r", \quad t \ge 2", "t > 0 given t >= 2", "taken as a hypothesis"),
    ],
)
def test_a_range_in_both_the_display_and_the_comment(read, comment, condition, domain, remark):
    statement, remarks = read(marked(comment, rf"t^2 \le 1 \quad {condition}"))
    assert statement == f"t^2 <= 1 for {domain}" and remark in remarks


@pytest.mark.parametrize(
    ("display", "statement"),
    [
        (r"1 > x, y \ge 0.", "1 > x >= 0 | 1 > y >= 0"),
        (r"x, y \le 1", "x <= 1 | y <= 1"),
        (r"\forall u > 0.\ \forall v > 0.5; uv > 0", "u*v > 0; u > 0; v > 0.5"),
        (r"x \le 10,\!500 + \frac{1}{12,345} + \max(1,000, y)", "x <= 10500 + 1/12345 + max(1000, y)"),
        (r"x \le \min(1,500) + 0{,}125", "x <= min(1, 500) + 0.125"),
        (r"\text{If } x \le 1 \text{ then } x^2 \le x", "x^2 <= x given x <= 1"),
        (r"\forall u > 0: u^2 \ge 0 \\ \forall v > 0: v^2 \ge 7", "u^2 >= 0; u > 0 | v^2 >= 7; v > 0"),
        (r"x^2 \ge 0 \quad\text{and}\quad \forall v > 0, v^2 \ge 7", "x^2 >= 0 | v^2 >= 7; v > 0"),
        (
            r"x^2 \le x \text{ if } x \le 1, \qquad x^2 \ge x \text{ if } x \ge 1",
            "x^2 <= x given x <= 1 | x^2 >= x given x >= 1",
        ),
        (
            r"x &\le y \\ \shortintertext{and if $y \le 1$,} &\le 1 \intertext{otherwise} &\le 4",
            "x <= y | y <= 1 given y <= 1 | 1 <= 4",
        ),
        (r"g \coloneqq 2x \\ g \ge x", "g == 2*x where g = 2*x | g >= x where g = 2*x"),
        (r"0 \le 2x \triangleq g", "0 <= 2*x == g where g = 2*x"),
        (r"f(x) := x^2 \ge 0", "f(x) == x^2 >= 0 where f(x) = x^2"),
    ],
)
def test_readings(read, display, statement):
    assert read(marked("for x, y > 0", display))[0].replace(" for x, y > 0", "") == statement


@pytest.mark.parametrize(
    "display",
    [
        r"x^2 \le x \quad \text{since } x \le 1",
        r"x^2 \le x \quad \text{for } x > 0 \quad \text{since } x \le 1",
        r"x^2 \le x \tag{if $x \le 1$}",
        r"x^2 \stackrel{x \le 1}{\le} x",
        r"\frac{\overbrace{x}^{\le 1}}{2} \le 1",
        r"x &\le 2x \\ \intertext{as $x \le 1$,} &\le 2",
    ],
)
def test_a_relation_in_a_reason_is_said_to_be_ignored(read, display):
    statement, remarks = read(marked("for x > 0", display))
    assert "given" not in statement and r"\le 1" in remarks and "neither used nor checked" in remarks


@pytest.mark.parametrize(
    ("display", "reason"),
    [
        (r"x^2 \le x, \qquad y \le 1", "y is defined"),
        (r"x^2 \le x; \qquad |y| \le 1", "y is defined"),
        (r"x^2 \le x, \qquad m \le 1", "does not depend on it"),
        (r"y \ge 0 \quad \forall y \in \mathbb{R}", "which is defined"),
        (r"0 \le x^2, y^2 \le 1", "or be two relations"),
        (r"0 \le x, y \le 1 \implies xy \le 1", "a relation for each member"),
        (r"x \ge 1,5 \ge 0", "a decimal point"),
        (r"x \le \max(x, 1,500)", "one number or several"),
        (r"\forall u > 0, u^2 \ge 1, u^3 \ge 0", "put a colon"),
        (r"\text{there exists } u > 0, \quad u^2 \ge 1", "is in words"),
        (r"h_2(x) = 4x", "has all that h takes"),
        (r"h^{(2)}(1 - x) = 2", "has all that h takes"),
        (r"N_k(K) \le 1", "has all that N takes"),
        (r"N_k^{(K)} \le 1", "a power or an index"),
        (r"\mathbb{E}(X - \mu)^2 = 0", "may be a part of it"),
        (r"\mathbb{E}|X|^2 = m^2", "may be a part of it"),
        (r"x := x + 1", "in terms of itself"),
        (r"N_k := x \ge 0", "an entry of an array"),
        (r"z \ge 0", "'for z in reals'"),
    ],
)
def test_refusals(read, display, reason):
    comment = (
        "for x in [0, 1]; let y = 3*x; let h(u) = u^2; for N in [0, 1]^K; for k in 1..K; for m in reals; "
        r"term m = \mathbb{E}(X - \mu); term m = \mathbb{E}|X|"
    )
    assert reason in read(marked(comment, display))[0]


def test_unbounded_names_are_not_thereby_related(read):
    assert "does not depend on it" in read(marked("for x, y > 0", r"0 \le x, \quad y \le 1"))[0]


def test_a_condition_beside_one_row_is_said_to_cover_the_chain(read):
    statement, remarks = read(marked("for x > 0", r"x^2 &\le x && \text{if } x \le 1 \\ &\le 2x && x \ge 0"))
    assert statement == "x^2 <= x <= 2*x for x > 0 given x <= 1" and "about every step" in remarks


def test_a_chain_goes_on_in_the_next_display(read):
    first, second = r"\[ (x+1)^2 = x^2 + 2x + 1. \]" + "\n", marked("for x > 0", r"\ge 4x")
    statement, remarks = read(first + second)
    assert statement == "x^2 + 2*x + 1 >= 4*x for x > 0" and "the display before" in remarks
    assert read(first + second + marked("for x > 0", "> x"))[0] == "4*x > x for x > 0"
    assert "nothing on one side" in read(first + "\\begin{proof}\n" + second)[0]
    assert "join the two" in read(first + marked("for x > 0", r"+ x \ge 0"))[0]


def test_a_statement_keeps_what_each_step_cites():
    latex = r"""a &\le b && \text{by \eqref{eq:a_1}} \\ &\le c \tag{Lemma~\ref{lem}} \\
        \intertext{and by \cref{x,y}} &\le d \quad \eqref{eq:b_2}"""
    (statement,) = statements_of(nest(tokenise(latex)))
    cited = sorted(zip(statement.reason_steps, map(labels_in, statement.reasons)))
    assert cited == [(0, ["eq:a_1"]), (1, ["lem"]), (2, ["eq:b_2"]), (2, ["x", "y"])]


@pytest.mark.parametrize(
    "page",
    [
        r"\\\[ \\frac{x_1}{2} \\le x\_1 \\\]",
        r"\\[ \\frac\{x\_1\}\{2\} \\le x_1 \\]",
        r"\\(\\frac{x_1}{2} \\le x_1\\).",
        r"$$ \\frac{x_1}{2} \le x_1 $$",
        r"$$\\begin{aligned} &\\frac{x_1}{2} \\\\ &\\le x_1 \\end{aligned}$$",
        "\\\\begin{align} &\\\\frac{x_1}{2} \\\\\n &\\\\leq x_1 \\\\end{align}",
        r"{% raw %}$$ \frac{x_1}{2} \le x_1 $${% endraw %}",
        r"$${% raw %} \frac{x_1}{2} &#8804; x_1 {% endraw %}$$",
        "For $$x_1 > 0$$ we have\n\n$$ \\frac{x_1}{2} \\le x_1 $$",
        "For $x_1 > 0$ we have $$ \\frac{x_1}{2} \\le x_1 $$ as claimed.\n\n$$ 1 = 2 $$",
        "{% comment %}\n$$ 1 = 2 $$\n{% endcomment %}\n<pre>echo $$</pre>\n$$ \\frac{x_1}{2} \\le x_1 $$",
    ],
)
@pytest.mark.parametrize("front", ["", "---\ntitle: $$ and more\n---\n"])
def test_markdown_as_its_engines_need_it(read, front, page):
    assert read(f"{front}<!-- lemmata: for x_1 > 0 -->\n{page}\n", "notes.md")[0] == "x_1/2 <= x_1 for x_1 > 0"


def test_a_bar_in_a_table_is_no_norm(read):
    page = "<!-- lemmata: for p in reals^K; inline 1 -->\n| bound | $\\sum_i \\|p_i\\| \\ge \\|p\\|$ |\n"
    assert "'|p|'" in read(page, "notes.md")[0]
