"""Fuzz one of the readers with atheris: `python tests/fuzz/readers.py formula -max_total_time=60`.

Whatever it is given, a reader must return, or refuse with its own kind of error.
"""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["lemmata"]):
    from lemmata import Claim, InputError, Problem, prove
    from lemmata.checks.kernel.certificate import verified
    from lemmata.checks.kernel.support import Rejected, forget
    from lemmata.checks.output.report.mathml import typeset
    from lemmata.numerics.effort import METER, deep_recursion
    from lemmata.numerics.formulas.parse import parse_formula
    from lemmata.numerics.formulas.printing import to_text
    from lemmata.theorems.claim_files import read_file
    from lemmata.theorems.library import library

ROOT = Path(__file__).parents[2]
SIGNS = "x y p l K i 2 0.5 1e3 ( ) [ ] { } , ; + - * / ^ ** <= < > == != = | √ ² ⁻¹ ≤ ∈ ∞ ⌊ ⌋ π ½ … .. ' ! \\"
NAMES = "log( sum( max( kl( cases( infimum( root( lambertw( for in if and or not given simplex reals integer"
WORDS = [*SIGNS.split(), *NAMES.split(), " ", " ", " ", "\n", "\u200b", "\u0302"]
PROVED = [
    ("log(1 + x) <= x", "x > -1"),
    ("sum(p*l) <= max(l)", ["p in simplex(K)", "l in [0, 1]^K"]),
    ("abs(x) + cases(x > 0, x, 1) >= infimum(t + 1/t - 2, t, 0, inf)", "x in reals"),
    ("2^n >= n + 1", "n >= 1 integer"),
    ("x*exp(-x) <= 0.37", "x in [0, 5]"),
]


def _words(data):
    return "".join(WORDS[byte % len(WORDS)] if byte < 224 else chr(byte * 37) for byte in data)


def formula(data):
    text, ranges = _words(data), ["x, y > 0", "p in simplex(K)", "l in [0, 1]^K"]
    with suppress(InputError), deep_recursion():
        tree = parse_formula(text)
        assert parse_formula(to_text(tree)) == tree
        assert "\\" not in "".join(typeset(Claim(f"{text} <= 1", ranges)).rows)
    for arguments in ({"for_": text}, {"for_": ranges, "given": text}, {"for_": ranges, "let": f"f = {text}"}):
        with suppress(InputError):
            Claim("1 < 2", **arguments)


def _saved(data, name):
    (SCRATCH / name).write_bytes(data)
    return SCRATCH / name


def claims(data):
    assert read_file(_saved(data, "a.toml"))


def latex(data):
    assert read_file(_saved(data, "a.tex"))


def markdown(data):
    assert read_file(_saved(data, "a.md"))


def problem(data):
    with suppress(InputError):
        read = Problem.load(_saved(data, "a.json"))
        assert Problem.from_dict(read.to_dict()).to_dict() == read.to_dict()


def certificate(data):
    """Entries of a true certificate are replaced. Edits of its text would seldom leave it JSON."""
    source = atheris.FuzzedDataProvider(data)
    changed = json.loads(source.PickValueInList(CERTIFICATES))
    for _ in range(source.ConsumeIntInRange(1, 3)):
        places = list(_places(changed))
        (holder, key), (other, other_key) = source.PickValueInList(places), source.PickValueInList(places)
        odd = [None, True, 0.5, -1, [], {}, "", "0", "1/0", "-1", "9" * 30, source.ConsumeIntInRange(0, 40)]
        holder[key] = source.PickValueInList([*odd, *[json.loads(json.dumps(other[other_key]))] * 8])
    forget()
    with suppress(Rejected), deep_recursion(), METER.apart(), METER.trying(2_000_000):
        verified(changed, library())


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _seeds(reader):
    manual = (ROOT / "docs" / "comments.md").read_text()
    blocks = [block.partition("\n")[2] for block in manual.split("```")[1::2]]
    return {
        claims: ["[[claim]]" + own for own in (ROOT / "tests/cases/arrays.toml").read_text().split("[[claim]]")]
        + ['version = 1\n[[claim]]\nfor = "x > 0"\nholds = "x < 2 < y"\neffort = 0.5\nwitness = { x = 1 }\n'],
        problem: [path.read_text() for path in (ROOT / "tests/cases/problems").glob("*[ms].json")],
        latex: blocks,
        markdown: ["<!-- lemmata: for x > 0 -->\n$$\n\\ln x \\le x - 1\n$$\n", *blocks],
    }.get(reader, [])


if __name__ == "__main__":
    reader = {own.__name__: own for own in (formula, claims, latex, markdown, problem, certificate)}[sys.argv[1]]
    CERTIFICATES = [json.dumps(prove(*claim).certificate) for claim in PROVED if reader is certificate]
    with tempfile.TemporaryDirectory() as folder:
        SCRATCH, corpus = Path(folder), Path(folder, "corpus")
        corpus.mkdir()
        for place, seed in enumerate(_seeds(reader)):
            (corpus / str(place)).write_text(seed)
        atheris.Setup(
            [
                sys.argv[0],
                str(corpus),
                "-timeout=20",
                "-len_control=0",
                "-max_len=" + ("40" if reader in (formula, certificate) else "1500"),
                *sys.argv[2:],
            ],
            reader,
        )
        atheris.Fuzz()
