"""lemmata audit"""

import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from lemmata.checks.commands import Force, Givens, Json, Lets, Ranges, app, assignments
from lemmata.checks.overwriting import PLOT, require_replaceable
from lemmata.numerics.files import note_input


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """--batch-axis may stand alone, which Typer has no way to say."""
        whole = []
        for word, following in zip(args, [*args[1:], ""]):
            whole.append(word)
            if word == "--batch-axis" and not re.fullmatch(r"-?\d+", following):
                whole.append("0")
        return super().parse_args(ctx, whole)


@app.command(cls=_Command)
def audit(
    function: Annotated[str, typer.Argument(metavar="MODULE:FUNCTION", help="The module may be in this folder.")],
    against: Annotated[str, typer.Option(metavar="FORMULA", help="Or a function or a claim of the catalogue.")],
    ranges: Ranges = None,
    given: Givens = None,
    let: Lets = None,
    call: Annotated[str | None, typer.Option(help="How to pass the variables, as in 'loss(z, y, dim=0)'.")] = None,
    dtype: Annotated[str, typer.Option(help="float64, float32, float16 or bfloat16.")] = "float64",
    array: Annotated[str | None, typer.Option(help="numpy or torch; by default, what the function accepts.")] = None,
    device: Annotated[str, typer.Option(help="cpu, cuda or auto.")] = "cpu",
    batch_axis: Annotated[
        int | None, typer.Option(metavar="[AXIS]", help="Pass batches, along axis 0 or AXIS.")
    ] = None,
    ulps: Annotated[float | None, typer.Option(help="Allow this many ulps, whatever the conditioning.")] = None,
    rtol: Annotated[float | None, typer.Option(help="Also allow this relative error.")] = None,
    atol: Annotated[float | None, typer.Option(help="Also allow this absolute error.")] = None,
    waive: Annotated[list[str] | None, typer.Option(metavar="CONDITION", help="Once for each region to skip.")] = None,
    reading: Annotated[str | None, typer.Option(help="Of an inexact sum: normalised, raw or generalised.")] = None,
    side: Annotated[str | None, typer.Option(help="upper or lower: the function must bound the formula.")] = None,
    gradient: Annotated[bool, typer.Option("--gradient", help="Check torch's autograd too.")] = False,
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Try this one input only.")] = None,
    plot: Annotated[str | None, typer.Option(metavar="FILE", help="Draw the error: .png, .svg or .pdf.")] = None,
    effort: Annotated[float, typer.Option(help="Multiplies the search's budget.")] = 1,
    seed: Annotated[int, typer.Option(help="Of the search.")] = 0,
    timeout: Annotated[float, typer.Option(help="Seconds.")] = 60,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Hunt for inputs at which a numpy or torch function strays from a formula."""
    from lemmata.checks.oracle.audit import audit as run
    from lemmata.checks.oracle.loading import load_function
    from lemmata.checks.results import exit_status

    with redirect_stdout(sys.stderr):  # The function may print.
        if plot:
            plot = str(Path(plot).absolute())  # The module may change the working folder.
            module = function.strip().rpartition(":")[0]
            if module.endswith(".py"):
                note_input(module)
            else:
                load_function(function)  # Only importing it shows where it lies.
            require_replaceable(plot, PLOT, force)
        result = run(
            function,
            against,
            ranges or (),
            given=given or (),
            let=let or (),
            call=call,
            dtype=dtype,
            array=array,
            device=device,
            batch_axis=batch_axis,
            ulps=ulps,
            rtol=rtol,
            atol=atol,
            waive=waive or (),
            reading=reading,
            side=side,
            gradient=gradient,
            at=assignments(at) or None,
            plot=plot,
            effort=effort,
            seed=seed,
            timeout=timeout,
        )
    if as_json:
        from lemmata.checks.output.as_json import print_document

        print_document([result.to_dict()])
    else:
        from lemmata.checks.output.terminal import Terminal

        terminal = Terminal()
        terminal.row(result.verdict, result.id, result.headline.removeprefix(f"{result.id} "))
        for line in result.lines():
            terminal.line(line)
    return exit_status([result])
