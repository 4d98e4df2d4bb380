"""What the commands of LaTeX, amsmath and mathtools are to a reader of formulas."""

from lemmata.numerics.primitives.functions import FUNCTIONS as RECORDS
from lemmata.theorems.manuscripts.symbols import ACCENTS, FONTS, LETTERS


def _named(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


_SPELLINGS = {
    "\\le": "leq leqslant leqq",
    "\\ge": "geq geqslant geqq",
    "\\ne": "neq",
    "<": "lt",
    ">": "gt",
    "=": "coloneqq colonequals coloneq eqqcolon triangleq equiv",
    ":": "colon vcentcolon",
    "\\frac": "tfrac dfrac cfrac nicefrac sfrac",
    "\\binom": "tbinom dbinom",
    "\\dots": "ldots cdots dotsc dotsb dotsm hdots",
    "\\{": "lbrace",
    "\\}": "rbrace",
    "[": "lbrack",
    "]": "rbrack",
    "(": "lparen",
    ")": "rparen",
    "|": "vert",
    "\\|": "Vert parallel",
    "*": "ast star",
    "\\cdot": "cdotp centerdot",
    "\\top": "intercal",
    "\\preceq": "preccurlyeq",
    "\\succeq": "succcurlyeq",
    "\\wedge": "land",
    "\\vee": "lor",
    "\\hat": "widehat",
    "\\tilde": "widetilde",
    "\\bar": "overline",
    "\\mathbf": "bm boldsymbol pmb",
    "\\mathbb": "mathbbm mathds Bbb",
    "\\implies": "Rightarrow Longrightarrow",
    "\\iff": "Leftrightarrow Longleftrightarrow",
    "\\quad": "qquad hfill hfil",
    "\\;": "enspace enskip thickspace medspace : >",
    "\\,": "thinspace ! negthinspace negmedspace",
    "\\kern": "mkern hskip mskip",
    "\\\\": "cr newline",
}
SYNONYMS = {other: usual for usual, others in _SPELLINGS.items() for other in _named(others)} | {
    "~": "\\;",
    "\\ ": "\\;",
}

# Characters that are more than themselves.
SPECIAL = frozenset("{^_~=:")
ARGUMENTS = {"\\frac": 2, "\\binom": 2, **dict.fromkeys(("\\sqrt", "\\substack", "^", "_", *ACCENTS, *FONTS), 1)}
SIZES = frozenset(
    [f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")]
    + _named("left right middle mleft mright")
)
# What \left and \right make of a delimiter that has no side of its own.
SIDED = {
    "|": ("\\lvert", "\\rvert"),
    "\\|": ("\\lVert", "\\rVert"),
    "<": ("\\langle", "<"),
    ">": (">", "\\rangle"),
}
CLOSERS = {
    "(": (")", "]"),
    "[": ("]", ")"),
    "\\{": ("\\}",),
    **{f"\\l{name}": (f"\\r{name}",) for name in ("angle", "floor", "ceil", "vert", "Vert")},
}
DELIMITERS = frozenset({*SIDED, *CLOSERS, *[closer for closers in CLOSERS.values() for closer in closers]})
NARROW = ("\\,", "\\;")
SPACES = frozenset((*NARROW, "\\quad", "\\hspace", "\\kern"))
# With the number of arguments that go too.
DROPPED = {
    **dict.fromkeys(_named("displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere qed relax"), 0),
    **dict.fromkeys(_named("allowbreak nobreak displaybreak MoveEqLeft xspace protect strut mathstrut delimsize"), 0),
    **dict.fromkeys(_named("small footnotesize scriptsize normalsize large nonscript IEEEnonumber IEEEyesnumber"), 0),
    **dict.fromkeys(_named("label phantom hphantom vphantom color vspace"), 1),
    **dict.fromkeys(_named("mspace stepcounter refstepcounter"), 1),
    **dict.fromkeys(_named("addtocounter setcounter"), 2),
}
BETWEEN_ROWS = frozenset(_named("intertext shortintertext noalign"))
REFERENCES = frozenset(_named("ref eqref cref Cref autoref"))
BRACES = frozenset(_named("underbrace overbrace underbracket overbracket"))
# Only the last argument counts; the number is of those before it.
TRANSPARENT = {
    **dict.fromkeys((*BRACES, *_named("boxed smash ensuremath lefteqn shoveleft shoveright Aboxed")), 0),
    **dict.fromkeys(_named("hiderel mathop mathrel mathbin mathord mathopen mathclose mathinner"), 0),
    **dict.fromkeys(_named("mathclap mathllap mathrlap"), 0),
    **dict.fromkeys(_named("textcolor mathcolor"), 1),
}
LABELLED = frozenset(_named("stackrel overset underset"))
UPRIGHT = frozenset(_named("mathrm operatorname mathsf mathit mathtt"))
TEXT = frozenset(_named("text textrm textup textnormal textit textbf textsf textsc texttt emph mbox hbox condition"))
SWITCHES = {
    "\\rm": "\\mathrm",
    "\\sf": "\\mathsf",
    "\\tt": "\\mathtt",
    "\\it": "\\mathit",
    "\\bf": "\\mathbf",
    "\\cal": "\\mathcal",
}

_DISPLAYS = "equation align gather multline flalign alignat eqnarray displaymath dmath IEEEeqnarray empheq"
DISPLAYS = frozenset(_DISPLAYS.split())
LAYOUTS = DISPLAYS | {"split", "aligned", "gathered", "alignedat", "multlined", "array", "subequations", "math"}
LAYOUTS_WITH_COLUMNS = ("alignat", "alignedat", "array", "IEEEeqnarray", "empheq")

RELATIONS = {"\\le": "<=", "\\ge": ">=", "<": "<", ">": ">", "=": "==", "\\ne": "!="}
_HIDES = "hides a constant, what it may depend on, and where it holds: it may mean {} with a factor C, or in a limit"
VAGUE_RELATIONS = {
    **dict.fromkeys(_named("lesssim lessapprox ll"), _HIDES.format("≤")),
    **dict.fromkeys(_named("gtrsim gtrapprox gg"), _HIDES.format("≥")),
    **dict.fromkeys(
        _named("approx simeq sim asymp propto cong doteq"),
        "does not say how close: it may mean a ratio that tends to 1, equality up to a factor, or a rounding",
    ),
    **dict.fromkeys(_named("to rightarrow longrightarrow"), "is a limit, and a claim is a relation between numbers"),
    **dict.fromkeys(
        _named("preceq succeq prec succ"),
        "is read only between matrices, or a matrix and 0: it may compare entries or orders of growth",
    ),
    **dict.fromkeys(_named("in subset subseteq supset supseteq notin"), "is about sets; write it as inequalities"),
}
ALL_RELATIONS = frozenset({*RELATIONS, *VAGUE_RELATIONS})
ARROWS = ("\\implies", "\\iff")
PRODUCTS = ("\\cdot", "\\times", "*", "\\odot")
OPERATORS = frozenset(("+", "-", "/", "\\div", "\\pm", "\\mp", "\\wedge", "\\vee", *PRODUCTS))

_COMMANDS = {record.latex: name for name, record in RECORDS.items() if record.latex and "_" not in record.latex}
# A letter stands for a function only before brackets, and where the paper has not declared it.
FUNCTION_SYMBOLS = {latex: name for latex, name in _COMMANDS.items() if latex in LETTERS or "mathrm" in latex}
FUNCTIONS = {latex: name for latex, name in _COMMANDS.items() if latex not in FUNCTION_SYMBOLS} | {"\\ln": "log"}
FUNCTIONS |= {command: command[1:] for command in _named("log erf erfc cot coth sec csc")}
BIG_OPERATORS = frozenset(_named("sum prod max min sup inf arg argmax argmin bigwedge bigvee bigcap bigcup root"))

CONDITION_WORDS = (
    *("for all", "for any", "for every", "for each", "for", "whenever", "when", "if", "where", "with"),
    *("provided that", "provided", "given", "as long as", "assuming", "such that", "s.t.", "valid for"),
    *("valid for all", "holds for all", "holds for", "for arbitrary"),
)
REASON_WORDS = ("by", "since", "because", "using", "as", "from", "via", "due to")
STATEMENT_WORDS = ("and so", "and hence", "and thus", "and", "so that", "so", "hence", "thus", "therefore", "i.e.")
KEYWORDS = frozenset((*CONDITION_WORDS, *REASON_WORDS, *STATEMENT_WORDS, "or", "not", "otherwise", "else"))
