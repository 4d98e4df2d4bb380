"""A manuscript's text as sections, theorems and proofs, which hold sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lemmata.theorems.unmarked.prose.transcript import HEADING, PLACEHOLDER, Math, Transcript

# By the start of an environment's name, or of the name that it prints.
_KINDS = {
    "proof": "proof pf solution",
    "theorem": "theorem thm theo lem prop cor claim fact observation obs conjecture restatable",
    "assumption": "assum asm ass condition cond hypothesis hyp",
    "definition": "def dfn notation setting convention",
    "algorithm": "algorithm",
    "aside": "rem rmk ex problem question note figure table tabular tikz abstract thebib wrapfig minipage",
}
_LEVELS = {"part": 0, "chapter": 0, "lecture": 0, "section": 1, "subsection": 2, "subsubsection": 3}
_TITLED = "theorem|lemma|proposition|corollary|claim|fact|assumption|definition|proof|example|remark|exercise"
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_OPTION = r"\[((?:[^\[\]]|\[[^\[\]]*\]){0,300})\]"
_STRUCTURE = re.compile(
    rf"\\begin\{{(?P<begin>[^{{}}]*)\}}(?:[ \t]*\n?[ \t]*(?P<option>{_OPTION}))?|\\end\{{(?P<end>[^{{}}]*)\}}"
    rf"|\\(?P<level>{'|'.join(_LEVELS)})\*?\s*(?:{_OPTION})?\s*(?P<title>{_GROUP})"
    rf"|{HEADING}(?P<depth>\d)(?P<line>[^\n]*)|(?P<item>\\item\b(?:\s*{_OPTION})?|\n[ \t]*(?:[-*+]|\d+\.)[ \t])"
    r"|(?P<blank>\n[ \t>]*\n(?=[ \t>]*\S)|\\par\b)|(?P<qed>\\qed\b)"
    r"|\\(?P<keyword>(?i:state|require|ensure|return|kwin|kwout|for|forall|foreach|while|[elu]?if|endif)\b|[;\\])"
)
_MARKUP = r"(?:[\s>*_{]|\\(?:noindent|textbf|textit|emph|textsc|paragraph|bf|it|em|medskip|smallskip|underline)\b)*"
# As in **Theorem 2 (Hedge).** or \textit{Proof of Lemma 1:}
_RUN_IN_TITLE = re.compile(
    rf"{_MARKUP}(?P<title>(?P<word>{_TITLED})(?: sketch)?(?:[ ~]of[ ~]\w+)?"
    rf"(?:[ ~](?P<number>[A-Z]?\.?\d+(?:\.\d+)*|\\ref{_GROUP}))?)"
    r"[*_}\s]*(?:\([^()]{0,80}\))?(?:[*_}]*[.:][*_}]*|\*\*|\}|\s*$)",
    re.IGNORECASE,
)
_LISTS = ("itemize", "enumerate", "description", "compactitem", "compactenum", "inparaenum")
_GOES_ON = re.compile(rf"[\s>*_]*({PLACEHOLDER}|[a-z]|(Then|Suppose|Assume|Moreover|Further|If|Let|For)\b)")
_ABBREVIATIONS = {
    r"\bi\.?\s?i\.?\s?d\b\.?|independent(ly)?,? (and )?identically distributed": "iid",
    r"\br\.v\.?(s|'s)?(?!\w)": "random variable",
    r"\bs\.t\.": "such that",
    r"\ba\.s\.": "almost surely",
    r"\bw\.?l\.?o\.?g\b\.?": "without loss of generality",
    r"\bw\.p\.": "with probability",
    r"\bw\.r\.t\.": "wrt",
    r"\b(i\.e|e\.g)\.": lambda short: short[1].replace(".", ""),
    r"\b(eqn?s?|thm|lem|prop|cor|def|sec|fig|cf|resp|al|vs|ineq|alg)\.": r"\1",
}
_REFERENCE = rf"\\(?:[a-zA-Z]*ref|Cref|cref)\*?\s*{_GROUP}"
_TOKEN = re.compile(
    rf"{PLACEHOLDER}|(?P<reference>{_REFERENCE})|(?P<cite>\\[a-z]*cite[a-z]*\*?(?:{_OPTION})*{_GROUP})"
    rf"|\\[a-z]*label\s*\{{(?P<label>[^{{}}]*)\}}"
    rf"|\\(?:footnote|caption|index|todo|color|[hv]space\*?|marginpar)(?:{_OPTION})?{_GROUP}"
    r"|(?P<numbered>\b(?:Theorem|Lemma|Proposition|Corollary|Claim|Assumption)[ ~][A-Z]?\.?\d+(?:\.\d+)*"
    r"|\(\d+(?:\.\d+)?\))"
    r"|\\[a-zA-Z]+|\\.|(?P<word>[^\W_]+(?:\.\d+)?|[.,;:?!]|-+)"
)


@dataclass(frozen=True)
class Reference:
    """To a label of the manuscript, or with no label to the literature."""

    label: str | None


Token = str | Math | Reference


@dataclass
class Sentence:
    """Its words are in lower case."""

    tokens: list[Token]

    @property
    def formulas(self) -> list[Math]:
        return [token for token in self.tokens if isinstance(token, Math)]

    @property
    def references(self) -> list[Reference]:
        return [token for token in self.tokens if isinstance(token, Reference)]

    @property
    def words(self) -> str:
        """With @ for each formula, and § for each reference."""
        return " ".join(t if isinstance(t, str) else "@" if isinstance(t, Math) else "§" for t in self.tokens)

    def starts_with(self, patterns: Iterable[str]) -> bool:
        return bool(re.match(rf"({'|'.join(patterns)})\b", self.words))


@dataclass(frozen=True)
class Break:
    is_item: bool = False
    ends_a_list: bool = False


@dataclass(eq=False)
class Block:
    """`kind` is "section", or one of `_KINDS`. An `environment` of "" has no marked end."""

    kind: str
    title: str = ""
    environment: str = ""
    level: int = 0
    labels: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    parts: list[Sentence | Break | Block] = field(default_factory=list)

    def sentences(self) -> Iterator[Sentence]:
        for part in self.parts:
            if isinstance(part, Block):
                yield from part.sentences()
            elif isinstance(part, Sentence):
                yield part

    def blocks(self) -> Iterator[Block]:
        for part in self.parts:
            if isinstance(part, Block):
                yield part
                yield from part.blocks()


def outline(transcript: Transcript) -> Block:
    builder, place, text = _Builder(transcript), 0, transcript.body
    for match in _STRUCTURE.finditer(text):
        if match["keyword"] and not builder.is_in_an_algorithm:
            continue
        builder.add_text(text[place : match.start()])
        builder.add_structure(match)
        place = match.end()
    builder.add_text(text[place:])
    return builder.open[0]


def _kind_of(name: str) -> str | None:
    name = name.lower().removeprefix("my").removeprefix("inner").removeprefix("rep")
    if "proof" in name:
        return "proof"
    return next((kind for kind, starts in _KINDS.items() if name.startswith(tuple(starts.split()))), None)


def _labels_in(text: str) -> list[str]:
    cited = [label.strip() for match in re.finditer(_REFERENCE, text) for label in match[1].split(",")]
    return cited + [
        re.sub("[ ~]", " ", match["numbered"]).lower() for match in _TOKEN.finditer(text) if match["numbered"]
    ]


class _Builder:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.open = transcript, [Block("section", level=-1)]
        self.printed_names = dict[str, str](
            re.findall(r"\\newtheorem\*?\{([^{}]*)\}(?:\[[^\]]*\])?\{([^{}]*)\}", transcript.text)
        )
        self.starts_a_paragraph = True
        self.sentence: Sentence | None = None
        # The command that restates a theorem, and the theorem.
        self.restated: dict[str, Block] = {}
        self.last_restated: Block | None = None

    @property
    def is_in_an_algorithm(self) -> bool:
        return any(block.kind == "algorithm" for block in self.open)

    def add_structure(self, match: re.Match[str]) -> None:
        if match["begin"]:
            self._begin(match["begin"], (match["option"] or "  ")[1:-1], match)
        elif match["keyword"]:
            self._keyword(match["keyword"].lower())
        elif match["end"] in _LISTS:
            self.sentence = None
            self.open[-1].parts.append(Break(ends_a_list=True))
        elif match["end"] and any(block.environment == match["end"] for block in self.open):
            while self._close().environment != match["end"]:
                pass
        elif match["level"] or match["depth"]:
            level = _LEVELS[match["level"]] if match["level"] else int(match["depth"])
            self._heading(level, match["title"][1:-1] if match["level"] else match["line"])
        elif match["qed"] and self.open[-1].kind == "proof" and not self.open[-1].environment:
            self._close()
        elif match["item"] or match["blank"]:
            self._break(bool(match["item"]), match)

    def _keyword(self, keyword: str) -> None:
        """Each line of an algorithm is a sentence, and what it does only under an "if" is an aside."""
        self.sentence = None
        if keyword == "endif":
            if self.open[-1].environment == "if":
                self._close()
        elif keyword.endswith("if"):
            self._enter(Block("aside", environment="if"))

    def _break(self, is_item: bool, match: re.Match[str]) -> None:
        goes_on = _GOES_ON.match(match.string, match.end())
        if self.sentence and not is_item and goes_on and not goes_on[1][0].isupper():
            return  # People leave blank lines round a display.
        block = self.open[-1]
        is_unmarked = block.kind not in ("section", "proof") and not block.environment
        if is_unmarked and not (is_item or goes_on) and any(block.sentences()):
            self._close()
        self.sentence, self.starts_a_paragraph = None, True
        self.open[-1].parts.append(Break(is_item))

    def _begin(self, environment: str, option: str, match: re.Match[str]) -> None:
        name = self.printed_names.get(environment, environment).rstrip("*")
        kind = _kind_of(re.sub(r"\\\w+|\W", "", name)) or _kind_of(environment)
        if kind is None or kind == self.open[-1].kind == "algorithm":
            return
        block = Block(kind, name.capitalize(), environment, references=_labels_in(option))
        if restating := re.compile(r"\s*\{(\w+)\}\s*\{(\w+)\}").match(match.string, match.end()):
            block.title = str(self.printed_names.get(restating[1], restating[1])).capitalize()
            self.restated[restating[2]] = block
        if option.strip() and kind != "aside":
            plain = self.transcript.plain(option)
            block.title = plain if plain.lower().startswith("proof") else f"{block.title} ({plain})"
        self._enter(block)

    def _heading(self, level: int, title: str) -> None:
        if any(block.environment for block in self.open):
            self.sentence = None
            self.open[-1].parts.append(Break(is_item=True))
            return
        run_in = _RUN_IN_TITLE.match(title)
        if run_in and run_in["word"].lower() != "proof":
            self._run_in(run_in)
            return
        while self.open[-1].kind != "section" or self.open[-1].level >= level:
            self._close()
        self._enter(Block("section", self.transcript.plain(title), level=level))
        if run_in or (re.match(r"\W*(\w+ )?proof", title, re.IGNORECASE) and _labels_in(title)):
            self._enter(Block("proof", references=_labels_in(title)))

    def _run_in(self, title: re.Match[str]) -> None:
        kind = _kind_of(title["word"]) or "aside"
        while self.open[-1].kind != "section" and not self.open[-1].environment:
            self._close()
        if self.open[-1].kind == kind == "proof":
            return
        names = [re.sub("[ ~]", " ", title["title"]).lower()]
        references = _labels_in(title["title"]) if kind == "proof" else []
        self._enter(Block(kind, self.transcript.plain(title["title"]), labels=names, references=references))

    def _enter(self, block: Block) -> None:
        if block.kind == "proof" and self.last_restated and not block.references:
            block.references = self.last_restated.labels[:1]
        if block.kind in ("proof", "theorem"):
            self.last_restated = None
        self.open[-1].parts.append(block)
        self.open.append(block)
        self.sentence, self.starts_a_paragraph = None, block.kind == "section"

    def _close(self) -> Block:
        self.sentence, self.starts_a_paragraph = None, True
        return self.open.pop()

    def add_text(self, text: str) -> None:
        if self.starts_a_paragraph and (title := _RUN_IN_TITLE.match(text)):
            self._run_in(title)
            text = text[title.end() :]
        for command in re.findall(r"\\(\w+)\*", text):
            self.last_restated = self.restated.get(command, self.last_restated)
        for short, full in _ABBREVIATIONS.items():
            text = re.sub(short, full, text, flags=re.IGNORECASE)  # type: ignore[call-overload]
        for match in _TOKEN.finditer(text):
            self._add_token(match)

    def _add_token(self, match: re.Match[str]) -> None:
        word = match["word"]
        if match["label"]:
            self.open[-1].labels.append(match["label"].strip())
        elif match["formula"]:
            formula = self.transcript.formulas[int(match["formula"])]
            self._append(formula)
            if formula.ends_a_sentence:
                self.sentence = None
        elif match["reference"] or match["numbered"]:
            for label in _labels_in(match[0]):
                self._append(Reference(label))
        elif match["cite"]:
            self._append(Reference(None))
        elif word in (".", "?", "!", ";"):
            self.sentence = None
        elif word:
            last = self.sentence.tokens[-1] if self.sentence else None
            follows_a_display = isinstance(last, Math) and last.is_display
            starts_another_case = word in ("otherwise", "else") and (follows_a_display or last in (",", "and", "while"))
            if starts_another_case or (word[0].isupper() and follows_a_display):
                self.sentence = None
            self._append("-" if word[0] == "-" else word.lower())

    def _append(self, token: Token) -> None:
        if self.sentence is None:
            self.sentence = Sentence([])
            self.open[-1].parts.append(self.sentence)
        self.sentence.tokens.append(token)
        self.starts_a_paragraph = False
