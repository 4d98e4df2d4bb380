"""A step and the facts chosen for it, as a claim."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lemmata.numerics.core.statement import Wording
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Relation, walk
from lemmata.theorems.unmarked.choosing.instances import Instance
from lemmata.theorems.unmarked.choosing.selection import Selection
from lemmata.theorems.unmarked.drafting.caveats import freedoms, guesses, overruled, takes_for_real
from lemmata.theorems.unmarked.drafting.definedness import conditions_for, nothing_known
from lemmata.theorems.unmarked.drafting.hypotheses import Hypotheses
from lemmata.theorems.unmarked.drafting.lowering import Lowering, Misfit, is_identity
from lemmata.theorems.unmarked.drafting.preparing import Preparation
from lemmata.theorems.unmarked.drafting.sorts import MATRIX, Sorts
from lemmata.theorems.unmarked.drafting.variables import FUNCTION_PROPERTIES, Variables, unwrapped
from lemmata.theorems.unmarked.facts import Fact, Kind, is_definition
from lemmata.theorems.unmarked.forms import (
    GRADIENT,
    Applied,
    Over,
    Property,
    Span,
    atoms,
    head_name,
    is_call,
    names,
    shown,
)


@dataclass
class Draft:
    """`used` are the instances that found a place in it. `assumptions` were added so that it has a meaning.

    `unknowns` says why a counterexample to it may be none to the step. `legend` gives the meaning of its new names.
    """

    wording: Wording
    used: list[Instance]
    assumptions: list[str] = field(default_factory=list)
    # The givens that are only there to make it defined.
    for_definedness: list[str] = field(default_factory=list)
    unknowns: list[str] = field(default_factory=list)
    legend: dict[str, str] = field(default_factory=dict)
    has_functions: bool = False


def drafted(step: Node, selection: Selection, background: Sorts | None = None) -> Draft | None:
    """None if its two sides do not fit each other. The formulas round it may use a letter in another way."""
    for sorts in dict.fromkeys([background, None]):
        with suppress(Misfit):
            return _Drafting(step, selection, sorts).draft(background)
    return None


class _Drafting:
    def __init__(self, step: Node, selection: Selection, background: Sorts | None) -> None:
        self.chosen = selection.instances
        self.preparation = Preparation([step, *[instance.condition for instance in self.chosen]], background)
        self.step, *conditions = formulas = self.preparation.formulas
        added = [Instance(Fact(condition, ""), condition) for condition in conditions[len(self.chosen) :]]
        self.sentences = dict(zip(added, self.preparation.sentences))
        self.conditions = dict(zip([*self.chosen, *added], conditions))
        self.sorts = self.preparation.sorts
        self.functions = _functions(formulas, self.sorts) if selection.as_functions else set()
        self.inlined = {
            one: _inner(condition).children
            for one, condition in self.conditions.items()
            if _is_inlined(one) and isinstance(_inner(condition), Relation)
        }
        sets = {node.args[0] for formula in formulas for node in walk(formula) if isinstance(node, Over)}
        sets |= {one.args[-1] for one in conditions if isinstance(one, Property) and one.name in ("in", "finite")}
        abstract = {where for where in sets if not isinstance(where, Span)}
        inlined, is_square = _acyclic(list(self.inlined.values())), _is_square(formulas)
        reads_identity = is_square or _may_pad_identities(formulas)
        self.lowering = Lowering(
            self.sorts, self.functions, inlined, abstract, self.preparation.random, is_square, reads_identity
        )
        self.unknowns: list[str] = []

    def draft(self, background: Sorts | None) -> Draft:
        holds = self.lowering.condition(self.step)
        relations = dict(self._relations())
        properties = {one: said for one, said in self.conditions.items() if isinstance(_inner(said), Property)}
        counted = _counted_sets(self.preparation.formulas)
        variables = Variables(
            holds, relations, properties, self.conditions, self.lowering, self.preparation.drawn, counted
        )
        claimed = variables.resolved(holds)
        hypotheses = Hypotheses(variables)
        lets, givens = hypotheses.lets, hypotheses.givens
        needed = [body for _, body in lets] + givens + [claimed]
        for_definedness = variables.narrowed(lambda knows: [c for node in needed for c in conditions_for(node, knows)])
        all_givens = _in_order(givens, for_definedness)
        wording = Wording(
            to_text(claimed),
            tuple(variables.ranges()),
            tuple(dict.fromkeys(map(to_text, all_givens))),
            tuple(f"{name} = {to_text(body)}" for name, body in lets),
        )
        if takes_for_real(self.preparation.formulas, variables.slots.all):
            raise Misfit
        used = [one for one in self.chosen if one in variables.used or self._is_written_out(one)]
        unknowns = [*self.unknowns, *freedoms(self.preparation.formulas, variables, self.sorts), *variables.unknowns]
        added = [sentence for instance, sentence in self.sentences.items() if sentence and instance in variables.used]
        guessed = list(guesses(self.preparation.formulas, variables.slots.all, self.sorts))
        if background:
            guessed += overruled(variables.slots.all, self.sorts, background)
        assumptions = list(dict.fromkeys([*self.preparation.assumptions, *added, *variables.assumptions, *guessed]))
        texts = list(dict.fromkeys(map(to_text, for_definedness)))
        return Draft(
            wording, used, assumptions, texts, list(dict.fromkeys(unknowns)), variables.legend(), bool(self.functions)
        )

    def _is_written_out(self, instance: Instance) -> bool:
        return instance in self.inlined and self.inlined[instance][0] in self.lowering.inlined

    def _relations(self) -> Iterator[tuple[Instance, Node]]:
        for instance, condition in self.conditions.items():
            if isinstance(_inner(condition), Property) or self._is_written_out(instance):
                continue
            try:
                yield instance, self.lowering.condition(condition)
            except Misfit:
                self.unknowns.append(shown(instance.condition))


def _counted_sets(formulas: Sequence[Node]) -> set[Node]:
    parts = [node for formula in formulas for node in walk(formula)]
    summed = {node.args[0] for node in parts if isinstance(node, Over) and node.kind in ("sum", "prod")}
    return summed | {node.args[0] for node in parts if is_call(node, "abs")}


def _is_square(formulas: Sequence[Node]) -> bool:
    """Whether nothing speaks of two sizes."""
    shaped = [one for one in map(_inner, formulas) if isinstance(one, Property) and one.name in ("vector", "matrix")]
    identities = [place.node for formula in formulas for place in atoms(formula) if is_identity(place.node)]
    return len({size for node in (*shaped, *identities) for size in node.children[1:]}) < 2


def _may_pad_identities(formulas: Sequence[Node]) -> bool:
    """Smaller matrices are padded with zeros, and I with ones. A trace would show that, and so would QᵀQ = I."""
    step, *facts = formulas
    is_in_a_fact = any(is_identity(place.node) for fact in facts for place in atoms(fact))
    return not is_in_a_fact and not any(is_call(node, "trace", "frobenius") for node in walk(step))


def _inner(condition: Node) -> Node:
    return unwrapped(condition)[0]


def _is_inlined(instance: Instance) -> bool:
    """A definition under a sum, unless it is a recurrence."""
    body = instance.body
    if not (instance.binders and instance.fact.kind is Kind.DEFINITION and is_definition(body)):
        return False
    return head_name(body.children[0]) not in names(body.children[1])


def _acyclic(definitions: Sequence[tuple[Node, ...]]) -> dict[Node, Node]:
    """Each uses only those after it."""
    kept: dict[Node, Node] = {}
    for left, right in definitions:
        if names(right).isdisjoint(map(head_name, kept)):
            kept.setdefault(left, right)
    return kept


def _functions(formulas: Sequence[Node], sorts: Sorts) -> set[Node]:
    """Those that have a property, or are applied at two points; but none that a sum's index picks or feeds alone."""
    said = {one.args[0] for one in formulas if isinstance(one, Property) and one.name in FUNCTION_PROPERTIES}
    points: dict[Node, set[Node]] = {}
    indexed: set[Node] = set()
    for place in [place for formula in formulas for place in atoms(formula, True)]:
        if isinstance(place.node, Applied) and len(place.node.args) == 2:
            function, point = place.node.args
            function = function.args[0] if isinstance(function, Call) and function.name == GRADIENT else function
            points.setdefault(function, set()).add(point)
            summed = {one.variable for one in place.binders if isinstance(one, Over) and one.kind != "everywhere"}
            is_an_index = isinstance(point, Name) and point.name in summed and function not in said
            if (
                is_an_index
                or names(function) & summed
                or MATRIX in (sorts.of_argument(function), sorts.of_atom(place.node))
            ):
                indexed.add(function)
    wanted = {function for function, at in points.items() if function in said or len(at) > 1}
    return {function for function in wanted - indexed if isinstance(function, Name | Index)}


def _in_order(givens: Sequence[Node], for_definedness: Sequence[Node]) -> list[Node]:
    """A hypothesis must be defined where those before it hold. Plain ones come first, and may show that."""
    plain = [given for given in givens if not any(conditions_for(given, nothing_known))]
    return [*plain, *for_definedness, *givens]
