"""A claim's hypotheses, definitions and relation, as sentences and displays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.declarations import Clause, Definition, Variable
from lemmata.numerics.formulas.parse import (
    parse_formula,
    parse_range,
)
from lemmata.numerics.formulas.printing import let_text, range_text, to_text
from lemmata.numerics.formulas.tree import Call, Grouped, Index, Loop, Name, Node, Relation
from lemmata.theorems.claim import Claim
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.displays import Display
from lemmata.theorems.manuscripts.tokens import tokenise
from lemmata.theorems.typesetting.analysis import IN_WORDS
from lemmata.theorems.typesetting.boxes import COMMA, Box, box, inline, joined, lines, sign, words
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.presentation import Presentation, presented
from lemmata.theorems.typesetting.ranges import in_range, mapping, with_law

# The article class has 34.5 em at 10 pt and 33 at 12 pt. The rest allows for errors of the estimate.
LINE = 30.0
_INDENT = 2.8
_WIDEST_LEFT = 7.0
_WIDEST_INLINE = 17.0


def statement(claim: Claim, marks: Mapping[int, str] | None = None, comment: Sequence[str] | None = None) -> list[str]:
    """Lines of LaTeX. `marks` are notes beside steps, by place. With `comment`, the display can be checked again."""
    with deep_recursion():
        shown = presented(claim.meaning)
        printer = Printer(shown.setting)
        text = [*definitions("Define", shown.borrowed, printer), *_hypotheses(claim, shown, printer)]
        if shown.holds is not None:
            latex = display(shown.holds, printer, marks or {}, "," if shown.lets else ".")
            if comment is not None and not claim.problem and _reads_back(latex, shown):
                text.append(_comment(claim, shown, comment))
            text.append(latex)
        return [*text, *definitions("where" if shown.holds else "Define", shown.lets, printer)]


def _reads_back(latex: str, shown: Presentation) -> bool:
    """Whether the reader of manuscripts takes the display. It does not take one in words, as in 'f is convex'."""
    if shown.holds is None or any(name in IN_WORDS and not shown.setting.is_users(name) for name in shown.holds.free):
        return False
    try:
        chains = Display(shown.setting, Reading(), "").chains(tokenise(latex))
    except InputError:
        return False
    return not any(step.problem for chain in chains for step in chain.steps)


def ranges_in_text(claim: Claim, text: str) -> str:
    """Other ranges for a claim's variables."""
    with deep_recursion():
        printer = Printer(presented(claim.meaning).setting, compact=True)
        return series([inline(part) for part in range_boxes(parse_range(text), printer)])


def finite_means(claim: Claim, means: Sequence[str]) -> Box:
    """What a proof takes to be finite, as the end of a sentence."""
    with deep_recursion():
        printer = Printer(presented(claim.meaning).setting, compact=True)
        *others, last = [printer.quantity(parse_formula(text)) for text in means]
        return (
            joined(others, COMMA) + words(" and ") + last + words(" are finite")
            if others
            else last + words(" is finite")
        )


def notebook_formula(claim: Claim) -> str:
    """The whole claim for MathJax or KaTeX, with none of the user's words."""
    with deep_recursion():
        shown = presented(claim.meaning)
        printer = Printer(shown.setting)
        small = replace(printer, compact=True)
        fixed, random = fixed_and_random_ranges(shown, small)
        ranges = [part.text for part in fixed] + [f"\\text{{random }} {part.text}" for part in random]
        if claim.over or claim.problem:
            ranges.append("\\text{all learning problems}" if claim.over else "\\text{one learning problem}")
        parts = {
            "for": ranges,
            "given": [hypothesis_box(given, shown, small).text for given in shown.givens],
            "where": [definition_box(let, printer).text for let in (*shown.lets, *shown.borrowed)],
        }
        rows = [printer.formula(shown.holds).text] if shown.holds else []
        if shown.holds in shown.almost_sure:
            rows[0] += " \\quad \\text{almost surely}"
        rows += [f"\\text{{{key} }} " + ",\\; ".join(part) for key, part in parts.items() if part]
        return "\\begin{aligned} & " + " \\\\ & \\quad ".join(rows) + " \\end{aligned}"


def display(node: Node, printer: Printer, marks: Mapping[int, str], stop: str) -> str:
    """A chain has a row for each step."""
    whole = printer.formula(node) + box(stop, 0.3)
    steps = len(node.operators) if isinstance(node, Relation) else 0
    if steps < 2 and not marks and whole.width <= LINE:
        return f"\\[ {whole.text} \\]"
    if not isinstance(node, Relation):
        return _aligned(_rows(whole))
    sides = [printer.quantity(side) for side in node.args]
    return _steps(sides[0], [sign(operator) + side for operator, side in zip(node.operators, sides[1:])], marks, stop)


def _steps(left: Box, links: list[Box], marks: Mapping[int, str], stop: str) -> str:
    links[-1] += box(stop, 0.3)
    is_beside = left.width <= _WIDEST_LEFT or left.width + max(link.width for link in links) <= LINE
    rows = [] if is_beside else _rows(left)
    for place, link in enumerate(links):
        of_link = _rows(link, LINE - left.width if is_beside else LINE)
        of_link[0] = f"{left.text} {of_link[0]}" if is_beside and not place else of_link[0]
        of_link[-1] += f" \\tag*{{({marks[place]})}}" if place in marks else ""
        rows += of_link
    return _aligned(rows)


def _rows(formula: Box, room: float = LINE) -> list[str]:
    """Broken into rows of an alignment, those after the first indented."""
    first, *rest = lines(formula, room, _INDENT)
    return [f"& {first}", *[f"& \\qquad {row}" for row in rest]]


