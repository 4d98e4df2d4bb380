"""A claim: a relation, and the domain on which it is said to hold."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import Any

from lemmata.numerics.core.builtins import CONSTANTS
from lemmata.numerics.core.probability import LAW
from lemmata.numerics.core.statement import ALL_PROBLEMS, Statement, Wording, elaborated, elaborator
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, located, shorten, suggestion
from lemmata.numerics.evaluation.evaluate import as_formula, is_sympy, require_whole
from lemmata.numerics.formulas.parse import parse_declarations, parse_formula
from lemmata.numerics.formulas.printing import let_text, to_text
from lemmata.numerics.formulas.tree import Call, Node
from lemmata.numerics.problems.problem import Problem, as_problem
from lemmata.theorems.hints import citation, cited_values, hint_statement
from lemmata.theorems.library import library
from lemmata.theorems.opening import cases_of
from lemmata.theorems.verdicts import Verdict
from lemmata.theorems.witnesses import read_function, read_law

STATED = ("definition", "assumption", "informal", "experiment")
FINDINGS = ("error", "assumption", "asymptotic", "convention")
MOST_EFFORT = 1_000
_A_LAW = '{ probabilities = ["1/2", "1/2"], values = { X = ["1", "-1"] } }'


class Claim:
    """A statement, read and validated at once. docs/language.md describes the arguments, which are a claim file's keys.

    >>> Claim("log(1 + x) <= x", "x > -1").statement
    'log(1 + x) <= x for x > -1'
    """

    def __init__(
        self,
        holds: Any = None,
        for_: Any = (),
        *,
        given: Any = (),
        let: str | Sequence[str] = (),
        over: str | None = None,
        problem: Problem | Mapping[str, Any] | str | PathLike[str] | None = None,
        name: str | None = None,
        expect: str | None = None,
        witness: Mapping[str, Any] | None = None,
        note: str | None = None,
        source: str | None = None,
        says: str | None = None,
        stated: str | None = None,
        finding: str | None = None,
        proof: str | Sequence[str] = (),
        have: Any = (),
        using: str | Claim | Sequence[str | Claim] = (),
        effort: float = 1,
    ) -> None:
        self.expect, self.stated = _choice("expect", expect, list(Verdict)), _choice("stated", stated, STATED)
        self.over, self.finding = _choice("over", over, (ALL_PROBLEMS,)), _choice("finding", finding, FINDINGS)
        self.note, self.source, self.says = _text("note", note), _text("source", source), _text("says", says)
        self.proof = _texts("proof", proof)
        if isinstance(effort, bool) or not isinstance(effort, int | float) or not 0 < effort <= MOST_EFFORT:
            raise InputError(f"effort must be a positive number, at most {MOST_EFFORT}")
        self.effort = effort
        if holds is None and not (stated and says):
            also = ", and so is 'says'" if stated else ""
            raise InputError(f"there is nothing to check: 'holds' is missing{also}")
        if over and problem is not None:
            raise InputError("a claim is either over all learning problems or about one problem, not both")
        with located("problem"):
            self.problem = None if problem is None else as_problem(problem)
            if self.problem:
                require_whole(self.problem)
        with deep_recursion():
            self.holds = "" if holds is None else _formula_text("holds", holds)
            conditions = tuple(_formula_text("given", condition) for condition in _listed(given))
            typed = Wording(self.holds, _range_texts(for_, [holds, *_listed(given)]), conditions, _texts("let", let))
            _, self.for_, self.given, self.let = typed.separated()
            texts = zip((self.holds, *conditions), (holds, *_listed(given)))
            self.meaning = self._elaborated({text: tree for text, tree in texts if isinstance(tree, Node)})
            self.have = tuple(_formula_text("have", hint) for hint in _listed(have))
            self.using = tuple(own.name if isinstance(own, Claim) else _lemma_text(own) for own in _listed(using))
            # The lemmas that came as Claims, or that its file holds. Any other is looked for when it is checked.
            self.lemmas = {own.name: own for own in _listed(using) if isinstance(own, Claim)}
            self._validate_hints()
            self.witness = None if witness is None else self._read_witness(witness)
        self.name: str = _text("name", name) or self.statement
        self.location: str | None = None
        caller = sys._getframe(1)
        self._made_at = caller.f_code.co_filename, caller.f_lineno

    @property
    def statement(self) -> str:
        """The whole claim on one line."""
        ranges = [*self.for_, "all learning problems"] if self.over else [*self.for_]
        if self.problem:
            ranges.append(f"the problem {self.problem.name or 'given'}")
        return Wording(self.holds or self.says or "", tuple(ranges), self.given, self.let).line

    @cached_property
    def meaning(self) -> Statement:
        """The resolved statement, which is all that a check reads. Deleting it frees most of a claim's memory."""
        return self._elaborated({})

    def to_dict(self) -> dict[str, Any]:
        """The claim's table in a claim file."""
        table = {
            **{key: getattr(self, key) for key in ("name", "source", "says", "stated", "over")},
            "let": list(self.let),
            "for": list(self.for_),
            "given": list(self.given),
            "holds": self.holds,
            **{key: getattr(self, key) for key in ("expect", "finding", "note")},
            "proof": list(self.proof),
            "have": list(self.have),
            "using": list(self.using),
            "effort": None if self.effort == 1 else self.effort,
            "problem": self.problem and self.problem.to_dict(),
            "witness": self.witness,
        }
        return {key: value for key, value in table.items() if value}

    def to_sympy(self, *, expand: bool = False) -> Any:
        """The relation as an unevaluated SymPy expression, with `let` definitions written out.

        With `expand`, so are the library's functions, and sums over arrays get indices.
        """
        from lemmata.numerics.core.in_sympy import conclusion

        if not self.holds:
            raise InputError(f"{self.name} is only stated in words")
        return conclusion(self.meaning, expand)

    def sympy_hypotheses(self) -> list[Any]:
        """The ranges and side conditions as SymPy relations. A range of an array is about each of its entries."""
        from lemmata.numerics.core.in_sympy import hypotheses

        return hypotheses(self.meaning)

    def __repr__(self) -> str:
        return f"<Claim {shorten(self.statement, 120)}>"

    def _repr_latex_(self) -> str | None:
        """For Jupyter."""
        from lemmata.theorems.typesetting.statements import notebook_formula

        return f"$\\displaystyle {notebook_formula(self)}$" if self.holds else None

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.to_dict(), self.location)

    def _elaborated(self, trees: Mapping[str, Node]) -> Statement:
        wording = Wording(self.holds, self.for_, self.given, self.let)
        return elaborated(wording, library(), bool(self.over or self.problem), trees=trees)

    def _validate_hints(self) -> None:
        if (self.have or self.using) and not self.holds:
            raise InputError(f"{'have' if self.have else 'using'}: there is nothing to prove, as 'holds' is missing")
        for text in self.have:
            hint_statement(text, self.meaning)
        for text in self.using:
            cited_values(citation(text), self.meaning)

    def _read_witness(self, witness: Any) -> dict[str, Any]:
        if not isinstance(witness, Mapping):
            raise InputError('witness must be a table such as { x = "1/2" }')
        known = [*self.meaning.names, *(["problem"] if self.over else [])]
        if (formula := self.meaning.formula) and self.meaning.is_quantified:
            known += [own.name for case in cases_of(formula, self.meaning.scope) for own in case.variables]
        read: dict[str, Any] = {}
        for key, value in witness.items():
            if any(key == variable.name for variable in self.meaning.random_variables):
                raise InputError(f"witness: {key} is random, so its values go under '{LAW}', as in {_A_LAW}")
            if str(key) not in known:
                raise InputError(f"witness: {key} is not a variable of the claim{suggestion(str(key), known)}")
            with located(f"witness: {key}"):
                if key == "problem" and self.over:
                    read[key] = as_problem(value).to_dict()
                elif key == LAW and self.meaning.random_variables:
                    read[key] = _law_texts(value, [variable.name for variable in self.meaning.random_variables])
                elif key in self.meaning.scope.functions:
                    read[key] = let_text(read_function(key, value))
                elif key in self.meaning.scope.laws:
                    read[key] = to_text(
                        Call(read_law(key, value, self.meaning.scope), self.meaning.scope.laws[key].law)
                    )
                else:
                    read[str(key)] = _witness_texts(value)
        return read


