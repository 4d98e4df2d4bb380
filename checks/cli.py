"""The command line. Heavy modules are imported only once a command runs, so that --help is instant."""

import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from lemmata.checks import commands
from lemmata.numerics.errors import InputError
from lemmata.numerics.files import INPUTS
from lemmata.theorems.verdicts import Verdict

for _module in iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")


def run(arguments: list[str]) -> int:
    INPUTS.clear()
    try:
        return commands.app(arguments or ["--help"], prog_name="lemmata", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return commands.INTERRUPTED
    except InputError as error:
        reason = str(error)
    except MemoryError:
        reason = "memory ran out"
    except Exception as error:
        if not hasattr(error, "format_message"):  # Typer's usage errors have no public class.
            raise
        reason = f"{error.format_message().rstrip('.')}; see 'lemmata --help'"
    if "--json" in arguments:
        from lemmata.checks.output.as_json import print_document

        entry = {"id": "lemmata", "verdict": Verdict.ERROR, "statement": " ".join(arguments), "reason": reason}
        print_document([entry])
    else:
        print(f"error: {reason}", file=sys.stderr)
    return 2


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    sys.exit(status)
