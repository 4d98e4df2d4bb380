"""Exact points that may lie in a claim's domain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import Any

from flint import arb

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, context
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.reading import Reader
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import Term
from lemmata.checks.kernel.vectors import Tensor, Vector, scalar
from lemmata.checks.prover.contact import simple_between
from lemmata.checks.prover.sampling import batches, is_sampled
from lemmata.checks.prover.solving import solutions
from lemmata.numerics.core.statement import elaborator
from lemmata.numerics.formulas.parse import parse_formula

_MOST_SHAPES, _MOST_POINTS = 12, 4


def candidate_points(
    obligations: Obligations, witnesses: Iterable[Mapping[str, Any] | None]
) -> Iterator[dict[Term, Term]]:
    for table in filter(None, witnesses):
        with suppress(Rejected):
            yield _read(obligations, table)
    sizes = [scalar(obligations.variables[size.name]).finite for size in obligations.statement.sizes]
    starts = [obligations.domain.box[size].low.max(arb(1)).ceil().unique_fmpz() or 1 for size in sizes]
    for steps in islice(sorted(product(range(3), repeat=min(len(sizes), 6)), key=sum), _MOST_SHAPES):
        with suppress(Rejected):
            shape = {
                size: terms.number(start + step)
                for size, start, step in zip(sizes, starts, (*steps, *[0] * len(sizes)))
            }
            facts = [terms.substitute(truth, shape | obligations.fixed_sizes) for truth in obligations.hypotheses]
            entries = {part: None for fact in facts for part in terms.subterms(fact) if "entry" in part.op}
            names = {
                entry: terms.variable(f"%{place}", terms.is_integral(entry)) for place, entry in enumerate(entries)
            }
            where = context((terms.substitute(fact, names), sg.POSITIVE) for fact in facts)
            for point in _points_in(where) if is_sampled(where) and not where.is_absurd else ():
                yield (
                    shape
                    | {x: value for x, value in point.items() if x not in names.values()}
                    | {entry: point.get(name, terms.ZERO) for entry, name in names.items()}
                )


def _points_in(where: Context) -> Iterator[dict[Term, Term]]:
    """Equations are solved first. The other variables are rounded from a sample, coarsely and then finely."""
    for fact, signs in where.facts.items():
        for x in sorted(fact.free, key=terms.by_key) if signs == sg.NULL else ():
            for root in solutions(fact, x):
                rest = context(
                    (terms.substitute(other, {x: root}), wanted)
                    for other, wanted in where.facts.items()
                    if other is not fact
                )
                rest = context([*rest.facts.items(), *[(y**2 + 1, sg.POSITIVE) for y in root.free - rest.free]])
                for point in _points_in(rest) if not rest.is_absurd else ():
                    yield point | {x: terms.substitute(root, point)}
    for points in batches(where, frozenset()):
        for k, tolerance in product(range(min(points.count, _MOST_POINTS)), (0.3, 1e-3, 1e-40)):
            nearby = {
                x: (column[k], abs(column[k]) * tolerance)
                for x, column in sorted(points.columns.items(), key=lambda pair: pair[0].key)
            }
            yield {
                x: simple_between(value - slack * (x.op == "real"), value + slack * (x.op == "real"))
                for x, (value, slack) in nearby.items()
            }


def _read(obligations: Obligations, table: Mapping[str, Any]) -> dict[Term, Term]:
    read, point = Reader({}, False), {}
    meaning = elaborator(obligations.statement.scope.library)

    def visit(x: Tensor, value: Any) -> None:
        if isinstance(x, Vector) and isinstance(value, list):
            point.update({x.size: terms.number(len(value))} if x.size.op == "integer" else {})
            for place, item in enumerate(value, start=1):
                visit(x.at(terms.number(place)), item)
        elif isinstance(value, str):
            point[scalar(x).finite] = scalar(read(meaning(parse_formula(value)))).finite

    for name, value in table.items():
        visit(obligations.variables[name], value)
    return point
