"""A best constant or an optimum at a terminal."""

from dataclasses import replace

from lemmata.checks.constants.answer import Best
from lemmata.checks.output.terminal import Terminal
from lemmata.checks.results import LONGEST_WITNESS, point_text


def show_best(terminal: Terminal, best: Best, explain: bool) -> None:
    if best.direction:
        for place, text in enumerate(_optimum(best) if best.direction.endswith("mum") else _constant(best)):
            terminal.line(f"  {text}" if place else (text, "bold"))
        terminal.line("")
    terminal.alone(replace(best, witness=None), explain)
    if best.fails_at and not best.direction:
        terminal.line(f"  {_failure(best)}")


def heading(best: Best) -> str:
    """A constant is the largest only if all beyond it is shown to fail."""
    if best.edge:
        return f"{'An upper' if best.is_upper else 'A lower'} edge of {best.constant}"
    return f"The {best.direction} {best.constant}"


def _constant(best: Best) -> list[str]:
    if best.exact:
        shown = _closed_form(best, best.estimate)
    elif best.value and not best.uncertain:
        shown = best.value
    else:
        shown = f"about {best.estimate}" if best.estimate else "not pinned down"
    lines = [f"{heading(best)} is {shown}", f"It lies in [{best.low or '?'}, {best.high or '?'}]."]
    if best.uncertain:
        end = "lower" if best.uncertain == "low" else "upper"
        known = getattr(best, best.uncertain)
        why = "is NOT certain: it survived a search, and has no proof" if known else "is not known: no value was proved"
        lines.append(f"The {end} end {why}.")
    else:
        lines.append(f"With {best.constant} = {best.proved_at} the claim is proved.")
    lines.append(_failure(best))
    return [*lines, "It was not shown to fail for every value beyond that."] if best.edge else lines


def _failure(best: Best) -> str:
    point = point_text(best.witness or {}, LONGEST_WITNESS)
    return f"With {best.constant} = {best.fails_at} it fails" + (f" at {point}." if point else ".")


def _optimum(best: Best) -> list[str]:
    if best.optimiser:
        name, where = best.direction, f"It is reached at {best.constant} = {best.optimiser}."
    else:
        name, where = "infimum" if best.direction == "minimum" else "supremum", "It is only approached."
    return [f"The {name} is {_closed_form(best, best.value)}", where]


def _closed_form(best: Best, digits: str | None) -> str:
    is_integer = str(best.exact).lstrip("-").isdigit()
    text = f"{best.exact} ≈ {digits}" if best.value and not is_integer else str(best.exact)
    return f"{text} (a guess)" if best.guess else text
