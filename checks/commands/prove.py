"""lemmata prove and lemmata verify"""

from typing import Annotated

import typer

from lemmata.checks.commands import (
    FORMULA_ARGUMENTS,
    Certificates,
    Force,
    Givens,
    Json,
    Lets,
    Ranges,
    Timeout,
    app,
    refuse_option,
)
from lemmata.checks.output.as_json import print_document
from lemmata.checks.results import exit_status

Explain = Annotated[bool, typer.Option("--explain", help="Print the argument, or what resisted.")]
Hints = Annotated[list[str] | None, typer.Option("--have", metavar="FACT", help="Once for each fact to prove first.")]
Lemmas = Annotated[
    list[str] | None, typer.Option("--using", metavar="ID", help="Once for each catalogue claim to cite.")
]


@app.command(context_settings=FORMULA_ARGUMENTS)
def prove(
    claim: Annotated[str, typer.Argument(help="A relation, such as 'log(1 + x) <= x'.")],
    ranges: Ranges = None,
    given: Givens = None,
    let: Lets = None,
    have: Hints = None,
    using: Lemmas = None,
    explain: Explain = False,
    timeout: Timeout = 10,
    certificates: Certificates = None,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Prove a claim or refute it. Exit with 3 if it is neither."""
    from lemmata.checks import proofs
    from lemmata.checks.runner.requests import Typed

    refuse_option(claim, "prove")
    folder = proofs.CertificateFolder(certificates, force) if certificates else None
    typed = Typed(claim, ranges or [], given or [], let or [], have or [])
    result = (
        proofs.verdict_using(typed, using, timeout)
        if using
        else proofs.verdict_from_worker(typed, claim, claim, timeout)
    )
    if folder:
        folder.save(result)
    if as_json:
        print_document([result.to_dict()])
    else:
        from lemmata.checks.output.terminal import Terminal

        Terminal().alone(result, explain)
    return exit_status([result], strict=True)


@app.command()
def verify(
    certificates: Annotated[list[str], typer.Argument(help="Files that --certificates wrote.")],
    explain: Explain = False,
    timeout: Annotated[float, typer.Option(help="Seconds for each certificate.")] = 60,
    as_json: Json = False,
) -> int:
    """Check certificates with the kernel alone."""
    from lemmata.checks import proofs
    from lemmata.checks.output.terminal import Terminal

    results = proofs.verify(*certificates, timeout=timeout)
    if as_json:
        print_document(result.to_dict() for result in results)
    else:
        for result in results:
            Terminal().alone(result, explain, "" if result.reason.startswith(result.id) else f"{result.id}: ")
    return exit_status(results)
