"""What a display defines with := and its like. Such a step is true by decree, so the name loses any range."""

from collections.abc import Sequence

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.printing import range_text, to_text
from lemmata.numerics.formulas.tree import Index, Name, Node
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.expressions import Parser
from lemmata.theorems.manuscripts.items import DEFINES_LEFT, DEFINES_RIGHT, Item, split
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.tokens import Unclear


def defines(sign: Item) -> bool:
    return sign.text == "=" and sign.extra in (DEFINES_LEFT, DEFINES_RIGHT)


def definitions_in(items: Sequence[Item], setting: Setting, comment: Setting) -> dict[int, Definition]:
    """By step. A name that the comment defines is left out: its equation is checked."""
    signs = [item for item in items if item.text in commands.ALL_RELATIONS]
    sides = split(items, commands.ALL_RELATIONS)
    definitions: dict[int, Definition] = {}
    for step, sign in enumerate(signs):
        if defines(sign):
            left, right = sides[step : step + 2]
            # The sign is often written the wrong way round, and some have no way.
            ways = [(left, right), (right, left)] if sign.extra == DEFINES_LEFT else [(right, left), (left, right)]
            heads = [_head(head, setting) for head, _ in ways]
            if heads[0] and heads[0][0] in comment.lets:
                continue
            if heads[1] and setting.declares(heads[1][0]) and not _is_compound(ways[0][0]):
                heads[1] = None
            options = [
                _definition(head, body, setting)
                for head, (_, body) in zip(heads, ways)
                if head and head[0] not in comment.lets
            ]
            if definition := next(filter(None, options), None):
                definitions[step], setting = definition, setting.with_let(definition)
    return definitions


def with_definition(setting: Setting, definition: Definition, reading: Reading) -> Setting:
    earlier = setting.ranges.get(definition.name)
    unused = f", and '{range_text(earlier.variable)}' is not assumed" if earlier else ""
    reading.remarks[f"the display defines {definition.name}{unused}"] = None
    return setting.with_let(definition)


def refusal(sign: Item, left: Node, right: Node, setting: Setting) -> Unclear | None:
    """For a definition that leaves its name free. As an equation it would be refuted, which it never claimed to be."""
    head, body = (left, right) if sign.extra == DEFINES_LEFT else (right, left)
    root = head.args[0] if isinstance(head, Index) else head
    if not (isinstance(root, Name) and root.name in setting.ranges):
        return None
    if isinstance(body, Name) and body.name in setting.lets:
        return None
    kind = "a name in terms of itself" if root is head else "an entry of an array"
    advice = "define it with 'let' in the comment, or assume the step"
    return Unclear(f"'{to_text(head)} := …' defines {kind}; {advice}", sign.line)


def _is_compound(side: Sequence[Item]) -> bool:
    """Whether it is a formula that nobody would be defining."""
    return any(item.text in (*commands.OPERATORS, *commands.BIG_OPERATORS, "\\frac", "\\sqrt") for item in side)


def _head(items: list[Item], setting: Setting) -> tuple[str, tuple[str, ...] | None] | None:
    """The name and parameters of a symbol, a named term, or a function at its symbols."""
    parser = Parser(items, setting, Reading())
    try:
        for term in setting.terms:
            if len(term.pattern) == len(items) and term.match(items, 0) is not None:
                return (term.meaning.name, None) if isinstance(term.meaning, Name) else None
        if len(items) < 2 or not items[-1].is_bracket_of("("):
            name = lone_name(parser)
            return (name, None) if name and (parser.knows(name) or name not in ("e", "pi")) else None
        name, *parameters = (lone_name(parser.inside(part)) for part in [items[:-1], *split(items[-1].inner)])
    except InputError:
        return None
    is_function = name and (not parser.knows(name) or setting.parameters(name))
    if not (name and is_function and all(parameters)) or len(set(parameters)) < len(parameters):
        return None
    return name, tuple(filter(None, parameters))


def _definition(head: tuple[str, tuple[str, ...] | None], body: list[Item], setting: Setting) -> Definition | None:
    name, parameters = head
    if setting.declares(name) and not (name in setting.ranges or name in setting.lets):
        return None
    reading = Reading()
    try:
        node = Parser([], setting, reading, dict.fromkeys(parameters or (), 0)).number(body)
    except InputError:
        return None
    definition = Definition(name, parameters, node)
    return None if reading.missing or name in setting.reached(definition.mentioned) else definition
