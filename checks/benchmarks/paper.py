"""Checking a paper that has no comments, against checking its steps as claims whose hypotheses are given."""

import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from lemmata.checks.inferred.coverage import inferred_steps
from lemmata.checks.runner.pool import usable_cores
from lemmata.checks.runner.run import check
from lemmata.theorems.claim import Claim

# Ten steps, of which the last is a slip. NUMBER keeps any two copies from being alike.
_SECTION = r"""\section{Part NUMBER}
\begin{lemma}
Let $\eta > 0$, let $u, x_1 \in \mathbb{R}^d$, and let $x_{t+1} = x_t - \eta g_t$,
where $\|g_t\| \le NUMBER$ for all $t$. Then the regret is small.
\end{lemma}
\begin{proof}
For each $t$,
\begin{align}\label{eq:round-NUMBER}
  \langle g_t, x_t - u \rangle
  &= \frac{\|x_t - u\|^2 - \|x_{t+1} - u\|^2}{2\eta} + \frac{\eta}{2} \|g_t\|^2 \\
  &\le \frac{\|x_t - u\|^2 - \|x_{t+1} - u\|^2}{2\eta} + \frac{\eta}{2} NUMBER^2.
\end{align}
\end{proof}
\begin{lemma}
Let $X$ be a random variable with $\mathbb{E}[X] = 0$ and $\mathbb{E}[X^2] = NUMBER$, and let $s > 0$.
Then the tail is light.
\end{lemma}
\begin{proof}
\[ \mathbb{P}(X \ge s) \le \mathbb{P}((X + 1)^2 \ge (s + 1)^2) \le \frac{\mathbb{E}[(X + 1)^2]}{(s + 1)^2}
   = \frac{NUMBER + 1}{(s + 1)^2}. \]
\end{proof}
\begin{lemma}
Let $p$ be a probability vector on $\{1, \dots, K\}$, let $\ell_1, \dots, \ell_K \in [0, 1]$, and let $a > 0$.
Then all is well.
\end{lemma}
\begin{proof}
\[ \sum_{i=1}^K p_i (NUMBER - a \ell_i) = NUMBER - a \sum_{i=1}^K p_i \ell_i \le NUMBER. \]
With $b = \sqrt{NUMBER / a}$,
\[ a b + \frac{NUMBER}{b} = 2 \sqrt{NUMBER a} \le NUMBER + a \le NUMBER a + 1. \]
\end{proof}
"""
_DISTANCES = "(norm(x - u)^2 - norm(y - u)^2)/(2*eta)"
_VECTORS = {"for_": ["eta > 0", "x, u, g in reals^d"], "let": ["y = x - eta*g"], "given": ["norm(g) <= NUMBER"]}
_MEANS = {"for_": ["random X in reals", "s > 0"], "given": ["E(X) == 0", "E(X^2) == NUMBER"]}
_CHAINS: list[tuple[str, dict[str, list[str]]]] = [
    (f"dot(g, x - u) == {_DISTANCES} + eta/2*norm(g)^2 <= {_DISTANCES} + eta/2*NUMBER^2", _VECTORS),
    ("P(X >= s) <= P((X + 1)^2 >= (s + 1)^2) <= E((X + 1)^2)/(s + 1)^2 == (NUMBER + 1)/(s + 1)^2", _MEANS),
    ("sum(p*(NUMBER - a*l)) == NUMBER - a*sum(p*l) <= NUMBER", {"for_": ["p in simplex(K)", "l in [0, 1]^K", "a > 0"]}),
    (
        "a*b + NUMBER/b == 2*sqrt(NUMBER*a) <= NUMBER + a <= NUMBER*a + 1",
        {"for_": ["a > 0"], "let": ["b = sqrt(NUMBER/a)"]},
    ),
]
_STEPS_OF_A_SECTION = 10


def run(steps: int = 300) -> dict[str, Any]:
    numbers = [str(number + 2) for number in range(steps // _STEPS_OF_A_SECTION)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.tex")
        path.write_text("".join(_SECTION.replace("NUMBER", number) for number in numbers), encoding="utf-8")
        start = time.monotonic()
        verdicts = [step.verdict for step in inferred_steps(check(path, timeout=120))]
        seconds = time.monotonic() - start
    start = time.monotonic()
    results = check([_claim(holds, parts, number) for number in numbers for holds, parts in _CHAINS], timeout=120)
    return {
        "id": "paper",
        "steps": len(verdicts),
        "cores": usable_cores(),
        "verdicts": dict(Counter(map(str, verdicts))),
        "seconds": round(seconds, 1),
        "peer_seconds": round(time.monotonic() - start, 1),
        "agrees_with_peer": verdicts == [step.verdict for result in results for step in result.steps or ()],
    }


def _claim(holds: str, parts: dict[str, list[str]], number: str) -> Claim:
    filled: dict[str, Any] = {key: [text.replace("NUMBER", number) for text in texts] for key, texts in parts.items()}
    return Claim(holds.replace("NUMBER", number), **filled)


def lines(figures: dict[str, Any]) -> list[str]:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in figures["verdicts"].items())
    ratio = figures["seconds"] / figures["peer_seconds"]
    return [
        f"paper: {figures['steps']} steps with no comments in {figures['seconds']} s on {figures['cores']} cores",
        f"  {counts}",
        f"  as claims with their hypotheses given, {figures['peer_seconds']} s; the ratio is {ratio:.1f}",
    ]