def _restored(table: dict[str, Any], location: str | None) -> Claim:
    claim = Claim(for_=table.pop("for", ()), **table)
    claim.location = location
    return claim


def _law_texts(law: Any, names: Sequence[str]) -> dict[str, Any]:
    if (
        not isinstance(law, Mapping)
        or set(law) - {"rows"} != {"probabilities", "values"}
        or not isinstance(law["values"], Mapping)
    ):
        raise InputError(f"it must be a table such as {_A_LAW}")
    if set(law["values"]) != set(names):
        raise InputError(f"it must give values to just the random variables, which are {', '.join(names)}")
    probabilities = _witness_texts(law["probabilities"])
    values = {name: _witness_texts(law["values"][name]) for name in names}
    for name, texts in (("probabilities", probabilities), *values.items()):
        if not isinstance(texts, list) or len(texts) != len(probabilities):
            raise InputError(f"{name} must be a list with one entry for each outcome")
    if "rows" in law and not re.fullmatch("[1-9][0-9]{0,5}", str(law["rows"])):
        raise InputError("rows must be a positive integer, below a million")
    return {"probabilities": probabilities, "values": values} | ({"rows": str(law["rows"])} if "rows" in law else {})


def _witness_texts(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple) and value:
        return [_witness_texts(entry) for entry in value]
    node = as_formula(value)
    elaborator(library())(node)
    text = value if isinstance(value, str) else to_text(node)
    parse_formula(text)  # A worker reads this text, so it too must be within the limits.
    return text


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(key: str, value: Any) -> str | None:
    if value is not None and not isinstance(value, str):
        shown = "a number" if type(value) in (int, float) else f"a {type(value).__name__}"
        raise InputError(f"{key} must be text in quotes, not {shown}")
    return value


