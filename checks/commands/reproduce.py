"""lemmata reproduce"""

import sys
import warnings
from typing import Annotated

import typer

from lemmata.checks.commands import INTERRUPTED, Force, Json, app
from lemmata.checks.experiments import NAMES
from lemmata.checks.overwriting import CELL, EXPERIMENT, require_replaceable
from lemmata.numerics.files import note_input

Text = str | None


@app.command()
def reproduce(
    experiment: Annotated[str, typer.Argument(help=", ".join(NAMES))],
    scale: Annotated[str, typer.Option(help="quick takes minutes; paper is the full protocol.")] = "quick",
    output: Annotated[
        Text, typer.Option("--output", "-o", metavar="DIR", help="results/NAME-SCALE by default.")
    ] = None,
    data: Annotated[Text, typer.Option(metavar="DIR", help="The folder that holds the images.")] = None,
    dataset: Annotated[Text, typer.Option(metavar="NAME", help="fashion-mnist, cifar-10 or cifar-100.")] = None,
    download: Annotated[bool, typer.Option("--download", help="Fetch images that are missing.")] = False,
    backbone: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="linear-evaluation: once for each model or folder.")
    ] = None,
    features: Annotated[Text, typer.Option(metavar="FILE.npz", help="linear-evaluation: your own features.")] = None,
    penalty: Annotated[float | None, typer.Option("--C", help="linear-evaluation: the inverse penalty.")] = None,
    sampling: Annotated[Text, typer.Option(metavar="KIND", help="gaussian-mixture: nested or fresh samples.")] = None,
    seed: Annotated[int, typer.Option(help="Decides every random draw.")] = 0,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    jobs: Annotated[int | None, typer.Option(help="Worker processes; one per core, or one for a GPU.")] = None,
    scheduler: Annotated[Text, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> int:
    """Run one of the papers' experiments, and give a verdict on each claim that is drawn from it."""
    from lemmata.checks.experiments.folder import file_names, output_folder
    from lemmata.checks.output.as_json import print_document
    from lemmata.checks.output.experiments import print_experiment, stages
    from lemmata.checks.results import exit_status
    from lemmata.checks.runner.reproduce import reproduce as run

    if features:
        note_input(features)
    folder = output_folder(experiment, scale, output)
    for name in file_names(experiment):
        require_replaceable(folder / name, EXPERIMENT, force)
    for cell in folder.glob(f"cells/{'[0-9a-f]' * 20}.json"):
        require_replaceable(cell, CELL, force)
    try:
        with stages() as progress, warnings.catch_warnings():
            # These are in each result's note, and are printed below the table.
            warnings.filterwarnings("ignore", category=RuntimeWarning, module=__name__)
            results = run(
                experiment,
                scale=scale,
                output=output,
                seed=seed,
                device=device,
                jobs=jobs,
                scheduler=scheduler,
                data=data,
                dataset=dataset,
                download=download,
                backbones=backbone,
                features=features,
                C=penalty,
                sampling=sampling,
                progress=progress,
            )
    except KeyboardInterrupt:
        print("interrupted; the finished cells are kept, so the same command resumes", file=sys.stderr)
        if as_json:
            print_document([])
        return INTERRUPTED
    if as_json:
        print_document(result.to_dict() for result in results)
    else:
        print_experiment(results)
    return exit_status(results)
