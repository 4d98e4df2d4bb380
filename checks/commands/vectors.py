"""lemmata vectors"""

from typing import Annotated

import typer

from lemmata.checks.commands import FORMULA_ARGUMENTS, Force, Givens, Json, Lets, Ranges, app, refuse_option
from lemmata.checks.overwriting import VECTORS, require_replaceable
from lemmata.theorems.verdicts import Verdict


@app.command(context_settings=FORMULA_ARGUMENTS)
def vectors(
    formula: Annotated[str, typer.Argument(help="A formula, or a function or a claim of the catalogue.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The JSON file to write.")],
    ranges: Ranges = None,
    given: Givens = None,
    let: Lets = None,
    dtype: Annotated[str, typer.Option(help="float64, float32, float16 or bfloat16.")] = "float64",
    count: Annotated[int, typer.Option(help="How many vectors.")] = 200,
    seed: Annotated[int, typer.Option(help="Of the inputs.")] = 0,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Write hard inputs with their certified outputs, for tests in any language."""
    from lemmata.checks.oracle.vectors import export_vectors
    from lemmata.checks.output.as_json import print_document
    from lemmata.numerics.errors import UndecidedError

    refuse_option(formula, "vectors")
    require_replaceable(output, VECTORS, force)
    entry = {"id": formula, "statement": formula}
    try:
        written = export_vectors(
            formula, ranges or (), output, given=given or (), let=let or (), dtype=dtype, count=count, seed=seed
        )
    except UndecidedError as error:
        entry |= {"verdict": Verdict.UNDECIDED, "reason": str(error)}
    else:
        entry |= {"reason": f"wrote {len(written['vectors']):,} certified vectors to {output}", "file": output}
    if as_json:
        print_document([{"verdict": None, **entry}])
    else:
        print(entry["reason"])
    return 3 if "verdict" in entry else 0
