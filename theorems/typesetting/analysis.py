"""Integrals, limits, derivatives, quantifiers and the properties of functions, as a paper writes them."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.formulas.tree import Call, Quantified, Region
from lemmata.theorems.typesetting.boxes import COMMA, Box, Show, box, bracketed, words
from lemmata.theorems.typesetting.ranges import in_range
from lemmata.theorems.typesetting.spelling import scripted

# A constant, where there is one, stands before the word.
IN_WORDS = {
    **{name: name for name in ("convex", "concave", "differentiable", "smooth")},
    "increasing": "nondecreasing",
    "decreasing": "nonincreasing",
    "strongly_convex": "strongly convex",
    "lipschitz": "Lipschitz",
}
PROPERTIES = (*IN_WORDS, "psd")


def integral(variable: Box, ends: Sequence[Box], body: Box, compact: bool) -> Box:
    low, high = ends
    scripts = scripted("_", low.text) + scripted("^", high.text)
    head = box(f"\\int{scripts} ", 1 + 0.8 * max(low.width, high.width), 1 if compact else 2)
    return head + body + box(" \\,\\mathrm{d}", 0.75) + variable


def limit(variable: Box, point: Box, side: int, body: Box, compact: bool) -> Box:
    arrow = {0: "\\to", 1: "\\downarrow", -1: "\\uparrow"}[side]
    width = 0.8 * (variable.width + 1 + point.width)
    head = f"\\lim_{{{variable.text} {arrow} {point.text}}} "
    return box(head, 1.7 + width if compact else max(1.7, width), 1 if compact else 2) + body


def derivative(variable: Box, body: Box, compact: bool) -> Box:
    head = f"\\frac{{\\mathrm{{d}}}}{{\\mathrm{{d}}{variable.text}}} "
    return box(head, 1 + variable.width, 1 if compact else 2) + body


def quantified(node: Quantified, variable: Box, outside: Show, inside: Show) -> Box:
    """In brackets, so that its reach is clear beside an `and`, and in a list of hypotheses."""
    region, body, *tests = node.args
    if isinstance(region, Region):
        low, high, *sizes = region.args
        where = in_range(variable, Interval(low, high, region.low_closed, region.high_closed), sizes, outside)
    else:
        where = variable + box(" \\in \\operatorname{dom} ", 3.4) + outside(region.children[0])
    for test in tests:
        where += COMMA + inside(test)
    head = box("\\forall " if node.kind == "all" else "\\exists ", 0.6) + where + box(" \\colon ", 0.7)
    return bracketed(head + inside(body).breakable(0), sized=False)


def property_of(node: Call, show: Show) -> Box:
    subject, *constant = map(show, node.args)
    if node.name == "psd":
        return subject + box(" \\succeq 0", 1.85)
    if not constant:
        return subject + words(f" is {IN_WORDS[node.name]}")
    is_plain = not node.args[1].children
    word = box(f"\\text{{-{IN_WORDS[node.name]}}}", 0.5 * len(IN_WORDS[node.name]))
    return subject + words(" is ") + (constant[0] if is_plain else bracketed(constant[0], sized=False)) + word
