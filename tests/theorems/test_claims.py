import pickle

import pytest
import sympy

from lemmata import Claim, InputError, evaluate, load_claims, save_claims
from lemmata.theorems.claim_files import Unreadable, read_file

x, y = sympy.symbols("x y")


def test_sympy_in():
    t = sympy.Symbol("t", positive=True)
    assert Claim(sympy.log(t) <= t).statement == "log(t) <= t for t in (0, inf)"
    claim = Claim(sympy.sqrt(x) / 2 <= 0.1 * y, {x: sympy.Interval.Ropen(0, 1), y: sympy.S.Naturals}, given=x < y)
    assert claim.statement == "sqrt(x)/2 <= 0.1*y for x in [0, 1); y in [1, inf) integer given x < y"
    assert Claim(sympy.Eq(abs(x), x), x > 0).statement == "abs(x) == x for x > 0"


def test_a_sympy_float_beyond_the_range_of_a_double():
    assert evaluate(sympy.exp(-1000.0), digits=5).value == "5.0760e-435"
    assert evaluate(sympy.Function("entropy")(sympy.Tuple(1, 0))).value == "0"


def test_sympy_out_keeps_the_domain_and_writes_out_definitions():
    claim = Claim("h(x)/x <= 1", "x in (0, 2]", let="h(u) = u*x/x", given="x != 1")
    assert claim.to_sympy().lhs.has(sympy.Pow(x, -1))
    assert claim.to_sympy().lhs.doit() == 1
    assert claim.sympy_hypotheses() == [x > 0, x <= 2, sympy.Ne(x, 1)]


def test_sums_go_to_sympy_and_back():
    claim = Claim("sum(a[i]^2 for i in 1..K) >= 0", "a in reals^K")
    assert isinstance(claim.to_sympy().lhs, sympy.Sum)
    assert Claim(claim.to_sympy(), claim.for_).statement == claim.statement


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"holds": "x <= y", "for_": "x > 0"}, "holds: column 6: the variable 'y' is not declared"),
        ({"holds": "x + 1", "for_": "x > 0"}, "not a condition"),
        ({"holds": "x <= 2 >= 1", "for_": "x > 0"}, "mixes directions"),
        ({"holds": "x <= 2", "for_": ["x > 0", "x < 1"]}, "two ranges"),
        ({"holds": "x <= y", "for_": ["x in (0, y)", "y in (x, 1)"]}, "circular"),
        ({"holds": "a <= 1", "let": ["a = b", "b = a"]}, "circular"),
        ({"holds": "x <= 1", "for_": "x in (0; 1)"}, "for: column 8"),
        ({"holds": "sum(p) <= 1", "for_": ["p in simplex(K)", "K > 1"]}, "K is the size of an array"),
        ({"holds": "1 <= 2", "expect": "prooved"}, "did you mean 'proved'"),
        ({"holds": "x <= 1", "for_": "x > 0", "witness": {"z": 1}}, "z is not a variable"),
        ({"holds": x == y}, "just False"),
        ({"holds": sympy.Ei(x) > 1, "for_": "x > 1"}, "no counterpart"),
        ({}, "'holds' is missing"),
    ],
)
def test_bad_claims(arguments, message):
    with pytest.raises(InputError, match=message):
        Claim(**arguments)


def test_saved_claims_load_whole(cases, tmp_path):
    claims = [claim for path in sorted(cases.glob("*.toml")) for claim in load_claims(path)]
    claims.append(Claim("δ > 0", "δ > 0", name='a "name"\n[[claim]]', witness={"δ": 0.5}, effort=0.5))
    claims.append(Claim("info >= 0", problem=cases / "problems" / "erm-ties.json"))
    save_claims(claims, tmp_path / "all.toml")
    assert (tmp_path / "all.toml").read_text().startswith("version = 1\n")
    assert [claim.to_dict() for claim in load_claims(tmp_path / "all.toml")] == [claim.to_dict() for claim in claims]
    assert pickle.loads(pickle.dumps(claims[0])).location == claims[0].location


def test_one_bad_claim_leaves_the_others(tmp_path):
    path = tmp_path / "claims.toml"
    path.write_text(
        '[[claim]]\nname = "a"\nhold = "1 < 2"\n\n[[claim]]\nfor = "x > 0"\nholds = "x > 0"\nwitness = {x = 0.1}\n'
    )
    bad, good = read_file(path)
    assert isinstance(bad, Unreadable) and bad.reason == f"{path}:3: hold: unknown key; did you mean 'holds'?"
    assert (good.location, good.witness) == (f"{path}:5", {"x": "0.1"})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.toml", "", "holds no claim"),
        ("a.toml", '[[claim]]\nholds = "1 < 2', "not valid TOML"),
        ("a.toml", '[[claims]]\nholds = "1 < 2"', "did you mean 'claim'"),
        ("a.toml", 'holds = "1 < 2"', r"starts with a line \[\[claim\]\]"),
        ("a.toml", 'version = 2\n[[claim]]\nholds = "1 < 2"', "version 2"),
        ("a.py", "from lemmata import Claim\nc = Claim('x < 1')", "a.py:2: holds: column 1"),
        ("a.py", "1/0", "a.py:1: ZeroDivisionError"),
    ],
)
def test_bad_files(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        load_claims(tmp_path / name)


def test_a_python_file_and_a_windows_file(tmp_path):
    (tmp_path / "mine.py").write_text("from lemmata import Claim\na = Claim('1 < 2')\nrest = [a, Claim('2 < 3')]\n")
    assert [claim.holds for claim in load_claims(tmp_path / "mine.py")] == ["1 < 2", "2 < 3"]
    (tmp_path / "mine.toml").write_bytes('[[claim]]\r\nfor = "x ∈ (0, ∞)"\r\nholds = "x² ≥ 0"\r\n'.encode("utf-16"))
    assert load_claims(tmp_path / "mine.toml")[0].to_sympy() == sympy.Ge(x**2, 0)
