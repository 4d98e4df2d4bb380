"""Certificates as JSON, and the check of one. docs/kernel.md describes the format."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, get_origin, get_type_hints

from flint import fmpq

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.functions import applied
from lemmata.checks.kernel.laws import Law
from lemmata.checks.kernel.learning.obligations import obligations_of
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.rules import RULES, Step, left_to_show, premises
from lemmata.checks.kernel.rules.citing import Lemma
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.core.standard import Library
from lemmata.numerics.core.statement import ALL_PROBLEMS, Wording, elaborated
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas.printing import let_text

VERSION = 1
_LISTS = ("for", "given", "let")
_CONSTANTS = {term.op: term for term in (terms.PI, terms.UNDEFINED, terms.LOWEST, terms.HIGHEST, terms.FINITE)}


class Proof(NamedTuple):
    """`point` is in the claim's domain. Each step may rest on those before it."""

    obligations: Obligations
    point: Mapping[Term, Term]
    steps: Sequence[Step]
    # The outcomes of the random variables at that point, unless they are constant there.
    law: Law = ()

    @property
    def taken_as_finite(self) -> list[str]:
        """The means that the claim writes, as far as the steps do not show them to be finite."""
        shown, read = {step.goal for step in self.steps}, self.obligations
        pairs = [pair for step in read.statement.steps for pair in read.taken_as_finite(step)]
        return list(dict.fromkeys(text for text, goal in pairs if not shown.issuperset(left_to_show(goal))))

    @property
    def uses_z3(self) -> bool:
        return any(step.rule == "z3" for step in self.steps) or any(own.certificate["uses_z3"] for own in self.lemmas)

    @property
    def lemmas(self) -> list[Lemma]:
        """Those that its own steps cite."""
        return list(dict.fromkeys(step.arguments["lemma"] for step in self.steps if step.rule == "cite"))


@deep_recursion()
def verified(certificate: Any, library: Library) -> Proof:
    """The proof in a certificate, if it proves its statement as `library` defines that. Otherwise raises Rejected."""
    carried = certificate.get("lemmas", []) if isinstance(certificate, dict) else []
    require(isinstance(carried, list), "its lemmas are malformed")
    # Each may cite only those before it, so no proof rests on itself.
    lemmas: dict[str, Lemma] = {}
    for place, own in enumerate(carried, start=1):
        try:
            lemma = _checked(own, library, lemmas)[1]
        except Rejected as error:
            raise Rejected(f"lemma {place}: {error}") from None
        lemmas[own["statement"]] = lemma
    return _checked(certificate, library, lemmas)[0]


def unchecked_lemma(certificate: Mapping[str, Any], library: Library) -> Lemma:
    """For a search to cite. The proof that comes of it carries the certificate, and `verified` checks that."""
    read = _obligations(certificate, library)
    return Lemma(certificate, read, [read.goals(link)[-1] for link in read.statement.steps])


def _checked(certificate: Any, library: Library, lemmas: Mapping[str, Lemma]) -> tuple[Proof, Lemma]:
    proof = _read(certificate, library, lemmas)
    shown: set[Goal] = set()

    def require_shown(goals: Iterable[Goal], otherwise: str) -> None:
        require(all(left in shown for goal in goals for left in left_to_show(goal)), otherwise)

    for place, step in enumerate(proof.steps, start=1):
        try:
            require_shown([goal for group in premises(step) for goal in group], "it rests on something not shown")
        except Rejected as error:
            raise Rejected(f"step {place} ({step.rule}): {error}") from None
        shown.add(step.goal)
    links = [proof.obligations.goals(link) for link in proof.obligations.statement.steps]
    require_shown([goal for link in links for goal in link], "the steps do not prove the statement")
    require_shown(proof.obligations.inhabited(proof.point, proof.law), "the point is not shown to be in the domain")
    require(certificate.get("uses_z3") is proof.uses_z3, "uses_z3 misreports whether a step trusts Z3")
    return proof, Lemma(certificate, proof.obligations, [link[-1] for link in links])


