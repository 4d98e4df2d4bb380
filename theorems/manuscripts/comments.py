"""The clauses of a lemmata comment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, located, shorten, suggestion
from lemmata.numerics.formulas.declarations import Clause, Definition, Function, Variable
from lemmata.numerics.formulas.parse import parse_declarations, parse_definition, parse_formula, split_outside_brackets
from lemmata.numerics.formulas.tree import Call, Name, Node, Number, number, walk
from lemmata.theorems.claim import ALL_PROBLEMS, MOST_EFFORT
from lemmata.theorems.manuscripts.brackets import in_bars
from lemmata.theorems.manuscripts.conditions import require_declared, with_conditions
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.expressions import Parser
from lemmata.theorems.manuscripts.items import Item, nest, signs_of, split, texts, written
from lemmata.theorems.manuscripts.macros import DEFINERS, Macros, Source, expand, read_definition
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.sets import read_set
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.symbols import LETTERS
from lemmata.theorems.manuscripts.terms import make_term
from lemmata.theorems.manuscripts.tokens import Unclear, tokenise
from lemmata.theorems.verdicts import Verdict

LISTS = ("for", "given", "let", "term")
OF_DISPLAY = ("expect", "assume", "name", "note", "effort", "inline")
KEYWORDS = (*LISTS, "log", "over", *OF_DISPLAY)
_KEYWORD = re.compile(rf"({'|'.join(KEYWORDS)}|where)(?![\w(\[])\s*[:=]?\s*(.*)", re.DOTALL | re.IGNORECASE)
_CLAUSE_END = rf";|\n(?=\s*(?:{'|'.join(KEYWORDS)})\s)"
_GREEK_WORD = re.compile(rf"(?<![\\a-zA-Z{{])(?:{'|'.join(command[1:] for command in LETTERS)})(?![a-zA-Z])")
_ARROW = re.compile(r"->|→|\\to\b|\\rightarrow\b")
_RANDOM = re.compile(r"\s*random\s+(?!in\b)")
_HEAD = re.compile(
    r"lemmata(?:\s*(?P<kind>[a-z ]{0,20}?)\s*:|\s*$|\s+(?P<bare>context\s+)?(?=(?:for|given|let)\s.*(?:[<>=~]| in )))",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Comment:
    """`kind` is "" for one that marks a display, or "context"."""

    kind: str
    text: str
    line: int


def as_comment(text: str, line: int) -> Comment | None:
    """The comment, if it is addressed to lemmata."""
    head = _HEAD.match(text := text.strip())
    return head and Comment((head["kind"] or head["bare"] or "").lower().strip(), text[head.end() :].strip(), line)


def is_latex(text: str) -> bool:
    """Whether a formula is LaTeX. The claim language has no backslash, brace or dollar sign."""
    return any(character in text for character in "\\{}$")


@dataclass
class Clauses:
    """Each clause is a keyword, the rest of its text, and its line."""

    entries: list[tuple[str, str, int]] = field(default_factory=list)

    def of(self, keyword: str) -> list[tuple[str, int]]:
        return [(text, line) for key, text, line in self.entries if key == keyword]

    def one(self, keyword: str) -> str | None:
        clauses = self.of(keyword)
        if len(clauses) > 1:
            raise Unclear(f"the comment has '{keyword}' twice", clauses[1][1])
        return clauses[0][0] if clauses else None

    @property
    def expect(self) -> str | None:
        verdict = self.one("expect")
        if verdict is not None and (verdict := verdict.strip("\"'").lower()) not in list(Verdict):
            hint = suggestion(verdict, list(Verdict))
            raise Unclear(f"expect takes a verdict, not '{shorten(verdict)}'{hint}", self.of("expect")[0][1])
        return verdict

    @property
    def effort(self) -> float:
        text = self.one("effort") or "1"
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", text) or not 0 < float(text) <= MOST_EFFORT:
            raise Unclear(f"effort must be a positive number, at most {MOST_EFFORT}", self.of("effort")[0][1])
        return float(text)


def clauses_of(comments: Sequence[Comment], macros: Macros) -> Clauses:
    """A clause with no keyword continues a list. A macro that a clause defines is added to `macros`."""
    clauses = Clauses()
    for comment in comments:
        if len(comment.text) > limits.FORMULA_CHARACTERS:
            raise Unclear(
                f"the comment is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters", comment.line
            )
        for text in filter(None, map(str.strip, split_outside_brackets(comment.text, _CLAUSE_END)[::2])):
            definer, match = re.match(r"\\[a-zA-Z]+", text), _KEYWORD.match(text)
            last = clauses.entries[-1][0] if clauses.entries else None
            if definer and definer[0] in DEFINERS:
                macros.update(read_definition(definer[0], Source(text, definer.end()), macros))
            elif match:
                rest = match[2].removesuffix(".") if match[1] != "note" else match[2]
                clauses.entries.append((match[1].lower().replace("where", "let"), rest, comment.line))
            elif last in LISTS and not re.match(r"(?!random\s)[a-z]{2,}\s+(?!in\b)[\w\\]", text):
                clauses.entries.append((last, text, comment.line))
            else:
                hint = suggestion(text.split()[0], KEYWORDS) or f"; a clause starts with one of {', '.join(KEYWORDS)}"
                raise Unclear(f"the comment has the unknown clause '{shorten(text, 40)}'{hint}", comment.line)
    return clauses


def declare(setting: Setting, clauses: Clauses, macros: Macros, reading: Reading) -> Setting:
    """Clauses in LaTeX come last, as reading them needs the names that the others declare."""
    entries = [entry for entry in clauses.entries if entry[0] not in OF_DISPLAY]
    order = {"log": 0, "over": 0, "term": 2, "for": 3, "let": 4, "given": 5}

    def rank(entry: tuple[str, str, int]) -> float:
        keyword, text, _ = entry
        if keyword == "for" and _ARROW.search(text) and not is_latex(text):
            return 0.5  # A definition of the function then keeps this domain.
        return order[keyword] if is_latex(text) or keyword in ("log", "over") else 1

    entries.sort(key=rank)
    seen: set[object] = set()
    for keyword, text, line in entries:
        try:
            with located(keyword):
                setting = _with_clause(setting, keyword, text, _Latex(macros, reading, line), seen)
        except InputError as error:
            raise Unclear(str(error), line) from None
    return setting


@dataclass(frozen=True)
class _Latex:
    macros: Macros
    reading: Reading
    line: int

    def items(self, text: str) -> list[Item]:
        text = re.sub(r"(?<![\\\w{])in(?=[\s(\[\\])", r"\\in ", text.replace("$", " "))
        text = re.sub(r"(?<![\\\w{])inf\b", r"\\infty ", text)
        text = _GREEK_WORD.sub(r"\\\g<0>", text)
        return nest(expand(tokenise(text, self.line), self.macros))

    def name(self, text: str, setting: Setting) -> str:
        name = lone_name(Parser(self.items(text), replace(setting, ranges={}, lets={}), self.reading))
        if name is None:
            raise InputError(f"'{shorten(text)}' is not a name")
        return name


def _with_clause(setting: Setting, keyword: str, text: str, latex: _Latex, seen: set[object]) -> Setting:
    if keyword == "log":
        return replace(setting, log_base=_log_base(text))
    if keyword == "over":
        if text.strip("\"'").lower() != ALL_PROBLEMS:
            raise InputError(f"it must be 'over {ALL_PROBLEMS}'")
        return replace(setting, over_problems=True)
    if keyword == "term":
        meaning, equals, pattern = text.partition("=")
        if not equals or is_latex(meaning):
            raise InputError("a term reads like 'term N = \\mathbb{E}[N_i(T)]', with a plain name on the left")
        items = nest(expand(tokenise(pattern.replace("$", " "), latex.line), latex.macros))
        if paired := in_bars(items):
            items = [paired[0], *items[paired[1] :]]
        term = make_term(items, parse_formula(meaning))
        return replace(setting, terms=tuple(sorted([term, *setting.terms], key=lambda term: -len(term.pattern))))
    if keyword == "let":
        let = _latex_definition(setting, text, latex) if is_latex(text) else parse_definition(text)
        _once(seen, let.name if isinstance(let, Definition) else (let.name, let.fixed), f"{let.name} is declared twice")
        _refuse_plain_log(setting, text, let.body)
        return setting.with_let(let)
    if keyword == "for":
        return _with_ranges(setting, re.sub(r"^(all|any|every|each)\s+", "", text), latex, seen)
    if is_latex(text):
        return with_conditions(setting, latex.items(text), latex.reading)
    for part in split_outside_brackets(text, ",")[::2]:
        _refuse_plain_log(setting, part, condition := parse_formula(part))
        setting = setting.with_given(condition)
    return setting


def _with_ranges(setting: Setting, text: str, latex: _Latex, seen: set[object]) -> Setting:
    """Several may share a clause: 'p in (0, 1), n >= 1'."""
    pending = ""
    parts = split_outside_brackets(text, r",|\band\b")[::2] if not is_latex(text) else [text]
    for count, part in enumerate(parts, 1):
        pending = f"{pending}, {part.strip()}" if pending else part.strip()
        if is_latex(pending):
            random = _RANDOM.match(pending)
            typed = pending[random.end() :] if random else pending
            names, *rest = re.split(r"( in | ~ |:(?=.*->))", typed, maxsplit=1)
            if not rest or is_latex(rest[1]):
                return _with_latex_ranges(setting, typed, latex, is_random=bool(random))
            plain_names = [latex.name(name, setting) for name in split_outside_brackets(names, ",")[::2]]
            pending = f"{'random ' if random else ''}{', '.join(plain_names)}{''.join(rest)}"
        if count == len(parts) or _is_range(pending, text):
            variables = parse_declarations(pending)
            for variable in variables:
                key = (variable.name, "domain") if isinstance(variable, Function) else variable.name
                _once(seen, key, f"{variable.name} is given two ranges; put the second condition in given")
                _refuse_plain_log(setting, pending, *variable.formulas)
            setting, pending = setting.with_ranges(variables, pending), ""
    return setting


def _with_latex_ranges(setting: Setting, text: str, latex: _Latex, is_random: bool) -> Setting:
    items = latex.items(text)
    if "\\sim" in texts(items) or (is_random and not signs_of(items) and "~" in text):
        raise InputError("papers differ on the parameters of a law; write it as in 'random X ~ Normal(0, sigma)'")
    if _ARROW.search(text) and not is_random:
        return setting.with_ranges(_latex_functions(setting, items, latex))
    declared = with_conditions(setting, items, latex.reading, redeclare=True)
    if not is_random:
        return declared
    new = [name for name, range_ in declared.ranges.items() if range_ is not setting.ranges.get(name)]
    if not new or sum(bool(signs_of(piece)) for piece in split(items)) > 1:
        raise InputError("'random' takes one range, as in 'for random X, Y in [0, 1]'")
    return declared.with_ranges([replace(declared.variables[name], is_random=True) for name in new])


def _latex_functions(setting: Setting, items: list[Item], latex: _Latex) -> list[Function]:
    r"""f, g : \mathbb{R}^d \to [0, 1]."""
    symbols, *sets = split(items, (":", "\\to", "\\rightarrow"))
    parser = Parser(items, setting, replace(latex.reading, missing={}))
    boxes = [read_set(parser, part) for part in sets]
    ends = [(where, shape) for where, shape in boxes if where and not where.integer and len(shape) < 2]
    if len(ends) != 2 or len(boxes) != 2:
        raise InputError("a function takes and gives a real number or a vector, as in 'f: reals^d -> [0, 1]'")
    names = [latex.name(written(symbol), setting) for symbol in split(symbols)]
    return [Function(name, Variable(name, *ends[0]), Variable(name, *ends[1])) for name in names]


def _is_range(start: str, whole: str) -> bool:
    """Whether the start of a clause is a range, and the whole clause is not."""

    def parses(text: str) -> bool:
        try:
            return bool(parse_declarations(text))
        except InputError:
            return False

    return bool(re.search(r"[<>≤≥∈~→]|\bin\b", start)) and not parses(whole) and parses(start)


def _once(seen: set[object], key: object, message: str) -> None:
    if key in seen:
        raise InputError(message)
    seen.add(key)


def _latex_definition(setting: Setting, text: str, latex: _Latex) -> Definition | Clause:
    """The left side is as in a claim file, or a symbol with its parameters in round brackets."""
    left, *rest = split_outside_brackets(text, ":?=")
    if len(rest) != 2:
        raise InputError("a definition reads like 'c = 2', 'h(u) = u^2' or 'w[t+1] = 2*w[t]'")
    if is_latex(left):
        name, bracket, parameters = left.strip().partition("(")
        names = [latex.name(part, setting) for part in parameters.removesuffix(")").split(",")] if bracket else []
        left = latex.name(name, setting) + (f"({', '.join(names)})" if names else "")
    target = parse_definition(f"{left} = 0")
    if not is_latex(rest[1]) and ("*" in rest[1] or "[" in rest[1] or not is_latex(text[: -len(rest[1])])):
        return parse_definition(f"{left} = {rest[1]}")
    bound = dict.fromkeys(target.indices, 0) if isinstance(target, Clause) else dict.fromkeys(target.parameters or ())
    reading = replace(latex.reading, missing={})
    items = latex.items(rest[1])
    if len(split(items)) > 1:
        raise InputError("each definition needs a 'let' of its own")
    body = Parser([], setting.with_let(target), reading, bound).formula(items)
    require_declared(reading, latex.line)
    return replace(target, body=body)


def _log_base(text: str) -> Node | None:
    match = re.fullmatch(r"base\s*=?\s*(e|E|[0-9]+)", text.strip())
    base = parse_formula(match[1]) if match else number(0)
    if isinstance(base, Number) and base.value < 2:
        raise InputError("it reads like 'log base 2', 'log base 10' or 'log base e'")
    return Name("E") if isinstance(base, Name) else base


def _refuse_plain_log(setting: Setting, text: str, *formulas: Node) -> None:
    if setting.log_base in (None, Name("E")) or is_latex(text):
        return
    if any(isinstance(node, Call) and node.name == "log" for formula in formulas for node in walk(formula)):
        raise InputError("after 'log base', log(…) in a comment may be natural or have that base; write ln or log2")
