"""lemmata bench"""

from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from lemmata.checks import benchmarks
from lemmata.checks.commands import Json, app
from lemmata.numerics.errors import InputError, suggestion

# Each has run(), which gives its figures, and lines(figures).
_NAMES = [module.name for module in iter_modules(benchmarks.__path__) if not module.name.startswith("_")]


@app.command()
def bench(
    names: Annotated[list[str] | None, typer.Argument(help=", ".join(_NAMES))] = None, as_json: Json = False
) -> int:
    """Measure speed against a peer in the same run."""
    from lemmata.checks.output.as_json import print_document

    for name in names or ():
        if name not in _NAMES:
            raise InputError(f"there is no benchmark '{name}'; there are {', '.join(_NAMES)}{suggestion(name, _NAMES)}")
    entries = []
    for name in names or _NAMES:
        benchmark = import_module(f"{benchmarks.__name__}.{name}")
        entries.append(benchmark.run())
        if not as_json:
            print("\n".join(benchmark.lines(entries[-1])), flush=True)
    if as_json:
        print_document(entries)
    return 0 if all(entry["agrees_with_peer"] for entry in entries) else 1
