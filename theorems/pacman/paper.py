"""How the paper is cited, and the ranges that most of its statements share.

Its α, β and λ are written a, b and lam, and its "with probability at least 1 - δ, gap <= ε" is
`prob(gap > eps) <= delta`. docs/pacman.md has the other symbols.
"""

PAPER = "Vera, Rey Vega and Piantanida (2021)"
DELTA = "delta in (0, 1]"
# What a bound asks of the size of the sample and of the confidence.
SAMPLE = "n > 0, 0 < delta <= 1"

_PLACES = {
    "def": "Definition {}",
    "thm": "Theorem {}",
    "lemma": "Lemma {}",
    "cor": "Corollary {}",
    "ex": "Example {}",
    "remark": "Remark {}",
    "eq": "equation ({})",
    "text": "Section {}",
    "app": "Appendix {}",
    "footnote": "footnote {}",
    "table": "Table {}",
    "fig": "Figure {}",
}


def cite(name: str, equations: str | None) -> str:
    """The place that an id such as pacman.thm-4.1-step-x names, then the numbers of the displays."""
    if name.startswith("extra."):
        return f"Our addition to {PAPER}"
    kind, number = name.removeprefix("pacman.").split("-")[:2]
    return ", ".join(filter(None, [PAPER, _PLACES[kind].format(number), equations]))