def written(proof: Proof, name: str) -> dict[str, Any]:
    statement, writer = proof.obligations.statement, _Writer()
    holds, *lists = statement.wording
    over = {"over": ALL_PROBLEMS} if statement.scope.has_problem else {}
    steps = [
        {"goal": writer.value(step.goal, Goal), "rule": step.rule}
        | {key: writer.value(step.arguments[key], kind) for key, kind in _parameters(step.rule).items()}
        for step in proof.steps
    ]
    return {
        "version": VERSION,
        "id": name,
        "statement": statement.line,
        "claim": {key: list(texts) for key, texts in zip(_LISTS, lists) if texts} | over | {"holds": holds},
        "definitions": {definition.name: let_text(definition) for definition in statement.definitions},
        "any_size": proof.obligations.any_size,
        **({"all_finite": True} if proof.obligations.all_finite else {}),
        "uses_z3": proof.uses_z3,
        "point": writer.value(proof.point, Mapping[Term, Term]),
        **(
            {"law": [[writer.term(p), writer.value(at, Mapping[Term, Term])] for p, at in proof.law]}
            if proof.law
            else {}
        ),
        "terms": writer.table,
        "steps": steps,
        **({"lemmas": _carried(proof.lemmas)} if proof.lemmas else {}),
    }


def _carried(lemmas: Iterable[Lemma]) -> list[dict[str, Any]]:
    """Their certificates and those that these cite, each once, and each after all that it cites."""
    found: dict[str, dict[str, Any]] = {}
    for lemma in lemmas:
        for own in (*lemma.certificate.get("lemmas", ()), lemma.certificate):
            found.setdefault(own["statement"], {key: value for key, value in own.items() if key != "lemmas"})
    return list(found.values())


@cached
def _parameters(rule: str) -> dict[str, Any]:
    hints = get_type_hints(RULES[rule], include_extras=True)
    return {name: kind for name, kind in hints.items() if name not in ("target", "return")}


class _Writer:
    def __init__(self) -> None:
        self.table: list[list[Any]] = []
        self._places: dict[Term, int] = {}

    def value(self, value: Any, kind: Any) -> Any:
        if kind is Term:
            return self.term(value)
        if kind is Lemma:
            return value.certificate["statement"]
        if kind is Goal:
            given = [[self.term(term), sg.RELATIONS[signs]] for term, signs in value.context.facts.items()]
            return {"given": given, "shows": [self.term(value.term), sg.RELATIONS[value.signs]]}
        if get_origin(kind) is Mapping:
            return [[self.term(key), self.term(own)] for key, own in value.items()]
        if get_origin(kind) is Sequence:
            return [self.value(item, kind.__args__[0]) for item in value]
        return sg.RELATIONS[value] if kind == Signs else value

    def term(self, term: Term) -> int:
        if term not in self._places:
            args = term.args
            if term.op in terms.BINDERS:
                x, body = terms.opened(term)
                args = (x, *args[:2], body)
            data = [sg.RELATIONS[term.data[0]]] if term.op == "cases" else list(map(str, term.data))
            row = [term.op, [self.term(arg) for arg in args], data]
            self._places[term] = len(self.table)
            self.table.append(row)
        return self._places[term]


def _obligations(certificate: Mapping[str, Any], library: Library) -> Obligations:
    table = _typed(certificate["claim"], dict)
    require(table.keys() <= {"holds", "over", *_LISTS}, "its claim has an unknown key")
    require(table.get("over", ALL_PROBLEMS) == ALL_PROBLEMS, "its claim is over something unknown")
    lists = [tuple(_typed(text, str) for text in _typed(table.get(key, []), list)) for key in _LISTS]
    statement = elaborated(Wording(_typed(table["holds"], str), *lists), library, "over" in table)
    require(certificate["statement"] == statement.line, "its statement is not the claim that it proves")
    require(type(any_size := certificate.get("any_size", False)) is bool, "any_size is malformed")
    return obligations_of(statement, any_size, certificate.get("all_finite") is True)


