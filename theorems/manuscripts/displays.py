"""One display, with what its comments say, as chains of steps."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.derivation import Chain, Step
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.conditions import Stated, require_declared, with_conditions
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.definitions import defines, definitions_in, refusal, with_definition
from lemmata.theorems.manuscripts.expressions import Parser
from lemmata.theorems.manuscripts.items import (
    DEFINES_LEFT,
    PROSE,
    WORD,
    Item,
    names_in,
    nest,
    split,
    texts,
    without_layout,
    written,
)
from lemmata.theorems.manuscripts.layout import Statement, statements_of
from lemmata.theorems.manuscripts.logic import is_condition
from lemmata.theorems.manuscripts.matrices import ORDERS, ordered
from lemmata.theorems.manuscripts.prose import may_matter, mentions_a_relation
from lemmata.theorems.manuscripts.quantifiers import Force
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.shapes import joins
from lemmata.theorems.manuscripts.tokens import Token, Unclear

# Labels that change what a relation means: equal in law, or up to a term or a factor.
_MEANINGFUL_LABELS = re.compile(r"[dD.+]|\\cdot|\\times|\\bullet|\\sim|\\mathcal[DL]|law|dist\.?|w\.h\.p\.")


@dataclass(frozen=True)
class Display:
    """Reads the statements of one display. `path` is its file, or "" for a formula that is in none."""

    setting: Setting
    reading: Reading
    path: str
    effort: float = 1

    def chains(self, tokens: list[Token], previous: Callable[[], list[Token]] | None = None) -> list[Chain]:
        """`previous` gives the display before this one, whose chain this one may go on with."""
        statements = _statements(tokens)
        if not statements:
            raise Unclear("the display claims nothing: it is empty, or all conditions", tokens[0].line if tokens else 0)
        if previous and joins(statements[0].items[0]) and statements[0].items[0].text not in ("-", PROSE):
            self._go_on(statements[0], previous)
        for statement, later in reversed(list(pairwise(statements))):
            if statement.row == later.row and later.conditions and not (statement.conditions or later.is_prefaced):
                statement.conditions = later.conditions
                shown = written(without_layout(later.conditions[0]), 40)
                self.reading.remarks[f"'{shown}' is taken to be about each statement on its row"] = None
        for earlier, statement in pairwise(statements):
            goes_on = statement.arrow or statement.row == earlier.row
            if earlier.is_prefaced and goes_on and not statement.is_prefaced:
                statement.conditions, statement.is_prefaced = [*earlier.conditions, *statement.conditions], True
                shown = written(without_layout(earlier.conditions[0]), 40)
                self.reading.remarks[f"'{shown}' is taken to be about each statement on its row"] = None
        shared = self._shared_definitions(statements)
        read = [
            self._read(
                statement,
                [
                    let
                    for let, home in shared
                    if home is not statement and home.conditions in ([], statement.conditions)
                ],
            )
            for statement in statements
        ]
        chains: list[Chain] = []
        premise: list[Step] = []
        for place, (statement, (steps, setting)) in enumerate(zip(statements, read)):
            arrow = statement.arrow if place else None
            if not arrow:
                premise = steps if _is_premise(statements, place, len(steps)) else []
            if premise is steps:
                if statements[place + 1].arrow == "\\implies":
                    self.reading.remarks[f"'{steps[0].text}' is taken as a premise, and is not checked"] = None
                continue
            before = read[place - 1][0]
            # What has been claimed is checked by itself, and adds nothing as a hypothesis.
            given = [*premise, *before] if arrow and (premise or arrow == "\\iff") else []
            chains.append(self._chain(steps, setting, given))
            if arrow == "\\iff":
                chains.append(self._chain(before, setting, steps))
        return chains

    @property
    def remarks(self) -> list[str]:
        terms = [f"{to_text(term.meaning)} stands for {written(term.pattern)}" for term in self.reading.terms]
        return [*self.reading.remarks, *terms]

    def location(self, line: int) -> str:
        return f"{self.path}:{line}" if self.path else f"line {line}"

    def problem(self, error: InputError, line: int) -> str:
        return f"{self.location(getattr(error, 'line', 0) or line)}: {error}" if self.path else str(error)

    def _chain(self, steps: Sequence[Step], setting: Setting, premises: Sequence[Step]) -> Chain:
        for premise in premises:
            if premise.relation:
                setting = setting.with_given(premise.relation)
            else:
                steps = [replace(step, problem=step.problem or premise.problem) for step in steps]
        return Chain(steps, partial(setting.claim, effort=self.effort))

    def _go_on(self, statement: Statement, previous: Callable[[], list[Token]]) -> None:
        """Give a display that starts with a relation the last side of the one before, and its conditions."""
        first, earlier = statement.items[0], []
        with suppress(InputError):
            earlier = _statements(previous())
        if earlier and first.text not in commands.ALL_RELATIONS:
            statement.flaws[0] = Unclear(
                f"the display starts with {first.text}, so it may go on with a side of the one before; join the two",
                first.line,
            )
            return
        if (
            not earlier
            or earlier[-1].flaws
            or any(other.row == earlier[-1].row and not earlier[-1].arrow for other in earlier[:-1])
        ):
            return
        last = earlier[-1]
        side = next(filter(None, reversed(split(last.items, commands.ALL_RELATIONS))), [])
        statement.items = [*side, *statement.items]
        statement.flaws = {place + len(side): flaw for place, flaw in statement.flaws.items()}
        statement.conditions = [*last.conditions, *statement.conditions]
        under = ", under its conditions" if last.conditions else ""
        statement.remarks.append(f"the chain goes on from '{written(side, 40)}' in the display before{under}")

    def _shared_definitions(self, statements: list[Statement]) -> list[tuple[Definition, Statement]]:
        """Those of names that the display defines only once, each with the statement that makes it."""
        setting, made = self.setting, []
        for statement in statements:
            if any(map(defines, statement.items)):
                inner = setting
                with suppress(InputError):
                    for condition in statement.conditions:
                        inner = with_conditions(inner, condition, Reading())
                for let in definitions_in(statement.items, inner, self.setting).values():
                    setting = setting.with_let(let)
                    made.append((let, statement))
        counts = Counter(let.name for let, _ in made)
        return [(let, statement) for let, statement in made if counts[let.name] == 1]

    def _read(self, statement: Statement, shared: Sequence[Definition]) -> tuple[list[Step], Setting]:
        setting, trouble, items = self.setting, None, statement.items
        self._remark_on_layout(statement)
        # Beside one step of several, a bare relation may be only its reason.
        stated = Stated(setting, Force.IF if len(statement.rows) > 1 else Force.FOR)
        bracketed = Stated(setting, Force.ASIDE)
        for let in shared:
            setting = setting.with_let(let)
        try:
            for condition in statement.conditions:
                setting = with_conditions(setting, condition, self.reading, stated=stated)
            for aside in statement.asides if len(statement.rows) < 2 else ():
                setting = with_conditions(setting, aside, self.reading, stated=bracketed)
        except InputError as error:
            trouble = self.problem(error, items[0].line)
        for let in definitions_in(items, setting, self.setting).values():
            setting = with_definition(setting, let, self.reading)
        for condition, names in [*stated.unworded, *bracketed.unworded]:
            if any(map(self.setting.is_users, names)) or not _mentions(items, condition):
                self.reading.remarks[f"'{written(condition, 40)}' is taken as a hypothesis, and is not checked"] = None
        places = [place for place, item in enumerate(items) if item.text in commands.ALL_RELATIONS]
        if not places or any(item.text == PROSE and item.extra in ("or", "not") for item in items):
            return [self._condition(statement, setting, trouble)], setting
        sides = split(items, commands.ALL_RELATIONS)
        parsed = []
        for side, start, end in zip(sides, [-1, *places], [*places, len(items)]):
            flaw = next((flaw for place, flaw in statement.flaws.items() if start <= place < end), None)
            parsed.append(self._side(side, setting, flaw, items[min(max(start, 0), len(items) - 1)]))
        if all(node for node, _ in parsed):
            trouble = trouble or self._second_claim(items, stated, setting, [node for node, _ in parsed if node])
        steps = []
        for number, place in enumerate(places):
            (left, left_problem), (right, right_problem), sign = parsed[number], parsed[number + 1], items[place]
            vague = self._vagueness(sign)
            if sign.text in ORDERS and (left_problem or right_problem):
                vague = None
            set_off = [replace(item, spaced=True) for item in (sign, *sides[number + 1][:1])]
            text = written([*sides[number], *set_off, *sides[number + 1][1:]], 200)
            operator = None if vague else commands.RELATIONS.get(sign.text)
            if left and right and (order := self._order(left, sign, right, setting)):
                left, right, vague = order, None, None
            problem = vague or trouble or left_problem or right_problem
            if defines(sign) and not (vague or trouble):
                refused = refusal(sign, left, right, setting) if left and right else None
                # The body's trouble is why the name is still undeclared.
                body_problem = right_problem if sign.extra == DEFINES_LEFT else left_problem
                problem = self.problem(refused, sign.line) if refused else body_problem or problem
            steps.append(Step(left, operator, right, text, self.location(sign.line), problem, label=_label(sign)))
        return steps, setting

    def _second_claim(self, items: list[Item], stated: Stated, setting: Setting, sides: Sequence[Node]) -> str | None:
        """A bare relation beside a claim is no range if its subject is defined, or has no bearing on the claim."""
        used = set(filter(setting.is_users, setting.reached(name for side in sides for name in side.free)))
        for given in setting.givens:
            if len(given.free) > 1 and setting.reached(given.free) & used:
                used.update(filter(setting.is_users, setting.reached(given.free)))
        for condition, names in stated.unworded:
            defined = sorted(name for name in names if name in setting.lets and not setting.parameters(name))
            has_bearing = setting.reached(names) & used or names & names_in(items) or "\\dots" in texts(condition)
            if (defined and len(names) == 1) or (any(map(self.setting.is_users, names)) and not has_bearing):
                cause = f"{defined[0]} is defined" if defined else "the claim does not depend on it"
                message = f"'{written(condition)}' may be a side condition or a second claim, as {cause}"
                return self.problem(Unclear(f"{message}; write \\text{{if}} or \\text{{and}}"), condition[0].line)
        return None

    def _remark_on_layout(self, statement: Statement) -> None:
        hypotheses = statement.asides if len(statement.rows) < 2 else []
        ignored = [
            written(without_layout(reason))
            for reason in statement.reasons
            if may_matter(reason) and not any(reason is aside for aside in hypotheses)
        ]
        signs = [item for item in statement.items if item.text in commands.ALL_RELATIONS]
        labels = [sign.extra for sign in signs if not defines(sign)]
        for text in [*ignored, *filter(mentions_a_relation, labels)]:
            self.reading.remarks[f"'{text}' is taken as a reason, and is neither used nor checked"] = None
        self.reading.remarks.update(dict.fromkeys(statement.remarks))

    def _side(
        self, items: list[Item], setting: Setting, flaw: Unclear | None, sign: Item
    ) -> tuple[Node | None, str | None]:
        try:
            if not items:
                raise Unclear(f"{sign.text} has nothing on one side", sign.line)
            if flaw:
                raise flaw
            return self._parsed(items, setting, as_number=True), None
        except InputError as error:
            return None, self.problem(error, items[0].line if items else sign.line)

    def _parsed(self, items: list[Item], setting: Setting, as_number: bool) -> Node:
        reading = replace(self.reading, missing={})
        parser = Parser(items, setting, reading)
        node = parser.quantity(parser.whole()) if as_number else parser.whole()
        require_declared(reading, items[0].line)
        return node

    def _condition(self, statement: Statement, setting: Setting, trouble: str | None) -> Step:
        items, node = statement.items, None
        try:
            for flaw in statement.flaws.values():
                raise flaw
            if items[0].text not in ("(", WORD, "\\bigwedge", "\\bigvee", "\\neg") and PROSE not in texts(items):
                raise _no_relation(items)
            node = self._parsed(items, setting, as_number=False)
            if not is_condition(node) and items[0].text == "(":
                raise _no_relation(items)
        except InputError as error:
            trouble = trouble or self.problem(error, items[0].line)
        return Step(node, None, None, written(items, 200), self.location(items[0].line), trouble)

    def _order(self, left: Node, sign: Item, right: Node, setting: Setting) -> Node | None:
        """A step between matrices as quadratic forms is one condition."""
        return ordered(Parser([sign], setting, self.reading), left, sign.text, right) if sign.text in ORDERS else None

    def _vagueness(self, sign: Item) -> str | None:
        reason, advice = vagueness(sign), "write an exact relation, or assume the step"
        return reason and self.problem(Unclear(f"{sign.text} {reason}; {advice}"), sign.line)


def vagueness(sign: Item) -> str | None:
    """Why a sign is no exact relation between numbers, if it is none."""
    if _MEANINGFUL_LABELS.fullmatch(_plain(sign.extra)):
        return f"marked {sign.extra} may be a step's label, or hold only in law or up to a constant"
    return commands.VAGUE_RELATIONS.get(sign.text)


def _mentions(claim: Sequence[Item], condition: Sequence[Item]) -> bool:
    """Whether they share a letter, if only inside a named term."""
    return bool(names_in(claim) & names_in(condition))


def _statements(tokens: list[Token]) -> list[Statement]:
    is_one_formula = any(token.text.startswith(("\\begin{multline", "\\begin{dmath")) for token in tokens)
    return statements_of(nest(tokens), is_one_formula)


def _is_premise(statements: Sequence[Statement], place: int, steps: int) -> bool:
    """Whether an arrow follows on the same row, or after the one relation that starts the display."""
    following = statements[place + 1 : place + 2]
    if not following or not following[0].arrow:
        return False
    return following[0].row == statements[place].row or (place == 0 and steps == 1)


def _no_relation(items: list[Item]) -> Unclear:
    return Unclear(f"'{written(items)}' has no relation, so it claims nothing", items[0].line)


def _plain(label: str) -> str:
    return re.sub(r"\\(text\w*|mathrm|mbox|mathclap|scriptstyle|rm|tiny)\b|[{}\s$]", "", label)


def _label(sign: Item) -> str | None:
    text = _plain(sign.extra)
    return text if re.fullmatch(r"\(?\w{1,5}\)?", text) else None


def with_assumptions(chains: list[Chain], assumptions: Sequence[tuple[str, int]], inside: set[int]) -> list[Chain]:
    """Each assumption is the rest of an `assume` clause and its line. `inside` has the lines of inner comments."""
    steps = [step for chain in chains for step in chain.steps]
    chosen: set[int] = set()
    for text, line in assumptions:
        words = re.sub(r"\bsteps?\b|\band\b|,", " ", re.sub(r"\s*(\.\.|-|–)\s*", "-", text)).split()
        if not words and line in inside:
            lines = [int(step.location.rpartition(":")[2]) for step in steps]
            latest = max([step_line for step_line in lines if step_line <= line], default=None)
            if latest is None:
                raise Unclear("'assume' comes before every step; put it at the end of the step's line", line)
            chosen |= {place for place, step_line in enumerate(lines) if step_line == latest}
            continue
        for word in words or ["all"]:
            chosen |= _named_steps(word, steps, line)
    marked = iter([replace(step, assumed=place in chosen) for place, step in enumerate(steps)])
    return [replace(chain, steps=[next(marked) for _ in chain.steps]) for chain in chains]


def _named_steps(word: str, steps: Sequence[Step], line: int) -> set[int]:
    if word == "all":
        return set(range(len(steps)))
    if numbers := re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", word):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        places = set(range(first - 1, last)) if first >= 1 and last <= len(steps) else set()
    else:
        places = {
            place for place, step in enumerate(steps) if step.label and step.label.strip("()") == word.strip("()")
        }
    if not places:
        raise Unclear(
            f"assume: there is no step '{shorten(word, 30)}' among the {len(steps)} of this display; "
            "it takes numbers or labels, as in 'assume 2, (b)', and a hypothesis belongs in 'given'",
            line,
        )
    return places
