"""What the writer of a formula that cannot be read most likely meant. Each hint is a clause of an error message."""

import re
import unicodedata
from collections.abc import Collection

from lemmata.numerics.errors import suggestion

# A pattern counts if a match of it covers the place where reading stopped.
_SYNTAX = (
    (r"[\\$\x08]", "; this looks like LaTeX, which is read from .tex and .md files and by 'lemmata prove'"),
    (r"=[<>]", "; write <= or >=, and put what an implication assumes in given"),
    (r"[-=]>|[⇒⟹→]", "; put what an implication assumes in given"),
    (r"<>", "; write !="),
    (r"<<|>>|[≪≫≈∼~≲≳≃≅]", "; a claim is exact, so state the constant or the error"),
    (r"[0-9],[0-9]", "; a number has a decimal point, and no separator of thousands"),
    (r"[0-9]['_\s][0-9]{3}", "; a number has no separator of thousands"),
    (r"!", "; write factorial(n), or not"),
    (r"%", "; write a percentage as a fraction"),
    (r"[∑∏]", "; write sum(x[i] for i in 1..K), or prod(…)"),
    (r"[‖∥]", "; write a norm out, as in sqrt(sum(x^2)), and a divergence as kl(p, q)"),
    (r"[{}]", "; group with ( ), and write a subscript as x[i]"),
    (r"[\"'“”‘]", "; a formula has no quotes inside it"),
    (r"[\u0300-\u036f]", "; spell an accent out, as in p_hat"),
    (r"\b(?:log2?|ln|exp|sqrt|sin|cos|tan)\s+[0-9]", "; a function needs brackets, as in log(2)"),
    (r"[\w)\]]\s*[0-9.]", "; if a product is meant, write *"),
)
_IN_FORMULA = (
    (r"\b(?:for|in)\b", "; the range of a variable goes in for, or --for"),
    (r"\b(?:given|if)\b", "; a side condition goes in given, or --given"),
    (r"[,;]", "; join two conditions with 'and'"),
)
_EXAMPLES = {
    "formula": "",
    "declaration": "; a range reads like 'x in (0, 1]', 'x > 0', 'p, q in simplex' or 'l in [0, 1]^K'",
    "definition": "; a definition reads like 'c = 2', 'h(u) = u^2' or 'w[t+1] = 2*w[t]'",
}
_ELSEWHERE = {
    **dict.fromkeys(("oo", "infty", "infinity"), "inf"),
    **dict.fromkeys(("gammaln", "loggamma"), "lgamma"),
    **dict.fromkeys(("comb", "choose", "ncr"), "binomial"),
    "arctan": "atan",
    "ceiling": "ceil",
    "piecewise": "cases",
    "where": "cases",
    "sup": "supremum",
    "pr": "prob",
}


def for_syntax(text: str, position: int, start: str) -> str:
    """`start` is the grammar's name for what was being read."""
    if start == "declaration" and re.search(r"\bin\s+(?:N|ℕ|naturals)\s*$", text):
        return "; the natural numbers may start at 0 or at 1, so write 'n >= 1 integer' or 'n >= 0 integer'"
    low = max(0, position - 12)
    for pattern, hint in (*_SYNTAX, *_IN_FORMULA * (start == "formula")):
        if any(m.start() <= position - low < m.end() for m in re.finditer(pattern, text[low : position + 12])):
            return hint
    if position < len(text) and not text[position].isascii():
        return f" (U+{ord(text[position]):04X} {unicodedata.name(text[position], '')}".rstrip() + ")"
    return _EXAMPLES[start]


def for_name(name: str, declared: Collection[str], built_in: Collection[str]) -> str:
    """For a name that is neither."""
    known = [*sorted(declared), *sorted(built_in)]
    if unicodedata.decomposition(name[0]).startswith("<fraction>"):
        return f"; write {name[0]} as ({unicodedata.normalize('NFKC', name[0]).replace('⁄', '/')})"
    if any(unicodedata.decomposition(letter).startswith("<super>") for letter in name):
        return "; write a power with ^"
    last = _folded(name.rpartition(".")[2])
    for wanted in (_folded(name), _ELSEWHERE.get(last, last)):
        if alike := next((word for word in known if _folded(word) == wanted), None):
            return f"; did you mean '{alike}'?"
    for cut in range(1, min(len(name), 20)):
        if name[:cut] in (*declared, "pi", "π") and name[cut:] in known:
            return f"; if a product is meant, write {name[:cut]}*{name[cut:]}"
    array, _, index = name.partition("_")
    if index and array in declared:
        return f"; an entry of an array is written {array}[{index}]"
    return suggestion(name, known)


def _folded(name: str) -> str:
    """The same for δ and delta, for ϵ and varepsilon, and for x₁ and x_1."""
    letters = []
    for letter in unicodedata.normalize("NFKC", name).lower().replace("_", ""):
        title = unicodedata.name(letter, "").lower()
        letters.append(title.split()[-1].replace("lamda", "lambda") if title.startswith("greek") else letter)
    return re.sub(r"^(?:var)?eps(?:ilon)?$", "epsilon", "".join(letters))
