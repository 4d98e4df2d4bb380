"""What goes without saying of probability mass functions: P_X(x), P_{XY}(x, y), p(y | x)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from lemmata.numerics.formulas.tree import Binder, Call, Grouped, Index, Name, Node, Operation, Relation, walk
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    GRADIENT,
    ONE,
    ZERO,
    Applied,
    Mean,
    Over,
    Place,
    Property,
    Unknown,
    atoms,
    head_name,
    is_call,
    places,
    relation,
    shown,
)

_LAWS = ("P", "Q", "p", "q")
_RELATIVE_ENTROPIES = ("KL", "D_KL", "D_kl", "D", "KL_bf")


class _Mass(NamedTuple):
    """The letters before and after its bar. It `is_labelled` if its subscript has their capitals, in order."""

    atom: Applied
    binders: tuple[Binder, ...]
    points: tuple[str, ...]
    given: tuple[str, ...]
    is_labelled: bool

    @property
    def sentence(self) -> str:
        return f"{shown(self.atom)} is a probability mass function"


def is_a_law(atom: Node) -> bool:
    """By its look alone. A plain p(x) may be any function."""
    if not isinstance(atom, Applied) or head_name(atom) not in _LAWS or is_call(atom.args[0], GRADIENT):
        return False
    return "|" in atom.separators or _labels(atom) == [_letter(point).upper() for point in atom.args[1:]]


def is_a_divergence(atom: Node) -> bool:
    names = ("KL", "kl", "D_KL", "D_kl", "TV", "d_TV")
    return isinstance(atom, Applied) and (head_name(atom) in names or atom.separators == ("‖",))


def is_an_entropy_at_a_value(atom: Node) -> bool:
    """As H(X | Y = y) is."""
    if not (isinstance(atom, Applied) and _letter(atom.args[0]) in ("H", "I") and "|" in atom.separators):
        return False
    is_of_a_variable = (head_name(atom.args[1]) or "")[:1].isupper()
    return is_of_a_variable and any(isinstance(part, Unknown) and " = " in part.form for part in atom.args)


def with_labels(formulas: Sequence[Node]) -> list[Node]:
    """Beside p(x, y) or p(y | x), p(x) and p(y) are two functions, which their arguments name."""
    plain = [place.node for formula in formulas for place in atoms(formula, True) if _is_plain(place.node)]
    shapes = {(atom.args[0], atom.separators) for atom in plain if isinstance(atom, Applied)}
    overloaded = {letter for letter, marks in shapes for other, others in shapes if letter == other and marks != others}

    def rewritten(node: Node) -> Node:
        if isinstance(node, Applied) and _is_plain(node) and node.args[0] in overloaded:
            label = Index((node.args[0], *[Name(_letter(point).upper().rstrip("'")) for point in node.args[1:]]))
            return replace(node, args=(label, *node.args[1:]))
        return node.rebuilt(rewritten)

    return [rewritten(formula) for formula in formulas] if overloaded else list(formulas)


def _is_plain(atom: Node) -> bool:
    """As p(x) and q(x | y) are."""
    if not (isinstance(atom, Applied) and _letter(atom.args[0]) in _LAWS):
        return False
    return all(_letter(point).islower() for point in atom.args[1:])


def add_laws(formulas: Sequence[Node], supplement: Supplement) -> None:
    parts = [place for formula in formulas for place in places(formula)]
    laws = _Laws(parts, supplement)
    for place in parts:
        if isinstance(place.node, Grouped) and place.node.name == "H":
            laws.define_entropy(place.node)
        elif isinstance(place.node, Mean):
            _add_total(place, supplement)
        elif is_a_divergence(place.node):
            _define_divergence(place, parts, supplement)


class _Laws:
    def __init__(self, parts: Sequence[Place], supplement: Supplement) -> None:
        self.supplement = supplement
        # A plain p(x) is taken for one where its logarithm is summed.
        logged = {atom.node for place in parts if is_call(place.node, "log", "log2") for atom in atoms(place.node)}
        summed = [place for place in parts if _is_plain(place.node) and place.node in logged and _is_summed(place)]
        laws = [*[place for place in parts if is_a_law(place.node)], *summed]
        self.masses = list({place.node: _as_a_mass(place) for place in laws}.values())
        self.sums = {
            one.node.variable: one.node for one in parts if isinstance(one.node, Over) and is_whole_sum(one.node)
        }
        for mass in self.masses:
            self._add_own(mass)
        labelled = [mass for mass in self.masses if mass.is_labelled]
        for joint, marginal in permutations(labelled, 2):
            if head_name(joint.atom) == head_name(marginal.atom) and set(marginal.points) < set(joint.points):
                self._add_marginal(joint, marginal)

    def _summed(self, body: Node, letters: Iterable[str]) -> Node | None:
        for letter in reversed(list(letters)):
            if letter not in self.sums:
                return None
            body = Over((self.sums[letter].args[0], body), letter, "sum")
        return body

    def _add_own(self, mass: _Mass) -> None:
        self.supplement.add(relation(mass.atom, ">=", ZERO), mass.sentence, mass.binders)
        total = self._summed(mass.atom, mass.points)
        if total is None or not mass.points:
            return
        is_plain = len(mass.points) == 1 and not mass.given
        whole = Property((mass.atom.args[0], total.children[0]), "distribution")
        self.supplement.add(whole if is_plain else relation(total, "==", ONE), mass.sentence, mass.binders)

    def _add_marginal(self, joint: _Mass, marginal: _Mass) -> None:
        if set(joint.given) != set(marginal.given):
            return
        others = [letter for letter in joint.points if letter not in marginal.points]
        if total := self._summed(joint.atom, others):
            fact = relation(total, "==", marginal.atom)
            self.supplement.add(fact, shown(fact), marginal.binders)
        conditional = self._find(others, [*marginal.points, *marginal.given], head_name(joint.atom))
        if conditional:
            fact = relation(joint.atom, "==", Operation((conditional.atom, marginal.atom), "*"))
            self.supplement.add(fact, shown(fact), joint.binders)

    def _find(self, points: Sequence[str], given: Sequence[str], letter: str | None) -> _Mass | None:
        for mass in self.masses:
            is_alike = (set(mass.points), set(mass.given)) == (set(points), set(given))
            if mass.is_labelled and is_alike and head_name(mass.atom) == letter:
                return mass
        return None

    def define_entropy(self, entropy: Grouped) -> None:
        """Only P and p are taken for the law of the variables themselves."""
        points, given = ([_letter(one).lower() for one in group] for group in (entropy.groups[0], entropy.given))
        for letter in "Pp":
            inner, joint = self._find(points, given, letter), self._find([*points, *given], [], letter)
            if not (inner and joint):
                continue
            if total := self._summed(Operation((joint.atom, Call((inner.atom,), "log")), "*"), joint.points):
                fact = relation(entropy, "==", Operation((total,), "neg"))
                self.supplement.add(fact, shown(fact))


def _letter(node: Node) -> str:
    return node.name if isinstance(node, Name) else "?"


def _labels(atom: Applied) -> list[str]:
    subscripts = atom.args[0].args[1:] if isinstance(atom.args[0], Index) else ()
    return [node.name for part in subscripts for node in walk(part) if isinstance(node, Name)]


def _is_summed(place: Place) -> bool:
    return any(isinstance(one, Over) and is_whole_sum(one) and one.variable in place.bound for one in place.binders)


def _as_a_mass(place: Place) -> _Mass:
    atom = place.node
    assert isinstance(atom, Applied)
    letters = tuple(map(_letter, atom.args[1:]))
    cut = atom.separators.index("|") + 1 if "|" in atom.separators else len(letters)
    has_bar_below = "|" in shown(atom.args[0]) or "mid" in shown(atom.args[0])
    if "?" in letters[:cut] or len(set(letters)) < len(letters) or ";" in atom.separators:
        return _Mass(atom, place.binders, (), (), False)
    if has_bar_below and cut == len(letters):
        return _Mass(atom, place.binders, (), (), False)
    is_labelled = _labels(atom) == [letter.upper() for letter in letters]
    return _Mass(atom, place.binders, letters[:cut], letters[cut:], is_labelled)


def is_whole_sum(binder: Over) -> bool:
    """A sum over every x, or over its alphabet. Any other set may be a part of that."""
    alphabets = ANY_SET, Name(f"{binder.variable.upper()}_cal")
    return binder.kind == "sum" and len(binder.args) == 2 and binder.args[0] in alphabets


def _add_total(place: Place, supplement: Supplement) -> None:
    """The P(X = x) add up to 1."""
    chance = place.node
    assert isinstance(chance, Mean)
    event = chance.args[0]
    if chance.kind != "P" or chance.args[1:] or not (isinstance(event, Relation) and event.operators == ("==",)):
        return
    for binder in place.binders:
        is_its_value = event.args == (Name(binder.variable.upper()), Name(binder.variable))
        if isinstance(binder, Over) and is_whole_sum(binder) and is_its_value:
            fact = relation(Over((binder.args[0], chance), binder.variable, "sum"), "==", ONE)
            supplement.add(fact, shown(fact), place.binders)


def _define_divergence(place: Place, parts: Sequence[Place], supplement: Supplement) -> None:
    """KL(P ‖ Q), where a sum or a mean has both P(x) and Q(x)."""
    divergence = place.node
    assert isinstance(divergence, Applied)
    if _letter(divergence.args[0]) not in _RELATIVE_ENTROPIES or len(divergence.args) != 3:
        return
    laws = divergence.args[1:]
    for binder in [one.node for one in parts if isinstance(one.node, Over)]:
        is_a_draw = binder.kind == "E" and binder.args[0] == laws[0]
        first, second = (Applied((law, Name(binder.variable))) for law in laws)
        inside = {one.node for one in atoms(binder, True)}
        if not ((is_a_draw or is_whole_sum(binder)) and {first, second} <= inside):
            continue
        ratio = Call((Operation((first, second), "/"),), "log")
        body = ratio if is_a_draw else Operation((first, ratio), "*")
        fact = relation(divergence, "==", Over((binder.args[0], body), binder.variable, binder.kind))
        supplement.add(fact, shown(fact), place.binders)
        return
