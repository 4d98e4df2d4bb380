"""TeX as Markdown engines need it written: which backslashes are Markdown's own, and which $$ are inline."""

import html
import re
from functools import lru_cache

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.symbols import LETTERS

_KNOWN = frozenset(
    (
        *(*commands.SYNONYMS, *commands.ALL_RELATIONS, *commands.OPERATORS, *commands.ARGUMENTS, *commands.SIZES),
        *(*commands.FUNCTIONS, *commands.BIG_OPERATORS, *commands.TEXT, *commands.UPRIGHT, *commands.SPACES, *LETTERS),
        *(*commands.DELIMITERS, *commands.ARROWS, "\\begin", "\\end", "\\forall", "\\infty"),
    )
)
_LIQUID = r"\{%-?\s*(?:end)?raw\s*-?%\}"
_ENTITY = re.compile(r"&(?:lt|gt|amp|le|ge|nbsp|vert|#[0-9]{2,5}|#x[0-9a-fA-F]{2,4});")
_DOUBLE_DOLLARS = re.compile(r"\$\$.*?\$\$", re.DOTALL)
_SINGLE_DOLLARS = re.compile(r"(?<![\\$])\$[^\s$](?:[^$\n]*[^\s$\\])?\$(?![\d$])")
_CODE = re.compile(r"```.*?```|`[^`\n]*`|<!--.*?-->|<script.*?</script>", re.DOTALL)
_NOT_WORDS = re.compile(rf"{_LIQUID}|<!--.*?-->|</?\w[^<>]*>|\{{[#:][^{{}}]*\}}|\(\w{{1,4}}\)|\$\$.*?\$\$")
_LONGEST_LINE = 5_000


def unescaped(latex: str, opener: str, is_in_table: bool) -> str:
    """What reaches MathJax. In a table, a bar is escaped so that it does not end the cell."""
    latex = re.sub(rf"{_LIQUID}|<br\s*/?>", " ", latex)
    if is_in_table:
        latex = re.sub(r"(?<!\\)\\\|", "|", latex)
    doubled = re.findall(r"(?<!\\)(?:\\\\\\\\)*\\(\\[a-zA-Z]+)", latex)
    has_doubled_opener = opener.startswith("\\\\")
    if _KNOWN.intersection(doubled) or (has_doubled_opener and any(len(word) > 2 for word in doubled)):
        if re.search(r"(?<!\\)(?:\\\\)*\\[a-zA-Z]", latex):
            latex = re.sub(r"\\\\\\\\|\\\\(?=[a-zA-Z{}|,;!])", _halved, latex)
        else:
            # Every command is doubled, so each backslash is Markdown's, except a pair that can only end a row.
            latex = re.sub(r"(?<!\\)\\\\(?=[ \t]*[\n&])", r"\\\\\\\\", latex)
            latex = re.sub(r"\\([\\`*_{}\[\]()#+\-.|<>=&^~])", r"\1", latex)
    elif has_doubled_opener or ("\\\\{" in latex and "\\\\}" in latex):
        latex = re.sub(r"\\\\(?=[{}|,;!])|\\\\\\\\", _halved, latex)
    latex = re.sub(r"(?<!\\)\\([_^*<])", r"\1", latex)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), latex)


def _halved(run: re.Match[str]) -> str:
    return run[0][: len(run[0]) // 2]


def is_inline(text: str, start: int, end: int) -> bool:
    """Whether a $$ formula is inline. Kramdown has no other inline math; elsewhere single dollars do that work."""
    if "\n" in text[start:end] or "\\begin" in text[start:end]:
        return False
    before = text[max(0, start - _LONGEST_LINE) : start].rpartition("\n")[2]
    after = text[end : end + _LONGEST_LINE].partition("\n")[0]
    if not (_has_words(before) or _has_words(after)) or _uses_single_dollars(before + " " + after):
        return False
    return _is_kramdown(text) or (text.startswith("---\n") and _has_words(after))


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", _NOT_WORDS.sub(" ", text)))


def _uses_single_dollars(text: str) -> bool:
    return bool(_SINGLE_DOLLARS.search(_DOUBLE_DOLLARS.sub(" ", _CODE.sub(" ", text))))


@lru_cache(maxsize=1)
def _is_kramdown(text: str) -> bool:
    """A page with no single dollars that has front matter, or a sentence that goes on after a $$ formula."""
    if _uses_single_dollars(text):
        return False
    lines = _CODE.sub(" ", text).splitlines()
    return text.startswith("---\n") or any(
        line.count("$$") > 1 and _has_words(line.split("$$", 2)[2]) for line in lines
    )