def _aligned(rows: Sequence[str]) -> str:
    return "\\begin{align*}\n  " + " \\\\\n  ".join(rows) + "\n\\end{align*}"


def _hypotheses(claim: Claim, shown: Presentation, printer: Printer) -> list[str]:
    small = replace(printer, compact=True)
    fixed, random = fixed_and_random_ranges(shown, small)
    ranges = [in_text(part, part) for part in fixed]
    if random:
        ranges.append(f"random variables {series([in_text(part, part) for part in random])}")
    if claim.over:
        ranges.append("finite learning problems and learners")
    givens = [in_text(*[hypothesis_box(given, shown, each) for each in (small, printer)]) for given in shown.givens]
    parts = ["On the given learning problem,"] if claim.problem else []
    if ranges:
        parts.append(f"{'for' if parts else 'For'} all {series(ranges)}{'' if givens else ','}")
    if givens:
        parts.append(
            f"{'such that' if ranges else 'if' if parts else 'If'} {series(givens, joint_of_hypotheses(shown))},"
        )
    if shown.holds in shown.almost_sure:
        parts.append("almost surely")
    sentence = " ".join(parts).replace("\\end{align*},", "\\end{align*}")
    return [sentence if shown.holds else sentence.removesuffix(",") + "."] if parts else []


def hypothesis_box(given: Node, shown: Presentation, printer: Printer) -> Box:
    """Beside random variables, 'for i = 1, …, n' comes last, as in a martingale's definition."""
    surely = words(" almost surely") if given in shown.almost_sure else Box(())
    has_random_variables = any(variable.is_random for variable in shown.variables)
    match given:
        case Call((Loop((low, high, body), index, False, False),), "all") if has_random_variables:
            inner = replace(printer, bound={index: 0})
            places = joined([printer.quantity(low), box("\\dots", 1.2), printer.quantity(high)], COMMA)
            return inner.formula(body) + surely + words(" for ") + inner.name(index) + box(" = ", 1.35) + places
    return printer.formula(given) + surely


def joint_of_hypotheses(shown: Presentation) -> str:
    """Without a comma, what follows 'independent given Z and' would seem to be given too."""
    return ", and " if any(isinstance(given, Grouped) for given in shown.givens[:-1]) else " and "


def series(parts: Sequence[str], joint: str = " and ") -> str:
    return joint.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def in_text(small: Box, large: Box) -> str:
    if all(piece.width <= _WIDEST_INLINE for piece in small.pieces):
        return inline(small)
    return _aligned(_rows(large))


def fixed_and_random_ranges(shown: Presentation, printer: Printer) -> tuple[list[Box], list[Box]]:
    """No range depends on a random variable, so those can come last."""
    fixed = [variable for variable in shown.variables if not variable.is_random]
    random = [variable for variable in shown.variables if variable.is_random]
    functions = [mapping(printer.name(own.name), own, printer.quantity) for own in shown.setting.functions.values()]
    laws = [with_law(printer.name(own.name), own, printer.quantity) for own in shown.setting.laws.values()]
    return [*functions, *range_boxes(fixed, printer)], [*laws, *range_boxes(random, printer)]


def range_boxes(variables: Sequence[Variable], printer: Printer) -> list[Box]:
    """Neighbours with one range share it."""
    return [
        in_range(joined([printer.name(variable.name) for variable in group], COMMA), *where, printer.quantity)
        for where, group in groupby(variables, lambda variable: (variable.domain, variable.shape))
    ]


def definitions(opening: str, lets: Sequence[Definition | Clause], printer: Printer) -> list[str]:
    """In the sentence if all are short, and otherwise in one display."""
    if not lets:
        return []
    short = [definition_box(let, replace(printer, compact=True)) for let in lets]
    if all(part.width <= _WIDEST_INLINE for part in short):
        return [f"{opening} {series([inline(part) for part in short])}."]
    rows = []
    for place, let in enumerate(lets, start=1):
        whole = definition_box(let, printer) + box("." if place == len(lets) else ",", 0.3)
        rows += _rows(whole)
    return [opening, _aligned(rows)]


def definition_box(let: Definition | Clause, printer: Printer) -> Box:
    head: Node = Name(let.name)
    if isinstance(let, Clause):
        inner = replace(printer, bound=dict.fromkeys(let.indices, 0))
        places = [
            parse_formula(f"{place.index}+{place.offset}".removesuffix("+0") if place.index else str(place.offset))
            for place in let.subscripts
        ]
        return inner.quantity(Index((head, *places))) + box(" = ", 1.35) + inner.formula(let.body).breakable(3)
    inner = replace(printer, bound=dict.fromkeys(let.parameters or ()))
    head = Call(tuple(map(Name, let.parameters)), let.name) if let.parameters else head
    whole = inner.quantity(head) + box(" = ", 1.35).breakable(0.5) + inner.quantity(let.body)
    small = replace(inner, compact=True)
    needs = [
        small.quantity(need.args[0]) + box(" \\text{ a distribution}", 6.5)
        if isinstance(need, Call) and need.name == "is_distribution"
        else small.formula(need)
        for need in let.requirements
    ]
    return (
        whole + box(" \\quad \\text{for } ", 2.7).breakable(0) + joined(needs, box(",\\; ", 0.75)) if needs else whole
    )


def _comment(claim: Claim, shown: Presentation, more: Sequence[str]) -> str:
    clauses = [
        *([f"over {claim.over}"] if claim.over else []),
        *[f"for {range_text(declared.variable)}" for declared in shown.setting.ranges.values()],
        *[f"given {to_text(given)}" for given in shown.givens],
        *[f"let {let_text(let)}" for let in (*shown.aliases, *shown.lets)],
        *more,
    ]
    return "\n".join(f"% lemmata: {clause}" for clause in clauses or [""]).rstrip()
