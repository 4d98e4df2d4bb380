"""What the writer of a formula that cannot be read most likely meant. Each hint is a clause of an error message."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher, get_close_matches

# A pattern counts if a match of it covers the place where reading stopped.
_SYNTAX = (
    (r"[\\$\x08]", "; this looks like LaTeX, which is read from .tex and .md files and by 'lemmata prove'"),
    (r"=[<>]", "; write <= or >=, and put what an implication assumes in given"),
    (r"[-=]>|[⇒⟹→]", "; put what an implication assumes in given"),
    (r"<>", "; write !="),
    (r"\.\.\.", "; a range of integers has two dots, as in 1..K"),
    (r"<<|>>|[≪≫≈∼~≲≳≃≅]", "; a claim is exact, so state the constant or the error"),
    (r"[0-9],[0-9]", "; a number has a decimal point, and no separator of thousands"),
    (r"[0-9]['_\s][0-9]{3}", "; a number has no separator of thousands"),
    (r"!", "; write factorial(n), or not"),
    (r"%", "; write a percentage as a fraction"),
    (r"[∑∏]", "; write sum(x[i] for i in 1..K), or prod(…)"),
    (r"∫", "; write integral(f, t, low, high)"),
    (r"∇", "; write grad(f, x)"),
    (r"[‖∥]", "; write a norm as norm(x), and a divergence as kl(p, q)"),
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
# What other languages call a name of ours, apart from the aliases in the functions' records.
_ELSEWHERE = {
    **dict.fromkeys(("oo", "infty", "infinity"), "inf"),
    **dict.fromkeys(("piecewise", "where", "if"), "cases"),
    **dict.fromkeys(("avg", "average"), "mean"),
    **dict.fromkeys(("length", "size", "dim"), "len"),
    **dict.fromkeys(("lse", "logaddexp"), "logsumexp"),
    "product": "prod",
    "maximum": "max",
    "minimum": "min",
    "sup": "supremum",
    "pr": "prob",
    **dict.fromkeys(("int", "integrate", "quad"), "integral"),
    **dict.fromkeys(("diff", "deriv"), "derivative"),
    **dict.fromkeys(("gradient", "nabla"), "grad"),
    "lim": "limit",
    "tr": "trace",
    "inner": "dot",
    "eye": "identity",
}
# Functions that the language does without.
_WRITTEN_AS = {
    "relu": "max(x, 0)",
    "logit": "log(p/(1 - p))",
    "pow": "x^y",
    "square": "x^2",
    "cbrt": "x^(1/3)",
    "exp2": "2^x",
    "round": "floor(x + 1/2)",
    "cot": "cos(x)/sin(x)",
    "coth": "1/tanh(x)",
    "sec": "1/cos(x)",
    "sech": "1/cosh(x)",
    "sinc": "sin(x)/x",
    "erfcinv": "-ndtri(y/2)/sqrt(2)",
    "erfcx": "exp(x^2)*erfc(x)",
}


def for_syntax(text: str, position: int, start: str) -> str:
    """`start` is the grammar's name for what was being read."""
    if start == "declaration" and re.search(r"\bin\s+(?:N|ℕ|naturals)\s*$", text):
        return "; the natural numbers may start at 0 or at 1, so write 'n >= 1 integer' or 'n >= 0 integer'"
    if start == "declaration" and re.search("~|:(?!=)", text):
        return "; a named law reads like 'random X ~ Normal(0, s)', and a function like 'f: reals^d -> [0, inf)'"
    if start == "declaration" and re.search(r"\bin\s*\{", text):
        return "; write {0, 1} as 0..1. For other sets, give an interval and a condition, such as [-1, 1] and x^2 == 1"
    low = max(0, position - 12)
    for pattern, hint in (*_SYNTAX, *_IN_FORMULA * (start == "formula")):
        if any(m.start() <= position - low < m.end() for m in re.finditer(pattern, text[low : position + 12])):
            return hint
    if position < len(text) and not text[position].isascii():
        return f" (U+{ord(text[position]):04X} {unicodedata.name(text[position], '')}".rstrip() + ")"
    return _EXAMPLES[start]


def for_name(name: str, declared: Collection[str], known: Mapping[str, str], is_call: bool) -> str:
    """For a name that means nothing. `known` maps each word that could stand there to our name for it."""
    if unicodedata.decomposition(name[0]).startswith("<fraction>"):
        return f"; write {name[0]} as ({unicodedata.normalize('NFKC', name[0]).replace('⁄', '/')})"
    if any(unicodedata.decomposition(letter).startswith("<super>") for letter in name):
        return "; write a power with ^"
    last = _folded(name.rpartition(".")[2])
    for wanted in (_folded(name), _folded(name).replace(".", ""), _ELSEWHERE.get(last, last)):
        if alike := next((word for word in known if _folded(word) == wanted), None):
            return f"; did you mean '{known[alike]}'?"
    if is_call and last in _WRITTEN_AS:
        return f"; write it as {_WRITTEN_AS[last]}"
    for cut in range(1, min(len(name), 20)):
        if name[:cut] in (*declared, "pi", "π") and known.get(name[cut:]) == name[cut:]:
            return f"; if a product is meant, write {name[:cut]}*{name[cut:]}"
    array, _, index = name.partition("_")
    if index and array in declared:
        return f"; an entry of an array is written {array}[{index}]"
    # A word without its prefix, such as g for pacman.g, or one slip of the keys away.
    close = [word for word in known if word.partition(".")[2] == name] or [w for w in known if _is_slip(name, w)]
    return f"; did you mean '{known[get_close_matches(name, close, cutoff=0)[0]]}'?" if close else ""


def _is_slip(typed: str, word: str) -> bool:
    """Two letters swapped, or one in five added, dropped or changed."""
    if min(len(typed), len(word)) < 2 or abs(len(typed) - len(word)) > 2 + len(word) // 3:
        return False
    if sorted(typed) == sorted(word) and sum(a != b for a, b in zip(typed, word)) == 2:
        return True
    edits = sum(
        max(b - a, d - c) for tag, a, b, c, d in SequenceMatcher(None, typed, word).get_opcodes() if tag != "equal"
    )
    return edits <= (max(len(typed), len(word)) + 2) // 5


def _folded(name: str) -> str:
    """The same for δ and delta, for ϵ and varepsilon, and for x₁ and x_1."""
    letters = []
    for letter in unicodedata.normalize("NFKC", name).lower().replace("_", ""):
        title = unicodedata.name(letter, "").lower()
        letters.append(title.split()[-1].replace("lamda", "lambda") if title.startswith("greek") else letter)
    return re.sub(r"^(?:var)?eps(?:ilon)?$", "epsilon", "".join(letters))
