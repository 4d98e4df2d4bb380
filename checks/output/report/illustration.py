"""The plots of one claim. They are made in a worker, under the same limits of time and memory as its verdict."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lemmata.checks.output.report.curves import Slice, Tail
from lemmata.checks.results import Result
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.formulas.tree import Relation, conjuncts
from lemmata.numerics.problems.problem import Problem
from lemmata.theorems.claim import Claim

_WORK = 6_000_000


class Plot(NamedTuple):
    """`images` maps a description of each image to its address."""

    images: Mapping[str, str]
    caption: str


@dataclass(frozen=True, kw_only=True)
class Illustrated(Result):
    """What a worker sends back, which is always a Result."""

    plots: list[Plot]
    tail: Tail | None


class Illustration(NamedTuple):
    """`link` is the place in the claim of what to show, and `step` its place on the page. A chain may have neither."""

    claim: Claim
    link: int | None
    step: int | None
    witness: Mapping[str, Any] | None
    example: dict[str, Any]


def illustrated(request: Illustration) -> Illustrated:
    """Its budget is in work, so that a plot is the same on every machine."""
    from lemmata.checks.output.report import plots
    from lemmata.checks.output.report.slices import slice_of
    from lemmata.checks.output.report.tails import tail_of

    whole, example = request.claim.meaning.formula, Problem.from_dict(request.example)
    assert whole is not None
    is_one_of_several = request.link is None and not isinstance(whole, Relation) and len(conjuncts(whole)) > 1
    link, step = (0, request.step or 0) if is_one_of_several else (request.link, request.step)
    relation = whole if link is None else conjuncts(whole)[link]
    curves, tail = None, None
    with deep_recursion(), np.errstate(all="ignore"), METER.apart():
        if isinstance(relation, Relation) and not request.claim.meaning.is_quantified:
            tail = tail_of(request.claim, relation, example)
            with METER.trying(_WORK):
                curves = (
                    slice_of(request.claim, relation, request.witness, example) if request.witness or not tail else None
                )
        made = []
        if curves:
            images = {f"The sides against {curves.variable}": plots.sides_plot(curves)}
            if np.nan_to_num(curves.slacks).any():
                images[f"The slack against {curves.variable}"] = plots.slack_plot(curves)
            made.append(Plot(images, _slice_caption(curves, step)))
        if tail:
            image = plots.tails_plot([tail], [request.witness is not None])
            made.append(Plot({"The bound and the exact quantile against n": image}, _tail_caption(tail)))
    return Illustrated(id=request.claim.name, verdict="", statement="", reason="", plots=made, tail=tail)


def _slice_caption(curves: Slice, step: int | None) -> str:
    subject = "Along" if step is None else f"Step {step + 1}, along"
    if curves.mark is not None:
        where = ", through the witness"
    elif curves.fixed:
        preposition = "on" if curves.fixed.startswith("the ") else "from" if "[" in curves.variable else "at"
        where = f", {preposition} {curves.fixed}"
    else:
        where = ""
    worst = " Of the entries or samples, the one with the least slack is shown." if curves.is_worst_entry else ""
    return f"{subject} {curves.variable}{where}.{worst}"


def _tail_caption(tail: Tail) -> str:
    tuned = f" The bound is minimised roughly over {' and '.join(tail.tuned)}, at each n." if tail.tuned else ""
    return f"The bound at level {tail.level:g}, and the {1 - tail.level:g}-quantile, on {tail.problem}.{tuned}"
