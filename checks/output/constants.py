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


def _constant(best: Best) -> list[str]:
    if best.exact:
        shown = best.exact + f" ≈ {best.estimate}" * (not best.exact.lstrip("-").isdigit() and bool(best.value))
        shown += " (a guess)" * bool(best.guess)
    elif best.value and not best.uncertain:
        shown = best.value
    else:
        shown = f"about {best.estimate}" if best.estimate else "not pinned down"
    lines = [f"The {best.direction} {best.constant} is {shown}", f"It lies in [{best.low or '?'}, {best.high or '?'}]."]
    if best.uncertain:
        end = "lower" if best.uncertain == "low" else "upper"
        known = getattr(best, best.uncertain)
        why = "is NOT certain: it survived a search, and has no proof" if known else "is not known: no value was proved"
        lines.append(f"The {end} end {why}.")
    else:
        lines.append(f"With {best.constant} = {best.proved_at} the claim is proved.")
    return [*lines, _failure(best)]


def _failure(best: Best) -> str:
    point = point_text(best.witness or {}, LONGEST_WITNESS)
    return f"With {best.constant} = {best.fails_at} it fails{f' at {point}' * bool(point)}."


def _optimum(best: Best) -> list[str]:
    head = f"The {best.direction} is {best.exact}" + f" ≈ {best.value}" * bool(best.value)
    where = f"It is reached at {best.constant} = {best.optimiser}." if best.optimiser else "It is only approached."
    return [head + " (a guess)" * bool(best.guess), where]