def _lemma_text(value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"using takes the names of claims, in quotes, or Claims, not {shorten(repr(value), 40)}")
    return value


def _texts(key: str, value: Any) -> tuple[str, ...]:
    return tuple(_text(key, item) or "" for item in _listed(value))


def _choice(key: str, value: Any, options: Sequence[str]) -> str | None:
    text = _text(key, value)
    if text is None:
        return None
    word = unicodedata.normalize("NFKC", text).strip().lower()
    if word not in options:
        wanted = " or ".join(f"'{option}'" for option in options)
        raise InputError(f"{key} is '{shorten(text, 40)}', but must be {wanted}{suggestion(word, options)}")
    return word


def _formula_text(key: str, value: Any) -> str:
    if isinstance(value, bool):
        raise InputError(f"{key} is just {value}; write the relation as text in quotes, or with sympy.Eq or sympy.Le")
    with located(key):
        text = (
            to_text(as_formula(value))
            if is_sympy(value) or isinstance(value, Node)
            else _text("a formula", value) or ""
        )
        if not text.strip():
            raise InputError("the formula is empty")
    return text


def _range_texts(ranges: Any, formulas: Sequence[Any]) -> tuple[str, ...]:
    """Text, SymPy relations, or a mapping from symbols to intervals; a real SymPy symbol needs no range."""
    if not any(map(is_sympy, [*formulas, *(ranges if isinstance(ranges, Mapping) else _listed(ranges))])):
        return _texts("for", ranges)
    from lemmata.numerics.formulas.from_sympy import range_text

    if isinstance(ranges, Mapping):
        texts = [range_text(symbol, where) for symbol, where in ranges.items()]
    else:
        texts = [_formula_text("for", item) for item in _listed(ranges)]
    with located("for"):
        declared = {variable.name for text in texts for variable in parse_declarations(text)}
    symbols = {symbol for formula in formulas if is_sympy(formula) for symbol in formula.free_symbols}
    for symbol in symbols:
        if symbol.is_Symbol and symbol.name in CONSTANTS and symbol.name not in declared and not symbol.is_real:
            raise InputError(f"the symbol {symbol.name} is not declared; SymPy's constants are pi, E and oo")
    assumed = [symbol for symbol in symbols if symbol.is_Symbol and symbol.is_real and symbol.name not in declared]
    return (*sorted(map(range_text, assumed)), *texts)
