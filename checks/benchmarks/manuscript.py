"""Reading a long manuscript, against pylatexenc's parse of the same text."""

import tempfile
import time
from pathlib import Path
from typing import Any

from lemmata.theorems.claim_files import read_file
from lemmata.theorems.derivation import Derivation, skipped_displays

_PREAMBLE = r"""\documentclass{article}
\newcommand{\eps}{\varepsilon}
\newcommand{\paren}[1]{\left(#1\right)}
\begin{document}
"""
# Twenty lines with two displays, one of them marked. NUMBER keeps any two from being alike.
_PASSAGE = r"""\begin{proof}
Fix $\eps \in (0, 1)$ and let $X_1, \dots, X_n$ be independent draws. % as in Section 2
A point is missed with probability $(1-p)^n$, which \cite{folklore} bounds as follows.
% lemmata: for p in (0, 1); for n in [NUMBER, inf); given n*p >= 1/NUMBER
\begin{align}\label{eq:miss-NUMBER}
  \paren{1-p}^n &\le e^{-np} && \text{by convexity} \\
                &\le \frac{NUMBER}{NUMBER+np}.
\end{align}
Taking expectations, and using the \emph{union bound} over the $K$ cells, we find that
\[
  \mathbb{E}\paren{\sum_{i=1}^K Z_i} \le K \eps + O(1/n),
\]
where $Z_i$ is the mass of cell $i$ if it is missed, and zero otherwise.
The first term does not depend on $n$, and the second is at most $\eps$ once
$n \ge 1/\eps$; see \eqref{eq:miss-NUMBER}. The constants have not been
optimised, and a sharper argument is given in Appendix~\ref{app:sharp}.
This is what was claimed.
\end{proof}

%
"""


def run(lines: int = 10_000) -> dict[str, Any]:
    from pylatexenc.latexwalker import LatexWalker

    passages = lines // _PASSAGE.count("\n")
    _read(1)  # Imports, and building the grammar, are not part of the rate.
    (seconds, counts), (longer_seconds, longer) = _read(passages), _read(10 * passages)
    start = time.process_time()
    LatexWalker(_text(passages)).get_latex_nodes()
    peer_seconds = time.process_time() - start
    return {
        "id": "manuscript",
        "lines": lines,
        "seconds": round(seconds, 3),
        "seconds_for_ten_times_the_lines": round(longer_seconds, 3),
        "peer_seconds": round(peer_seconds, 3),
        # The peer gives no formulas to compare, so the count of what was written stands in for it.
        "agrees_with_peer": (counts, longer) == ((passages, passages), (10 * passages, 10 * passages)),
    }


def lines(figures: dict[str, Any]) -> list[str]:
    return [
        f"manuscript: {figures['lines']:,} lines, one in twenty a marked chain, read in {figures['seconds']:.2f} s",
        f"  ten times as many in {figures['seconds_for_ten_times_the_lines']:.2f} s",
        f"  pylatexenc parses the shorter one in {figures['peer_seconds']:.2f} s, and reads no formula",
    ]


def _text(passages: int) -> str:
    return _PREAMBLE + "".join(_PASSAGE.replace("NUMBER", str(k + 1)) for k in range(passages)) + "\\end{document}\n"


def _read(passages: int) -> tuple[float, tuple[int, int | None]]:
    """The seconds from a file to its Claims, and the numbers of claims and of skipped displays."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "paper.tex")
        path.write_text(_text(passages), encoding="utf-8")
        start = time.process_time()
        entries = read_file(path)
        claims = [claim for entry in entries if isinstance(entry, Derivation) for claim in entry.claims()]
        return time.process_time() - start, (len(claims), skipped_displays(entries))
