"""What an audit found, as data and in words."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from flint import arb

from lemmata.checks.oracle.derivatives import directions
from lemmata.checks.oracle.judgement import Judgement
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.trials import Trials
from lemmata.checks.results import Result, plural, point_text
from lemmata.numerics.exact.terms import Infinity

_LONGEST_INPUT = 600
_COUNTED = {
    "accurate": "accurate",
    "explained": "explained by conditioning",
    "tolerated": "within the tolerance",
    "reading": "where it depends on reading",
    "undecided": "undecided",
    "faulty": "at fault",
    "waived": "waived",
}


@dataclass(frozen=True, kw_only=True)
class Audit(Result):
    """The verdict on a function. docs/testing-code.md describes each field; `str` gives the report."""

    dtype: str
    array: str
    device: str
    seed: int
    counts: dict[str, int] = field(default_factory=dict)
    faults: list[dict[str, Any]] = field(default_factory=list)
    worst: dict[str, Any] | None = None
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join([f"{self.verdict}: {self.headline}", *self.lines()])

    @property
    def headline(self) -> str:
        device = "" if self.device == "cpu" else f" on {self.device}"
        return f"{self.id} against {self.statement} ({self.dtype}, {self.array}{device})"

    def lines(self) -> list[str]:
        """All but the headline."""
        lines = [] if self.faults else [f"  {self.reason}"]
        for fault in self.faults:
            rows = {
                "input": point_text(fault["input"], _LONGEST_INPUT) + _row_text(fault),
                "raised": fault.get("raised"),
                "returned": fault.get("returned"),
                "true": fault.get("true"),
                "error": error_text(fault),
                "region": fault.get("region"),
                "test": fault["test"],
            }
            lines += ["", f"  {fault['summary']}", *(f"    {key:<10}{text}" for key, text in rows.items() if text)]
        if self.faults:
            lines += ["", f"  {counts_text(self.counts)}"]
        return lines + [f"  {note}" for note in self.notes]


def counts_text(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    parts = [f"{counts[key]:,} {words}" for key, words in _COUNTED.items() if counts.get(key)]
    return f"{total:,} {plural('input', total)}: {', '.join(parts)}"


def error_text(facts: Mapping[str, Any]) -> str | None:
    if "ulps" not in facts:
        return None
    lost, of = facts["digits_lost"], facts["digits"]
    text = f"{facts['absolute_error']} too {facts['direction']}, {_amount(facts['ulps'])} ulps"
    text += "" if lost < 1 else f", all {of:.0f} digits lost" if lost >= of else f", {lost:.0f} of {of:.0f} digits lost"
    if (excess := facts.get("excess")) is not None:
        text += f"; {_amount(excess)} times what rounding the inputs explains"
    return text


def witness_of(space: Space, rows: tuple[Point, ...]) -> dict[str, Any]:
    """The reprs of the numbers. For a batch, each variable is the list of its rows."""
    return {name: _reprs(value) for name, value in values_of(space, rows).items()}


def values_of(space: Space, rows: tuple[Point, ...]) -> dict[str, Any]:
    named = [space.named(row) for row in rows]
    return named[0] if len(rows) == 1 else {name: [row[name] for row in named] for name in named[0]}


def facts_of(trials: Trials, x: Judgement) -> dict[str, Any]:
    space, kind = trials.space, trials.space.format
    facts: dict[str, Any] = {"kind": x.kind, "input": witness_of(space, x.batch or (x.point,))}
    if x.batch and not x.answer.raised:
        facts["row"] = x.batch.index(x.point)
    if x.answer.raised:
        return facts | {"raised": x.answer.raised}
    facts |= _entry(trials, x) | {"returned": repr(x.returned), "true": true_text(x.true)}
    if isinstance(x.true, arb) and math.isfinite(x.returned) and x.ulps:
        error, digits = x.returned - x.true, kind.bits * math.log10(2)
        facts |= {
            "absolute_error": _decimal(abs(error), 3),
            "direction": "high" if error > 0 else "low",
            "ulps": _finite(x.ulps),
            "digits": round(digits, 1),
            "digits_lost": round(min(max(math.log10(x.ulps), 0), digits), 1),
        }
        facts |= {} if x.excess is None else {"excess": _finite(x.excess)}
    return facts


def summary_of(trials: Trials, x: Judgement, facts: Mapping[str, Any]) -> str:
    judge = trials.judge
    low, high = (f"{float(end):.17g}" if -1e308 < end < 1e308 else "" for end in judge.bounds)
    words = {
        "exception": "it raises an exception",
        "nan": "not a real number, though the true value is one",
        "infinite": "finite in place of infinite" if math.isfinite(x.returned) else "infinite in place of finite",
        "unsafe": f"{'below' if judge.tolerance.side == 'upper' else 'above'} the true value, which it must bound",
        "impossible": "the formula is never " + (f"below {low}" if x.returned < judge.bounds[0] else f"above {high}"),
        "unstable": "the error is far more than rounding the inputs explains",
        "inaccurate": f"the error is more than the {judge.allowed_ulps(x.point):g} ulps allowed",
    }[x.kind]
    if x.kind == "infinite" and isinstance(x.true, Infinity) and math.isinf(x.returned):
        words = "infinite with the wrong sign"
    if x.kind == "unstable" and x.returned * x.true < 0:
        words += ", and the sign is wrong"
    places = [f"in the gradient by {facts['gradient']}" if "gradient" in facts else "", "in a batch" if x.batch else ""]
    places += [f"at entry {facts['entry']} of the result" if "entry" in facts else ""]
    return " ".join(filter(None, [x.kind, *places])) + f": {words}"


def regression_line(name: str, arguments: list[Any], options: Mapping[str, Any], at: Mapping[str, Any]) -> str:
    """A call of assert_matches that tries this input alone."""
    function = name.rpartition(":")[2]
    function = function if re.fullmatch(r"[\w.]+", function) else "function"
    named = [f"{key}={_literal(value)}" for key, value in {**options, "at": at}.items()]
    return f"assert_matches({', '.join([function, *map(_literal, arguments), *named])})"


def true_text(true: arb | Infinity) -> str:
    if isinstance(true, Infinity):
        return "inf" if true.sign > 0 else "-inf"
    if true > 0 or true < 0:
        return _decimal(true, 17)
    return "0" if true.is_zero() else f"0 ± {_decimal(true.abs_upper(), 1)}"


def _decimal(x: arb, digits: int) -> str:
    """No more digits than the ball has."""
    mantissa, e, exponent = x.str(digits, radius=False).partition("e")
    if len(exponent) > 12:
        return f"{mantissa}·10^({arb(exponent.lstrip('+')).str(3, radius=False)})"
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def _entry(trials: Trials, x: Judgement) -> dict[str, Any]:
    """Which entry of the result is meant, counted from 0 as in Python, and which derivative."""
    space, entry, facts = trials.space, x.entry, {}
    if x.of_gradient:
        ways = directions(space, x.point)
        entry, (place, which, against) = entry // len(ways), ways[entry % len(ways)]
        name, shape = space.variables[place].name, space.shapes(x.point)[place]
        facts["gradient"] = name + _subscript(which, shape)
        facts["gradient"] += "" if against is None else f" less that by {name}{_subscript(against, shape)}"
    if shape := trials.judge.reference.shape(x.point):
        facts["entry"] = _subscript(entry, shape)
    return facts


def _subscript(entry: int, shape: tuple[int, ...]) -> str:
    return str([int(k) for k in np.unravel_index(entry, shape)]) if shape else ""


def _row_text(fault: Mapping[str, Any]) -> str:
    return f" (row {fault['row']} is wrong)" if "row" in fault else ""


def _reprs(value: Any) -> Any:
    return [_reprs(item) for item in value] if isinstance(value, list) else repr(value)


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_literal, value)) + "]"
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text


def _finite(x: float) -> float:
    """JSON has no infinity."""
    return float(f"{min(x, 1e308):.3g}")


def _amount(x: float) -> str:
    if x >= 1e308:
        return "over 1e308"
    return f"{x:,.0f}" if 100 <= x < 1e5 else f"{x:.2g}" if x < 10 or x >= 100 else f"{x:.0f}"
