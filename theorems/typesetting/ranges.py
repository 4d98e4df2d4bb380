"""Where a variable lies, what a function maps, and which law a random variable has."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.numerics.formulas.declarations import Distributed, Function, Interval, Simplex
from lemmata.numerics.formulas.parse import INFINITY, MINUS_INFINITY, NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.tree import Node, Operation, number
from lemmata.theorems.typesetting.boxes import COMMA, Box, Show, box, bracketed, joined, sign, words
from lemmata.theorems.typesetting.spelling import scripted, word

_NO_LOW, _NO_HIGH = (MINUS_INFINITY, NO_LOW_END), (INFINITY, NO_HIGH_END)


def in_range(names: Box, domain: Interval | Simplex, shape: Sequence[Node], show: Show) -> Box:
    if isinstance(domain, Interval) and not shape and not domain.integer:
        no_low, no_high = domain.low in _NO_LOW, domain.high in _NO_HIGH
        if no_high and not (no_low or domain.high_closed):
            return names + sign(">=" if domain.low_closed else ">") + show(domain.low)
        if no_low and not (no_high or domain.low_closed):
            return names + sign("<=" if domain.high_closed else "<") + show(domain.high)
    return names + box(" \\in ", 1.25) + _set(domain, shape, show)


def mapping(names: Box, function: Function, show: Show) -> Box:
    source, target = [_set(own.domain, own.shape, show) for own in (function.source, function.target)]
    return names + box(" \\colon ", 0.7) + source + box(" \\to ", 1.55) + target


def with_law(names: Box, declared: Distributed, show: Show) -> Box:
    """Papers differ on a rate or a scale, so a rate is named. The normal law has its variance, as is usual."""
    head, args = word(declared.law), list(map(show, declared.formulas))
    names += box(" \\sim ", 1.35)
    if declared.law == "ChiSquared":
        return names + box("\\chi^2" + scripted("_", args[0].text), 1.1 + 0.8 * args[0].width)
    if declared.law == "Normal":
        deviation = declared.formulas[1]
        variance = deviation if deviation == number(1) else Operation((deviation, number(2)), "^")
        head, args[1] = box("\\mathcal{N}", 1), show(variance)
    if declared.law in ("Exponential", "Gamma"):
        args[-1] = words("rate ") + args[-1]
    return names + head + bracketed(joined(args, COMMA), sized=False)


def _set(domain: Interval | Simplex, shape: Sequence[Node], show: Show) -> Box:
    def sizes(nodes: Sequence[Node], script: str) -> Box:
        product = joined(map(show, nodes), box(" \\times ", 0.8)) if nodes else box("", 0)
        return box(scripted(script, product.text) if nodes else "", 0.8 * product.width)

    if isinstance(domain, Simplex):
        simplex = box("\\Delta^{\\circ}" if domain.positive else "\\Delta", 0.9) + sizes(shape[-domain.axes :], "_")
        rows = shape[: -domain.axes]
        return bracketed(simplex, sized=False) + sizes(rows, "^") if rows else simplex
    low, high = show(domain.low), show(domain.high)
    no_low, no_high = domain.low in _NO_LOW, domain.high in _NO_HIGH
    if no_low and no_high:
        return box("\\mathbb{Z}" if domain.integer else "\\mathbb{R}", 0.75) + sizes(shape, "^")
    if domain.integer and domain.low_closed and (no_high or domain.high_closed) and not no_low:
        listed = [low, box("\\dots", 1.2)]
        if not no_high:
            listed.append(high)
        elif not domain.low.free and low.text.isdigit() and len(low.text) < 9:
            listed.insert(1, show(number(int(low.text) + 1)))
        return bracketed(joined(listed, COMMA), "\\{", "\\}", sized=False) + sizes(shape, "^")
    interval = bracketed(joined([low, high], COMMA), "(["[domain.low_closed], ")]"[domain.high_closed], sized=False)
    if domain.integer:
        interval += box(" \\cap \\mathbb{Z}", 1.9)
        interval = bracketed(interval, sized=False) if shape else interval
    return interval + sizes(shape, "^")
