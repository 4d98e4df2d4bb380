"""lemmata best"""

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
    app,
    refuse_option,
)


@app.command(context_settings=FORMULA_ARGUMENTS)
def best(
    claim: Annotated[str, typer.Argument(help="An inequality such as 'log(1 + x) >= x - c*x^2', or a quantity.")],
    constant: Annotated[str | None, typer.Option(metavar="NAME", help="What to derive, or to tune.")] = None,
    ranges: Ranges = None,
    given: Givens = None,
    let: Lets = None,
    maximise: Annotated[bool, typer.Option("--maximise", help="Make a quantity greatest, not least.")] = False,
    digits: Annotated[int, typer.Option(help="Significant digits of the value.")] = 10,
    explain: Annotated[bool, typer.Option("--explain", help="Print the argument.")] = False,
    timeout: Annotated[float, typer.Option(help="Seconds in all.")] = 60,
    certificates: Certificates = None,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Derive the best constant of an inequality, or solve an optimisation. Exit with 3 if it is not proved."""
    from lemmata.checks.constants import asking
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.proofs import CertificateFolder
    from lemmata.checks.results import exit_status

    refuse_option(claim, "best")
    folder = CertificateFolder(certificates, force, [claim]) if certificates else None
    result = asking.best(
        claim,
        ranges or (),
        constant=constant,
        given=given or (),
        let=let or (),
        maximise=maximise,
        digits=digits,
        timeout=timeout,
    )
    if folder:
        folder.save(result)
    if as_json:
        print_document([result.to_dict()])
    else:
        from lemmata.checks.output.constants import show_best
        from lemmata.checks.output.terminal import Terminal

        show_best(Terminal(), result, explain)
    return exit_status([result], strict=True)
