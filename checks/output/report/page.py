"""The page, from its cards."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lemmata.checks.inferred.coverage import as_comment, coverage
from lemmata.checks.output.report.cards import Card
from lemmata.checks.output.report.curves import Tail
from lemmata.checks.output.report.experiments import Experiment
from lemmata.checks.output.report.paper import Display, Section
from lemmata.checks.output.report.rows import typeset_alone
from lemmata.checks.results import point_text
from lemmata.numerics.errors import shorten
from lemmata.theorems.manuscripts.reader import CHECK_ALL
from lemmata.theorems.verdicts import FLAGGED, Verdict

VERSION = 1
# In the order of the page.
_MEANINGS: dict[str, str] = {
    Verdict.REFUTED: "False at an exact point, confirmed in exact or ball arithmetic.",
    Verdict.DOUBTFUL: "False under what was read, but something near it was not understood.",
    Verdict.ERROR: "Malformed, undefined somewhere, or with an empty domain.",
    Verdict.UNDECIDED: "The search came to no conclusion.",
    Verdict.CHECKED: "Not proved. A search built to break it found nothing.",
    Verdict.PROVED: "True on its whole domain: the kernel accepted a proof.",
    Verdict.NOT_REPRODUCED: "Random samples did not bear it out.",
    Verdict.REPRODUCED: "Not proved. Random samples agree with it.",
    Verdict.UNREAD: "No evidence either way: the step, or what it rests on, could not be read.",
    Verdict.STATED: "Recorded, and not checked.",
}
_MOST_COMPARED = 24


@dataclass(frozen=True)
class Comparison:
    """Bounds on one quantile. A row is a colour, a card, and its bound at the largest n, from the least up."""

    tail: Tail
    image: str
    rows: list[tuple[str, Card, float]]


def page(cards: Sequence[Card], papers: Sequence[Section], experiments: Sequence[Experiment], **facts: Any) -> str:
    """A card that stands in one of the `papers` is shown there. `facts` are the template's other names."""
    cards = sorted(cards, key=_urgency)
    in_papers = {entry.anchor: entry for paper in papers for entry in paper.leaves()}
    displays = [entry for entry in in_papers.values() if isinstance(entry, Display)]
    steps = [(display, step) for display in displays for step in display.steps]
    counts = Counter(verdict for display in displays for verdict in display.verdicts)
    counts.update(card.result.verdict for card in cards)
    counts.update(result.verdict for experiment in experiments for result in experiment.results)
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"shorten": shorten, "point_text": point_text}
    environment.filters |= {"as_comment": as_comment, "typeset": typeset_alone}
    environment.globals["check_all"] = CHECK_ALL
    text = environment.get_template("page.html").render(
        cards=cards,
        statements=[card for card in cards if card.anchor not in in_papers],
        papers=papers,
        coverage=coverage(display.result for display in displays),
        flagged=[(display, step) for verdict in FLAGGED for display, step in steps if step.result.verdict == verdict],
        anchors={card.result.id: card.anchor for card in cards},
        counts={verdict: counts[verdict] for verdict in _MEANINGS if counts[verdict]},
        meanings=_MEANINGS,
        comparisons=_comparisons(cards),
        experiments=experiments,
        release=version("lemmata"),
        version=VERSION,
        **facts,
    )
    # Control characters are no HTML, and those of direction could turn a neighbour's verdict around.
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "\ufffd", text)


def _urgency(card: Card) -> tuple[int, bool, bool]:
    result = card.result
    return list(_MEANINGS).index(result.verdict), result.as_expected, result.finding not in (None, "error")


def _comparisons(cards: Sequence[Card]) -> list[Comparison]:
    groups: dict[tuple[Any, ...], list[tuple[Card, Tail]]] = {}
    for card in cards:
        if tail := card.tail:
            # A user's definition may give one name to two quantities, so their first quantiles must agree too.
            key = tail.quantity, tail.level, tail.problem, tail.n[:3], *[round(q, 9) for q in tail.quantile[:3]]
            groups.setdefault(key, []).append((card, tail))
    return [_comparison(group) for group in sorted(groups.values(), key=len, reverse=True) if len(group) > 1]


def _comparison(group: list[tuple[Card, Tail]]) -> Comparison:
    from lemmata.checks.output.report.plots import tail_colour, tails_plot

    n = max(set.intersection(*[set(tail.n) for _, tail in group]))
    group = sorted(((card, tail.up_to(n)) for card, tail in group), key=lambda pair: pair[1].bound[-1])
    drawn = group[:_MOST_COMPARED]
    image = tails_plot([tail for _, tail in drawn], [card.result.verdict == Verdict.REFUTED for card, _ in drawn])
    colours = [tail_colour(place) if place < len(drawn) else "transparent" for place in range(len(group))]
    rows = [(colour, card, tail.bound[-1]) for colour, (card, tail) in zip(colours, group)]
    return Comparison(group[0][1], image, rows)
