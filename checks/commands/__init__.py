"""A module for each command or pair of them, which adds it to `app`. Each imports what is heavy only once it runs."""

import re
from typing import Annotated

import typer

from lemmata.numerics.errors import InputError, shorten

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    help="Prove, refute and evaluate bounds in learning theory, with exact arithmetic.",
)

INTERRUPTED = 130
# Unknown options are let through where a formula may start with a minus sign.
FORMULA_ARGUMENTS = {"ignore_unknown_options": True}

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Targets = Annotated[list[str] | None, typer.Argument(help="Catalogue ids or prefixes, and files of claims.")]
Ranges = Annotated[list[str] | None, typer.Option("--for", metavar="RANGE", help="Once for each range.")]
Givens = Annotated[list[str] | None, typer.Option("--given", metavar="CONDITION", help="Once for each condition.")]
Lets = Annotated[list[str] | None, typer.Option("--let", metavar="DEFINITION", help="Once for each definition.")]
Jobs = Annotated[int | None, typer.Option(help="Worker processes; one per core by default.")]
Timeout = Annotated[float, typer.Option(help="Seconds for each claim.")]
Certificates = Annotated[str | None, typer.Option(metavar="DIR", help="Write DIR/ID.json for each proof.")]
CheckAll = Annotated[
    bool,
    typer.Option("--all", help="In a manuscript that has lemmata comments, also check the displays that have none."),
]
Force = Annotated[bool, typer.Option("--force", help="Replace even a file that lemmata did not write.")]


def refuse_option(formula: str, command: str) -> None:
    """With FORMULA_ARGUMENTS, a misspelt option arrives as the formula."""
    if re.fullmatch(r"--[a-z][a-z-]+(=.*)?", formula):
        raise InputError(f"no such option: {formula}; see 'lemmata {command} --help'")


def assignments(texts: list[str] | None, form: str = "NAME=VALUE") -> dict[str, str]:
    """What the options --at give to each name."""
    values: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals or not name or name in values:
            raise InputError(f"--at takes {form}, once for each name, not '{shorten(text)}'")
        values[name] = value
    return values
