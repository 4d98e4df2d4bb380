"""What a result says where it is cited: it comes with its hypotheses, which have to be met there."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lemmata.numerics.formulas.tree import Index, Name, Node, Relation, walk
from lemmata.theorems.unmarked.facts import Doubt, Fact, InferredDisplay, Kind, Scope, subject_of
from lemmata.theorems.unmarked.forms import Applied, Property, head_name, names, names_of

# These go without saying wherever the symbol is used in the same way.
_SORTS = ("real", "vector", "matrix", "in", "random", "function", "fixed", "differentiable", "finite")


def is_cited_as(label: str, labels: Iterable[str]) -> bool:
    r"""An author's \lemmaref{a} may stand for \ref{lem:a}."""
    return any(other == label or other.endswith(f":{label}") for other in labels)


def exported(fact: Fact, scope: Scope) -> Fact:
    """For all values of the plain symbols of its block that meet its hypotheses. The others keep their names."""
    if fact.kind is not Kind.RESULT:
        return fact
    local = _bearing_on(fact, scope)
    guards = [other.condition for other in local if _is_a_guard(other)]
    requires = [other for other in local if not _is_a_guard(other) and not _is_a_sort(other.condition)]
    subjects = [subject_of(other.condition) for other in local if other.kind is Kind.HYPOTHESIS]
    plain = names_of(subject for subject in subjects if isinstance(subject, Name)) & names(fact.condition)
    kept = names_of(other.condition for other in requires) | _heads(fact.condition)
    described = {name for doubt in scope.doubts if doubt.depth for name in doubt.names or ()}
    return replace(
        fact,
        general=fact.general | (plain - kept - described),
        guards=tuple(dict.fromkeys([*fact.guards, *guards])),
        requires=tuple(requires),
    )


def cite(display: InferredDisplay, facts: Sequence[Fact], label: str) -> None:
    for step in [*display.steps, *[ends for _, ends in display.conclusions]]:
        # What is still in scope is cited as it stands there.
        in_scope = {(fact.condition, fact.location): fact for fact in step.scope.facts}
        here = [in_scope.get((fact.condition, fact.location), fact) for fact in facts]
        usable = [fact for fact in here if all(_is_known(other, step.scope) for other in fact.requires)]
        usable = [fact for fact in usable if fact in step.scope.facts or not _is_supposed_by_a_proof(fact)]
        step.cited = [*step.cited, *usable]
        if not facts or len(usable) < len(facts):
            text = f"whether the hypotheses of {label} hold here" if facts else f"what {label} says"
            step.scope = step.scope.plus(doubts=[Doubt(text, display.location, None)])


def _is_supposed_by_a_proof(fact: Fact) -> bool:
    """Perhaps for a contradiction. A citation does not bring it back."""
    return fact.kind is Kind.HYPOTHESIS and bool(fact.case) and fact.depth > 0


def _bearing_on(fact: Fact, scope: Scope) -> list[Fact]:
    """The hypotheses and definitions of its block that lead to its symbols."""
    local = [other for other in scope.facts if other.depth or other.case]
    local = [other for other in local if other.kind in (Kind.HYPOTHESIS, Kind.DEFINITION)]
    symbols, bearing = set(names(fact.condition)), list[Fact]()
    while more := [other for other in local if other not in bearing and _is_about(other, symbols)]:
        bearing += more
        symbols.update(*[other.names for other in more])
    return bearing


def _is_about(fact: Fact, symbols: set[str]) -> bool:
    return head_name(fact.defined) in symbols if fact.defined else bool(fact.names & symbols)


def _is_known(required: Fact, scope: Scope) -> bool:
    """A definition is known unless the scope has another."""
    if required.defined:
        definition = scope.definition_of(required.defined)
        return definition is None or definition.condition == required.condition
    return any(fact.condition == required.condition for fact in scope.facts)


def _is_a_guard(fact: Fact) -> bool:
    return fact.kind is Kind.HYPOTHESIS and not fact.general and isinstance(fact.condition, Relation)


def _is_a_sort(condition: Node) -> bool:
    return isinstance(condition, Property) and condition.name in _SORTS


def _heads(condition: Node) -> set[str | None]:
    return {head_name(node) for node in walk(condition) if isinstance(node, Index | Applied)}
