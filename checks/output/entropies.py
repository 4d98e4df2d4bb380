"""The wording of proofs about entropies. The derivation of each basic inequality is folded into one line."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.rules.chances import bar_of, entropy_bar
from lemmata.checks.kernel.terms import Term
from lemmata.checks.output.measures import measure_in
from lemmata.checks.output.notation import call, formula, relation
from lemmata.numerics.formulas.tree import Node, Operation, Relation

Words = list[str | Node]
Steps = Mapping[Goal, Step]
_MOST_FACTS_IN_A_LINE, _MOST_FACTS_LISTED = 4, 12
_TANGENT = ", by averaging log(u) <= u - 1 at u = "


class Sentence(NamedTuple):
    """A goal among its support stands for whatever explains that goal."""

    words: Words
    support: Sequence[Sentence | Goal] = ()


def account(step: Step, steps: Steps, claim: Node | None) -> Sequence[Sentence | Goal]:
    """Nothing, unless the step is one about entropies. `claim` is its goal as the user wrote it, if they did."""
    goal = step.goal
    if step.rule == "have" and _has_entropy(step.arguments["term"]) and goal.signs != sg.NULL:
        return premises(step).main
    if not goal.uses_law or not any(map(_has_entropy, (goal.term, *step.arguments.get("parts", ())))):
        return ()
    if why := _basic_reason(step, steps):
        return [Sentence([_statement(goal), *why, "."])]
    if step.rule == "addition":
        return _sum(step, steps, claim or _statement(goal))
    if step.rule == "have" and goal.signs == sg.NULL and step.arguments["term"] is goal.term:
        above, rest = premises(step).main
        sides = [above, *premises(steps[rest]).main[:1]] if rest in steps else []
        return [Sentence([word, _statement(side), ":"], [side]) for word, side in zip(("First, ", "Second, "), sides)]
    if step.rule == "instance" and (later := steps.get(step.arguments["general"])) and later.rule == "induction":
        k = later.arguments["n"]
        n = formula(step.arguments["values"].get(k, k))
        return [Sentence(["Show it for every ", formula(k), " up to ", n, " in place of ", n, "."]), later.goal]
    return ()


def _has_entropy(term: Term) -> bool:
    return term.uses_law and (entropy_bar(term) is not None or any(map(_has_entropy, term.args)))


def _sum(step: Step, steps: Steps, conclusion: Node) -> list[Sentence]:
    parts = [part for part in premises(step).main if not _is_respelling(part)]
    facts = [part for part in parts if _has_entropy(part.term)]
    left = [part for part in parts if part not in facts and not part.is_evident]
    if not facts:
        return [Sentence(["The entropies cancel" + (":" if left else ".")], left)]
    if len(facts) == 1 and not left and not facts[0].is_evident:
        return [_why(facts[0], steps, 1)]
    words: Words = [f"Adding up {len(facts)} facts gives ", conclusion]
    if len(facts) <= _MOST_FACTS_IN_A_LINE:
        words = [*_listed([_statement(fact) for fact in facts]), ", so ", conclusion]
    support: list[Sentence | Goal] = [_why(fact, steps, len(facts)) for fact in facts]
    if (hidden := len(support) - _MOST_FACTS_LISTED) > 1:
        support[_MOST_FACTS_LISTED:] = [Sentence([f"The certificate has {hidden} more."])]
    support += [Sentence(["It remains that ", _statement(part), ":"], [part]) for part in left]
    return [Sentence([*words, ":" if support else "."], support)]


def _listed(nodes: Sequence[Node]) -> Words:
    joints = [*[", "] * (len(nodes) - 2), " and "][: len(nodes) - 1]
    return [nodes[0], *[word for pair in zip(joints, nodes[1:]) for word in pair]]


def _why(fact: Goal, steps: Steps, among: int) -> Sentence:
    """A fact is named with its multiple once: in the sentence that adds them up, or else here."""
    plain = fact
    while plain in steps and not plain.is_evident and steps[plain].rule == "product":
        plain = premises(steps[plain]).main[-1]
    shown = _statement(plain if among <= _MOST_FACTS_IN_A_LINE else fact)
    if plain.context.facts.get(terms.primitive(plain.term)[1]):
        return Sentence([shown, " is known."])
    if plain.is_evident:
        return Sentence([shown, ", as no probability is above 1." if measure_in(plain.term) else " is evident."])
    if why := _basic_reason(steps[plain], steps):
        return Sentence([shown, *why, "."])
    if steps[plain].rule == "termwise":
        return Sentence([shown, ", as sums are linear."])
    return Sentence([shown, ":"], [plain])


def _is_respelling(part: Goal) -> bool:
    """That X[1..2] and X[1], X[2] have one entropy goes without saying."""
    bars = [entropy_bar(own) for own, _ in terms.summands(part.term)[1]]
    if part.signs != sg.NULL or len(bars) > 2 or not all(bars):
        return False
    first, second = [*filter(None, bars), outcomes.NOTHING, outcomes.NOTHING][:2]
    return outcomes.includes(part.context, first, second) and outcomes.includes(part.context, second, first)


def _basic_reason(step: Step, steps: Steps) -> Words:
    """If the step derives an inequality straight from the rules about chances."""
    below = _below(step, steps) if step.rule == "addition" else [step]
    if step.rule == "average":
        below = list(_all_below(step, steps))
    for own in below:
        given = own.arguments
        match own.rule:
            case "fewer_values":
                chances = [_chance(given["seen"], given[bar]) for bar in ("less", "more")]
                return [_TANGENT, Operation(tuple(chances), "/"), ", whose mean is at most 1"]
            case "count_values":
                return _coding_reason(step, [each for each in below if each.rule == own.rule])
            case "rarer":
                return [", as ", Relation((_chance(given["more"]), _chance(given["less"])), ("<=",))]
            case "determined":
                return [", as ", Relation((formula(given["leaf"]), formula(given["value"])), ("==",))]
            case "factorise":
                return [", as ", formula(given["hypothesis"]), " makes the probabilities multiply"]
            case "same_law" if step is own:
                return [", as ", formula(given["hypothesis"]), " gives them one law"]
            case "point_mass":
                return [", by the definition of entropy"]
    return []


def _coding_reason(step: Step, counts: Sequence[Step]) -> Words:
    """The law q has one piece, or for Fano's inequality more. A piece on which it is 0 has no step."""
    given, pieces = counts[0].arguments, len(step.arguments["parts"]) - 1
    leaf, where = given["leaf"], step.goal.context
    words: Words = [_TANGENT, "q/", _chance(bar_of(leaf), given["known"])]
    shares = [terms.substitute(own.arguments["body"], {own.arguments["index"]: leaf}) for own in counts]
    first, *others = [formula(simplified(where, share)) for share in shares]
    if pieces == 1:
        return [*words, ", for the law q = ", first]
    if len(counts) == pieces:
        estimate = Relation((formula(leaf), formula(given["low"])), ("==",))
        words += [", for the law q that is ", first, " where ", estimate, ", and ", others[0], " elsewhere"]
    return [", which is Fano's inequality", *words]


def _below(step: Step, steps: Steps) -> list[Step]:
    main = () if step.rule in ("z3", "subdivide") else premises(step).main
    return [steps[goal] for goal in main if goal in steps and goal.uses_law]


def _all_below(step: Step, steps: Steps) -> Iterator[Step]:
    seen, pending = {step.goal}, [step]
    while pending:
        for own in _below(pending.pop(), steps):
            if own.goal not in seen:
                seen.add(own.goal)
                pending.append(own)
                yield own


def _chance(seen: Term, known: Term = outcomes.NOTHING) -> Node:
    return call("p", [seen.args], known.args)


def _statement(goal: Goal) -> Node:
    forms = (goal.term, expanded(simplified(goal.context, goal.term)))
    return relation(min(forms, key=lambda form: form.size), goal.signs)