def _read(certificate: Any, library: Library, lemmas: Mapping[str, Lemma]) -> Proof:
    require(isinstance(certificate, dict) and "version" in certificate, "this is not a certificate: it has no version")
    version = certificate["version"]
    require(type(version) is int and version == VERSION, f"version {shorten(repr(version), 20)} is not known here")
    place = "its claim"
    try:
        obligations, reader = _obligations(certificate, library), _Reader(lemmas)
        for number, row in enumerate(_typed(certificate["terms"], list)):
            place = f"term {number}"
            reader.table.append(reader.built(*_typed(row, list)))
        steps = []
        for number, row in enumerate(_typed(certificate["steps"], list), start=1):
            place = f"step {number}"
            require(_typed(row, dict)["rule"] in RULES, f"{place} names no known rule")
            arguments = {name: reader.value(row[name], kind) for name, kind in _parameters(row["rule"]).items()}
            steps.append(Step(reader.value(row["goal"], Goal), row["rule"], arguments))
        place = "its point"
        point = reader.value(certificate["point"], Mapping[Term, Term])
        place = "its law"
        rows = _typed(certificate.get("law", []), list)
        law = [(reader.value(p, Term), reader.value(at, Mapping[Term, Term])) for p, at in rows]
    except KeyError as error:
        raise Rejected(f"{place} lacks {shorten(str(error), 30)}") from None
    except InputError as error:
        raise Rejected(f"{place}: {error}") from None
    except (TypeError, ValueError, IndexError, ZeroDivisionError):
        raise Rejected(f"{place} is malformed") from None
    return Proof(obligations, point, steps, law)


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value


class _Reader:
    """Terms are built by their constructors, so a file cannot forge one."""

    def __init__(self, lemmas: Mapping[str, Lemma]) -> None:
        self.table: list[Term] = []
        self.lemmas = lemmas

    def value(self, value: Any, kind: Any) -> Any:
        if kind is Term:
            return self.table[_typed(value, int) if value >= 0 else len(self.table)]
        if kind is Lemma:
            require(_typed(value, str) in self.lemmas, f"no lemma before it proves {shorten(value)}")
            return self.lemmas[value]
        if kind is Goal:
            *given, (term, signs) = [
                (self.value(place, Term), self.value(signs, Signs))
                for place, signs in (*value["given"], value["shows"])
            ]
            return Goal(context(given), term, signs)
        if get_origin(kind) is Mapping:
            return {self.value(key, Term): self.value(own, Term) for key, own in _typed(value, list)}
        if get_origin(kind) is Sequence:
            return [self.value(item, kind.__args__[0]) for item in _typed(value, list)]
        return sg.RELATIONS.index(value) if kind == Signs else _typed(value, kind)

    def built(self, op: str, places: list[int], data: list[str]) -> Term:
        args = self.value(places, Sequence[Term])
        if op in terms.LEAVES:
            (name,) = self.value(data, Sequence[str])
            require(re.match(r"[^#]", name), "a name is reserved")
            return terms.entry(name, args, op != "entry") if "entry" in op else terms.variable(name, op == "integer")
        if op in ("number", "+", "*"):
            numbers = [fmpq(re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text)[0]) for text in data]  # type: ignore[index]
            if op == "*":
                return terms.product(zip(args, numbers, strict=True))
            return terms.combination(zip(args, numbers[1:], strict=True), numbers[0])
        if op == "cases":
            return terms.cases(args[0], self.value(data[0], Signs), *args[1:])
        if op in terms.BINDERS:
            return terms.binder(op, *args)
        if op in terms.OPAQUE:
            return terms.opaque(op, args, tuple(self.value(data, Sequence[str])))
        if op == "observed":
            name, kind, rank = self.value(data, Sequence[str])
            return terms.over_outcomes(op, args, (name, kind, int(rank)))
        if op in terms.OVER_OUTCOMES and op not in _CONSTANTS:
            return outcomes.OPEN if op == "bar" and data else terms.over_outcomes(op, args)
        return _CONSTANTS[op] if op in _CONSTANTS else applied(op, *args)
