"""Set phrases, such as "independent" and "L-smooth", and which words of a sentence are left that may matter."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Operation, Region
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    ONE,
    ZERO,
    Applied,
    Mean,
    Over,
    Property,
    Span,
    head,
    relation,
    words,
)
from lemmata.theorems.unmarked.formulas.mentions import Mention
from lemmata.theorems.unmarked.formulas.sets import REALS, SIGNS, membership
from lemmata.theorems.unmarked.prose.outline import Sentence

# What a phrase says of one subject, given the formulas in the phrase.
Meaning = Callable[[Node, Sequence[Mention]], list[Node]]


def _is(name: str) -> Meaning:
    return lambda subject, parameters: [Property((subject,), name)]


def _is_with_constant(name: str) -> Meaning:
    def meaning(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
        constant = parameters[0].value or next(iter(parameters[0].subjects), None)
        return [Property((subject, constant), name)] if constant else []

    return meaning


def _compares(operator: str, end: Node, *properties: str) -> Meaning:
    return lambda subject, _: [*[Property((subject,), name) for name in properties], relation(subject, operator, end)]


def _has_moment(kind: str, operator: str = "==") -> Meaning:
    def meaning(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
        value = parameters[0].value if parameters else ZERO
        return [Property((subject,), "random"), relation(Mean((subject,), kind), operator, value)] if value else []

    return meaning


def _compares_with(*operators: str) -> Meaning:
    def meaning(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
        ends = [parameter.value for parameter in parameters if parameter.value]
        if len(ends) < len(operators):
            return []
        return [relation(subject, operator, end) for operator, end in zip(operators, ends)]

    return meaning


def _has_full_support(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
    if not isinstance(subject, Name):
        return []
    point = Name("i")
    entries = Index((subject, point)), Applied((subject, point))
    return [Over((ANY_SET, relation(entry, ">", ZERO)), point.name, "all") for entry in entries]


def _lies_in(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
    return membership(subject, parameters[0].where) if parameters[0].where else []


def _is_a_law(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
    support = parameters[0].where if parameters else None
    if parameters and isinstance(support, Region):
        return []
    return [Property((subject, support or ANY_SET), "distribution")]


def _is_rademacher(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
    return [*membership(subject, SIGNS), *_has_moment("E")(subject, ())]


def _is_unit(subject: Node, parameters: Sequence[Mention]) -> list[Node]:
    return [Property((subject,), "vector"), relation(Call((subject,), "norm"), "==", ONE)]


_AFTER_HAVING = r"(?:(?<=with )|(?<=have )|(?<=has )|(?<=and ))"
_NOUN = r"(?: (?:a|an|the|finite|set|alphabet|class|space))*"
_PHRASES: list[tuple[str, Meaning]] = [
    (r"@ (- )?strongly (- )?convex", _is_with_constant("strongly_convex")),
    (r"strongly (- )?convex with (parameter|modulus|constant) @", _is_with_constant("strongly_convex")),
    (r"@ (- )?smooth", _is_with_constant("smooth")),
    (r"@ (- )?lipschitz( continuous)? gradients?", _is_with_constant("smooth")),
    (r"@ (- )?lipschitz( continuous)?", _is_with_constant("lipschitz")),
    (r"lipschitz( continuous)? with (parameter|constant) @", _is_with_constant("lipschitz")),
    (r"(?<!strongly )(?<!strictly )convex(?! (set|body|hull|combination|domain|subset|cone|conjugate))", _is("convex")),
    (r"concave", _is("concave")),
    (r"(twice )?(continuously )?differentiable", _is("differentiable")),
    (r"non (- )?decreasing|nondecreasing|increasing", _is("increasing")),
    (r"non (- )?increasing|nonincreasing|decreasing", _is("decreasing")),
    (r"positive semi (- )?definite|positive (semi)?definite|psd", _is("psd")),
    (r"symmetric(?= (\w+ )?matri)", _is("symmetric")),
    (r"non (- )?negative|nonnegative", _compares(">=", ZERO)),
    (r"positive integers?|natural numbers?|horizon|sample size|batch size", _compares(">=", ONE, "integer")),
    (r"(strictly )?positive(?! part)|step (- )?sizes?|stepsizes?|learning rates?", _compares(">", ZERO)),
    (r"(?<!the )negative", _compares("<", ZERO)),
    (r"(?<=be )at least @|(?<=is )at least @", _compares_with(">=")),
    (r"(?<=be )at most @|(?<=is )at most @", _compares_with("<=")),
    (r"(?<!strictly )between @ and @", _compares_with(">=", "<=")),
    (r"strictly between @ and @", _compares_with(">", "<")),
    (r"real numbers?|reals", _is("real")),
    (r"(?<=with )full support", _has_full_support),
    (r"integers?", _is("integer")),
    (r"(mean (- )?zero|zero (- )?mean|cent(er|r)ed)", _has_moment("E")),
    (rf"{_AFTER_HAVING}(common )?(mean|expectation) @", _has_moment("E")),
    (rf"{_AFTER_HAVING}(common )?variance @", _has_moment("Var")),
    (r"variance (at most|bounded by) @", _has_moment("Var", "<=")),
    (r"rademacher(?! (complexit|average|process))", _is_rademacher),
    (r"finitely many values|discrete(?= random)", _is("finite")),
    (r"(values|supported|bounded|lies?|lying) (in|on) (the interval )?@|@ - valued|(?<=[a-z]s )in @", _lies_in),
    (r"belongs? to @", _lies_in),
    (r"(?<=with )finite (variance|mean|second moment)", _is("random")),
    (rf"(probability (vectors?|mass functions?|distributions?)|distributions?)( (on|over){_NOUN} @)?", _is_a_law),
    (r"unit vectors?", _is_unit),
    (r"complex(?= (- valued|numbers?|scalars?|vectors?|matri|functions?|random))", _is("complex")),
    (r"(?<=be |re )(an? )?(linear )?operators?(?! norm)|elements? of (a|the) group", _is("operator")),
    (r"random", _is("random")),
    (r"(constants?|deterministic)(?! function| given)", _is("fixed")),
    (r"vectors?", _is("vector")),
    (r"matri(x|ces)", _is("matrix")),
    (r"finite(?= (\w+ )?(set|class|alphabet))", _is("finite")),
]
_PATTERNS = [(re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), meaning) for pattern, meaning in _PHRASES]
_INDEPENDENCE = re.compile(r"(?<!pairwise )\b(mutually |conditionally )?(iid|independent)\b(?! or not)( of @)?")
_MINIMISER = re.compile(r"\b(?:global )?minimi[sz](?:er|es)\b(?: of)?(?: @)?")
_CONSTANT = re.compile(r"@ (- )?(smooth|lipschitz|strongly|sub( - )?gaussian|exp - concave)")
_AFTER_A_PARAMETER = re.compile(r"-|smooth|lipschitz|(real |symmetric |random )*matri")
_CONFIDENCE = re.compile(r"probability (?:at least|of at least|greater than|exceeding) @")
_COUNT = re.compile(
    r"@ (be|is|denotes?) the (total )?number of (?P<never_none>(arms|actions|experts|classes|states)($| ,| and))?"
)
_COPULAS = words("be is are take takes has have denote denotes lie lies belong belongs")
_DENIALS = words(
    """not non no neither nor or necessarily sub log exp quasi pseudo locally weakly piecewise separately geodesically
    approximately nearly asymptotically eventually possibly conditional"""
)
# In "f has a positive derivative", it is not f that is positive.
_HAVING = re.compile(r"\b(with|has|have|having)( an?)?$")
_WHAT_ONE_HAS = re.compile(r"@|mean|values|support|finite (variance|second)")
_ON_A_PART = re.compile(r"(in|near|around|wrt|with respect|along|outside)\b|(on|over)( the interval)? @")
_SHAPES = re.compile(r"convex|concave|creasing|smooth|lipschitz")
_NOUNS = words(
    """function functions variable variables number numbers real reals set sets sequence point points parameter
    parameters scalar scalars loss losses weight weights value values valued class alphabet"""
)
# Words that put no condition on a symbol.
_HARMLESS = _NOUNS | words(
    """, : - a an the any all every each some and also that which this these those their its it them they we us our
    let be is are was has have take takes suppose assume assuming given fix fixed consider for if then when
    whenever where with such so satisfy satisfies satisfying of in on to by as at write define defined denote
    denotes set put choose arbitrary two three now first next finally moreover further furthermore holds hold
    following there whatever after steps rounds iterations times index indices element elements under above
    almost surely here throughout true independent or not markov chain form forms euclidean norm logarithms
    natural chosen determined specified later reads meaning namely ie"""
)


class Said(NamedTuple):
    """A condition, and the place of its phrase among the tokens."""

    condition: Node
    place: int


class Phrases:
    """Of one sentence. `mentions` has what its inline formulas say, by their places among its tokens."""

    def __init__(self, sentence: Sentence, mentions: Mapping[int, Mention]) -> None:
        self.words, self.mentions = sentence.words, mentions
        self.tokens = self.words.split(" ")
        self.understood: set[int] = set()
        self._parameters = {
            place for place in mentions if _AFTER_A_PARAMETER.match(" ".join(self.tokens[place + 1 : place + 4]))
        }
        self._phrased = {
            place for pattern, _ in _PATTERNS for match in pattern.finditer(self.words) for place in self._places(match)
        }
        self.said = [
            *self._of_subjects(),
            *self._independence(),
            *self._minimisers(),
            *self._constants(),
            *self._confidence(),
            *self._counts(),
        ]

    def unknown_words(self) -> list[int]:
        """The places of those that may say something which was not taken in."""
        return [
            place
            for place, word in enumerate(self.tokens)
            if word not in _HARMLESS and word not in "@§" and place not in self.understood
            if not (word.startswith("assumption") and self.tokens[place + 1 : place + 2] == ["§"])
        ]

    def _places(self, match: re.Match[str]) -> range:
        start = self.words.count(" ", 0, match.start())
        return range(start, start + match[0].count(" ") + 1)

    def _of_subjects(self) -> Iterator[Said]:
        for pattern, meaning in _PATTERNS:
            for match in pattern.finditer(self.words):
                places = self._places(match)
                parameters = [self.mentions.get(place) for place in places if self.tokens[place] == "@"]
                if self.understood.intersection(places) or None in parameters or self._is_denied(places):
                    continue
                if _SHAPES.search(match[0]) and self._is_on_a_part(places):
                    continue
                is_had = _HAVING.search(self.words[: match.start()].rstrip()) and not _WHAT_ONE_HAS.search(match[0])
                for subject in self._subjects_after(places.stop) if is_had else self._subjects(places):
                    for condition in meaning(subject, list(filter(None, parameters))):
                        self.understood.update(places)
                        yield Said(condition, places.start)
                for parameter in parameters if "finite" in match[0].split()[1:] else ():
                    if parameter and parameter.where and not isinstance(parameter.where, Span):
                        yield Said(Property((parameter.where,), "finite"), places.start)

    def _is_denied(self, places: range) -> bool:
        near = [*self.tokens[max(0, places.start - 2) : places.start], *self.tokens[places.stop : places.stop + 1]]
        if "respectively" in self.tokens:
            return True
        return not _DENIALS.isdisjoint(near) and near[:2] != ["or", "not"]

    def _is_on_a_part(self, places: range) -> bool:
        """As in "convex on [0, 1]" and "convex in its first argument". Points are taken to be in a named set."""
        part = _ON_A_PART.match(" ".join(self.tokens[places.stop :]))
        if not part or not part[0].endswith("@"):
            return bool(part)
        mention = self.mentions.get(places.stop + part[0].count(" "))
        return bool(mention and isinstance(mention.where, Region) and mention.where.args[:2] != REALS.args)

    def _subjects(self, places: range) -> list[Node]:
        """What follows as in "a convex function f", or else what comes before as in "let f and g be convex"."""
        return self._subjects_after(places.stop) or self._subjects_before(places.start)

    def _subjects_after(self, place: int) -> list[Node]:
        for later in range(place, len(self.tokens)):
            word = self.tokens[later]
            if later in self.mentions and later not in self._parameters and later not in self._phrased:
                is_new_clause = self.tokens[later - 1] in (",", "and")
                return [] if is_new_clause else self._listed(later, 1)
            if not (word in _NOUNS or word in (",", "-", "and", "independent", "iid") or later in self._phrased):
                return []
            if word in ("in", "on", "over", "with"):
                return []
        return []

    def _subjects_before(self, place: int) -> list[Node]:
        has_copula = False
        for earlier in range(place - 1, -1, -1):
            word = self.tokens[earlier]
            has_copula |= word in _COPULAS
            is_subject = earlier in self.mentions and earlier not in self._parameters | self._phrased
            next_word = self.tokens[earlier + 1]
            if is_subject and self.tokens[max(0, earlier - 2) : earlier] == ["denote", "by"]:
                return self._listed(earlier, -1)
            if is_subject and (next_word in _COPULAS or (earlier == place - 1 and not has_copula)):
                return [] if self._is_an_object(earlier) else self._listed(earlier, -1)
            if word in ("let", "suppose", "assume", "if", "then", "where", "that", "for", "since", "whose"):
                return []
            # In "let x be the root of a convex function", it is not x that is convex.
            if word in ("of", "to", "from", "by", "than") and not has_copula and self.tokens[earlier - 1] != "sequence":
                return []
            if is_subject and not has_copula and next_word != "and" and self.tokens[earlier - 1] != "with":
                return self._listed(earlier, -1) if next_word == "with" and self.tokens[earlier - 1] in _NOUNS else []
        return []

    def _is_an_object(self, place: int) -> bool:
        """As in "the gradient of f is Lipschitz"."""
        return bool(place) and self.tokens[place - 1] in ("of", "in", "on", "to", "over", "from", "wrt")

    def _listed(self, place: int, direction: int) -> list[Node]:
        """The subjects of the formula there, and of the bare symbols that commas and "and" join to it."""
        subjects, other = list(self.mentions[place].subjects), place + direction
        while 0 <= other < len(self.tokens) and (self.tokens[other] in (",", "and") or other in self.mentions):
            if other in self.mentions:
                ends_a_clause = self.tokens[other - 1 : other] in (
                    ["given"],
                    ["of"],
                    ["in"],
                    ["all"],
                    ["any"],
                    ["every"],
                )
                starts_a_clause = direction > 0 and set(self.tokens[other + 1 : other + 2]) & _COPULAS
                if ends_a_clause or starts_a_clause or not self._is_alike(place, other):
                    break
                more = self.mentions[other].subjects
                subjects = [*subjects, *more] if direction > 0 else [*more, *subjects]
            other += direction
        return subjects

    def _is_alike(self, place: int, other: int) -> bool:
        return (
            not self.mentions[other].conditions and not self.mentions[place].conditions and other not in self._phrased
        )

    def _independence(self) -> Iterator[Said]:
        given = re.search(r"\b(?:given|conditionally on|conditioned on) @", self.words)
        for match in _INDEPENDENCE.finditer(self.words):
            places = self._places(match)
            is_of_a_constant = not {"constant", "constants"}.isdisjoint(self.tokens[: places.start]) and match[3]
            if self._is_denied(places) or is_of_a_constant or (match[1] == "conditionally " and not given):
                continue
            subjects = self._subjects_before(places.start) if match[3] else self._subjects(places)
            subjects += self.mentions[places[-1]].subjects if match[3] and places[-1] in self.mentions else []
            observed = (
                self.mentions[self._places(given)[-1]].subjects
                if given and self._places(given)[-1] in self.mentions
                else []
            )
            if given and len(subjects) == 2 and len(observed) == 1 and match[2] != "iid":
                yield Said(Property((subjects[0], observed[0], subjects[1]), "markov_chain"), places.start)
            elif subjects and not given and (len(subjects) > 1 or isinstance(subjects[0], Index)):
                yield from [Said(Property((subject,), "random"), places.start) for subject in subjects]
                yield Said(Property(tuple(subjects), match[2]), places.start)
            else:
                self.tokens[places.start] = "unread"
                continue
            self.understood.update(places)

    def _minimisers(self) -> Iterator[Said]:
        """x minimises f; let x be a minimiser of f; f has a minimiser x."""
        for match in _MINIMISER.finditer(self.words):
            places = self._places(match)
            named = self.mentions[places[-1]].subjects if places[-1] in self.mentions else []
            before = self._subjects_before(places.start)
            is_limited = self.tokens[places.stop : places.stop + 1] in (
                ["over"],
                ["in"],
                ["on"],
                ["subject"],
                ["among"],
            )
            if len(named) != 1 or len(before) != 1 or is_limited or "local" in self.tokens:
                continue
            point, function = (named[0], before[0]) if match[0].endswith("er @") else (before[0], named[0])
            function = function.args[0] if isinstance(function, Applied) else function
            if isinstance(head(function), Name):
                self.understood.update(places)
                yield Said(least_at(function, point, ANY_SET), places.start)

    def _constants(self) -> Iterator[Said]:
        """The L of "L-smooth" is positive, whatever it is said of."""
        for match in _CONSTANT.finditer(self.words):
            mention = self.mentions.get(self._places(match)[0])
            if mention and isinstance(mention.value, Name | Index):
                yield Said(relation(mention.value, ">", ZERO), -1)

    def _counts(self) -> Iterator[Said]:
        """As in "n is the number of pulls". What is counted stays unread."""
        for match in _COUNT.finditer(self.words):
            place = self._places(match)[0]
            if place in self.mentions and not self._is_an_object(place):
                for subject in self.mentions[place].subjects[:1]:
                    yield Said(Property((subject,), "integer"), -1)
                    yield Said(relation(subject, ">=", ONE if match["never_none"] else ZERO), -1)

    def _confidence(self) -> Iterator[Said]:
        for match in _CONFIDENCE.finditer(self.words):
            place = self._places(match)[-1]
            match self.mentions[place].value if place in self.mentions else None:
                case Operation((one, Name() as delta), "-") if one == ONE:
                    yield from [Said(relation(delta, ">", ZERO), -1), Said(relation(delta, "<=", ONE), -1)]


def least_at(function: Node, point: Node, where: Node) -> Node:
    other = Name("z'")
    return Over((where, relation(Applied((function, point)), "<=", Applied((function, other)))), other.name, "all")
